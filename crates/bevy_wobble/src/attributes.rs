//! What the runtime bakes into vertices, as Bevy's attributes and shader inputs. Which deformers a
//! shader runs follows from the attributes that the mesh has, so a variant has no code for the others.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError, RwLock};

use bevy::asset::AssetPath;
use bevy::mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef, VertexFormat};
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use bevy::render::render_resource::{RenderPipelineDescriptor, SpecializedMeshPipelineError};
use bevy::shader::ShaderDefVal;
use wobble_runtime::deform::Attribute;

use crate::materials::define;

/// The most attributes that a vertex can have on every device.
pub(crate) const MOST_ATTRIBUTES: u32 = 16;

/// The names of the deformers of every app in this process, as [`specialize`] is given no world.
static DEFORMERS: RwLock<Vec<&'static str>> = RwLock::new(Vec::new());

pub(crate) fn note_deformer(name: &'static str) {
    let mut names = DEFORMERS.write().unwrap_or_else(PoisonError::into_inner);
    if !names.contains(&name) {
        names.push(name);
    }
}

/// Counts the sets of attributes that are as long as this one, and were met before it.
fn serial_of(attributes: &[Attribute]) -> usize {
    static SETS: Mutex<Vec<Vec<Attribute>>> = Mutex::new(Vec::new());
    let mut sets = SETS.lock().unwrap_or_else(PoisonError::into_inner);
    if !sets.iter().any(|set| set == attributes) {
        sets.push(attributes.to_vec());
    }
    let earlier = sets.iter().take_while(|set| *set != attributes);
    earlier.filter(|set| set.len() == attributes.len()).count()
}

pub(crate) fn mesh_attribute(attribute: Attribute) -> MeshVertexAttribute {
    // The top bit keeps them after Bevy's own, whose order in a vertex some of its passes rely on.
    MeshVertexAttribute::new(
        "Wobble",
        FixedHasher.hash_one(attribute) | 1 << 63,
        VertexFormat::Float32x4,
    )
}

/// The shader definition that says that a mesh has the attribute. With `_AT`, it gives its location.
pub(crate) fn shader_def(attribute: Attribute) -> String {
    match attribute {
        Attribute::Outward => "WOBBLE_OUTWARD".into(),
        Attribute::Mask(name) => format!("WOBBLE_{}", name.to_uppercase()),
        Attribute::Baked(name, index) => format!("WOBBLE_{}_{index}", name.to_uppercase()),
    }
}

/// Call this from `Material::specialize`. It binds what Wobble has baked into the mesh, and defines
/// `WOBBLE_WAVE`, `WOBBLE_PULSE` and so on for the deformers that it has.
pub fn specialize(
    descriptor: &mut RenderPipelineDescriptor,
    layout: &MeshVertexBufferLayoutRef,
) -> Result<(), SpecializedMeshPipelineError> {
    // A material that names no deferred vertex stage would be drawn rigid there.
    let is_bevys = |path: &AssetPath| path.path().starts_with("bevy_pbr");
    if descriptor.vertex.shader_defs.contains(&"DEFERRED_PREPASS".into())
        && descriptor.vertex.shader.path().is_some_and(is_bevys)
    {
        descriptor.vertex.shader = crate::shaders::DEFORM_VERTEX;
    }
    let bound = descriptor.vertex.buffers.iter().flat_map(|buffer| &buffer.attributes);
    let taken: Vec<u32> = bound.map(|attribute| attribute.shader_location).collect();
    // Bevy's passes use some of the first eight locations, so those are tried last.
    let free = (8..MOST_ATTRIBUTES).chain(0..8).filter(|location| !taken.contains(location));

    let names = DEFORMERS.read().unwrap_or_else(PoisonError::into_inner).clone();
    let present = names
        .into_iter()
        .flat_map(Attribute::of_deformer)
        .filter(|&own| layout.0.contains(mesh_attribute(own)));
    // Bevy gives one pipeline to all meshes whose buffers are described alike, whatever their shader definitions.
    // So each set of deformers lists its last three inputs in another of their six orders, or moves them along.
    let present = Vec::from_iter(present);
    let serial = serial_of(&present);
    let (free, mut inputs) = (free.skip(serial / 6), Vec::new());
    for (attribute, location) in std::iter::once(Attribute::Outward).chain(present).zip(free) {
        let name = shader_def(attribute);
        define(descriptor, ShaderDefVal::UInt(format!("{name}_AT"), location), true);
        define(descriptor, name, true);
        // A game's material also draws meshes that have no effect, and the shader needs some input here.
        let own = Some(mesh_attribute(attribute)).filter(|&own| layout.0.contains(own));
        inputs.push(own.unwrap_or(Mesh::ATTRIBUTE_POSITION).at_shader_location(location));
    }
    let inputs = layout.0.get_layout(&inputs)?.attributes;
    if let Some(buffer) = descriptor.vertex.buffers.first_mut() {
        buffer.attributes.extend(inputs);
        if let Some(last) = buffer.attributes.last_chunk_mut::<3>() {
            last.rotate_left(serial % 3);
            last.swap(0, serial / 3 % 2);
        }
    }
    Ok(())
}
