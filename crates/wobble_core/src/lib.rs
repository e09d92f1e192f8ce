//! The maths behind Wobble, with no engine and no I/O.
//!
//! Games use it through `bevy_wobble` or `wobble_runtime`. For a server, a tool or another engine, [`Vessel`] finds
//! what a model holds, and where its liquid's surface lies at any tilt.

mod cloth;
mod gauge;
mod geometry;
mod lanes;
mod mask;
mod mesh;
mod motion;
mod pour;
mod rays;
mod rounded_box;
mod slosh;
mod spring;
mod thrown;
mod toss;
mod unbending;
mod vessel;
mod waves;

pub use gauge::Vessel;
pub use vessel::VesselError;

/// Shared with Wobble's other crates, which ask for this exact version. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::geometry::{
        Bounds, Plane, approach, rough_sine, scatter, smoothstep, spread_evenly,
    };
    pub use crate::rounded_box::RoundedBox;
    pub use crate::spring::SpringStep;
    pub use crate::unbending::unbend;

    macro_rules! share {
        ($($module:ident),+) => {$(
            pub mod $module {
                pub use crate::$module::*;
            }
        )+};
    }
    share!(cloth, mask, mesh, motion, pour, rays, slosh, thrown, toss, vessel, waves);
}
