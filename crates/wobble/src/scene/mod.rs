//! Scene files: their format, and reading them.

mod check;
mod format;
mod gallery;
mod keys;
mod showcase;

use std::path::Path;

use crate::cli::Input;
use crate::error::{Outcome, failure, suggestion};
use crate::models;

pub use format::{Attach, Material, Object, Reaction, Scene, Stage};
pub use gallery::GALLERY;
pub use keys::is_between;

impl Scene {
    /// The scene that a command's INPUT names. A file wins over a gallery scene of the same name.
    pub fn from_input(input: &Input) -> Outcome<Self> {
        let (path, shown) = (&input.input, input.input.display());
        match (models::is_model(path), input.effect) {
            (true, Some(effect)) => return Ok(Self::showcase(path, effect, input.part.clone())),
            (true, None) => {
                return Err(failure!(
                    "{shown} is a model; add --effect liquid, wave, flag, pulse or jelly"
                ));
            }
            (false, Some(_)) => {
                return Err(failure!(
                    "--effect is for .glb, .gltf and .obj files, and {shown} is none of those"
                ));
            }
            (false, None) => {}
        }
        if let Some(entry) =
            GALLERY.iter().find(|entry| Path::new(entry.name) == path && !path.is_file())
        {
            return entry.scene();
        }
        let text = std::fs::read_to_string(path).map_err(|error| match error.kind() {
            std::io::ErrorKind::InvalidData => {
                failure!("{shown} is not UTF-8 text; save the scene file as UTF-8")
            }
            _ if path.extension().is_none() => {
                let names = GALLERY.iter().map(|entry| entry.name);
                failure!(
                    "{shown} is neither a scene file nor a gallery scene; {}",
                    suggestion(&shown.to_string(), names)
                )
            }
            _ => failure!("cannot read {shown}: {error}; check the path"),
        })?;
        Self::parse(&text, path)
    }

    /// `path` is named in messages, and the scene's own paths are relative to it.
    pub fn parse(text: &str, path: &Path) -> Outcome<Self> {
        let mut scene = check::read(text, path)?;
        scene.folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(scene)
    }

    pub fn frames(&self) -> u32 {
        ((self.duration * self.fps).round() as u32).max(1)
    }
}
