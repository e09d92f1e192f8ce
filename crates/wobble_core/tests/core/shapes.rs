use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3};
use proptest::prelude::*;
use wobble_core::internal::Plane;
use wobble_core::internal::mesh::{TriMesh, revolve};
use wobble_core::internal::vessel::{Vessel, VesselHints};

pub const SIDES: u32 = 48;

pub fn turned(profile: &[[f32; 2]]) -> TriMesh {
    revolve(&profile.iter().copied().map(Vec2::from).collect::<Vec<_>>(), SIDES)
}

/// The area of the polygon that stands for a circle.
pub fn disc(radius: f32) -> f32 {
    0.5 * SIDES as f32 * (TAU / SIDES as f32).sin() * radius * radius
}

pub fn cylinder(radius: f32, height: f32) -> TriMesh {
    turned(&[[0.0, 0.0], [radius, 0.0], [radius, height], [0.0, height]])
}

pub fn sphere(radius: f32) -> TriMesh {
    let row = |i| Vec2::from_angle(PI * (i as f32 / 32.0 - 0.5)).max(Vec2::NEG_Y) * radius;
    revolve(&(0..=32).map(row).collect::<Vec<_>>(), SIDES)
}

/// Centred, with separate vertices for each face.
pub fn cuboid(size: Vec3) -> TriMesh {
    let mut mesh = TriMesh::default();
    for normal in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
        let u = Vec3::new(normal.y, normal.z, normal.x);
        let v = normal.cross(u);
        let positions =
            [-u - v, u - v, u + v, v - u].map(|corner| (normal + corner) * size * 0.5).to_vec();
        mesh.append(
            &TriMesh { positions, triangles: vec![[0, 1, 2], [0, 2, 3]] },
            Affine3A::IDENTITY,
        );
    }
    mesh
}

/// A rectangle that faces +Z.
pub fn sheet(min: Vec2, max: Vec2) -> TriMesh {
    let corners = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
    TriMesh {
        positions: corners.map(|corner| corner.extend(0.0)).to_vec(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
    }
}

pub fn bottle() -> TriMesh {
    turned(&[
        [0.0, 0.02],
        [0.025, 0.0],
        [0.037, 0.0],
        [0.037, 0.19],
        [0.013, 0.22],
        [0.013, 0.3],
        [0.0, 0.3],
    ])
}

/// It holds `disc(0.04) * 0.09`.
pub fn cup() -> TriMesh {
    turned(&[[0.0, 0.0], [0.045, 0.0], [0.045, 0.1], [0.04, 0.1], [0.04, 0.01], [0.0, 0.01]])
}

pub fn shifted(mesh: &TriMesh, offset: Vec3) -> TriMesh {
    mesh.transformed(Affine3A::from_translation(offset))
}

pub fn joined(mut mesh: TriMesh, other: &TriMesh) -> TriMesh {
    mesh.append(other, Affine3A::IDENTITY);
    mesh
}

/// With no wall, so that a skin holds its own volume.
pub fn vessel(mesh: &TriMesh) -> Vessel {
    Vessel::new(mesh, &TriMesh::default(), VesselHints { wall: Some(0.0), is_liquid: false })
        .unwrap()
}

pub fn rotations() -> impl Strategy<Value = Quat> {
    [-PI..PI, -PI..PI, -PI..PI].prop_map(|[a, b, c]| Quat::from_euler(glam::EulerRot::YXZ, a, b, c))
}

/// The volume of a closed mesh below a plane, by a method that the core does not use: the prisms
/// between each triangle's submerged part and the plane.
pub fn volume_below(mesh: &TriMesh, plane: Plane) -> f64 {
    let (up, scale) = plane.normal.as_dvec3().normalize_and_length();
    let prism = |face: [Vec3; 3]| {
        let mut depths = face
            .map(|corner| (f64::from(plane.offset) - corner.as_dvec3().dot(up * scale)) / scale);
        depths.sort_by(f64::total_cmp);
        let [a, b, c] = depths;
        let mean_depth = match depths.iter().filter(|&&depth| depth > 0.0).count() {
            0 => 0.0,
            1 => c.powi(3) / (3.0 * (c - a) * (c - b)),
            2 => (a + b + c) / 3.0 - a.powi(3) / (3.0 * (b - a) * (c - a)),
            _ => (a + b + c) / 3.0,
        };
        let [p, q, r] = face.map(Vec3::as_dvec3);
        -0.5 * (q - p).cross(r - p).dot(up) * mean_depth
    };
    mesh.faces().map(prism).sum()
}
