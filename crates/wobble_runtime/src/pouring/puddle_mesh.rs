//! The shape that a puddle is drawn with: flat, with a rounded lip.

use glam::Vec4;

use super::mesh::{Look, PouredMesh};
use super::puddle::{Puddle, SPOKES};

/// From the rim inward: how far in a ring is and how high, in depths, and the slope there.
const LIP: [[f32; 3]; 5] =
    [[0.0, 0.0, 1.6], [0.35, 0.45, 0.85], [1.0, 0.8, 0.35], [2.2, 0.98, 0.06], [4.0, 1.0, 0.0]];
/// Rings between that lip and the middle, which carry the ripples.
const INNER_RINGS: usize = 6;

impl Puddle {
    pub(super) fn mesh(&self) -> PouredMesh {
        let (mut mesh, lengths, depth) =
            (PouredMesh::at(self.center), self.lengths(), self.depth());
        let rim: [_; SPOKES] = std::array::from_fn(|index| self.heading(index) * lengths[index]);
        let (struck, idle) = self.struck;
        for ring in 0..LIP.len() + INNER_RINGS {
            let [inset, height, slope] = LIP[ring.min(LIP.len() - 1)];
            let inward = 1.0 - (ring + 1).saturating_sub(LIP.len()) as f32 / INNER_RINGS as f32;
            for (index, &end) in rim.iter().enumerate() {
                let along = rim[(index + 1) % SPOKES] - rim[(index + SPOKES - 1) % SPOKES];
                let outward = along.cross(self.up).normalize_or_zero();
                let offset = end * (1.0 - inset * depth / lengths[index].max(4.2 * depth)) * inward;
                // Clear of the ground, or the two would fight at the rim.
                let position = self.center + offset + self.up * (1.05 * depth * height + 1e-4);
                mesh.vertex(position, (self.up + outward * slope).normalize());
                let (from_blow, east) = (position - struck, self.heading(0));
                let place = [east, self.up.cross(east)].map(|axis| axis.dot(from_blow) * 60.0);
                let shiver = 0.13 * (1.0 - idle).max(0.0);
                mesh.paint(Look {
                    substance: self.contents.blend.whole,
                    // The lip bends light along the ground, which darkens it.
                    widths: (1.0 + 9.0 * slope) * depth / self.source.width,
                    foam: self.foam
                        * (0.1
                            + 0.7 * f32::from(ring < LIP.len())
                            + 1.0 / (1.0 + (25.0 * from_blow.length()).powi(2))),
                    ripples: Vec4::new(
                        place[0],
                        place[1],
                        shiver / (1.0 + 8.0 * self.contents.blend.whole.thickness.powi(2)),
                        self.phase,
                    ),
                });
            }
            if ring > 0 {
                mesh.join_rings(SPOKES as u32);
            }
        }
        mesh.finished()
    }
}
