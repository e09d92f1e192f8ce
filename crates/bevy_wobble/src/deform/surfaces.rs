//! Deformed meshes on the CPU, as the vertex shader draws them.

use bevy::camera::primitives::Aabb;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::math::bounding::Aabb3d;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::picking::mesh_picking::ray_cast::{
    Backfaces, ray_aabb_intersection_3d, ray_mesh_intersection,
};
use bevy::prelude::*;
use wobble_runtime::deform::{Deformation, MeshDeformation};

use super::attach::Piece;
use super::detail::Detail;
use super::{Deformed, mesh_attribute};
use crate::meshes;
use crate::runtime::{Link, Runtime};

/// A mesh as it is drawn now, in the world.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeformedMesh {
    /// One for each vertex of the entity's `Mesh3d`.
    pub positions: Vec<Vec3>,
    /// Unit normals, likewise.
    pub normals: Vec<Vec3>,
    /// Three vertices for each triangle, at full detail however far away it is.
    pub triangles: Vec<[u32; 3]>,
}

/// Where a ray meets a deformed prop.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SurfaceHit {
    /// The entity that has the effect.
    pub prop: Entity,
    /// The mesh entity that was hit.
    pub mesh: Entity,
    /// In the world.
    pub point: Vec3,
    /// The surface's unit normal there.
    pub normal: Vec3,
    /// From the ray's origin.
    pub distance: f32,
}

/// Meshes after morphs, skinning and deformers. Bevy's `MeshRayCast` sees only the rest pose.
///
/// Each call works through the mesh's vertices, so it suits a click or a shot, not every prop in
/// every frame.
#[derive(SystemParam)]
pub struct DeformedSurfaces<'w, 's> {
    runtime: Res<'w, Runtime>,
    props: Query<'w, 's, (Entity, &'static Link, &'static Deformed)>,
    parents: Query<'w, 's, &'static ChildOf>,
    bounds: Query<'w, 's, (&'static Aabb, &'static GlobalTransform, &'static InheritedVisibility)>,
    poses: Query<'w, 's, &'static GlobalTransform>,
    posing: Posing<'w, 's>,
}

impl DeformedSurfaces<'_, '_> {
    /// The mesh of any mesh entity, whether or not an effect moves it.
    pub fn mesh(&self, entity: Entity) -> Option<DeformedMesh> {
        let now = self.deformation(entity).unwrap_or_default();
        let posed = self.posing.posed(entity, |entity| self.poses.get(entity).ok().copied())?;
        let deformed = posed.deformed_by(&now);
        let points = (0..posed.positions.len()).map(|vertex| {
            let (position, normal) = posed.morphed(vertex);
            deformed.vertex(vertex, &posed.model_at(vertex), position, normal)
        });
        let (positions, normals) = points.map(|point| (point.position, point.normal())).unzip();
        Some(DeformedMesh { positions, normals, triangles: meshes::triangles(posed.mesh) })
    }

    /// Of the prop that a mesh entity is a piece of.
    pub(crate) fn deformation(&self, entity: Entity) -> Option<Deformation> {
        let lineage = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        let mut props = self.props.iter_many(lineage);
        let (prop, link, _) =
            props.find(|(.., state)| state.pieces.iter().any(|piece| piece.entity == entity))?;
        self.runtime.deformation(**link, Some(&self.poses.get(prop).ok()?.affine()))
    }

    /// The nearest hit on any visible, deformed mesh.
    pub fn cast_ray(&self, ray: Ray3d) -> Option<SurfaceHit> {
        self.hits(ray, |_| true).into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    pub(super) fn hits(&self, ray: Ray3d, wanted: impl Fn(Entity) -> bool) -> Vec<SurfaceHit> {
        let pieces = self
            .props
            .iter()
            .flat_map(|(prop, _, state)| state.pieces.iter().map(move |piece| (prop, piece)));
        let hit = |(prop, piece): (Entity, &Piece)| {
            let (aabb, pose, _) =
                self.bounds.get(piece.entity).ok().filter(|(_, _, visible)| visible.get())?;
            ray_aabb_intersection_3d(
                ray,
                &Aabb3d::new(aabb.center, aabb.half_extents),
                &pose.affine(),
            )?;
            let mesh = self.mesh(piece.entity).filter(|_| wanted(piece.part))?;
            let (positions, normals) =
                (bytemuck::cast_slice(&mesh.positions), bytemuck::cast_slice(&mesh.normals));
            let indices = Some(mesh.triangles.as_flattened());
            let hit = ray_mesh_intersection(
                ray,
                &Affine3A::IDENTITY,
                positions,
                Some(normals),
                indices,
                None,
                Backfaces::Include,
            )?;
            Some(SurfaceHit {
                prop,
                mesh: piece.part,
                point: hit.point,
                normal: hit.normal.normalize_or_zero(),
                distance: hit.distance,
            })
        };
        pieces.filter_map(hit).collect()
    }

    pub(super) fn deforms(&self, entity: Entity) -> bool {
        let lineage = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        self.props
            .iter_many(lineage)
            .any(|(.., state)| state.pieces.iter().any(|piece| piece.part == entity))
    }
}

/// What it takes to put a mesh in its animated pose.
#[derive(SystemParam)]
pub(super) struct Posing<'w, 's> {
    entities: Query<
        'w,
        's,
        (
            &'static Mesh3d,
            Option<&'static Detail>,
            Option<&'static SkinnedMesh>,
            Option<&'static MeshMorphWeights>,
        ),
    >,
    morphs: Query<'w, 's, &'static MorphWeights>,
    meshes: Res<'w, Assets<Mesh>>,
    bindposes: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
}

pub(super) struct Posed<'a> {
    mesh: &'a Mesh,
    model: Affine3A,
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
        let (mesh, detail, skin, morph) = self.entities.get(entity).ok()?;
        let mesh = self.meshes.get(detail.map_or(&mesh.0, Detail::finest))?;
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

    /// A vertex's position and normal in the mesh's space, after morphs.
    pub fn morphed(&self, vertex: usize) -> (Vec3, Vec3) {
        let normals =
            self.mesh.attribute(Mesh::ATTRIBUTE_NORMAL).and_then(|normals| normals.as_float3());
        let mut position = Vec3::from(self.positions[vertex]);
        let mut normal = normals
            .and_then(|normals| normals.get(vertex))
            .map_or(Vec3::Y, |&normal| normal.into());
        let targets = self
            .mesh
            .morph_targets()
            .into_iter()
            .flatten()
            .skip(vertex)
            .step_by(self.positions.len());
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
