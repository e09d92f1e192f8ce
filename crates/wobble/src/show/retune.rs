//! Changes the scene that is on show while it plays.

use bevy::prelude::*;
use serde_json::{Value as Json, json};

use super::{Actor, Held, Phase, Show, equip, load};
use crate::error::Outcome;
use crate::scene::{Object, Scene};

impl Show {
    /// Applies what differs, and starts again only if the objects themselves do.
    pub fn retune(world: &mut World, scene: Scene) -> Outcome {
        let show = world.resource::<Show>();
        if show.phase != Phase::Playing || cast(&show.scene) != cast(&scene) {
            Show::open(world, scene, true);
            return Ok(());
        }
        world.insert_resource(scene.wind.clone());
        world.insert_resource(bevy_wobble::Ingredients(scene.ingredient.clone()));
        world.resource_scope(|world, mut show: Mut<Show>| {
            let old = std::mem::replace(&mut show.scene, scene);
            if staging(&old) != staging(&show.scene) {
                load::set_stage(world, &show);
            }
            let repainted = old.paintings != show.scene.paintings;
            let mut outcome = Ok(());
            for (index, (old, copies)) in old.object.iter().zip(show.copies(world)).enumerate() {
                let (before, after) = (json!(old), json!(show.scene.object[index]));
                let differs = |keys: &[&str]| keys.iter().any(|&key| before[key] != after[key]);
                if differs(&["position", "rotation", "scale", "key"]) {
                    copies.iter().for_each(|&copy| put_back(world, copy, &show));
                }
                if repainted || before != after {
                    let restyles = differs(&["material", "part"]);
                    outcome =
                        outcome.and(equip::object(world, &mut show, index, &copies, restyles));
                }
            }
            outcome
        })
    }
}

fn cast(scene: &Scene) -> Json {
    let role = |it: &Object| {
        json!([
            it.name,
            it.model,
            it.shape,
            it.up,
            it.units,
            it.parent,
            it.attach,
            it.grid,
            it.spacing,
            it.animation
        ])
    };
    json!([scene.folder.to_string_lossy(), scene.object.iter().map(role).collect::<Json>()])
}

fn staging(scene: &Scene) -> Json {
    let qualities =
        scene.object.iter().filter_map(|object| Some(object.effects.liquid.as_ref()?.quality));
    json!([scene.camera, scene.stage, qualities.collect::<Vec<_>>()])
}

fn put_back(world: &mut World, copy: Entity, show: &Show) {
    if let Some(actor) = world.get::<Actor>(copy) {
        let mut pose = show.scene.object[actor.object].pose_at(show.time());
        pose.position += actor.grid_offset;
        world.entity_mut(copy).remove::<Held>().insert(pose.transform());
    }
}
