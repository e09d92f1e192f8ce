//! Spawns a scene's objects.

use std::collections::HashMap;

use bevy::prelude::*;
use bevy_wobble::{Floating, Rider, Unaffected};

use super::{Actor, OnShow, Show};
use crate::scene::Attach;

pub(super) fn actors(world: &mut World, show: &Show) {
    let mut named = HashMap::new();
    let mut children = Vec::new();
    for (index, (object, model)) in show.scene.object.iter().zip(&show.models).enumerate() {
        let start = object.pose_at(0.0).transform();
        for (copy, grid_offset) in object.grid_offsets().enumerate() {
            let name = object.name_of_copy(copy);
            let actor = Actor { object: index, grid_offset, reacting: None };
            let place = start.with_translation(start.translation + grid_offset);
            let mut entity = world.spawn((
                actor,
                OnShow,
                Unaffected,
                Name::new(name),
                place,
                Visibility::default(),
            ));
            model.insert_into(&mut entity, object.model_fix());
            match object.attach {
                Attach::Fixed => &mut entity,
                Attach::Ride => entity.insert(Rider),
                Attach::Float => entity.insert(Floating::default()),
            };
            named.insert(&object.name, entity.id());
            children.extend(object.parent.as_ref().map(|parent| (entity.id(), parent)));
        }
    }
    for (child, parent) in children {
        world.entity_mut(child).insert(ChildOf(named[parent]));
    }
}
