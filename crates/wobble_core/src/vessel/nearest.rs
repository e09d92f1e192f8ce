//! The nearest point of a mesh, for each node of a lattice. Points are in the lattice's coordinates.

use glam::{UVec3, Vec3, Vec3A, Vec4};

use super::lattice::Lattice;
use crate::lanes::Vec3x4;
use crate::mesh::{TriMesh, area_vector};

/// A point on a mesh.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub point: Vec3,
    pub triangle: u32,
}

impl Foot {
    const NOT_FOUND: Self = Self { point: Vec3::splat(1e4), triangle: u32::MAX };

    pub fn is_found(&self) -> bool {
        self.triangle != u32::MAX
    }

    /// The unit normal of its triangle.
    pub fn face_normal(&self, mesh: &TriMesh) -> Vec3 {
        let triangle = mesh.triangles.get(self.triangle as usize);
        triangle.map_or(Vec3::Y, |&it| area_vector(mesh.corners(it)).normalize_or(Vec3::Y))
    }

    /// The mix of its triangle's `normals` there, which need not have unit length.
    pub fn shading_normal(&self, lattice: Lattice, mesh: &TriMesh, normals: &[Vec3]) -> Vec3 {
        let Some(&triangle) = mesh.triangles.get(self.triangle as usize) else {
            return Vec3::ZERO;
        };
        let [a, b, c] = mesh.corners(triangle).map(|it| lattice.coordinates(it) - self.point);
        let weights = [b.cross(c), c.cross(a), a.cross(b)].map(Vec3::length);
        triangle.into_iter().zip(weights).map(|(at, weight)| normals[at as usize] * weight).sum()
    }
}

/// For each node that has a `target`, the point nearest to that, among the triangles that are within
/// about `reach` cells of the node.
pub(super) fn feet(
    lattice: Lattice,
    mesh: &TriMesh,
    reach: f32,
    target: impl Fn(usize) -> Option<Vec3>,
) -> Vec<Foot> {
    let mut feet = vec![Foot::NOT_FOUND; lattice.len()];
    for (triangle, face) in (0..).zip(mesh.faces()) {
        let corner = |index: usize| lattice.coordinates(face[index]);
        let Some(normal) = area_vector([corner(0), corner(1), corner(2)]).try_normalize() else {
            continue;
        };
        let [a, b, c, normal] = [corner(0), corner(1), corner(2), normal].map(Vec3A::from);
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        for at in lattice.within((low - reach).into(), (high + reach).into()) {
            let node = lattice.node(at);
            let Some(target) = target(node).map(Vec3A::from) else {
                continue;
            };
            let best = target.distance_squared(feet[node].point.into()).min(reach * reach);
            let height = normal.dot(target - a);
            if (height * height).max(target.distance_squared(target.clamp(low, high))) < best {
                let offset = nearest_to_origin([a - target, b - target, c - target], normal);
                if offset.length_squared() < best {
                    feet[node] = Foot { point: (target + offset).into(), triangle };
                }
            }
        }
    }
    feet
}

/// Gives each node that has no foot the nearest of its neighbours'.
pub(super) fn spread(lattice: Lattice, feet: &mut [Foot]) {
    let nodes = lattice.within(Vec3::ZERO, lattice.dims.as_vec3());
    let open: Vec<UVec3> = nodes.filter(|&at| !feet[lattice.node(at)].is_found()).collect();
    for backward in [false, true, false, true] {
        for index in 0..open.len() {
            let at = open[if backward { open.len() - 1 - index } else { index }];
            let (node, place) = (lattice.node(at), at.as_vec3());
            let mut best = feet[node].point.distance_squared(place);
            for axis in 0..3 {
                let other = match backward {
                    false if at[axis] > 0 => feet[node - lattice.stride(axis)],
                    true if at[axis] + 1 < lattice.dims[axis] => feet[node + lattice.stride(axis)],
                    _ => continue,
                };
                if other.point.distance_squared(place) < best {
                    (feet[node], best) = (other, other.point.distance_squared(place));
                }
            }
        }
    }
}

#[inline]
fn nearest_to_origin([a, b, c]: [Vec3A; 3], normal: Vec3A) -> Vec3A {
    // A lane for each edge.
    let (from, to) = (Vec3x4::new([a, b, c, a]), Vec3x4::new([b, c, a, b]));
    if from.cross(to).dot(Vec3x4::splat(normal)).cmpgt(Vec4::ZERO).all() {
        return normal * normal.dot(a);
    }
    let along = to - from;
    let share = -from.dot(along) / along.dot(along).max(Vec4::splat(1e-12));
    let nearest = from + along * share.clamp(Vec4::ZERO, Vec4::ONE);
    nearest.lanes()[nearest.dot(nearest).min_position()]
}
