//! Cloth in the wind.

mod flutter;
mod record;

use wobble_core::internal::cloth::{Cloth, ClothHints, Edge};

use crate::deform::{Body, Capsule, Deformer, Frame, Model, Surface, SurfacePoint, Timing, Vertex};
use crate::limits::within;
use crate::mask::Mask;
use crate::prelude::*;
use flutter::{FlagSettings, Flutter};
use record::FlagRecord;

/// No part of a flag gets farther from its pinned edge than this many of its lengths.
const FARTHEST: f32 = 1.1;

/// Cloth that hangs in a calm, swings round with the [`Wind`](crate::Wind), and flutters.
///
/// It finds its pinned edge and its pole, which does not move. Its own motion through the air
/// counts as wind.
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

    fn hints(&self) -> ClothHints {
        let edge = self.pin.map(|pin| match pin {
            PinnedEdge::Left => Edge::Left,
            PinnedEdge::Right => Edge::Right,
            PinnedEdge::Top => Edge::Top,
            PinnedEdge::Bottom => Edge::Bottom,
        });
        ClothHints { edge, wall: self.wall }
    }

    fn settings(&self) -> FlagSettings {
        FlagSettings {
            weight: within(self.weight, 0.01..=100.0).unwrap_or(1.0),
            flutter: within(self.flutter, 0.0..=2.0).unwrap_or(1.0),
            turns_freely: self.mask.is_none(),
        }
    }
}

/// An edge of a [`Flag`]'s cloth.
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
}

impl Deformer for Flag {
    const NAME: &str = "flag";
    const WGSL: &str = include_str!("flag.wgsl");
    const FEELS_MOTION: bool = true;
    const FEELS_WIND: bool = true;
    const BENDS_SHEETS: bool = true;

    type Shape = Cloth;
    type State = Flutter;
    type Record = FlagRecord;

    fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    fn mask(&self) -> Option<&Mask> {
        self.mask.as_ref()
    }

    fn recipe(&self, _: f32) -> impl std::fmt::Debug + PartialEq {
        self.hints()
    }

    fn edge_length(&self, model: &Model) -> f32 {
        model.find_cloth(self.hints()).fly.length() / 30.0
    }

    /// Each vertex gets how far it stands off the middle of thick cloth, as a share of the cloth's length.
    fn prepare(&self, surface: &mut Surface) -> Cloth {
        let (cloth, on_cloth) = surface.find_cloth(self.hints());
        let thicknesses = cloth.thicknesses(&surface.touching(&on_cloth));
        surface.baked[0] = thicknesses.into_iter().map(|thickness| Vec4::W * thickness).collect();
        surface.moves = on_cloth;
        cloth
    }

    fn step(&self, flutter: &mut Flutter, body: &Body<Cloth>, frame: &Frame) {
        let air = frame.wind_at(body.origin) - frame.velocity;
        flutter.step(body, air, frame.gravity(), self.settings(), frame.dt);
    }

    fn reach(&self, _: &Flutter, body: &Body<Cloth>) -> f32 {
        let length = |side: Vec3| (body.linear * side).length();
        2.0 * FARTHEST * length(body.shape.fly) + length(body.shape.pin)
    }

    fn confines(cloth: &Cloth) -> Option<Capsule> {
        Some(Capsule {
            ends: [cloth.corner, cloth.corner + cloth.pin],
            radius: cloth.fly * FARTHEST,
        })
    }

    fn record(&self, flutter: &Flutter, body: &Body<Cloth>) -> FlagRecord {
        flutter.record(body, self.settings())
    }

    fn worked_out(&self, _: &Flutter, body: &Body<Cloth>) -> Self {
        Self { wall: Some(body.shape.wall), ..self.clone() }
    }

    fn apply(record: &FlagRecord, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        record.apply(point, vertex)
    }

    fn pinned_edge(cloth: &Cloth) -> Option<[Vec3; 2]> {
        Some([cloth.corner, cloth.corner + cloth.pin])
    }

    fn timing(&self) -> Timing {
        Timing::Simulated
    }

    fn not_baked(&self) -> Option<&'static str> {
        Some("a loop of the flag, whose wind never repeats; a wave loops")
    }
}
