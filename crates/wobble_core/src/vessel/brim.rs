//! The exact height at which an upright cavity ends, which the lattice knows only to a cell.

use glam::{UVec3, Vec2, Vec3, Vec3Swizzles};

use super::cavity::Cavity;
use super::lattice::Lattice;
use super::links::SEAL;
use super::pools::End;
use crate::geometry::Plane;
use crate::mesh::{Edges, TriMesh};
use crate::rays::Collider;

/// Bisects between a height at which a slice of the wall surrounds the end and one at which it does not.
pub(super) fn plane(mesh: &TriMesh, lattice: Lattice, end: &End) -> Plane {
    let seed = middle(lattice, &end.nodes);
    // Sealed nodes round a thin rim can hold the lattice's water up to a layer too high.
    let [mut holds, mut spills] = [-1.5, 1.5].map(|cells| seed.y + cells * end.side * lattice.cell);
    let in_band = |corners: &[Vec3]| {
        corners.iter().any(|p| p.y >= holds.min(spills))
            && corners.iter().any(|p| p.y <= holds.max(spills))
    };
    let band = mesh.subset(mesh.triangles.iter().copied().filter(|&t| in_band(&mesh.corners(t))));
    let seams: Vec<[Vec3; 2]> = (Edges::new(mesh).open())
        .map(|edge| edge.map(|end| mesh.positions[end as usize]))
        .filter(|edge| in_band(edge))
        .collect();

    // Slices just under the rim are too thin to cut reliably, so stop a little short of it.
    for _ in 0..9 {
        let level = (holds + spills) * 0.5;
        if surrounds(&band, &seams, lattice, seed.with_y(level)) {
            holds = level;
        } else {
            spills = level;
        }
    }
    Plane { normal: Vec3::Y * end.side, offset: holds * end.side - lattice.cell * 2e-3 }
}

/// The normal of the model's rim, if that slants up from the cavity's one brim.
pub(super) fn slant(mesh: &TriMesh, cavity: &Cavity) -> Option<Vec3> {
    const RAYS: usize = 24;
    let [(brim, cap)] = &cavity.brims[..] else {
        return None;
    };
    let mouth = cavity.mesh.subset(cavity.mesh.triangles[cap.clone()].iter().copied()).bounds();
    let (middle, step) = (mouth.center(), 0.02 * mouth.size());
    let is_above =
        |triangle: &[u32; 3]| mesh.corners(*triangle).iter().any(|&at| brim.height(at) > step);
    let wall = Collider::new(&mesh.subset(mesh.triangles.iter().copied().filter(is_above)));
    let rise = |index: usize| {
        let way = Vec2::from_angle(std::f32::consts::TAU * index as f32 / RAYS as f32);
        let reach = Vec3::new(way.x, 0.0, way.y) * mouth.extent() * 0.75;
        let starts = (1..30).map(|up| middle + Vec3::Y * step * up as f32);
        (way, starts.take_while(|&start| wall.cast([start, start + reach]).is_some()).count())
    };
    // A handle rises far above the rim beside it.
    let rises = Vec::from_iter((0..RAYS).map(rise));
    let beside = |index: usize| [2, RAYS - 2].map(|on| rises[(index + on) % RAYS].1);
    let height = |index: usize| {
        rises[index].1.min(beside(index).into_iter().max().unwrap_or(0) + 1) as f32 * step
    };
    let swing: Vec2 = (0..RAYS).map(|index| rises[index].0 * height(index)).sum();
    let slope = swing * 4.0 / RAYS as f32 / mouth.extent().xz();
    (slope.length() > 0.06).then(|| Vec3::new(-slope.x, 1.0, -slope.y).normalize())
}

/// The node that is nearest to the middle of them all.
fn middle(lattice: Lattice, nodes: &[usize]) -> Vec3 {
    let (mean, points) = (lattice.mean(nodes), nodes.iter().map(|&node| lattice.point(node)));
    points.min_by(|a, b| a.distance(mean).total_cmp(&b.distance(mean))).unwrap_or(mean)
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
