//! For editors and exporters. A game needs none of this.

mod findings;
mod snapshot;

pub use findings::{Findings, MaskOf};
pub use snapshot::{Snapshot, Snapshots};
