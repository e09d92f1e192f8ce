//! A travelling sine.

mod record;

use std::f32::consts::TAU;

use wobble_core::internal::cloth::{Cloth, ClothHints};
use wobble_core::internal::mask::gradient;

use crate::deform::{
    Body, Deformer, Frame, Model, Surface, SurfacePoint, Timing, Vertex, span_along,
    wavelength_step,
};
use crate::limits::{POSITIVE, SIGNED, within};
use crate::mask::Mask;
use crate::prelude::*;
use record::WaveRecord;

/// A travelling sine: `displace · amplitude · mask · sin(2π(p·travel / wavelength − frequency·t))`.
///
/// Left to itself, it runs from the model's pinned edge to its free one, and grows on the way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Wave {
    /// The node, mesh or material that waves. Default: all of the model.
    pub part: Option<String>,
    /// The height of a crest, in metres. Default: 7% of the model's length.
    #[schemars(extend("x-unit" = "m"))]
    pub amplitude: Option<f32>,
    /// From crest to crest, in metres. Default: 60% of the model's length.
    #[schemars(range(min = 1e-6))]
    #[schemars(extend("x-unit" = "m"))]
    pub wavelength: Option<f32>,
    /// In hertz.
    #[schemars(range(min = -1000, max = 1000))]
    #[schemars(extend("x-unit" = "Hz"))]
    pub frequency: f32,
    /// The way that crests travel, in the entity's axes. Default: away from the pinned edge.
    #[schemars(with = "Option<[f32; 3]>")]
    pub travel: Option<Vec3>,
    /// The way that points move, in the entity's axes. Default: square to the sheet.
    #[schemars(with = "Option<[f32; 3]>")]
    pub displace: Option<Vec3>,
    /// How much each point moves. Default: a rise from 0 to 1 along `travel`.
    pub mask: Option<Mask>,
}

impl Default for Wave {
    fn default() -> Self {
        Self {
            part: None,
            amplitude: None,
            wavelength: None,
            frequency: 1.0,
            travel: None,
            displace: None,
            mask: None,
        }
    }
}

impl Wave {
    builders! {
        /// Waves only the node, mesh or material with this name.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::amplitude`].
        with_amplitude(amplitude: f32) = Some(amplitude);
        /// Sets [`Self::wavelength`].
        with_wavelength(wavelength: f32) = Some(wavelength);
        /// Sets [`Self::frequency`].
        with_frequency(frequency: f32) = frequency;
        /// Sets [`Self::travel`].
        with_travel(travel: Vec3) = Some(travel);
        /// Sets [`Self::displace`].
        with_displace(displace: Vec3) = Some(displace);
        /// Sets [`Self::mask`].
        with_mask(mask: Mask) = Some(mask);
    }

    fn crest_to_crest(&self, length: f32) -> f32 {
        within(self.wavelength, POSITIVE).unwrap_or(0.6 * length)
    }

    fn hertz(&self) -> f32 {
        within(self.frequency, -1000.0..=1000.0).unwrap_or(1.0)
    }

    /// Of a crest, on a sheet of this length.
    fn height(&self, length: f32) -> f32 {
        within(self.amplitude, SIGNED).unwrap_or(0.07 * length)
    }

    /// The way that a wave with no mask grows, if the user gave one.
    fn growth(&self) -> Option<Vec3> {
        self.travel.filter(|_| self.mask.is_none())?.try_normalize()
    }
}

impl Deformer for Wave {
    const NAME: &str = "wave";
    const WGSL: &str = include_str!("wave.wgsl");
    const BENDS_SHEETS: bool = true;

    /// The sheet that gives the defaults their directions and lengths.
    type Shape = Cloth;
    /// The phase, in turns.
    type State = f64;
    type Record = WaveRecord;

    fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    fn mask(&self) -> Option<&Mask> {
        self.mask.as_ref()
    }

    fn recipe(&self, scale: f32) -> impl std::fmt::Debug + PartialEq {
        (wavelength_step(self.wavelength, scale), self.growth())
    }

    fn edge_length(&self, model: &Model) -> f32 {
        model.edge_for_wavelength(self.wavelength).unwrap_or(model.size / 22.0)
    }

    /// With no mask, the wave rises from 0 to 1 over the sheet, or along `travel` over the whole model.
    fn prepare(&self, surface: &mut Surface) -> Cloth {
        let (sheet, on_sheet) = surface.find_cloth(ClothHints::default());
        let points = surface.points();
        if let Some(travel) = self.growth() {
            let [from, to] = span_along(travel, points);
            surface.mask =
                points.iter().map(|&point| gradient(point, travel * from, travel * to)).collect();
        } else if self.mask.is_none() {
            let rise = |(&point, on_sheet): (&Vec3, f32)| {
                on_sheet * gradient(point, sheet.corner, sheet.corner + sheet.fly)
            };
            surface.mask = points.iter().zip(on_sheet).map(rise).collect();
        }
        sheet
    }

    fn step(&self, phase: &mut f64, _: &Body<Cloth>, frame: &Frame) {
        *phase = frame.advance_phase(*phase, self.hertz());
    }

    fn reach(&self, _: &f64, body: &Body<Cloth>) -> f32 {
        self.height((body.linear * body.shape.fly).length()).abs()
    }

    fn record(&self, phase: &f64, body: &Body<Cloth>) -> WaveRecord {
        let in_world = |given: Option<Vec3>, usual: Vec3| {
            let given = given.filter(|given| given.length_squared().is_normal());
            (body.linear * (given.unwrap_or(usual) / body.scale)).normalize()
        };
        let (sheet, length) = (body.shape, (body.linear * body.shape.fly).length());
        let wavelength = self.crest_to_crest(length);
        WaveRecord {
            wave_vector: in_world(self.travel, sheet.fly) * TAU / wavelength,
            phase: *phase as f32 * TAU,
            crest: in_world(self.displace, sheet.normal) * self.height(length),
        }
    }

    fn worked_out(&self, _: &f64, body: &Body<Cloth>) -> Self {
        let (sheet, length) = (body.shape, (body.linear * body.shape.fly).length());
        Self {
            amplitude: Some(self.height(length)),
            wavelength: Some(self.crest_to_crest(length)),
            travel: self.travel.or((sheet.fly * body.scale).try_normalize()),
            displace: self.displace.or((sheet.normal * body.scale).try_normalize()),
            ..self.clone()
        }
    }

    fn apply(record: &WaveRecord, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        record.apply(point, vertex)
    }

    fn pinned_edge(sheet: &Cloth) -> Option<[Vec3; 2]> {
        Some([sheet.corner, sheet.corner + sheet.pin])
    }

    fn timing(&self) -> Timing {
        Timing::of_frequency(self.hertz())
    }
}
