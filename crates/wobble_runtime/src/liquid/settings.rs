use std::collections::BTreeMap;

use super::{LiquidPreset, Outlet};
use crate::ingredients::Mixture;
use crate::prelude::*;

/// Fills a vessel with liquid that stays level, sloshes as its size says, and pours.
///
/// The cavity is found in the entity's mesh, or in the meshes under it. A setting that is `None`
/// comes from the preset or the vessel. Once it is running, the entity has a
/// [`ComputedLiquid`](super::ComputedLiquid).
///
/// ```
/// # use wobble_runtime::{Color, Liquid};
/// let elixir = Liquid::potion().with_fill(0.7).with_color(Color::srgb(0.2, 1.0, 0.5)).on_part("Glass");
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
pub struct Liquid {
    /// The node, mesh or material that is the vessel. Default: all of the model.
    pub part: Option<String>,
    /// The look and thickness that the other settings start from.
    pub preset: LiquidPreset,
    /// The share of its capacity that is full. Pouring changes it.
    #[schemars(range(min = 0, max = 1))]
    pub fill: f32,
    /// The volume in litres, in place of `fill`. Wobble turns it into a fill and clears it.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-unit" = "L"))]
    pub litres: Option<f32>,
    /// Named ingredients, as shares of the fill. Pouring changes them. Default: the preset, or the layers.
    #[schemars(extend("additionalProperties" = { "type": "number", "minimum": 0 }))]
    pub contents: BTreeMap<String, f32>,
    /// The rest of what pouring has made of it. It counts only for as long as `contents` is not edited.
    #[serde(skip_serializing_if = "Mixture::is_default")]
    #[schemars(skip)]
    pub mixture: Mixture,
    /// Whether the model is a container or the liquid itself.
    pub cavity: Cavity,
    /// In metres, how far inside a single skin the liquid stays. Default: 2.5% of a closed skin's narrowest side.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-unit" = "m"))]
    pub wall: Option<f32>,
    /// Whether it can pour and be filled. One that was modelled shut opens at its spout, or else at its top. Default: open where the model is.
    pub open: Option<bool>,
    /// `false` takes its lid off, even if it has a spout. Default: on, unless the game moves or hides it.
    pub lid: Option<bool>,
    /// The point of the model that it pours from, in place of the openings that were found.
    #[schemars(with = "Option<[f32; 3]>")]
    pub opening: Option<Vec3>,
    /// Taps and holes.
    #[serde(rename = "outlet")]
    pub outlets: Vec<Outlet>,
    /// How fast it is drunk from the top, with no stream.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-unit" = "L/s"))]
    pub sip: f32,
    /// How the top is drawn.
    pub surface: Surface,
    /// How the vessel is drawn.
    pub vessel: VesselLook,
    /// In metres, how far glass is pushed out from a modelled liquid. Default: 3% of its narrowest side, unless the model has glass.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-unit" = "m"))]
    pub shell: Option<f32>,
    /// How rough its glass is, which blurs what is behind at full quality. Default: the roughness of a material that transmits light, and else 0.
    #[schemars(range(min = 0, max = 1))]
    pub frost: Option<f32>,
    /// Whether light refracts.
    pub quality: Quality,
    /// What white looks like through the vessel's width.
    #[serde(with = "crate::color")]
    #[schemars(with = "Option<String>", extend("format" = "color"))]
    pub color: Option<Color>,
    /// The colour of the top. Default: a paler `color`.
    #[serde(with = "crate::color")]
    #[schemars(with = "Option<String>", extend("format" = "color"))]
    pub top_color: Option<Color>,
    /// The share of the background that the vessel's width of liquid hides, by scattering light.
    #[schemars(range(min = 0, max = 1))]
    pub opacity: Option<f32>,
    /// The light that it gives off, as a multiple of its colour. Above 1 it blooms.
    #[schemars(range(min = 0, max = 100))]
    pub glow: Option<f32>,
    /// How steadily bubbles rise in it.
    #[schemars(range(min = 0, max = 1))]
    pub fizz: Option<f32>,
    /// How readily it foams when it is shaken or poured into.
    #[schemars(range(min = 0, max = 1))]
    pub foam: Option<f32>,
    /// Up to four layers, from the bottom up, that share the fill.
    #[schemars(length(max = 4))]
    pub layers: Vec<Layer>,
    /// Of the slosh, in hertz. Default: from the vessel's size, shape and fill.
    #[schemars(range(min = 0.01, max = 50))]
    #[schemars(extend("x-unit" = "Hz"))]
    pub frequency: Option<f32>,
    /// Of the slosh, as a ratio: 0 rings for ever, and 1 does not swing back. Default: the thickness of what it holds.
    #[schemars(range(min = 0, max = 10))]
    pub damping: Option<f32>,
    /// How strongly moving the vessel excites the surface. 1 is physical.
    #[schemars(range(min = 0, max = 100))]
    pub move_gain: f32,
    /// How strongly turning the vessel excites the surface and swirls it.
    #[schemars(range(min = 0, max = 100))]
    pub turn_gain: f32,
    /// The slope, for each metre a second, at which the surface leans against steady motion. Real liquid has 0.
    #[schemars(range(min = 0, max = 100))]
    #[schemars(extend("x-unit" = "s/m"))]
    pub lean: f32,
}

impl Default for Liquid {
    fn default() -> Self {
        Self {
            part: None,
            preset: default(),
            fill: 0.5,
            litres: None,
            contents: BTreeMap::new(),
            mixture: default(),
            cavity: default(),
            wall: None,
            open: None,
            lid: None,
            opening: None,
            outlets: Vec::new(),
            sip: 0.0,
            surface: default(),
            vessel: default(),
            shell: None,
            frost: None,
            quality: default(),
            color: None,
            top_color: None,
            opacity: None,
            glow: None,
            fizz: None,
            foam: None,
            layers: Vec::new(),
            frequency: None,
            damping: None,
            move_gain: 1.0,
            turn_gain: 1.0,
            lean: 0.0,
        }
    }
}

impl Liquid {
    /// Half full of one ingredient.
    pub fn of(ingredient: impl Into<String>) -> Self {
        Self::water().with_contents([(ingredient, 1.0)])
    }

    /// Sets [`Self::contents`].
    #[must_use]
    pub fn with_contents(
        mut self,
        shares: impl IntoIterator<Item = (impl Into<String>, f32)>,
    ) -> Self {
        self.contents = shares.into_iter().map(|(name, share)| (name.into(), share)).collect();
        Self { mixture: default(), ..self }
    }

    /// Adds one to [`Self::outlets`].
    #[must_use]
    pub fn with_outlet(mut self, outlet: Outlet) -> Self {
        self.outlets.push(outlet);
        self
    }

    builders! {
        /// Uses only the node, mesh or material with this name as the vessel.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::fill`].
        with_fill(fill: f32) = fill;
        /// Sets [`Self::litres`].
        with_litres(litres: f32) = Some(litres);
        /// Sets [`Self::cavity`].
        with_cavity(cavity: Cavity) = cavity;
        /// Sets [`Self::wall`].
        with_wall(wall: f32) = Some(wall);
        /// Sets [`Self::open`].
        with_open(open: bool) = Some(open);
        /// Sets [`Self::lid`].
        with_lid(lid: bool) = Some(lid);
        /// Sets [`Self::opening`].
        with_opening(opening: Vec3) = Some(opening);
        /// Sets [`Self::sip`].
        with_sip(sip: f32) = sip;
        /// Sets [`Self::surface`].
        with_surface(surface: Surface) = surface;
        /// Sets [`Self::vessel`].
        with_vessel(vessel: VesselLook) = vessel;
        /// Sets [`Self::shell`].
        with_shell(shell: f32) = Some(shell);
        /// Sets [`Self::frost`].
        with_frost(frost: f32) = Some(frost);
        /// Sets [`Self::quality`].
        with_quality(quality: Quality) = quality;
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
        /// Sets [`Self::layers`].
        with_layers(layers: impl Into<Vec<Layer>>) = layers.into();
        /// Sets [`Self::frequency`].
        with_frequency(frequency: f32) = Some(frequency);
        /// Sets [`Self::damping`].
        with_damping(damping: f32) = Some(damping);
        /// Sets [`Self::move_gain`].
        with_move_gain(move_gain: f32) = move_gain;
        /// Sets [`Self::turn_gain`].
        with_turn_gain(turn_gain: f32) = turn_gain;
        /// Sets [`Self::lean`].
        with_lean(lean: f32) = lean;
    }
}

/// One layer of a [`Liquid`]. What it leaves out comes from its preset, or else from the liquid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble", reflect(Default))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Layer {
    /// Its volume, relative to the other layers'.
    #[schemars(range(min = 0))]
    pub share: f32,
    /// The look that it starts from.
    pub preset: Option<LiquidPreset>,
    /// Its colour.
    #[serde(with = "crate::color")]
    #[schemars(with = "Option<String>", extend("format" = "color"))]
    pub color: Option<Color>,
    /// Its opacity.
    #[schemars(range(min = 0, max = 1))]
    pub opacity: Option<f32>,
    /// Its glow.
    #[schemars(range(min = 0, max = 100))]
    pub glow: Option<f32>,
}

impl Default for Layer {
    fn default() -> Self {
        Self { share: 1.0, preset: None, color: None, opacity: None, glow: None }
    }
}

impl Layer {
    /// A layer of this relative volume and colour.
    pub fn new(share: f32, color: impl Into<Color>) -> Self {
        Self { share, color: Some(color.into()), ..default() }
    }

    builders! {
        /// Sets [`Self::opacity`].
        with_opacity(opacity: f32) = Some(opacity);
        /// Sets [`Self::glow`].
        with_glow(glow: f32) = Some(glow);
    }
}

/// What a liquid's model is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cavity {
    /// A container, whose cavity Wobble finds.
    #[default]
    Auto,
    /// The liquid itself, as it is when the vessel is full.
    Mesh,
}

/// How the top of a liquid is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Surface {
    /// Painted on the vessel. It adds no triangles, but cheap liquid, and any under WebGL2, does not meet things that stand in it.
    #[default]
    Clip,
    /// At its real depth, so that floating and standing things always meet it.
    Mesh,
}

/// How a liquid's vessel is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VesselLook {
    /// As glass, unless it is open, opaque and textured, as a mug is.
    #[default]
    Auto,
    /// As glass in the model's colour. Labels and corks stay as they are.
    Glass,
    /// With the model's own material.
    Keep,
    /// Not at all.
    Hidden,
}

/// What a liquid costs to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quality {
    /// Light is followed through the glass and the liquid, and makes a coloured shadow.
    #[default]
    Full,
    /// No refraction, for crowds. A closed skin and its liquid are then one surface.
    Cheap,
}
