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
