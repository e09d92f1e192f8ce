//! Plants that bend from their roots.

mod plant;
mod pot;
mod record;
mod roots;
mod spine;
mod sway;

use crate::deform::{Body, Deformer, Frame, Model, Surface, SurfacePoint, Vertex};
use crate::limits::within;
use crate::mask::Mask;
use crate::prelude::*;
use plant::Plant;
use record::FoliageRecord;
use sway::{Sway, SwaySettings};

/// A plant, or a patch of them, that bends from its roots: with the [`Wind`](crate::Wind), behind its
/// own motion, and away from obstacles. Its stems keep their length, and its leaves flutter.
///
/// It finds its roots, stems and leaves, and a pot that stays still. It grows along the entity's +Y.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Foliage {
    /// The node, mesh or material that is the plant. Default: all of the model.
    pub part: Option<String>,
    /// A stiffer plant bends less, and springs back sooner. 1 is a stalk of wheat.
    #[schemars(range(min = 0.01, max = 100))]
    pub stiffness: f32,
    /// How much its leaves flutter.
    #[schemars(range(min = 0, max = 3))]
    pub flutter: f32,
    /// Of the sway, in hertz. Default: from its height and stiffness.
    #[schemars(range(min = 0.01, max = 50))]
    #[schemars(extend("x-unit" = "Hz"))]
    pub frequency: Option<f32>,
    /// Of the sway, as a ratio.
    #[schemars(range(min = 0, max = 10))]
    pub damping: f32,
    /// Whether to look for a pot. Turn it off if a stout trunk is taken for one.
    pub pot: bool,
    /// How much of the bend each point takes. Default: 1 on the plant.
    pub mask: Option<Mask>,
}

impl Default for Foliage {
    fn default() -> Self {
        Self {
            part: None,
            stiffness: 1.0,
            flutter: 1.0,
            frequency: None,
            damping: 0.2,
            pot: true,
            mask: None,
        }
    }
}

impl Foliage {
    builders! {
        /// Bends only the node, mesh or material with this name.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::stiffness`].
        with_stiffness(stiffness: f32) = stiffness;
        /// Sets [`Self::flutter`].
        with_flutter(flutter: f32) = flutter;
        /// Sets [`Self::frequency`].
        with_frequency(frequency: f32) = Some(frequency);
        /// Sets [`Self::damping`].
        with_damping(damping: f32) = damping;
        /// Sets [`Self::pot`].
        with_pot(pot: bool) = pot;
        /// Sets [`Self::mask`].
        with_mask(mask: Mask) = Some(mask);
    }

    fn settings(&self) -> SwaySettings {
        SwaySettings {
            stiffness: within(self.stiffness, 0.01..=100.0).unwrap_or(1.0),
            flutter: within(self.flutter, 0.0..=3.0).unwrap_or(1.0),
            frequency: within(self.frequency, 0.01..=50.0),
            damping: within(self.damping, 0.0..=10.0).unwrap_or(0.2),
        }
    }
}

impl Deformer for Foliage {
    const NAME: &str = "foliage";
    const WGSL: &str = include_str!("foliage.wgsl");
    const FEELS_MOTION: bool = true;
    const FEELS_WIND: bool = true;
    const BENDS_SHEETS: bool = true;

    type Shape = Plant;
    type State = Sway;
    type Record = FoliageRecord;

    fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    fn mask(&self) -> Option<&Mask> {
        self.mask.as_ref()
    }

    fn recipe(&self, _: f32) -> impl std::fmt::Debug + PartialEq {
        self.pot
    }

    /// A patch is wider than its stems are long.
    fn edge_length(&self, model: &Model) -> f32 {
        model.bounds.extent().y.max(0.02 * model.size) / 9.0
    }

    fn prepare(&self, surface: &mut Surface) -> Plant {
        Plant::find(surface, self.pot)
    }

    fn step(&self, sway: &mut Sway, body: &Body<Plant>, frame: &Frame) {
        sway.step(body, frame, &self.settings());
    }

    fn reach(&self, _: &Sway, body: &Body<Plant>) -> f32 {
        body.shape.reach * body.scale.max_element()
    }

    fn record(&self, sway: &Sway, body: &Body<Plant>) -> FoliageRecord {
        sway.record(body, &self.settings())
    }

    fn worked_out(&self, sway: &Sway, _: &Body<Plant>) -> Self {
        Self { frequency: Some(sway.hertz), ..self.clone() }
    }

    fn apply(record: &FoliageRecord, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        record.apply(point, vertex)
    }

    fn not_baked(&self) -> Option<&'static str> {
        Some("a loop of the foliage, whose gusts never repeat")
    }
}
