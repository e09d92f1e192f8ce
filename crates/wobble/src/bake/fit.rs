//! Finds the fewest morph targets that play a run of frames, by principal components.

use bevy::prelude::*;
use nalgebra::DMatrix;

use super::Limits;

/// The components are found from about this many of the vertices, and then fitted to them all.
const SAMPLED_VERTICES: usize = 1500;

#[derive(Clone)]
pub(super) struct Frame {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

impl Frame {
    fn add(&mut self, other: &Frame, weight: f32) {
        let pairs = self
            .positions
            .iter_mut()
            .zip(&other.positions)
            .chain(self.normals.iter_mut().zip(&other.normals));
        pairs.for_each(|(own, other)| *own += *other * weight);
    }

    fn blend(frames: &[Frame], weights: impl IntoIterator<Item = f32>) -> Self {
        let zeros = vec![Vec3::ZERO; frames[0].positions.len()];
        let mut sum = Self { positions: zeros.clone(), normals: zeros };
        frames.iter().zip(weights).for_each(|(frame, weight)| sum.add(frame, weight));
        sum
    }
}

pub(super) struct Morphs {
    pub base: Frame,
    pub targets: Vec<Frame>,
    /// For each frame and target, from 0 to 1, as some engines clamp them to that.
    pub weights: Vec<Vec<f32>>,
    /// The farthest that a vertex is from where it should be, and from its mean place.
    pub error: f32,
    pub motion: f32,
}

impl Morphs {
    pub fn fit(frames: &[Frame], limits: Limits) -> Self {
        let mut base = Frame::blend(frames, std::iter::repeat(1.0 / frames.len() as f32));
        let mut left = frames.to_vec();
        left.iter_mut().for_each(|frame| frame.add(&base, -1.0));
        let farthest = |left: &[Frame]| {
            left.iter()
                .flat_map(|frame| &frame.positions)
                .map(|p| p.length_squared())
                .fold(0.0, f32::max)
                .sqrt()
        };
        let motion = farthest(&left);

        let (mut targets, mut weights, mut error) =
            (Vec::new(), vec![Vec::new(); frames.len()], motion);
        for rhythm in rhythms(&left).into_iter().take(limits.targets) {
            let (least, most) =
                rhythm.iter().fold((f32::MAX, f32::MIN), |(least, most), &weight| {
                    (least.min(weight), most.max(weight))
                });
            // A tenth of the bound is left for blending between frames.
            if error <= 0.9 * limits.error * motion || most - least < 1e-6 {
                break;
            }
            let shape = Frame::blend(&left, rhythm.iter().copied());
            for ((frame, weights), &weight) in left.iter_mut().zip(&mut weights).zip(&rhythm) {
                frame.add(&shape, -weight);
                weights.push((weight - least) / (most - least));
            }
            base.add(&shape, least);
            targets.push(Frame::blend(&[shape], [most - least]));
            error = farthest(&left);
        }
        // glTF wants unit normals in the base. Scaling each with its offsets changes no direction.
        for (vertex, normal) in base.normals.iter_mut().enumerate() {
            let (unit, length) = normal.normalize_and_length();
            *normal = unit;
            targets.iter_mut().for_each(|target| target.normals[vertex] /= length.max(1e-3));
        }
        Self { base, targets, weights, error, motion }
    }
}

/// The unit weights over time of each component, the strongest first.
fn rhythms(frames: &[Frame]) -> Vec<Vec<f32>> {
    let count = frames[0].positions.len();
    let moves = |&vertex: &usize| {
        frames.iter().step_by(3).any(|frame| frame.positions[vertex].length() > 1e-7)
    };
    let moving: Vec<usize> = (0..count).filter(moves).collect();
    let step = moving.len().div_ceil(SAMPLED_VERTICES).max(1) | 1;
    let sampled: Vec<Vec<Vec3>> = frames
        .iter()
        .map(|frame| moving.iter().step_by(step).map(|&vertex| frame.positions[vertex]).collect())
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
