//! The Rust twin of `squeeze.wgsl`: how a finger, obstacles and bones move a jelly's points.

use glam::{Vec3, Vec4};
use wobble_core::internal::smoothstep;

use super::flesh::MOST_LOBES;

pub(super) const MOST_CONTACTS: usize = 3;
/// A pull is followed in this many steps.
const STEPS: u32 = 8;

crate::record! {
    pub(super) struct JellySqueeze {
        /// Where a finger took hold, how wide its effect is, and how far it has moved.
        pub(super) spot: Vec3,
        pub(super) radius: f32,
        pub(super) pull: Vec3,
        pub(super) contact_count: f32,
        pub(super) contacts: [JellyContact; MOST_CONTACTS],
        pub(super) lags: [JellyLag; MOST_LOBES],
    }
}

crate::record! {
    /// An obstacle, as a paraboloid.
    #[derive(Default)]
    pub(super) struct JellyContact {
        pub(super) point: Vec3,
        /// How far it falls away, over the square of the distance to the side.
        pub(super) curvature: f32,
        pub(super) normal: Vec3,
        /// How far the jelly would be inside it.
        pub(super) depth: f32,
        /// The share by which the jelly widens there, and the height at which that has faded.
        pub(super) bulge: f32,
        pub(super) reach: f32,
        /// How far a landing presses the jelly down on it.
        pub(super) sink: f32,
    }
}

crate::record! {
    /// How far one bone's flesh trails it.
    pub(super) struct JellyLag {
        pub(super) offset: Vec3,
    }
}

impl JellyContact {
    /// Of a point over the obstacle, once the jelly has sunk.
    pub fn height(&self, point: Vec3) -> f32 {
        let offset = point - self.point;
        let over = offset.dot(self.normal);
        over - self.sink + self.curvature * (offset.length_squared() - over * over)
    }

    /// Of the bulge, at a height.
    pub fn share(&self, height: f32) -> f32 {
        smoothstep(self.reach, 0.0, height)
    }

    fn flatten(&self, point: Vec3) -> Vec3 {
        let aside = (point - self.point).reject_from_normalized(self.normal);
        let widened = point + aside * (self.bulge * self.share(self.height(point)));
        // A rounded maximum. A trace of slope is left under it, so that no face collapses and loses its normal.
        let (height, fillet) = (self.height(widened), self.depth + 1e-6 * self.reach);
        let rounded = height.max(0.0) + (fillet - height.abs()).max(0.0).powi(2) / (4.0 * fillet);
        widened
            + self.normal
                * (0.98 * (rounded - height) + 0.02 * self.depth * self.share(height) - self.sink)
    }
}

impl JellySqueeze {
    pub fn lag(&self, shares: Vec4) -> Vec3 {
        self.lags.iter().zip(shares.to_array()).map(|(lag, share)| lag.offset * share).sum()
    }

    /// The flow of a vortex ring, which has no divergence and so keeps the volume.
    fn flow(&self, offset: Vec3) -> Vec3 {
        let (step, at) = (self.pull / STEPS as f32, offset / self.radius);
        (step * (1.0 - at.length_squared()) + at * at.dot(step)) * (-at.length_squared()).exp()
    }

    /// `freedom` is how much of the finger's pull it takes.
    pub fn squeeze(&self, point: Vec3, mask: f32, freedom: f32, lag: Vec3) -> Vec3 {
        let steps = (0..STEPS).filter(|_| self.pull != Vec3::ZERO);
        let pulled = steps.fold(point, |at, step| {
            let offset = at - self.spot - self.pull * (step as f32 / STEPS as f32);
            at + self.flow(offset + 0.5 * (self.flow(offset) - self.pull / STEPS as f32))
        });
        let moved = point + ((pulled - point) * freedom + lag) * mask;
        let contacts = self.contacts.iter().take(self.contact_count as usize);
        contacts.fold(moved, |at, contact| at + (contact.flatten(at) - at) * mask)
    }
}
