//! What has lately been done to a vessel: how it was shaken, and what flowed in and out.

use glam::Vec3;
use wobble_core::internal::motion::Movement;

/// Flows are averaged over about this many seconds, as they come in parcels.
const SMOOTHING: f32 = 0.08;
/// In m/s². Walking with a mug is less than this.
const SHAKING: f32 = 6.0;
/// A pause of this many seconds ends a bout of shaking.
const PAUSE: f32 = 1.0;

/// The latest bout of shaking. It can still be read after it has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shaking {
    /// How long it has lasted, without its pauses.
    pub seconds: f32,
    /// The root mean square of the vessel's acceleration in that time, in m/s².
    pub strength: f32,
    /// Whether it is being shaken now.
    pub is_ongoing: bool,
}

#[derive(Default)]
pub(super) struct ShakeMeter {
    pub bout: Shaking,
    /// A steady push, as in a fall, is no shake.
    steady: Vec3,
    power: f32,
    last_power: f32,
    paused: f32,
}

impl ShakeMeter {
    #[inline]
    pub fn step(&mut self, Movement { kick, elapsed, .. }: Movement) {
        if elapsed <= 0.0 {
            return;
        }
        let surprise = kick / elapsed - self.steady;
        self.steady += surprise * (elapsed / (0.3 + elapsed));
        // Nor is one jolt, so a frame counts for little more than the one before.
        let now = surprise.length_squared();
        let power = now.min(
            4.0 * std::mem::replace(&mut self.last_power, now).max(self.power) + SHAKING.powi(2),
        );
        self.power += (power - self.power) * (elapsed / (0.05 + elapsed));
        self.bout.is_ongoing = self.power > SHAKING.powi(2);
        if self.bout.is_ongoing {
            let before =
                if std::mem::take(&mut self.paused) > PAUSE { 0.0 } else { self.bout.seconds };
            self.bout.seconds = before + elapsed;
            self.bout.strength = ((self.bout.strength.powi(2) * before + power * elapsed)
                / self.bout.seconds)
                .sqrt();
        } else {
            self.paused += elapsed;
        }
    }

    pub fn is_calm(&self) -> bool {
        self.bout.seconds == 0.0 || self.paused > PAUSE
    }
}

/// In m³/s and m/s.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Flows {
    pub out: f32,
    pub into: f32,
    /// How fast what comes in strikes the liquid.
    pub impact: f32,
}

impl Flows {
    #[inline]
    pub fn fade(&mut self, dt: f32) {
        if *self != Self::default() {
            let faded =
                |flow: f32| if flow > 1e-8 { flow * SMOOTHING / (SMOOTHING + dt) } else { 0.0 };
            *self = Self {
                out: faded(self.out),
                into: faded(self.into),
                impact: self.impact * f32::from(self.into > 0.0),
            };
        }
    }

    pub fn lose(&mut self, volume: f64, dt: f32) {
        self.out += volume as f32 / (SMOOTHING + dt);
    }

    pub fn gain(&mut self, volume: f64, speed: f32, dt: f32) {
        let added = volume as f32 / (SMOOTHING + dt);
        self.into += added;
        self.impact += (speed - self.impact) * added / self.into.max(1e-30);
    }
}

/// Which of its events a vessel has sent. Each is sent again only after the level has been well away.
#[derive(Default)]
pub(crate) struct Milestones {
    pub is_empty: bool,
    pub is_full: bool,
    /// Seconds for which it still counts as overflowing.
    pub overflowing: f32,
}

impl Milestones {
    /// A vessel overflows anew after a pause of this many seconds.
    const OVERFLOW_PAUSE: f32 = 0.5;
    /// A full one stays so down to this level.
    const NEARLY_FULL: f32 = 0.97;

    /// For a vessel that runs over from having too much. Returns whether it has just filled, as one does whose lip is a
    /// little under the top of its cavity, and whether it has just begun to overflow.
    pub fn overflow(&mut self, level: f32, dt: f32) -> [bool; 2] {
        [
            level >= Self::NEARLY_FULL && !std::mem::replace(&mut self.is_full, true),
            std::mem::replace(&mut self.overflowing, Self::OVERFLOW_PAUSE + dt) <= 0.0,
        ]
    }

    /// Returns whether it has just emptied, and whether it has just filled.
    pub fn pass(&mut self, fill: f32, level: f32) -> [bool; 2] {
        let is_empty = fill <= if self.is_empty { 1e-3 } else { 1e-7 };
        let is_full = level >= if self.is_full { Self::NEARLY_FULL } else { 0.995 };
        [
            is_empty & !std::mem::replace(&mut self.is_empty, is_empty),
            is_full & !std::mem::replace(&mut self.is_full, is_full),
        ]
    }
}
