use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glam::Vec3;

use super::{Edges, Groups, TriMesh, fan};
use crate::geometry::Plane;

impl TriMesh {
    /// The part below `plane`, left open along the cut. A welded mesh stays welded.
    pub(crate) fn below(&self, plane: Plane) -> TriMesh {
        self.under(|point| plane.height(point))
    }

    /// The same for any surface that is about flat across a triangle.
    pub(crate) fn under(&self, height: impl Fn(Vec3) -> f32) -> TriMesh {
        let heights: Vec<f32> = self.positions.iter().copied().map(height).collect();
        let mut cut = TriMesh { positions: self.positions.clone(), triangles: Vec::new() };
        let mut crossings = HashMap::new();
        let mut polygon = Vec::with_capacity(4);
        for &[a, b, c] in &self.triangles {
            polygon.clear();
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let (start, end) = (heights[from as usize], heights[to as usize]);
                if start < 0.0 {
                    polygon.push(from);
                }
                if (start < 0.0) != (end < 0.0) {
                    let edge = (from.min(to), from.max(to));
                    polygon.push(*crossings.entry(edge).or_insert_with(|| {
                        let [from, to] = [from, to].map(|end| self.positions[end as usize]);
                        cut.positions.push(from.lerp(to, start / (start - end)));
                        cut.positions.len() as u32 - 1
                    }));
                }
            }
            cut.triangles.extend(fan(&polygon));
        }
        cut
    }

    /// Caps every hole with a fan, so that the mesh bounds a volume. Returns each cap's triangles.
    pub(crate) fn close_holes(&mut self) -> Vec<Range<usize>> {
        let mut rims = Groups::new(self.positions.len());
        let mut missing = Vec::new();
        for uses in Edges::new(self).iter() {
            let [low, high] = uses[0].ends;
            let excess: i32 = uses.iter().map(|u| if u.forward { 1 } else { -1 }).sum();
            for _ in 0..excess.abs() {
                missing.push(if excess > 0 { [high, low] } else { [low, high] });
                rims.join(low, high);
            }
        }
        let mut holes: BTreeMap<usize, Vec<[u32; 2]>> = BTreeMap::new();
        for edge in missing {
            holes.entry(rims.root(edge[0])).or_default().push(edge);
        }
        holes.into_values().map(|rim| self.cap(&rim)).collect()
    }

    fn cap(&mut self, rim: &[[u32; 2]]) -> Range<usize> {
        let start = self.positions[rim[0][0] as usize];
        let (mut moment, mut length) = (Vec3::ZERO, f32::MIN_POSITIVE);
        for edge in rim {
            let [from, to] = edge.map(|end| self.positions[end as usize] - start);
            moment += from.midpoint(to) * from.distance(to);
            length += from.distance(to);
        }
        let (hub, first) = (self.positions.len() as u32, self.triangles.len());
        self.positions.push(start + moment / length);
        self.triangles.extend(rim.iter().map(|&[from, to]| [from, to, hub]));
        first..self.triangles.len()
    }
}
