//! Reads each model file once, for all the objects that use it and for as long as it is unchanged.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bevy::asset::io::AssetSourceBuilder;
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::prelude::*;

use super::{Model, gltf, obj, pictures};
use crate::error::{Outcome, failure};
use crate::inputs::Inputs;
use crate::paths::extension;
use crate::screen::Screen;

/// Models that are kept for the next scene, which in the studio is usually the same one.
const KEPT: usize = 16;

#[derive(Resource, Default)]
struct Library {
    /// Rewritten glTF files, which Bevy reads as "memory://".
    memory: Dir,
    rewritten: u32,
    models: HashMap<(PathBuf, Option<SystemTime>), Model>,
}

/// Goes before `AssetPlugin`.
pub fn plugin(app: &mut App) {
    let library = Library::default();
    let root = library.memory.clone();
    let source =
        AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    app.register_asset_source("memory", source).insert_resource(library).init_resource::<Inputs>();
}

pub(super) fn request(world: &mut World, path: &Path) -> Outcome<Model> {
    let file = (path.metadata())
        .map_err(|error| failure!("cannot read {}: {error}; check the path", path.display()))?;
    let key = (path.to_owned(), file.modified().ok());
    if let Some(model) = world.resource::<Library>().models.get(&key) {
        return Ok(model.clone());
    }
    let inputs = world.resource::<Inputs>().clone();
    let model = match extension(path).as_str() {
        "obj" => obj::read(world, path, &inputs).map(|pieces| Model::of_pieces(world, pieces))?,
        "glb" | "gltf" => {
            let mut library = world.resource_mut::<Library>();
            library.rewritten += 1;
            let name = format!("{}.glb", library.rewritten);
            library.memory.insert_asset(Path::new(&name), gltf::plain(path, &inputs)?);
            let file = world.resource::<AssetServer>().load(format!("memory://{name}"));
            Model::Gltf { file, path: path.to_owned(), scene: None }
        }
        _ => {
            return Err(failure!(
                "{} is not a model that Wobble reads; export it as .glb, .gltf or .obj",
                path.display()
            ));
        }
    };
    let models = &mut world.resource_mut::<Library>().into_inner().models;
    if models.len() >= KEPT {
        models.clear();
    }
    models.insert(key, model.clone());
    Ok(model)
}

/// Must be called in the frame that the file loads, before its textures reach the GPU.
pub(super) fn finish(world: &mut World, loaded: &Handle<Gltf>) {
    let Some(file) = loaded.path().map(|path| path.path()) else {
        return;
    };
    let is_first_use = world.resource::<Library>().memory.remove_asset(file).is_some();
    if is_first_use && world.contains_resource::<Screen>() {
        let server = world.resource::<AssetServer>().clone();
        let mut images = world.resource_mut::<Assets<Image>>();
        let is_own =
            |id: &AssetId<Image>| server.get_path(*id).is_some_and(|own| own.path() == file);
        for id in images.ids().filter(is_own).collect::<Vec<_>>() {
            images.get_mut(id).iter_mut().for_each(|image| pictures::add_mips(image));
        }
    }
}
