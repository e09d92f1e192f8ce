//! What liquid is made of: named ingredients, their mixtures, and how much of them a vessel holds.

mod amounts;
mod blend;
mod contents;
mod pantry;
mod presets;
mod settings;

pub use amounts::Amounts;
pub use presets::LiquidPreset;
pub use settings::{Ingredient, Ingredients, Mixture};

pub(crate) use blend::{Blend, MOST_DRAWN_LAYERS};
pub(crate) use contents::Contents;
pub(crate) use pantry::Pantry;
pub(crate) use settings::Portion;
