//! Triangle meshes: welding, cutting, refining and measuring.

mod clip;
mod collapse;
mod crease;
mod fields;
mod measure;
mod plates;
mod refine;
mod remesh;
mod revolve;
mod simplify;
mod topology;
mod weld;

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use crate::geometry::Bounds;

pub use collapse::collapse_inward;
pub use crease::creased_normals;
pub use fields::{directions, gradients, is_two_faced};
pub use measure::{Solid, principal_axes};
pub use plates::{Plates, crack};
pub use refine::{edge_within_budget, refine, refine_by_stages};
pub use remesh::{Blend, Remesh};
pub use revolve::revolve;
pub use topology::Groups;
pub use weld::Weld;

pub(crate) use fields::inset;
pub(crate) use simplify::simplify_inward;
pub(crate) use topology::Edges;

/// A mesh in more pieces than this is taken as one.
const MOST_SHELLS: usize = 64;

/// Positions, and triangles that index them, wound anticlockwise as seen from outside.
///
/// Every index must be in range.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct TriMesh {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// Three vertices for each triangle.
    pub triangles: Vec<[u32; 3]>,
}

impl TriMesh {
    /// A mesh in which no two triangles share a vertex.
    pub fn of_faces(faces: Vec<[Vec3; 3]>) -> Self {
        let triangles =
            (0..faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
        Self { triangles: triangles.collect(), positions: faces.into_flattened() }
    }

    /// All of them as one.
    pub fn joined(meshes: impl IntoIterator<Item = TriMesh>) -> Self {
        let mut all = Self::default();
        meshes.into_iter().for_each(|mesh| all.append(&mesh, Affine3A::IDENTITY));
        all
    }

    /// The pieces of a welded mesh. Two that only touch, as a lid does its rim, are apart.
    pub(crate) fn shells(&self) -> Vec<TriMesh> {
        let (mut groups, mut shells) =
            (Groups::new(self.triangles.len()), BTreeMap::<usize, Vec<_>>::new());
        for uses in Edges::new(self).iter().filter(|uses| uses.len() == 2) {
            groups.join(uses[0].triangle, uses[1].triangle);
        }
        (0..)
            .zip(&self.triangles)
            .for_each(|(at, &it)| shells.entry(groups.root(at)).or_default().push(it));
        match shells.len() <= MOST_SHELLS {
            true => shells.into_values().map(|triangles| self.subset(triangles)).collect(),
            false => vec![self.clone()],
        }
    }

    /// The positions of a triangle's corners.
    #[inline]
    pub fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// The corners of each triangle in turn.
    pub fn faces(&self) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        self.triangles.iter().map(|&triangle| self.corners(triangle))
    }

    /// The box round the vertices that triangles use.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.faces().flatten())
    }

    /// The summed area of the triangles.
    pub fn area(&self) -> f32 {
        self.faces().map(|face| area_vector(face).length()).sum()
    }

    /// Adds `other`, moved by `transform`. A mirror keeps the outside outside.
    pub fn append(&mut self, other: &TriMesh, transform: Affine3A) {
        let first = self.positions.len() as u32;
        let mirrored = transform.matrix3.determinant() < 0.0;
        let moved = other.positions.iter().map(|&p| transform.transform_point3(p));
        self.positions.extend(moved);
        self.triangles.extend(other.triangles.iter().map(|&[a, b, c]| {
            (if mirrored { [a, c, b] } else { [a, b, c] }).map(|vertex| vertex + first)
        }));
    }

    /// A copy moved by `transform`.
    pub fn transformed(&self, transform: Affine3A) -> TriMesh {
        let mut moved = TriMesh::default();
        moved.append(self, transform);
        moved
    }

    /// A mesh of these triangles that holds only the vertices they use.
    pub(crate) fn subset(&self, triangles: impl IntoIterator<Item = [u32; 3]>) -> TriMesh {
        let mut kept = vec![None; self.positions.len()];
        let mut positions = Vec::new();
        let mut keep = |vertex: u32| {
            *kept[vertex as usize].get_or_insert_with(|| {
                positions.push(self.positions[vertex as usize]);
                positions.len() as u32 - 1
            })
        };
        let triangles = triangles.into_iter().map(|t| t.map(&mut keep)).collect();
        TriMesh { positions, triangles }
    }
}

/// A triangle's normal, as long as its area.
pub fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) * 0.5
}

/// A triangle's centre of area.
pub fn centroid([a, b, c]: [Vec3; 3]) -> Vec3 {
    (a + b + c) / 3.0
}

/// The weights of a triangle's corners at `point`, looking along Z; `None` outside it.
///
/// Two triangles that share an edge agree exactly about which side of it a point is on.
pub(crate) fn weights_along_z(
    face: [Vec3; 3],
    point: glam::Vec2,
    slack: f64,
) -> Option<glam::DVec3> {
    let [a, b, c] = face.map(|corner| corner.truncate().as_dvec2() - point.as_dvec2());
    let areas = glam::DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let weights = areas / areas.element_sum();
    (weights.is_finite() && weights.min_element() >= -slack).then_some(weights)
}

/// The part of a convex polygon where `height` is at most zero.
pub(crate) fn clip_polygon(polygon: &[Vec3], height: impl Fn(Vec3) -> f32) -> Vec<Vec3> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        if start <= 0.0 {
            kept.push(from);
        }
        if (start <= 0.0) != (end <= 0.0) {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    kept
}

/// The triangles that fill a convex polygon.
pub(crate) fn fan<T: Copy>(polygon: &[T]) -> impl Iterator<Item = [T; 3]> + '_ {
    (2..polygon.len()).map(|i| [polygon[0], polygon[i - 1], polygon[i]])
}
