//! A small glTF that has some of everything. The program's own tests read this file too.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub fn jpeg() -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(4, 4, [200, 30, 30].into())
        .write_to(&mut bytes, image::ImageFormat::Jpeg)
        .unwrap();
    bytes.into_inner()
}

/// An upright square, 1 m a side, whose top edge is skinned to a joint that the clip "Bend" turns by
/// 90° about X in a second. Its morph target "Wide" doubles its width, and the clip "Widen" plays that.
pub fn rigged() -> Value {
    let (mut blob, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |bytes: Vec<u8>, component: u32, kind: &str, count: usize| {
        views.push(json!({ "buffer": 0, "byteOffset": blob.len(), "byteLength": bytes.len() }));
        blob.extend(bytes);
        blob.resize(blob.len().next_multiple_of(4), 0);
        accessors.push(json!({ "bufferView": views.len() - 1, "componentType": component, "type": kind, "count": count }));
        accessors.len() - 1
    };
    let indices = add(vec![0, 1, 2, 0, 2, 3], 5121, "SCALAR", 6);
    let joints = add([[0; 4], [0; 4], [1, 0, 0, 0], [1, 0, 0, 0]].concat(), 5121, "VEC4", 4);
    let mut floats = |kind: &str, count: usize, numbers: &[f32]| {
        add(numbers.iter().flat_map(|number| number.to_le_bytes()).collect(), 5126, kind, count)
    };
    let (half, identity) = (0.5f32.sqrt(), bevy::math::Mat4::IDENTITY.to_cols_array());
    let times = floats("SCALAR", 2, &[0.0, 1.0]);
    let primitive = json!({
        "attributes": {
            "POSITION": floats("VEC3", 4, &[0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.]),
            "NORMAL": floats("VEC3", 4, &[0., 0., 1.].repeat(4)),
            "TANGENT": floats("VEC4", 4, &[0., 1., 0., -1.].repeat(4)),
            "TEXCOORD_0": floats("VEC2", 4, &[0., 0., 1., 0., 1., 1., 0., 1.]),
            "_HEAT": floats("SCALAR", 4, &[0., 0., 8., 8.]),
            "JOINTS_0": joints,
            "WEIGHTS_0": floats("VEC4", 4, &[1., 0., 0., 0.].repeat(4)),
        },
        "targets": [{ "POSITION": floats("VEC3", 4, &[0., 0., 0., 1., 0., 0., 1., 0., 0., 0., 0., 0.]) }],
        "indices": indices, "material": 0, "extras": { "lod": 2 },
    });
    let clip = |name: &str, node: u32, path: &str, output: usize| {
        json!({ "name": name, "samplers": [{ "input": times, "output": output }],
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }] })
    };
    let clips = [
        clip("Bend", 3, "rotation", floats("VEC4", 2, &[0., 0., 0., 1., half, 0., 0., half])),
        clip("Widen", 1, "weights", times),
    ];
    let matrices = floats("MAT4", 2, &identity.repeat(2));
    let uri =
        |kind: &str, bytes: &[u8]| format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes));
    let slot =
        json!({ "index": 0, "extensions": { "KHR_texture_transform": { "scale": [2, 3] } } });
    json!({
        "asset": { "version": "2.0", "copyright": "CC0" },
        "extensionsUsed": ["KHR_materials_sheen", "KHR_texture_transform", "KHR_lights_punctual", "ACME_lod"],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point" }] } },
        "scene": 0,
        "scenes": [{ "name": "Stage", "nodes": [0], "extras": { "level": 3 } }],
        "nodes": [
            { "name": "Rig", "children": [1, 2], "extras": { "health": 5 }, "camera": 0 },
            { "name": "Sheet", "mesh": 0, "skin": 0, "extensions": { "ACME_lod": { "node": 2 } } },
            { "name": "Hip", "children": [3], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            { "name": "Neck" },
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }],
        "skins": [{ "joints": [2, 3], "skeleton": 2, "inverseBindMatrices": matrices }],
        "meshes": [{ "name": "Square", "primitives": [primitive], "extras": { "targetNames": ["Wide"] } }],
        "materials": [{
            "name": "Velvet",
            "pbrMetallicRoughness": { "baseColorTexture": slot },
            "normalTexture": { "index": 0, "scale": 0.25 },
            "extensions": { "KHR_materials_sheen": { "sheenColorFactor": [0.5, 0.25, 0], "sheenColorTexture": { "index": 0 } } },
        }],
        "textures": [{ "source": 0, "sampler": 0 }],
        "samplers": [{ "wrapS": 33648, "minFilter": 9984 }],
        "images": [{ "uri": uri("image/jpeg", &jpeg()) }],
        "animations": clips,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": blob.len(), "uri": uri("application/octet-stream", &blob) }],
    })
}
