//! Components that Blender wrote into a glTF file through Skein.

use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy::prelude::*;
use bevy::render::{RenderPlugin, settings::WgpuSettings};
use bevy::winit::WinitPlugin;
use bevy_wobble::{EffectStatus, Pulse, Rhythm, WobblePlugin};

/// One triangle, whose node has the component. Its mesh becomes a child of that node.
const MODEL: &str = r#"{
    "asset": { "version": "2.0" },
    "scenes": [{ "nodes": [0] }],
    "nodes": [{ "mesh": 0, "extras": { "skein": [{ "bevy_wobble::Pulse": {
        "part": null, "rhythm": "Heartbeat", "amplitude": 0.25, "period": null, "sharpness": 8.0,
        "phase": null, "mask": null, "shell": null
    } }] } }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
    "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
    "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
    "buffers": [{ "byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA" }]
}"#;

#[test]
fn a_component_from_blender_takes_effect_on_a_mesh_s_parent() {
    load(MODEL);
    // Skein's other form of export, which its loader reads into a world of its own.
    let others = r#"{ "bevy_wobble::Rider": {} }, { "bevy_wobble::Floating": { "radius": null } }"#;
    let as_extension = format!(r#""extensions": {{ "BEVY_skein": {{ "components": [{others}, "#);
    load(
        &MODEL
            .replace(r#""extras": { "skein": ["#, &as_extension)
            .replace("}] } }],", "}] } } }],"),
    );
}

fn load(model: &str) {
    let root = Dir::default();
    root.insert_asset_text("heart.gltf".as_ref(), model);
    let files = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    let no_renderer = RenderPlugin {
        render_creation: WgpuSettings { backends: None, ..default() }.into(),
        ..default()
    };
    let engine = DefaultPlugins.set(no_renderer).disable::<WinitPlugin>();
    let mut app = App::new();
    app.register_asset_source(AssetSourceId::Default, files);
    let engine = engine.disable::<bevy::log::LogPlugin>();
    app.add_plugins((engine, bevy_skein::SkeinPlugin { handle_brp: false }, WobblePlugin));
    app.finish();
    app.cleanup();
    let model = app.world().resource::<AssetServer>().load("heart.gltf#Scene0");
    app.world_mut().spawn(WorldAssetRoot(model));

    let mut props = app.world_mut().query::<(&Pulse, &EffectStatus, Has<Mesh3d>)>();
    let start = std::time::Instant::now();
    while !props.iter(app.world()).any(|(_, status, _)| *status == EffectStatus::Ready) {
        assert!(start.elapsed().as_secs() < 60, "the effect never started");
        app.update();
    }
    let (pulse, _, has_mesh) = props.single(app.world()).unwrap();
    assert_eq!((pulse.rhythm, pulse.amplitude, has_mesh), (Rhythm::Heartbeat, Some(0.25), false));
}
