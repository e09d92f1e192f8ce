//! A clean surface just inside a cavity that was pieced together from crossing shells. Its own
//! triangles are ragged along the joins, and would fold over if they were moved inward.

use glam::{UVec3, Vec3};

use super::field::signed_distances;
use super::lattice::Lattice;
use crate::mesh::TriMesh;

/// This gives a bottle about 7,000 triangles.
const NODES: usize = 14_000;
/// In cells. Any shallower, and the surface would graze the wall between nodes.
const LEAST_DEPTH: f32 = 0.15;

/// The closed surface that lies `depth` inside `walls`.
pub(super) fn contour(walls: &TriMesh, closed: &TriMesh, depth: f32) -> TriMesh {
    let lattice = Lattice::around(closed.bounds(), NODES);
    let depth = (depth / lattice.cell).max(LEAST_DEPTH);
    let distances = signed_distances(lattice, walls, closed);
    surface_net(lattice, &distances.iter().map(|distance| distance + depth).collect::<Vec<f32>>())
}

/// Where the values at the nodes are 0: a vertex in each cell that this crosses, and a quad round each
/// link that it cuts.
pub(super) fn surface_net(lattice: Lattice, distances: &[f32]) -> TriMesh {
    let mut sums = vec![(Vec3::ZERO, 0.0); lattice.len()];
    let mut triangles = Vec::new();
    for at in lattice.within(Vec3::ZERO, (lattice.dims - UVec3::splat(2)).as_vec3()) {
        let node = lattice.node(at);
        for axis in 0..3 {
            let [here, next] = [node, node + lattice.stride(axis)].map(|node| distances[node]);
            if (here < 0.0) == (next < 0.0) || at[(axis + 1) % 3].min(at[(axis + 2) % 3]) == 0 {
                continue;
            }
            let crossing =
                lattice.point(node) + Vec3::AXES[axis] * lattice.cell * here / (here - next);
            let [u, v] = [1, 2].map(|turn| lattice.stride((axis + turn) % 3));
            let cells = [node - u - v, node - v, node, node - u];
            for cell in cells {
                sums[cell] = (sums[cell].0 + crossing, sums[cell].1 + 1.0);
            }
            let [a, b, c, d] = cells.map(|cell| cell as u32);
            triangles.extend(if here < 0.0 {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, c, b], [a, d, c]]
            });
        }
    }
    let positions =
        sums.into_iter().map(|(sum, count): (Vec3, f32)| sum / count.max(1.0)).collect();
    TriMesh { positions, triangles: Vec::new() }.subset(triangles)
}
