//! The swing of a liquid's surface: a damped oscillator about the gravity that it feels.

mod modes;
mod oscillator;

use std::f32::consts::TAU;

use glam::{Mat3, Vec2, Vec3};

use crate::geometry::approach;
use crate::motion::Movement;
use crate::spring::SpringStep;
use oscillator::{Oscillator, WIDEST_SWING, leaning, tilt_from};

pub use modes::Modes;

/// The widest swing is measured from the gravity that was felt over about this many seconds.
const MEMORY: f32 = 0.08;
/// The most that the normal leans from its mean, in radians.
const MOST_LEAN: f32 = 0.4;
/// Share of a change in the vessel's spin that its walls pass to the surface.
const WALL_DRAG: f32 = 0.35;
/// Seconds in which agitation, and a swirl, fall to 1/e.
const CALMING: f32 = 1.2;
const SWIRL_LAG: f32 = 0.7;
/// How much of a wave's circling the liquid under it takes up.
const CIRCLING: f32 = 4.0;
/// A swing is exact for any step, until it breaks.
const BREAKING_STEPS_PER_SECOND: f32 = 240.0;
/// Frames for which a new vessel's acceleration may stay unknown before it is taken to be none.
const BLIND_FRAMES: u8 = 3;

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

/// What one step did to the plane, for the waves and the throws that go with it. A tilt is the way
/// that the normal leans from the gravity that is felt, as long as the angle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Swing {
    /// Just after the jolt, and at the end of the step.
    pub tilts: [Vec3; 2],
    /// How fast those change.
    pub rates: [Vec3; 2],
    /// The change of the vessel's velocity that came all at once, at the start.
    pub jolt: Vec3,
    /// The part of it that was too much for a swing.
    pub excess: Vec3,
    /// How far the push is from what it has been lately.
    pub surprise: Vec3,
    /// The mean push of the vessel on the liquid over the step: acceleration less gravity.
    pub push: Vec3,
    /// The share of the acceleration that is no more than twice that of the two frames before: none for a lone jolt.
    pub lasting: f32,
    /// The change of the vessel's velocity over the last moments.
    pub surge: Vec3,
    /// The surface's normal at the start.
    pub normal: Vec3,
}

impl Swing {
    /// The normal at a share of the way through a step of `dt` seconds, by Hermite's cubic.
    pub fn normal_at(&self, up: Vec3, when: f32, dt: f32) -> Vec3 {
        let (left, [from, to]) = (1.0 - when, self.tilts);
        let bulge = (self.rates[0] * left - self.rates[1] * when) * (when * left * dt);
        leaning(up, from.lerp(to, when * when * (3.0 - 2.0 * when)) + bulge.clamp_length_max(0.2))
    }
}

/// The state of one liquid's surface.
#[derive(Clone, Debug)]
pub struct Slosh {
    normal: Vec3,
    mean_normal: Vec3,
    /// The normal's angular velocity.
    turning: Vec3,
    /// The vessel's last two accelerations, newest first.
    accelerations: [Vec3; 2],
    /// The part of its acceleration that lasts from frame to frame.
    sustained: Vec3,
    /// Its acceleration over the last moments, jolts and all.
    recent: Vec3,
    up: Vec3,
    /// How hard the liquid is pressed against `up`, in m/s².
    weight: f32,
    swing: f32,
    agitation: f32,
    swirl: f32,
    /// Counts down while the vessel's acceleration has never been measured.
    blind_frames: u8,
}

impl Slosh {
    /// At rest under `gravity`.
    pub fn at_rest(gravity: Vec3) -> Self {
        let up = (-gravity).normalize_or(Vec3::Y);
        Self {
            normal: up,
            mean_normal: up,
            turning: Vec3::ZERO,
            accelerations: [Vec3::ZERO; 2],
            sustained: Vec3::ZERO,
            recent: Vec3::ZERO,
            up,
            weight: gravity.length(),
            swing: 0.0,
            agitation: 0.0,
            swirl: 0.0,
            blind_frames: BLIND_FRAMES,
        }
    }

    /// The surface's unit normal, pointing into the air.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// The normal with its swing smoothed away, by which the surface has its outline and its modes.
    pub fn mean_normal(&self) -> Vec3 {
        self.mean_normal
    }

    /// The normal that the surface swings about.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// The strength of the gravity that is felt, in m/s².
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// The gravity that drives liquid over a lip. It is none until the vessel is known not to be falling.
    pub fn pouring_weight(&self, gravity: Vec3) -> f32 {
        let now = (self.accelerations[0] - gravity).length();
        // A jolt is as strong as its frame is short, which must not show in the flow.
        if self.blind_frames > 0 { 0.0 } else { now.min(self.weight.max(2.0 * gravity.length())) }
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

    /// Whether no motion is left that an eye could see.
    pub fn is_calm(&self) -> bool {
        self.swing < 2e-4
            && self.agitation < 2e-3
            && self.swirl.abs() < 2e-3
            && self.accelerations == [Vec3::ZERO; 2]
            && self.blind_frames == 0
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
    ) -> Swing {
        if dt <= 0.0 {
            return Swing::default();
        }
        let usual = gravity.length().max(0.1);
        let stiffness =
            settings.frequency.map_or(modes.stiffness, |hertz| [(TAU * hertz).powi(2) / usual; 2]);
        let (normal, expected) = (self.normal, self.recent);
        let earlier =
            self.accelerations[0].length_squared().max(self.accelerations[1].length_squared());
        let jolt = self.feel(movement.kick * settings.move_gain, movement.elapsed);
        let lean = movement.velocity.reject_from_normalized(self.up) * settings.lean * usual;
        let steady = self.sustained + lean - gravity;
        self.weight = steady.length();
        // In free fall there is no way up, and the last one stands.
        self.up = if self.weight > 1e-3 * usual { steady / self.weight } else { self.up };

        let along = (modes.axis.reject_from_normalized(self.up).try_normalize())
            .unwrap_or_else(|| self.up.any_orthonormal_vector());
        let axes = Mat3::from_cols(along, self.up.cross(along), self.up);
        let to_plane = |vector: Vec3| (axes.transpose() * vector).truncate();
        let by_axis = Vec3::new(stiffness[0], stiffness[1], stiffness[0]);
        // Frames cut the corners of a motion, which would make a quick swing too weak.
        let gain = by_axis
            * (1.0 + by_axis * (usual * movement.elapsed.powi(2) / 24.0)).min(Vec3::splat(1.1));
        self.turning += self.normal.cross(axes * (gain * (axes.transpose() * jolt)))
            + movement.twist * WALL_DRAG * settings.turn_gain;
        let mut swing = Oscillator {
            tilt: to_plane(tilt_from(self.up, self.normal)),
            rate: to_plane(self.turning.cross(self.up)),
            omega: (by_axis.truncate() * self.weight.max(usual)).sqrt().max(Vec2::splat(1e-3)),
        };
        // Which part of a push is a jolt hangs on the frame rate, so where a swing breaks must not hang on that.
        let recent = self.recent + lean - gravity;
        let may_break =
            swing.amplitude() + recent.distance(steady) / self.weight > 0.8 * WIDEST_SWING;
        let limit = may_break.then(|| Oscillator {
            tilt: to_plane(tilt_from(self.up, recent.normalize_or(self.up))),
            rate: Vec2::ZERO,
            omega: (by_axis.truncate() * recent.length().clamp(usual, self.weight.max(usual)))
                .sqrt(),
        });
        let lost = limit.map_or(0.0, |limit| swing.break_crest(limit).length() / stiffness[0]);
        let before = swing;

        let steps = if may_break { (dt * BREAKING_STEPS_PER_SECOND).ceil().min(16.0) } else { 1.0 };
        for _ in 0..steps as u32 {
            // As for a pendulum, the pull goes by the sine of the angle. But upside down is no place of rest.
            let pull = self.weight * (1.0 - swing.tilt.length_squared() / 6.5).max(0.4);
            let spring = |axis: usize| {
                let omega = (stiffness[axis] * pull).sqrt().max(1e-3);
                SpringStep::new(omega, settings.damping * swing.omega[axis], dt / steps)
            };
            swing.advance([spring(0), spring(1)]);
            limit.into_iter().for_each(|limit| _ = swing.break_crest(limit));
        }
        let in_world = |vector: Vec2| axes * vector.extend(0.0);
        let (tilt, rate) = (in_world(swing.tilt), in_world(swing.rate));
        (self.normal, self.turning) = (leaning(self.up, tilt), self.up.cross(rate));
        self.swing = swing.amplitude().min(WIDEST_SWING);
        let behind = (self.mean_normal - self.normal) * (4.0 / (4.0 + dt * swing.omega.x));
        self.mean_normal = (self.normal + behind.clamp_length_max(MOST_LEAN)).normalize();

        let circling = CIRCLING * swing.tilt.clamp_length_max(0.5).perp_dot(swing.rate);
        let swirl = movement.spin.dot(self.normal) * settings.turn_gain + circling;
        self.swirl += (swirl - self.swirl) * approach(dt, SWIRL_LAG);
        let churn = 1.2 * (jolt.length() / (usual * dt) - 0.4).max(0.0)
            + 3.0 * (self.swing - 0.25).max(0.0);
        let settle = churn + 1.0 / CALMING;
        self.agitation += (churn / settle - self.agitation) * approach(dt, 1.0 / settle);
        if !(self.mean_normal + self.turning + self.recent + self.swirl + self.agitation)
            .is_finite()
        {
            *self = Self::at_rest(gravity);
            return Swing::default();
        }
        Swing {
            tilts: [in_world(before.tilt), tilt],
            rates: [in_world(before.rate), rate],
            jolt,
            excess: if lost > 0.0 { jolt.clamp_length_max(lost) } else { Vec3::ZERO },
            lasting: (4.0 * earlier / self.accelerations[0].length_squared()).min(1.0).sqrt(),
            surge: self.recent * MEMORY,
            surprise: self.accelerations[0] - expected,
            normal,
            push: self.accelerations[0] + lean - gravity,
        }
    }

    /// Splits a change of velocity in two. What three frames agree on counts as gravity, and the rest
    /// is returned as a jolt. A sudden stop then has one effect at any frame rate.
    fn feel(&mut self, kick: Vec3, elapsed: f32) -> Vec3 {
        if elapsed <= 0.0 {
            self.blind_frames = self.blind_frames.saturating_sub(1);
            return Vec3::ZERO;
        }
        let now = kick / elapsed;
        if std::mem::take(&mut self.blind_frames) > 0 {
            (self.accelerations, self.sustained, self.recent) = ([now; 2], now, now);
        }
        self.recent += (now - self.recent) * (elapsed / (MEMORY + 0.5 * elapsed)).min(1.0);
        let [last, older] = self.accelerations;
        let agreed = now.dot(last).min(now.dot(older)) / now.length_squared().max(1e-20);
        // What is measured is half a frame old, so its trend is carried on.
        let ahead = now + (now - last) * (0.5 * agreed.clamp(0.0, 1.0));
        let before = std::mem::replace(&mut self.sustained, ahead * agreed.clamp(0.0, 1.0));
        self.accelerations = [now, last];
        // A kick is measured from the middle of one frame to the middle of the next.
        kick - before.midpoint(self.sustained) * elapsed
    }
}
