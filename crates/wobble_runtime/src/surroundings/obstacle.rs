//! Things that props give way to.

use glam::{Affine3A, Vec3};
use wobble_core::internal::{Bounds, approach};

use crate::space::axis_lengths;

slotmap::new_key_type! {
    /// Names an obstacle. Once the obstacle is removed, it names no other.
    pub struct ObstacleId;
}

/// Seconds by which an obstacle's wake trails it.
const WAKE: f32 = 0.45;
/// A move of more than this many radii in one step is a jump, and leaves no wake.
const JUMP: f32 = 12.0;

/// An upright cylinder, in the world. One that has not been placed has no radius.
#[derive(Clone, Copy, Default)]
pub(crate) struct Obstacle {
    pub center: Vec3,
    pub radius: f32,
    pub half_height: f32,
    /// Where it was a moment ago.
    pub wake: Vec3,
}

impl Obstacle {
    /// Fits the cylinder to a box that `pose` puts in the world.
    pub fn place(&mut self, pose: &Affine3A, bounds: Bounds) {
        let extent = bounds.extent() * axis_lengths(pose);
        let upright = Bounds::of(bounds.corners(*pose)).extent().y;
        // The two sides that are not upright, however it is turned.
        let radius = 0.25 * (extent.element_sum() - upright).max(2.0 * extent.min_element());
        let center = pose.transform_point3(bounds.center());
        if (center + extent + upright).is_finite() {
            let jumped = self.radius == 0.0 || center.distance(self.center) > JUMP * radius;
            let wake = if jumped { center } else { self.wake };
            *self = Self { center, radius: radius.max(0.0), half_height: 0.5 * upright, wake };
        }
    }

    pub fn advance(&mut self, dt: f32) {
        self.wake = self.wake.lerp(self.center, approach(dt, WAKE));
    }
}
