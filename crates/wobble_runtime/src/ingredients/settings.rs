use std::collections::BTreeMap;

use super::LiquidPreset;
use crate::prelude::*;

/// A kind of liquid that a game names. What it leaves out comes from its preset.
///
/// ```
/// # use wobble_runtime::{Color, Ingredient};
/// let oil = Ingredient::new(Color::srgb(0.9, 0.8, 0.2)).with_density(910.0).with_mixes(false);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble", reflect(Default))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Ingredient {
    /// The look and thickness that it starts from. Default: the preset of its own name, or else water.
    pub preset: Option<LiquidPreset>,
    /// What white looks like through a vessel's width of it.
    #[serde(with = "crate::color")]
    #[schemars(with = "Option<String>", extend("format" = "color"))]
    pub color: Option<Color>,
    /// The colour of its top. Default: a paler `color`.
    #[serde(with = "crate::color")]
    #[schemars(with = "Option<String>", extend("format" = "color"))]
    pub top_color: Option<Color>,
    /// The share of the background that it hides.
    #[schemars(range(min = 0, max = 1))]
    pub opacity: Option<f32>,
    /// The light that it gives off, as a multiple of its colour.
    #[schemars(range(min = 0, max = 100))]
    pub glow: Option<f32>,
    /// How steadily bubbles rise in it.
    #[schemars(range(min = 0, max = 1))]
    pub fizz: Option<f32>,
    /// How readily it foams.
    #[schemars(range(min = 0, max = 1))]
    pub foam: Option<f32>,
    /// The damping ratio of its slosh: 0.05 for water, and 2 for honey. Above 1 it also pours more slowly.
    #[schemars(range(min = 0, max = 10))]
    pub thickness: Option<f32>,
    /// Water's is 1000.
    #[schemars(range(min = 1, max = 25_000))]
    #[schemars(extend("x-unit" = "kg/m³"))]
    pub density: Option<f32>,
    /// If not, it lies in a layer of its own, over what is denser. Default: true.
    pub mixes: Option<bool>,
}

impl Ingredient {
    /// Like water, but of this colour.
    pub fn new(color: impl Into<Color>) -> Self {
        Self::default().with_color(color)
    }

    builders! {
        /// Sets [`Self::preset`].
        with_preset(preset: LiquidPreset) = Some(preset);
        /// Sets [`Self::color`].
        with_color(color: impl Into<Color>) = Some(color.into());
        /// Sets [`Self::top_color`].
        with_top_color(top_color: impl Into<Color>) = Some(top_color.into());
        /// Sets [`Self::opacity`].
        with_opacity(opacity: f32) = Some(opacity);
        /// Sets [`Self::glow`].
        with_glow(glow: f32) = Some(glow);
        /// Sets [`Self::fizz`].
        with_fizz(fizz: f32) = Some(fizz);
        /// Sets [`Self::foam`].
        with_foam(foam: f32) = Some(foam);
        /// Sets [`Self::thickness`].
        with_thickness(thickness: f32) = Some(thickness);
        /// Sets [`Self::density`].
        with_density(density: f32) = Some(density);
        /// Sets [`Self::mixes`].
        with_mixes(mixes: bool) = Some(mixes);
    }

    /// This, with every key that `new` has changed from `old`.
    pub(crate) fn edited(&self, old: &Self, new: &Self) -> Self {
        macro_rules! keys {
            ($($key:ident),+) => { Self { $($key: if old.$key == new.$key { self.$key } else { new.$key }),+ } };
        }
        keys!(preset, color, top_color, opacity, glow, fizz, foam, thickness, density, mixes)
    }

    /// This, with the keys that it leaves out taken from `base`.
    pub(crate) fn over(&self, base: &Self) -> Self {
        base.edited(&Self::default(), self)
    }
}

/// The ingredients that a game describes, by name. Each preset is one too. Any other name is like water.
///
/// ```
/// # use wobble_runtime::{Color, Ingredient, Ingredients};
/// let bar = Ingredients::default().with("rum", Ingredient::new(Color::srgb(0.6, 0.3, 0.06)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Resource, Reflect),
    type_path = "bevy_wobble",
    reflect(Resource, Default)
)]
#[serde(transparent)]
pub struct Ingredients(pub BTreeMap<String, Ingredient>);

impl Ingredients {
    /// These and one more.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, ingredient: Ingredient) -> Self {
        self.0.insert(name.into(), ingredient);
        self
    }
}

/// All that pouring has made of a vessel's liquid: the look and the layer of each part of it, and how
/// cloudy it is. Wobble writes it, so that a [`Liquid`](crate::Liquid) can be cloned or saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble", reflect(Default))]
#[serde(default)]
pub struct Mixture {
    pub(crate) portions: Vec<Portion>,
    pub(crate) cloud: f32,
}

impl Mixture {
    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// Some of one ingredient.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble", reflect(Default))]
#[serde(default)]
pub(crate) struct Portion {
    pub name: String,
    pub share: f32,
    /// Which of its vessel's `layers` it lies in.
    pub layer: u8,
    /// The keys of the vessel that it started in, which go wherever it is poured.
    pub look: Ingredient,
}
