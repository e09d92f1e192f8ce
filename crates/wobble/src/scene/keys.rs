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
    /// Sorts the keys and fills in what each leaves out, so that a pose needs only the two round it.
    pub(super) fn complete_keys(&mut self) {
        self.key.sort_by(|a, b| a.time.total_cmp(&b.time));
        let mut last = (None, None, None);
        for key in &mut self.key {
            last = (key.position.or(last.0), key.rotation.or(last.1), key.scale.or(last.2));
            (key.position, key.rotation, key.scale) = last;
        }
    }

    /// The time and the pose that the key with this index is approached from.
    pub fn before_key(&self, index: usize) -> (f64, Pose) {
        let start = Pose {
            position: self.position.into(),
            degrees: self.rotation.into(),
            scale: self.scale.into(),
        };
        let last = index.checked_sub(1).map(|last| &self.key[last]);
        last.map_or((0.0, start), |key| {
            (key.time, start.with(key.position, key.rotation, key.scale))
        })
    }

    pub fn pose_at(&self, time: f64) -> Pose {
        let next = self.key.partition_point(|key| key.time <= time + SAME_TIME);
        let (since, pose) = self.before_key(next);
        let Some(key) = self.key.get(next).filter(|key| !key.teleport) else {
            return pose;
        };
        let share = ((time - since) / (key.time - since)).max(0.0);
        let share = if key.ease { smoothstep(0.0, 1.0, share as f32).into() } else { share };
        pose.toward(self.before_key(next + 1).1, share)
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
        let later = &self.key[self.key.partition_point(|key| key.time <= after + SAME_TIME)..];
        later.iter().take_while(|key| is_between(key.time, after, until)).any(|key| key.teleport)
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
