//! The scenes that come with the program. They are ordinary scene files.

use std::path::Path;

use super::Scene;
use crate::error::Outcome;

pub struct GalleryScene {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! gallery {
    ($($name:literal),+) => {
        &[$(GalleryScene { name: $name, text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/gallery/", $name, ".toml")) }),+]
    };
}

pub const GALLERY: &[GalleryScene] = include!(concat!(env!("OUT_DIR"), "/gallery.rs"));

impl GalleryScene {
    pub fn scene(&self) -> Outcome<Scene> {
        Scene::parse(self.text, Path::new(self.name))
    }
}
