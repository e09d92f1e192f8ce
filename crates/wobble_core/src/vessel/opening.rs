use glam::{Affine3A, Quat, Vec3};

use crate::geometry::Plane;
use crate::mesh::{TriMesh, area_vector, centroid, weights_along_z};
use crate::rays::Collider;

/// Points round a rim.
const RIM_POINTS: usize = 96;

/// A place on the lip of a mouth.
#[derive(Clone, Copy, Debug)]
pub struct RimPoint {
    /// Where liquid leaves the cavity.
    pub inner: Vec3,
    /// Where it is clear of the wall.
    pub outer: Vec3,
}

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
    /// Evenly spaced, in order round it.
    pub rim: Vec<RimPoint>,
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
        let rim = rim_of(&triangles, center, normal);
        Some(Self { plane: Plane::through(center, normal), center, radius, triangles, rim })
    }

    /// Measures the wall's thickness just under the rim. `size` is the vessel's.
    pub(super) fn find_outer_rim(&mut self, model: &TriMesh, size: f32) {
        let is_near = |triangle: &[u32; 3]| {
            let heights =
                Vec3::from_array(model.corners(*triangle).map(|at| self.plane.height(at)));
            heights.min_element() < 0.0 && heights.max_element() > -0.03 * size
        };
        let model = Collider::new(&model.subset(model.triangles.iter().copied().filter(is_near)));
        let (reach, count) = ((0.3 * self.radius).max(0.04 * size), self.rim.len());
        for index in 0..count {
            let [last, own, next] =
                [count - 1, 0, 1].map(|on| self.rim[(index + on) % count].inner);
            let outward = (next - last).cross(self.plane.normal).normalize_or_zero();
            let wall = [0.002, 0.02].into_iter().filter_map(|below| {
                let end = own - self.plane.normal * (below * size);
                Some((1.0 - model.cast([end + outward * reach, end])?.0) * reach)
            });
            self.rim[index].outer = own + outward * (wall.fold(0.0, f32::max) + 0.003 * size);
        }
    }

    /// Its area, as a vector that points out of the vessel.
    pub fn area(&self) -> Vec3 {
        self.triangles.iter().copied().map(area_vector).sum()
    }

    /// The share of the way at which a straight path goes in through it.
    pub fn entry(&self, [from, to]: [Vec3; 2]) -> Option<f32> {
        let (start, end) = (self.plane.height(from), self.plane.height(to));
        let share = start / (start - end);
        (start >= 0.0 && end < 0.0 && self.contains(from.lerp(to, share))).then_some(share)
    }

    /// Whether a point is in it, or straight over or under it.
    pub fn contains(&self, point: Vec3) -> bool {
        let point = self.plane.project(point);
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

/// Anticlockwise as seen from outside. Each triangle has an edge on the rim, and then its hub.
fn rim_of(triangles: &[[Vec3; 3]], center: Vec3, normal: Vec3) -> Vec<RimPoint> {
    let (east, north) =
        (normal.any_orthonormal_vector(), normal.cross(normal.any_orthonormal_vector()));
    let angle = |point: &Vec3| north.dot(*point - center).atan2(east.dot(*point - center));
    let outer = triangles.iter().filter(|&&face| area_vector(face).dot(normal) > 0.0);
    let mut corners: Vec<Vec3> = outer.flat_map(|face| [face[0], face[1]]).collect();
    corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    corners.extend(corners.first().copied());
    let spacing =
        corners.windows(2).map(|edge| edge[0].distance(edge[1])).sum::<f32>() / RIM_POINTS as f32;
    let (mut rim, mut passed) = (Vec::new(), 0.0);
    for edge in corners.windows(2) {
        let length = edge[0].distance(edge[1]);
        while rim.len() < RIM_POINTS && rim.len() as f32 * spacing < passed + length {
            let inner = edge[0].lerp(edge[1], (rim.len() as f32 * spacing - passed) / length);
            rim.push(RimPoint { inner, outer: inner });
        }
        passed += length;
    }
    rim
}
