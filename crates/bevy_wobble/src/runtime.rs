//! The runtime's world, which holds every effect's state, and each entity's prop in it.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use bevy::tasks::ComputeTaskPool;
use wobble_runtime::PropId;

/// A prop's tag there is its entity's bits.
#[derive(Resource, Deref, DerefMut)]
pub(crate) struct Runtime(wobble_runtime::World);

impl Default for Runtime {
    fn default() -> Self {
        let mut world = wobble_runtime::World::new();
        world.set_threads(|work| {
            let pool = ComputeTaskPool::get_or_init(default);
            pool.scope(|scope| (0..pool.thread_num()).for_each(|_| scope.spawn(async { work() })));
        });
        Self(world)
    }
}

/// An entity's prop in the [`Runtime`], which lasts as long as this component.
#[derive(Component, Default, Deref)]
#[component(on_add = add, on_remove = remove)]
pub(crate) struct Link(PropId);

fn add(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let id = world.get_resource_mut::<Runtime>().map(|mut runtime| runtime.add(entity.to_bits()));
    if let Some((id, mut link)) = id.zip(world.get_mut::<Link>(entity)) {
        link.0 = id;
    }
}

fn remove(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let id = world.get::<Link>(entity).map(|link| link.0);
    if let Some((id, mut runtime)) = id.zip(world.get_resource_mut::<Runtime>()) {
        if runtime.is_pouring(id) {
            warn_once!(
                "A vessel was despawned as it poured. Its stream still lands, and the rest counts in Pouring::taken; call Liquids::burst first to spill that too."
            );
        }
        runtime.remove(id);
    }
}
