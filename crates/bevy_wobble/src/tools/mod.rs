//! For editors and exporters. A game needs none of this.

/// Only for the studio, which pins this crate's version.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod export;
mod findings;
mod snapshot;

use bevy::prelude::World;

pub use findings::{Findings, MaskOf};
pub use snapshot::{Snapshot, Snapshots};
pub use wobble_runtime::liquid::FoundOpening;

/// Sets the wind's clock back to 0 and forgets what was poured, so that props that are spawned next
/// play as they would in a new app. The shapes that are in use stay ready for them.
pub fn rewind(world: &mut World) {
    if let Some(mut runtime) = world.get_resource_mut::<crate::runtime::Runtime>() {
        runtime.rewind();
    }
    crate::binding::keep_shapes(world);
}
