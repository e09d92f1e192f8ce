//! What every prop feels of the world around it: gravity, wind and obstacles.

mod obstacle;
mod wind;
mod wind_source;

use glam::Vec3;
use slotmap::DenseSlotMap;
use wobble_core::internal::Bounds;

pub(crate) use obstacle::{Obstacle, Surface};
pub use obstacle::{ObstacleId, ObstacleShape};
pub use wind::Wind;
pub use wind_source::{WindSource, WindSourceId};

/// The gravity that a world starts with, in m/s².
pub const EARTH_GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

pub(crate) struct Surroundings {
    pub gravity: Vec3,
    /// Finite, and within its ranges.
    pub wind: Wind,
    pub obstacles: DenseSlotMap<ObstacleId, Obstacle>,
    pub blowers: DenseSlotMap<WindSourceId, wind_source::Blower>,
    gusts: wind::Gusts,
    /// Since the world began.
    pub seconds: f64,
    /// The metres that the air has moved in that time. Gusts that are placed by it drift on smoothly
    /// when the wind's speed changes.
    pub wind_run: f64,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self {
            gravity: EARTH_GRAVITY,
            wind: Wind::default(),
            obstacles: DenseSlotMap::default(),
            blowers: DenseSlotMap::default(),
            gusts: wind::Gusts::default(),
            seconds: 0.0,
            wind_run: 0.0,
        }
    }
}

impl Surroundings {
    pub fn advance(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.wind_run += f64::from(self.wind.velocity.length()) * seconds;
        self.gusts.advance(self.wind.velocity, seconds);
        self.blowers.values_mut().for_each(|blower| blower.age += seconds as f32);
        self.obstacles.values_mut().for_each(|obstacle| obstacle.advance(seconds as f32));
    }

    pub fn rewind(&mut self) {
        (self.seconds, self.wind_run, self.gusts) = Default::default();
    }

    /// The air's velocity at a place, with its gusts and local sources.
    #[inline]
    pub fn wind_at(&self, position: Vec3) -> Vec3 {
        self.gusting_at(position) + self.blown_at(position)
    }

    #[inline]
    pub fn gusting_at(&self, position: Vec3) -> Vec3 {
        self.gusts.blow(&self.wind, -self.gravity.normalize_or_zero(), position)
    }

    /// What local sources add to that.
    #[inline]
    pub fn blown_at(&self, position: Vec3) -> Vec3 {
        self.blowers.values().map(|blower| blower.wind_at(position)).sum()
    }

    /// The meshes that may be in a region, but for those of the obstacle with this tag.
    pub fn surfaces_in(&self, region: Bounds, own_tag: u64) -> impl Iterator<Item = &Surface> {
        let others = self.obstacles.values().filter(move |obstacle| obstacle.tag != own_tag);
        others
            .flat_map(|obstacle| &obstacle.surfaces)
            .filter(move |surface| surface.swept.touches(&region))
    }
}
