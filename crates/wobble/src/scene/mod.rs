//! Scene files: their format, and reading them.

mod action;
mod cast;
mod check;
mod clock;
pub mod edit;
mod format;
mod gallery;
mod keys;
mod parameters;
mod shape;
mod showcase;

use std::path::Path;

use crate::error::{Outcome, failure, suggestion};
use crate::paths::resolve;

pub use action::{Action, Deed};
pub use clock::Clock;
pub use format::{Attach, Material, Object, Reaction, Scene, Stage, Units, Up};
pub use gallery::{GALLERY, GalleryScene};
pub use keys::{Pose, is_between};
pub use parameters::{Kind, Parameter, SCHEMA, parameters};
pub use shape::Shape;
pub use showcase::effect_keys;

/// What a command's INPUT names.
pub enum Source<'a> {
    Model(Box<Scene>),
    Gallery(&'static GalleryScene),
    File(&'a Path),
}

pub fn read_text(path: &Path) -> Outcome<String> {
    let shown = path.display();
    std::fs::read_to_string(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => failure!("{shown} is not UTF-8 text; save a scene file as UTF-8, and a model as .glb, .gltf or .obj"),
        _ if path.extension().is_none() => {
            let names = GALLERY.iter().map(|entry| entry.name);
            failure!("{shown} is neither a scene file nor a gallery scene; {}", suggestion(&shown.to_string(), names))
        }
        _ => failure!("cannot read {shown}: {error}; check the path"),
    })
}

pub fn read_painting(folder: &Path, name: &str) -> Outcome<bevy_wobble::Painting> {
    let path = resolve(folder, name);
    let parsed = read_text(&path)?.parse();
    parsed.map_err(|cause| failure!("cannot read the painted mask {}: {cause}", path.display()))
}

impl Scene {
    /// `path` is named in messages, and the scene's own paths are relative to it.
    pub fn parse(text: &str, path: &Path) -> Outcome<Self> {
        let mut scene = check::read(text, path)?;
        scene.folder = path.parent().unwrap_or(Path::new("")).to_owned();
        scene.path = path.to_owned();
        Ok(scene)
    }

    pub fn frames(&self) -> u32 {
        ((self.duration * self.fps).round() as u32).max(1)
    }
}
