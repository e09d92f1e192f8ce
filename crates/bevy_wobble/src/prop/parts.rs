//! The meshes under a prop.

use bevy::gltf::{GltfMaterialName, GltfMeshName};
use bevy::math::{Affine3, Affine3A};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use wobble_core::internal::mesh::TriMesh;

use super::outfit::{Helper, Replaced};
use super::watch::Versions;
use super::{Hitch, Prop, SourceMaterial, Unaffected};
use crate::carry::Carried;
use crate::meshes;

/// One mesh entity of a prop, as the user made it.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub entity: Entity,
    pub mesh: Handle<Mesh>,
    pub material: Option<Handle<StandardMaterial>>,
    /// As it was when the mesh was first seen, so that animation does not change the shape.
    pub prop_from_mesh: Affine3A,
    /// Of its nodes, its mesh and its material.
    pub names: Vec<String>,
    pub joint_names: Vec<String>,
}

/// What a prop remembers of a part.
pub(super) struct KnownPart {
    pub entity: Entity,
    pub mesh: AssetId<Mesh>,
    pub prop_from_mesh: Affine3,
}

impl From<&Part> for KnownPart {
    fn from(part: &Part) -> Self {
        Self {
            entity: part.entity,
            mesh: part.mesh.id(),
            prop_from_mesh: part.prop_from_mesh.into(),
        }
    }
}

/// A copy of a part that can go to another thread.
pub(crate) struct PartData {
    pub part: Part,
    pub mesh: Mesh,
}

impl Part {
    pub fn is_named(&self, wanted: &Option<String>) -> bool {
        wanted.as_ref().is_none_or(|wanted| self.names.contains(wanted))
    }

    /// What its shape depends on.
    pub(super) fn signature(&self, versions: &Versions) -> String {
        let (id, version) = (self.mesh.id(), versions.of(self.mesh.id()));
        format!("{id}.{version}{:.5?}{:?}", self.prop_from_mesh.to_cols_array(), self.joint_names)
    }

    pub(super) fn copy(&self, world: &World) -> Result<PartData, Hitch> {
        let mesh = world.resource::<Assets<Mesh>>().get(&self.mesh).ok_or(Hitch::Loading)?;
        if mesh.try_attributes().is_err() {
            return Err(Hitch::Problem(
                "its mesh's data is kept only on the GPU; create or load the mesh with RenderAssetUsages::all()".into(),
            ));
        }
        Ok(PartData { part: self.clone(), mesh: mesh.clone() })
    }
}

impl PartData {
    /// Its triangles, in the prop's space.
    pub fn geometry(&self) -> TriMesh {
        meshes::geometry(&self.mesh).transformed(self.part.prop_from_mesh)
    }
}

/// Says that no part has this name, and which names there are.
pub(crate) fn names_hint(wanted: &str, parts: &[Part]) -> String {
    let mut names: Vec<&str> =
        parts.iter().flat_map(|part| &part.names).map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    match names.as_slice() {
        [] => {
            format!("it has no part named {wanted:?}, and no named parts at all; leave `part` out")
        }
        names => format!("it has no part named {wanted:?}; use one of {names:?}"),
    }
}

pub(super) fn gather(world: &World, prop: Entity, known: &Prop) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut pending = vec![(prop, Vec::new())];
    while let Some((entity, mut names)) = pending.pop() {
        let Ok(node) = world.get_entity(entity) else {
            continue;
        };
        let apart =
            node.contains::<Prop>() || node.contains::<Unaffected>() || node.contains::<Carried>();
        if node.contains::<Helper>() || (apart && entity != prop) {
            continue;
        }
        // The prop's own name differs from copy to copy, and Bevy names a primitive "mesh.material".
        let mesh_name = node.get::<GltfMeshName>().map(|name| name.0.clone());
        let own_name = node.get::<Name>().filter(|_| entity != prop && mesh_name.is_none());
        names.extend(own_name.map(Name::to_string));
        let children =
            node.get::<Children>().into_iter().flat_map(|children| children.iter().rev());
        pending.extend(children.map(|child| (child, names.clone())));

        let Some(shown) = node.get::<Mesh3d>() else {
            continue;
        };
        names.extend(
            mesh_name.into_iter().chain(node.get::<GltfMaterialName>().map(|name| name.0.clone())),
        );
        let mesh =
            node.get::<Replaced>().map_or(&shown.0, |replaced| replaced.source_of(shown)).clone();
        let fresh =
            node.get::<MeshMaterial3d<StandardMaterial>>().map(|material| material.0.clone());
        let joints = node.get::<SkinnedMesh>().into_iter().flat_map(|skin| &skin.joints);
        parts.push(Part {
            entity,
            mesh,
            material: fresh.or_else(|| node.get::<SourceMaterial>().map(|source| source.0.clone())),
            prop_from_mesh: known
                .rest_pose_of(entity)
                .unwrap_or_else(|| rest_pose(world, prop, node)),
            names,
            joint_names: joints
                .map(|&joint| world.get::<Name>(joint).map(Name::to_string).unwrap_or_default())
                .collect(),
        });
    }

    parts
}

/// A skinned mesh is placed by its joints, and not by its own node.
fn rest_pose(world: &World, prop: Entity, node: EntityRef) -> Affine3A {
    let by_skin = node.get::<SkinnedMesh>().and_then(|skin| {
        let bindposes =
            world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes)?;
        Some(
            relative_pose(world, Some(prop), *skin.joints.first()?)
                * Affine3A::from_mat4(*bindposes.first()?),
        )
    });
    by_skin.unwrap_or_else(|| relative_pose(world, Some(prop), node.id()))
}

/// From the space of `entity` to that of `ancestor`, or of the world. `GlobalTransform` would be a
/// frame late for what has just spawned.
pub(super) fn relative_pose(world: &World, ancestor: Option<Entity>, entity: Entity) -> Affine3A {
    std::iter::successors(Some(entity), |&entity| world.get::<ChildOf>(entity).map(ChildOf::parent))
        .take_while(|&entity| Some(entity) != ancestor)
        .filter_map(|entity| world.get::<Transform>(entity))
        .fold(Affine3A::IDENTITY, |pose, transform| transform.compute_affine() * pose)
}
