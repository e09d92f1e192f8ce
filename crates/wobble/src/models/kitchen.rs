//! A teapot and a ladle.

use bevy::prelude::*;
use wobble_core::internal::mesh::revolve;

use super::shapes::{brass, matt, piece, turned};
use super::{Piece, shaded};

// Lengths are centimetres. Profiles are [radius, height], and paths are [x, height, radius].
#[rustfmt::skip]
mod outlines {
    pub const POT: &[[f32; 2]] = &[[0.0, 0.0], [3.6, 0.0], [5.0, 0.0], [7.4, 2.6], [7.9, 6.2], [6.4, 10.0], [4.2, 11.2], [3.0, 11.3], [0.0, 11.3]];
    pub const LID: &[[f32; 2]] = &[[0.0, 11.0], [4.3, 11.0], [4.5, 11.5], [3.4, 12.4], [0.7, 13.0], [0.5, 13.5], [1.4, 14.1], [1.0, 15.0], [0.0, 15.0]];
    pub const SPOUT: [[f32; 3]; 4] = [[6.2, 3.6, 1.9], [12.5, 3.6, 1.3], [10.0, 9.4, 0.9], [14.2, 11.0, 0.6]];
    pub const GRIP: [[f32; 3]; 4] = [[-6.0, 9.2, 0.65], [-15.0, 13.0, 0.6], [-14.0, 3.0, 0.55], [-6.6, 3.0, 0.55]];
    pub const BOWL: &[[f32; 2]] = &[[0.0, 0.0], [1.8, 0.1], [3.8, 1.6], [4.3, 4.0], [4.3, 4.3], [4.1, 4.3], [4.1, 4.0], [3.6, 1.7], [1.7, 0.3], [0.0, 0.2]];
    pub const STEM: [[f32; 3]; 4] = [[-4.5, 3.2, 0.3], [-5.0, 12.0, 0.3], [-6.0, 24.0, 0.45], [-10.0, 25.0, 0.5]];
}
use outlines::*;

/// A rod with shut ends, along a Bézier curve.
fn rod(path: [[f32; 3]; 4]) -> Mesh {
    const ROWS: u32 = 24;
    let curve = CubicSegment::new_bezier(path.map(|point| Vec3::from(point) * 0.01));
    let sides = (0..=ROWS).map(|row| Vec2::new(1.0, row as f32 / ROWS as f32));
    let profile = Vec::from_iter([Vec2::ZERO].into_iter().chain(sides).chain([Vec2::Y]));
    let mut geometry = revolve(&profile, 16);
    for point in &mut geometry.positions {
        let (middle, along) =
            (curve.position(point.y), curve.velocity(point.y).with_z(0.0).normalize());
        *point =
            middle.with_z(0.0) + (along.cross(Vec3::Z) * point.x + Vec3::Z * point.z) * middle.z;
    }
    shaded(&geometry, None)
}

pub(super) fn teapot() -> Vec<Piece> {
    let glaze = || matt(0x2f6f8f, 0.15);
    vec![
        piece("Body", turned(POT), glaze()),
        piece("Spout", rod(SPOUT), glaze()),
        piece("Handle", rod(GRIP), glaze()),
        piece("Lid", turned(LID), matt(0xf2efe8, 0.15)),
    ]
}

pub(super) fn ladle() -> Vec<Piece> {
    vec![piece("Bowl", turned(BOWL), brass()), piece("Handle", rod(STEM), brass())]
}
