use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::TriMesh;

/// Turns a profile of (radius, height) points about Y.
///
/// A profile that runs outward along the bottom and then up faces outward. Vertex
/// `row * (sides + 1) + side` is point `row` at that side; the first and last sides coincide, to
/// leave room for a UV seam.
pub fn revolve(profile: &[Vec2], sides: u32) -> TriMesh {
    let mut mesh = TriMesh::default();
    for point in profile {
        mesh.positions.extend((0..=sides).map(|side| {
            let (sin, cos) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
            Vec3::new(-point.x * sin, point.y, -point.x * cos)
        }));
    }
    for (row, pair) in (0..).zip(profile.windows(2)).filter(|(_, pair)| pair[0] != pair[1]) {
        for side in 0..sides {
            let low = row * (sides + 1) + side;
            let high = low + sides + 1;
            if pair[0].x > 0.0 {
                mesh.triangles.push([low, low + 1, high + 1]);
            }
            if pair[1].x > 0.0 {
                mesh.triangles.push([low, high + 1, high]);
            }
        }
    }
    mesh
}
