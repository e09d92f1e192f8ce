use std::collections::HashMap;

use glam::Vec3;

use super::{Blend, Remesh, TriMesh, Weld, area_vector};

/// Faces that meet at more than 50° form a hard edge: an octagon is round, and a hexagon is not.
const SMOOTH: f32 = 0.64;

/// Normals for a mesh that has none, with vertices split along its hard edges.
pub fn creased_normals(mesh: &TriMesh) -> (Remesh, Vec<Vec3>) {
    let weld = Weld::new(&mesh.positions);
    let mut faces_at = vec![Vec::new(); weld.points.len()];
    for &triangle in &mesh.triangles {
        let face = mesh.corners(triangle);
        for corner in 0..3 {
            let [next, last] = [1, 2].map(|step| face[(corner + step) % 3] - face[corner]);
            let angle = next.cross(last).length().atan2(next.dot(last));
            let point = weld.point_of[triangle[corner] as usize];
            faces_at[point as usize].push((area_vector(face).normalize_or_zero(), angle));
        }
    }
    let mut remesh = Remesh::default();
    let mut normals = Vec::new();
    let mut split = HashMap::new();
    for (parent, &triangle) in (0..).zip(&mesh.triangles) {
        let own = area_vector(mesh.corners(triangle)).normalize_or_zero();
        let corners = triangle.map(|vertex| {
            let alike = faces_at[weld.point_of[vertex as usize] as usize]
                .iter()
                .filter(|face| face.0.dot(own) > SMOOTH);
            let normal =
                alike.map(|&(normal, angle)| normal * angle).sum::<Vec3>().normalize_or(Vec3::Y);
            *split.entry((vertex, normal.to_array().map(f32::to_bits))).or_insert_with(|| {
                remesh.vertices.push(Blend::of(vertex));
                normals.push(normal);
                normals.len() as u32 - 1
            })
        });
        remesh.triangles.push(corners);
        remesh.parents.push(parent);
    }
    (remesh, normals)
}
