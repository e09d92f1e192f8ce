//! The exact height at which an upright basin spills, which the lattice knows only to a cell.

use glam::{UVec3, Vec3};

use super::lattice::Lattice;
use super::links::SEAL;
use crate::mesh::{Edges, TriMesh};

/// Bisects between a height at which a slice of the wall surrounds the basin and one at which it
/// does not.
pub(super) fn height(mesh: &TriMesh, lattice: Lattice, basin: &[usize]) -> f32 {
    let top_layer = basin.iter().map(|&node| lattice.layer(node, 1)).max().unwrap_or(0);
    let top = lattice.origin.y + top_layer as f32 * lattice.cell;
    // Sealed nodes round a thin rim can hold the lattice's water up to a layer too high.
    let (mut holds, mut spills) = (top - 1.5 * lattice.cell, top + 1.5 * lattice.cell);
    let in_band = |corners: &[Vec3]| {
        corners.iter().any(|p| p.y >= holds) && corners.iter().any(|p| p.y <= spills)
    };
    let band = mesh.subset(mesh.triangles.iter().copied().filter(|&t| in_band(&mesh.corners(t))));
    let seams: Vec<[Vec3; 2]> = (Edges::new(mesh).open())
        .map(|edge| edge.map(|end| mesh.positions[end as usize]))
        .filter(|edge| in_band(edge))
        .collect();
    let seed = middle(lattice, basin, top_layer);

    // Slices just under the rim are too thin to cut reliably, so stop a little short of it.
    for _ in 0..9 {
        let level = (holds + spills) * 0.5;
        if surrounds(&band, &seams, lattice, seed.with_y(level)) {
            holds = level;
        } else {
            spills = level;
        }
    }
    holds - lattice.cell * 2e-3
}

/// The node of a layer that is nearest to the middle of the layer's nodes.
fn middle(lattice: Lattice, nodes: &[usize], layer: usize) -> Vec3 {
    let points: Vec<Vec3> = (nodes.iter())
        .filter(|&&node| lattice.layer(node, 1) == layer)
        .map(|&node| lattice.point(node))
        .collect();
    let mean = points.iter().sum::<Vec3>() / points.len() as f32;
    (points.into_iter().min_by(|a, b| a.distance(mean).total_cmp(&b.distance(mean))))
        .unwrap_or(mean)
}

fn surrounds(mesh: &TriMesh, seams: &[[Vec3; 2]], lattice: Lattice, seed: Vec3) -> bool {
    let slice =
        Lattice { origin: lattice.origin.with_y(seed.y), dims: lattice.dims.with_y(1), ..lattice };
    let mut cuts = vec![[false; 3]; slice.len()];
    for crossing in [0, 2].into_iter().flat_map(|axis| slice.crossings(mesh, axis)) {
        cuts[crossing.node][crossing.axis] = true;
    }
    let mut closed = vec![false; slice.len()];
    for [from, to] in seams.iter().filter(|[from, to]| (from.y < seed.y) != (to.y < seed.y)) {
        let gap = slice.coordinates(from.lerp(*to, (seed.y - from.y) / (to.y - from.y)));
        slice.within(gap - SEAL, gap + SEAL).for_each(|at| closed[slice.node(at)] = true);
    }
    let mut pending = vec![slice.nearest(seed)];
    while let Some(node) = pending.pop() {
        let at = UVec3::new(slice.layer(node, 0) as u32, 0, slice.layer(node, 2) as u32);
        if at.x == 0 || at.z == 0 || at.x + 1 == slice.dims.x || at.z + 1 == slice.dims.z {
            return false;
        }
        for axis in [0, 2] {
            let (before, after) = (node - slice.stride(axis), node + slice.stride(axis));
            for (next, cut) in [(before, cuts[before][axis]), (after, cuts[node][axis])] {
                if !cut && !std::mem::replace(&mut closed[next], true) {
                    pending.push(next);
                }
            }
        }
    }
    true
}
