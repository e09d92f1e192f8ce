use std::collections::HashMap;

use glam::Vec3;

use super::{TriMesh, directions};

/// Brings a welded mesh down to about `budget` triangles by merging nearby vertices that face the
/// same way. Each merged vertex sits at the innermost of its members, so that the result does not
/// poke through the wall it was taken from.
pub(crate) fn simplify_inward(mesh: &TriMesh, budget: usize) -> TriMesh {
    if mesh.triangles.len() <= budget {
        return mesh.clone();
    }
    let cell = (3.2 * mesh.area() / budget as f32).sqrt();
    let origin = mesh.bounds().min;
    let mut clusters = HashMap::new();
    let mut sums: Vec<(Vec3, Vec3, f32)> = Vec::new();
    let cluster_of: Vec<u32> = (mesh.positions.iter().zip(directions(mesh)))
        .map(|(&position, outward)| {
            let facing = (outward.y * 0.6).round() as i32;
            let key = (((position - origin) / cell).as_ivec3(), facing);
            let cluster = *clusters.entry(key).or_insert_with(|| {
                sums.push(Default::default());
                sums.len() - 1
            });
            let (offset, normal, count) = sums[cluster];
            sums[cluster] = (offset + position - origin, normal + outward, count + 1.0);
            cluster as u32
        })
        .collect();

    let mut positions: Vec<Vec3> = sums.iter().map(|sum| origin + sum.0 / sum.2).collect();
    for (&member, &cluster) in mesh.positions.iter().zip(&cluster_of) {
        let outward = sums[cluster as usize].1.normalize_or_zero();
        let merged = &mut positions[cluster as usize];
        *merged += outward * outward.dot(member - *merged).min(0.0);
    }
    let triangles = (mesh.triangles.iter())
        .map(|triangle| triangle.map(|vertex| cluster_of[vertex as usize]))
        .filter(|[a, b, c]| a != b && b != c && c != a)
        .collect();
    TriMesh { positions, triangles }
}
