//! Finds the fewest morph targets that play a run of frames, by principal components.

use bevy::prelude::*;
use bevy_wobble::tools::export::Vertices;
use nalgebra::DMatrix;

use super::Limits;

/// The components are found from about this many of the vertices, and then fitted to them all.
const SAMPLED_VERTICES: usize = 1500;

pub(super) struct Morphs {
    pub base: Vertices,
    pub targets: Vec<Vertices>,
    /// For each frame and target, from 0 to 1, as some engines clamp them to that, unless they are paired.
    pub weights: Vec<Vec<f32>>,
    /// The farthest that a vertex is from where it should be, and from its mean place.
    pub error: f32,
    pub motion: f32,
}

fn add(sum: &mut [Vec3], other: &[Vec3], weight: f32) {
    sum.iter_mut().zip(other).for_each(|(own, other)| *own += *other * weight);
}

/// The weighted sum of how each frame differs from `origin`.
fn blend<'a>(
    frames: impl Iterator<Item = &'a [Vec3]>,
    weights: &[f32],
    origin: &[Vec3],
) -> Vec<Vec3> {
    let mut sum = vec![Vec3::ZERO; origin.len()];
    for (frame, &weight) in frames.zip(weights) {
        let offsets = frame.iter().zip(origin).map(|(own, origin)| own - origin);
        sum.iter_mut().zip(offsets).for_each(|(sum, offset)| *sum += offset * weight);
    }
    sum
}

impl Morphs {
    pub fn fit(frames: &[&Vertices], limits: Limits) -> Self {
        let blend = |weights: &[f32], origin: &Vertices| Vertices {
            positions: blend(frames.iter().map(|it| &it.positions[..]), weights, &origin.positions),
            normals: blend(frames.iter().map(|it| &it.normals[..]), weights, &origin.normals),
            scale: frames.iter().map(|frame| frame.scale).fold(0.0, f32::max),
        };
        let shift = |shape: &mut Vertices, by: &Vertices, weight: f32| {
            add(&mut shape.positions, &by.positions, weight);
            add(&mut shape.normals, &by.normals, weight);
        };
        // Measured from a frame, a vertex that never moves keeps its place exactly.
        let mut mean = blend(&vec![1.0 / frames.len() as f32; frames.len()], frames[0]);
        shift(&mut mean, frames[0], 1.0);
        let mut left: Vec<Vec<Vec3>> = frames.iter().map(|frame| frame.positions.clone()).collect();
        left.iter_mut().for_each(|frame| add(frame, &mean.positions, -1.0));
        let farthest = |left: &[Vec<Vec3>]| {
            left.iter().flatten().map(|offset| offset.length_squared()).fold(0.0, f32::max).sqrt()
        };
        let motion = farthest(&left);

        let (mut base, mut targets, mut weights, mut error) =
            (mean.clone(), Vec::new(), vec![Vec::new(); frames.len()], motion);
        for rhythm in rhythms(&left).into_iter().take(limits.targets) {
            let (least, most) =
                rhythm.iter().fold((f32::MAX, f32::MIN), |(least, most), &weight| {
                    (least.min(weight), most.max(weight))
                });
            // A tenth of the bound is left for blending between frames.
            if error <= 0.9 * limits.error * motion || most - least < 1e-6 {
                break;
            }
            let mut shape = blend(&rhythm, &mean);
            for ((frame, weights), &weight) in left.iter_mut().zip(&mut weights).zip(&rhythm) {
                add(frame, &shape.positions, -weight);
                weights.push((weight - least) / (most - least));
            }
            shift(&mut base, &shape, least);
            shape.positions.iter_mut().chain(&mut shape.normals).for_each(|it| *it *= most - least);
            targets.push(shape);
            error = farthest(&left);
        }
        // glTF wants unit normals in the base. Scaling each with its offsets changes no direction.
        for (vertex, normal) in base.normals.iter_mut().enumerate() {
            let (unit, length) = normal.normalize_and_length();
            *normal = unit;
            targets.iter_mut().for_each(|target| target.normals[vertex] /= length.max(1e-3));
        }
        let morphs = Self { base, targets, weights, error, motion };
        if limits.unit_normals { morphs.paired() } else { morphs }
    }

    /// The same motion, with each target as the difference of two whose normals are unit vectors.
    fn paired(mut self) -> Self {
        let mut factors = Vec::new();
        for target in std::mem::take(&mut self.targets) {
            // Two unit vectors are at most 2 apart.
            let factor = target.normals.iter().map(|own| 0.5 * own.length()).fold(1.0, f32::max);
            for side in [1.0, -1.0] {
                let normals =
                    target.normals.iter().zip(&self.base.normals).map(|(&offset, &base)| {
                        let (half, along) = (0.5 * offset / factor, offset.normalize_or_zero());
                        let aside = along.normalize_or(Vec3::X).any_orthonormal_vector();
                        let across = (base - along * base.dot(along)).normalize_or(aside);
                        across * (1.0 - half.length_squared()).max(0.0).sqrt() + side * half - base
                    });
                let positions = target.positions.iter().map(|&own| own * (0.5 * side / factor));
                self.targets.push(Vertices {
                    positions: positions.collect(),
                    normals: normals.collect(),
                    scale: target.scale,
                });
            }
            factors.push(factor);
        }
        for frame in &mut self.weights {
            *frame = frame
                .iter()
                .zip(&factors)
                .flat_map(|(weight, factor)| [weight * factor, -weight * factor])
                .collect();
        }
        self
    }
}

/// The unit weights over time of each component, the strongest first.
fn rhythms(frames: &[Vec<Vec3>]) -> Vec<Vec<f32>> {
    let count = frames[0].len();
    let moves =
        |&vertex: &usize| frames.iter().step_by(3).any(|frame| frame[vertex].length() > 1e-7);
    let moving: Vec<usize> = (0..count).filter(moves).collect();
    let step = moving.len().div_ceil(SAMPLED_VERTICES).max(1) | 1;
    let sampled: Vec<Vec<Vec3>> = frames
        .iter()
        .map(|frame| moving.iter().step_by(step).map(|&vertex| frame[vertex]).collect())
        .collect();
    let likeness = |a: usize, b: usize| {
        sampled[a].iter().zip(&sampled[b]).map(|(a, b)| f64::from(a.dot(*b))).sum::<f64>()
    };
    // Only the lower triangle is read.
    let gram = DMatrix::from_fn(frames.len(), frames.len(), |row, column| {
        if row < column { 0.0 } else { likeness(row, column) }
    });
    let eigen = gram.symmetric_eigen();
    let mut order: Vec<usize> = (0..frames.len()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    order
        .into_iter()
        .map(|index| eigen.eigenvectors.column(index).iter().map(|&weight| weight as f32).collect())
        .collect()
}
