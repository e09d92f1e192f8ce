//! Deformed meshes on the CPU, as the vertex shader draws them.

use bevy::camera::primitives::Aabb;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::math::bounding::Aabb3d;
use bevy::picking::mesh_picking::ray_cast::{
    Backfaces, ray_aabb_intersection_3d, ray_mesh_intersection,
};
use bevy::prelude::*;
use wobble_runtime::deform::Deformation;

use super::attach::{Deformed, Piece, PieceOf};
use super::posing::{Posed, Posing};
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
    pieces: Query<'w, 's, &'static PieceOf>,
    bounds: Query<'w, 's, (&'static Aabb, &'static GlobalTransform, &'static InheritedVisibility)>,
    poses: Query<'w, 's, &'static GlobalTransform>,
    posing: Posing<'w, 's>,
}

impl DeformedSurfaces<'_, '_> {
    /// The mesh of any mesh entity, whether or not an effect moves it.
    pub fn mesh(&self, entity: Entity) -> Option<DeformedMesh> {
        let posed = self.posed(entity)?;
        Some(self.part_of(entity, &posed, 0..posed.positions.len(), meshes::triangles(posed.mesh)))
    }

    pub(crate) fn posed(&self, entity: Entity) -> Option<Posed<'_>> {
        self.posing.posed(entity, |entity| self.poses.get(entity).ok().copied())
    }

    fn part_of(
        &self,
        entity: Entity,
        posed: &Posed,
        vertices: impl Iterator<Item = usize>,
        triangles: Vec<[u32; 3]>,
    ) -> DeformedMesh {
        let now = self.deformation(entity).unwrap_or_default();
        let deformed = posed.deformed_by(&now);
        let points = vertices.map(|vertex| {
            let (position, normal) = posed.morphed(vertex);
            deformed.vertex(vertex, &posed.model_at(vertex), position, normal)
        });
        let (positions, normals) = points.map(|point| (point.position, point.normal())).unzip();
        DeformedMesh { positions, normals, triangles }
    }

    /// As [`Self::mesh`], through no more than a few hundred of its vertices.
    fn rough_mesh(&self, entity: Entity) -> Option<DeformedMesh> {
        let Some(proxy) = &self.pieces.get(entity).ok()?.levels.proxy else {
            return self.mesh(entity);
        };
        let vertices = proxy.vertices.iter().map(|&vertex| vertex as usize);
        Some(self.part_of(entity, &self.posed(entity)?, vertices, proxy.triangles.clone()))
    }

    /// Of the prop that a mesh entity is a piece of.
    pub(crate) fn deformation(&self, entity: Entity) -> Option<Deformation> {
        let (prop, link, _) = self.props.get(self.pieces.get(entity).ok()?.prop).ok()?;
        self.runtime.deformation(**link, Some(&self.poses.get(prop).ok()?.affine()))
    }

    /// The nearest hit on any visible, deformed mesh.
    pub fn cast_ray(&self, ray: Ray3d) -> Option<SurfaceHit> {
        self.hits(ray, true, |_| true).into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Unless `is_exact`, the work does not grow with the meshes.
    pub(super) fn hits(
        &self,
        ray: Ray3d,
        is_exact: bool,
        wanted: impl Fn(Entity) -> bool,
    ) -> Vec<SurfaceHit> {
        let pieces = self
            .props
            .iter()
            .flat_map(|(prop, _, state)| state.pieces.iter().map(move |piece| (prop, piece)));
        let hit = |(prop, piece): (Entity, &Piece)| {
            self.distance_to_box(piece.entity, ray)?;
            let drawn = if is_exact { Self::mesh } else { Self::rough_mesh };
            let mesh = wanted(piece.part).then(|| drawn(self, piece.entity))??;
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
        self.pieces.contains(entity)
    }

    /// How far along a ray a mesh's box starts.
    pub(super) fn distance_to_box(&self, entity: Entity, ray: Ray3d) -> Option<f32> {
        let (aabb, pose, _) = self.bounds.get(entity).ok().filter(|(.., visible)| visible.get())?;
        ray_aabb_intersection_3d(ray, &Aabb3d::new(aabb.center, aabb.half_extents), &pose.affine())
    }
}
