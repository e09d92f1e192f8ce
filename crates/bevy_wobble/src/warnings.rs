//! Telling a game of a problem, once.

use std::collections::HashSet;

use bevy::prelude::*;

/// What has been said already. A thousand copies of one bad prop get one warning.
#[derive(Resource, Default)]
pub(crate) struct Warnings(HashSet<String>);

impl Warnings {
    /// The words to log, unless they have been.
    fn news(&mut self, entity: Entity, name: Option<&Name>, problem: &str) -> Option<String> {
        let name = || {
            name.map_or_else(|| format!("entity {entity}"), |name| format!("{:?}", name.as_str()))
        };
        self.0.insert(problem.to_owned()).then(|| format!("{}: {problem}", name()))
    }

    pub fn say(&mut self, entity: Entity, name: Option<&Name>, problem: &str) {
        self.news(entity, name, problem).into_iter().for_each(|news| warn!("{news}"));
    }
}

/// For what is in an `EffectStatus` too. It has its own target, so that a tool which shows that can filter it out.
pub(crate) fn warn_of_failure(world: &mut World, entity: Entity, problem: &str) {
    let name = world.get::<Name>(entity).cloned();
    let news = world.resource_mut::<Warnings>().news(entity, name.as_ref(), problem);
    news.into_iter().for_each(|news| warn!(target: "bevy_wobble::failure", "{news}"));
}

pub(crate) fn warn_once(world: &mut World, entity: Entity, problem: &str) {
    let name = world.get::<Name>(entity).cloned();
    world.resource_mut::<Warnings>().say(entity, name.as_ref(), problem);
}
