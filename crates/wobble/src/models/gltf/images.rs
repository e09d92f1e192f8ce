//! Puts each picture inside the file as it is, and leaves out those that cannot be had.

use bevy::log::warn;
use serde_json::Value;

use super::Checked;
use super::source::{Source, read_uri};
use crate::glb::json::{index, items, items_mut, pick, retain_slots, take};
use crate::glb::{Document, Glb};

pub(super) fn copy(source: &Source, document: &mut Document) {
    let mut copies = Vec::new();
    for (at, image) in items(&source.json["images"]).iter().enumerate() {
        let copy = embed(source, &mut document.glb, image).inspect_err(|cause| {
            warn!("{}: its texture {at} is left out: {cause}", source.path.display());
            document.left_out.push(format!("its texture {at}, as {cause}"));
        });
        copies.push(copy.ok());
    }
    // Extensions such as EXT_texture_webp give a texture another picture.
    let renumber = |owner: &mut Value| {
        let copy = index(&take(owner, "source")).and_then(|at| *copies.get(at)?);
        copy.map(|copy| owner["source"] = copy.into()).is_some()
    };
    let samplers = document.glb.list("samplers").len();
    let mut has_picture = Vec::new();
    for texture in items_mut(&mut document.glb.root, "textures") {
        if index(&texture["sampler"]).is_some_and(|at| at >= samplers) {
            take(texture, "sampler");
        }
        let others = texture.get_mut("extensions").and_then(Value::as_object_mut).map(|others| {
            others.retain(|_, other| renumber(other));
            others.len()
        });
        has_picture.push(renumber(texture) || others > Some(0));
    }
    for material in items_mut(&mut document.glb.root, "materials") {
        retain_slots(material, &mut |_, slot| {
            index(&slot["index"]).and_then(|at| has_picture.get(at)) == Some(&true)
        });
    }
}

fn embed(source: &Source, glb: &mut Glb, image: &Value) -> Checked<usize> {
    let bytes = match image["uri"].as_str() {
        Some(uri) => read_uri(uri, source.path, source.inputs)?,
        None => source.view(&image["bufferView"])?.to_vec(),
    };
    let kind = match image::guess_format(&bytes) {
        Ok(format) => format.to_mime_type(),
        Err(_) if bytes.starts_with(b"\xabKTX 20") => "image/ktx2",
        Err(error) => return Err(format!("{error}; save it as PNG or JPEG")),
    };
    Ok(glb.image(pick(image, &["name", "extras"]), &bytes, kind))
}
