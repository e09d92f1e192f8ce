//! Things that float on a liquid.

use glam::{Affine3A, Mat3, Quat, Vec3};
use wobble_core::internal::Plane;

use super::sinking::Sinking;
use super::{Buoy, LiquidState};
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
    /// Only if it has a density.
    sinking: Option<Sinking>,
}

impl Drift {
    /// The volume that it takes up in the liquid, in m³.
    pub(crate) fn displaced(&self) -> f32 {
        self.sinking.map_or(0.0, |sinking| sinking.displaced)
    }

    /// How fast it is going down, in m/s.
    pub(crate) fn falling(&self) -> f32 {
        self.sinking.map_or(0.0, |sinking| -sinking.speed)
    }

    pub(crate) fn step(
        &mut self,
        state: &LiquidState,
        own: &Affine3A,
        (radius, buoy): (f32, Option<&Buoy>),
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
        let mut place = state.pose.transform_point3(position);
        let buoy = buoy.filter(|buoy| {
            buoy.density.is_normal()
                && buoy.density > 0.0
                && position.is_finite()
                && own.is_finite()
        });
        self.sinking = buoy.map(|buoy| {
            let start = Sinking {
                height: state.surface.height(own.translation.into()),
                ..Sinking::default()
            };
            let mut sinking =
                self.sinking.filter(|it| (it.height + it.speed).is_finite()).unwrap_or(start);
            sinking.step(state, (buoy, Mat3::from(own.matrix3) * scale), position, dt);
            let wave = waves_under(state, position, radius).0;
            place += state.slosh.up() * (sinking.height + wave - state.surface.height(position));
            // Under the surface, it slides down a wall that slopes.
            let (outward, beyond) =
                state.vessel().field().sample(super::to_local(&state.pose(), place));
            let aside =
                outward.reject_from(state.surface.normal) * (beyond + radius / scale).max(0.0);
            self.position = Some(
                position
                    - aside
                        * f32::from(sinking.height < 0.0 && beyond < state.vessel().field().cell()),
            );
            sinking
        });
        Affine3A::from_scale_rotation_translation(Vec3::splat(scale), upright, place)
            * Affine3A::from_mat3(own.matrix3.into())
    }
}

/// The waves' height and slope under a float, which rides over those that are shorter than it is.
fn waves_under(state: &LiquidState, point: Vec3, radius: f32) -> (f32, Vec3) {
    state.waves().map_or((0.0, Vec3::ZERO), |waves| {
        let (middle, reach) =
            (state.linear() * point, (1.5 * radius).max(waves.spacing().max_element()));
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
            // The field takes the mouth for a wall too.
            let is_mouth = state.is_open() && outward.dot(state.surface.normal.normalize()) > 0.9;
            point -= outward * (distance + radius).max(0.0) * f32::from(!is_mouth);
        }
    }
    point
}
