use glam::{Quat, Vec3};

use crate::geometry::{Bounds, Plane};
use crate::mesh::{TriMesh, area_vector, centroid};
use crate::rays::Collider;

/// Points round a rim.
const RIM_POINTS: usize = 96;

/// A place on the lip of a mouth.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct RimPoint {
    /// Where liquid leaves the cavity.
    pub inner: Vec3,
    /// Where it is clear of the wall.
    pub outer: Vec3,
}

/// How an opening came to be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub enum Origin {
    /// It is a gap in the model.
    Gap,
    /// It is such a gap, with a cork or a lid.
    Stopped,
    /// It is the tip of a spout that has no bore.
    Spout,
    /// It is the top of a vessel that was modelled shut.
    Top,
    /// The user put it there.
    Placed,
}

/// A flat mouth of a vessel, at the height where it spills.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Opening {
    /// Where it is from.
    pub origin: Origin,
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
        let plane = Plane::through(center, normal);
        Some(Self { origin: Origin::Gap, plane, center, radius, triangles, rim })
    }

    /// A disc. `normal` is a unit vector.
    pub(super) fn round(center: Vec3, normal: Vec3, radius: f32) -> Self {
        const SIDES: u32 = 16;
        let corner = |index: u32| {
            let turn = Quat::from_axis_angle(
                normal,
                std::f32::consts::TAU * (index % SIDES) as f32 / SIDES as f32,
            );
            center + turn * normal.any_orthonormal_vector() * radius
        };
        let triangles =
            Vec::from_iter((0..SIDES).map(|side| [corner(side), corner(side + 1), center]));
        let (plane, rim) = (Plane::through(center, normal), rim_of(&triangles, center, normal));
        Self { origin: Origin::Gap, plane, center, radius, triangles, rim }
    }

    /// The same opening, moved along its normal.
    pub(super) fn raised(&self, distance: f32) -> Option<Self> {
        let moved =
            self.triangles.iter().map(|face| face.map(|at| at + self.plane.normal * distance));
        Some(Self { origin: self.origin, ..Self::new(self.plane.normal, moved.collect())? })
    }

    /// Whether the model has a gap here, stopped or not.
    pub fn is_modelled(&self) -> bool {
        matches!(self.origin, Origin::Gap | Origin::Stopped)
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

    /// Whether `model` has a cork in the opening or a lid on it. `cavity` is the box round the vessel's.
    pub fn is_stopped_by(&self, model: &TriMesh, cavity: Bounds) -> bool {
        let (size, normal) = (cavity.size(), self.plane.normal);
        let below =
            (0.04 * size).min(0.5 * self.radius).min(0.3 * cavity.extent().dot(normal.abs()));
        let above = (4.0 * self.radius).min(0.3 * size);
        let reach = Bounds::of([self.center]).grown(self.radius + 2.0 * above + below);
        let is_near = |triangle: &[u32; 3]| {
            let face = model.corners(*triangle);
            Bounds::of(face).touches(&reach)
                && face.iter().any(|&at| self.plane.height(at) > -below)
        };
        let model = Collider::new(&model.subset(model.triangles.iter().copied().filter(is_near)));
        let blocked = |from: Vec3, to: Vec3| {
            let (mut all, mut blocked) = (0.0, 0.0);
            for &[a, b, hub] in self.triangles.iter().step_by(self.triangles.len().div_ceil(24)) {
                let area = area_vector([a, b, hub]).dot(normal).max(0.0);
                for probe in [0.15, 0.45, 0.7].map(|outward| hub.lerp(a.midpoint(b), outward)) {
                    all += area;
                    blocked +=
                        if model.cast([probe + from, probe + to]).is_some() { area } else { 0.0 };
                }
            }
            blocked / all
        };
        // The upper lip of a slanted spout hangs over it, but leaves a way out to one side.
        let slanted = (0..8).map(|eighth| {
            let aside = Quat::from_axis_angle(normal, 0.785 * eighth as f32)
                * normal.any_orthonormal_vector();
            blocked(Vec3::ZERO, (normal + 2.0 * aside) * above)
        });
        blocked(normal * -below, normal * above) > 0.9
            && (blocked(normal * -below, Vec3::ZERO) > 0.9 || slanted.fold(1.0, f32::min) > 0.7)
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
