use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec3};

use super::TriMesh;
use crate::geometry::Bounds;

/// Vertices closer than this share of the mesh's size are one point.
const TOLERANCE: f32 = 2e-5;

/// Which vertices lie at one point, as they do along UV seams and hard edges.
#[derive(Clone, Debug)]
pub struct Weld {
    /// The point that each vertex lies at.
    pub point_of: Vec<u32>,
    /// The position of each point.
    pub points: Vec<Vec3>,
}

impl Weld {
    /// Groups `positions`. One that is not finite stays on its own.
    pub fn new(positions: &[Vec3]) -> Self {
        let bounds = Bounds::of(positions.iter().copied());
        let tolerance = (bounds.size() * TOLERANCE).max(1e-30);
        let cell_of = |p: Vec3| ((p - bounds.min) / (16.0 * tolerance)).floor().as_ivec3();
        let mut cells: HashMap<IVec3, Vec<u32>> = HashMap::with_capacity(positions.len());
        let mut points: Vec<Vec3> = Vec::new();
        let mut place = |position: Vec3| {
            if position.is_finite() {
                let (low, high) = (cell_of(position - tolerance), cell_of(position + tolerance));
                // Near the largest floats those sums overflow, and would span every cell there is.
                let high = high.min(low.saturating_add(IVec3::ONE));
                let near = (low.x..=high.x)
                    .flat_map(|x| (low.y..=high.y).map(move |y| (x, y)))
                    .flat_map(|(x, y)| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)))
                    .filter_map(|cell| cells.get(&cell))
                    .flatten()
                    .find(|&&point| points[point as usize].abs_diff_eq(position, tolerance));
                if let Some(&point) = near {
                    return point;
                }
                cells.entry(cell_of(position)).or_default().push(points.len() as u32);
            }
            points.push(position);
            points.len() as u32 - 1
        };
        let point_of = positions.iter().map(|&position| place(position)).collect();
        Self { point_of, points }
    }

    /// `triangles` over the points, all of them and in order.
    pub(crate) fn join(&self, triangles: &[[u32; 3]]) -> TriMesh {
        let triangles = triangles
            .iter()
            .map(|triangle| triangle.map(|vertex| self.point_of[vertex as usize]))
            .collect();
        TriMesh { positions: self.points.clone(), triangles }
    }

    /// `triangles` over the points, less any that is collapsed, repeated or not finite.
    pub fn mesh(&self, triangles: &[[u32; 3]]) -> TriMesh {
        let mut seen = HashSet::with_capacity(triangles.len());
        let mut mesh = self.join(triangles);
        mesh.triangles.retain(|&(mut sorted)| {
            sorted.sort_unstable();
            sorted[0] != sorted[1]
                && sorted[1] != sorted[2]
                && sorted.iter().all(|&point| self.points[point as usize].is_finite())
                && seen.insert(sorted)
        });
        mesh
    }

    /// Gives each vertex the value of its point.
    pub fn spread<T: Copy>(&self, per_point: &[T]) -> Vec<T> {
        self.point_of.iter().map(|&point| per_point[point as usize]).collect()
    }

    /// The mean of the vertices' values at each point.
    pub fn average(&self, per_vertex: &[f32]) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); self.points.len()];
        for (&point, value) in self.point_of.iter().zip(per_vertex) {
            let (sum, count) = &mut sums[point as usize];
            *sum += value;
            *count += 1.0;
        }
        sums.into_iter().map(|(sum, count)| sum / count).collect()
    }
}

impl TriMesh {
    /// The same surface with one vertex at each point and no repeated triangle.
    pub fn welded(&self) -> TriMesh {
        Weld::new(&self.positions).mesh(&self.triangles)
    }
}
