//! Where water can flow between the nodes of a lattice. Only the positions of triangles count, so
//! flipped, doubled and overlapping faces change nothing.

use glam::{UVec3, Vec3};

use super::lattice::{Crossing, Lattice};
use crate::mesh::{Edges, TriMesh};

/// Nodes this many cells from an open edge carry no flow, which seals seams up to 1.5 cells wide.
pub(super) const SEAL: f32 = 0.9;
/// Crossings closer than this many cells are one surface, modelled twice.
pub(super) const SAME_SURFACE: f32 = 2e-3;

pub(super) struct VoxelLinks {
    pub lattice: Lattice,
    pub crossings: Vec<Crossing>,
    pub sealed: Vec<bool>,
    /// For each node, a bit for each axis whose link to the next node is cut.
    cuts: Vec<u8>,
}

impl VoxelLinks {
    pub fn new(lattice: Lattice, mesh: &TriMesh) -> Self {
        let crossings: Vec<Crossing> =
            (0..3).flat_map(|axis| lattice.crossings(mesh, axis)).collect();
        let mut cuts = vec![0; lattice.len()];
        for crossing in &crossings {
            cuts[crossing.node] |= 1 << crossing.axis;
        }
        let mut sealed = vec![false; lattice.len()];
        for edge in Edges::new(mesh).open() {
            let [from, to] = edge.map(|end| lattice.coordinates(mesh.positions[end as usize]));
            let steps = (from.distance(to) * 3.0).ceil().clamp(1.0, 4000.0);
            for step in 0..=steps as u32 {
                let point = from.lerp(to, step as f32 / steps);
                for at in lattice.within(point - SEAL, point + SEAL) {
                    sealed[lattice.node(at)] |= at.as_vec3().distance(point) < SEAL;
                }
            }
        }
        Self { lattice, crossings, sealed, cuts }
    }

    /// Each cut link, as its crossings in order and the node at its far end.
    pub fn cut_links(&self) -> impl Iterator<Item = (&[Crossing], usize)> {
        (self.crossings.chunk_by(|a, b| (a.node, a.axis) == (b.node, b.axis)))
            .map(|link| (link, link[0].node + self.lattice.stride(link[0].axis)))
    }

    /// Calls `visit` with each neighbour, and whether the link to it is open. Rows wrap round at
    /// the border, which only ever joins the outside to itself.
    fn for_each_neighbour(&self, node: usize, mut visit: impl FnMut(usize, bool)) {
        for axis in 0..3 {
            let stride = self.lattice.stride(axis);
            if node + stride < self.cuts.len() {
                visit(node + stride, self.cuts[node] & (1 << axis) == 0);
            }
            if node >= stride {
                visit(node - stride, self.cuts[node - stride] & (1 << axis) == 0);
            }
        }
    }

    /// For each node, its layer counted along `up`, and the layer that water there must reach to
    /// run away; `None` where it is shut in.
    pub fn spill_layers(&self, up: Vec3) -> Vec<Option<(u8, u8)>> {
        let (axis, dims) = (up.abs().max_position(), self.lattice.dims);
        let layers = dims[axis] as usize;
        let layer_of = |node: usize| match self.lattice.layer(node, axis) {
            layer if up[axis] > 0.0 => layer as u8,
            layer => (layers - 1 - layer) as u8,
        };
        let mut found = vec![None; self.cuts.len()];
        let mut queues = vec![Vec::new(); layers];
        for at in self.lattice.within(Vec3::ZERO, dims.as_vec3()) {
            if at.cmpeq(UVec3::ZERO).any() || at.cmpeq(dims - 1).any() {
                let node = self.lattice.node(at);
                found[node] = Some((layer_of(node), layer_of(node)));
                queues[layer_of(node) as usize].push(node);
            }
        }
        for level in 0..layers {
            while let Some(node) = queues[level].pop() {
                self.for_each_neighbour(node, |next, open| {
                    if open && found[next].is_none() && !self.sealed[next] {
                        let layer = layer_of(next);
                        let spill = layer.max(level as u8);
                        found[next] = Some((layer, spill));
                        queues[spill as usize].push(next);
                    }
                });
            }
        }
        found
    }

    /// The connected groups of the nodes that `member` accepts.
    pub fn groups(&self, through_walls: bool, member: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut left: Vec<bool> = (0..self.cuts.len()).map(member).collect();
        let mut groups = Vec::new();
        for start in 0..left.len() {
            if !std::mem::take(&mut left[start]) {
                continue;
            }
            let (mut group, mut done) = (vec![start], 0);
            while let Some(&node) = group.get(done) {
                self.for_each_neighbour(node, |next, open| {
                    if (open || through_walls) && std::mem::take(&mut left[next]) {
                        group.push(next);
                    }
                });
                done += 1;
            }
            groups.push(group);
        }
        groups
    }

    /// The node over or under this one, if the way to it is open.
    pub fn over(&self, node: usize, side: f32) -> Option<usize> {
        let stride = self.lattice.stride(1);
        let next = if side > 0.0 { node + stride } else { node.checked_sub(stride)? };
        (!self.lattice.is_border(node) && self.cuts[node.min(next)] & 2 == 0).then_some(next)
    }

    /// The nodes that `claim` takes, of those that open links along `axes` lead to from `front`.
    pub fn step(
        &self,
        front: &[usize],
        axes: &[usize],
        mut claim: impl FnMut(usize) -> bool,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        for &node in front {
            self.for_each_neighbour(node, |next, open| {
                let is_along = |&axis: &usize| self.lattice.stride(axis) == next.abs_diff(node);
                if open && axes.iter().any(is_along) && claim(next) {
                    found.push(next);
                }
            });
        }
        found
    }

    /// `nodes`, and all that such steps reach from them. `claim` must take no node twice.
    pub fn flood(
        &self,
        mut nodes: Vec<usize>,
        axes: &[usize],
        mut claim: impl FnMut(usize) -> bool,
    ) -> Vec<usize> {
        let mut done = 0;
        while done < nodes.len() {
            let found = self.step(&nodes[done..], axes, &mut claim);
            done = nodes.len();
            nodes.extend(found);
        }
        nodes
    }

    /// Marks `nodes`, and the sealed nodes on their side of the walls.
    pub fn with_seams(&self, nodes: &[usize]) -> Vec<bool> {
        let mut marked = vec![false; self.cuts.len()];
        nodes.iter().for_each(|&node| marked[node] = true);
        let mut front = nodes.to_vec();
        for _ in 0..2 {
            front = self.step(&front, &[0, 1, 2], |next| {
                self.sealed[next] && !std::mem::replace(&mut marked[next], true)
            });
        }
        marked
    }
}
