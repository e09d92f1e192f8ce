//! Where an object's meshes come from: a glTF file, an OBJ file, or a built-in shape.

mod drawn;
mod gltf;
mod idol;
mod kitchen;
mod library;
mod obj;
mod patterns;
mod pictures;
mod piece;
mod runner;
mod shapes;
mod ship;
mod still_life;
mod wheat;

use std::path::PathBuf;
use std::sync::Arc;

use bevy::asset::LoadState;
use bevy::prelude::*;

use crate::error::{Outcome, failure, suggestion};
use crate::glb::Document;
use piece::{Piece, assemble, shaded};

pub use drawn::Origin;
pub use library::{plugin, request};
pub use pictures::{Pictures, with_mips};

#[derive(Clone)]
pub struct Model {
    pub document: Arc<Document>,
    form: Form,
}

#[derive(Clone)]
enum Form {
    File {
        path: PathBuf,
        file: Handle<Gltf>,
        scene: Option<Handle<WorldAsset>>,
    },
    /// A built-in shape needs no loader, which also makes a crowd of it quicker to spawn.
    Pieces(Vec<(Name, Origin, Mesh3d, MeshMaterial3d<StandardMaterial>)>),
}

impl Model {
    pub fn is_loaded(&mut self, world: &mut World) -> Outcome<bool> {
        let Form::File { path, file, scene: scene @ None } = &mut self.form else {
            return Ok(true);
        };
        if let LoadState::Failed(error) = world.resource::<AssetServer>().load_state(&*file) {
            let causes = std::iter::successors(Some(&*error as &dyn std::error::Error), |error| {
                error.source()
            });
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            return Err(failure!(
                "cannot read {}: {cause}; export it again as glTF 2.0",
                path.display()
            ));
        }
        let Some(gltf) = world.resource::<Assets<Gltf>>().get(&*file) else {
            return Ok(false);
        };
        *scene = gltf.scenes.first().cloned();
        library::finish(world, &self.document, file, &scene.clone().unwrap_or_default());
        Ok(true)
    }

    /// `fix` turns and scales the model into metres, with Y up.
    pub fn insert_into(&self, actor: &mut EntityWorldMut, fix: Transform) {
        actor.with_children(|children| match &self.form {
            Form::File { scene, .. } => {
                children.spawn((WorldAssetRoot(scene.clone().unwrap_or_default()), fix));
            }
            Form::Pieces(pieces) => {
                pieces.iter().for_each(|piece| _ = children.spawn((piece.clone(), fix)));
            }
        });
    }

    /// A graph that plays the clip with this name.
    pub fn animation(
        &self,
        world: &mut World,
        name: &str,
    ) -> Outcome<(Handle<AnimationGraph>, AnimationNodeIndex)> {
        let clips = match &self.form {
            Form::File { file, .. } => {
                world.resource::<Assets<Gltf>>().get(file).map(|gltf| gltf.named_animations.clone())
            }
            Form::Pieces(_) => None,
        };
        let clips: std::collections::BTreeMap<Box<str>, Handle<AnimationClip>> =
            clips.into_iter().flatten().collect();
        let clip = (clips.get(name).cloned()).ok_or_else(|| {
            failure!(
                "its model has no animation `{name}`; {}",
                suggestion(name, clips.keys().map(|name| &**name))
            )
        })?;
        let (graph, index) = AnimationGraph::from_clip(clip);
        Ok((world.resource_mut::<Assets<AnimationGraph>>().add(graph), index))
    }
}
