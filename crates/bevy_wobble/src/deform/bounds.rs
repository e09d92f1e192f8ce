//! Grows each deformed mesh's box to cover its motion.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::prelude::*;
use wobble_runtime::axis_lengths;
use wobble_runtime::deform::Cover;

use super::attach::{Deformed, PieceOf};
use crate::meshes::bounds_of;
use crate::runtime::{Link, Runtime};

pub(super) fn cover_motion(
    mut runtime: ResMut<Runtime>,
    props: Query<(&Link, &Deformed)>,
    mut pieces: ParamSet<(
        Query<&mut PieceOf>,
        Query<
            (&mut PieceOf, &mut Aabb, &GlobalTransform, Has<DynamicSkinnedMeshBounds>),
            Or<(Changed<GlobalTransform>, Changed<Aabb>, Changed<PieceOf>)>,
        >,
    )>,
) {
    let mut all = pieces.p0();
    runtime.take_new_covers(|tag| {
        for piece in
            props.get(Entity::from_bits(tag)).iter().flat_map(|(_, deformed)| &deformed.pieces)
        {
            all.get_mut(piece.entity).iter_mut().for_each(Mut::set_changed);
        }
    });
    let runtime = &*runtime;
    pieces.p1().par_iter_mut().for_each(|(mut own, mut aabb, pose, skinned)| {
        let scale = axis_lengths(&pose.affine());
        let is_outgrown = own.is_changed() || !Cover::still_holds(own.scale, scale);
        // Bevy fits a skinned mesh's box to its joints, and the room is added to that.
        if !(aabb.is_changed() || (is_outgrown && !skinned)) {
            return;
        }
        own.scale = scale;
        let at_rest = if skinned { bounds_of(&aabb) } else { own.at_rest };
        let cover = props.get(own.prop).ok().and_then(|(link, _)| runtime.cover(**link));
        if let Some(grown) = cover.and_then(|cover| cover.grow(at_rest, &pose.affine())) {
            *aabb = Aabb::from_min_max(grown.min, grown.max);
        }
    });
}
