//! Finds where a plant is rooted, and how far along it each point is from there. A piece that touches
//! nothing, as a leaf card does, grows from the nearest piece that leads to a root.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::Vec3;
use wobble_core::internal::Bounds;
use wobble_core::internal::mesh::{Groups, TriMesh};

use super::pot::is_in;

/// A piece is rooted if it starts within this share of the plant's height of the ground.
const NEAR_GROUND: f32 = 0.08;
/// A gap between pieces counts as this many times its length, so that a leaf joins what it nearly touches.
const GAP_COST: f32 = 6.0;
/// Of each piece, at most about this many points are tried as the ends of a link.
const SAMPLES: usize = 160;

/// A connected piece of a mesh.
#[derive(Default)]
pub(super) struct Shell {
    pub points: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
    pub bounds: Bounds,
}

pub(super) fn shells(mesh: &TriMesh) -> Vec<Shell> {
    let (mut groups, mut shells) = (Groups::shells(mesh), BTreeMap::<usize, Shell>::new());
    mesh.triangles.iter().for_each(|&triangle| {
        shells.entry(groups.root(triangle[0])).or_default().triangles.push(triangle)
    });
    let finish = |Shell { triangles, .. }: Shell| {
        let mut points = triangles.as_flattened().to_vec();
        points.sort_unstable();
        points.dedup();
        Shell {
            bounds: Bounds::of(points.iter().map(|&point| mesh.positions[point as usize])),
            points,
            triangles,
        }
    };
    shells.into_values().map(finish).collect()
}

pub(super) struct Growth {
    /// For each point, along the plant from a root. It is 0 at a root, and infinite off the plant.
    pub distances: Vec<f32>,
    /// The height of that root.
    pub ground: Vec<f32>,
    /// For each point, those that an edge or a link joins it to.
    pub neighbours: Vec<Vec<u32>>,
    /// Whether a point is where a loose piece starts.
    pub starts_piece: Vec<bool>,
}

/// The cheapest way found so far to reach a loose piece.
#[derive(Clone, Copy)]
struct Link {
    cost: f32,
    from: u32,
    to: u32,
}

impl Growth {
    /// `moves` is 0 where the plant is held, as in its `pots`.
    pub fn new(mesh: &TriMesh, moves: &[f32], pots: &[Bounds]) -> Self {
        let count = mesh.positions.len();
        let mut growth = Self {
            distances: vec![f32::INFINITY; count],
            ground: vec![0.0; count],
            neighbours: vec![Vec::new(); count],
            starts_piece: vec![false; count],
        };
        for &[a, b, c] in &mesh.triangles {
            [(a, b), (b, c), (c, a)].into_iter().for_each(|(from, to)| growth.join(from, to));
        }
        let (mut reached, mut loose) = (Vec::new(), Vec::new());
        let (all, at) = (mesh.bounds(), |point: u32| mesh.positions[point as usize]);
        for shell in shells(mesh) {
            let near = NEAR_GROUND * all.extent().y;
            let lowest = shell
                .points
                .iter()
                .map(|&point| at(point))
                .min_by(|a, b| a.y.total_cmp(&b.y))
                .unwrap_or_default();
            let is_planted = match pots {
                [] => lowest.y <= all.min.y + near,
                pots => pots.iter().any(|pot| is_in(pot, lowest - Vec3::Y * near, 1.0)),
            };
            let points = || shell.points.iter().copied();
            let mut roots: Vec<u32> =
                points().filter(|&point| moves[point as usize] == 0.0).collect();
            if roots.is_empty() && is_planted {
                roots.extend(
                    points().filter(|&point| at(point).y <= lowest.y + 0.01 * all.extent().y),
                );
            }
            if roots.is_empty() {
                loose.push((shell, None));
            } else {
                growth.flood(mesh, roots.into_iter().map(|root| (root, 0.0, at(root).y)));
                reached.push(shell);
            }
        }
        growth.link_loose(mesh, reached, loose);
        growth
    }

    pub fn longest(&self) -> f32 {
        self.distances.iter().copied().filter(|distance| distance.is_finite()).fold(0.0, f32::max)
    }

    fn join(&mut self, a: u32, b: u32) {
        if !self.neighbours[a as usize].contains(&b) {
            self.neighbours[a as usize].push(b);
            self.neighbours[b as usize].push(a);
        }
    }

    /// Dijkstra's method, from points that each have a distance and a root's height.
    fn flood(&mut self, mesh: &TriMesh, starts: impl Iterator<Item = (u32, f32, f32)>) {
        // Floats that are not negative sort as their bits do.
        let entry = |point: u32, distance: f32, ground: f32| {
            Reverse((distance.to_bits(), point, ground.to_bits()))
        };
        let mut pending: BinaryHeap<_> =
            starts.map(|(point, distance, ground)| entry(point, distance, ground)).collect();
        while let Some(Reverse((distance, point, ground))) = pending.pop() {
            let (point, [distance, ground]) =
                (point as usize, [distance, ground].map(f32::from_bits));
            if distance < self.distances[point] {
                (self.distances[point], self.ground[point]) = (distance, ground);
                let onward = self.neighbours[point]
                    .iter()
                    .filter(|&&next| self.distances[next as usize].is_infinite());
                let edge =
                    |next: u32| mesh.positions[point].distance(mesh.positions[next as usize]);
                pending.extend(onward.map(|&next| entry(next, distance + edge(next), ground)));
            }
        }
    }

    /// Each piece is entered at one point only, so that a leaf that brushes two stems is not torn between them.
    fn link_loose(
        &mut self,
        mesh: &TriMesh,
        mut reached: Vec<Shell>,
        mut loose: Vec<(Shell, Option<Link>)>,
    ) {
        let (size, mut offered) = (mesh.bounds().size(), 0);
        let mut range = 0.03 * size;
        while !loose.is_empty() {
            for from in &reached[offered..] {
                loose.iter_mut().for_each(|(to, best)| self.offer(mesh, from, to, range, best));
            }
            offered = reached.len();
            let links =
                loose.iter().enumerate().filter_map(|(index, (_, link))| Some((index, (*link)?)));
            let (index, start) = match links.min_by(|a, b| a.1.cost.total_cmp(&b.1.cost)) {
                Some((index, Link { from, to, .. })) => {
                    let gap = mesh.positions[from as usize].distance(mesh.positions[to as usize]);
                    self.join(from, to);
                    self.starts_piece[to as usize] = true;
                    (
                        index,
                        (
                            to,
                            self.distances[from as usize] + gap.max(1e-4 * size),
                            self.ground[from as usize],
                        ),
                    )
                }
                None if range < 2.0 * size => {
                    (range, offered) = (2.0 * range, 0);
                    continue;
                }
                // Nothing is rooted, as when a crown floats high above its pot.
                None => {
                    let points = loose.iter().enumerate().flat_map(|(index, (shell, _))| {
                        shell.points.iter().map(move |&point| (index, point))
                    });
                    let height = |point: u32| mesh.positions[point as usize].y;
                    let Some((index, lowest)) =
                        points.min_by(|a, b| height(a.1).total_cmp(&height(b.1)))
                    else {
                        return;
                    };
                    (index, (lowest, 0.0, height(lowest)))
                }
            };
            self.flood(mesh, [start].into_iter());
            reached.push(loose.swap_remove(index).0);
        }
    }

    /// Keeps the link from a reached piece to a loose one, if they are within `range` and it is the best so far.
    fn offer(&self, mesh: &TriMesh, from: &Shell, to: &Shell, range: f32, best: &mut Option<Link>) {
        let apart = (from.bounds.min - to.bounds.max)
            .max(to.bounds.min - from.bounds.max)
            .max(Vec3::ZERO)
            .length();
        if apart > range {
            return;
        }
        fn sampled(shell: &Shell) -> impl Iterator<Item = u32> {
            shell.points.iter().copied().step_by(shell.points.len().div_ceil(SAMPLES))
        }
        for start in sampled(from) {
            let (distance, position) =
                (self.distances[start as usize], mesh.positions[start as usize]);
            let least = distance
                + GAP_COST * position.distance(position.max(to.bounds.min).min(to.bounds.max));
            if best.is_some_and(|best| best.cost <= least) {
                continue;
            }
            for end in sampled(to) {
                let cost = distance + GAP_COST * position.distance(mesh.positions[end as usize]);
                if best.is_none_or(|best| cost < best.cost) {
                    *best = Some(Link { cost, from: start, to: end });
                }
            }
        }
    }
}
