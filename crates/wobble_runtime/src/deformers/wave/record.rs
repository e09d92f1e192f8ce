//! The Rust twin of `wave.wgsl`.

use glam::Vec3;

use crate::deform::{SurfacePoint, Vertex};

crate::record! {
    pub struct WaveRecord {
        /// Along the way that crests travel, in radians a metre.
        pub(super) wave_vector: Vec3,
        /// In radians.
        pub(super) phase: f32,
        /// The displacement at a crest.
        pub(super) crest: Vec3,
    }
}

impl WaveRecord {
    pub(super) fn apply(&self, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        let (sin, cos) = (self.wave_vector.dot(vertex.rest.position) - self.phase).sin_cos();
        point.displace(vertex, self.crest, sin, self.wave_vector * cos)
    }
}
