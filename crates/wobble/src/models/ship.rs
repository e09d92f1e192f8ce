//! A small ship under sail. Its sails are modelled flat.

use bevy::prelude::*;
use wobble_core::internal::mesh::TriMesh;

use super::shapes::{cloth, matt, piece};
use super::{Piece, shaded};

/// `at` takes two shares, each from 0 to 1.
pub(super) fn lofted([columns, rows]: [u32; 2], at: impl Fn(f32, f32) -> Vec3) -> TriMesh {
    let nodes = (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row)));
    let positions = nodes
        .clone()
        .map(|(column, row)| at(column as f32 / columns as f32, row as f32 / rows as f32));
    let cells = nodes
        .filter(|&(column, row)| column < columns && row < rows)
        .map(|(column, row)| row * (columns + 1) + column);
    let triangles = cells
        .flat_map(|at| [[at, at + 1, at + columns + 2], [at, at + columns + 2, at + columns + 1]]);
    TriMesh { positions: positions.collect(), triangles: triangles.collect() }.welded()
}

fn spar(from: Vec3, to: Vec3, radius: f32) -> TriMesh {
    let (along, length) = (to - from).normalize_and_length();
    let profile =
        [[0.0, 0.0], [radius, 0.0], [0.7 * radius, length], [0.0, length]].map(Vec2::from);
    let pose =
        Transform::from_translation(from).with_rotation(Quat::from_rotation_arc(Vec3::Y, along));
    wobble_core::internal::mesh::revolve(&profile, 10).transformed(pose.compute_affine())
}

/// Half the beam and the height of the rail, at a share of the way from the stern.
fn sheer(along: f32) -> Vec2 {
    let ahead = 2.0 * along - 1.0;
    Vec2::new(
        0.85 * (1.0 - ahead.abs().powf(if ahead > 0.0 { 2.2 } else { 4.0 })),
        0.75 + 0.45 * ahead * ahead,
    )
}

fn hull() -> TriMesh {
    // A section runs from the keel up one side, over the deck and down the other.
    const SECTION: [[f32; 2]; 7] =
        [[0.0, 0.0], [0.5, 0.08], [0.85, 0.4], [1.0, 1.0], [0.9, 1.0], [0.88, 0.82], [0.0, 0.84]];
    lofted([12, 28], |around, along| {
        let step = (around * 12.0).round() as usize;
        let (at, sheer) = (Vec2::from(SECTION[step.min(12 - step)]), sheer(along));
        let x = (2.0 * along - 1.0) * (2.1 + 0.5 * at.y);
        Vec3::new(x, at.y * sheer.y, at.x * sheer.x * if step < 6 { -1.0 } else { 1.0 })
    })
}

fn rail(side: f32) -> impl Iterator<Item = TriMesh> {
    let at = move |step: u8| {
        let along = f32::from(step) / 28.0;
        Vec3::new((2.0 * along - 1.0) * 2.6, sheer(along).y, 0.96 * side * sheer(along).x)
    };
    (0..28).map(move |step| spar(at(step), at(step).lerp(at(step + 1), 1.05), 0.06))
}

pub(super) fn pieces() -> Vec<Piece> {
    let mut spars = vec![spar(Vec3::new(2.2, 1.0, 0.0), Vec3::new(3.6, 1.5, 0.0), 0.05)];
    let (mut canvas, mut pennants) = ([Vec::new(), Vec::new()], Vec::new());
    // For each mast: where it stands, its height, and each yard's height and half its length.
    let masts: [(f32, f32, &[[f32; 2]]); 2] = [
        (0.6, 5.2, &[[1.5, 1.35], [3.3, 1.2], [4.5, 0.8]]),
        (-1.3, 4.0, &[[1.6, 1.05], [3.3, 0.85]]),
    ];
    for (x, height, yards) in masts {
        spars.push(spar(Vec3::new(x, 0.5, 0.0), Vec3::new(x, height, 0.0), 0.07));
        let on_yard = |[y, half]: [f32; 2], across: f32| {
            Vec3::new(x + 0.1, y, 0.0) + Vec3::new(0.3, 0.0, -0.954) * (half * across)
        };
        spars.extend(yards.iter().map(|&yard| spar(on_yard(yard, -1.1), on_yard(yard, 1.1), 0.04)));
        for (pair, stripe) in
            yards.windows(2).flat_map(|pair| (0..7u8).map(move |stripe| (pair, stripe)))
        {
            canvas[usize::from(stripe % 2)].push(lofted([1, 1], |across, up| {
                let across = (f32::from(stripe) + across) / 3.5 - 1.0;
                (on_yard(pair[0], across) + Vec3::Y * 0.03)
                    .lerp(on_yard(pair[1], across) - Vec3::Y * 0.03, up)
            }));
        }
        pennants.push(lofted([1, 1], |out, up| {
            Vec3::new(x + 0.052 + 1.1 * out, height - 0.2 + (up - 0.5) * (0.3 - 0.24 * out), 0.0)
        }));
    }
    let (head, tack) = (Vec3::new(0.66, 5.0, 0.0), Vec3::new(3.5, 1.5, 0.0));
    spars.push(spar(head.with_y(4.7), tack, 0.012));
    let jib = [
        head.with_y(4.7).lerp(tack, 0.3),
        tack.lerp(head.with_y(4.7), 0.04),
        Vec3::new(1.85, 1.5, 0.0),
    ];
    canvas[0].push(TriMesh::of_faces(vec![jib]));

    let part = |name: &str, meshes: Vec<TriMesh>, material: StandardMaterial| {
        piece(name, shaded(&TriMesh::joined(meshes), None), material)
    };
    let [sails, stripes] = canvas;
    vec![
        part("Hull", vec![hull()], matt(0x7c4e2c, 0.6)),
        part("Trim", rail(1.0).chain(rail(-1.0)).collect(), matt(0x28587c, 0.5)),
        part("Spars", spars, matt(0x5c3c24, 0.6)),
        part("Sails", sails, cloth(0xf0e6d0)),
        part("Stripes", stripes, cloth(0xc03830)),
        part("Pennants", pennants, cloth(0xf0b828)),
    ]
}
