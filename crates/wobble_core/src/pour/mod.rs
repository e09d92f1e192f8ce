//! Liquid that leaves a vessel: how much, where along the rim, and what it is made of.

mod contents;
mod lips;
mod outflow;

pub use contents::{Contents, Substance};
pub use lips::{Edge, Lip};
pub use outflow::{Outflow, Weir};
