//! What one prop's cloth remembers.

use super::flutter::{Drift, Flutter};
use super::rigging::Rigging;
use super::simulation::Simulation;
use crate::deform::Body;

/// A formula always runs, so that there is something to fade to.
#[derive(Default)]
pub struct Flying {
    pub(super) flutter: Flutter,
    pub(super) drift: Drift,
    pub(super) near: Option<Box<Simulation>>,
    /// The steps in which time has passed, up to 255.
    pub(super) steps: u8,
}

impl Flying {
    /// One that was started for another shape has no meaning for this one.
    pub(super) fn simulation_of(&self, body: &Body<Rigging>) -> Option<&Simulation> {
        self.near.as_deref().filter(|near| near.serial == body.shape.serial)
    }
}
