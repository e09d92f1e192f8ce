use bevy::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wobble_core::internal::deform::{Cloth, WaveRecord};

use crate::limits::{POSITIVE, SIGNED, within};
use crate::prop::Prop;
use crate::{Mask, builders};

/// A travelling sine: `displace · amplitude · mask · sin(2π(p·travel / wavelength − frequency·t))`.
///
/// Left to itself, it runs from the model's pinned edge to its free one, and grows on the way.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, JsonSchema)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[serde(default, deny_unknown_fields)]
#[require(Prop)]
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

    pub(super) fn hertz(&self) -> f32 {
        within(self.frequency, -1000.0..=1000.0).unwrap_or(1.0)
    }

    /// Of a crest, on a sheet of this length.
    pub(super) fn height(&self, length: f32) -> f32 {
        within(self.amplitude, SIGNED).unwrap_or(0.07 * length)
    }

    pub(super) fn record(
        &self,
        sheet: &Cloth,
        linear: Mat3,
        scale: Vec3,
        cycles: f32,
    ) -> WaveRecord {
        let in_world = |given: Option<Vec3>, usual: Vec3| {
            let given = given.filter(|given| given.length_squared().is_normal());
            (linear * (given.unwrap_or(usual) / scale)).normalize()
        };
        let length = (linear * sheet.fly).length();
        WaveRecord::new(
            in_world(self.travel, sheet.fly),
            within(self.wavelength, POSITIVE).unwrap_or(0.6 * length),
            cycles,
            in_world(self.displace, sheet.normal) * self.height(length),
        )
    }
}
