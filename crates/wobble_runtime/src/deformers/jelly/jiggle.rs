//! The state of one jelly: its ripples, and the springs of its body.

use std::f32::consts::TAU;

use glam::Vec3;
use wobble_core::internal::{SpringStep, smoothstep};

use super::flesh::Flesh;
use super::handling::{Grip, Handling};
use super::record::{JellyRecord, MAX_RIPPLES, RippleFront, saturate};
use crate::deform::{Body, Frame};

/// Ripples that ring in full; a newer one makes the oldest fade.
const RINGING: usize = 8;
/// Seconds in which a dent forms, and in which a ripple fades to make room.
const ONSET: f32 = 0.06;
const MAKING_ROOM: f32 = 0.2;
/// The most that the body leans and stretches, as shares of its height.
const MOST_SWAY: f32 = 0.35;
const MOST_STRETCH: f32 = 0.3;
/// How far a poke swings the body, in depths of its dent.
const RECOIL: f32 = 1.6;
/// In amplitudes. The sum of many dents saturates from here, or from the depth of the deepest if that is more.
const KNEE: f32 = 1.3;
/// No dent is more than so many amplitudes deep before it saturates.
const DEEPEST: f32 = 3.0;

/// A jelly's settings, with its preset and its size worked in. Lengths are metres in the world.
#[derive(Clone, Copy, Debug)]
pub(super) struct JellySettings {
    /// The depth of a dent.
    pub amplitude: f32,
    /// The distance between rings.
    pub wavelength: f32,
    /// The speed of the rings.
    pub speed: f32,
    /// Seconds until all motion from a poke has ended.
    pub duration: f32,
    /// About how many rings follow the front.
    pub rings: f32,
    /// Rings cover the whole body at once, with no front.
    pub whole_body: bool,
    /// The base stays still.
    pub planted: bool,
    /// How strongly the body answers to movement and pokes.
    pub sway: f32,
    /// Of the body's sway, in hertz.
    pub frequency: f32,
    /// Of the body's sway, as a ratio.
    pub damping: f32,
}

#[derive(Clone, Copy, Debug)]
struct Ripple {
    /// In the object's space, as is the unit direction of the push.
    center: Vec3,
    push: Vec3,
    /// Whether the centre has been moved to its place in the straightened body.
    is_placed: bool,
    strength: f32,
    /// From 0 to 1 over the duration.
    progress: f32,
    /// Kept apart from the progress, so that changing a setting makes nothing jump.
    age: f32,
    travelled: f32,
    /// From 0 to 1 once it has to make room.
    fading: f32,
}

impl Ripple {
    fn depth(&self, settings: &JellySettings) -> f32 {
        let life = (1.0 - self.progress).powi(2) * smoothstep(1.0, 0.0, self.fading);
        settings.amplitude * self.strength * life
    }
}

/// One jelly's motion.
#[derive(Clone, Debug, Default)]
pub struct Jiggle {
    ripples: Vec<Ripple>,
    /// Where the top is, and how fast it moves, relative to rest, in the world.
    lag: Vec3,
    lag_rate: Vec3,
    was_poked: bool,
    /// Only while something holds or touches it, or if bones move it.
    pub(super) handling: Option<Box<Handling>>,
}

impl Jiggle {
    /// Dents `center` along `push`, both in the object's space. Returns whether this is its first poke.
    pub(crate) fn poke(&mut self, center: Vec3, push: Vec3, strength: f32) -> bool {
        // With every slot taken, a new ripple could only replace one that is still visible.
        if self.ripples.len() < MAX_RIPPLES && center.is_finite() && strength.is_finite() {
            let push = push.normalize_or_zero();
            // Most jellies never hold more than one or two.
            self.ripples.reserve_exact(1);
            self.ripples.push(Ripple {
                center,
                push,
                is_placed: false,
                strength,
                progress: 0.0,
                age: 0.0,
                travelled: 0.0,
                fading: 0.0,
            });
        }
        !std::mem::replace(&mut self.was_poked, true)
    }

    /// Takes the grip with its point in the object's space.
    pub(crate) fn grip(&mut self, grip: Option<(&Grip, Vec3)>) {
        if grip.is_some() || self.handling.is_some() {
            self.handling.get_or_insert_default().grip(grip);
        }
    }

    /// Whether it will stay as it is.
    pub(super) fn is_at_rest(&self) -> bool {
        self.ripples.is_empty()
            && self.lag == Vec3::ZERO
            && self.handling.as_deref().is_none_or(Handling::is_at_rest)
    }

    #[inline]
    pub(super) fn step(&mut self, body: &Body<Flesh>, frame: &Frame, settings: &JellySettings) {
        for ripple in self.ripples.iter_mut().filter(|ripple| !ripple.is_placed) {
            (ripple.center, ripple.is_placed) = (body.shape.straighten(ripple.center), true);
        }
        let has_lobes = !body.shape.lobes.is_empty();
        self.ring(if has_lobes { Vec3::ZERO } else { frame.kick }, settings, body.size(), frame.dt);
        if has_lobes || self.handling.is_some() || !frame.surroundings.obstacles.is_empty() {
            let squash = (-self.lag.dot(body.linear.y_axis) / body.scale.y)
                .clamp(0.0, MOST_STRETCH * body.extent().y);
            let (sway, mut fresh) = (self.swing(settings, body.extent()), Handling::default());
            self.handling.as_deref_mut().unwrap_or(&mut fresh).step(
                body,
                frame,
                settings,
                (squash, sway),
            );
            self.handling = self
                .handling
                .take()
                .or_else(|| (has_lobes || !fresh.is_empty()).then(|| fresh.into()));
            self.handling.take_if(|handling| handling.is_empty() && !has_lobes);
        }
    }

    fn knee(&self, settings: &JellySettings) -> f32 {
        let deepest =
            self.ripples.iter().map(|ripple| ripple.depth(settings).abs()).fold(0.0, f32::max);
        deepest.clamp(KNEE * settings.amplitude.abs(), DEEPEST * settings.amplitude.abs())
    }

    /// Advances by `dt` seconds, over which the object's velocity changed by `kick`.
    fn ring(&mut self, kick: Vec3, settings: &JellySettings, size: f32, dt: f32) {
        if dt <= 0.0 {
            return;
        }
        let surplus = self.ripples.len().saturating_sub(RINGING);
        for (index, ripple) in self.ripples.iter_mut().enumerate() {
            ripple.age += dt;
            ripple.progress += dt / settings.duration;
            ripple.travelled += dt * settings.speed;
            if index < surplus || ripple.fading > 0.0 {
                ripple.fading += dt / MAKING_ROOM;
            }
        }
        self.ripples.retain(|ripple| ripple.progress < 1.0 - 1e-5 && ripple.fading < 1.0);

        let omega = TAU * settings.frequency;
        let rest = -kick / dt * settings.sway / (omega * omega);
        let step = SpringStep::new(omega, settings.damping * omega, dt);
        (self.lag, self.lag_rate) = step.apply(self.lag, self.lag_rate, rest);
        let amplitude =
            (self.lag.length_squared() + self.lag_rate.length_squared() / (omega * omega)).sqrt();
        if amplitude.is_finite() && amplitude > size * 1e-5 {
            let kept = (0.6 * size / amplitude).min(1.0);
            (self.lag, self.lag_rate) = (self.lag * kept, self.lag_rate * kept);
        } else {
            (self.lag, self.lag_rate) = (Vec3::ZERO, Vec3::ZERO);
        }
    }

    pub(super) fn reach(&self, settings: &JellySettings, body: &Body<Flesh>) -> f32 {
        self.swing(settings, body.extent())
            + self.handling.as_ref().map_or(0.0, |handling| handling.reach(body))
    }

    /// Ripples and sway move no point farther than this, in a body whose sides are `extent` long.
    fn swing(&self, settings: &JellySettings, extent: Vec3) -> f32 {
        let depths = self.ripples.iter().map(|ripple| ripple.depth(settings).abs());
        let ripples = saturate(depths.sum(), self.knee(settings)).0;
        let lag = self.lag.length() + ripples * settings.sway * RECOIL;
        let stretch = (lag / extent.y).min(MOST_STRETCH);
        ripples + lag.min(MOST_SWAY * extent.y) + 1.5 * stretch * extent.max_element()
    }

    pub(super) fn record(&self, settings: &JellySettings, body: &Body<Flesh>) -> JellyRecord {
        let (bounds, linear, has_lobes) = (body.bounds, body.linear, !body.shape.lobes.is_empty());
        let size = (linear * bounds.extent()).length();
        let (up, scale) = linear.y_axis.normalize_and_length();
        let height = bounds.extent().y * scale;
        // A sheet has no base to stand on and no body to sway.
        let has_body = height > size * 0.02 && !has_lobes;
        let (mut heights, mut fronts) =
            ([0.0; MAX_RIPPLES], [RippleFront { center: Vec3::ZERO, radius: 0.0 }; MAX_RIPPLES]);
        let (mut recoil, knee) = (Vec3::ZERO, self.knee(settings));
        for (slot, ripple) in self.ripples.iter().enumerate() {
            let depth = ripple.depth(settings);
            heights[slot] = depth * smoothstep(0.0, ONSET, ripple.age);
            fronts[slot] = RippleFront {
                center: linear * ripple.center,
                radius: ripple.travelled + 0.2 * settings.wavelength,
            };
            // The body answers once the front has spread into it, and ends with the ripple.
            let spread = smoothstep(0.5 * size, size, ripple.travelled);
            let swing = (TAU * settings.frequency * ripple.age).sin() * spread;
            recoil += (linear * ripple.push).normalize_or_zero() * (depth * swing);
        }
        let recoil = recoil.clamp_length_max(
            saturate(recoil.length(), knee / KNEE).0.max(recoil.length().min(knee)),
        );
        let lag = self.lag + recoil * (settings.sway * RECOIL);
        let lag = if has_body { lag / height } else { Vec3::ZERO };
        let soften = |value: f32, most: f32| most * (value / most).tanh();
        let (toward, lean) = lag.reject_from_normalized(up).normalize_and_length();
        JellyRecord {
            base: linear * bounds.center().with_y(bounds.min.y),
            height: height.max(size * 0.02),
            up,
            stretch: soften(lag.dot(up), MOST_STRETCH),
            lean: toward * soften(lean, MOST_SWAY) * height,
            ripple_count: self.ripples.len() as f32,
            wavelength: settings.wavelength,
            fall_off: if settings.whole_body { 0.0 } else { 1.6 / settings.rings },
            whole_body: f32::from(settings.whole_body),
            planted_height: if settings.planted && has_body { height * 0.2 } else { 0.0 },
            knee,
            has_lobes: f32::from(has_lobes),
            annex: if self.handling.is_some() { body.annex } else { 0.0 },
            squeeze: [],
            heights,
            fronts,
        }
    }
}
