//! The state of one plant: where wind, its own motion and obstacles have bent it.

use std::f32::consts::TAU;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;
use wobble_core::internal::{SpringStep, approach, smoothstep};

use super::plant::{FREEST_BEND, Plant};
use super::record::{FoliagePush, FoliageRecord, GUST_WAVENUMBERS, MAX_PUSHES};
use crate::deform::{Body, Frame};
use crate::surroundings::Obstacle;

/// Gusts cross a field at about this share of the wind's speed.
const FRONT_SPEED: f64 = 0.6;
/// The bend at the middle of an obstacle, which lays a stem nearly as low as it goes.
const TRODDEN: f32 = 2.4;
/// No shove winds a stem up further than this, so that it is soon upright again.
const MOST_LEAN: f32 = 4.0;

/// Foliage's settings, within their ranges.
pub(super) struct SwaySettings {
    pub stiffness: f32,
    pub flutter: f32,
    pub frequency: Option<f32>,
    pub damping: f32,
}

/// One plant's motion. Bends are in the world's axes.
#[derive(Default)]
pub struct Sway {
    /// Of its swing.
    pub(super) hertz: f32,
    /// Scales this plant's rates, so that neighbours drift apart; 0 before the first step.
    character: f32,
    lean: Spring,
    /// How the plant would stand if only obstacles moved it, and how far they hold it now.
    recoil: Spring,
    held: Vec3,
    /// The bend from the wind alone, and the air's speed past the leaves, both smoothed.
    blown: Vec3,
    airspeed: f32,
    gust_depth: f32,
    downwind: Vec3,
    gust_phases: Vec3,
    /// In turns.
    nod_phase: f32,
    shake_phase: f32,
    flutter_phases: Vec3,
    pushes: SmallVec<[FoliagePush; 1]>,
}

#[derive(Default)]
struct Spring {
    bend: Vec3,
    rate: Vec3,
}

impl Spring {
    fn step(&mut self, step: SpringStep, rest: Vec3) {
        (self.bend, self.rate) = step.apply(self.bend, self.rate, rest);
    }
}

/// The plant's unit up axis in the world, and the length of its longest stem there.
fn stem(body: &Body<Plant>) -> (Vec3, f32) {
    (body.linear.y_axis / body.scale.y, (body.shape.height * body.scale.y).max(1e-9))
}

impl Sway {
    pub(super) fn step(&mut self, body: &Body<Plant>, frame: &Frame, settings: &SwaySettings) {
        let ((up, height), dt, is_first) = (stem(body), frame.dt, self.character == 0.0);
        if is_first {
            self.character = 0.85 + 0.3 * body.random(0);
            (self.nod_phase, self.shake_phase) = (body.random(1), body.random(2));
            self.flutter_phases = Vec3::from_array([3, 4, 5].map(|index| body.random(index)));
        }
        let stiffness = settings.stiffness * (1.0 + 14.0 * body.shape.stoutness);
        // Drag grows more slowly than the square of the speed, as leaves fold away. Tall things bend less.
        let give = 0.042 * height.sqrt().recip().min(1.3) / (stiffness * self.character);
        let bend_in = |air: Vec3| {
            let level = air.reject_from_normalized(up);
            (level * (give * level.length_squared().powf(0.15))).clamp_length_max(MOST_LEAN)
        };
        let wind = &frame.surroundings.wind;
        let own = frame.surroundings.blown_at(body.origin + up * (0.6 * height)) - frame.velocity;
        let (air, blown) = (wind.velocity + own, bend_in(wind.velocity));
        let mut rest = if own == Vec3::ZERO { blown } else { bend_in(air) };
        // The first step puts it straight where the air would hold it.
        let settling = if is_first { 1.0 } else { approach(dt, 0.4) };
        self.lean.bend = if is_first { rest } else { self.lean.bend };
        self.blown = self.blown.lerp(blown, settling);
        self.airspeed += (air.length() - self.airspeed) * settling;

        let usual = (1.1 * (settings.stiffness / height).sqrt()).clamp(0.15, 3.5) * self.character;
        let hertz = settings.frequency.unwrap_or(usual);
        self.hertz = hertz;
        let omega = TAU * hertz;
        if dt > 0.0 {
            // The tip lags by 1.5·a/ω², and an arc's tip turns by twice its lag over its length.
            rest -= frame.kick.reject_from_normalized(up)
                * (3.0 / (dt * omega * omega * height * FREEST_BEND));
            let step = SpringStep::new(omega, settings.damping * omega, dt);
            self.lean.step(step, rest);
            self.lean.bend = self.lean.bend.clamp_length_max(MOST_LEAN);
            self.lean.rate = self.lean.rate.clamp_length_max(MOST_LEAN * omega);
            self.recoil.step(step, self.held);
        }
        self.give_way(body, frame);
        self.follow_gusts(body, frame, hertz, settling);

        (self.nod_phase, self.shake_phase) =
            ((self.nod_phase + hertz * dt).fract(), (self.shake_phase + 0.83 * hertz * dt).fract());
        let flapping = (1.6 + 0.3 * self.airspeed).min(6.0) * self.character;
        self.flutter_phases =
            (self.flutter_phases + Vec3::new(1.0, 1.37, 0.77) * (flapping * dt)).fract();
        // A velocity that was not finite must not spoil the plant for good.
        if !(self.lean.bend
            + self.lean.rate
            + self.recoil.rate
            + self.blown
            + self.flutter_phases
            + self.airspeed)
            .is_finite()
        {
            *self = Self::default();
        }
    }

    /// Gusts are a pattern that is fixed in the moving air, so every plant of a field sees the same fronts.
    fn follow_gusts(&mut self, body: &Body<Plant>, frame: &Frame, hertz: f32, settling: f32) {
        let (wind, (up, _)) = (&frame.surroundings.wind, stem(body));
        self.downwind = wind.velocity.reject_from_normalized(up).normalize_or(self.downwind);
        // A plant cannot follow fronts that come much faster than it sways.
        let fronts = FRONT_SPEED as f32 * wind.velocity.length() * GUST_WAVENUMBERS.x / TAU;
        let depth = 2.6 * wind.gusts / (1.0 + (fronts / (1.5 * hertz)).powi(4)).sqrt();
        self.gust_depth += (depth - self.gust_depth) * settling;
        let [along, across] = [self.downwind, up.cross(self.downwind)]
            .map(|axis| axis.as_dvec3().dot(body.origin.as_dvec3()));
        let run = FRONT_SPEED * frame.surroundings.wind_run;
        let metres = DVec3::new(along - run, along + 0.6 * across - 0.8 * run, across + 0.23 * run);
        self.gust_phases = (metres * GUST_WAVENUMBERS.as_dvec3() % std::f64::consts::TAU).as_vec3();
    }

    /// The shader moves each stem out of an obstacle's way at once. This finds the obstacles, and how
    /// the plant springs back when they let go.
    fn give_way(&mut self, body: &Body<Plant>, frame: &Frame) {
        let ((up, height), roots) = (stem(body), body.linear * body.shape.roots_center);
        let spread = body.shape.roots_radius * body.scale.max_element();
        let push = |obstacle: &Obstacle| {
            let center = obstacle.center - body.origin;
            let rise = (center - roots).dot(up);
            // It must stand tall enough beside the plant, and not pass over it.
            let overlap = smoothstep(0.15, 0.5, (rise + obstacle.half_height) / height)
                * smoothstep(1.1, 0.6, (rise - obstacle.half_height) / height);
            let range = obstacle.radius + 0.45 * height.min(4.0 * obstacle.radius);
            let wake = (obstacle.wake - obstacle.center).reject_from_normalized(up);
            let gap = (center - roots).reject_from_normalized(up).length() - range - wake.length();
            (overlap > 0.0 && range > 0.0 && gap < spread).then_some(FoliagePush {
                center,
                range,
                wake,
                strength: TRODDEN * overlap,
            })
        };
        self.pushes.clear();
        self.pushes.extend(frame.surroundings.obstacles.values().filter_map(push));
        self.pushes
            .sort_unstable_by(|a, b| a.center.distance(roots).total_cmp(&b.center.distance(roots)));
        self.pushes.truncate(MAX_PUSHES);

        self.held = self.pushes.iter().map(|push| push.bend_at(roots, up)).sum();
        let (way, least) = self.held.normalize_and_length();
        let short = least - self.recoil.bend.dot(way);
        if least > 0.0 && short > 0.0 {
            self.recoil.bend += way * short;
            self.recoil.rate -= way * self.recoil.rate.dot(way).min(0.0);
        }
    }

    pub(super) fn record(&self, body: &Body<Plant>, settings: &SwaySettings) -> FoliageRecord {
        let ((up, height), plant) = (stem(body), body.shape);
        // Stems that stand far apart are not let go together.
        let is_one_plant = smoothstep(0.6, 0.2, plant.roots_radius / plant.height.max(1e-9));
        let lean = self.lean.bend + (self.recoil.bend - self.held) * is_one_plant;
        // Leaves also tremble when the plant is shaken.
        let shaking = self.lean.rate + self.recoil.rate * is_one_plant;
        let stirring = self.airspeed + 0.6 * height.min(1.0) * shaking.length();
        let mut pushes = [FoliagePush::default(); MAX_PUSHES];
        pushes.iter_mut().zip(&self.pushes).for_each(|(slot, push)| *slot = *push);
        FoliageRecord {
            up,
            height,
            across: (body.linear.x_axis / body.scale.x).reject_from_normalized(up),
            most_bend: plant.most_bend,
            lean: lean.reject_from_normalized(up),
            push_count: self.pushes.len() as f32,
            blown: self.blown.reject_from_normalized(up),
            gust_depth: self.gust_depth,
            downwind: self.downwind,
            flutter: settings.flutter * plant.most_flutter * stirring
                / (stirring + 4.0)
                / height.max(1.0).sqrt(),
            gust_phases: self.gust_phases,
            nod_phase: self.nod_phase * TAU,
            flutter_phases: self.flutter_phases * TAU,
            shake_phase: self.shake_phase * TAU,
            forward: (body.linear.z_axis / body.scale.z).reject_from_normalized(up),
            pushes,
        }
    }
}
