//! Telling the world what is around its props.

use glam::{Affine3A, Vec3};
use wobble_core::internal::Bounds;

use super::World;
use crate::limits::{finite_or, within};
use crate::pouring::USUAL_DRYING;
use crate::prop::Prop;
use crate::surroundings::{EARTH_GRAVITY, Obstacle, ObstacleId, ObstacleShape, Wind};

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

    /// The height, against gravity, at which a stream that lands on nothing else is spilled, and lies in
    /// puddles. With `None`, it vanishes a metre under the lowest open vessel.
    pub fn set_floor(&mut self, height: Option<f32>) {
        self.pouring.floor = height.filter(|height| height.is_finite());
    }

    /// The depth that puddles lose in a second, in metres. With 0 they stay for ever.
    pub fn set_drying(&mut self, rate: f32) {
        self.pouring.drying = within(rate, 0.0..=1e3).unwrap_or(USUAL_DRYING);
    }

    /// Something that foliage gives way to once it has been placed, and that liquid lands on once it has surfaces. Spills on it carry its `tag`.
    pub fn add_obstacle(&mut self, tag: u64) -> ObstacleId {
        self.surroundings.obstacles.insert(Obstacle { tag, ..Obstacle::default() })
    }

    /// Says where an obstacle is now. `bounds` are in its own space. To plants it is an upright cylinder of
    /// about their size, and it makes rings where it comes down into a liquid.
    pub fn place_obstacle(&mut self, obstacle: ObstacleId, pose: &Affine3A, bounds: Bounds) {
        if let Some(obstacle) = self.surroundings.obstacles.get_mut(obstacle) {
            obstacle.place(pose, bounds);
        }
    }

    /// Gives the meshes that stop liquid, each with its pose in the world. Give them again, in the same order, when any moves.
    pub fn place_obstacle_surfaces(
        &mut self,
        obstacle: ObstacleId,
        surfaces: impl IntoIterator<Item = (ObstacleShape, Affine3A)>,
    ) {
        if let Some(obstacle) = self.surroundings.obstacles.get_mut(obstacle) {
            obstacle.set_surfaces(surfaces.into_iter());
        }
    }

    /// What it held aside springs back.
    pub fn remove_obstacle(&mut self, obstacle: ObstacleId) {
        self.surroundings.obstacles.remove(obstacle);
    }
}
