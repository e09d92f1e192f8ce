use std::f32::consts::PI;

use wobble_core::internal::smoothstep;

use crate::prelude::*;

/// The shape of a [`Pulse`](super::Pulse)'s beat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rhythm {
    /// A sharpened sine, every 2 s.
    #[default]
    Throb,
    /// In, a slower out, and a rest, every 3.5 s.
    Breathing,
    /// A strong beat and a weak one, every 0.9 s.
    Heartbeat,
    /// A flick, every 3.5 s.
    Blink,
}

impl Rhythm {
    /// In seconds.
    pub(super) fn period(self) -> f32 {
        match self {
            Self::Throb => 2.0,
            Self::Breathing | Self::Blink => 3.5,
            Self::Heartbeat => 0.9,
        }
    }

    /// Maps a phase in `0..1` to `0..=1`. Only a throb has a sharpness.
    pub(super) fn beat(self, phase: f32, sharpness: f32) -> f32 {
        let bump = |start: f32, peak: f32, end: f32| {
            smoothstep(start, peak, phase) - smoothstep(peak, end, phase)
        };
        match self {
            Self::Throb => (PI * phase).sin().abs().powf(sharpness),
            Self::Breathing => bump(0.0, 0.38, 0.92),
            Self::Heartbeat => bump(0.0, 0.09, 0.28) + 0.6 * bump(0.26, 0.36, 0.62),
            Self::Blink => bump(0.0, 0.035, 0.12),
        }
    }
}
