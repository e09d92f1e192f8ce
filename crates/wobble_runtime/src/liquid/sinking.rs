//! How deep a thing with a density lies in a liquid, by Archimedes' principle.

use glam::{Mat3, Vec3};

use super::LiquidState;
use crate::surroundings::ObstacleShape;

/// The share of its speed that a thing loses in a second, in water.
const DRAG: f32 = 9.0;
const LONGEST_STEP: f32 = 1.0 / 240.0;

/// A floating thing's shape and weight.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Buoy {
    /// In its own space.
    pub shape: ObstacleShape,
    /// In kg/m³.
    pub density: f32,
}

impl Buoy {
    /// One of this shape and density.
    pub fn new(shape: ObstacleShape, density: f32) -> Self {
        Self { shape, density }
    }
}

/// Along the way up, in metres from the surface.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sinking {
    pub height: f32,
    pub speed: f32,
    /// In m³.
    pub displaced: f32,
}

impl Sinking {
    /// `above` is the point of the surface that it is under, in the vessel's space. `linear` maps the buoy's
    /// space to metres, with Y up.
    pub fn step(
        &mut self,
        state: &LiquidState,
        (buoy, linear): (&Buoy, Mat3),
        above: Vec3,
        dt: f32,
    ) {
        let (bulk, bounds) = (buoy.shape.0.bulk(), buoy.shape.0.bounds());
        let heights = Vec::from_iter(bulk.points.iter().map(|&point| linear.row(1).dot(point)));
        let corners = bounds.corners(glam::Affine3A::from_mat3(linear));
        let (foot, head) = corners
            .iter()
            .fold((0.0f32, 0.0f32), |(low, high), at| (low.min(at.y), high.max(at.y)));
        let (floor, blur) = (-depth_under(state, above) - foot, 0.05 * (head - foot) + 1e-6);
        let contents = &state.holding.contents;
        // The height of each layer's top, and how much denser it is than what lies on it.
        let (mut steps, mut below, mut over) = (Vec::new(), 1.0, 0.0);
        for &(layer, share) in contents.blend.drawn.iter().rev().filter(|_| contents.amount > 0.0) {
            let top =
                state.vessel().level(state.surface.normal, state.level() * below as f32).offset;
            let density = layer.density
                + (contents.blend.whole.density - layer.density) * state.holding.cloud;
            steps.push((
                top - state.surface.offset,
                density - std::mem::replace(&mut over, density),
            ));
            below -= share;
        }
        let under = |origin: f32, top: f32| {
            let wet: f32 = heights
                .iter()
                .map(|own| (0.5 + 0.5 * (top - origin - own) / blur).clamp(0.0, 1.0))
                .sum();
            wet / heights.len().max(1) as f32
        };
        let (count, drag) =
            ((dt / LONGEST_STEP).ceil(), DRAG * (1.0 + 8.0 * contents.blend.whole.thickness));
        for _ in 0..count as u32 {
            let lift: f32 =
                steps.iter().map(|&(top, density)| density * under(self.height, top)).sum();
            let (wet, span) = (under(self.height, 0.0), dt / count);
            // It has to move some of the liquid along with it.
            let inertia = buoy.density + 0.5 * lift;
            self.speed += state.slosh.weight() * (lift - buoy.density) / inertia * span;
            self.speed /= 1.0 + (drag * wet.sqrt() + 30.0 * wet * self.speed.abs()) * span;
            self.height += self.speed * span;
            if self.height < floor {
                (self.height, self.speed) = (floor, 0.0);
            }
        }
        self.displaced = under(self.height, 0.0)
            * bulk.volume
            * linear.determinant().abs()
            * f32::from(contents.amount > 0.0);
    }
}

/// In metres, from a point of the cavity straight down to its floor.
fn depth_under(state: &LiquidState, point: Vec3) -> f32 {
    let (field, down) = (state.vessel().field(), state.linear().inverse() * -state.slosh.up());
    let mut depth = 0.0;
    for _ in 0..64 {
        let (outward, beyond) = field.sample(point + down * depth);
        // The field takes the mouth for a wall too.
        let is_floor = outward.dot(down) > 0.0;
        if is_floor && beyond > -0.02 * field.cell() {
            return depth - beyond / down.length();
        }
        depth += (-beyond).max(if is_floor { 0.0 } else { field.cell() }) / down.length();
    }
    depth
}
