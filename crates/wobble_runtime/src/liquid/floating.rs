//! Things that float on a liquid.

use glam::{Affine3A, Quat, Vec3};
use wobble_core::internal::Plane;

use super::LiquidState;
use crate::limits::within;
use crate::space::mean_scale;

/// The share of the surface's slope that a float slides down, and how fast it stops, per second.
const SLIDE: f32 = 0.25;
const DRAG: f32 = 3.0;

/// What a floating thing remembers from frame to frame. [`World::float`](crate::World::float) steps it.
#[derive(Clone, Debug, Default)]
pub struct Drift {
    /// In the vessel's space.
    position: Option<Vec3>,
    /// Relative to the vessel, in the world's axes.
    velocity: Vec3,
}

impl Drift {
    pub(crate) fn step(
        &mut self,
        state: &LiquidState,
        own: &Affine3A,
        radius: f32,
        gravity: Vec3,
        dt: f32,
    ) -> Affine3A {
        let (linear, normal, dt) = (state.linear(), state.slosh.normal(), dt.min(0.1));
        let (scale, radius) = (mean_scale(&state.pose()), within(radius, 0.0..=1e6).unwrap_or(0.0));
        let middle = state.middle();
        let start = self.position.unwrap_or(own.translation.into());
        let normal = (normal - waves_under(state, start, radius).1).normalize_or(normal);
        let downhill = -state.slosh.up().reject_from_normalized(normal) * gravity.length() * SLIDE;
        self.velocity = (self.velocity + downhill * dt) * (-DRAG * dt).exp();
        let swirled =
            Quat::from_scaled_axis(normal * state.slosh.swirl() * dt) * (linear * (start - middle));
        let free = middle + linear.inverse() * (swirled + self.velocity * dt);
        let position = keep_inside(state, free, radius);
        if position.is_finite() {
            self.position = Some(position);
        }
        let upright = Quat::from_rotation_arc(Vec3::Y, normal);
        let place = state.pose.transform_point3(position);
        Affine3A::from_scale_rotation_translation(Vec3::splat(scale), upright, place)
            * Affine3A::from_mat3(own.matrix3.into())
    }
}

/// The waves' height and slope under a float, which rides over those that are shorter than it is.
fn waves_under(state: &LiquidState, point: Vec3, radius: f32) -> (f32, Vec3) {
    state.waves().map_or((0.0, Vec3::ZERO), |waves| {
        let (middle, reach) = (state.linear() * point, radius.max(waves.spacing().max_element()));
        let [x, y] = waves.patch.axes;
        let round = [x, y, -x, -y].map(|way| (waves.at(middle + way * reach), way));
        let slope = round.iter().map(|&(height, way)| way * height).sum::<Vec3>() / (2.0 * reach);
        (0.25 * round.iter().map(|side| side.0).sum::<f32>(), slope)
    })
}

/// The place on the surface near `point` that is `metres` from the walls. In a neck or a puddle
/// too small for that, the walls win, and it leaves the surface.
fn keep_inside(state: &LiquidState, mut point: Vec3, metres: f32) -> Vec3 {
    let field = state.vessel().field();
    let radius = (metres / mean_scale(&state.pose())).min(9.0 * field.cell());
    for round in 0..12 {
        if round < 9 {
            let wave = waves_under(state, point, metres).0;
            point = Plane { offset: state.surface.offset + wave, ..state.surface }.project(point);
        }
        let (outward, distance) = field.sample(point);
        if distance > field.cell() {
            point = point.midpoint(state.middle());
        } else {
            point -= outward * (distance + radius).max(0.0);
        }
    }
    point
}
