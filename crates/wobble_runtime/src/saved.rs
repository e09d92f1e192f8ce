//! The effects in a scene file, for a game's own props.

use serde::Deserialize;

use crate::deformers::list::Effects;
use crate::error::Error;
use crate::ingredients::Ingredients;
use crate::liquid::LiquidSource;
use crate::surroundings::WindSource;
use crate::versioned::parse_versioned;

/// The objects of a scene file. The keys that stage them are the studio's, and are passed over.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SavedScene {
    /// In the file's order.
    #[serde(default, rename = "object")]
    pub objects: Vec<SavedObject>,
    /// Those that it describes.
    #[serde(default, rename = "ingredient")]
    pub ingredients: Ingredients,
}

/// One object of a scene file.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct SavedObject {
    #[schemars(skip)]
    name: String,
    /// The node, mesh or material that takes the effects. Default: all of it.
    part: Option<String>,
    /// With `false`, its coarse triangles are left whole, and cannot bend.
    pub refine: Option<bool>,
    /// Whether it stops liquid, cloth and jelly, and foliage gives way to it.
    pub obstacle: bool,
    /// Liquid that it pours with no vessel.
    pub source: Option<LiquidSource>,
    /// Wind that it adds.
    pub wind: Option<WindSource>,
    /// Each acts on the object's part, unless it names its own.
    #[serde(flatten)]
    pub effects: Effects,
}

/// A scene file, read for its effects alone. An error in a flattened struct has lost its place in
/// the text, so reading this first finds the line.
#[derive(Deserialize)]
pub struct EffectsOnly {
    #[serde(default, rename = "object")]
    _objects: Vec<Effects>,
}

impl SavedScene {
    /// The newest version of the format.
    pub const VERSION: u32 = 1;

    /// Reads a scene file's text. Its masks' textures and paintings are still to be loaded.
    pub fn parse(text: &str) -> Result<Self, Error> {
        parse_versioned::<EffectsOnly>(text, Self::VERSION).map_err(Error::File)?;
        let mut scene: Self =
            toml::from_str(text).map_err(|error| Error::File(error.to_string()))?;
        for SavedObject { part, effects, .. } in &mut scene.objects {
            *effects = std::mem::take(effects).on_part(part.as_deref());
        }
        Ok(scene)
    }

    /// The object with this name, or else the first that has an effect.
    pub fn object(&self, name: Option<&str>) -> Result<&SavedObject, Error> {
        let mut objects = self.objects.iter();
        let found = match name {
            None => (objects.find(|object| {
                object.effects != Effects::default()
                    || object.source.is_some()
                    || object.wind.is_some()
            }))
            .ok_or_else(|| "its scene file has no effects; add one in the studio".into()),
            Some(name) => objects.find(|object| object.name == name).ok_or_else(|| {
                let names: Vec<&String> = self.objects.iter().map(|object| &object.name).collect();
                format!("its scene file has no object named {name:?}; use one of {names:?}")
            }),
        };
        found.map_err(Error::File)
    }
}
