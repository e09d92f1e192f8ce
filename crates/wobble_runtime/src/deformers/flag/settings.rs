use wobble_core::internal::cloth::{Edge, Pin};

use super::flutter::FlagSettings;
use crate::limits::within;
use crate::mask::Mask;
use crate::prelude::*;

/// Cloth in the [`Wind`](crate::Wind): a flag, a ship's sails, an awning or a cape.
///
/// It finds each cloth in the model and what holds it, and nothing else moves. Its own motion through the air
/// counts as wind. It stays out of its own model, and out of obstacles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Flag {
    /// The node, mesh or material that is the cloth. Default: found in the model.
    pub part: Option<String>,
    /// Nodes, meshes or materials that are not cloth, though they look it.
    pub rigid: Vec<String>,
    /// The edge that is held. Default: what it touches.
    pub pin: Option<PinnedEdge>,
    /// Several held edges or corners, in place of `pin`.
    pub pins: Vec<PinnedEdge>,
    /// Held points in the model's space, besides those. Each holds the cloth that is nearest to it.
    #[schemars(with = "Vec<[f32; 3]>")]
    pub pin_points: Vec<Vec3>,
    /// The joint that carries it. Default: its own skin or node.
    pub bone: Option<String>,
    /// Whether a wall stands behind it. Default: for a banner that stands off its origin.
    pub wall: Option<bool>,
    /// Heavier cloth needs more wind to lift. 1 is a light flag.
    #[schemars(range(min = 0.01, max = 100))]
    pub weight: f32,
    /// How deep its ripples are.
    #[schemars(range(min = 0, max = 2))]
    pub flutter: f32,
    /// The share of light that shines through it.
    #[schemars(range(min = 0, max = 1))]
    pub translucency: f32,
    /// How far each point may move. It is held where this is 0. Default: 1 on the cloth.
    pub mask: Option<Mask>,
}

impl Default for Flag {
    fn default() -> Self {
        Self {
            part: None,
            rigid: Vec::new(),
            pin: None,
            pins: Vec::new(),
            pin_points: Vec::new(),
            bone: None,
            wall: None,
            weight: 1.0,
            flutter: 1.0,
            translucency: 0.3,
            mask: None,
        }
    }
}

impl Flag {
    builders! {
        /// Uses only the node, mesh or material with this name as the cloth.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::pin`].
        with_pin(pin: PinnedEdge) = Some(pin);
        /// Sets [`Self::pins`].
        with_pins(pins: impl Into<Vec<PinnedEdge>>) = pins.into();
        /// Sets [`Self::pin_points`].
        with_pin_points(pin_points: impl Into<Vec<Vec3>>) = pin_points.into();
        /// Sets [`Self::bone`].
        with_bone(bone: impl Into<String>) = Some(bone.into());
        /// Sets [`Self::translucency`].
        with_translucency(translucency: f32) = translucency;
        /// Sets [`Self::wall`].
        with_wall(wall: bool) = Some(wall);
        /// Sets [`Self::weight`].
        with_weight(weight: f32) = weight;
        /// Sets [`Self::flutter`].
        with_flutter(flutter: f32) = flutter;
        /// Sets [`Self::mask`].
        with_mask(mask: Mask) = Some(mask);
    }

    pub(super) fn has_pins(&self) -> bool {
        self.pin.is_some() || !self.pins.is_empty() || !self.pin_points.is_empty()
    }

    pub(super) fn settings(&self) -> FlagSettings {
        FlagSettings {
            weight: within(self.weight, 0.01..=100.0).unwrap_or(1.0),
            flutter: within(self.flutter, 0.0..=2.0).unwrap_or(1.0),
            turns_freely: self.mask.is_none(),
        }
    }
}

/// An edge or a corner of a [`Flag`]'s cloth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble")]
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
    /// Only that corner.
    TopLeft,
    /// Likewise.
    TopRight,
    /// Likewise.
    BottomLeft,
    /// Likewise.
    BottomRight,
}

impl PinnedEdge {
    pub(super) fn pin(self) -> Pin {
        match self {
            Self::Left => Pin::Edge(Edge::Left),
            Self::Right => Pin::Edge(Edge::Right),
            Self::Top => Pin::Edge(Edge::Top),
            Self::Bottom => Pin::Edge(Edge::Bottom),
            Self::TopLeft => Pin::Corner(Vec2::new(-1.0, 1.0)),
            Self::TopRight => Pin::Corner(Vec2::ONE),
            Self::BottomLeft => Pin::Corner(Vec2::NEG_ONE),
            Self::BottomRight => Pin::Corner(Vec2::new(1.0, -1.0)),
        }
    }
}
