//! Ripples from a poke, and a body that sways.

mod flesh;
mod handling;
mod jiggle;
mod record;
mod squeeze;

use crate::deform::{
    Body, Deformer, Frame, Model, Surface, SurfacePoint, Timing, Vertex, wavelength_step,
};
use crate::limits::{POSITIVE, SIGNED, within};
use crate::mask::Mask;
use crate::prelude::*;
use crate::record::{Record, append};
use flesh::Flesh;
use jiggle::{JellySettings, Jiggle};
use record::JellyRecord;
use squeeze::JellySqueeze;

pub use handling::Grip;

/// A body that ripples where it is clicked or poked, and sways and squashes when it is moved. It can be
/// pressed and pulled with a [`Grip`], and flattens against obstacles.
///
/// A setting that is `None` comes from the preset and the model's size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Jelly {
    /// The node, mesh or material that wobbles. Default: all of the model.
    pub part: Option<String>,
    /// The feel that the other settings start from.
    pub preset: JellyPreset,
    /// The height of the rings, in metres.
    #[schemars(extend("x-unit" = "m"))]
    pub amplitude: Option<f32>,
    /// The distance between rings, in metres.
    #[schemars(range(min = 1e-6))]
    #[schemars(extend("x-unit" = "m"))]
    pub wavelength: Option<f32>,
    /// The speed of the rings, in m/s.
    #[schemars(range(min = 1e-6))]
    #[schemars(extend("x-unit" = "m/s"))]
    pub speed: Option<f32>,
    /// Seconds until all motion from a poke has died away.
    #[schemars(range(min = 0.01))]
    #[schemars(extend("x-unit" = "s"))]
    pub duration: Option<f32>,
    /// Rings cover the whole body at once, with no travelling front.
    pub whole_body: bool,
    /// The base stays still.
    pub planted: bool,
    /// How strongly the body sways and squashes when it is moved or poked. 0 leaves only the ripples.
    #[schemars(range(min = 0, max = 10))]
    pub sway: f32,
    /// Of the sway, in hertz.
    #[schemars(range(min = 0.01, max = 50))]
    #[schemars(extend("x-unit" = "Hz"))]
    pub frequency: Option<f32>,
    /// Of the sway, as a ratio.
    #[schemars(range(min = 0, max = 10))]
    pub damping: Option<f32>,
    /// Whether the pointer pokes it with a click, presses it while held, and pulls it with a drag.
    pub clickable: bool,
    /// How much each point moves. On a skinned model, that flesh jiggles from its own bones. Default: 1 everywhere.
    pub mask: Option<Mask>,
}

impl Default for Jelly {
    fn default() -> Self {
        Self {
            part: None,
            preset: default(),
            amplitude: None,
            wavelength: None,
            speed: None,
            duration: None,
            whole_body: false,
            planted: true,
            sway: 1.0,
            frequency: None,
            damping: None,
            clickable: true,
            mask: None,
        }
    }
}

/// A [`Jelly`]'s starting feel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JellyPreset {
    /// Quick, with several rings.
    #[default]
    Jelly,
    /// Slow, with one or two low, wide rings.
    Slime,
}

impl Jelly {
    /// A jelly with [`JellyPreset::Slime`].
    pub fn slime() -> Self {
        Self { preset: JellyPreset::Slime, ..default() }
    }

    builders! {
        /// Wobbles only the node, mesh or material with this name.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::amplitude`].
        with_amplitude(amplitude: f32) = Some(amplitude);
        /// Sets [`Self::wavelength`].
        with_wavelength(wavelength: f32) = Some(wavelength);
        /// Sets [`Self::speed`].
        with_speed(speed: f32) = Some(speed);
        /// Sets [`Self::duration`].
        with_duration(duration: f32) = Some(duration);
        /// Sets [`Self::whole_body`].
        with_whole_body(whole_body: bool) = whole_body;
        /// Sets [`Self::planted`].
        with_planted(planted: bool) = planted;
        /// Sets [`Self::sway`].
        with_sway(sway: f32) = sway;
        /// Sets [`Self::frequency`].
        with_frequency(frequency: f32) = Some(frequency);
        /// Sets [`Self::damping`].
        with_damping(damping: f32) = Some(damping);
        /// Sets [`Self::clickable`].
        with_clickable(clickable: bool) = clickable;
        /// Sets [`Self::mask`].
        with_mask(mask: Mask) = Some(mask);
    }

    fn settings(&self, size: f32) -> JellySettings {
        // Lengths and speed are shares of the size.
        let (amplitude, wavelength, speed, duration, rings, frequency, damping) = match self.preset
        {
            JellyPreset::Jelly => (0.05, 0.36, 1.25, 1.8, 3.5, 3.0, 0.09),
            JellyPreset::Slime => (0.04, 0.65, 0.8, 2.2, 1.3, 1.7, 0.25),
        };
        JellySettings {
            amplitude: within(self.amplitude, SIGNED).unwrap_or(amplitude * size),
            wavelength: within(self.wavelength, POSITIVE).unwrap_or(wavelength * size),
            speed: within(self.speed, POSITIVE).unwrap_or(speed * size),
            duration: within(self.duration, 0.01..=1e6).unwrap_or(duration),
            rings,
            whole_body: self.whole_body,
            planted: self.planted,
            sway: within(self.sway, 0.0..=10.0).unwrap_or(1.0),
            frequency: within(self.frequency, 0.01..=50.0)
                .unwrap_or(frequency * (0.5 / size).sqrt().sqrt().clamp(0.3, 2.0)),
            damping: within(self.damping, 0.0..=10.0).unwrap_or(damping),
        }
    }
}

impl Deformer for Jelly {
    const NAME: &str = "jelly";
    const WGSL: &str = concat!(include_str!("squeeze.wgsl"), include_str!("jelly.wgsl"));
    const FEELS_MOTION: bool = true;
    const FEELS_OBSTACLES: bool = true;

    type Shape = Flesh;
    type State = Jiggle;
    type Record = JellyRecord;

    fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    fn mask(&self) -> Option<&Mask> {
        self.mask.as_ref()
    }

    fn recipe(&self, scale: f32) -> impl std::fmt::Debug + PartialEq {
        wavelength_step(self.wavelength, scale)
    }

    fn edge_length(&self, model: &Model) -> f32 {
        model.edge_for_wavelength(self.wavelength).unwrap_or(model.size / 26.0)
    }

    fn prepare(&self, surface: &mut Surface) -> Flesh {
        Flesh::new(surface, self.mask.is_some())
    }

    #[inline]
    fn step(&self, jiggle: &mut Jiggle, body: &Body<Flesh>, frame: &Frame) {
        jiggle.step(body, frame, &self.settings(body.size()));
    }

    fn is_at_rest(&self, jiggle: &Jiggle) -> bool {
        jiggle.is_at_rest()
    }

    #[inline]
    fn reach(&self, jiggle: &Jiggle, body: &Body<Flesh>) -> f32 {
        jiggle.reach(&self.settings(body.size()), body)
    }

    #[inline]
    fn record(&self, jiggle: &Jiggle, body: &Body<Flesh>) -> JellyRecord {
        jiggle.record(&self.settings(body.size()), body)
    }

    fn worked_out(&self, _: &Jiggle, body: &Body<Flesh>) -> Self {
        let now = self.settings(body.size());
        Self {
            amplitude: Some(now.amplitude),
            wavelength: Some(now.wavelength),
            speed: Some(now.speed),
            duration: Some(now.duration),
            frequency: Some(now.frequency),
            damping: Some(now.damping),
            ..self.clone()
        }
    }

    fn apply(record: &JellyRecord, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        record.apply(&[], point, vertex)
    }

    fn apply_with(
        record: &JellyRecord,
        annex: &[Vec4],
        point: SurfacePoint,
        vertex: &Vertex,
    ) -> SurfacePoint {
        record.apply(annex, point, vertex)
    }

    fn annex_texels(jiggle: &Jiggle) -> usize {
        jiggle.handling.as_ref().map_or(0, |_| JellySqueeze::LAYOUT.texels())
    }

    fn write_annex(&self, jiggle: &Jiggle, body: &Body<Flesh>, texels: &mut Vec<Vec4>) {
        jiggle.handling.iter().for_each(|handling| append(&handling.record(body), texels));
    }

    fn timing(&self) -> Timing {
        Timing::Simulated
    }

    fn not_baked(&self) -> Option<&'static str> {
        Some("clicks that the scene does not script; add a [[poke]] for each ripple that you want")
    }
}
