//! Tells a shape that was turned on a lathe, which a profile describes whole.

use glam::Vec3;

use crate::mesh::{TriMesh, area_vector};

/// How far round the axis a vertex's normal may point. Flat facets pass from 28 sides up.
const NORMAL_SLACK: f32 = 0.115;
/// The same for a face. Smoothly shaded ones pass from 8 sides up.
const FACE_SLACK: f32 = 0.42;
/// The share of the area that may be out of round.
const ODD_SHARE: f32 = 0.01;

/// Whether the mesh, as it is shaded, is round about the line through `center` along a unit `axis`.
pub(super) fn is_turned(mesh: &TriMesh, normals: &[Vec3], center: Vec3, axis: Vec3) -> bool {
    let near_axis = 0.01 * mesh.bounds().size();
    let (mut all, mut odd) = (0.0, 0.0);
    for &triangle in &mesh.triangles {
        let (face, area) = area_vector(mesh.corners(triangle)).normalize_and_length();
        let is_odd = |vertex: &u32| {
            let around = axis.cross(mesh.positions[*vertex as usize] - center);
            let (around, radius) = around.normalize_and_length();
            radius > near_axis
                && (normals[*vertex as usize].dot(around).abs() > NORMAL_SLACK
                    || face.dot(around).abs() > FACE_SLACK)
        };
        all += area;
        odd += if triangle.iter().any(is_odd) { area } else { 0.0 };
    }
    odd <= ODD_SHARE * all
}
