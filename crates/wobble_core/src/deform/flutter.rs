//! The state of one flag: where the wind has swung it, and how fast it flutters.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec2, Vec3, Vec4};

use super::{Cloth, FlagRecord};
use crate::geometry::{approach, scatter};
use crate::smoothstep;
use crate::spring::SpringStep;

/// Ripples run down a flag at about this share of the wind's speed.
const RIPPLE_SPEED: f32 = 0.3;
/// In hertz. Anything faster strobes.
const FASTEST_FLUTTER: f32 = 8.0;
/// The angle of the pleats in a calm, in radians.
const DEEPEST_FOLD: f32 = 1.9;

/// The wind at a place and time. Gusts change its speed by about the share `gusts`, turn it a
/// little about `up`, and drift along with it.
pub fn gusting(velocity: Vec3, gusts: f32, up: Vec3, position: Vec3, seconds: f64) -> Vec3 {
    let place = f64::from(position.dot(Vec3::new(0.23, 0.05, 0.17)));
    let noise = |[slow, middling, fast]: [f64; 3]| {
        let wave = |rate: f64| rough_sine((seconds - place + 7.0) * rate);
        0.5 * wave(slow) + 0.32 * wave(middling) + 0.18 * wave(fast)
    };
    let veer = up.cross(velocity) * (0.4 * gusts * noise([0.47, 1.13, 2.71]));
    velocity * (1.0 + gusts * noise([0.71, 1.67, 3.31])).max(0.0) + veer
}

/// Smooth, and within 0.02 of the sine at a fraction of its cost.
fn rough_sine(radians: f64) -> f32 {
    let turns = radians * (0.5 * std::f64::consts::FRAC_1_PI) - 0.25;
    let zigzag = 4.0 * (((turns - turns as i64 as f64) as f32).abs() - 0.5).abs() - 1.0;
    zigzag * (1.5 - 0.5 * zigzag * zigzag)
}

/// What an artist can set.
#[derive(Clone, Copy, Debug)]
pub struct FlagSettings {
    /// Heavier cloth needs more wind to lift; 1 is a light flag.
    pub weight: f32,
    /// How deep the ripples are; 1 is usual.
    pub flutter: f32,
    /// Whether it may go round its pole for ever. Cloth under a soft mask would wind up.
    pub turns_freely: bool,
}

/// One flag's motion.
#[derive(Clone, Debug)]
pub struct Flutter {
    /// Scales this flag's rates, so that neighbours drift apart.
    character: f32,
    /// The smoothed speed of the air; `None` before the first step.
    airspeed: Option<f32>,
    heading: f32,
    heading_rate: f32,
    droop: f32,
    /// In turns: the two flutters, the folds, and a slow sway.
    phases: Vec4,
}

/// The cloth's rest frame in the world's axes, made square.
struct Frame {
    pin: Vec3,
    span: f32,
    fly: Vec3,
    length: f32,
    side: Vec3,
}

impl Frame {
    fn new(cloth: &Cloth, linear: Mat3) -> Self {
        let (pin, span) = (linear * cloth.pin).normalize_and_length();
        let (fly, length) = (linear * cloth.fly).reject_from_normalized(pin).normalize_and_length();
        let side = fly.cross(pin);
        let side = side * side.dot(linear * cloth.normal).signum();
        Self { pin, span, fly, length: length.max(1e-9), side }
    }

    /// 0 in a calm, and near 1 once the air is fast enough to hold the cloth out.
    fn lift(&self, airspeed: f32, settings: FlagSettings) -> f32 {
        let lifting = 3.5 * settings.weight * self.length.clamp(0.01, 4.0).powf(0.7);
        airspeed * airspeed / (airspeed * airspeed + lifting)
    }

    /// Waves over the cloth's length.
    fn waves(airspeed: f32) -> f32 {
        1.1 + 1.9 * airspeed / (airspeed + 14.0)
    }
}

impl Flutter {
    /// Flags with different seeds move differently.
    pub fn new(seed: u32) -> Self {
        let random = |index: u32| scatter(seed.wrapping_mul(8).wrapping_add(index));
        Self {
            character: 0.88 + 0.24 * random(0),
            airspeed: None,
            heading: 0.0,
            heading_rate: 0.0,
            droop: 0.0,
            phases: Vec4::from_array([1, 2, 3, 4].map(random)),
        }
    }

    /// Advances by `dt` seconds in `air`, the wind less the flag's own velocity. The first step
    /// puts the cloth straight where the air would hold it.
    pub fn step(
        &mut self,
        cloth: &Cloth,
        linear: Mat3,
        air: Vec3,
        gravity: Vec3,
        settings: FlagSettings,
        dt: f32,
    ) {
        let frame = Frame::new(cloth, linear);
        let first = self.airspeed.is_none();
        let airspeed = self.airspeed.get_or_insert(air.length());
        *airspeed += (air.length() - *airspeed) * approach(dt, 0.3);
        let airspeed = *airspeed;

        let (down, lift) = (gravity.normalize_or_zero(), frame.lift(airspeed, settings));
        // Cloth that hangs from a bar must be lifted whole, and spills the wind as it rises.
        let blown = lift * (1.0 - 0.9 * down.reject_from_normalized(frame.pin).length());
        let pull = air.normalize_or_zero() * blown + down * (1.0 - blown);
        let across = Vec2::new(pull.dot(frame.fly), pull.dot(frame.side));
        let toward = across + Vec2::from_angle(self.heading) * 0.01;
        let mut target = self.heading + Vec2::from_angle(self.heading).angle_to(toward);
        if cloth.wall {
            // Wind along a wall still gets behind the cloth.
            target = (across.y + 0.6 * blown).atan2(across.x.abs()).clamp(0.0, 0.9);
        } else if !settings.turns_freely && target.abs() > PI + 0.6 {
            target -= TAU.copysign(target);
        }
        let droop = down.dot(frame.pin) * (1.0 - lift);
        if first {
            (self.heading, self.droop) = (target, droop);
        }
        let omega = ((9.81 + airspeed * airspeed * 0.3) / frame.length).sqrt().min(12.0);
        (self.heading, self.heading_rate) =
            SpringStep::new(omega, 0.6 * omega, dt).apply(self.heading, self.heading_rate, target);
        if settings.turns_freely && self.heading.abs() > PI {
            self.heading -= TAU.copysign(self.heading);
        }
        self.droop += (droop - self.droop) * approach(dt, 1.0 / omega);

        let hertz =
            (RIPPLE_SPEED * airspeed * Frame::waves(airspeed) / frame.length).min(FASTEST_FLUTTER);
        let rates = Vec4::new(1.0, 1.43, 0.31, 0.19) * hertz * self.character;
        self.phases = (self.phases + rates * dt).fract();
    }

    /// The cloth's shape now.
    pub fn record(&self, cloth: &Cloth, linear: Mat3, settings: FlagSettings) -> FlagRecord {
        let frame = Frame::new(cloth, linear);
        let airspeed = self.airspeed.unwrap_or(0.0);
        let (lift, phases) = (frame.lift(airspeed, settings), self.phases * TAU);
        let sway = 0.16 * lift * phases.w.sin();
        let trailing = (-0.22 * self.heading_rate).clamp(-0.9, 0.9);
        let (root, arc) = if cloth.wall {
            (0.0, self.heading.max(0.0) * (1.5 + 2.0 * sway))
        } else {
            (self.heading - 0.5 * sway, trailing + 2.0 * sway)
        };
        // The square root sags the top edge evenly; it is rounded off so that it has a slope at 0.
        let fold = DEEPEST_FOLD * self.droop / (self.droop.abs() + 0.02).sqrt();
        // Pleats stiffen cloth, and ripples that crossed deep ones would stretch it.
        let slope = 0.85 * settings.flutter * smoothstep(0.0, 1.0, lift)
            / (1.0 + 1.35 * fold * fold)
            * if cloth.wall { 0.6 } else { 1.0 };
        FlagRecord {
            corner: (linear * cloth.corner).extend(frame.length),
            pin: frame.pin.extend(frame.span),
            fly: frame.fly.extend(root),
            side: frame.side.extend(arc),
            folds: Vec4::new(fold, 10.0 * self.character, phases.z, f32::from(cloth.wall)),
            flutter: Vec4::new(
                slope,
                TAU * Frame::waves(airspeed) / frame.length,
                phases.x,
                phases.y,
            ),
        }
    }
}
