use std::ops::{Add, Mul};

use glam::Vec3;

use super::TriMesh;

/// A point of one of the original triangles, as a mix of its corners.
#[derive(Clone, Copy, Debug)]
pub struct Blend {
    /// Original vertices.
    pub vertices: [u32; 3],
    /// Their shares, which sum to 1.
    pub weights: Vec3,
}

impl Blend {
    /// An original vertex, unchanged.
    pub fn of(vertex: u32) -> Self {
        Self { vertices: [vertex; 3], weights: Vec3::X }
    }

    /// This point among the vertices that `earlier` blends, when those lie in one triangle.
    pub fn of_blends(&self, earlier: &[Blend]) -> Self {
        let mut whole = Self { weights: Vec3::ZERO, ..earlier[self.vertices[0] as usize] };
        let mut used = 0;
        for (corner, share) in self.vertices.into_iter().zip(self.weights.to_array()) {
            let Blend { vertices, weights } = earlier[corner as usize];
            for (vertex, weight) in vertices.into_iter().zip((weights * share).to_array()) {
                let slot = whole.vertices[..used]
                    .iter()
                    .position(|&known| known == vertex)
                    .unwrap_or(used);
                if weight != 0.0 && slot < 3 {
                    (whole.vertices[slot], used) = (vertex, used.max(slot + 1));
                    whole.weights[slot] += weight;
                }
            }
        }
        whole
    }

    /// Interpolates an attribute of the original vertices.
    pub fn mix<T>(&self, value: impl Fn(usize) -> T) -> T
    where
        T: Add<Output = T> + Mul<f32, Output = T>,
    {
        let [a, b, c] = self.vertices.map(|vertex| value(vertex as usize));
        a * self.weights.x + b * self.weights.y + c * self.weights.z
    }
}

/// New triangles over an old surface, from which any attribute can be rebuilt.
#[derive(Clone, Debug, Default)]
pub struct Remesh {
    /// Where each new vertex lies on the old surface.
    pub vertices: Vec<Blend>,
    /// The new triangles.
    pub triangles: Vec<[u32; 3]>,
    /// The old triangle that each new one lies in.
    pub parents: Vec<u32>,
}

impl Remesh {
    /// The new mesh.
    pub fn apply(&self, original: &TriMesh) -> TriMesh {
        TriMesh { positions: self.mix(&original.positions), triangles: self.triangles.clone() }
    }

    /// An attribute of the old vertices, at the new ones.
    pub fn mix<T>(&self, values: &[T]) -> Vec<T>
    where
        T: Copy + Add<Output = T> + Mul<f32, Output = T>,
    {
        self.vertices.iter().map(|blend| blend.mix(|vertex| values[vertex])).collect()
    }
}
