//! Gaps in a single skin that are not a rim: a face that is missing, or a hole in its side.

use std::collections::HashMap;

use glam::Vec3;

use crate::mesh::{Edges, Groups, TriMesh, area_vector};

/// A hole has at most this share of the area of its shell.
const LARGEST_HOLE: f32 = 0.05;
/// The same for a missing face, of which a box has twelve.
const LARGEST_FACE: f32 = 0.1;

/// Covers both kinds in a welded mesh. Returns the triangles over each hole.
pub(super) fn cover(mesh: &mut TriMesh) -> Vec<Vec<[Vec3; 3]>> {
    let beside: HashMap<[u32; 2], u32> = (Edges::new(mesh).iter())
        .filter(|uses| uses.len() == 1)
        .map(|uses| (uses[0].ends, uses[0].triangle))
        .collect();
    if beside.is_empty() {
        return Vec::new();
    }
    let (mut shells, mut areas) = (Groups::shells(mesh), vec![0.0; mesh.positions.len()]);
    for &triangle in &mesh.triangles {
        areas[shells.root(triangle[0])] += area_vector(mesh.corners(triangle)).length();
    }
    let (mut closed, mut holes) = (mesh.clone(), Vec::new());
    let caps = closed.close_holes();
    mesh.positions.clone_from(&closed.positions);
    for cap in caps {
        let cap = &closed.triangles[cap];
        let faces = Vec::from_iter(cap.iter().map(|&triangle| closed.corners(triangle)));
        let (normal, area) =
            faces.iter().copied().map(area_vector).sum::<Vec3>().normalize_and_length();
        let bend = |&[a, b, _]: &[u32; 3]| {
            let next = closed.triangles[*beside.get(&[a.min(b), a.max(b)])? as usize];
            Some(area_vector(closed.corners(next)).normalize_or_zero().dot(normal))
        };
        let Some(bends) = cap.iter().map(bend).collect::<Option<Vec<f32>>>() else {
            continue;
        };
        let share = area / areas[shells.root(cap[0][0])];
        // A face carries on the surface round it. A rim turns away from it.
        let is_face = cap.len() <= 4 && share < LARGEST_FACE && bends.iter().any(|&it| it > 0.7);
        let is_flat =
            faces.iter().map(|&face| area_vector(face).length()).sum::<f32>() < 1.3 * area;
        let is_hole = !is_face && is_flat && share < LARGEST_HOLE && normal.y.abs() < 0.6;
        if is_face || is_hole {
            mesh.triangles.extend(cap);
        }
        holes.extend(is_hole.then_some(faces));
    }
    holes
}
