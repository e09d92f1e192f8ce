//! Bounds that hold a deformed mesh wherever it moves, so that it is neither culled nor missed by a click.

use glam::{Affine3A, Vec3, Vec3A};
use wobble_core::internal::Bounds;

/// The points within a distance of a line, in the prop's space.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Capsule {
    pub ends: [Vec3; 2],
    /// The distance is this vector's length in the world, so that it follows an uneven scale.
    pub radius: Vec3,
}

/// How far one prop's deformers can take its surface.
#[derive(Clone, Copy, Debug)]
pub struct Cover {
    pub(super) pose: Affine3A,
    pub(super) reach: f32,
    pub(super) capsule: Option<Capsule>,
}

impl Cover {
    /// The share by which a mesh's scale may drift before it needs [`Self::grow`] again.
    const SCALE_SLACK: f32 = 0.02;

    /// Whether bounds that were grown for a mesh with the axis lengths `then` still hold `now`.
    #[inline]
    pub fn still_holds(then: Vec3, now: Vec3) -> bool {
        !(now - then).abs().cmpgt(now * Self::SCALE_SLACK).any()
    }

    /// Grows the bounds of one of the prop's meshes, in that mesh's space. `None` if they would not be finite.
    pub fn grow(&self, at_rest: Bounds, world_from_mesh: &Affine3A) -> Option<Bounds> {
        let to_mesh = world_from_mesh.matrix3.inverse();
        let squares = [to_mesh.x_axis, to_mesh.y_axis, to_mesh.z_axis].map(|axis| axis * axis);
        let per_metre =
            (squares[0] + squares[1] + squares[2]).sqrt() * (1.0 + 2.0 * Self::SCALE_SLACK);
        let (mut min, mut max) = (Vec3A::from(at_rest.min), Vec3A::from(at_rest.max));
        if let Some(Capsule { ends, radius }) = self.capsule {
            let radius = per_metre * (self.pose.matrix3 * radius).length();
            for end in ends.map(Vec3A::from) {
                let end = to_mesh
                    * (self.pose.translation - world_from_mesh.translation
                        + self.pose.matrix3 * end);
                (min, max) = (min.min(end - radius), max.max(end + radius));
            }
        }
        let (min, max) = (min - per_metre * self.reach, max + per_metre * self.reach);
        (max - min).is_finite().then(|| Bounds { min: min.into(), max: max.into() })
    }
}
