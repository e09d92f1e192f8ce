//! Puts each picture inside the file, and leaves out those that cannot be had.

use bevy::log::warn;
use serde_json::{Value, json};

use super::source::{Source, read_uri};
use super::{Checked, index, items, items_mut};
use crate::glb::Glb;
use crate::limits::decode;

pub(super) fn copy(source: &Source, glb: &mut Glb) {
    let mut copies = Vec::new();
    for (at, image) in items(&source.json["images"]).iter().enumerate() {
        let copy = embed(source, glb, image).inspect_err(|cause| {
            warn!("{}: its texture {at} is left out: {cause}", source.path.display());
        });
        copies.push(copy.ok());
    }
    // Each old texture's new index, if it still has a picture.
    let mut kept = Vec::new();
    glb.root["textures"] = json!([]);
    for texture in items(&source.json["textures"]) {
        kept.push(index(&texture["source"]).and_then(|at| *copies.get(at)?).map(|image| {
            let mut texture = texture.clone();
            texture["source"] = image.into();
            glb.add("textures", texture)
        }));
    }
    items_mut(&mut glb.root, "materials").iter_mut().for_each(|material| renumber(material, &kept));
}

fn embed(source: &Source, glb: &mut Glb, image: &Value) -> Checked<usize> {
    let bytes = match image["uri"].as_str() {
        Some(uri) => read_uri(uri, source.path, source.inputs)?,
        None => source.view(&image["bufferView"])?.to_vec(),
    };
    decode(&bytes)?;
    let kind = image::guess_format(&bytes).map_err(|error| error.to_string())?.to_mime_type();
    let view = glb.view(&bytes, None);
    Ok(glb.add("images", json!({ "bufferView": view, "mimeType": kind })))
}

/// Every texture slot, in a material or in its extensions, has a name that ends in "Texture".
fn renumber(owner: &mut Value, kept: &[Option<usize>]) {
    let Some(fields) = owner.as_object_mut() else {
        return;
    };
    fields.retain(|name, field| {
        match index(&field["index"]).filter(|_| name.ends_with("Texture")) {
            Some(old) => {
                kept.get(old).copied().flatten().map(|new| field["index"] = new.into()).is_some()
            }
            None => {
                renumber(field, kept);
                true
            }
        }
    });
}
