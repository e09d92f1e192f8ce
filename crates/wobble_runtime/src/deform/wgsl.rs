//! The plain WGSL that an adapter builds its vertex shader from. It has no bindings or imports, but
//! calls `fn texel(address: u32) -> vec4<f32>`, which the adapter defines to read the table.
//!
//! A deformed prop's record is a `PropHeader`, and then the record of each of its deformers, in the
//! order of [`World::deformers`](crate::World::deformers). [`Kind::wgsl`](super::Kind::wgsl) gives
//! each one's own code.

use glam::Vec3;

use crate::record::Record;

crate::record! {
    pub(super) struct PropHeader {
        /// In the world. Every other point of a record is measured from it.
        pub(super) origin: Vec3,
        /// The address of last frame's record, or of this one if none is kept.
        pub(super) previous: f32,
    }
}

/// The texels before the first deformer's record.
pub const HEADER_TEXELS: usize = PropHeader::LAYOUT.texels();

/// `SurfacePoint`, `DeformVertex` and their functions, and `read_prop_header`.
pub fn shared() -> String {
    let header = PropHeader::LAYOUT;
    [include_str!("point.wgsl"), &header.declarations(), &header.readers()].join("\n")
}
