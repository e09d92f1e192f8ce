//! Where an object's meshes come from: a glTF file, an OBJ file, or a built-in shape.

mod gltf;
mod idol;
mod library;
mod obj;
mod patterns;
mod pictures;
mod shapes;
mod wheat;

use std::path::{Path, PathBuf};

use bevy::asset::LoadState;
use bevy::gltf::GltfMaterialName;
use bevy::prelude::*;

use crate::error::{Outcome, failure, suggestion};
use crate::paths::resolve;
use crate::scene::Object;

pub use library::plugin;
pub use pictures::{Pictures, with_mips};

/// A named mesh with its material, before they are assets.
pub struct Piece {
    name: String,
    material_name: Option<String>,
    mesh: Mesh,
    material: StandardMaterial,
}

type SpawnedPiece = (Name, Option<String>, Mesh3d, MeshMaterial3d<StandardMaterial>);

#[derive(Clone)]
pub enum Model {
    Gltf { path: PathBuf, file: Handle<Gltf>, scene: Option<Handle<WorldAsset>> },
    Pieces(Vec<SpawnedPiece>),
}

impl Model {
    /// Starts loading an object's model.
    pub fn request(world: &mut World, object: &Object, folder: &Path) -> Outcome<Self> {
        match &object.model {
            Some(written) => library::request(world, &resolve(folder, written)),
            None => {
                Ok(Self::of_pieces(world, object.shape.map(shapes::pieces).unwrap_or_default()))
            }
        }
    }

    fn of_pieces(world: &mut World, pieces: Vec<Piece>) -> Self {
        let as_assets = |piece: Piece| {
            let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(piece.mesh));
            let material = MeshMaterial3d(
                world.resource_mut::<Assets<StandardMaterial>>().add(piece.material),
            );
            (Name::new(piece.name), piece.material_name, mesh, material)
        };
        Self::Pieces(pieces.into_iter().map(as_assets).collect())
    }

    pub fn is_loaded(&mut self, world: &mut World) -> Outcome<bool> {
        let Self::Gltf { path, file, scene: scene @ None } = self else {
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
        let first = gltf.default_scene.as_ref().or(gltf.scenes.first()).cloned();
        let first =
            first.ok_or_else(|| failure!("{} has no scene; export it with one", path.display()))?;
        *scene = Some(first);
        library::finish(world, file);
        Ok(true)
    }

    pub fn has_no_materials(&self) -> bool {
        matches!(self, Self::Pieces(pieces) if pieces.iter().all(|(_, material_name, ..)| material_name.is_none()))
    }

    /// `fix` turns and scales the model into metres, with Y up.
    pub fn insert_into(&self, actor: &mut EntityWorldMut, fix: Transform) {
        actor.with_children(|children| match self {
            Self::Gltf { scene, .. } => {
                children.spawn((WorldAssetRoot(scene.clone().unwrap_or_default()), fix));
            }
            Self::Pieces(pieces) => {
                for (name, material_name, mesh, material) in pieces.iter().cloned() {
                    let mut child = children.spawn((name, mesh, material, fix));
                    material_name
                        .into_iter()
                        .for_each(|name| _ = child.insert(GltfMaterialName(name)));
                }
            }
        });
    }

    /// A graph that plays the clip with this name.
    pub fn animation(
        &self,
        world: &mut World,
        name: &str,
    ) -> Outcome<(Handle<AnimationGraph>, AnimationNodeIndex)> {
        let clips = match self {
            Self::Gltf { file, .. } => {
                world.resource::<Assets<Gltf>>().get(file).map(|gltf| gltf.named_animations.clone())
            }
            Self::Pieces(_) => None,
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

/// A mesh of these triangles with normals worked out, and perhaps a UV for each vertex.
fn shaded(geometry: &wobble_core::internal::mesh::TriMesh, uvs: Option<&[Vec2]>) -> Mesh {
    let (remesh, normals) = wobble_core::internal::mesh::creased_normals(geometry);
    assemble(&remesh.apply(geometry), normals, uvs.map(|uvs| remesh.mix(uvs)))
}

fn assemble(
    geometry: &wobble_core::internal::mesh::TriMesh,
    normals: Vec<Vec3>,
    uvs: Option<Vec<Vec2>>,
) -> Mesh {
    let mut mesh = Mesh::new(bevy::mesh::PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, geometry.positions.clone())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_indices(bevy::mesh::Indices::U32(
            geometry.triangles.as_flattened().to_vec(),
        ));
    uvs.into_iter().for_each(|uvs| mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs));
    mesh
}
