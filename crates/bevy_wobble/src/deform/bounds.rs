use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::prelude::*;
use wobble_core::Bounds;

use super::step::Deforming;

/// A mesh entity whose box must cover the motion of a prop's deformers.
#[derive(Component)]
pub(crate) struct Covers {
    pub prop: Entity,
    /// At rest, in the mesh's space.
    pub bounds: Bounds,
}

/// Grows each piece's box to cover its motion, so that it is neither culled nor missed by a click.
pub(super) fn cover_motion(
    props: Query<Ref<Deforming>>,
    mut pieces: Query<(&Covers, &mut Aabb, Ref<GlobalTransform>, Has<DynamicSkinnedMeshBounds>)>,
) {
    pieces.par_iter_mut().for_each(|(covers, mut aabb, pose, skinned)| {
        let Ok(state) = props.get(covers.prop) else {
            return;
        };
        if !(state.is_changed() || pose.is_changed() || aabb.is_changed()) {
            return;
        }
        let to_mesh = pose.affine().matrix3.inverse();
        let squares = [to_mesh.x_axis, to_mesh.y_axis, to_mesh.z_axis].map(|axis| axis * axis);
        let per_metre = (squares[0] + squares[1] + squares[2]).sqrt();
        // Bevy has just fitted a skinned mesh's box to its joints.
        let (mut min, mut max) = match skinned {
            true => (aabb.min(), aabb.max()),
            false => (covers.bounds.min.into(), covers.bounds.max.into()),
        };
        if let Some(flag) = &state.now.flag {
            let (pin, radius) = flag.reach();
            for end in pin {
                let end = to_mesh * Vec3A::from(state.origin - pose.translation() + end);
                (min, max) = (min.min(end - per_metre * radius), max.max(end + per_metre * radius));
            }
        }
        let (center, needed) = (min.midpoint(max), (max - min) * 0.5 + per_metre * state.reach);
        // Some room to spare saves changing the box in every frame.
        let room = 0.02 * needed.max_element();
        let spare = aabb.half_extents - needed - (aabb.center - center).abs();
        if (spare.min_element() < 0.0 || spare.max_element() > 8.0 * room) && needed.is_finite() {
            *aabb = Aabb { center, half_extents: needed + room };
        }
    });
}
