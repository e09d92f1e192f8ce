//! Picks the triangles that bound a set of lattice nodes, and turns them to face away from it.
//! The cavity so keeps the model's own facets, and its volume is exact, not that of voxels.

use std::collections::VecDeque;

use super::links::{SAME_SURFACE, VoxelLinks};
use crate::mesh::{Edges, TriMesh};

#[derive(Clone, Copy, Default)]
struct Votes {
    /// Links that leave the cavity through the triangle: positive if it faces out, else negative.
    facing: i32,
    /// Links that cross it without leaving the cavity there.
    dry: i32,
}

struct Neighbour {
    triangle: usize,
    /// 1 if it is wound the same way, and -1 if not.
    winding: i32,
    /// Whether no third triangle shares the edge.
    manifold: bool,
}

/// The walls of the `inside` nodes. A connected sheet of which at least `whole` is wet is taken
/// entire, so that thin corners, which hold no node, leave no holes. Links that reach above
/// `level` have no say.
pub(super) fn walls(
    mesh: &TriMesh,
    links: &VoxelLinks,
    inside: &[bool],
    level: f32,
    whole: f32,
) -> TriMesh {
    let votes = count_votes(mesh, links, inside, level);
    let neighbours = neighbours(mesh);
    let mut facing: Vec<Option<i32>> = vec![None; votes.len()];
    for sheet in sheets(&neighbours) {
        let agreed: i32 = sheet.iter().map(|&(t, winding)| votes[t].facing * winding).sum();
        let cast: i32 = sheet.iter().map(|&(t, _)| votes[t].facing.abs() + votes[t].dry).sum();
        let share = agreed.abs() as f32 / cast as f32;
        for (triangle, winding) in sheet {
            let own = votes[triangle];
            facing[triangle] = if share >= whole {
                Some(agreed.signum() * winding)
            } else if own.facing.abs() > own.dry {
                Some(own.facing.signum())
            } else {
                (own.dry > 0).then_some(0)
            };
        }
    }

    // Triangles too small to cut a link follow the nearest one that does.
    let mut queue: VecDeque<(usize, i32)> = (facing.iter().enumerate())
        .filter_map(|(triangle, side)| Some((triangle, (*side)?)))
        .collect();
    while let Some((triangle, side)) = queue.pop_front() {
        for next in &neighbours[triangle] {
            if facing[next.triangle].is_none() {
                facing[next.triangle] = Some(side * next.winding);
                queue.push_back((next.triangle, side * next.winding));
            }
        }
    }
    mesh.subset(mesh.triangles.iter().zip(facing).filter_map(|(&[a, b, c], side)| match side {
        Some(1) => Some([a, b, c]),
        Some(-1) => Some([a, c, b]),
        _ => None,
    }))
}

/// The volume of the `inside` nodes, corrected for where the walls and `level` really lie.
pub(super) fn lattice_volume(links: &VoxelLinks, inside: &[bool], level: f32) -> f32 {
    let lattice = links.lattice;
    let mut cells: f32 = (0..inside.len())
        .filter(|&node| inside[node])
        .map(|node| match (level - lattice.point(node).y) / lattice.cell {
            headroom if headroom < 1.0 => headroom + 0.5,
            _ => 1.0,
        })
        .sum();
    for (link, next) in links.cut_links() {
        match (inside[link[0].node], inside[next]) {
            (true, false) => cells += link[0].along - 0.5,
            (false, true) => cells += 0.5 - link[link.len() - 1].along,
            _ => {}
        }
    }
    cells * lattice.cell.powi(3)
}

fn count_votes(mesh: &TriMesh, links: &VoxelLinks, inside: &[bool], level: f32) -> Vec<Votes> {
    let mut votes = vec![Votes::default(); mesh.triangles.len()];
    for (link, next) in links.cut_links() {
        let (node, leaves_forward) = (link[0].node, inside[link[0].node]);
        let leaves = inside[node] != inside[next];
        if !leaves
            && (links.sealed[node] || links.sealed[next] || links.lattice.point(next).y > level)
        {
            continue;
        }
        // Of coincident faces always take the same one, or each would look half wet.
        let nearest = link[if leaves_forward { 0 } else { link.len() - 1 }].along;
        let wet = (link.iter())
            .filter(|crossing| leaves && (crossing.along - nearest).abs() < SAME_SURFACE)
            .map(|crossing| crossing.triangle)
            .min();
        for crossing in link {
            let vote = &mut votes[crossing.triangle];
            if Some(crossing.triangle) == wet {
                vote.facing += if crossing.faces_next == leaves_forward { 1 } else { -1 };
            } else {
                vote.dry += 1;
            }
        }
    }
    votes
}

fn neighbours(mesh: &TriMesh) -> Vec<Vec<Neighbour>> {
    let mut neighbours: Vec<Vec<Neighbour>> = mesh.triangles.iter().map(|_| Vec::new()).collect();
    for uses in Edges::new(mesh).iter() {
        for pair in uses.windows(2) {
            for (from, to) in [(pair[0], pair[1]), (pair[1], pair[0])] {
                neighbours[from.triangle as usize].push(Neighbour {
                    triangle: to.triangle as usize,
                    winding: if from.forward == to.forward { -1 } else { 1 },
                    manifold: uses.len() == 2,
                });
            }
        }
    }
    neighbours
}

/// The sheets that manifold edges join, each triangle with its winding relative to the first.
fn sheets(neighbours: &[Vec<Neighbour>]) -> Vec<Vec<(usize, i32)>> {
    let mut seen = vec![false; neighbours.len()];
    let mut sheets = Vec::new();
    for start in 0..seen.len() {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let (mut sheet, mut done) = (vec![(start, 1)], 0);
        while let Some(&(triangle, winding)) = sheet.get(done) {
            for next in neighbours[triangle].iter().filter(|next| next.manifold) {
                if !std::mem::replace(&mut seen[next.triangle], true) {
                    sheet.push((next.triangle, winding * next.winding));
                }
            }
            done += 1;
        }
        sheets.push(sheet);
    }
    sheets
}
