use bevy::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wobble_core::internal::deform::{PulseRecord, blink, breath, heartbeat, throb};

use crate::color::linear;
use crate::limits::{SIGNED, within};
use crate::prop::Prop;
use crate::{Mask, builders};

const EMBER: Color = Color::srgb(1.0, 0.47, 0.06);

/// A swelling along the normals: `normal · amplitude · mask · beat`, where the beat runs from 0 to 1.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wobble::{Mask, Pulse, Shell};
/// let chest = Pulse::breathing().with_mask(Mask::joint("chest"));
/// let lava = Pulse::heartbeat().with_shell(Shell::default());
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, JsonSchema)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[serde(default, deny_unknown_fields)]
#[require(Prop)]
#[non_exhaustive]
pub struct Pulse {
    /// The node, mesh or material that swells. Default: all of the model.
    pub part: Option<String>,
    /// The shape of a beat.
    pub rhythm: Rhythm,
    /// The height of the swell, in metres. Default: 2.5% of the model's size.
    #[schemars(extend("x-unit" = "m"))]
    pub amplitude: Option<f32>,
    /// Seconds from beat to beat. Default: from the rhythm.
    #[schemars(range(min = 0.001))]
    #[schemars(extend("x-unit" = "s"))]
    pub period: Option<f32>,
    /// The power in a throb, `|sin(π·t / period)|^sharpness`.
    #[schemars(range(min = 0.1, max = 1000))]
    pub sharpness: f32,
    /// The place in the beat, from 0 to 1, for a game that drives it. Default: it runs with the clock.
    pub phase: Option<f32>,
    /// How much each point swells. Default: 1 everywhere.
    pub mask: Option<Mask>,
    /// Cracks the model's skin, over a glowing core.
    pub shell: Option<Shell>,
}

impl Default for Pulse {
    fn default() -> Self {
        Self {
            part: None,
            rhythm: default(),
            amplitude: None,
            period: None,
            sharpness: 8.0,
            phase: None,
            mask: None,
            shell: None,
        }
    }
}

impl Pulse {
    /// A pulse with [`Rhythm::Breathing`].
    pub fn breathing() -> Self {
        Self { rhythm: Rhythm::Breathing, ..default() }
    }

    /// A pulse with [`Rhythm::Heartbeat`].
    pub fn heartbeat() -> Self {
        Self { rhythm: Rhythm::Heartbeat, ..default() }
    }

    /// A pulse with [`Rhythm::Blink`].
    pub fn blink() -> Self {
        Self { rhythm: Rhythm::Blink, ..default() }
    }

    builders! {
        /// Swells only the node, mesh or material with this name.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::amplitude`].
        with_amplitude(amplitude: f32) = Some(amplitude);
        /// Sets [`Self::period`].
        with_period(period: f32) = Some(period);
        /// Sets [`Self::sharpness`].
        with_sharpness(sharpness: f32) = sharpness;
        /// Sets [`Self::phase`].
        with_phase(phase: f32) = Some(phase);
        /// Sets [`Self::mask`].
        with_mask(mask: Mask) = Some(mask);
        /// Sets [`Self::shell`].
        with_shell(shell: Shell) = Some(shell);
    }

    /// Seconds from beat to beat: [`Self::period`], or else the rhythm's.
    pub fn actual_period(&self) -> f32 {
        within(self.period, 0.001..=1e6).unwrap_or(match self.rhythm {
            Rhythm::Throb => 2.0,
            Rhythm::Breathing | Rhythm::Blink => 3.5,
            Rhythm::Heartbeat => 0.9,
        })
    }

    pub(super) fn record(&self, size: f32, phase: f32) -> PulseRecord {
        let beat = match self.rhythm {
            Rhythm::Throb => throb(phase, within(self.sharpness, 0.1..=1000.0).unwrap_or(8.0)),
            Rhythm::Breathing => breath(phase),
            Rhythm::Heartbeat => heartbeat(phase),
            Rhythm::Blink => blink(phase),
        };
        let record = PulseRecord::new(self.height(size), beat);
        self.shell.as_ref().map_or(record, |shell| {
            let usual = Shell::default();
            let glow = linear(shell.glow).unwrap_or(EMBER.to_linear().to_vec3());
            let intensity = within(shell.intensity, 0.0..=1000.0).unwrap_or(usual.intensity);
            record.with_shell(
                shell.lift(size),
                within(shell.crack, 0.0..=1.0).unwrap_or(usual.crack),
                glow * intensity,
            )
        })
    }

    fn height(&self, size: f32) -> f32 {
        within(self.amplitude, SIGNED).unwrap_or(0.025 * size)
    }

    /// The farthest outward that it moves a point.
    pub(super) fn reach(&self, size: f32) -> f32 {
        self.height(size).abs()
            + self.shell.as_ref().map_or(0.0, |shell| shell.lift(size) + 0.02 * size)
    }
}

/// The shape of a [`Pulse`]'s beat.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize, JsonSchema,
)]
#[type_path = "bevy_wobble"]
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

/// Lifts a [`Pulse`]'s skin and breaks it into plates, between which a hot core shows.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, JsonSchema)]
#[type_path = "bevy_wobble"]
#[reflect(Default)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Shell {
    /// The node, mesh or material that cracks. Default: all that swells.
    pub part: Option<String>,
    /// How far the skin is lifted off the core, in metres. Default: 0.3% of the model's size.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-unit" = "m"))]
    pub gap: Option<f32>,
    /// The colour of the core. Default: embers.
    #[serde(with = "crate::color")]
    #[schemars(with = "Option<String>", extend("format" = "color"))]
    pub glow: Option<Color>,
    /// The core's brightness at the top of a beat. Above 1 it blooms.
    #[schemars(range(min = 0, max = 1000))]
    pub intensity: f32,
    /// The width of a plate, in metres; facets of about that size or more are plates themselves. Default: 8% of the model's size.
    #[schemars(range(min = 1e-6))]
    #[schemars(extend("x-unit" = "m"))]
    pub plate: Option<f32>,
    /// The share of its width that a plate gives up to the cracks at the top of a beat.
    #[schemars(range(min = 0, max = 1))]
    pub crack: f32,
}

impl Default for Shell {
    fn default() -> Self {
        Self { part: None, gap: None, glow: None, intensity: 5.0, plate: None, crack: 0.11 }
    }
}

impl Shell {
    builders! {
        /// Cracks only the node, mesh or material with this name.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::gap`].
        with_gap(gap: f32) = Some(gap);
        /// Sets [`Self::glow`].
        with_glow(glow: impl Into<Color>) = Some(glow.into());
        /// Sets [`Self::intensity`].
        with_intensity(intensity: f32) = intensity;
        /// Sets [`Self::plate`].
        with_plate(plate: f32) = Some(plate);
        /// Sets [`Self::crack`].
        with_crack(crack: f32) = crack;
    }

    fn lift(&self, size: f32) -> f32 {
        within(self.gap, 0.0..=1e6).unwrap_or(0.003 * size)
    }
}
