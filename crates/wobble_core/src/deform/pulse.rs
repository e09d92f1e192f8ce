use std::f32::consts::PI;

use glam::{Vec3, Vec4};

use super::{Handles, Spot};
use crate::smoothstep;

/// The share of a plate's width that its cracks keep between beats.
const HAIRLINE: f32 = 0.16;

/// A swelling, perhaps under a cracked shell.
#[derive(Clone, Copy, Debug)]
pub struct PulseRecord {
    /// The swell in metres, the shell's lift in metres, how far plates shrink, and the beat.
    pub(super) shape: Vec4,
    /// The core's linear colour at the top of a beat.
    pub(super) glow: Vec4,
}

impl PulseRecord {
    /// A swell of `amplitude · beat`, where `beat` runs from 0 to 1.
    pub fn new(amplitude: f32, beat: f32) -> Self {
        Self { shape: Vec4::new(amplitude * beat, 0.0, 0.0, beat), glow: Vec4::ZERO }
    }

    /// Lifts a shell by `gap`; its plates shrink by up to the share `crack`, over this `glow`.
    pub fn with_shell(mut self, gap: f32, crack: f32, glow: Vec3) -> Self {
        self.shape.y = gap;
        self.shape.z = crack * (HAIRLINE + (1.0 - HAIRLINE) * self.shape.w);
        self.glow = glow.extend(0.0);
        self
    }

    /// The core's linear colour at the top of a beat.
    pub fn glow(&self) -> Vec3 {
        self.glow.truncate()
    }

    pub(super) fn apply(&self, spot: Spot, rest: Spot, handles: &Handles, core: bool) -> Spot {
        let mut spot = spot.displaced(rest, handles.outward, handles.pulse * self.shape.x);
        if !core {
            spot.position += handles.outward * self.shape.y
                + handles.to_plate * (self.shape.z * handles.pulse.w);
        }
        spot
    }
}

/// A sharpened sine, `|sin(π·phase)|^sharpness`. Like each rhythm, it maps a phase in `0..1` to `0..=1`.
pub fn throb(phase: f32, sharpness: f32) -> f32 {
    (PI * phase).sin().abs().powf(sharpness)
}

/// In, a slower out, and a rest.
pub fn breath(phase: f32) -> f32 {
    bump(phase, 0.0, 0.38, 0.92)
}

/// A strong beat and a weaker one close behind it.
pub fn heartbeat(phase: f32) -> f32 {
    bump(phase, 0.0, 0.09, 0.28) + 0.6 * bump(phase, 0.26, 0.36, 0.62)
}

/// A flick, and a long wait.
pub fn blink(phase: f32) -> f32 {
    bump(phase, 0.0, 0.035, 0.12)
}

fn bump(phase: f32, start: f32, peak: f32, end: f32) -> f32 {
    smoothstep(start, peak, phase) - smoothstep(peak, end, phase)
}
