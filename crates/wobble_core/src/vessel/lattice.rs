//! A regular grid of nodes, and where a mesh cuts the links between them.

use glam::{UVec3, Vec2, Vec3};

use crate::geometry::Bounds;
use crate::mesh::{TriMesh, area_vector, weights_along_z};

const LONGEST_SIDE: f32 = 160.0;
/// Keeps nodes off the round coordinates where modellers put their vertices.
const JITTER: Vec3 = Vec3::new(0.337_13, 0.414_21, 0.271_83);

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Lattice {
    pub origin: Vec3,
    pub cell: f32,
    pub dims: UVec3,
}

/// A triangle passing between a node and the next one along an axis.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub node: usize,
    pub axis: usize,
    /// From 0 at `node` to 1 at the next.
    pub along: f32,
    pub triangle: usize,
    /// Whether the triangle faces the next node.
    pub faces_next: bool,
}

impl Lattice {
    /// About `nodes` nodes over `bounds`, and at least one layer more on every side.
    pub fn around(bounds: Bounds, nodes: usize) -> Self {
        let shape = (bounds.extent() / bounds.size()).max(Vec3::splat(0.02));
        let cell =
            bounds.size() * (shape.element_product() / nodes as f32).cbrt().max(1.0 / LONGEST_SIDE);
        Self {
            origin: bounds.min - (JITTER + 1.0) * cell,
            cell,
            dims: (bounds.extent() / cell).as_uvec3() + 5,
        }
    }

    pub fn len(&self) -> usize {
        self.dims.element_product() as usize
    }

    pub fn stride(&self, axis: usize) -> usize {
        [1, self.dims.x, self.dims.x * self.dims.y][axis] as usize
    }

    pub fn node(&self, at: UVec3) -> usize {
        (at.x + self.dims.x * (at.y + self.dims.y * at.z)) as usize
    }

    /// Undoes [`Self::node`].
    #[inline]
    fn at(&self, node: usize) -> UVec3 {
        let row = node as u32 / self.dims.x;
        UVec3::new(node as u32 % self.dims.x, row % self.dims.y, row / self.dims.y)
    }

    /// A node's index along one axis.
    #[inline]
    pub fn layer(&self, node: usize, axis: usize) -> usize {
        self.at(node)[axis] as usize
    }

    #[inline]
    pub fn point(&self, node: usize) -> Vec3 {
        self.origin + self.at(node).as_vec3() * self.cell
    }

    pub fn is_border(&self, node: usize) -> bool {
        self.at(node).cmpeq(UVec3::ZERO).any() || self.at(node).cmpeq(self.dims - 1).any()
    }

    /// The middle of some nodes.
    pub fn mean(&self, nodes: &[usize]) -> Vec3 {
        let sum: UVec3 = nodes.iter().map(|&node| self.at(node)).sum();
        self.origin + sum.as_vec3() / nodes.len().max(1) as f32 * self.cell
    }

    /// A point in units of cells from the first node.
    pub fn coordinates(&self, point: Vec3) -> Vec3 {
        (point - self.origin) / self.cell
    }

    pub fn nearest(&self, point: Vec3) -> usize {
        self.node(self.coordinates(point).round().as_uvec3().min(self.dims - 1))
    }

    /// The nodes inside a box that is given in coordinates.
    pub fn within(&self, low: Vec3, high: Vec3) -> impl Iterator<Item = UVec3> + use<> {
        let (start, end) = (low.ceil().as_uvec3(), (high.floor() + 1.0).as_uvec3().min(self.dims));
        // Counted by hand, as three nested iterators take several times as long.
        let mut next = if start.cmplt(end).all() { start } else { end };
        std::iter::from_fn(move || {
            let at = Some(next).filter(|at| at.z < end.z)?;
            next.x += 1;
            if next.x == end.x {
                (next.x, next.y) = (start.x, next.y + 1);
                if next.y == end.y {
                    (next.y, next.z) = (start.y, next.z + 1);
                }
            }
            Some(at)
        })
    }

    /// The coordinates of each node in turn.
    pub fn places(&self) -> impl Iterator<Item = Vec3> + use<> {
        self.within(Vec3::ZERO, self.dims.as_vec3()).map(|at| at.as_vec3())
    }

    /// For each node, whether a closed mesh has it inside.
    pub fn inside(&self, closed: &TriMesh) -> Vec<bool> {
        let mut entered = vec![0; self.len()];
        for crossing in self.crossings(closed, 0) {
            entered[crossing.node + 1] += if crossing.faces_next { -1 } else { 1 };
        }
        let rows = entered.chunks(self.dims.x as usize).flat_map(|row| {
            row.iter().scan(0, |winding, entered| {
                *winding += entered;
                Some(*winding > 0)
            })
        });
        rows.collect()
    }

    /// Every crossing of the links along `axis`, ordered by node and then along the link.
    pub fn crossings(&self, mesh: &TriMesh, axis: usize) -> Vec<Crossing> {
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let mut crossings = Vec::new();
        for (triangle, face) in mesh.faces().enumerate() {
            let face = face.map(|corner| self.coordinates(corner));
            let mut low = face[0].min(face[1]).min(face[2]);
            let mut high = face[0].max(face[1]).max(face[2]);
            (low[axis], high[axis]) = (0.0, 0.0);
            let seen = face.map(|corner| Vec3::new(corner[u], corner[v], corner[axis]));
            for mut at in self.within(low, high) {
                let column = Vec2::new(at[u] as f32, at[v] as f32);
                let Some(weights) = weights_along_z(seen, column, 0.0) else {
                    continue;
                };
                // In floats, a face that grazes a node could pass it on one side along one axis, and on the
                // other side along another, which would be a leak.
                let depth = weights.dot(seen.map(|corner| f64::from(corner.z)).into());
                if (0.0..f64::from(self.dims[axis] - 1)).contains(&depth) {
                    at[axis] = depth as u32;
                    crossings.push(Crossing {
                        node: self.node(at),
                        axis,
                        along: depth.fract() as f32,
                        triangle,
                        faces_next: area_vector(seen).z > 0.0,
                    });
                }
            }
        }
        crossings.sort_by(|a, b| a.node.cmp(&b.node).then(a.along.total_cmp(&b.along)));
        crossings
    }
}
