#[cfg(feature = "bevy")]
use crate::prelude::*;

/// Limits how far a deformed prop's coarse triangles are split, so that they can bend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[non_exhaustive]
pub struct Refinement {
    /// The most triangles that may be added. Default: 24,000.
    pub budget: u32,
}

impl Default for Refinement {
    fn default() -> Self {
        Self::within(24_000)
    }
}

impl Refinement {
    /// Only the mesh's own vertices move.
    pub const OFF: Self = Self::within(0);

    /// Adds at most this many triangles.
    pub const fn within(budget: u32) -> Self {
        Self { budget }
    }
}
