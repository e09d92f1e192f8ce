//! A patch of wheat, which tiles into a field.

use std::f32::consts::TAU;

use bevy::prelude::*;
use wobble_core::internal::mesh::{TriMesh, directions};
use wobble_core::internal::scatter;

use super::shapes::{matt, piece};
use super::{Piece, assemble};

/// In metres.
const SIDE: f32 = 0.8;
/// Stalks along each side.
const ROWS: u32 = 7;

const GREEN: Vec3 = Vec3::new(0.2, 0.24, 0.04);
const STRAW: Vec3 = Vec3::new(0.72, 0.52, 0.13);
const GRAIN: Vec3 = Vec3::new(0.92, 0.66, 0.24);

#[derive(Default)]
struct Patch {
    mesh: TriMesh,
    colors: Vec<Vec4>,
}

impl Patch {
    /// Joins rings of three points into a tube, or pairs of points into a ribbon.
    fn add<const N: usize>(&mut self, rings: impl Iterator<Item = ([Vec3; N], Vec3)>) {
        let (first, count) = (self.colors.len() as u32, N as u32);
        for (points, color) in rings {
            self.mesh.positions.extend(points);
            self.colors.extend([color.extend(1.0); N]);
        }
        for ring in (first..self.colors.len() as u32 - count).step_by(N) {
            for corner in 0..if N == 2 { 1 } else { count } {
                let (here, next) = (ring + corner, ring + (corner + 1) % count);
                self.mesh
                    .triangles
                    .extend([[here, next, next + count], [here, next + count, here + count]]);
            }
        }
    }

    fn add_stalk(&mut self, root: Vec3, random: impl Fn(u32) -> f32) {
        let (height, shade) = (0.72 + 0.24 * random(0), 0.8 + 0.3 * random(1));
        let heading = |turns: f32| Vec3::X.rotate_y(TAU * turns);
        let stoop = heading(random(2)) * (0.04 + 0.1 * random(3));
        let middle = |share: f32| root + Vec3::Y * height * share + stoop * share.powi(3);
        let ring = |share: f32, radius: f32| {
            [0.0, 1.0, 2.0].map(|corner| middle(share) + heading(corner / 3.0 + random(4)) * radius)
        };
        let stem = (0..=5)
            .map(|at| at as f32 * 0.166)
            .map(|share| (ring(share, 0.0045), GREEN.lerp(STRAW, (1.6 * share).min(1.0)) * shade));
        let ear = [(0.85, 0.014), (0.91, 0.016), (0.97, 0.011), (1.04, 0.001)]
            .map(|(share, radius)| (ring(share, radius), GRAIN * shade));
        self.add(stem.chain(ear));
        for (leaf, share) in [(5, 0.33), (6, 0.55)] {
            let out = heading(random(leaf));
            self.add([(0.0, 0.004), (0.35, 0.012), (0.7, 0.01), (1.0, 0.001)].into_iter().map(
                |(along, width): (f32, f32)| {
                    let at = middle(share)
                        + out * 0.2 * along
                        + Vec3::Y * (0.32 * along - 0.24 * along * along);
                    let side = out.cross(Vec3::Y) * width;
                    ([at - side, at + side], GREEN.lerp(STRAW, share + 0.4 * along) * shade)
                },
            ));
        }
    }
}

pub(super) fn pieces() -> Vec<Piece> {
    let mut patch = Patch::default();
    for stalk in 0..ROWS * ROWS {
        let random = |index: u32| scatter(16 * stalk + index);
        let place =
            (Vec2::new((stalk % ROWS) as f32 + random(8), (stalk / ROWS) as f32 + random(9))
                / ROWS as f32
                - 0.5)
                * SIDE;
        patch.add_stalk(Vec3::new(place.x, 0.0, place.y), random);
    }
    let mesh = assemble(&patch.mesh, directions(&patch.mesh), None)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, patch.colors);
    let material = StandardMaterial {
        double_sided: true,
        cull_mode: None,
        diffuse_transmission: 0.3,
        reflectance: 0.25,
        ..matt(0xffffff, 0.65)
    };
    vec![piece("Wheat", mesh, material)]
}
