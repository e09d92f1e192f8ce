//! How a model's material is read as glass or as jelly.

use glam::Vec3;
use wobble_core::internal::smoothstep;

use crate::limits::{finite_or, within};

const GLASS_INDEX: f32 = 1.5;
/// Up to this roughness, a surface blurs by less than a pixel or so.
const POLISHED: f32 = 0.15;

/// What an engine's material says of a surface. Colours are linear.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Surfacing {
    /// Its base colour.
    pub color: Vec3,
    /// From 0 for polished to 1 for matt.
    pub roughness: f32,
    /// The share of light that refracts through it.
    pub transmission: f32,
    /// Its index of refraction.
    pub index: f32,
    /// The light that it gives off.
    pub emission: Vec3,
    /// What white turns to, over a distance in metres, as glTF's volumes have it.
    pub attenuation: Option<(Vec3, f32)>,
}

/// The stuff that a refracting body is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GlassLook {
    pub(super) tint: Vec3,
    pub(super) haze: f32,
    pub(super) absorption: Vec3,
    pub(super) radiance: Vec3,
    pub(super) index: f32,
    frost: f32,
}

impl GlassLook {
    /// A vessel's walls. Most models that become glass were made opaque, with a colour that is too dark
    /// to see through and a roughness that nobody chose. Of those, only the hue counts.
    pub fn of_glass(surface: &Surfacing, frost: Option<f32>) -> Self {
        let own = Self::of_jelly(surface);
        let frost = within(frost, 0.0..=1.0);
        if surface.transmission > 0.0 {
            return Self { haze: 0.0, frost: frost.unwrap_or(own.frost), ..own };
        }
        let hue = (own.tint + 0.01) / (own.tint.max_element() + 0.01);
        // A grey that is only a little warm or cold would be a strong colour in a thick base.
        let tint = hue.powf(0.75 * smoothstep(1.0, 0.65, hue.min_element())).max(Vec3::splat(0.2));
        Self { tint, haze: 0.0, index: GLASS_INDEX, frost: frost.unwrap_or(0.0), ..own }
    }

    /// A solid, whose colour is what white looks like through its width.
    pub fn of_jelly(surface: &Surfacing) -> Self {
        let share = |value: f32| within(value, 0.0..=1.0).unwrap_or(0.0);
        let color = |rgb: Vec3| finite_or(rgb, Vec3::ONE).clamp(Vec3::splat(0.002), Vec3::ONE);
        let absorption = surface.attenuation.map_or(Vec3::ZERO, |(rgb, distance)| {
            -color(rgb).map(f32::ln) / within(distance, 1e-6..=f32::MAX).unwrap_or(f32::MAX)
        });
        Self {
            tint: color(surface.color),
            haze: 1.0 - share(surface.transmission),
            absorption,
            radiance: finite_or(surface.emission, Vec3::ZERO).max(Vec3::ZERO),
            index: within(surface.index, 1.0..=3.0).unwrap_or(GLASS_INDEX),
            frost: share(surface.roughness),
        }
    }

    /// WGSL's `FROSTED`.
    pub fn is_frosted(&self) -> bool {
        self.frost > POLISHED
    }

    /// A rough surface's facets lean by about the square of its roughness. Each of two bends light by half of that.
    pub(super) fn blur(&self) -> f32 {
        0.9 * (self.frost * self.frost - POLISHED * POLISHED).max(0.0)
    }
}
