//! Follows a cavity past the height at which it first spills: up the long arm of a tube, or down a funnel.

use glam::Vec3;

use super::links::VoxelLinks;
use crate::geometry::Bounds;

/// A funnel's neck has at most this share of its widest section. Anything wider is a tube.
const WIDEST_NECK: f32 = 0.3;

/// A layer of nodes at which a cavity meets the open air.
#[derive(Clone)]
pub(super) struct End {
    pub nodes: Vec<usize>,
    /// 1 if the air is above it, and −1 if it is below.
    pub side: f32,
}

/// A round gap in a wall.
#[derive(Clone, Copy)]
pub(super) struct Bore {
    pub center: Vec3,
    pub outward: Vec3,
    pub radius: f32,
}

pub(super) struct Pools<'a> {
    links: &'a VoxelLinks,
    /// For each node, whether it is air that walls surround in its own layer.
    ringed: Vec<bool>,
}

impl<'a> Pools<'a> {
    pub fn new(links: &'a VoxelLinks, is_air: impl Fn(usize) -> bool) -> Self {
        let (lattice, mut ringed) =
            (links.lattice, Vec::from_iter((0..links.sealed.len()).map(is_air)));
        let corners = (0..lattice.dims.y as usize).map(|layer| layer * lattice.stride(1));
        links.flood(corners.collect(), &[0, 2], |node| std::mem::take(&mut ringed[node]));
        Self { links, ringed }
    }

    fn layer(&self, node: usize) -> usize {
        self.links.lattice.layer(node, 1)
    }

    /// The separate stretches of a basin's top.
    pub fn tops(&self, basin: &[usize]) -> Vec<Vec<usize>> {
        let top = basin.iter().map(|&node| self.layer(node)).max();
        let mut left = vec![false; self.ringed.len()];
        basin.iter().for_each(|&node| left[node] = Some(self.layer(node)) == top);
        self.links.groups(false, |node| left[node])
    }

    /// Adds to `nodes` all that walls still surround on one `side` of each pool, and returns where they stop.
    pub fn follow(
        &self,
        nodes: &mut Vec<usize>,
        mut pools: Vec<Vec<usize>>,
        side: f32,
    ) -> Vec<End> {
        let (links, mut ends) = (self.links, Vec::new());
        let mut inside = vec![false; self.ringed.len()];
        nodes.iter().for_each(|&node| inside[node] = true);
        while let Some(pool) = pools.pop() {
            let next = Vec::from_iter(pool.iter().filter_map(|&node| links.over(node, side)));
            let is_air = |node: &usize| !links.sealed[*node];
            let mut regions = Vec::new();
            for &start in next.iter().filter(|&&node| self.ringed[node]) {
                let mut claim =
                    |node: usize| self.ringed[node] && !std::mem::replace(&mut inside[node], true);
                if claim(start) {
                    regions.push(links.flood(vec![start], &[0, 2], claim));
                }
            }
            // Past the crest of a spout, the way leads down again.
            let back = regions.iter().flatten().filter_map(|&node| links.over(node, -side));
            let turns_back = back.filter(is_air).filter(|&node| !inside[node]).count() > 1;
            let is_out = next.iter().any(|node| is_air(node) && !self.ringed[*node]);
            if turns_back || is_out || (!next.is_empty() && !next.iter().any(is_air)) {
                regions.iter().flatten().for_each(|&node| inside[node] = false);
                ends.push(End { nodes: pool, side });
            } else {
                nodes.extend(regions.iter().flatten());
                pools.extend(regions);
            }
        }
        ends
    }

    /// The nodes and ends of a vessel that is open at the top, and has a narrow neck under it.
    pub fn funnel(&self) -> Option<(Vec<usize>, Vec<End>)> {
        let all = self.links.groups(false, |node| self.ringed[node]);
        let mut all = all.into_iter().max_by_key(Vec::len)?;
        all.sort_by_key(|&node| self.layer(node));
        let layers = all.chunk_by(|&a, &b| self.layer(a) == self.layer(b));
        let widest = layers.max_by_key(|layer| layer.len())?.to_vec();
        let mut nodes = widest.clone();
        let [top, neck] =
            [1.0, -1.0].map(|side| self.follow(&mut nodes, vec![widest.clone()], side));
        let narrowest: usize = neck.iter().map(|end| end.nodes.len()).sum();
        (!top.is_empty() && narrowest > 0 && (narrowest as f32) < WIDEST_NECK * widest.len() as f32)
            .then(|| (nodes, [top, neck].concat()))
    }

    /// The hole that a pool runs out of, if the wall goes on above that.
    pub fn side_hole(&self, pool: &[usize]) -> Option<Bore> {
        let (links, lattice) = (self.links, self.links.lattice);
        let width = (pool.len() as f32).sqrt();
        let column = |&node: &usize| {
            let above = std::iter::successors(links.over(node, 1.0), |&it| links.over(it, 1.0));
            let gap =
                above.clone().take(2 + (0.5 * width) as usize).position(|it| self.ringed[it])?;
            Some(Vec::from_iter(above.take(gap)))
        };
        let columns = Vec::from_iter(pool.iter().filter_map(column));
        let mut front = columns.concat();
        let highest = front.iter().map(|&node| self.layer(node)).max()?;
        if 2 * columns.len() < pool.len() {
            return None;
        }
        // A front that spreads from the pool is narrowest in the hole.
        let mut seen = self.ringed.clone();
        front.iter().for_each(|&node| seen[node] = true);
        let mut fronts: Vec<Vec<usize>> = Vec::new();
        let layers = self.layer(pool[0]) + 1..=highest;
        while !front.iter().any(|&node| lattice.is_border(node)) {
            front = links.step(&front, &[0, 1, 2], |node| {
                layers.contains(&self.layer(node))
                    && !links.sealed[node]
                    && !std::mem::replace(&mut seen[node], true)
            });
            fronts.push(Some(front.clone()).filter(|front| !front.is_empty())?);
        }
        let narrowest = fronts.iter().map(Vec::len).min()?;
        let throat = fronts.iter().rfind(|front| front.len() <= narrowest + narrowest / 4)?;
        let center = lattice.mean(throat);
        let spread = Bounds::of(throat.iter().map(|&node| lattice.point(node))).size();
        (spread < 0.5 * width * lattice.cell).then(|| Bore {
            center,
            outward: (center - lattice.mean(pool)).with_y(0.0).normalize_or(Vec3::X),
            radius: 0.5 * (spread + lattice.cell),
        })
    }
}
