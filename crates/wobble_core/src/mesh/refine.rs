//! Longest-edge bisection. Whether an edge splits depends on that edge alone, so neighbours
//! agree, across seams and separate meshes too, and no T-junction appears.

use std::collections::HashMap;

use glam::Vec3;

use super::{Blend, Remesh, TriMesh};

/// Splits triangles until no edge is longer than `max_edge`. The surface keeps its shape, and the
/// old vertices keep their indices.
pub fn refine(mesh: &TriMesh, max_edge: f32) -> Remesh {
    refine_by_stages(mesh, max_edge, []).0
}

/// [`refine`], with the triangles that there are on the way, when no edge is longer than each of
/// `stages` in turn. They use the finished mesh's vertices.
pub fn refine_by_stages<const N: usize>(
    mesh: &TriMesh,
    max_edge: f32,
    stages: [f32; N],
) -> (Remesh, [Vec<[u32; 3]>; N]) {
    let mut on_the_way = [const { Vec::new() }; N];
    let mut positions = mesh.positions.clone();
    let mut remesh = Remesh {
        vertices: (0..positions.len() as u32).map(Blend::of).collect(),
        ..Remesh::default()
    };
    let mut midpoints = HashMap::new();
    let mut pending = Vec::new();
    for (parent, &vertices) in (0..).zip(&mesh.triangles) {
        pending.push((vertices, Vec3::AXES, 0));
        while let Some((mut triangle, mut weights, mut stage)) = pending.pop() {
            let face = triangle.map(|v| positions[v as usize]);
            while stage < N && edge_to_split(face, stages[stage].max(max_edge)).is_none() {
                on_the_way[stage].push(triangle);
                stage += 1;
            }
            let Some(edge) = edge_to_split(face, max_edge) else {
                remesh.triangles.push(triangle);
                remesh.parents.push(parent);
                continue;
            };
            triangle.rotate_left(edge);
            weights.rotate_left(edge);
            let ([a, b, c], between) = (triangle, weights[0].midpoint(weights[1]));
            let middle = *midpoints.entry((a.min(b), a.max(b))).or_insert_with(|| {
                positions.push(positions[a as usize].midpoint(positions[b as usize]));
                remesh.vertices.push(Blend { vertices, weights: between });
                positions.len() as u32 - 1
            });
            pending.push(([a, middle, c], [weights[0], between, weights[2]], stage));
            pending.push(([middle, b, c], [between, weights[1], weights[2]], stage));
        }
    }
    (remesh, on_the_way)
}

/// The edge length, `wanted` or longer, at which [`refine`] adds at most `budget` triangles.
pub fn edge_within_budget(mesh: &TriMesh, wanted: f32, budget: usize) -> f32 {
    let mut max_edge = wanted.max(mesh.bounds().size() * 1e-4).max(1e-15);
    while exceeds(mesh, max_edge, budget) {
        max_edge *= 1.2;
    }
    max_edge
}

fn exceeds(mesh: &TriMesh, max_edge: f32, budget: usize) -> bool {
    let mut pending: Vec<[Vec3; 3]> = mesh.faces().collect();
    let mut added = 0;
    while let Some(mut face) = pending.pop().filter(|_| added <= budget) {
        if let Some(edge) = edge_to_split(face, max_edge) {
            face.rotate_left(edge);
            let middle = face[0].midpoint(face[1]);
            pending.extend([[face[0], middle, face[2]], [middle, face[1], face[2]]]);
            added += 1;
        }
    }
    added > budget
}

fn edge_to_split([a, b, c]: [Vec3; 3], max_edge: f32) -> Option<usize> {
    let lengths = Vec3::new(a.distance(b), b.distance(c), c.distance(a));
    (lengths.is_finite() && lengths.max_element() > max_edge).then(|| lengths.max_position())
}
