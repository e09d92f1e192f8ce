//! Where an object's keys put it at any time.

use bevy::prelude::*;
use wobble_core::internal::smoothstep;

use super::{Object, Units, Up};

/// Times this close are the same, so that a key lands on the frame that it was written for.
const SAME_TIME: f64 = 1e-7;

/// Angles are kept as they were written, so that 720 is two turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub degrees: Vec3,
    pub scale: Vec3,
}

impl Pose {
    pub fn transform(self) -> Transform {
        let [x, y, z] = self.degrees.to_array().map(|degrees| (degrees % 360.0).to_radians());
        Transform {
            translation: self.position,
            rotation: Quat::from_euler(EulerRot::ZYX, z, y, x),
            scale: self.scale,
        }
    }

    /// This pose with whatever is given changed.
    pub fn with(
        self,
        position: Option<[f32; 3]>,
        degrees: Option<[f32; 3]>,
        scale: Option<[f32; 3]>,
    ) -> Self {
        Self {
            position: position.map_or(self.position, Vec3::from),
            degrees: degrees.map_or(self.degrees, Vec3::from),
            scale: scale.map_or(self.scale, Vec3::from),
        }
    }

    pub fn toward(self, other: Self, share: f64) -> Self {
        let mix = |from: Vec3, to: Vec3| {
            (from.as_dvec3() + (to.as_dvec3() - from.as_dvec3()) * share).as_vec3()
        };
        Self {
            position: mix(self.position, other.position),
            degrees: mix(self.degrees, other.degrees),
            scale: mix(self.scale, other.scale),
        }
    }
}

impl Object {
    pub fn pose_at(&self, time: f64) -> Pose {
        let mut pose = Pose {
            position: self.position.into(),
            degrees: self.rotation.into(),
            scale: self.scale.into(),
        };
        let mut since = 0.0;
        for key in &self.key {
            let next = pose.with(key.position, key.rotation, key.scale);
            if time + SAME_TIME < key.time {
                let share = ((time - since) / (key.time - since)).max(0.0);
                let share =
                    if key.ease { smoothstep(0.0, 1.0, share as f32).into() } else { share };
                return if key.teleport { pose } else { pose.toward(next, share) };
            }
            (pose, since) = (next, key.time);
        }
        pose
    }

    pub fn deforms(&self) -> bool {
        self.effects.deformers().next().is_some()
    }

    /// From the model as it was made to metres, with Y up.
    pub fn model_fix(&self) -> Transform {
        let metres = match self.units {
            Units::M => 1.0,
            Units::Cm => 0.01,
            Units::Mm => 0.001,
            Units::In => 0.0254,
        };
        let degrees: f32 = if self.up == Up::Z { -90.0 } else { 0.0 };
        Transform::from_rotation(Quat::from_rotation_x(degrees.to_radians()))
            .with_scale(Vec3::splat(metres))
    }

    pub fn teleports_in(&self, after: f64, until: f64) -> bool {
        self.key.iter().any(|key| key.teleport && is_between(key.time, after, until))
    }

    /// How far each copy is from the object's position.
    pub fn grid_offsets(&self) -> impl Iterator<Item = Vec3> + use<> {
        let ([across, up, deep], spacing) = (self.grid, self.spacing);
        let middle = (UVec3::from(self.grid) - 1).as_vec3() * 0.5;
        (0..across * up * deep).map(move |i| {
            (UVec3::new(i % across, i / across % up, i / across / up).as_vec3() - middle) * spacing
        })
    }
}

/// Whether a moment falls in the frame that runs from `after` to `until`.
pub fn is_between(moment: f64, after: f64, until: f64) -> bool {
    after + SAME_TIME < moment && moment <= until + SAME_TIME
}
