use std::collections::HashMap;

use glam::{IVec3, Vec3};

/// Finds the mouths near a path in a time that does not grow with the number of vessels.
#[derive(Debug)]
pub struct MouthGrid<T> {
    cell: f32,
    cells: HashMap<IVec3, Vec<T>>,
}

impl<T: Copy> MouthGrid<T> {
    /// Takes each mouth's name, centre and radius.
    pub fn new(mouths: &[(T, Vec3, f32)]) -> Self {
        let cell = mouths.iter().map(|mouth| mouth.2 * 4.0).fold(1e-3, f32::max);
        let mut cells: HashMap<IVec3, Vec<T>> = HashMap::new();
        for &(name, center, radius) in mouths {
            // Paths are probed every half cell, so a quarter cell of margin misses none.
            let reach = radius + cell * 0.25;
            let [low, high] =
                [-reach, reach].map(|side| ((center + side) / cell).floor().as_ivec3());
            for x in low.x..=high.x {
                for y in low.y..=high.y {
                    for z in low.z..=high.z {
                        cells.entry(IVec3::new(x, y, z)).or_default().push(name);
                    }
                }
            }
        }
        Self { cell, cells }
    }

    /// Every mouth that the path may pass through, roughly in order; some come more than once.
    pub fn near(&self, [from, to]: [Vec3; 2]) -> impl Iterator<Item = T> + '_ {
        let steps = (2.0 * from.distance(to) / self.cell).ceil().clamp(1.0, 512.0);
        (0..=steps as u32)
            .map(move |step| (from.lerp(to, step as f32 / steps) / self.cell).floor().as_ivec3())
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .copied()
    }
}
