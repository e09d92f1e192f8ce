use wobble_core::internal::rough_sine;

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
}

/// In radians a metre, and no two alike in direction or length, so that the pattern does not repeat.
const WAVE_VECTORS: [Vec3; 4] = [
    Vec3::new(0.15, 0.02, 0.07),
    Vec3::new(-0.09, 0.03, 0.21),
    Vec3::new(0.33, -0.05, -0.19),
    Vec3::new(0.41, 0.08, 0.52),
];
const SHARES: Vec4 = Vec4::new(0.38, 0.3, 0.22, 0.14);

/// A pattern that is frozen in the air and drifts with it, so that a gust reaches things downwind in turn.
#[derive(Default)]
pub(super) struct Gusts {
    /// Of each wave, in radians.
    phases: Vec4,
}

impl Gusts {
    pub fn advance(&mut self, wind: Vec3, seconds: f64) {
        let rates = Vec4::from(WAVE_VECTORS.map(|wave| wave.dot(wind))).as_dvec4();
        self.phases =
            ((self.phases.as_dvec4() + rates * seconds) % std::f64::consts::TAU).as_vec4();
    }

    /// Gusts change the wind's speed, and turn it a little about `up`.
    #[inline]
    pub fn blow(&self, &Wind { velocity, gusts }: &Wind, up: Vec3, position: Vec3) -> Vec3 {
        let angles = Vec4::from(WAVE_VECTORS.map(|wave| wave.dot(position))) - self.phases;
        let waves = (angles + Vec4::new(5.0, 1.0, 2.4, 4.3)).map(rough_sine);
        let veer =
            up.cross(velocity) * (0.4 * gusts * waves.dot(Vec4::new(0.2, -0.3, 0.35, -0.25)));
        velocity * (1.0 + gusts * waves.dot(SHARES)).max(0.0) + veer
    }
}
