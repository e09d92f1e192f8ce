//! Children that an effect moves: riders and floats.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::system::SystemParam;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

/// Only the `GlobalTransform` of such a child is written, so its `Transform` stays the game's.
#[derive(Component, Default)]
pub(crate) struct Carried;

/// Puts a child back where its `Transform` says, when it stops being carried.
pub(crate) fn set_down(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut transform) = world.get_mut::<Transform>(context.entity) {
        transform.set_changed();
    }
    world.commands().entity(context.entity).try_remove::<Carried>();
}

/// The entities that have been carried somewhere in this frame, with their descendants.
#[derive(Resource, Default)]
pub(crate) struct CarriedMoves(pub Vec<Entity>);

#[derive(SystemParam)]
pub(crate) struct Carrier<'w, 's> {
    poses: Query<
        'w,
        's,
        (&'static Transform, &'static mut GlobalTransform, Option<&'static Children>),
    >,
    moved: ResMut<'w, CarriedMoves>,
}

impl Carrier<'_, '_> {
    pub fn local(&self, entity: Entity) -> Option<Transform> {
        self.poses.get(entity).ok().map(|pose| *pose.0)
    }

    pub fn global(&self, entity: Entity) -> Option<GlobalTransform> {
        self.poses.get(entity).ok().map(|pose| *pose.1)
    }

    /// Puts `entity` at `pose` in the world, with its descendants.
    pub fn place(&mut self, entity: Entity, pose: GlobalTransform) {
        let Ok((_, mut global, children)) = self.poses.get_mut(entity) else {
            return;
        };
        if !pose.affine().is_finite() || !global.set_if_neq(pose) {
            return;
        }
        self.moved.0.push(entity);
        for child in children.map(|children| children.to_vec()).unwrap_or_default() {
            if let Some(local) = self.local(child) {
                self.place(child, pose * local);
            }
        }
    }
}
