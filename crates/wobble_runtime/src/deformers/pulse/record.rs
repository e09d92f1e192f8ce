//! The Rust twin of `pulse.wgsl`.

use glam::Vec3;

use crate::deform::{SurfacePoint, Vertex};

crate::record! {
    pub struct PulseRecord {
        /// In metres, where the mask is full.
        pub(super) swell: f32,
        /// How far a shell stands off its core, in metres.
        pub(super) lift: f32,
        /// The share of their width by which plates have shrunk.
        pub(super) crack: f32,
        /// From 0 between beats to 1 at the top of one.
        pub(super) beat: f32,
        /// The core's linear colour at the top of a beat.
        pub(super) glow: Vec3,
    }
}

impl PulseRecord {
    pub(super) fn apply(&self, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        // Both are zero on a core, and where there is no shell.
        let (to_plate, on_shell) = (vertex.baked[0].truncate(), vertex.baked[0].w);
        let mut point = point.displace(vertex, vertex.outward, self.swell, Vec3::ZERO);
        point.position +=
            vertex.outward * (self.lift * on_shell) + to_plate * (self.crack * vertex.mask);
        point
    }
}
