use wobble_core::internal::mesh::{Plates, crack};

use crate::color::linear;
use crate::deform::{Cracked, Model, RefinedPart, length_step};
use crate::limits::within;
use crate::prelude::*;

const EMBER: Color = Color::srgb(1.0, 0.47, 0.06);
/// The share of a plate's width that its cracks keep between beats.
const HAIRLINE: f32 = 0.16;
/// The width of a plate, as a share of the model's size, unless one is given.
const USUAL_PLATE: f32 = 0.08;

/// Lifts a [`Pulse`](super::Pulse)'s skin and breaks it into plates, between which a hot core shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble", reflect(Default))]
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

    pub(super) fn lift(&self, size: f32) -> f32 {
        within(self.gap, 0.0..=1e6).unwrap_or(0.003 * size)
    }

    pub(super) fn worked_out(&self, size: f32) -> Self {
        let (glow, plate) = (self.glow.or(Some(EMBER)), self.plate.or(Some(USUAL_PLATE * size)));
        Self { gap: Some(self.lift(size)), glow, plate, ..self.clone() }
    }

    /// The share of its width that a plate has given up, at this point of a beat.
    pub(super) fn opening(&self, beat: f32) -> f32 {
        let widest = within(self.crack, 0.0..=1.0).unwrap_or(Self::default().crack);
        widest * (HAIRLINE + (1.0 - HAIRLINE) * beat)
    }

    /// The core's linear colour at the top of a beat.
    pub(super) fn light(&self) -> Vec3 {
        linear(self.glow).unwrap_or(EMBER.to_linear().to_vec3())
            * within(self.intensity, 0.0..=1000.0).unwrap_or(Self::default().intensity)
    }

    /// In the prop's own units, if the user gave one.
    pub(super) fn plate_width(&self, scale: f32) -> Option<f32> {
        length_step(self.plate, scale, 8.0)
    }

    /// Cuts a part into plates. Each vertex gets the way to the middle of its plate, and a 1.
    pub(super) fn crack(&self, part: &RefinedPart, model: &Model) -> Cracked {
        let width = self.plate_width(model.scale).unwrap_or(USUAL_PLATE * model.size);
        let plates = Plates::choose(&part.coarse, width.max(model.size / 200.0));
        let (remesh, centers) = crack(&part.geometry, &part.remesh.parents, &plates);
        let vertices =
            remesh.mix(&part.geometry.positions).into_iter().zip(remesh.mix(&part.outward));
        let to_plate = vertices.zip(centers).map(|((position, outward), center)| match plates {
            Plates::Facets(_) => center - position,
            // A cell's seed is off the surface, and its plate must shrink along the surface.
            Plates::Cells(_) => {
                (center - position).reject_from_normalized(outward.normalize_or_zero())
            }
        });
        Cracked { baked: to_plate.map(|offset| offset.extend(1.0)).collect(), remesh }
    }
}
