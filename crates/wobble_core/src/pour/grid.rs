use std::collections::{BTreeMap, HashMap};

use glam::{IVec3, Vec3};

/// Finds the mouths near a path in a time that does not grow with the number of vessels. Mouths of
/// like size share a grid, so that one large tub does not make the cells coarse for every glass.
#[derive(Debug)]
pub struct MouthGrid<T>(Vec<Grid<T>>);

#[derive(Debug)]
struct Grid<T> {
    cell: f32,
    cells: HashMap<IVec3, Vec<T>>,
    /// The corners of the box round its cells.
    corners: [Vec3; 2],
}

impl<T: Copy> MouthGrid<T> {
    /// Takes each mouth's name, centre and radius.
    pub fn new(mouths: &[(T, Vec3, f32)]) -> Self {
        let mut by_size: BTreeMap<i32, Vec<(T, Vec3, f32)>> = BTreeMap::new();
        for &mouth in mouths {
            by_size.entry(mouth.2.max(1e-4).log(4.0).floor() as i32).or_default().push(mouth);
        }
        Self(by_size.values().map(|mouths| Grid::new(mouths)).collect())
    }

    /// Every mouth that the path may pass through, the small ones first; some come more than once.
    pub fn near(&self, [from, to]: [Vec3; 2]) -> impl Iterator<Item = T> + '_ {
        let is_near = move |grid: &&Grid<T>| {
            from.max(to).cmpge(grid.corners[0]).all() && from.min(to).cmple(grid.corners[1]).all()
        };
        self.0.iter().filter(is_near).flat_map(move |grid| grid.near(from, to))
    }
}

impl<T: Copy> Grid<T> {
    fn new(mouths: &[(T, Vec3, f32)]) -> Self {
        let cell = mouths.iter().map(|mouth| mouth.2 * 4.0).fold(1e-3, f32::max);
        let mut cells: HashMap<IVec3, Vec<T>> = HashMap::new();
        let mut corners = [Vec3::MAX, Vec3::MIN];
        for &(name, center, radius) in mouths {
            // Paths are probed every half cell, so a quarter cell of margin misses none.
            let reach = radius + cell * 0.25;
            let [low, high] = [-reach, reach].map(|side| ((center + side) / cell).floor());
            corners = [corners[0].min(low * cell), corners[1].max((high + 1.0) * cell)];
            let [low, high] = [low.as_ivec3(), high.as_ivec3()];
            for x in low.x..=high.x {
                for y in low.y..=high.y {
                    for z in low.z..=high.z {
                        cells.entry(IVec3::new(x, y, z)).or_default().push(name);
                    }
                }
            }
        }
        Self { cell, cells, corners }
    }

    fn near(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = T> + '_ {
        let steps = (2.0 * from.distance(to) / self.cell).ceil().clamp(1.0, 512.0);
        (0..=steps as u32)
            .map(move |step| (from.lerp(to, step as f32 / steps) / self.cell).floor().as_ivec3())
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn f10_a_far_tub_adds_nothing_to_what_a_path_is_tested_against() {
        let glasses = (0..100).map(|at| (at, Vec3::new(at as f32 * 0.4, 0.1, 0.0), 0.04));
        let tub = (100, Vec3::new(0.0, 0.7, 100.0), 1.0);
        let grid = MouthGrid::new(&glasses.chain([tub]).collect::<Vec<_>>());
        let through = |at: Vec3| grid.near([at + Vec3::Y * 0.05, at - Vec3::Y * 0.05]).collect();
        let [glass, far]: [Vec<u32>; 2] = [Vec3::new(2.0, 0.1, 0.0), tub.1].map(through);
        assert!(!glass.is_empty() && glass.iter().all(|&name| name == 5), "{glass:?}");
        assert!(!far.is_empty() && far.iter().all(|&name| name == 100), "{far:?}");
    }
}
