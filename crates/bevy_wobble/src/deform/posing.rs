//! A mesh in its animated pose, on the CPU.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use wobble_runtime::deform::{Deformation, MeshDeformation};

use super::PieceOf;
use crate::attributes::mesh_attribute;

/// What it takes to put a mesh in its animated pose.
#[derive(SystemParam)]
pub(crate) struct Posing<'w, 's> {
    entities: Query<
        'w,
        's,
        (
            &'static Mesh3d,
            Option<&'static PieceOf>,
            Option<&'static SkinnedMesh>,
            Option<&'static MeshMorphWeights>,
        ),
    >,
    morphs: Query<'w, 's, &'static MorphWeights>,
    meshes: Res<'w, Assets<Mesh>>,
    bindposes: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
}

pub(crate) struct Posed<'a> {
    pub mesh: &'a Mesh,
    pub model: Affine3A,
    joints: Vec<Mat4>,
    morph_weights: &'a [f32],
    pub positions: &'a [[f32; 3]],
}

impl Posing<'_, '_> {
    pub fn posed(
        &self,
        entity: Entity,
        pose_of: impl Fn(Entity) -> Option<GlobalTransform>,
    ) -> Option<Posed<'_>> {
        let (mesh, piece, skin, morph) = self.entities.get(entity).ok()?;
        let mesh = self.meshes.get(piece.map_or(&mesh.0, |piece| piece.levels.finest()))?;
        let joints = skin.and_then(|skin| {
            let joints =
                skin.joints.iter().zip(self.bindposes.get(&skin.inverse_bindposes)?.iter());
            joints.map(|(&joint, bindpose)| Some(pose_of(joint)?.to_matrix() * *bindpose)).collect()
        });
        Some(Posed {
            positions: mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?,
            mesh,
            model: pose_of(entity)?.affine(),
            joints: joints.unwrap_or_default(),
            morph_weights: match morph {
                Some(MeshMorphWeights::Value { weights }) => weights,
                Some(MeshMorphWeights::Reference(owner)) => {
                    self.morphs.get(*owner).map_or(&[], MorphWeights::weights)
                }
                None => &[],
            },
        })
    }
}

impl Posed<'_> {
    /// From the mesh's space to the world, at one vertex.
    pub fn model_at(&self, vertex: usize) -> Affine3A {
        let weights = float4s(self.mesh, Mesh::ATTRIBUTE_JOINT_WEIGHT)
            .get(vertex)
            .filter(|_| !self.joints.is_empty());
        match (self.mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX), weights) {
            (Some(bevy::mesh::VertexAttributeValues::Uint16x4(joints)), Some(weights)) => {
                let joints = joints
                    .get(vertex)
                    .into_iter()
                    .flatten()
                    .filter_map(|&joint| self.joints.get(usize::from(joint)));
                Affine3A::from_mat4(
                    joints.zip(weights).map(|(joint, &weight)| *joint * weight).sum(),
                )
            }
            _ => self.model,
        }
    }

    /// A vertex's position and normal in the mesh's space, as they were made.
    pub fn rest(&self, vertex: usize) -> (Vec3, Vec3) {
        let normals =
            self.mesh.attribute(Mesh::ATTRIBUTE_NORMAL).and_then(|normals| normals.as_float3());
        let normal = normals.and_then(|normals| normals.get(vertex));
        (self.positions[vertex].into(), normal.map_or(Vec3::Y, |&normal| normal.into()))
    }

    /// The same after morphs.
    pub fn morphed(&self, vertex: usize) -> (Vec3, Vec3) {
        let (mut position, mut normal) = self.rest(vertex);
        let targets = self.mesh.morph_targets().and_then(|targets| targets.get(vertex..));
        let targets = targets.unwrap_or_default().iter().step_by(self.positions.len());
        for (target, &weight) in targets.zip(self.morph_weights) {
            position += target.position * weight;
            normal += target.normal * weight;
        }
        (position, normal)
    }

    pub fn deformed_by<'a>(&'a self, now: &'a Deformation) -> MeshDeformation<'a> {
        now.of_mesh(|attribute| float4s(self.mesh, mesh_attribute(attribute)))
    }
}

fn float4s(mesh: &Mesh, attribute: bevy::mesh::MeshVertexAttribute) -> &[[f32; 4]] {
    match mesh.attribute(attribute) {
        Some(bevy::mesh::VertexAttributeValues::Float32x4(values)) => values,
        _ => &[],
    }
}
