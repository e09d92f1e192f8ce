//! The meshes under a prop.

use bevy::ecs::entity::EntityHashMap;
use bevy::gltf::{GltfMaterialName, GltfMeshName};
use bevy::math::{Affine3, Affine3A};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use super::replacements::Replaced;
use super::watch::Versions;
use super::{BindError, Helper, Prop, SourceMaterial, Unaffected};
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
    /// Whether what reads its UVs wants the second set.
    pub second_uvs: bool,
}

/// What a prop remembers of a part.
pub(super) struct KnownPart {
    pub entity: Entity,
    pub mesh: AssetId<Mesh>,
    /// `None` is the identity, which is common enough to save the room.
    pub prop_from_mesh: Option<Box<Affine3>>,
}

impl From<&Part> for KnownPart {
    fn from(part: &Part) -> Self {
        Self {
            entity: part.entity,
            mesh: part.mesh.id(),
            prop_from_mesh: (part.prop_from_mesh != Affine3A::IDENTITY)
                .then(|| Box::new(part.prop_from_mesh.into())),
        }
    }
}

impl Part {
    /// What its shape depends on.
    pub fn signature(&self, versions: &Versions) -> String {
        let (id, version) = (self.mesh.id(), versions.of(self.mesh.id()));
        let pose = self.prop_from_mesh.to_cols_array();
        format!("{id}.{version}{pose:.5?}{:?}{}", self.joint_names, self.second_uvs)
    }

    /// A copy that can go to another thread.
    pub fn copy_mesh(&self, world: &World) -> Result<Mesh, BindError> {
        let mesh = world.resource::<Assets<Mesh>>().get(&self.mesh).ok_or(BindError::Loading)?;
        if mesh.try_attributes().is_err() {
            return Err(BindError::Failed(
                "its mesh's data is kept only on the GPU; create or load the mesh with RenderAssetUsages::all()".into(),
            ));
        }
        Ok(mesh.clone())
    }

    pub fn for_runtime(&self, mesh: &Mesh) -> wobble_runtime::Part {
        let values = |attribute| meshes::vectors(mesh, attribute).into_iter();
        let mut part = meshes::bare_part(mesh);
        part.normals = values(Mesh::ATTRIBUTE_NORMAL).map(Vec4::truncate).collect();
        let second =
            Some(Mesh::ATTRIBUTE_UV_1).filter(|&it| self.second_uvs && mesh.contains_attribute(it));
        part.uvs = values(second.unwrap_or(Mesh::ATTRIBUTE_UV_0)).map(|uv| uv.xy()).collect();
        part.colors = values(Mesh::ATTRIBUTE_COLOR).collect();
        part.skin = meshes::skin(mesh);
        (part.names, part.joint_names) = (self.names.clone(), self.joint_names.clone());
        part.prop_from_mesh = self.prop_from_mesh;
        part
    }
}

/// Finds the meshes under a prop, and has it remember them.
pub(crate) fn gather(world: &World, prop: Entity, known: &mut Prop) -> Vec<Part> {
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
            second_uvs: false,
            joint_names: joints
                .map(|&joint| world.get::<Name>(joint).map(Name::to_string).unwrap_or_default())
                .collect(),
        });
    }
    known.parts = parts.iter().map(Into::into).collect();
    parts
}

/// A skinned mesh is placed by its joints, and not by its own node.
fn rest_pose(world: &World, prop: Entity, node: EntityRef) -> Affine3A {
    let by_skin = node.get::<SkinnedMesh>().and_then(|skin| {
        let bindposes =
            world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes)?;
        Some(
            relative_pose(world, prop, *skin.joints.first()?)
                * Affine3A::from_mat4(*bindposes.first()?),
        )
    });
    by_skin.unwrap_or_else(|| relative_pose(world, prop, node.id()))
}

/// From the space of `entity` to that of `ancestor`, or of the world if that is no ancestor.
/// `GlobalTransform` would be a frame late for what has just spawned.
fn relative_pose(world: &World, ancestor: Entity, entity: Entity) -> Affine3A {
    std::iter::successors(Some(entity), |&entity| world.get::<ChildOf>(entity).map(ChildOf::parent))
        .take_while(|&entity| entity != ancestor)
        .filter_map(|entity| world.get::<Transform>(entity))
        .fold(Affine3A::IDENTITY, |pose, transform| transform.compute_affine() * pose)
}

/// Poses in the world, found likewise. It remembers each parent's, so a deep tree is walked once.
#[derive(Default)]
pub(crate) struct WorldPoses(EntityHashMap<Affine3A>);

impl WorldPoses {
    pub fn of(&mut self, world: &World, entity: Entity) -> Affine3A {
        let parent = |&entity: &Entity| world.get::<ChildOf>(entity).map(ChildOf::parent);
        let own = |entity| world.get(entity).map_or(Affine3A::IDENTITY, Transform::compute_affine);
        let ancestors = std::iter::successors(parent(&entity), parent);
        let unknown: Vec<Entity> = ancestors.take_while(|it| !self.0.contains_key(it)).collect();
        let known = parent(unknown.last().unwrap_or(&entity));
        let mut pose = known.and_then(|known| self.0.get(&known).copied()).unwrap_or_default();
        for ancestor in unknown.into_iter().rev() {
            pose *= own(ancestor);
            self.0.insert(ancestor, pose);
        }
        pose * own(entity)
    }
}
