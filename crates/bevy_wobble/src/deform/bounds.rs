//! Grows each deformed mesh's box to cover its motion, so that it is neither culled nor missed by a click.

use std::sync::Mutex;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::prelude::*;
use wobble_core::internal::Bounds;

use super::step::Deforming;
use crate::motion::axis_lengths;

/// No part of a flag gets farther from its pinned edge than this many of its lengths.
const FLAG_REACH: f32 = 1.1;
/// The share by which a mesh's scale may drift before its box is fitted again.
const SCALE_SLACK: f32 = 0.02;

/// A mesh entity whose box must cover the motion of a prop's deformers.
#[derive(Component)]
pub(crate) struct Covers {
    prop: Entity,
    /// At rest, in the mesh's space.
    bounds: Bounds,
    /// The scale that its box was fitted at.
    scale: Vec3,
}

impl Covers {
    pub(super) fn new(prop: Entity, bounds: Bounds) -> Self {
        Self { prop, bounds, scale: Vec3::ZERO }
    }
}

/// The props whose reach has changed in this frame.
#[derive(Resource, Default)]
pub(super) struct Regrown(Mutex<Vec<Entity>>);

impl Regrown {
    pub fn add(&self, prop: Entity) {
        self.0.lock().iter_mut().for_each(|props| props.push(prop));
    }
}

pub(super) fn cover_motion(
    props: Query<(&Deforming, &GlobalTransform)>,
    mut pieces: Query<
        (&mut Covers, &mut Aabb, &GlobalTransform, Has<DynamicSkinnedMeshBounds>),
        Or<(Changed<GlobalTransform>, Changed<Aabb>, Changed<Covers>)>,
    >,
) {
    pieces.par_iter_mut().for_each(|(mut covers, mut aabb, pose, skinned)| {
        let scale = axis_lengths(&pose.affine());
        let drifted = (scale - covers.scale).abs().cmpgt(scale * SCALE_SLACK).any();
        // Bevy fits a skinned mesh's box to its joints, and the room is added to that.
        if !(aabb.is_changed() || (!skinned && (drifted || covers.is_changed()))) {
            return;
        }
        let Ok((state, prop_pose)) = props.get(covers.prop) else {
            return;
        };
        covers.scale = scale;
        let to_mesh = pose.affine().matrix3.inverse();
        let squares = [to_mesh.x_axis, to_mesh.y_axis, to_mesh.z_axis].map(|axis| axis * axis);
        let per_metre = (squares[0] + squares[1] + squares[2]).sqrt() * (1.0 + 2.0 * SCALE_SLACK);
        let (mut min, mut max) = match skinned {
            true => (aabb.min(), aabb.max()),
            false => (covers.bounds.min.into(), covers.bounds.max.into()),
        };
        if let Some(cloth) = &state.shape.cloth {
            let linear = prop_pose.affine().matrix3;
            let radius = per_metre * FLAG_REACH * (linear * cloth.fly).length();
            for end in [cloth.corner, cloth.corner + cloth.pin] {
                let end = prop_pose.translation() - pose.translation() + linear * end;
                let end = to_mesh * Vec3A::from(end);
                (min, max) = (min.min(end - radius), max.max(end + radius));
            }
        }
        let half_extents = (max - min) * 0.5 + per_metre * state.reach;
        if half_extents.is_finite() {
            *aabb = Aabb { center: min.midpoint(max), half_extents };
        }
    });
}

pub(super) fn refit_regrown(
    mut regrown: ResMut<Regrown>,
    props: Query<&Deforming>,
    mut pieces: Query<&mut Covers>,
) {
    let regrown = regrown.0.get_mut().into_iter().flat_map(|props| props.drain(..));
    for piece in props.iter_many(regrown).flat_map(|state| &state.pieces) {
        pieces.get_mut(piece.entity).iter_mut().for_each(Mut::set_changed);
    }
}
