//! Grows each deformed mesh's box to cover its motion.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::ecs::entity::EntityIndexSet;
use bevy::prelude::*;
use wobble_runtime::axis_lengths;
use wobble_runtime::deform::Cover;

use super::attach::{Deformed, PieceOf};
use crate::changes::Changes;
use crate::meshes::bounds_of;
use crate::runtime::{Link, Runtime};

/// The scale that a piece's box was fitted at. It is kept apart, as it is read whenever the piece moves.
#[derive(Component, Default)]
pub(super) struct FittedAt(Vec3);

pub(super) fn cover_motion(
    mut runtime: ResMut<Runtime>,
    props: Query<(&Link, &Deformed)>,
    fresh: Changes<PieceOf>,
    mut pieces: ParamSet<(
        Query<(Entity, &FittedAt, &GlobalTransform), Changed<GlobalTransform>>,
        Changes<Aabb>,
        Query<(
            &PieceOf,
            &mut FittedAt,
            &mut Aabb,
            &GlobalTransform,
            Has<DynamicSkinnedMeshBounds>,
        )>,
    )>,
    mut outgrown: Local<EntityIndexSet>,
) {
    runtime.take_new_covers(|tag| {
        let own = props.get(Entity::from_bits(tag)).into_iter().flat_map(|(_, it)| &it.pieces);
        outgrown.extend(own.map(|piece| piece.entity));
    });
    fresh.changed(|entity, _| _ = outgrown.insert(entity));
    pieces.p0().iter().for_each(|(entity, fitted, pose)| {
        if !Cover::still_holds(fitted.0, axis_lengths(&pose.affine())) {
            outgrown.insert(entity);
        }
    });
    pieces.p1().changed(|entity, _| _ = outgrown.insert(entity));
    let mut pieces = pieces.p2();
    for entity in outgrown.drain(..) {
        let Ok((own, mut fitted, mut aabb, pose, skinned)) = pieces.get_mut(entity) else {
            continue;
        };
        // Bevy fits a skinned mesh's box to its joints, and the room is added to that.
        if skinned && !aabb.is_changed() {
            continue;
        }
        fitted.0 = axis_lengths(&pose.affine());
        let at_rest = if skinned { bounds_of(&aabb) } else { own.at_rest };
        let cover = props.get(own.prop).ok().and_then(|(link, _)| runtime.cover(**link));
        if let Some(grown) = cover.and_then(|cover| cover.grow(at_rest, &pose.affine())) {
            *aabb = Aabb::from_min_max(grown.min, grown.max);
        }
    }
    outgrown.shrink_to(1024);
}
