//! Cloth: finding it in a model, and simulating it on a coarse grid.

mod bands;
mod chart;
mod constraints;
mod drape;
mod find;
mod hoist;
mod holds;
mod panel;
mod sheets;

pub use drape::{Drape, Weather};
pub use find::{Fabric, Material, Search, Tailoring};
pub use hoist::{Cloth, ClothHints, Edge};
pub use holds::{Hold, Pin};
pub use panel::Panel;
