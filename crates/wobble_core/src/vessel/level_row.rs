//! The share of a cavity that is below each of a row of parallel planes.

use glam::{DVec4, Vec3, Vec3A, Vec3Swizzles};

use crate::mesh::TriMesh;

/// A row has the fewest of these steps that keep it within `STEP_ERROR`.
const STEPS: [usize; 3] = [128, 384, 1536];
const STEP_ERROR: f32 = 0.001;
pub(super) const GUESSES: usize = 24;
pub(super) const FULL: f32 = u16::MAX as f32;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Row {
    pub normal: Vec3,
    pub lowest: f32,
    pub steps_per_offset: f32,
    /// The offsets of evenly spaced shares.
    pub guesses: [f32; GUESSES + 1],
    pub shares: Box<[u16]>,
}

impl Row {
    pub fn new(cavity: &TriMesh, areas: &[Vec3], center: Vec3, normal: Vec3) -> Self {
        // A straight line across a corner is off by up to a quarter of the change of slope.
        let is_smooth = |row: &Self| {
            let mut bends = row
                .shares
                .windows(3)
                .map(|it| i32::from(it[0]) - 2 * i32::from(it[1]) + i32::from(it[2]));
            bends.all(|bend| 0.2 * (bend.abs() as f32) < STEP_ERROR * FULL)
        };
        let with = |steps: usize| Self::with_steps(cavity, areas, center, normal, steps);
        STEPS[..2]
            .iter()
            .map(|&steps| with(steps))
            .find(is_smooth)
            .unwrap_or_else(|| with(STEPS[2]))
    }

    /// The volume below a level is the sum, over triangles, of projected area times mean depth.
    /// That is a cubic between a triangle's corners, so each triangle only notes where cubics
    /// start and stop, and one running sum gives every level.
    fn with_steps(
        cavity: &TriMesh,
        areas: &[Vec3],
        center: Vec3,
        normal: Vec3,
        steps: usize,
    ) -> Self {
        let mut heights: Vec<f32> =
            cavity.positions.iter().map(|&p| normal.dot(p - center)).collect();
        let lowest = heights.iter().copied().fold(f32::MAX, f32::min);
        let steps_per_offset =
            steps as f32 / (heights.iter().copied().fold(f32::MIN, f32::max) - lowest);
        heights.iter_mut().for_each(|height| *height = (*height - lowest) * steps_per_offset);

        let mut changes = vec![DVec4::ZERO; steps + 2];
        let after = |height: f64| (height as i32 as usize).min(steps) + 1;
        let cubic =
            |root: f64| DVec4::new(-root * root * root, 3.0 * root * root, -3.0 * root, 1.0);
        for (&[a, b, c], area) in cavity.triangles.iter().zip(areas) {
            let own = Vec3A::new(heights[a as usize], heights[b as usize], heights[c as usize]);
            let middle = f64::from(own.min(own.yzx()).max_element());
            let (low, high) = (f64::from(own.min_element()), f64::from(own.max_element()));
            let weight = -f64::from(area.dot(normal));
            changes[after(middle)] +=
                DVec4::new(-(low + middle + high) / 3.0, 1.0, 0.0, 0.0) * weight;
            for (from, to, root, sign) in [(low, middle, low, 1.0), (middle, high, high, -1.0)] {
                if after(from) < after(to) && to - from > 1e-3 {
                    let piece = cubic(root) * (sign * weight / (3.0 * (to - from) * (high - low)));
                    changes[after(from)] += piece;
                    changes[after(to)] -= piece;
                }
            }
        }
        let mut sum = DVec4::ZERO;
        let volumes = (0..=steps).map(|step| {
            sum += changes[step];
            let level = step as f64;
            sum.x + level * (sum.y + level * (sum.z + level * sum.w))
        });
        let (volumes, mut most) = (Vec::from_iter(volumes), 0);
        let per_volume = f64::from(FULL) / volumes[steps];
        let shares = volumes.iter().map(|volume| {
            most = most.max((volume * per_volume + 0.5) as u16);
            most
        });
        let shares: Box<[u16]> = shares.collect();
        let guesses = std::array::from_fn(|index| {
            let wanted = FULL * index as f32 / GUESSES as f32;
            let step = shares.partition_point(|&share| f32::from(share) < wanted).clamp(1, steps);
            let (low, high) = (f32::from(shares[step - 1]), f32::from(shares[step]));
            lowest + (step as f32 - (high - wanted) / (high - low).max(1.0)) / steps_per_offset
        });
        Self { normal, lowest, steps_per_offset, guesses, shares }
    }
}
