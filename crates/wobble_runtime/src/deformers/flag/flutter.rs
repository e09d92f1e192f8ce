//! The state of one far flag: where the wind has swung it, and how fast it flutters.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Mat3, Vec2, Vec3, Vec4};
use wobble_core::internal::cloth::{Cloth, Weather};
use wobble_core::internal::{SpringStep, approach, smoothstep};

use super::record::FlagRecord;
use crate::deform::Body;

/// Ripples run down a flag at about this share of the wind's speed.
const RIPPLE_SPEED: f32 = 0.3;
/// In hertz. Anything faster strobes.
const FASTEST_FLUTTER: f32 = 8.0;
/// The angle of the pleats in a calm, in radians.
const DEEPEST_FOLD: f32 = 1.9;

/// A flag's settings, within their ranges.
#[derive(Clone, Copy, Debug)]
pub(super) struct FlagSettings {
    /// Heavier cloth needs more wind to lift; 1 is a light flag.
    pub weight: f32,
    /// How deep the ripples are; 1 is usual.
    pub flutter: f32,
    /// Whether it may go round its pole for ever. Cloth under a soft mask would wind up.
    pub turns_freely: bool,
}

impl FlagSettings {
    pub fn weather(self, air: Vec3, gravity: Vec3) -> Weather {
        Weather { air, gravity, weight: self.weight, flutter: self.flutter }
    }
}

/// One flag's motion.
#[derive(Clone, Debug, Default)]
pub(super) struct Flutter {
    /// Scales this flag's rates, so that neighbours drift apart.
    character: f32,
    /// As the last step found them; `None` before the first.
    axes: Option<ClothAxes>,
    /// The smoothed speed of the air.
    airspeed: f32,
    heading: f32,
    heading_rate: f32,
    droop: f32,
    /// In turns: the two flutters, the folds, and a slow sway.
    phases: Vec4,
}

/// The cloth's own axes at rest, in the world and made square.
#[derive(Clone, Copy, Debug)]
struct ClothAxes {
    pin: Vec3,
    span: f32,
    fly: Vec3,
    length: f32,
    side: Vec3,
}

impl ClothAxes {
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
    /// Advances by `dt` seconds in `air`, the wind less the flag's own velocity. The first step
    /// puts the cloth straight where the air would hold it. One that `is_heaped` was modelled in folds.
    pub(super) fn step(
        &mut self,
        body: &Body<Cloth>,
        (air, gravity): (Vec3, Vec3),
        settings: FlagSettings,
        is_heaped: bool,
        dt: f32,
    ) {
        let (cloth, axes) = (body.shape, ClothAxes::new(body.shape, body.linear));
        let first = self.axes.replace(axes).is_none();
        if first {
            self.character = 0.88 + 0.24 * body.random(0);
            self.phases = Vec4::from_array([1, 2, 3, 4].map(|index| body.random(index)));
            self.airspeed = air.length();
        }
        self.airspeed += (air.length() - self.airspeed) * approach(dt, 0.3);
        let airspeed = self.airspeed;

        let (down, lift) = (gravity.normalize_or_zero(), axes.lift(airspeed, settings));
        let weather = settings.weather(air, gravity);
        let weather = if cloth.wall { weather.sheltered(axes.side) } else { weather };
        // Cloth that hangs from a bar has to be lifted whole, and leans as far as its simulation does.
        let hanging = down.reject_from_normalized(axes.pin).length();
        let pull = weather.air.normalize_or_zero() * lift + down * (1.0 - lift);
        // Bending would stretch a heap, which has no simulation to keep up with.
        let hang = if is_heaped { down.lerp(weather.hang(), 0.1) } else { weather.hang() };
        let pull = pull.lerp(hang, hanging);
        let across = Vec2::new(pull.dot(axes.fly), pull.dot(axes.side));
        let toward = across + Vec2::from_angle(self.heading) * 0.01;
        let mut target = self.heading + Vec2::from_angle(self.heading).angle_to(toward);
        if cloth.wall {
            target = across.y.atan2(across.x.abs()).clamp(0.0, 1.3);
        } else if !settings.turns_freely && target.abs() > PI + 0.6 {
            target -= TAU.copysign(target);
        }
        // Such cloth gathers to one side only once a wind along the bar can buckle it.
        let aside = hang.dot(axes.pin);
        let gathered = 0.55 * smoothstep(0.5, 1.0, aside.abs()).copysign(aside);
        let droop = (down.dot(axes.pin) * (1.0 - lift)).lerp(gathered, hanging);
        if first {
            (self.heading, self.droop) = (target, droop);
        }
        let omega = ((9.81 + airspeed * airspeed * 0.3) / axes.length).sqrt().min(12.0);
        (self.heading, self.heading_rate) =
            SpringStep::new(omega, 0.6 * omega, dt).apply(self.heading, self.heading_rate, target);
        if settings.turns_freely && self.heading.abs() > PI {
            self.heading -= TAU.copysign(self.heading);
        }
        self.droop += (droop - self.droop) * approach(dt, 1.0 / omega);

        let hertz = (RIPPLE_SPEED * airspeed * ClothAxes::waves(airspeed) / axes.length)
            .min(FASTEST_FLUTTER);
        let rates = Vec4::new(1.0, 1.43, 0.31, 0.19) * hertz * self.character;
        self.phases = (self.phases + rates * dt).fract();
        // A velocity that was not finite must not spoil the flag for good.
        if !(self.phases + self.heading + self.heading_rate + self.droop).is_finite() {
            *self = Self::default();
        }
    }

    /// The cloth's shape now.
    pub(super) fn record(&self, body: &Body<Cloth>, settings: FlagSettings) -> FlagRecord {
        let (cloth, airspeed) = (body.shape, self.airspeed);
        let axes = self.axes.unwrap_or_else(|| ClothAxes::new(cloth, body.linear));
        let (lift, phases) = (axes.lift(airspeed, settings), self.phases * TAU);
        let sway = 0.16 * lift * phases.w.sin();
        let trailing = (-0.22 * self.heading_rate).clamp(-0.9, 0.9);
        let (root, arc) = if cloth.wall {
            (0.7 * self.heading.max(0.0), self.heading.max(0.0) * (0.8 + 2.0 * sway))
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
            corner: body.linear * cloth.corner,
            fly_length: axes.length,
            pin: axes.pin,
            pin_length: axes.span,
            fly: axes.fly,
            root_swing: root,
            side: axes.side,
            tip_swing: arc,
            fold_angle: fold,
            // Before the first step there is no character, and a count of 0 has no shape.
            fold_count: (10.0 * self.character).max(1.0),
            fold_phase: phases.z,
            wall: f32::from(cloth.wall),
            flutter_slope: slope,
            wavenumber: TAU * ClothAxes::waves(airspeed) / axes.length,
            first_phase: phases.x,
            second_phase: phases.y,
            ..FlagRecord::default()
        }
    }
}

/// The motion of far cloth that is no lone flag.
#[derive(Clone, Debug, Default)]
pub(super) struct Drift {
    /// Smoothed. `None` before the first step.
    lean: Option<Vec3>,
    /// In turns.
    phase: f32,
}

impl Drift {
    /// `length` is the cloth's, in metres.
    pub fn step(&mut self, weather: Weather, length: f32, dt: f32) {
        let (up, lean) =
            (-weather.gravity.normalize_or_zero(), self.lean.filter(|lean| lean.is_finite()));
        let wanted = 0.8 * (weather.hang() + up);
        self.lean = Some(lean.map_or(wanted, |lean| lean.lerp(wanted, approach(dt, 0.3))));
        let hertz = (RIPPLE_SPEED * weather.air.length() / length).min(0.5 * FASTEST_FLUTTER);
        self.phase =
            Some((self.phase + hertz * dt).fract()).filter(|it| it.is_finite()).unwrap_or(0.0);
    }

    /// `length` is in the prop's units, of which each is `scale` metres.
    pub fn record(&self, length: f32, scale: f32) -> FlagRecord {
        let drift = self.lean.unwrap_or_default() * scale;
        FlagRecord {
            drift,
            wavenumber: TAU / length.max(1e-9),
            first_phase: TAU * self.phase,
            ..FlagRecord::default()
        }
    }
}
