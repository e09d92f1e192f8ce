//! Ray casts against meshes, and searches among boxes.

use std::sync::OnceLock;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::Triangle;

use crate::geometry::{Bounds, Plane};
use crate::mesh::{TriMesh, area_vector};

/// Finds which of many boxes touch another.
#[derive(Clone, Debug)]
pub struct BoxTree(Bvh);

impl BoxTree {
    /// The boxes must be finite. They are named by their places in this list.
    pub fn new(boxes: impl IntoIterator<Item = Bounds>) -> Self {
        let leaves = boxes.into_iter().map(|own| Aabb::new(own.min, own.max)).enumerate();
        Self(Bvh::from_iter(BvhBuildStrategy::Binned, leaves))
    }

    /// Every box that touches `bounds`, in no set order.
    pub fn touching(&self, bounds: Bounds) -> impl Iterator<Item = usize> + '_ {
        let wanted = Aabb::new(bounds.min, bounds.max);
        let leaves = self.0.leaves(move |node| {
            node.mins().cmple(wanted.maxs).all() && node.maxs().cmpge(wanted.mins).all()
        });
        leaves.map(|leaf| leaf as usize)
    }
}

/// Points that are spread through a solid. Each stands for an equal share of its volume.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Bulk {
    /// There are none if it has no volume.
    pub points: Vec<Vec3>,
    /// In the mesh's own units.
    pub volume: f32,
}

/// A mesh that rays can be cast at, from either side.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Collider {
    pub(crate) mesh: TriMesh,
    /// Built by the first ray, as most meshes never meet one.
    #[cfg_attr(feature = "transfer", serde(skip))]
    tree: OnceLock<BoxTree>,
    #[cfg_attr(feature = "transfer", serde(skip))]
    pub(crate) bulk: OnceLock<Bulk>,
    bounds: Bounds,
    /// −1 if it is inside out, and otherwise 1.
    outward: f32,
    is_closed: bool,
}

impl Collider {
    /// Leaves out triangles that are not finite.
    pub fn new(mesh: &TriMesh) -> Self {
        let sound = mesh.triangles.iter().filter(|&&it| area_vector(mesh.corners(it)).is_finite());
        let mesh = mesh.subset(sound.copied());
        let (volume, area) = (mesh.solid().volume, mesh.area());
        let facing: Vec3 = mesh.faces().map(area_vector).sum();
        Self {
            is_closed: facing.length() < 1e-3 * area && volume.abs() > 1e-5 * area * area.sqrt(),
            tree: OnceLock::new(),
            bulk: OnceLock::new(),
            bounds: mesh.bounds(),
            outward: volume.signum(),
            mesh,
        }
    }

    /// The box round it.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The vertex that lies farthest along `direction`.
    pub fn farthest(&self, direction: Vec3) -> Vec3 {
        let points = self.mesh.positions.iter().copied();
        points.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap_or_default()
    }

    /// Roughly, the memory that it keeps.
    pub fn bytes(&self) -> usize {
        let each = 12 + self.tree.get().map_or(0, |_| 72);
        12 * self.mesh.positions.len() + each * self.mesh.triangles.len()
    }

    /// The share of the way at which a straight path first meets it, and the normal there, which
    /// faces the path's start and has any length.
    pub fn cast(&self, path: [Vec3; 2]) -> Option<(f32, Vec3)> {
        self.first_hit(path, false)
    }

    /// The same, but a path that starts within a wall gets out.
    pub fn cast_from_outside(&self, path: [Vec3; 2]) -> Option<(f32, Vec3)> {
        self.first_hit(path, true)
    }

    fn first_hit(&self, path: [Vec3; 2], skips_backs: bool) -> Option<(f32, Vec3)> {
        let along = |face: usize| area_vector(self.face(face)).dot(path[1] - path[0]);
        let (face, share) =
            self.first_face(path, |face| !(skips_backs && along(face) * self.outward > 0.0))?;
        Some((share, area_vector(self.face(face)) * if along(face) > 0.0 { -1.0 } else { 1.0 }))
    }

    /// The corners of a triangle.
    pub fn face(&self, index: usize) -> [Vec3; 3] {
        self.mesh.corners(self.mesh.triangles[index])
    }

    fn tree(&self) -> &Bvh {
        // A flat box would lose rays that start in its plane to rounding.
        let boxes = self.mesh.faces().map(|face| Bounds::of(face).grown(self.bounds.size() * 1e-5));
        &self.tree.get_or_init(|| BoxTree::new(boxes)).0
    }

    /// The first triangle on a path that `counts`, and the share of the way at which it is.
    pub fn first_face(
        &self,
        [from, to]: [Vec3; 2],
        counts: impl Fn(usize) -> bool,
    ) -> Option<(usize, f32)> {
        let ray = Ray::new(from, to - from);
        let hit = self.tree().cast_ray(&ray, 1.0, |face, nearest| {
            let share =
                Triangle::from(self.face(face as usize)).cast_local_ray(&ray, nearest, false);
            share.filter(|_| counts(face as usize))
        });
        hit.map(|(face, share)| (face as usize, share))
    }

    /// The triangle that is nearest to a point, and the point on it, if that is within `reach`.
    pub fn nearest(&self, point: Vec3, reach: f32) -> Option<(usize, Vec3)> {
        let project = |face: u32, _| {
            Some(Triangle::from(self.face(face as usize)).project_local_point(point, true))
                .filter(|it| it.point.is_finite())
        };
        let (face, (distance, nearest)) = self.tree().project_point(point, reach, project)?;
        (distance <= reach).then_some((face as usize, nearest.point))
    }

    /// The plane that touches it nearest to a point, if that is within `reach`. It faces the point, unless
    /// that `may_be_inside` and is.
    pub fn tangent(&self, point: Vec3, reach: f32, may_be_inside: bool) -> Option<Plane> {
        let (face, at) = self.nearest(point, reach)?;
        let out = area_vector(self.face(face)).normalize_or_zero() * self.outward;
        let toward = (point - at).normalize_or(out);
        // Beside an edge or a corner, one face's normal says nothing of the side.
        let is_inside = may_be_inside && self.is_closed && toward.dot(out) < -0.999;
        Some(Plane::through(at, if is_inside { out } else { toward }))
    }
}
