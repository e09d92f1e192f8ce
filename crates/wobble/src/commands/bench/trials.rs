//! Changes that might make a scene cheaper. Each is timed, not guessed at.

use std::collections::HashSet;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_wobble::Quality;

use crate::scene::{Attach, Object, Scene};
use crate::show::{Actor, mesh_entities};

/// Each trial loads the scene again, so only so many objects get one of their own.
const MOST_OBJECTS: usize = 6;

pub(super) struct Trial {
    /// As a user would be told to make it.
    pub change: String,
    pub scene: Scene,
    /// What a scene file cannot say.
    pub then: fn(&mut World),
}

/// The scene with no effect on the objects that are chosen by their indices.
pub(super) fn without_effects(scene: &Scene, is_chosen: impl Fn(usize) -> bool) -> Scene {
    let mut plain = scene.clone();
    let chosen = scene.object.iter().enumerate().filter(|(index, _)| is_chosen(*index));
    let chosen = HashSet::<&String>::from_iter(chosen.map(|(_, object)| &object.name));
    for object in &mut plain.object {
        if chosen.contains(&object.name) {
            object.effects = default();
        }
        if object.parent.as_ref().is_some_and(|parent| chosen.contains(parent)) {
            object.attach = Attach::Fixed;
        }
    }
    if plain.object.iter().all(|object| object.effects.jelly.is_none()) {
        plain.poke.clear();
    }
    plain
}

/// `areas` has the pixels that each object's copies may cover.
pub(super) fn of(scene: &Scene, areas: &[f32]) -> Vec<Trial> {
    let mut trials = Vec::new();
    let has_effect = |object: &Object| object.effects.liquid.is_some() || object.deforms();
    let mut ranked =
        Vec::from_iter((0..scene.object.len()).filter(|&index| has_effect(&scene.object[index])));
    if ranked.is_empty() {
        return trials;
    }
    ranked.sort_by(|&a, &b| areas[b].total_cmp(&areas[a]));
    for &index in ranked.iter().filter(|_| ranked.len() > 1).take(MOST_OBJECTS) {
        trials.push(Trial {
            change: format!("no effect on {:?}", scene.object[index].name),
            scene: without_effects(scene, |other| other == index),
            then: |_| {},
        });
    }
    let cheapen = |object: &mut Object| {
        let liquid = object.effects.liquid.as_mut();
        liquid
            .is_some_and(|it| std::mem::replace(&mut it.quality, Quality::Cheap) != Quality::Cheap)
    };
    let coarsen = |object: &mut Object| object.deforms() && std::mem::take(&mut object.refine);
    // Each says whether it changed anything.
    let edits: [(&str, fn(&mut Object) -> bool); 2] =
        [("quality = \"cheap\" for liquid", cheapen), ("refine = false", coarsen)];
    for (change, edit) in edits {
        let mut scene = scene.clone();
        if scene.object.iter_mut().map(edit).filter(|&is_changed| is_changed).count() > 0 {
            trials.push(Trial { change: change.into(), scene, then: |_| {} });
        }
    }
    let in_a_game: [(&str, fn(&mut World)); 2] =
        [("NotShadowCaster on the props", cast_no_shadows), ("Msaa::Off", sample_once)];
    trials.extend(in_a_game.map(|(change, then)| Trial {
        change: change.into(),
        scene: scene.clone(),
        then,
    }));
    trials
}

fn cast_no_shadows(world: &mut World) {
    let actors = Vec::from_iter(world.query_filtered::<Entity, With<Actor>>().iter(world));
    for mesh in Vec::from_iter(actors.into_iter().flat_map(|actor| mesh_entities(world, actor))) {
        world.entity_mut(mesh).insert(NotShadowCaster);
    }
}

fn sample_once(world: &mut World) {
    world.query::<&mut Msaa>().iter_mut(world).for_each(|mut msaa| *msaa = Msaa::Off);
}
