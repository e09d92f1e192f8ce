//! A grid over the directions that a plane can face, for tables to be built on.

use std::collections::BTreeMap;

use glam::{Mat3, Vec2, Vec3, Vec4};

use crate::mesh::{Solid, TriMesh, area_vector};

/// Three faces of a cube, `side` nodes along each edge; the other three are their opposites.
///
/// The cube lives in the space where the cavity's covariance is the identity. Every vessel is
/// about as round as it can be there, so one grid suits a test tube and a tray.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct DirectionGrid {
    side: usize,
    /// Between nodes, before they are crowded.
    spacing: f32,
    round_from_normal: Mat3,
}

/// A normal, as `scale` times a weighted sum of four nodes. `scale` is negative on the far side.
pub(super) struct Corners {
    pub nodes: [usize; 4],
    /// Between them, as [`bilinear`] takes it.
    pub place: Vec2,
    pub scale: f32,
}

/// The weights of a square's four corners, in rows, at a place from 0 to 1 across it.
#[inline(always)]
pub(super) fn bilinear(Vec2 { x, y }: Vec2) -> Vec4 {
    Vec4::new(1.0 - x, x, 1.0 - x, x) * Vec4::new(1.0 - y, 1.0 - y, y, y)
}

impl DirectionGrid {
    pub fn new(cavity: &TriMesh, solid: &Solid, side: usize) -> Self {
        // Cholesky with the base's normal first, which keeps the base on a node.
        let axes = flat_axes(cavity);
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = axes.transpose() * solid.covariance * axes;
        let least = (x.x + y.y + z.z) * 1e-10;
        let along_y = y / y.y.max(least).sqrt();
        let rest = x - along_y * along_y.x;
        let along_x = (rest / rest.x.max(least).sqrt()).with_y(0.0);
        let along_z = Vec3::Z * (z.z - along_y.z.powi(2) - along_x.z.powi(2)).max(least).sqrt();
        Self {
            side,
            spacing: 2.0 / (side - 1) as f32,
            round_from_normal: (axes * Mat3::from_cols(along_x, along_y, along_z)).transpose(),
        }
    }

    /// The normal at each node, not of unit length.
    pub fn normals(&self) -> impl Iterator<Item = Vec3> + '_ {
        let normal_from_round = self.round_from_normal.inverse();
        (0..3 * self.side * self.side).map(move |node| {
            let face = node / (self.side * self.side);
            let mut round = Vec3::AXES[face];
            round[(face + 1) % 3] = self.coordinate(node / self.side % self.side);
            round[(face + 2) % 3] = self.coordinate(node % self.side);
            normal_from_round * round
        })
    }

    /// Nodes crowd toward the axes, where flat faces make the level change abruptly.
    fn coordinate(&self, index: usize) -> f32 {
        let even = index as i32 as f32 * self.spacing - 1.0;
        even * (0.5 + 0.5 * even.abs())
    }

    fn cell(&self, coordinate: f32) -> (usize, f32) {
        let even = ((0.25 + 2.0 * coordinate.abs()).sqrt() - 0.5).copysign(coordinate);
        let index = usize::from(((even + 1.0) * 0.5 * f32::from(self.side as u8 - 1)) as u8)
            .min(self.side - 2);
        let (low, high) = (self.coordinate(index), self.coordinate(index + 1));
        (index, (coordinate - low) / (high - low))
    }

    #[inline(always)]
    pub fn corners(&self, normal: Vec3) -> Corners {
        let round = self.round_from_normal * normal;
        let face = round.abs().max_position();
        let turned = [round.x, round.y, round.z, round.x, round.y];
        let scale = turned[face];
        let (row, down) = self.cell(turned[face + 1] / scale);
        let (column, across) = self.cell(turned[face + 2] / scale);
        let first = (face * self.side + row) * self.side + column;
        Corners {
            nodes: [first, first + 1, first + self.side, first + self.side + 1],
            place: Vec2::new(across, down),
            scale,
        }
    }
}

/// Square axes that follow the cavity's largest flat faces. Y stays Y if there is a fair base there.
fn flat_axes(cavity: &TriMesh) -> Mat3 {
    let mut flats: BTreeMap<[i32; 3], Vec3> = BTreeMap::new();
    for area in cavity.faces().map(area_vector) {
        let area = area * area[area.abs().max_position()].signum();
        *flats
            .entry((area.normalize_or_zero() * 64.0).round().as_ivec3().to_array())
            .or_default() += area;
    }
    let largest = |wanted: &dyn Fn(Vec3) -> bool| {
        let candidates = flats.values().copied().filter(|flat| wanted(flat.normalize_or_zero()));
        candidates.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    };
    let (base, most) = (largest(&|normal| normal.y > 0.999), largest(&|_| true));
    let notable = most.length() > 0.05 * cavity.area() && base.length() < 0.3 * most.length();
    let y = if notable { most.normalize() } else { Vec3::Y };
    let x = largest(&|normal| normal.dot(y).abs() < 0.7)
        .reject_from_normalized(y)
        .normalize_or(y.any_orthonormal_vector());
    Mat3::from_cols(x, y, x.cross(y))
}
