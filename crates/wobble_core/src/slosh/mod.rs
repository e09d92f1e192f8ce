//! The swing of a liquid's surface: a damped oscillator about the gravity that it feels.

mod modes;
mod oscillator;
mod step;

use glam::Vec3;

use crate::geometry::approach;
use oscillator::{WIDEST_SWING, leaning};

pub use modes::Modes;
pub use step::{Drive, step_together};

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
}
