use bevy::math::Affine3A;
use bevy::prelude::*;
use wobble_core::internal::deform::Spot;

use super::Deformations;
use super::surfaces::Posing;
use crate::carry::{Carried, Carrier, set_down};

/// Makes a child of a deformed prop ride its surface, as a cherry does on a jelly.
///
/// Its `Transform` says where it stands on the prop at rest, and stays the game's to change. Wobble
/// writes only its `GlobalTransform`.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[require(Transform, Carried, Foothold)]
#[component(on_remove = set_down)]
pub struct Rider;

/// The vertex that a rider is nearest to.
#[derive(Component, Default)]
pub(super) struct Foothold(Option<Nearest>);

#[derive(Clone, Copy)]
struct Nearest {
    /// What it was found for.
    stance: Vec3,
    piece: Entity,
    vertex: usize,
    /// From the prop's space to the mesh's, as it was posed then.
    mesh_from_prop: Affine3A,
}

pub(super) fn ride(
    mut riders: Query<(Entity, &mut Foothold, &ChildOf), With<Rider>>,
    deformations: Deformations,
    posing: Posing,
    mut carrier: Carrier,
) {
    for (entity, mut foothold, child_of) in &mut riders {
        let mut place = || {
            let ((_, state), own) =
                (deformations.props.get(child_of.parent()).ok()?, carrier.local(entity)?);
            let prop_pose = carrier.global(child_of.parent())?.affine();
            let origin = Vec3::from(prop_pose.translation);
            let posed = |piece: Entity| posing.posed(piece, |entity| carrier.global(entity));
            if state.is_added()
                || foothold.0.is_none_or(|nearest| nearest.stance != own.translation)
            {
                let stance = prop_pose.matrix3 * own.translation;
                let candidates = state.pieces.iter().filter_map(|piece| {
                    let posed = posed(piece.entity)?;
                    let distance =
                        |vertex: usize| posed.vertex(vertex, origin).0.position.distance(stance);
                    let (distance, vertex) = (0..posed.positions.len())
                        .map(|v| (distance(v), v))
                        .min_by(|a, b| a.0.total_cmp(&b.0))?;
                    let mesh_from_prop = posed.model_at(vertex).inverse() * prop_pose;
                    Some((
                        distance,
                        Nearest {
                            stance: own.translation,
                            piece: piece.entity,
                            vertex,
                            mesh_from_prop,
                        },
                    ))
                });
                foothold.0 =
                    candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, nearest)| nearest);
            }
            let nearest = foothold.0?;
            let posed = posed(nearest.piece)?;
            let (vertex, handles) =
                posed.vertex(nearest.vertex.min(posed.positions.len().checked_sub(1)?), origin);
            let at_rest =
                posed.model_at(nearest.vertex) * nearest.mesh_from_prop * own.compute_affine();
            let rest = Spot { position: Vec3::from(at_rest.translation) - origin, ..vertex };
            let spot = deformations.of(child_of.parent(), &prop_pose)?.apply(
                rest,
                &handles,
                !posed.has_shell(),
            );

            let frame = |spot: Spot| {
                let (normal, along) = (spot.normal(), spot.du.normalize());
                Mat3::from_cols(along, normal.cross(along), normal)
            };
            let turn = frame(spot) * frame(rest).transpose();
            Some(Affine3A::from_mat3_translation(
                turn * Mat3::from(at_rest.matrix3),
                origin + spot.position,
            ))
        };
        if let Some(pose) = place() {
            carrier.place(entity, pose.into());
        }
    }
}
