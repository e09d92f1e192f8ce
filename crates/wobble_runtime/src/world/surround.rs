//! Telling the world what is around its props.

use glam::{Affine3A, Vec3};
use wobble_core::internal::Bounds;
use wobble_core::internal::rays::BoxTree;

use super::World;
use crate::limits::{finite_or, within};
use crate::pouring::USUAL_DRYING;
use crate::surroundings::{
    EARTH_GRAVITY, Obstacle, ObstacleId, ObstacleShape, Wind, WindSource, WindSourceId,
};

impl World {
    /// In m/s². One that is not finite is the Earth's.
    pub fn set_gravity(&mut self, gravity: Vec3) {
        let gravity = finite_or(gravity, EARTH_GRAVITY);
        if std::mem::replace(&mut self.surroundings.gravity, gravity) != gravity {
            self.props.entries().for_each(|own| own.pace.wake());
        }
    }

    /// The wind that every prop feels.
    pub fn set_wind(&mut self, wind: &Wind) {
        self.surroundings.wind = wind.limited();
    }

    /// The air's velocity at a point, with its gusts and local sources.
    pub fn wind_at(&self, point: Vec3) -> Vec3 {
        self.surroundings.wind_at(point)
    }

    /// A fan or a blast, which blows once it has been placed.
    pub fn add_wind_source(&mut self) -> WindSourceId {
        self.surroundings.blowers.insert(Default::default())
    }

    /// Says where it is now, and how it blows.
    pub fn place_wind_source(
        &mut self,
        source: WindSourceId,
        pose: &Affine3A,
        settings: &WindSource,
    ) {
        self.surroundings
            .blowers
            .get_mut(source)
            .into_iter()
            .for_each(|blower| blower.place(pose, settings));
    }

    /// It stops at once.
    pub fn remove_wind_source(&mut self, source: WindSourceId) {
        self.surroundings.blowers.remove(source);
    }

    /// Wakes the jellies that an obstacle may have come to, or left.
    pub(super) fn wake_beside_obstacles(&mut self) {
        let surfaces = self.surroundings.obstacles.values().flat_map(|obstacle| &obstacle.surfaces);
        let moved =
            surfaces.filter(|it| it.is_new || it.poses[0] != it.poses[1]).map(|it| it.swept);
        let Some(moved) = Some(Vec::from_iter(moved)).filter(|it| !it.is_empty()).map(BoxTree::new)
        else {
            return;
        };
        for own in self.props.entries().filter(|own| own.pace.still_frames > 0) {
            let shape =
                own.prop.stack().map(|stack| &stack.shape).filter(|shape| shape.feels_obstacles());
            if shape.is_some_and(|shape| {
                moved.touching(Bounds::of(shape.bounds.corners(own.pose()))).next().is_some()
            }) {
                own.pace.wake();
            }
        }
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

    /// Gives the meshes that stop liquid, cloth and jelly, each with its pose in the world. Give them again, in the same order, when any moves.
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
        if self
            .surroundings
            .obstacles
            .remove(obstacle)
            .is_some_and(|gone| !gone.surfaces.is_empty())
        {
            self.props
                .entries()
                .filter(|own| own.prop.stack().is_some_and(|stack| stack.extra.is_some()))
                .for_each(|own| own.pace.wake());
        }
    }
}
