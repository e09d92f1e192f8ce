//! What each preset looks like, and how an ingredient's keys override that.

use wobble_core::internal::pour::Substance;

use super::Ingredient;
use crate::color::linear;
use crate::limits::within;
use crate::prelude::*;

/// A liquid's starting look and thickness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LiquidPreset {
    /// A bright, slightly cloudy red, which shows on any background.
    #[default]
    Plain,
    /// Two flat, unlit colours.
    Classic,
    /// Clear.
    Water,
    /// Deep red.
    Wine,
    /// Amber and fizzy, with a head.
    Beer,
    /// White and solid.
    Milk,
    /// Golden and slow.
    Honey,
    /// Glowing and bubbling.
    Potion,
}

struct PresetValues {
    srgb: [u8; 3],
    opacity: f32,
    glow: f32,
    fizz: f32,
    foam: f32,
    damping: f32,
}

impl LiquidPreset {
    fn values(self) -> PresetValues {
        let (srgb, opacity, glow, fizz, foam, damping) = match self {
            Self::Plain => ([0xd4, 0x16, 0x22], 0.3, 0.0, 0.0, 0.0, 0.07),
            Self::Classic => ([0xd8, 0x1e, 0x4a], 1.0, 0.0, 0.0, 0.0, 0.07),
            Self::Water => ([0xde, 0xf0, 0xf8], 0.03, 0.0, 0.0, 0.0, 0.05),
            Self::Wine => ([0x64, 0x07, 0x10], 0.12, 0.0, 0.0, 0.08, 0.06),
            Self::Beer => ([0xe8, 0x94, 0x0c], 0.22, 0.0, 0.6, 1.0, 0.08),
            Self::Milk => ([0xfa, 0xf6, 0xec], 1.0, 0.0, 0.0, 0.3, 0.1),
            Self::Honey => ([0xd8, 0x7c, 0x08], 0.22, 0.0, 0.0, 0.0, 2.0),
            Self::Potion => ([0xa8, 0x20, 0xe8], 0.1, 1.5, 0.35, 0.0, 0.07),
        };
        PresetValues { srgb, opacity, glow, fizz, foam, damping }
    }

    const NAMES: [(Self, &str); 8] = [
        (Self::Plain, "plain"),
        (Self::Classic, "classic"),
        (Self::Water, "water"),
        (Self::Wine, "wine"),
        (Self::Beer, "beer"),
        (Self::Milk, "milk"),
        (Self::Honey, "honey"),
        (Self::Potion, "potion"),
    ];

    /// As an ingredient.
    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find(|(_, own)| *own == name).map(|(preset, _)| preset)
    }

    /// This preset, but for the keys that `own` has.
    pub(crate) fn substance(self, own: &Ingredient) -> Substance {
        let values = self.values();
        let [red, green, blue] = values.srgb;
        let usual = Color::srgb_u8(red, green, blue).to_linear().to_vec3();
        let color = linear(own.color).unwrap_or(usual).min(Vec3::ONE);
        let share = |own: Option<f32>, usual: f32| within(own, 0.0..=1.0).unwrap_or(usual);
        let (density, refraction) =
            if self == Self::Honey { (1420.0, 1.49) } else { (1000.0, 1.33) };
        Substance {
            color,
            top_color: linear(own.top_color).unwrap_or(color.powf(0.72)),
            glow: color * within(own.glow, 0.0..=100.0).unwrap_or(values.glow),
            opacity: share(own.opacity, values.opacity),
            fizz: share(own.fizz, values.fizz),
            foam: share(own.foam, values.foam),
            thickness: within(own.thickness, 0.0..=10.0).unwrap_or(values.damping),
            density: within(own.density, 1.0..=25_000.0).unwrap_or(density),
            refraction,
        }
    }
}
