//! Scene files: their format, and reading them.

mod check;
pub mod edit;
mod format;
mod gallery;
mod keys;
mod parameters;
mod showcase;

use std::path::Path;

use crate::cli::Input;
use crate::error::{Outcome, failure, suggestion};
use crate::models;

pub use format::{Attach, Material, Object, Reaction, Scene, Stage, Units, Up};
pub use gallery::{GALLERY, GalleryScene};
pub use keys::is_between;
pub use parameters::{Kind, Parameter, SCHEMA, parameters};

/// What a command's INPUT names.
pub enum Source<'a> {
    Model(Box<Scene>),
    Gallery(&'static GalleryScene),
    File(&'a Path),
}

impl Input {
    /// A file wins over a gallery scene of the same name.
    pub fn source(&self) -> Outcome<Source<'_>> {
        let path = &self.input;
        if models::is_model(path) {
            let scene = Scene::of_model(path, self.part.clone(), self.axes);
            return Ok(Source::Model(
                self.effect.into_iter().fold(scene, Scene::showing_off).into(),
            ));
        }
        let given = [
            ("--effect", self.effect.is_some()),
            ("--part", self.part.is_some()),
            ("--up", self.axes.up.is_some()),
            ("--units", self.axes.units.is_some()),
        ];
        if let Some((option, _)) = given.into_iter().find(|(_, given)| *given) {
            return Err(failure!(
                "{option} is for .glb, .gltf and .obj files, and {} is none of those",
                path.display()
            ));
        }
        let entry = GALLERY.iter().find(|entry| Path::new(entry.name) == path && !path.is_file());
        Ok(entry.map_or(Source::File(path), Source::Gallery))
    }

    pub fn scene(&self) -> Outcome<Scene> {
        match self.source()? {
            Source::Model(_) if self.effect.is_none() => Err(failure!(
                "{} is a model; add --effect liquid, wave, flag, pulse or jelly",
                self.input.display()
            )),
            Source::Model(scene) => Ok(*scene),
            Source::Gallery(entry) => entry.scene(),
            Source::File(path) => Scene::parse(&read_text(path)?, path),
        }
    }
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
    let path = models::resolve(folder, name);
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
