//! Notices a cork or a lid that the game moves away or hides, and puts back.

use bevy::camera::primitives::Aabb;
use bevy::math::Affine3A;
use bevy::prelude::*;
use wobble_runtime::portable::Seat;

use crate::meshes::bounds_of;
use crate::prop::{Part, Prop};
use crate::runtime::{Link, Runtime};

/// On a vessel that has any: each one's bit among its parts, and its mesh entity.
#[derive(Component)]
pub(crate) struct Stoppers(Box<[(u64, Entity)]>);

/// On such a mesh and on the nodes above it, with their prop.
#[derive(Component)]
pub(super) struct Seated(Entity);

/// `bits` says which of the `parts` are stoppers.
pub(crate) fn watch_stoppers(world: &mut World, prop: Entity, parts: &[Part], bits: u64) {
    let own = (0..64).map(|index| 1 << index).zip(parts).filter(|(bit, _)| bits & bit != 0);
    let own: Box<[(u64, Entity)]> = own.map(|(bit, part)| (bit, part.entity)).collect();
    for &(_, mesh) in &own {
        let lineage = std::iter::successors(Some(mesh), |&node| {
            world.get::<ChildOf>(node).map(ChildOf::parent)
        });
        for node in Vec::from_iter(lineage.take_while(|&node| node != prop)) {
            world.entity_mut(node).insert(Seated(prop));
        }
    }
    match own.is_empty() {
        true => world.entity_mut(prop).remove::<Stoppers>(),
        false => world.entity_mut(prop).insert(Stoppers(own)),
    };
}

pub(super) fn follow(
    changed: Query<&Seated, Or<(Changed<Transform>, Changed<Visibility>, Changed<Seated>)>>,
    vessels: Query<(Entity, &Link, &Prop, &Stoppers)>,
    nodes: Query<(&Transform, Option<&Visibility>, &ChildOf)>,
    bounds: Query<&Aabb>,
    mut runtime: ResMut<Runtime>,
) {
    for (entity, link, prop, stoppers) in vessels.iter_many(changed.iter().map(|seated| seated.0)) {
        let seat = |mesh: Entity| {
            let (mut node, mut pose, mut hidden) = (mesh, Affine3A::IDENTITY, 0);
            while let (true, Ok((transform, visibility, child_of))) =
                (node != entity, nodes.get(node))
            {
                hidden += u32::from(visibility == Some(&Visibility::Hidden));
                (node, pose) = (child_of.parent(), transform.compute_affine() * pose);
            }
            Some(Seat { rest: prop.rest_pose_of(mesh)?, now: pose, hidden })
        };
        let is_unseated = |mesh: Entity| {
            let bounds = bounds_of(&bounds.get(mesh).copied().unwrap_or_default());
            Some(seat(mesh)?.has_left(bounds, &seat(prop.wall?)?))
        };
        let unseated = stoppers.0.iter().filter(|(_, mesh)| is_unseated(*mesh) == Some(true));
        runtime.unseat_stoppers(**link, unseated.fold(0, |all, (bit, _)| all | bit));
    }
}
