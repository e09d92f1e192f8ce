use glam::{Affine3A, Quat, Vec3};

use crate::geometry::Plane;
use crate::mesh::{TriMesh, area_vector, centroid, weights_along_z};

/// The flat mouth of an open vessel, at the height where it spills.
#[derive(Clone, Debug)]
pub struct Opening {
    /// The plane of the mouth, facing out of the vessel, with a unit normal.
    pub plane: Plane,
    /// The middle of the mouth.
    pub center: Vec3,
    /// From the middle to the farthest point of the lip.
    pub radius: f32,
    /// Triangles that cover it. One that faces inward takes its area away.
    pub triangles: Vec<[Vec3; 3]>,
}

impl Opening {
    /// The opening made of these triangles, if they have any area.
    pub(super) fn new(normal: Vec3, triangles: Vec<[Vec3; 3]>) -> Option<Self> {
        let area = |&face: &[Vec3; 3]| area_vector(face).dot(normal);
        let total: f32 = triangles.iter().map(area).sum();
        let first = triangles.first().filter(|_| total > 0.0)?[0];
        let moment: Vec3 =
            triangles.iter().map(|face| (centroid(*face) - first) * area(face)).sum();
        let center = first + moment / total;
        let radius = triangles.iter().flatten().map(|p| p.distance(center)).fold(0.0, f32::max);
        Some(Self { plane: Plane::through(center, normal), center, radius, triangles })
    }

    /// Whether the straight path between two points goes in through it.
    pub fn is_entered(&self, [from, to]: [Vec3; 2]) -> bool {
        let (start, end) = (self.plane.height(from), self.plane.height(to));
        start >= 0.0 && end < 0.0 && self.contains(from.lerp(to, start / (start - end)))
    }

    fn contains(&self, point: Vec3) -> bool {
        let side = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(self.plane.normal);
        let winding = |&[a, b, c]: &[Vec3; 3]| {
            let sides = Vec3::new(side(a, b), side(b, c), side(c, a));
            i32::from(sides.min_element() >= 0.0) - i32::from(sides.max_element() < 0.0)
        };
        point.distance(self.center) <= self.radius
            && self.triangles.iter().map(winding).sum::<i32>() > 0
    }

    /// Whether `model` has a cork in the opening or a lid on it. `size` is the vessel's.
    pub(super) fn is_stopped_by(&self, model: &TriMesh, size: f32) -> bool {
        let reach = -0.04 * size..(4.0 * self.radius).min(0.3 * size);
        let facing_z = Affine3A::from_quat(Quat::from_rotation_arc(self.plane.normal, Vec3::Z))
            * Affine3A::from_translation(-self.center);
        let near: Vec<[Vec3; 3]> = (model.faces())
            .map(|face| face.map(|corner| facing_z.transform_point3(corner)))
            .filter(|face| {
                face.iter().any(|p| p.z > reach.start) && face.iter().any(|p| p.z < reach.end)
            })
            .collect();
        let covered = |probe: Vec3| {
            let column = facing_z.transform_point3(probe).truncate();
            near.iter().any(|&face| {
                weights_along_z(face, column, 1e-6)
                    .is_some_and(|w| reach.contains(&w.dot(Vec3::from_array(face.map(|p| p.z)))))
            })
        };
        let (mut all, mut blocked) = (0.0, 0.0);
        for &[a, b, hub] in self.triangles.iter().step_by(self.triangles.len().div_ceil(24)) {
            let area = area_vector([a, b, hub]).dot(self.plane.normal).max(0.0);
            for outward in [0.15, 0.45, 0.7] {
                all += area;
                blocked += if covered(hub.lerp(a.midpoint(b), outward)) { area } else { 0.0 };
            }
        }
        blocked > 0.9 * all
    }
}
