//! Reads the effects out of a scene file, as an asset.

use std::collections::HashMap;
use std::convert::Infallible;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Flag, Jelly, Liquid, Mask, Painting, Pulse, Wave};

const VERSION: u32 = 1;

/// The effects in a scene file. [`SavedEffects`](super::SavedEffects) puts them on an entity.
#[derive(Asset, TypePath, Debug, Deserialize)]
pub struct EffectFile {
    #[serde(default, rename = "object")]
    objects: Vec<SavedObject>,
}

/// The keys that stage an object are the studio's, and are passed over.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct SavedObject {
    name: String,
    part: Option<String>,
    pub refine: Option<bool>,
    pub liquid: Option<Liquid>,
    pub wave: Option<Wave>,
    pub flag: Option<Flag>,
    pub pulse: Option<Pulse>,
    pub jelly: Option<Jelly>,
}

impl EffectFile {
    pub(super) fn object(&self, name: Option<&str>) -> Result<&SavedObject, String> {
        let mut objects = self.objects.iter();
        match name {
            None => (objects.find(|object| object.has_effect()))
                .ok_or_else(|| "its scene file has no effects; add one in the studio".into()),
            Some(name) => objects.find(|object| object.name == name).ok_or_else(|| {
                let names: Vec<&String> = self.objects.iter().map(|object| &object.name).collect();
                format!("its scene file has no object named {name:?}; use one of {names:?}")
            }),
        }
    }
}

impl SavedObject {
    fn has_effect(&self) -> bool {
        self.liquid.is_some()
            || self.wave.is_some()
            || self.flag.is_some()
            || self.pulse.is_some()
            || self.jelly.is_some()
    }

    /// Hands the object's part down to its effects, and lists their masks.
    fn resolve(&mut self) -> Vec<&mut Mask> {
        let effects = [
            self.liquid.as_mut().map(|liquid| (&mut liquid.part, None)),
            self.wave.as_mut().map(|wave| (&mut wave.part, wave.mask.as_mut())),
            self.flag.as_mut().map(|flag| (&mut flag.part, flag.mask.as_mut())),
            self.pulse.as_mut().map(|pulse| (&mut pulse.part, pulse.mask.as_mut())),
            self.jelly.as_mut().map(|jelly| (&mut jelly.part, jelly.mask.as_mut())),
        ];
        let mut masks = Vec::new();
        for (part, mask) in effects.into_iter().flatten() {
            *part = part.take().or(self.part.clone());
            masks.extend(mask);
        }
        masks
    }
}

/// A newer file is refused for its version, and not for whichever new key comes first.
pub(crate) fn parse_versioned<T: DeserializeOwned>(text: &str, newest: u32) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<f64>,
    }
    let header: Header = toml::from_str(text).map_err(|error| error.to_string())?;
    if header.version > Some(newest.into()) {
        return Err(format!("this Wobble reads up to version {newest}; update Wobble to open it"));
    }
    toml::from_str(text).map_err(|error| error.to_string())
}

#[derive(TypePath)]
pub(super) struct Loader;

impl AssetLoader for Loader {
    type Asset = EffectFile;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<EffectFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut file: EffectFile = parse_versioned(str::from_utf8(&bytes)?, VERSION)?;
        let own = context.path().clone();
        for mask in file.objects.iter_mut().flat_map(SavedObject::resolve) {
            let Ok(()) = mask
                .load_textures(&mut |name| Ok::<_, Infallible>(context.load(beside(&own, name))));
            // Reading is asynchronous, so one pass lists the files and another hands them out.
            let mut paintings = HashMap::<String, Painting>::new();
            let mut hand_out = |paintings: &mut HashMap<String, Painting>| {
                mask.load_paintings(&mut |name| {
                    Ok::<_, Infallible>(paintings.entry(name.into()).or_default().clone())
                })
            };
            let Ok(()) = hand_out(&mut paintings);
            for (name, painting) in &mut paintings {
                let bytes = context.read_asset_bytes(beside(&own, name)).await?;
                *painting =
                    str::from_utf8(&bytes)?.parse().map_err(|why| format!("{name}: {why}"))?;
            }
            let Ok(()) = hand_out(&mut paintings);
        }
        Ok(file)
    }

    fn extensions(&self) -> &[&str] {
        &["wobble.toml"]
    }
}

/// Built as a path, since in an asset path's text a `#` would start a label.
fn beside(file: &AssetPath, name: &str) -> AssetPath<'static> {
    let mut path = file.path().parent().map(ToOwned::to_owned).unwrap_or_default();
    for step in name.split(['/', '\\']).filter(|step| *step != ".") {
        if step != ".." || !path.pop() {
            path.push(step);
        }
    }
    AssetPath::from_path_buf(path).with_source(file.source().clone_owned())
}
