//! The distance to the cavity's wall, on a small grid that a shader can sample.

use glam::{UVec3, Vec3, Vec4};

use super::lattice::Lattice;
use super::nearest::{Foot, feet, spread};
use crate::mesh::TriMesh;

const NODES: usize = 36_000;

/// A signed distance field of a cavity, negative inside.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct DistanceField {
    lattice: Lattice,
    texels: Vec<[u8; 4]>,
}

impl DistanceField {
    /// The distances, in cells, that 0 and 255 stand for.
    pub const RANGE: [f32; 2] = [-10.0, 2.0];

    /// Distances are to `walls`, and `closed` says what is inside.
    pub(super) fn new(walls: &TriMesh, closed: &TriMesh) -> Self {
        let lattice = Lattice::around(closed.bounds(), NODES);
        let distances = signed_distances(lattice, walls, closed);
        let [deepest, farthest] = Self::RANGE;
        let texel = |at: UVec3| {
            let slope = UVec3::AXES.map(|step| {
                let (before, after) = (at.saturating_sub(step), (at + step).min(lattice.dims - 1));
                distances[lattice.node(after)] - distances[lattice.node(before)]
            });
            let outward = Vec3::from_array(slope).normalize_or_zero() * 0.5 + 0.5;
            let distance = (distances[lattice.node(at)] - deepest) / (farthest - deepest);
            outward.extend(distance).to_array().map(|unit| (unit * 255.0).round() as u8)
        };
        let texels = lattice.within(Vec3::ZERO, lattice.dims.as_vec3()).map(texel).collect();
        Self { lattice, texels }
    }

    /// The outward direction in the first three bytes and the distance in the last, X fastest.
    pub fn texels(&self) -> &[[u8; 4]] {
        &self.texels
    }

    /// The number of texels along each axis.
    pub fn dims(&self) -> UVec3 {
        self.lattice.dims
    }

    /// The position of the first texel's centre.
    pub fn origin(&self) -> Vec3 {
        self.lattice.origin
    }

    /// The distance between texels.
    pub fn cell(&self) -> f32 {
        self.lattice.cell
    }

    /// The outward direction, and the distance, which is limited to [`Self::RANGE`].
    pub fn sample(&self, point: Vec3) -> (Vec3, f32) {
        let last = (self.lattice.dims - 1).as_vec3();
        let at = self.lattice.coordinates(point).max(Vec3::ZERO).min(last);
        let low = at.floor().min(last - 1.0);
        let mut sum = Vec4::ZERO;
        for corner in self.lattice.within(low, low + 1.0) {
            let weight = (1.0 - (corner.as_vec3() - at).abs()).element_product();
            sum += Vec4::from_array(self.texels[self.lattice.node(corner)].map(f32::from)) * weight;
        }
        let [deepest, farthest] = Self::RANGE;
        let cells = deepest + (farthest - deepest) * sum.w / 255.0;
        ((sum.truncate() - 127.5).normalize_or_zero(), cells * self.lattice.cell)
    }
}

/// In cells, to `walls`, and negative inside `closed`.
pub(super) fn signed_distances(lattice: Lattice, walls: &TriMesh, closed: &TriMesh) -> Vec<f32> {
    let nodes: Vec<Vec3> = lattice.places().collect();
    let mut feet = feet(lattice, walls, 1.3, |node| Some(nodes[node]));
    spread(lattice, &mut feet);
    let signed = |((foot, node), inside): ((&Foot, &Vec3), bool)| {
        foot.point.distance(*node) * if inside { -1.0 } else { 1.0 }
    };
    feet.iter().zip(&nodes).zip(lattice.inside(closed)).map(signed).collect()
}
