//! The swing of a liquid's surface: a damped oscillator about effective gravity.

use std::f32::consts::TAU;

use glam::{Mat3, Vec3};

use crate::geometry::approach;
use crate::motion::Movement;
use crate::spring::{SpringStep, cos_and_sinc};
use crate::vessel::Vessel;

/// The first mode's wavenumber times the surface's standard deviation: exact for a cylinder.
const MODE: f32 = 0.9206;
/// The widest swing, in radians. A real wave breaks about here.
const WIDEST_SWING: f32 = 0.7;
/// Acceleration that lasts longer than this, in seconds, counts as gravity.
const SETTLING: f32 = 0.3;
/// Share of gravity that still steadies the surface in free fall.
const LEAST_GRAVITY: f32 = 0.05;
/// Share of a change in the vessel's spin that its walls pass to the surface.
const WALL_DRAG: f32 = 0.35;
/// Seconds in which agitation, and a swirl, fall to 1/e.
const CALMING: f32 = 1.2;
const SWIRL_LAG: f32 = 0.7;
/// The swing is exact for any step, but its rest direction moves meanwhile.
const STEPS_PER_SECOND: f32 = 100.0;

/// How a surface swings along each of its two principal axes.
#[derive(Clone, Copy, Debug)]
pub struct Modes {
    /// The surface's long axis, in the world.
    pub axis: Vec3,
    /// ω²/g along that axis and across it, in 1/m.
    pub stiffness: [f32; 2],
    /// The surface's standard deviation along it and across it, in metres.
    pub spread: [f32; 2],
}

impl Modes {
    /// ω² = g·k·tanh(k·h), for a vessel that `linear` maps into the world, where `up` is a unit vector.
    pub fn of(vessel: &Vessel, linear: Mat3, up: Vec3, fill: f32) -> Self {
        let normal = linear.transpose() * up;
        let section = vessel.section(normal, fill);
        // Volume over area, both in the world; the map's determinant cancels.
        let depth =
            vessel.solid().volume * fill.max(0.003) * normal.length() / section.area.max(1e-30);

        let covariance = linear * section.covariance * linear.transpose();
        let (u, v) = up.any_orthonormal_pair();
        let (uu, uv, vv) = (u.dot(covariance * u), u.dot(covariance * v), v.dot(covariance * v));
        let (mean, swing) = ((uu + vv) * 0.5, ((uu - vv) * 0.5).hypot(uv));
        let (sin, cos) = (0.5 * (2.0 * uv).atan2(uu - vv)).sin_cos();
        let least = (linear * vessel.bounds().extent()).length() * 1e-3;
        let spread =
            [mean + swing, mean - swing].map(|variance| variance.max(0.0).sqrt().max(least));
        let stiffness = spread.map(|spread| MODE / spread * (MODE / spread * depth).tanh());
        Self { axis: u * cos + v * sin, stiffness, spread }
    }

    /// The frequency along each axis, in hertz.
    pub fn frequencies(&self, gravity: f32) -> [f32; 2] {
        self.stiffness.map(|stiffness| (stiffness * gravity).sqrt() / TAU)
    }
}

/// What an artist can set.
#[derive(Clone, Copy, Debug)]
pub struct SloshSettings {
    /// In hertz, in place of the vessel's own.
    pub frequency: Option<f32>,
    /// As a ratio of critical damping.
    pub damping: f32,
    /// How strongly moving excites the surface; 1 is physical.
    pub move_gain: f32,
    /// How strongly turning excites it.
    pub turn_gain: f32,
    /// The slope that a steady metre a second holds the surface at.
    pub lean: f32,
}

/// The state of one liquid's surface.
#[derive(Clone, Debug)]
pub struct Slosh {
    normal: Vec3,
    rate: Vec3,
    /// The push of the vessel on the liquid, smoothed, and its direction.
    steady: Vec3,
    up: Vec3,
    swing: f32,
    agitation: f32,
    swirl: f32,
}

impl Slosh {
    /// At rest under `gravity`.
    pub fn at_rest(gravity: Vec3) -> Self {
        let up = (-gravity).normalize_or(Vec3::Y);
        Self {
            normal: up,
            rate: Vec3::ZERO,
            steady: -gravity,
            up,
            swing: 0.0,
            agitation: 0.0,
            swirl: 0.0,
        }
    }

    /// The surface's unit normal, pointing into the air.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// The normal that the surface swings about.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// The amplitude of the swing, from 0 at rest to 1 at its widest.
    pub fn swing(&self) -> f32 {
        self.swing / WIDEST_SWING
    }

    /// How churned the liquid is, from 0 to 1.
    pub fn agitation(&self) -> f32 {
        self.agitation
    }

    /// How fast the liquid turns about its normal, in radians a second.
    pub fn swirl(&self) -> f32 {
        self.swirl
    }

    /// Whether no motion is left that an eye could see, under `gravity`.
    pub fn is_calm(&self, gravity: Vec3) -> bool {
        self.swing < 2e-4
            && self.agitation < 2e-3
            && self.swirl.abs() < 2e-3
            && (self.steady + gravity).length_squared() <= 1e-8 * gravity.length_squared().max(1.0)
    }

    /// Churns the liquid, as a stream that lands in it does.
    pub fn stir(&mut self, amount: f32) {
        self.agitation += (1.0 - self.agitation) * approach(amount, 1.0);
    }

    /// Advances by `dt` seconds, over which the vessel made `movement`.
    pub fn step(
        &mut self,
        movement: Movement,
        gravity: Vec3,
        modes: Modes,
        settings: SloshSettings,
        dt: f32,
    ) {
        if dt <= 0.0 {
            return;
        }
        let weight = gravity.length().max(0.1);
        let stiffness =
            settings.frequency.map_or(modes.stiffness, |hertz| [(TAU * hertz).powi(2) / weight; 2]);
        let lean = movement.velocity.reject_from_normalized(self.up) * settings.lean * weight;
        let push = movement.kick / dt * settings.move_gain + lean - gravity;
        self.rate += movement.twist.cross(self.normal) * WALL_DRAG * settings.turn_gain;
        self.swirl += (movement.spin.dot(self.normal) * settings.turn_gain - self.swirl)
            * approach(dt, SWIRL_LAG);

        let steps = (dt * STEPS_PER_SECOND).ceil().min(8.0);
        for _ in 0..steps as u32 {
            self.swing_once(push, weight, modes.axis, stiffness, settings.damping, dt / steps);
        }
        if !(self.normal.is_finite()
            && self.rate.is_finite()
            && (self.swirl + self.agitation).is_finite())
        {
            *self = Self::at_rest(gravity);
        }
    }

    /// The steady part of `push` sets the rest direction, and what is left drives a linear
    /// oscillator. A jolt then has one effect, however few or many frames it is spread over.
    fn swing_once(
        &mut self,
        push: Vec3,
        weight: f32,
        axis: Vec3,
        stiffness: [f32; 2],
        damping: f32,
        dt: f32,
    ) {
        self.steady += (push - self.steady) * approach(dt, SETTLING);
        self.up = (self.steady + self.up * weight * 0.01).normalize_or(self.up);
        let gravity = self.steady.length().max(weight * LEAST_GRAVITY);
        let jolt = push - self.steady;

        let along = (axis.reject_from_normalized(self.up).try_normalize())
            .unwrap_or_else(|| self.up.any_orthonormal_vector());
        let tilt = tilt_from(self.up, self.normal);
        let (mut new_tilt, mut new_rate, mut energy) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        for (axis, stiffness) in [along, self.up.cross(along)].into_iter().zip(stiffness) {
            let omega = (stiffness * gravity).sqrt().max(1e-3);
            let step = SpringStep::new(omega, damping * (stiffness * weight).sqrt(), dt);
            let (angle, rate) =
                step.apply(tilt.dot(axis), self.rate.dot(axis), jolt.dot(axis) / gravity);
            new_tilt += axis * angle;
            new_rate += axis * rate;
            energy += angle * angle + (rate / omega).powi(2);
        }
        let kept = (WIDEST_SWING / energy.sqrt()).min(1.0);
        let (cos, sinc) = cos_and_sinc(new_tilt.length_squared() * kept * kept);
        self.normal = self.up * cos + new_tilt * (kept * sinc);
        self.rate = new_rate * kept;
        self.swing = energy.sqrt() * kept;

        let churn =
            1.2 * (jolt.length() / weight - 0.4).max(0.0) + 3.0 * (self.swing - 0.25).max(0.0);
        let settle = churn + 1.0 / CALMING;
        self.agitation += (churn / settle - self.agitation) * approach(dt, 1.0 / settle);
    }
}

/// The way that `normal` leans from `up`, as long as the angle between them.
#[inline]
fn tilt_from(up: Vec3, normal: Vec3) -> Vec3 {
    let cosine = normal.dot(up);
    let aside = normal - up * cosine;
    // Most swings are small, and there the series of asin(x)/x is exact to rounding, and far quicker.
    match aside.length_squared() {
        x @ ..0.04 if cosine > 0.0 => {
            aside * ((1.0 + x / 6.0) + x * x * (3.0 / 40.0 + x * (5.0 / 112.0)))
        }
        square => aside.normalize_or_zero() * square.sqrt().atan2(cosine),
    }
}
