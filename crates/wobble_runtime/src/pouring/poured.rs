//! Loose liquid, as an adapter draws it.

use glam::Vec3;

use super::mesh::PouredMesh;
use super::puddle::Puddle;
use super::stream::{Port, Stream};

/// A stream with its drops and its spray, or a puddle.
#[derive(Clone, Copy)]
pub struct Poured<'a> {
    pub(super) body: Body<'a>,
    pub(super) steps: u64,
    pub(super) up: Vec3,
    pub(super) seconds: f32,
}

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Stream(&'a Stream),
    Puddle(&'a Puddle),
}

impl Poured<'_> {
    /// Tells it from every other that its world has had.
    pub fn serial(&self) -> u64 {
        match self.body {
            Body::Stream(stream) => stream.serial,
            Body::Puddle(puddle) => puddle.serial,
        }
    }

    /// The tag of the prop that it left, which may have been removed since.
    pub fn source(&self) -> u64 {
        match self.body {
            Body::Stream(stream) => stream.source.tag,
            Body::Puddle(puddle) => puddle.source.tag,
        }
    }

    /// Whether it is to be hidden while its source is. A puddle stays, and so does what a burst let go.
    pub fn hides_with_source(&self) -> bool {
        matches!(self.body, Body::Stream(stream) if stream.source.port != Port::Outside)
    }

    /// A puddle lies under everything, and is drawn once. A stream may be before, in and behind vessels.
    pub fn is_puddle(&self) -> bool {
        matches!(self.body, Body::Puddle(_))
    }

    /// Its mesh stays the same for as long as this does.
    pub fn revision(&self) -> u64 {
        if let Body::Puddle(puddle) = self.body { puddle.revision } else { self.steps }
    }

    /// Its shape now.
    pub fn mesh(&self) -> PouredMesh {
        match self.body {
            Body::Stream(stream) => stream.mesh(self.up, self.seconds),
            Body::Puddle(puddle) => puddle.mesh(),
        }
    }
}
