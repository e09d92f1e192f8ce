//! What each preset looks like, and how a liquid's settings override that.

use wobble_core::internal::pour::Substance;
use wobble_core::internal::slosh::SloshSettings;

use super::{Layer, Liquid};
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

    pub(super) fn index_of_refraction(self) -> f32 {
        if self == Self::Honey { 1.49 } else { 1.33 }
    }
}

macro_rules! constructors {
    ($($method:ident => $preset:ident),+) => {$(
        #[doc = concat!("Half full of [`LiquidPreset::", stringify!($preset), "`].")]
        pub fn $method() -> Self {
            Self { preset: LiquidPreset::$preset, ..default() }
        }
    )+};
}

impl Liquid {
    constructors!(classic => Classic, water => Water, wine => Wine, beer => Beer, milk => Milk, honey => Honey, potion => Potion);

    /// Each layer's look and share.
    pub(super) fn substances(&self) -> Vec<(Substance, f32)> {
        let whole = [Layer::default()];
        let layers = if self.layers.is_empty() { &whole[..] } else { &self.layers };
        layers
            .iter()
            .map(|layer| (self.substance(layer), within(layer.share, 0.0..=1e6).unwrap_or(1.0)))
            .collect()
    }

    fn substance(&self, layer: &Layer) -> Substance {
        let bare = Liquid::default();
        let (preset, liquid) = layer.preset.map_or((self.preset, self), |preset| (preset, &bare));
        let values = preset.values();
        let [red, green, blue] = values.srgb;
        let usual = Color::srgb_u8(red, green, blue).to_linear().to_vec3();
        let color = linear(layer.color.or(liquid.color)).unwrap_or(usual).min(Vec3::ONE);
        let share = |own: Option<f32>, usual: f32| within(own, 0.0..=1.0).unwrap_or(usual);
        Substance {
            color,
            top_color: linear(self.top_color).unwrap_or(color.powf(0.72)),
            glow: color * within(layer.glow.or(liquid.glow), 0.0..=100.0).unwrap_or(values.glow),
            opacity: share(layer.opacity.or(liquid.opacity), values.opacity),
            fizz: share(liquid.fizz, values.fizz),
            foam: share(liquid.foam, values.foam),
            thickness: self.slosh_settings().damping,
        }
    }

    pub(crate) fn slosh_settings(&self) -> SloshSettings {
        SloshSettings {
            frequency: within(self.frequency, 0.01..=50.0),
            damping: within(self.damping, 0.0..=10.0).unwrap_or(self.preset.values().damping),
            move_gain: within(self.move_gain, 0.0..=100.0).unwrap_or(1.0),
            turn_gain: within(self.turn_gain, 0.0..=100.0).unwrap_or(1.0),
            lean: within(self.lean, 0.0..=100.0).unwrap_or(0.0),
        }
    }
}
