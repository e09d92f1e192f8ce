//! A stone head, sculpted from blended ellipsoids.

use bevy::prelude::*;
use wobble_core::internal::mesh::{TriMesh, directions, revolve};
use wobble_core::internal::smoothstep;

use super::shapes::{matt, piece};
use super::{Piece, assemble, shaded};

/// Every point of the head's surface can be seen from here.
const MIDDLE: Vec3 = Vec3::new(0.0, 0.38, 0.0);
const EYE: Vec3 = Vec3::new(0.17, 0.6, 0.275);
const EYE_RADIUS: f32 = 0.105;

pub(super) fn pieces() -> Vec<Piece> {
    let mut eyes = eye(EYE);
    let mut teeth = tooth(-0.13);
    // The meshes have the same attributes, so they always merge.
    let _ = eyes.merge(&eye(EYE * Vec3::new(-1.0, 1.0, 1.0)));
    let _ = teeth.merge(&tooth(0.13));
    vec![
        piece("Head", head(), matt(0xffffff, 0.8)),
        piece("Eyes", eyes, matt(0xffffff, 0.22)),
        piece("Teeth", teeth, matt(0xe8dcc0, 0.4)),
    ]
}

fn blob(point: Vec3, center: [f32; 3], radii: [f32; 3]) -> f32 {
    (((point - Vec3::from(center)) / Vec3::from(radii)).length() - 1.0)
        * Vec3::from(radii).min_element()
}

fn blend(a: f32, b: f32, width: f32) -> f32 {
    a.min(b) - (width - (a - b).abs()).max(0.0).powi(2) / (4.0 * width)
}

fn mouth(point: Vec3) -> f32 {
    blob(point.with_y(point.y + 0.9 * point.x * point.x), [0.0, 0.265, 0.42], [0.25, 0.035, 0.12])
}

/// Negative inside the head.
fn distance(point: Vec3) -> f32 {
    let at = point.with_x(point.x.abs());
    let frowning = at.with_y(at.y - 0.3 * (at.x - 0.17));
    let masses = [
        (blob(at, [0.0, 0.22, 0.06], [0.37, 0.22, 0.34]), 0.1),
        (blob(at, [0.25, 0.42, 0.22], [0.13, 0.09, 0.12]), 0.06),
        (blob(frowning, [0.17, 0.725, 0.29], [0.17, 0.05, 0.1]), 0.05),
        (blob(at, [0.0, 0.52, 0.36], [0.045, 0.13, 0.07]), 0.05),
        (blob(at, [0.0, 0.425, 0.4], [0.105, 0.06, 0.085]), 0.04),
        (blob(at, [0.42, 0.55, 0.0], [0.08, 0.14, 0.07]), 0.04),
    ];
    let skull = blob(at, [0.0, 0.58, 0.0], [0.39, 0.42, 0.37]);
    let solid = masses.into_iter().fold(skull, |solid, (mass, width)| blend(solid, mass, width));
    let socket = blob(at, [EYE.x, EYE.y, EYE.z + 0.06], [0.115, 0.095, 0.1]);
    -blend(blend(-solid, socket, 0.04), mouth(at), 0.025)
}

fn head() -> Mesh {
    let ball = revolve(
        &(0..=90)
            .map(|row| {
                Vec2::from_angle((row as f32 * 2.0 - 90.0).to_radians()).max(Vec2::new(0.0, -1.0))
            })
            .collect::<Vec<_>>(),
        120,
    );
    let mut geometry: TriMesh = ball.welded();
    for position in &mut geometry.positions {
        // Drawn toward the front, where the detail is.
        let direction = (*position + Vec3::Z * 0.45).normalize();
        let reach = (1..14).fold(0.5, |reach, step| {
            reach - distance(MIDDLE + direction * reach).signum() * 0.5f32.powi(step + 1)
        });
        *position = MIDDLE + direction * reach;
    }
    let normals = directions(&geometry);
    let shade = |(&position, &normal): (&Vec3, &Vec3)| {
        let open = smoothstep(0.005, 0.05, distance(position + normal * 0.05))
            * smoothstep(-0.005, 0.02, mouth(position));
        Vec3::new(0.012, 0.012, 0.016).lerp(Vec3::new(0.13, 0.15, 0.17), open).extend(1.0)
    };
    let colors: Vec<Vec4> = geometry.positions.iter().zip(&normals).map(shade).collect();
    assemble(&geometry, normals, None).with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}

/// The sphere's pole looks forward, so its rings outline the pupil.
fn eye(center: Vec3) -> Mesh {
    let ball = Sphere::new(EYE_RADIUS).mesh().uv(32, 40);
    let positions = ball
        .attribute(Mesh::ATTRIBUTE_POSITION)
        .and_then(|positions| positions.as_float3())
        .unwrap_or_default();
    let color = |position: &[f32; 3]| match position[2] / EYE_RADIUS {
        0.965.. => Vec4::new(0.005, 0.005, 0.005, 1.0),
        0.86.. => Vec4::new(0.85, 0.3, 0.02, 1.0),
        _ => Vec4::new(0.8, 0.74, 0.6, 1.0),
    };
    let colors: Vec<Vec4> = positions.iter().map(color).collect();
    ball.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors).translated_by(center)
}

fn tooth(x: f32) -> Mesh {
    let lean = Quat::from_rotation_z(-x * 1.6) * Quat::from_rotation_x(0.25);
    // Bevy's cone has no normal at its tip.
    let profile = [[0.0, -0.065], [0.034, -0.065], [0.004, 0.058], [0.0, 0.065]].map(Vec2::from);
    shaded(&revolve(&profile, 24), None)
        .transformed_by(Transform::from_xyz(x, 0.29, 0.375).with_rotation(lean))
}
