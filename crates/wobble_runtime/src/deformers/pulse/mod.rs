//! A swelling, perhaps under a cracked shell.

mod record;
mod rhythm;
mod shell;

use crate::deform::{
    Body, Cracked, Deformer, Frame, Model, RefinedPart, SurfacePoint, Timing, Vertex,
};
use crate::limits::{SIGNED, within};
use crate::mask::Mask;
use crate::prelude::*;
use record::PulseRecord;

pub use rhythm::Rhythm;
pub use shell::Shell;

/// A swelling along the normals: `normal · amplitude · mask · beat`, where the beat runs from 0 to 1.
///
/// ```
/// # use wobble_runtime::{Mask, deformers::{Pulse, Shell}};
/// let chest = Pulse::breathing().with_mask(Mask::joint("chest"));
/// let lava = Pulse::heartbeat().with_shell(Shell::default());
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[serde(default, deny_unknown_fields)]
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
        within(self.period, 0.001..=1e6).unwrap_or(self.rhythm.period())
    }

    fn height(&self, size: f32) -> f32 {
        within(self.amplitude, SIGNED).unwrap_or(0.025 * size)
    }
}

impl Deformer for Pulse {
    const NAME: &str = "pulse";
    const WGSL: &str = include_str!("pulse.wgsl");

    type Shape = ();
    /// The phase, in turns.
    type State = f64;
    type Record = PulseRecord;

    fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    fn mask(&self) -> Option<&Mask> {
        self.mask.as_ref()
    }

    fn recipe(&self, scale: f32) -> impl std::fmt::Debug + PartialEq {
        self.shell.as_ref().map(|shell| shell.plate_width(scale))
    }

    fn cracked_part(&self) -> Option<&str> {
        self.shell.as_ref()?.part.as_deref()
    }

    fn crack(&self, part: &RefinedPart, model: &Model) -> Option<Cracked> {
        Some(self.shell.as_ref()?.crack(part, model))
    }

    fn step(&self, phase: &mut f64, _: &Body<()>, frame: &Frame) {
        *phase = match within(self.phase, SIGNED) {
            Some(given) => frame.advance_phase(given.into(), 0.0),
            None => frame.advance_phase(*phase, 1.0 / self.actual_period()),
        };
    }

    fn reach(&self, _: &f64, body: &Body<()>) -> f32 {
        let size = body.size();
        self.height(size).abs()
            + self.shell.as_ref().map_or(0.0, |shell| shell.lift(size) + 0.02 * size)
    }

    fn record(&self, phase: &f64, body: &Body<()>) -> PulseRecord {
        let sharpness = within(self.sharpness, 0.1..=1000.0).unwrap_or(8.0);
        let (size, beat) = (body.size(), self.rhythm.beat(*phase as f32, sharpness));
        let shell = self.shell.as_ref();
        PulseRecord {
            swell: self.height(size) * beat,
            lift: shell.map_or(0.0, |shell| shell.lift(size)),
            crack: shell.map_or(0.0, |shell| shell.opening(beat)),
            beat,
            glow: shell.map_or(Vec3::ZERO, Shell::light),
        }
    }

    fn worked_out(&self, _: &f64, body: &Body<()>) -> Self {
        Self {
            amplitude: Some(self.height(body.size())),
            period: Some(self.actual_period()),
            shell: self.shell.as_ref().map(|shell| shell.worked_out(body.size())),
            ..self.clone()
        }
    }

    fn apply(record: &PulseRecord, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        record.apply(point, vertex)
    }

    fn core_glow(record: &PulseRecord) -> Option<Vec3> {
        Some(record.glow * 0.6)
    }

    fn timing(&self) -> Timing {
        if self.phase.is_some() { Timing::Still } else { Timing::Periodic(self.actual_period()) }
    }

    fn not_baked(&self) -> Option<&'static str> {
        self.shell.as_ref().map(|_| "the beat of the core's glow, which is steady")
    }

    fn showcase(self) -> Self {
        self.with_period(1.5).with_sharpness(4.0).with_shell(Shell::default())
    }
}
