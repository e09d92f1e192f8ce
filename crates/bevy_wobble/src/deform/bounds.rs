use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::prelude::*;
use wobble_core::Bounds;

use super::step::Deforming;

/// Grows each piece's box to cover its motion, so that it is neither culled nor missed by a click.
pub(super) fn cover_motion(
    props: Query<&Deforming>,
    mut pieces: Query<(&mut Aabb, &GlobalTransform, Has<DynamicSkinnedMeshBounds>)>,
) {
    for state in &props {
        for piece in &state.pieces {
            let Ok((mut aabb, pose, skinned)) = pieces.get_mut(piece.entity) else {
                continue;
            };
            let to_mesh = Mat3::from(pose.affine().matrix3).inverse();
            let per_metre = Vec3::from_array([0, 1, 2].map(|axis| to_mesh.row(axis).length()));
            // Bevy has just fitted a skinned mesh's box to its joints.
            let mut bounds = if skinned {
                Bounds { min: aabb.min().into(), max: aabb.max().into() }
            } else {
                piece.bounds
            };
            if let Some((pin, radius)) = state.now.flag.map(|flag| flag.reach()) {
                let ends = pin.map(|end| to_mesh * (state.origin - pose.translation() + end));
                let swept = ends
                    .into_iter()
                    .flat_map(|end| [end - per_metre * radius, end + per_metre * radius]);
                bounds = Bounds::of(swept.chain([bounds.min, bounds.max]));
            }
            let covered = Aabb::from_min_max(
                bounds.min - per_metre * state.reach,
                bounds.max + per_metre * state.reach,
            );
            let slack = covered.half_extents.max_element() * 1e-4;
            let same = aabb.min().abs_diff_eq(covered.min(), slack)
                && aabb.max().abs_diff_eq(covered.max(), slack);
            if !same && covered.half_extents.is_finite() {
                *aabb = covered;
            }
        }
    }
}
