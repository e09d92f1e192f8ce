//! The maths behind Wobble, with no engine and no I/O.
//!
//! Games use it through `bevy_wobble`. Lengths are metres, times seconds and angles radians.
//! Work on a shape ([`mesh`], [`vessel`], [`deform::Cloth`]) is done once; everything that is
//! stepped each frame takes a time that does not depend on the triangle count.

pub mod deform;
pub mod mask;
pub mod mesh;
pub mod motion;
pub mod pour;
pub mod slosh;
pub mod vessel;

mod geometry;
mod spring;

pub use geometry::{Bounds, Plane, smoothstep};
