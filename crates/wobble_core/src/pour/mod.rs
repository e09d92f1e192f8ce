//! Liquid that leaves a vessel: how much, where along the rim, and what it is made of.

mod lips;
mod outflow;
mod substance;

pub use lips::{Edge, Lip};
pub use outflow::{DISCHARGE, Outflow, Weir};
pub use substance::Substance;
