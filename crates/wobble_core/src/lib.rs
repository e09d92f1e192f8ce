//! The maths behind Wobble, with no engine and no I/O.
//!
//! Bevy games use it through `bevy_wobble`. For a server, a tool or another engine, [`Vessel`] finds
//! what a model holds, and where its liquid's surface lies at any tilt.

mod deform;
mod gauge;
mod geometry;
mod mask;
mod mesh;
mod motion;
mod pour;
mod slosh;
mod spring;
mod vessel;

pub use gauge::Vessel;
pub use vessel::VesselError;

use geometry::{Bounds, Plane, smoothstep};

/// Shared with Wobble's other crates, which ask for this exact version. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::geometry::{Bounds, Plane, smoothstep};

    macro_rules! share {
        ($($module:ident),+) => {$(
            pub mod $module {
                pub use crate::$module::*;
            }
        )+};
    }
    share!(deform, mask, mesh, motion, pour, slosh, vessel);
}
