//! The WGSL, built into the program so that a game has no assets to copy.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use bevy::asset::uuid_handle;
use bevy::prelude::*;
use wobble_runtime::{liquid, optics};

/// Declares a handle for each shader that a pipeline starts from, and `ENTRIES`, which lists them.
macro_rules! entries {
    ($($handle:ident = $name:literal $uuid:literal),+ $(,)?) => {
        $(pub(crate) const $handle: Handle<Shader> = uuid_handle!($uuid);)+
        const ENTRIES: &[(Handle<Shader>, &str, &str)] = &[$(($handle, $name, include_str!(concat!($name, ".wgsl")))),+];
    };
}

entries! {
    DEFORM_VERTEX = "deform_vertex" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c301",
    LIQUID = "liquid" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c302",
    LIQUID_SHADOW = "liquid_shadow" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c303",
    GLASS = "glass" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c304",
    GLASS_PREPASS = "glass_prepass" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c305",
    LIQUID_SKIN = "liquid_skin" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c306",
    LIQUID_MOTION = "liquid_motion" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c307",
    TRACED = "traced" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c308",
    TRACED_JELLY = "traced_jelly" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c309",
    COPY = "copy" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c30a",
    BEAM_RAYS = "beam_rays" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c30b",
    BEAM_SPLATS = "beam_splats" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c30c",
    BEAM_SHADOW = "beam_shadow" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c30d",
    STREAM = "stream" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c30e",
    STREAM_SHADOW = "stream_shadow" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c30f",
    TRACED_SHADOW = "traced_shadow" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c310",
    CLOTH = "cloth" "5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c311",
}

/// The modules that define what the runtime's ask of an adapter.
const HOOKS: [(&str, &str); 9] = [
    ("table", include_str!("table.wgsl")),
    ("variant", include_str!("variant.wgsl")),
    ("lighting", include_str!("lighting.wgsl")),
    ("shadow_taps", include_str!("shadow_taps.wgsl")),
    ("lens", include_str!("lens.wgsl")),
    ("screen", include_str!("screen.wgsl")),
    ("beams", include_str!("beams.wgsl")),
    ("cavity", include_str!("cavity.wgsl")),
    ("finishing", include_str!("finishing.wgsl")),
];

/// The modules that other shaders import, by name, which this keeps loaded.
#[derive(Resource, Default)]
struct Modules(HashMap<&'static str, Handle<Shader>>);

pub(crate) fn plugin(app: &mut App) {
    let world = app.world_mut();
    for (handle, name, source) in ENTRIES {
        // Inserting fails only for a stale index, and these are UUIDs.
        let _ = (world.resource_mut::<Assets<Shader>>())
            .insert(handle, Shader::from_wgsl(*source, format!("wobble/{name}.wgsl")));
    }
    let own = [
        ("glazing", include_str!("glazing.wgsl")),
        ("vessel_io", include_str!("vessel_io.wgsl")),
        ("traced_pixel", include_str!("traced_pixel.wgsl")),
    ];
    for (name, source) in HOOKS.into_iter().chain(own) {
        add_module(world, name, source);
    }
    let mut known: Vec<(&str, String)> =
        HOOKS.map(|(name, source)| (name, source.to_owned())).into();
    let liquid = [("fluid", liquid::wgsl()), ("liquid_record", liquid::wgsl_readers())];
    for (name, source) in liquid.into_iter().chain(optics::wgsl()) {
        add_module(world, name, &format!("{}{source}", imports(&source, &known)));
        known.push((name, source));
    }
}

/// A line that imports whatever plain WGSL names of the `known` modules' functions, structs and constants.
fn imports(source: &str, known: &[(&str, String)]) -> String {
    let is_gap = |letter: char| !(letter.is_alphanumeric() || letter == '_');
    let code = source.lines().filter_map(|line| line.split("//").next());
    let used: BTreeSet<&str> = code.flat_map(|line| line.split(is_gap)).collect();
    let mut items = String::new();
    for (module, source) in known {
        let declared = source.lines().filter_map(|line| {
            let rest =
                ["fn ", "struct ", "const "].iter().find_map(|word| line.strip_prefix(word))?;
            rest.split(is_gap).next()
        });
        // One name may be declared on both sides of an `#ifdef`.
        for name in declared.collect::<BTreeSet<&str>>().intersection(&used) {
            let _ = write!(items, "{module}::{name}, ");
        }
    }
    if items.is_empty() { items } else { format!("#import wobble::{{{items}}}\n") }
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
