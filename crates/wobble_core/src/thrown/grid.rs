//! A box of nodes over a cavity, in metres along the vessel's own axes.

use glam::{UVec3, Vec3, Vec4};

/// Nodes, with one more on every side than the cavity needs.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Of the first node.
    pub origin: Vec3,
    /// The metres between nodes.
    pub cell: f32,
    /// Along each axis. X runs fastest.
    pub nodes: UVec3,
}

/// The eight nodes round a point, and its nearness to each.
pub(super) struct Stencil {
    pub nodes: [usize; 8],
    pub weights: [f32; 8],
}

impl Stencil {
    #[inline(always)]
    pub fn blend(&self, values: &[Vec4]) -> Vec4 {
        self.nodes.iter().zip(self.weights).map(|(&node, weight)| values[node] * weight).sum()
    }
}

impl Grid {
    /// No grid has more.
    pub const MOST_NODES: usize = 12_000;

    pub(super) fn around([low, high]: [Vec3; 2], mut cell: f32) -> Self {
        let count = |cell: f32| ((high - low) / cell).ceil().max(Vec3::ONE) + 2.0;
        while count(cell).element_product() > Self::MOST_NODES as f32 {
            cell *= 1.05;
        }
        let origin = low.midpoint(high) - 0.5 * (count(cell) - 1.0) * cell;
        Self { origin, cell, nodes: count(cell).as_uvec3() }
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.element_product() as usize
    }

    pub(super) fn strides(&self) -> [usize; 3] {
        [1, self.nodes.x, self.nodes.x * self.nodes.y].map(|stride| stride as usize)
    }

    /// Where each node is in turn, in cells.
    pub(super) fn places(&self) -> impl Iterator<Item = UVec3> + use<> {
        let UVec3 { x, y, z } = self.nodes;
        (0..z).flat_map(move |z| (0..y).flat_map(move |y| (0..x).map(move |x| UVec3::new(x, y, z))))
    }

    /// `at` is in cells from the first node.
    #[inline(always)]
    pub(super) fn stencil(&self, at: Vec3) -> Stencil {
        let at = at.max(Vec3::ZERO).min((self.nodes - 1).as_vec3() - 1e-3);
        let (low, [x, y, z]) = (at.as_ivec3(), self.strides());
        let first = low.x as usize + low.y as usize * y + low.z as usize * z;
        let (far, near) = (at - low.as_vec3(), 1.0 - (at - low.as_vec3()));
        let face =
            Vec4::new(near.x, far.x, near.x, far.x) * Vec4::new(near.y, near.y, far.y, far.y);
        let [[a, b, c, d], [e, f, g, h]] = [face * near.z, face * far.z].map(<[f32; 4]>::from);
        Stencil {
            nodes: [0, x, y, x + y, z, x + z, y + z, x + y + z].map(|offset| first + offset),
            weights: [a, b, c, d, e, f, g, h],
        }
    }

    /// Gives the share `spread` of each value to either neighbour, along each axis in turn.
    pub(super) fn blur(&self, values: &mut Vec<f32>, spread: f32) {
        for stride in self.strides() {
            let mut blurred: Vec<f32> =
                values.iter().map(|own| own * (1.0 - 2.0 * spread)).collect();
            blurred.iter_mut().zip(&values[stride..]).for_each(|(sum, next)| *sum += spread * next);
            blurred[stride..]
                .iter_mut()
                .zip(&*values)
                .for_each(|(sum, last)| *sum += spread * last);
            *values = blurred;
        }
    }
}
