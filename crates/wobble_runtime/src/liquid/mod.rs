//! Liquid in a vessel: its settings, what it is doing, and what an adapter needs to draw it.

mod activity;
mod computed;
mod depiction;
mod drawing;
mod film;
mod floating;
mod froth;
mod glass;
mod holding;
mod lip;
mod outlet;
mod prepare;
mod presets;
mod record;
mod settings;
mod sinking;
mod state;
mod stirred;
mod stirring;
mod top;
mod vessel_state;

pub use crate::ingredients::LiquidPreset;
pub use activity::Shaking;
pub use computed::ComputedLiquid;
pub use depiction::{FoundOpening, Glow};
pub use drawing::{CavityField, DISTANT_WIDTH, PartFacts, PartPlan, PlainLook, Tier, VesselMeshes};
pub use floating::Drift;
pub use glass::labelled_triangles;
pub use holding::Update;
pub use outlet::{LiquidSource, Outlet};
pub use record::{wgsl, wgsl_readers};
pub use settings::{Cavity, Layer, Liquid, Quality, Surface, VesselLook};
pub use sinking::Buoy;
pub use top::{StirredTop, TopShader};
pub use vessel_state::VesselState;

pub(crate) use prepare::{LiquidRecipe, VesselShape};
pub(crate) use state::{LiquidState, to_local};
pub(crate) use stirring::{Disturbance, Stirring};
