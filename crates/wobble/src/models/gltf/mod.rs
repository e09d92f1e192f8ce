//! Rewrites any glTF as a plain, checked GLB, which Bevy's loader then reads.
//!
//! That loader knows no compression, quantization, instancing or fans, and trusts what it is given.

mod compression;
mod images;
mod meshes;
mod nodes;
mod source;

use std::path::Path;

use serde_json::{Value, json};

use crate::error::{Outcome, failure};
use crate::glb::Glb;
use crate::inputs::Inputs;
use source::Source;

/// What is wrong with a file, as the end of a sentence.
type Checked<T = ()> = Result<T, String>;

pub(super) fn plain(path: &Path, inputs: &Inputs) -> Outcome<Vec<u8>> {
    let bytes = inputs
        .read(path)
        .map_err(|error| failure!("cannot read {}: {error}; check the path", path.display()))?;
    rewrite(&bytes, path, inputs)
        .map_err(|cause| failure!("cannot read {}: {cause}", path.display()))
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("{cause}; the file is damaged or cut short, so export it again as glTF 2.0")
}

fn rewrite(bytes: &[u8], path: &Path, inputs: &Inputs) -> Checked<Vec<u8>> {
    let source = Source::new(bytes, path, inputs)?;
    let mut glb = Glb::default();
    for kept in [
        "asset",
        "scene",
        "scenes",
        "nodes",
        "skins",
        "materials",
        "textures",
        "samplers",
        "animations",
    ] {
        if !source.json[kept].is_null() {
            glb.root[kept] = source.json[kept].clone();
        }
    }
    let facts = meshes::copy(&source, &mut glb)?;
    images::copy(&source, &mut glb);
    nodes::tidy(&source, &mut glb.root, &facts)?;
    copy_skins(&source, &mut glb)?;
    copy_animations(&source, &mut glb)?;
    let plain = glb.into_bytes().map_err(|failure| failure.0)?;
    gltf::Gltf::from_slice(&plain).map_err(damaged)?;
    Ok(plain)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn items_mut<'a>(owner: &'a mut Value, list: &str) -> &'a mut [Value] {
    owner.get_mut(list).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

fn copy_skins(source: &Source, glb: &mut Glb) -> Checked {
    for (at, skin) in items(&source.json["skins"]).iter().enumerate() {
        let joints = items(&skin["joints"]).len();
        let matrices = match index(&skin["inverseBindMatrices"]) {
            Some(accessor) => source.accessor(accessor)?.floats::<16>()?,
            None => vec![bevy::math::Mat4::IDENTITY.to_cols_array(); joints],
        };
        if joints == 0 || matrices.len() < joints {
            return Err(damaged("a skin lacks joints or their matrices"));
        }
        glb.root["skins"][at]["inverseBindMatrices"] = glb.floats("MAT4", &matrices, None).into();
    }
    Ok(())
}

fn copy_animations(source: &Source, glb: &mut Glb) -> Checked {
    for (at, animation) in items(&source.json["animations"]).iter().enumerate() {
        let mut samplers = Vec::new();
        for sampler in items(&animation["samplers"]) {
            let read = |key: &str| source.accessor(index(&sampler[key]).unwrap_or(usize::MAX));
            let input = glb.floats("SCALAR", &read("input")?.floats::<1>()?, None);
            let output = match read("output")? {
                values if values.width == 4 => glb.floats("VEC4", &values.floats::<4>()?, None),
                values if values.width == 3 => glb.floats("VEC3", &values.floats::<3>()?, None),
                values => glb.floats("SCALAR", &values.floats::<1>()?, None),
            };
            let interpolation = sampler["interpolation"].as_str().unwrap_or("LINEAR");
            samplers
                .push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        }
        for channel in items(&animation["channels"]) {
            let wanted = match channel["target"]["path"].as_str() {
                Some("rotation") => "VEC4",
                Some("weights") => "SCALAR",
                _ => "VEC3",
            };
            let output =
                index(&channel["sampler"]).and_then(|at| index(&samplers.get(at)?["output"]));
            let node = index(&channel["target"]["node"]).and_then(|at| glb.root["nodes"].get(at));
            if node.is_none()
                || output.is_none_or(|output| glb.root["accessors"][output]["type"] != wanted)
            {
                return Err(damaged("an animation's keys do not fit what they move"));
            }
        }
        let copy = &mut glb.root["animations"][at];
        copy["samplers"] = samplers.into();
        // A scene file asks for a clip by name.
        copy["name"] = animation["name"].as_str().map_or(at.to_string(), str::to_owned).into();
    }
    Ok(())
}
