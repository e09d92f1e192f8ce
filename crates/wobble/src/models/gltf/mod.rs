//! Reads any glTF as a [`Document`]: with no compression, quantization, instancing or fans, and checked.

mod animations;
mod compression;
mod images;
mod materials;
mod meshes;
mod nodes;
mod source;

use std::path::Path;

use bevy::log::warn;

use crate::glb::Document;
use crate::glb::json::{items, pick};
use crate::inputs::Inputs;
use source::Source;

/// What is wrong with a file, as the end of a sentence.
type Checked<T = ()> = Result<T, String>;

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("{cause}; the file is damaged or cut short, so export it again as glTF 2.0")
}

pub(super) fn read(bytes: &[u8], path: &Path, inputs: &Inputs) -> Checked<Document> {
    let source = Source::new(bytes, path, inputs)?;
    let mut document = Document::default();
    let kept = ["asset", "nodes", "skins", "materials", "textures", "samplers", "cameras"];
    let kept = [&kept[..], &["extras", "extensions", "extensionsRequired"]].concat();
    document.glb.root = pick(&source.json, &kept);
    let facts = meshes::copy(&source, &mut document)?;
    images::copy(&source, &mut document);
    materials::tidy(&mut document.glb.root);
    nodes::tidy(&source, &mut document, &facts)?;
    animations::copy(&source, &mut document, &facts)?;
    if source.pointer_channels > 0 {
        let what = "clips' channels that move no node (KHR_animation_pointer)";
        warn!("{}: its {what} are not played", path.display());
        document.left_out.push(format!("its {what}"));
    }
    if items(&source.json["scenes"]).iter().filter(|it| !items(&it["nodes"]).is_empty()).count() > 1
    {
        document.left_out.push("its scenes other than the default one".into());
    }
    Ok(document)
}
