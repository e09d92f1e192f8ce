//! The Rust twin of `twist.wgsl`.

use glam::{Quat, Vec3};

use crate::deform::{SurfacePoint, Vertex};

/// The axis of a twist, in the prop's space.
#[derive(Default)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct TwistAxis {
    /// Its point at the end of the part that stays.
    pub(super) start: Vec3,
    pub(super) direction: Vec3,
    /// One over the part's length along it.
    pub(super) per_length: f32,
    /// From it to the part's farthest point.
    pub(super) radius: f32,
}

crate::record! {
    pub struct TwistRecord {
        /// The point of the axis where nothing turns.
        pub(super) start: Vec3,
        /// The unit direction of the axis.
        pub(super) axis: Vec3,
        /// The gradient of the angle, in radians a metre.
        pub(super) angle_slope: Vec3,
    }
}

impl TwistRecord {
    pub(super) fn apply(&self, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        let whole = self.angle_slope.dot(vertex.rest.position - self.start);
        let turn = Quat::from_axis_angle(self.axis, whole * vertex.mask);
        let arm = turn * (point.position - self.start);
        // A neighbour is turned a little farther, which shears the tangents.
        let (slope, onward) =
            (self.angle_slope * vertex.mask + vertex.mask_slope * whole, self.axis.cross(arm));
        SurfacePoint {
            position: self.start + arm,
            du: turn * point.du + onward * slope.dot(vertex.rest.du),
            dv: turn * point.dv + onward * slope.dot(vertex.rest.dv),
        }
    }
}
