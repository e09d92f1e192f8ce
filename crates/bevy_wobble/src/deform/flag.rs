use bevy::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wobble_core::internal::deform::{ClothHints, Edge, FlagSettings, gusting};

use crate::limits::{finite_or, within};
use crate::motion::Motion;
use crate::prop::Prop;
use crate::{Mask, builders};

/// Cloth that hangs in a calm, swings round with the [`Wind`], and flutters.
///
/// It finds its pinned edge and its pole, which does not move. Its own motion through the air
/// counts as wind.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, JsonSchema)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[serde(default, deny_unknown_fields)]
#[require(Prop, Motion)]
#[non_exhaustive]
pub struct Flag {
    /// The node, mesh or material that is the cloth. Default: found in the model.
    pub part: Option<String>,
    /// The edge that is held. Default: beside the pole, or the top of a banner.
    pub pin: Option<PinnedEdge>,
    /// Whether a wall stands behind it. Default: for a banner that stands off its origin.
    pub wall: Option<bool>,
    /// Heavier cloth needs more wind to lift. 1 is a light flag.
    #[schemars(range(min = 0.01, max = 100))]
    pub weight: f32,
    /// How deep its ripples are.
    #[schemars(range(min = 0, max = 2))]
    pub flutter: f32,
    /// How far each point bends. Default: 1 on the cloth.
    pub mask: Option<Mask>,
}

impl Default for Flag {
    fn default() -> Self {
        Self { part: None, pin: None, wall: None, weight: 1.0, flutter: 1.0, mask: None }
    }
}

impl Flag {
    builders! {
        /// Uses only the node, mesh or material with this name as the cloth.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::pin`].
        with_pin(pin: PinnedEdge) = Some(pin);
        /// Sets [`Self::wall`].
        with_wall(wall: bool) = Some(wall);
        /// Sets [`Self::weight`].
        with_weight(weight: f32) = weight;
        /// Sets [`Self::flutter`].
        with_flutter(flutter: f32) = flutter;
        /// Sets [`Self::mask`].
        with_mask(mask: Mask) = Some(mask);
    }

    pub(super) fn hints(&self) -> ClothHints {
        let edge = self.pin.map(|pin| match pin {
            PinnedEdge::Left => Edge::Left,
            PinnedEdge::Right => Edge::Right,
            PinnedEdge::Top => Edge::Top,
            PinnedEdge::Bottom => Edge::Bottom,
        });
        ClothHints { edge, wall: self.wall }
    }

    pub(super) fn settings(&self) -> FlagSettings {
        FlagSettings {
            weight: within(self.weight, 0.01..=100.0).unwrap_or(1.0),
            flutter: within(self.flutter, 0.0..=2.0).unwrap_or(1.0),
            turns_freely: self.mask.is_none(),
        }
    }
}

/// An edge of a [`Flag`]'s cloth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize, JsonSchema)]
#[type_path = "bevy_wobble"]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PinnedEdge {
    /// Toward −X, or toward −Z for cloth that faces along X.
    Left,
    /// Opposite the left.
    Right,
    /// Toward +Y, or toward −Z for cloth that lies flat.
    Top,
    /// Opposite the top.
    Bottom,
}

/// The wind that every [`Flag`] feels.
#[derive(Resource, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, JsonSchema)]
#[type_path = "bevy_wobble"]
#[reflect(Resource, Default)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Wind {
    /// Its mean direction and speed, in m/s.
    #[schemars(with = "[f32; 3]")]
    #[schemars(extend("x-unit" = "m/s"))]
    pub velocity: Vec3,
    /// The share by which gusts change its speed.
    #[schemars(range(min = 0, max = 1))]
    pub gusts: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self::new(Vec3::X * 5.0)
    }
}

impl Wind {
    /// A lightly gusting wind of this velocity.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, gusts: 0.25 }
    }

    builders! {
        /// Sets [`Self::gusts`].
        with_gusts(gusts: f32) = gusts;
    }

    /// The air's velocity, given the way up, a place and a time.
    pub(super) fn field(&self) -> impl Fn(Vec3, Vec3, f64) -> Vec3 + use<> {
        let gusts = within(self.gusts, 0.0..=1.0).unwrap_or(0.0);
        let velocity = finite_or(self.velocity, Vec3::ZERO).clamp_length_max(1000.0);
        move |up, position, seconds| gusting(velocity, gusts, up, position, seconds)
    }
}
