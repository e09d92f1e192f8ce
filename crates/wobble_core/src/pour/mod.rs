//! Liquid that leaves one vessel, flies, and lands in another.

mod contents;
mod grid;
mod outflow;

use glam::Vec3;

pub use contents::{Contents, Substance};
pub use grid::MouthGrid;
pub use outflow::{Outflow, outflow};

/// A little of a stream, in free fall.
#[derive(Clone, Copy, Debug)]
pub struct Parcel {
    /// In the world.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// In cubic metres.
    pub volume: f64,
    /// What it is made of.
    pub substance: Substance,
}

impl Parcel {
    /// Follows the parabola exactly for `dt` seconds.
    pub fn fly(&mut self, gravity: Vec3, dt: f32) {
        self.position += (self.velocity + gravity * (0.5 * dt)) * dt;
        self.velocity += gravity * dt;
    }
}
