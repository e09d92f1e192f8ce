use base64::Engine;
use serde_json::{Value, json};

use crate::desk::*;

/// One triangle, with these indices.
pub fn triangle(indices: [u16; 3]) -> Value {
    let corners = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let data = base64::prelude::BASE64_STANDARD
        .encode([corners, indices.map(u16::to_le_bytes).concat()].concat());
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 1, "componentType": 5123, "count": 3, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }, { "buffer": 0, "byteOffset": 36, "byteLength": 6 }],
        "buffers": [{ "byteLength": 42, "uri": format!("data:application/octet-stream;base64,{data}") }],
    })
}

fn with(pointer: &str, key: &str, value: Value) -> String {
    let mut model = triangle([0, 1, 2]);
    model.pointer_mut(pointer).unwrap()[key] = value;
    model.to_string()
}

#[test]
fn a_damaged_model_is_refused_with_its_cause() {
    let desk = Desk::new();
    desk.ok(&["bake", "potion", "-o", "whole.glb", "--time", "0"]);
    let whole = desk.read("whole.glb");
    desk.write("cut.glb", &whole[..whole.len() / 2]).fails(&["inspect", "cut.glb"], &["cut.glb"]);
    desk.write("empty.glb", "").fails(&["inspect", "empty.glb"], &["empty.glb"]);
    desk.write("far.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n")
        .fails(&["inspect", "far.obj"], &["far.obj"]);
    let cases = [
        (triangle([0, 1, 7]).to_string(), "ind"),
        (with("/nodes/0", "children", json!([0])), "node"),
        (with("/accessors/0", "count", json!(4_000_000_000u32)), "bad.gltf"),
        (with("/buffers/0", "uri", json!("gone.bin")), "gone.bin"),
        (with("/asset", "version", json!("3.0")), "2.0"),
    ];
    for (model, word) in cases {
        desk.write("bad.gltf", model).fails(&["inspect", "bad.gltf"], &["bad.gltf", word]);
    }
}

#[test]
fn a_missing_texture_or_material_file_and_lines_are_warnings() {
    let desk = Desk::new();
    let mut model = triangle([0, 1, 2]);
    model["images"] = json!([{ "uri": "gone.png" }]);
    model["textures"] = json!([{ "source": 0 }]);
    model["materials"] =
        json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    model["meshes"][0]["primitives"] = json!([
        { "attributes": { "POSITION": 0 }, "material": 0 },
        { "attributes": { "POSITION": 0 }, "mode": 3 },
    ]);
    desk.write("ünï #1.GLTF", model.to_string())
        .write("cube.obj", format!("mtllib gone.mtl\nusemtl paint\n{CUBE_OBJ}"));
    for (name, triangles, words) in
        [("ünï #1.GLTF", 1, &["gone.png", "lines"][..]), ("cube.obj", 12, &["gone.mtl"])]
    {
        let output = desk.run(&["inspect", name, "--json"]);
        assert!(
            words.iter().all(|word| text(&output.stderr).contains(word)),
            "{}",
            text(&output.stderr)
        );
        assert_eq!(
            serde_json::from_slice::<Value>(&output.stdout).unwrap()["triangles"],
            triangles
        );
    }
}

#[test]
fn a_mask_reads_alike_in_every_kind_of_picture() {
    let desk = Desk::new();
    let grey = image::DynamicImage::from(image::GrayImage::from_pixel(8, 8, [102].into()));
    let kinds: [(&str, image::DynamicImage); 5] = [
        ("grey.png", grey.clone()),
        ("deep.png", grey.to_luma16().into()),
        ("colour.png", grey.to_rgba8().into()),
        ("deep colour.PNG", grey.to_rgb16().into()),
        ("photo.jpg", grey.to_rgb8().into()),
    ];
    for (name, picture) in kinds {
        picture.save(desk.path(name)).unwrap();
        let scene = format!(
            "[[object]]\nshape = 'plane'\npulse = {{ amplitude = 1, phase = 0.5, mask = {{ texture = '{name}' }} }}"
        );
        desk.still(&scene, 0.0)
            .whole_at(0.0)
            .positions
            .iter()
            .for_each(|point| assert_near(point.z, 0.4, 0.005));
    }
}

/// The rigged square, with the field at each pointer set or, by null, removed.
fn rigged_with(edits: &[(&str, &str, Value)]) -> String {
    let mut model = crate::rigged::rigged();
    for (pointer, key, value) in edits {
        let owner = model.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
        if value.is_null() {
            owner.remove(*key)
        } else {
            owner.insert((*key).into(), value.clone())
        };
    }
    model.to_string()
}

#[test]
fn f2_a_wrong_clip_or_skin_is_refused_with_its_cause() {
    let desk = Desk::new();
    for (edit, word) in [
        (("/animations/0/channels/0/target", "path", json!("colour")), "\"colour\""),
        (("/nodes/0", "children", json!([1])), "not in its scene"),
        (("/animations/0/samplers/0", "interpolation", json!("BOUNCE")), "BOUNCE"),
    ] {
        desk.write("bad.gltf", rigged_with(&[edit]))
            .fails(&["inspect", "bad.gltf"], &["bad.gltf", word]);
    }
}

#[test]
fn weights_namesakes_and_empty_scenes_mean_what_gltf_says() {
    let desk = Desk::new();
    let size = |edits: &[(&str, &str, Value)], keys: &str| {
        let still = desk
            .write("a.gltf", rigged_with(edits))
            .still(&format!("[[object]]\nmodel = 'a.gltf'\n{keys}"), 0.5);
        still.whole_at(0.0).bounds().extent()
    };
    let (wide, flat) = (
        ("/nodes/1", "weights", json!([1])),
        ("/meshes/0/primitives/0/attributes", "NORMAL", Value::Null),
    );
    assert_eq!(size(&[("", "scenes", json!([{ "nodes": [0] }, {}]))], "").x, 1.0);
    assert_eq!(size(std::slice::from_ref(&wide), "").x, 2.0);
    assert_eq!(size(&[wide, flat], "").x, 2.0);
    // The clip turns the second of two joints of one name, which leaves the first and the bottom edge alone.
    let namesakes = [
        ("/nodes/0", "children", json!([1, 2, 3])),
        ("/nodes/2", "children", Value::Null),
        ("/nodes/2", "name", json!("Neck")),
        ("/nodes/2", "translation", json!([0, -1, 0])),
    ];
    let bent = size(&namesakes, "animation = 'Bend'");
    assert!(bent.abs_diff_eq([1.0, 1.0 + 0.5f32.sqrt(), 0.5f32.sqrt()].into(), 1e-4), "{bent}");
}

#[test]
fn what_is_not_drawn_is_named() {
    let output = Desk::new().write("a.gltf", rigged_with(&[])).run(&["inspect", "a.gltf"]);
    let warnings = text(&output.stderr);
    assert!(
        ["KHR_materials_sheen", "sheenColorTexture", "ACME_lod"]
            .iter()
            .all(|name| warnings.contains(name)),
        "{warnings}"
    );
}

#[test]
fn a_texture_is_drawn_alike_in_any_format_and_by_its_own_transform() {
    let desk = Desk::new();
    let halves = image::DynamicImage::from(image::RgbImage::from_fn(8, 8, |x, _| {
        if x < 4 { [128, 64, 192] } else { [0, 255, 0] }.into()
    }));
    let drawn = |name: &str, picture: &image::DynamicImage, slot: Value| {
        picture.save(desk.path(name)).unwrap();
        let material = json!([{ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] }, "emissiveFactor": [1, 1, 1], "emissiveTexture": slot }]);
        desk.write(
            "a.gltf",
            rigged_with(&[("", "materials", material), ("/images/0", "uri", name.into())]),
        );
        desk.write("a.toml", "camera = { position = [0.2, 0.5, 4], look_at = [0.2, 0.5, 0], ortho_height = 0.1 }\nstage = { background = '#000000', floor = false, light = 0 }\n[[object]]\nmodel = 'a.gltf'");
        desk.ok(&["render", "a.toml", "-o", "a.png", "--size", "8x8"]);
        desk.picture("a.png").get_pixel(4, 4).0
    };
    let plain = json!({ "index": 0 });
    let violet = drawn("deep.png", &halves.to_rgb16().into(), plain.clone());
    assert!(
        violet.iter().zip([128, 64, 192]).all(|(found, given)| found.abs_diff(given) < 3),
        "{violet:?}"
    );
    assert_eq!(drawn("a.webp", &halves, plain), violet);
    let moved =
        json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0] } } });
    assert!(matches!(drawn("plain.png", &halves, moved), [0..5, 250..=255, 0..5]));
}
