use crate::limits::{finite_or, within};
use crate::prelude::*;

/// The wind that flags and foliage feel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Resource, Reflect),
    type_path = "bevy_wobble",
    reflect(Resource, Default)
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Wind {
    /// Its mean direction and speed, in m/s.
    #[schemars(with = "[f32; 3]")]
    #[schemars(extend("x-unit" = "m/s"))]
    pub velocity: Vec3,
    /// The share by which gusts change its speed.
    #[schemars(range(min = 0, max = 1))]
    pub gusts: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self::new(Vec3::X * 5.0)
    }
}

impl Wind {
    /// A lightly gusting wind of this velocity.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, gusts: 0.25 }
    }

    builders! {
        /// Sets [`Self::gusts`].
        with_gusts(gusts: f32) = gusts;
    }

    /// This wind with finite numbers that are within their ranges.
    pub(crate) fn limited(&self) -> Self {
        Self {
            velocity: finite_or(self.velocity, Vec3::ZERO).clamp_length_max(1000.0),
            gusts: within(self.gusts, 0.0..=1.0).unwrap_or(0.0),
        }
    }

    /// The air's velocity at a place and time. Gusts change its speed, and turn it a little about `up`.
    pub(super) fn gusting(&self, up: Vec3, position: Vec3, seconds: f64) -> Vec3 {
        let Self { velocity, gusts } = *self;
        let place = f64::from(position.dot(Vec3::new(0.23, 0.05, 0.17)));
        let noise = |[slow, middling, fast]: [f64; 3]| {
            let wave = |rate: f64| rough_sine((seconds - place + 7.0) * rate);
            0.5 * wave(slow) + 0.32 * wave(middling) + 0.18 * wave(fast)
        };
        let veer = up.cross(velocity) * (0.4 * gusts * noise([0.47, 1.13, 2.71]));
        velocity * (1.0 + gusts * noise([0.71, 1.67, 3.31])).max(0.0) + veer
    }
}

/// Smooth, and within 0.02 of the sine at a fraction of its cost.
fn rough_sine(radians: f64) -> f32 {
    let turns = radians * (0.5 * std::f64::consts::FRAC_1_PI) - 0.25;
    let zigzag = 4.0 * (((turns - turns as i64 as f64) as f32).abs() - 0.5).abs() - 1.0;
    zigzag * (1.5 - 0.5 * zigzag * zigzag)
}
