use bevy::prelude::*;
use wobble_runtime::portable;

use super::Deformed;
use super::posing::Posing;
use crate::carry::{Carrier, set_down};
use crate::runtime::{Link, Runtime};

/// Makes a child of a deformed prop ride its surface, as a cherry does on a jelly.
///
/// Its `Transform` says where it stands on the prop at rest, and stays the game's to change. Wobble
/// writes only its `GlobalTransform`.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[require(Transform)]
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
    hold: portable::Foothold,
}

pub(super) fn ride(
    mut riders: Query<(Entity, &mut Foothold, &ChildOf), With<Rider>>,
    props: Query<(&Link, Ref<Deformed>)>,
    mut runtime: ResMut<Runtime>,
    posing: Posing,
    mut carrier: Carrier,
) {
    for (entity, mut foothold, child_of) in &mut riders {
        let mut place = || {
            let ((link, state), own) = (props.get(child_of.parent()).ok()?, carrier.local(entity)?);
            let prop_pose = carrier.global(child_of.parent())?.affine();
            let posed = |piece: Entity| posing.posed(piece, |entity| carrier.global(entity));
            if state.is_changed()
                || foothold.0.is_none_or(|nearest| nearest.stance != own.translation)
            {
                let candidates = state.pieces.iter().filter_map(|piece| {
                    let (posed, stance) = (posed(piece.entity)?, own.translation);
                    let vertices = (0..posed.positions.len())
                        .map(|vertex| (posed.morphed(vertex).0, posed.model_at(vertex)));
                    let hold = portable::Foothold::nearest(&prop_pose, stance, vertices)?;
                    Some(Nearest { stance, piece: piece.entity, hold })
                });
                foothold.0 = candidates.min_by(|a, b| a.hold.gap.total_cmp(&b.hold.gap));
            }
            let nearest = foothold.0?;
            let posed = posed(nearest.piece)?;
            let vertex = nearest.hold.vertex.min(posed.positions.len().checked_sub(1)?);
            let (model, normal) = (posed.model_at(vertex), posed.morphed(vertex).1);
            let at_rest = nearest.hold.at_rest(&model, &own.compute_affine());
            runtime.keep_awake(**link);
            let now = runtime.deformation(**link, Some(&prop_pose))?;
            Some(posed.deformed_by(&now).carry(vertex, &model, normal, &at_rest))
        };
        if let Some(pose) = place() {
            carrier.place(entity, pose.into());
        }
    }
}
