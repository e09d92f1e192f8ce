//! Makes each model once, for all the objects that use it and for as long as its file is unchanged.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bevy::asset::io::AssetSourceBuilder;
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::prelude::*;

use super::{Form, Model, Origin, drawn, gltf, obj, pictures, runner, shapes};
use crate::error::{Failure, Outcome, failure};
use crate::glb::Document;
use crate::inputs::Inputs;
use crate::paths::{extension, resolve};
use crate::scene::{Scene, Shape};
use crate::screen::Screen;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    File(PathBuf, Option<SystemTime>),
    Shape(Option<Shape>),
}

#[derive(Resource, Default)]
struct Library {
    /// Rewritten glTF files, which Bevy reads as "memory://".
    memory: Dir,
    rewritten: u32,
    /// Those of the last scene. In the studio, the next is usually the same one.
    models: HashMap<Key, Model>,
}

/// Goes before `AssetPlugin`.
pub fn plugin(app: &mut App) {
    let library = Library::default();
    let root = library.memory.clone();
    let source =
        AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    app.register_asset_source("memory", source)
        .insert_resource(library)
        .init_resource::<Inputs>()
        .register_type::<Origin>();
}

/// Starts loading the model of each of a scene's objects.
pub fn request(world: &mut World, scene: &Scene) -> Outcome<Vec<Model>> {
    let mut used = HashMap::new();
    let mut models = Vec::new();
    for object in &scene.object {
        let path = object.model.as_ref().map(|written| resolve(&scene.folder, written));
        let key = match &path {
            Some(path) => Key::File(
                std::path::absolute(path).map_err(|error| unreadable(path, error))?,
                path.metadata().map_err(|error| unreadable(path, error))?.modified().ok(),
            ),
            None => Key::Shape(object.shape),
        };
        let known = used.get(&key).or(world.resource::<Library>().models.get(&key)).cloned();
        let model = match (known, path) {
            (Some(model), _) => model,
            (None, Some(path)) => read(world, &path)?,
            (None, None) if object.shape == Some(Shape::Runner) => {
                load(world, runner::document(), Path::new("runner"))?
            }
            (None, None) => {
                Model::of_pieces(world, object.shape.map(shapes::pieces).unwrap_or_default())
            }
        };
        models.push(used.entry(key).or_insert(model).clone());
    }
    world.resource_mut::<Library>().models = used;
    Ok(models)
}

fn unreadable(path: &Path, error: std::io::Error) -> Failure {
    failure!("cannot read {}: {error}; check the path", path.display())
}

fn read(world: &mut World, path: &Path) -> Outcome<Model> {
    let reader = match extension(path).as_str() {
        "obj" => obj::read,
        "glb" | "gltf" => gltf::read,
        _ => {
            return Err(failure!(
                "{} is not a model that Wobble reads; export it as .glb, .gltf or .obj",
                path.display()
            ));
        }
    };
    let inputs = world.resource::<Inputs>();
    let bytes = inputs.read(path).map_err(|error| unreadable(path, error))?;
    let broken = |cause: String| failure!("cannot read {}: {cause}", path.display());
    let document = reader(&bytes, path, inputs).map_err(broken)?;
    drop(bytes);
    load(world, document, path)
}

fn load(world: &mut World, document: Document, path: &Path) -> Outcome<Model> {
    let (drawn, warnings) = drawn::rewrite(&document)
        .map_err(|cause| failure!("cannot read {}: {cause}", path.display()))?;
    warnings.iter().for_each(|warning| warn!("{}: {warning}", path.display()));

    let mut library = world.resource_mut::<Library>();
    library.rewritten += 1;
    let name = format!("{}.glb", library.rewritten);
    library.memory.insert_asset(Path::new(&name), drawn);
    let file = world.resource::<AssetServer>().load(format!("memory://{name}"));
    Ok(Model {
        document: document.into(),
        form: Form::File { file, path: path.to_owned(), scene: None },
    })
}

/// Must be called in the frame that the file loads, before its textures reach the GPU.
pub(super) fn finish(
    world: &mut World,
    document: &Document,
    loaded: &Handle<Gltf>,
    scene: &Handle<WorldAsset>,
) {
    let Some(file) = loaded.path().map(|path| path.path()) else {
        return;
    };
    if world.resource::<Library>().memory.remove_asset(file).is_none() {
        return;
    }
    // Bevy would spawn a scene again if it were marked as changed.
    if let Some(scene) = world.resource_mut::<Assets<WorldAsset>>().get_mut_untracked(scene) {
        drawn::restore(document, &mut scene.world);
    }
    if world.contains_resource::<Screen>() {
        let server = world.resource::<AssetServer>().clone();
        let mut images = world.resource_mut::<Assets<Image>>();
        let is_own =
            |id: &AssetId<Image>| server.get_path(*id).is_some_and(|own| own.path() == file);
        for id in images.ids().filter(is_own).collect::<Vec<_>>() {
            images.get_mut(id).iter_mut().for_each(|image| pictures::add_mips(image));
        }
    }
}
