//! Reads the effects out of a scene file, as an asset.

use std::collections::HashMap;
use std::convert::Infallible;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use serde::Deserialize;
use wobble_runtime::{Painting, SavedScene};

/// The effects in a scene file. [`SavedEffects`](super::SavedEffects) puts them on an entity.
#[derive(Asset, TypePath, Debug, Deserialize)]
#[serde(transparent)]
pub struct EffectFile(pub(super) SavedScene);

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
        let mut file = SavedScene::parse(str::from_utf8(&bytes)?)?;
        let own = context.path().clone();
        for mask in file.objects.iter_mut().flat_map(|object| object.effects.masks_mut()) {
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
        Ok(EffectFile(file))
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
