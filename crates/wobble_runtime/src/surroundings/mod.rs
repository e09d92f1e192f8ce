//! What every prop feels of the world around it: gravity, wind and obstacles.

mod obstacle;
mod wind;

use glam::Vec3;
use slotmap::DenseSlotMap;

pub(crate) use obstacle::Obstacle;
pub use obstacle::{ObstacleId, ObstacleShape};
pub use wind::Wind;

/// The gravity that a world starts with, in m/s².
pub const EARTH_GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

pub(crate) struct Surroundings {
    pub gravity: Vec3,
    /// Finite, and within its ranges.
    pub wind: Wind,
    pub obstacles: DenseSlotMap<ObstacleId, Obstacle>,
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
            seconds: 0.0,
            wind_run: 0.0,
        }
    }
}

impl Surroundings {
    pub fn advance(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.wind_run += f64::from(self.wind.velocity.length()) * seconds;
        self.obstacles.values_mut().for_each(|obstacle| obstacle.advance(seconds as f32));
    }

    /// The air's velocity at a place, with its gusts.
    pub fn wind_at(&self, position: Vec3) -> Vec3 {
        self.wind.gusting(-self.gravity.normalize_or_zero(), position, self.seconds)
    }
}
