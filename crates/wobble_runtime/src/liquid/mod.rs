//! Liquid in a vessel: its settings, what it is doing, and what an adapter needs to draw it.

mod computed;
mod drawing;
mod film;
mod floating;
mod froth;
mod glass;
mod lip;
mod prepare;
mod presets;
mod record;
mod settings;
mod state;
mod stirred;
mod stirring;
mod top;

pub use computed::{ComputedLiquid, Glow};
pub use drawing::{CavityField, PartFacts, PartPlan, PlainLook, Tier, VesselMeshes};
pub use floating::Drift;
pub use presets::LiquidPreset;
pub use record::{wgsl, wgsl_readers};
pub use settings::{Cavity, Layer, Liquid, Quality, Surface, VesselLook};
pub use top::{StirredTop, TopShader};

pub(crate) use prepare::{LiquidRecipe, VesselShape};
pub(crate) use state::{LiquidState, to_local};
pub(crate) use stirring::{Disturbance, Stirring};
