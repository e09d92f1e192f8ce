//! Fans and blasts.

use glam::Affine3A;
use wobble_core::internal::smoothstep;

use crate::limits::within;
use crate::prelude::*;

slotmap::new_key_type! {
    /// Names a source of wind. Once that is removed, it names no other.
    pub struct WindSourceId;
}

/// Adds to the [`Wind`](crate::Wind) near where it stands: a fan, a rotor's downwash or a blast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WindSource {
    /// Of the air beside it, in m/s. Negative sucks.
    #[schemars(range(min = -200, max = 200), extend("x-unit" = "m/s"))]
    pub speed: f32,
    /// The distance by which that has faded to nothing, in metres.
    #[schemars(range(min = 0.001, max = 10000), extend("x-unit" = "m"))]
    pub range: f32,
    /// The way that it blows, in its own space. Default: outward, every way.
    #[schemars(with = "Option<[f32; 3]>")]
    pub direction: Option<Vec3>,
    /// The angle from that direction to the edge of its cone, in degrees.
    #[schemars(range(min = 1, max = 89))]
    pub spread: f32,
    /// Makes it one blast, whose front takes this long to reach its range. Default: it blows steadily.
    #[schemars(range(min = 0.01, max = 1000), extend("x-unit" = "s"))]
    pub duration: Option<f32>,
}

impl Default for WindSource {
    fn default() -> Self {
        Self { speed: 10.0, range: 6.0, direction: None, spread: 30.0, duration: None }
    }
}

impl WindSource {
    /// It blows steadily, in a cone about a direction of its own space.
    pub fn fan(direction: Vec3, speed: f32) -> Self {
        Self { speed, direction: Some(direction), ..default() }
    }

    /// It blows outward once, from when it is added.
    pub fn blast(speed: f32) -> Self {
        Self { speed, duration: Some(0.6), ..default() }
    }

    builders! {
        /// Sets [`Self::range`].
        with_range(range: f32) = range;
        /// Sets [`Self::spread`].
        with_spread(spread: f32) = spread;
        /// Sets [`Self::duration`].
        with_duration(duration: f32) = Some(duration);
    }
}

/// A running source, in the world.
#[derive(Default)]
pub(crate) struct Blower {
    position: Vec3,
    speed: f32,
    range: f32,
    /// The cone's unit axis, and the tangent of its spread.
    cone: Option<(Vec3, f32)>,
    duration: Option<f32>,
    pub age: f32,
}

impl Blower {
    pub fn place(&mut self, pose: &Affine3A, own: &WindSource) {
        let (usual, axis) = (
            WindSource::default(),
            own.direction.and_then(|it| pose.transform_vector3(it).try_normalize()),
        );
        *self = Self {
            position: pose.translation.into(),
            speed: within(own.speed, -200.0..=200.0).unwrap_or(usual.speed),
            range: within(own.range, 1e-3..=1e4).unwrap_or(usual.range),
            cone: axis.map(|axis| {
                (axis, within(own.spread, 1.0..=89.0).unwrap_or(usual.spread).to_radians().tan())
            }),
            duration: within(own.duration, 0.01..=1e3),
            age: self.age,
        };
    }

    pub fn wind_at(&self, position: Vec3) -> Vec3 {
        let offset = (position - self.position) / self.range;
        let Some(out) = Some(offset.length()).filter(|&out| out < 1.0) else {
            return Vec3::ZERO;
        };
        let (heading, share) =
            self.cone.map_or((offset.normalize_or_zero(), 1.0), |(axis, slope)| {
                let ahead = offset.dot(axis);
                let aside = (offset - axis * ahead).length() / (0.04 + slope * ahead.max(0.0));
                (
                    (offset + axis * (0.1 + ahead.abs())).normalize_or(axis),
                    smoothstep(1.0, 0.4, aside) * smoothstep(-0.04, 0.0, ahead),
                )
            });
        let behind = self.duration.map(|duration| self.age / duration - out);
        let pulse = behind
            .map_or(1.0, |behind| smoothstep(0.0, 0.08, behind) * smoothstep(0.6, 0.2, behind));
        heading * (self.speed * share * pulse * (1.0 - out * out).powi(2))
    }
}
