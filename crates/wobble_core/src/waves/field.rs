//! Waves as a grid of heights, which is what is drawn, poured over a lip, and reported.

use std::f32::consts::PI;

use glam::{Mat3, UVec2, Vec2, Vec3};

use super::modes::{MOST_HALF_WAVES, ModeSet, cosines};
use super::outline::Patch;
use crate::geometry::Plane;
use crate::vessel::Vessel;

/// Heights above a liquid's mean plane, in metres. Points are in the world's axes, from the vessel's origin.
#[derive(Clone, Debug)]
pub struct HeightField {
    /// What the grid covers. Beyond it, the heights at its edge go on.
    pub patch: Patch,
    /// Nodes along each side.
    pub nodes: UVec2,
    /// In rows along the first side.
    pub heights: Vec<f32>,
}

/// From 0 for liquid that is deep beside its width, to 1.
pub(super) fn shallowness(depth: f32, patch: Patch) -> f32 {
    1.0 - (PI * depth / patch.size.max_element()).tanh().powi(2)
}

impl HeightField {
    /// No field has more.
    pub const MOST_NODES: usize = 1600;

    /// The sum of a set's terms in these amounts.
    pub(super) fn of(set: &ModeSet, amounts: &[f32], patch: Patch) -> Self {
        let columns = (40.0 * (patch.size.x / patch.size.y).sqrt()).clamp(16.0, 100.0) as usize;
        let rows = Self::MOST_NODES / columns;
        let waves = |count: usize| {
            (0..count)
                .map(move |at| cosines::<{ MOST_HALF_WAVES + 1 }>(at as f32 / (count - 1) as f32))
        };
        // A row's profile for each number of half waves across it, and then each row from those.
        let most = set.terms.iter().map(|term| term[1]).max().unwrap_or(0);
        let mut profiles = vec![0.0; (most + 1) * columns];
        for (column, wave) in waves(columns).enumerate() {
            for (&[m, n], amount) in set.terms.iter().zip(amounts) {
                profiles[n * columns + column] += amount * wave[m];
            }
        }
        let mut heights = vec![0.0; rows * columns];
        for (row, wave) in heights.chunks_mut(columns).zip(waves(rows)) {
            for (profile, wave) in profiles.chunks(columns).zip(wave) {
                row.iter_mut().zip(profile).for_each(|(height, own)| *height += own * wave);
            }
        }
        // Liquid may reach outside the outline as the plane tilts. There, modes can be of any height.
        if set.cover < 0.99 {
            let place = |node: usize| {
                Vec2::new(
                    (node % columns) as f32 / columns as f32,
                    (node / columns) as f32 / rows as f32,
                )
            };
            let within =
                heights.iter().enumerate().filter(|(node, _)| set.likeness.covers(place(*node)));
            let most = 1.1 * within.fold(0.0, |most: f32, (_, height)| most.max(height.abs()));
            heights.iter_mut().for_each(|height| *height = height.max(-most).min(most));
        }
        Self { patch, nodes: UVec2::new(columns as u32, rows as u32), heights }
    }

    /// The metres between nodes.
    pub fn spacing(&self) -> Vec2 {
        self.patch.size / (self.nodes - 1).as_vec2()
    }

    /// The height over or under a point.
    pub fn at(&self, point: Vec3) -> f32 {
        let last = (self.nodes - 1).as_vec2();
        let at = (self.patch.place_of(point) * last).max(Vec2::ZERO).min(last);
        let low = at.as_uvec2().min(self.nodes - 2);
        let (part, first) = (at - low.as_vec2(), (low.y * self.nodes.x + low.x) as usize);
        let along =
            |at: usize| self.heights[at] + (self.heights[at + 1] - self.heights[at]) * part.x;
        along(first) + (along(first + self.nodes.x as usize) - along(first)) * part.y
    }

    /// Each node's height, and its slope along each side.
    pub fn with_slopes(&self) -> impl Iterator<Item = (f32, Vec2)> + '_ {
        let ([columns, rows], spacing) =
            (self.nodes.to_array().map(|it| it as usize), self.spacing());
        (0..rows).flat_map(move |row| {
            (0..columns).map(move |column| {
                let height = |row: usize, column: usize| self.heights[row * columns + column];
                let (left, right) = (column.max(1) - 1, (column + 1).min(columns - 1));
                let (back, front) = (row.max(1) - 1, (row + 1).min(rows - 1));
                let rise = Vec2::new(
                    (height(row, right) - height(row, left)) / (right - left) as f32,
                    (height(front, column) - height(back, column)) / (front - back) as f32,
                );
                (height(row, column), rise / spacing)
            })
        })
    }

    /// Raises crests and flattens troughs, as in a real wave whose height is a fair share of the
    /// depth: there it is the root of the depth that is a sum of modes. `slope` is the plane's own.
    pub(super) fn sharpen(&mut self, slope: Vec2, depth: f32) {
        let shallowness = shallowness(depth, self.patch);
        let (columns, spacing, size) = (self.nodes.x as usize, self.spacing(), self.patch.size);
        let plane = |node: usize| {
            slope.dot(
                Vec2::new((node % columns) as f32, (node / columns) as f32) * spacing - 0.5 * size,
            )
        };
        let (planes, mut raised) = (Vec::from_iter((0..self.heights.len()).map(plane)), 0.0);
        for (height, plane) in self.heights.iter_mut().zip(&planes) {
            let linear = (*height + plane).max(-2.0 * depth);
            let whole = linear + shallowness * linear.min(depth).powi(2) / (4.0 * depth);
            raised += whole - *height - plane;
            *height = whole;
        }
        // What the crests gain comes from everywhere, as much as there is to give.
        let kept = depth / (depth + raised / planes.len() as f32);
        for (height, plane) in self.heights.iter_mut().zip(&planes) {
            *height = *height * kept + depth * (kept - 1.0) - plane;
        }
    }

    /// Moves every height alike, until there is as much of the cavity under them as under `plane`.
    /// Modes alone keep the volume only between upright walls, and clear of the floor and the lid.
    pub(super) fn keep_volume(&mut self, vessel: &Vessel, linear: Mat3, plane: Plane) {
        let tallest = self.heights.iter().fold(0.0, |most: f32, height| most.max(height.abs()));
        let blur = vessel.sample_radius(linear);
        let under = |height: f32| (0.5 - 0.5 * height / blur).clamp(0.0, 1.0);
        let (mut wanted, mut heights) = (0.0, Vec::new());
        for &sample in vessel.samples() {
            let height = plane.height(sample);
            if height.abs() < 2.0 * tallest + blur {
                wanted += under(height);
                heights.push(height - self.at(linear * sample));
            }
        }
        let mut shift = 0.0;
        for _ in 0..4 {
            let found: f32 = heights.iter().map(|height| under(height - shift)).sum();
            let cut = heights.iter().filter(|&height| (height - shift).abs() < blur).count();
            shift += (wanted - found) * 2.0 * blur / cut.max(8) as f32;
        }
        self.heights.iter_mut().for_each(|height| *height += shift.clamp(-tallest, tallest));
    }
}
