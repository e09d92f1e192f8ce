//! Telling the world what is around its props.

use glam::{Affine3A, Vec3};
use wobble_core::internal::Bounds;

use super::World;
use crate::limits::finite_or;
use crate::prop::Prop;
use crate::surroundings::{EARTH_GRAVITY, Obstacle, ObstacleId, Wind};

impl World {
    /// In m/s². One that is not finite is the Earth's.
    pub fn set_gravity(&mut self, gravity: Vec3) {
        let gravity = finite_or(gravity, EARTH_GRAVITY);
        if std::mem::replace(&mut self.surroundings.gravity, gravity) != gravity {
            self.props.values_mut().for_each(Prop::wake);
        }
    }

    /// The wind that every prop feels.
    pub fn set_wind(&mut self, wind: &Wind) {
        self.surroundings.wind = wind.limited();
    }

    /// The height, against gravity, at which a stream that lands in no vessel is spilled. With `None`,
    /// that is a metre under the lowest open vessel.
    pub fn set_floor(&mut self, height: Option<f32>) {
        self.pouring.floor = height.filter(|height| height.is_finite());
    }

    /// Something that foliage gives way to, once it has been placed.
    pub fn add_obstacle(&mut self) -> ObstacleId {
        self.surroundings.obstacles.insert(Obstacle::default())
    }

    /// Says where an obstacle is now. `bounds` are in its own space. It acts as an upright cylinder of about their size.
    pub fn place_obstacle(&mut self, obstacle: ObstacleId, pose: &Affine3A, bounds: Bounds) {
        if let Some(obstacle) = self.surroundings.obstacles.get_mut(obstacle) {
            obstacle.place(pose, bounds);
        }
    }

    /// What it held aside springs back.
    pub fn remove_obstacle(&mut self, obstacle: ObstacleId) {
        self.surroundings.obstacles.remove(obstacle);
    }
}
