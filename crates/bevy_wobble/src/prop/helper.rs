//! Entities that Wobble adds are seen by the same cameras, and cast the same shadows, as their source.

use bevy::camera::visibility::{RenderLayers, VisibilityRange};
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;

/// An entity that Wobble made, such as the liquid in a bottle. Its source is its parent, if it has one.
#[derive(Component)]
#[require(Pickable::IGNORE)]
pub(crate) struct Helper;

/// On a helper that casts no shadow, whatever its source does.
#[derive(Component)]
#[require(NotShadowCaster)]
pub(crate) struct Shadowless;

pub(crate) fn imitate(helper: &mut EntityWorldMut, source: Entity) {
    fn copy<C: Component + Clone>(
        helper: &mut EntityWorldMut,
        source: Entity,
        is_same: fn(&C, &C) -> bool,
    ) {
        match (helper.world().get::<C>(source).cloned(), helper.get::<C>()) {
            (Some(wanted), Some(own)) if is_same(&wanted, own) => {}
            (Some(wanted), _) => _ = helper.insert(wanted),
            (None, Some(_)) => _ = helper.remove::<C>(),
            (None, None) => {}
        }
    }
    // A stream outlasts its vessel.
    if helper.world().get_entity(source).is_ok() {
        copy::<RenderLayers>(helper, source, PartialEq::eq);
        copy::<VisibilityRange>(helper, source, PartialEq::eq);
        if !helper.contains::<Shadowless>() {
            copy::<NotShadowCaster>(helper, source, |_, _| true);
        }
        copy::<NotShadowReceiver>(helper, source, |_, _| true);
    }
}

pub(super) fn follow_sources(
    changed: Query<
        &Children,
        Or<(
            Changed<RenderLayers>,
            Changed<VisibilityRange>,
            Added<NotShadowCaster>,
            Added<NotShadowReceiver>,
        )>,
    >,
    mut removed: (
        RemovedComponents<RenderLayers>,
        RemovedComponents<VisibilityRange>,
        RemovedComponents<NotShadowCaster>,
        RemovedComponents<NotShadowReceiver>,
    ),
    children: Query<&Children>,
    helpers: Query<(Entity, &ChildOf), With<Helper>>,
    mut commands: Commands,
) {
    let removed =
        removed.0.read().chain(removed.1.read()).chain(removed.2.read()).chain(removed.3.read());
    let children = changed.iter().chain(children.iter_many(removed)).flatten();
    for (helper, &ChildOf(source)) in helpers.iter_many(children) {
        commands
            .entity(helper)
            .queue_silenced(move |mut own: EntityWorldMut| imitate(&mut own, source));
    }
}
