//! The WGSL, built into the program so that a game has no assets to copy.

use std::collections::HashMap;

use bevy::asset::uuid_handle;
use bevy::prelude::*;

pub(crate) const DEFORM_VERTEX: Handle<Shader> =
    uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c301");
pub(crate) const LIQUID: Handle<Shader> = uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c302");
pub(crate) const LIQUID_SHADOW: Handle<Shader> =
    uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c303");
pub(crate) const GLASS: Handle<Shader> = uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c304");
pub(crate) const GLASS_PREPASS: Handle<Shader> =
    uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c305");

pub(crate) const LIQUID_SKIN: Handle<Shader> = uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c306");

/// The modules that other shaders import, by name, which this keeps loaded.
#[derive(Resource, Default)]
struct Modules(HashMap<&'static str, Handle<Shader>>);

pub(crate) fn plugin(app: &mut App) {
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    for (handle, name, source) in [
        (DEFORM_VERTEX, "deform_vertex", include_str!("deform_vertex.wgsl")),
        (LIQUID, "liquid", include_str!("liquid.wgsl")),
        (LIQUID_SHADOW, "liquid_shadow", include_str!("liquid_shadow.wgsl")),
        (LIQUID_SKIN, "liquid_skin", include_str!("liquid_skin.wgsl")),
        (GLASS, "glass", include_str!("glass.wgsl")),
        (GLASS_PREPASS, "glass_prepass", include_str!("glass_prepass.wgsl")),
    ] {
        // Inserting fails only for a stale index, and these are UUIDs.
        let _ = shaders.insert(&handle, Shader::from_wgsl(source, format!("wobble/{name}.wgsl")));
    }
    for (name, source) in [
        ("table", include_str!("table.wgsl")),
        ("cavity", include_str!("cavity.wgsl")),
        ("liquid_light", include_str!("liquid_light.wgsl")),
        ("glazing", include_str!("glazing.wgsl")),
    ] {
        add_module(app.world_mut(), name, source);
    }
}

/// Makes `wobble::<name>` importable, or replaces it. It is named here, so that the runtime's
/// modules need no directive and stay plain WGSL.
pub(crate) fn add_module(world: &mut World, name: &'static str, source: &str) {
    // The directive goes last, so that errors give the file's own line numbers.
    let source = format!("{source}\n#define_import_path wobble::{name}\n");
    let fresh = world.resource::<Assets<Shader>>().reserve_handle();
    let id = world.get_resource_or_init::<Modules>().0.entry(name).or_insert(fresh).id();
    // Inserting fails only for a stale index, and the handle is held.
    let _ = world
        .resource_mut::<Assets<Shader>>()
        .insert(id, Shader::from_wgsl(source, format!("wobble/{name}.wgsl")));
}
