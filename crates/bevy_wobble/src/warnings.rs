//! Telling a game of a problem, once.

use std::collections::HashSet;

use bevy::prelude::*;

/// What has been said already. A thousand copies of one bad prop get one warning.
#[derive(Resource, Default)]
pub(crate) struct Warnings(HashSet<String>);

impl Warnings {
    pub fn say(&mut self, entity: Entity, name: Option<&Name>, problem: &str) {
        if self.0.insert(problem.to_owned()) {
            let name = name
                .map_or_else(|| format!("entity {entity}"), |name| format!("{:?}", name.as_str()));
            warn!("{name}: {problem}");
        }
    }
}

pub(crate) fn warn_once(world: &mut World, entity: Entity, problem: &str) {
    let name = world.get::<Name>(entity).cloned();
    world.resource_mut::<Warnings>().say(entity, name.as_ref(), problem);
}
