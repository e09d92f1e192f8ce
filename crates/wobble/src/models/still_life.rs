//! Small things to stand beside a prop, which give glass something to show.

use bevy::prelude::*;

use super::Piece;
use super::shapes::{matt, piece, turned};

pub(super) fn lemon() -> Vec<Piece> {
    let profile = [
        [0.0, -4.0],
        [0.5, -3.9],
        [0.9, -3.4],
        [2.5, -2.5],
        [3.1, 0.0],
        [2.5, 2.4],
        [0.9, 3.4],
        [0.6, 4.2],
        [0.0, 4.3],
    ];
    let lying = Transform::from_xyz(0.0, 0.0295, 0.0).with_rotation(Quat::from_rotation_z(1.5));
    vec![piece("Body", turned(&profile).transformed_by(lying), matt(0xf4cc20, 0.42))]
}

pub(super) fn cherry() -> Vec<Piece> {
    let fruit =
        [[0.0, 0.0], [0.6, 0.0], [1.2, 0.6], [1.35, 1.5], [0.8, 2.3], [0.25, 2.2], [0.0, 1.9]];
    let stalk = turned(&[[0.08, 0.0], [0.06, 2.8], [0.13, 3.1], [0.0, 3.2]]);
    let leaning = Transform::from_xyz(0.0, 0.019, 0.0).with_rotation(Quat::from_rotation_z(-0.3));
    vec![
        piece("Body", turned(&fruit), matt(0x9c0818, 0.2)),
        piece("Stalk", stalk.transformed_by(leaning), matt(0x5c7028, 0.7)),
    ]
}

pub(super) fn books() -> Vec<Piece> {
    const BOARD: f32 = 0.003;
    let pile = [
        (0x24485c, [0.22, 0.04, 0.155], 0.0),
        (0x8c3028, [0.2, 0.028, 0.14], 0.16),
        (0xc89c48, [0.175, 0.032, 0.125], -0.1),
    ];
    let (mut pieces, mut height) = (Vec::new(), 0.0);
    for (rgb, size, turn) in pile {
        let size = Vec3::from(size);
        let place = Transform::from_xyz(0.0, height + 0.5 * size.y, 0.0)
            .with_rotation(Quat::from_rotation_y(turn));
        let block = |size: Vec3, middle: Vec3| {
            Mesh::from(Cuboid::from_size(size)).translated_by(middle).transformed_by(place)
        };
        let to_side = 0.5 * (size - BOARD);
        let mut cover = block(size.with_z(BOARD) - Vec3::Y * 2.0 * BOARD, Vec3::Z * to_side);
        for side in [Vec3::Y, Vec3::NEG_Y] {
            // Boxes all have the same attributes, so they always merge.
            let _ = cover.merge(&block(size.with_y(BOARD), side * to_side));
        }
        pieces.push(piece("Cover", cover, matt(rgb, 0.75)));
        pieces.push(piece("Pages", block(size - 2.0 * BOARD, Vec3::ZERO), matt(0xece4d0, 0.9)));
        height += size.y;
    }
    pieces
}
