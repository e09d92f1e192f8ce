//! Takes a show from its files to its first frame. Time stands still until then.

use bevy::prelude::*;
use bevy::world_serialization::{WorldInstance, WorldInstanceSpawner};
use bevy_wobble::{ComputedLiquid, EffectStatus, Pouring};

use super::{Actor, OnShow, Phase, Show, equip, measure, spawn};
use crate::error::{Outcome, failure};
use crate::{models, stage};

pub(super) fn advance(world: &mut World) {
    world.resource_scope(|world, mut show: Mut<Show>| {
        let next = match show.phase {
            Phase::LoadingModels => load_models(world, &mut show),
            Phase::Spawning => finish_spawning(world, &mut show),
            Phase::PreparingEffects => start(world, &mut show),
            Phase::Playing | Phase::Failed(_) => return,
        };
        match next {
            Ok(Some(phase)) => show.phase = phase,
            Ok(None) => {}
            Err(failure) => show.phase = Phase::Failed(failure),
        }
    });
}

fn load_models(world: &mut World, show: &mut Show) -> Outcome<Option<Phase>> {
    if show.models.is_empty() {
        show.models = models::request(world, &show.scene)?;
    }
    let loaded = show.models.iter_mut().map(|model| model.is_loaded(world));
    if loaded.collect::<Outcome<Vec<bool>>>()?.contains(&false) {
        return Ok(None);
    }
    for (object, model) in show.scene.object.iter_mut().zip(&show.models) {
        object.material = object
            .spare_material
            .take()
            .filter(|_| model.document.is_bare)
            .or(object.material.take());
    }
    spawn::actors(world, show);
    Ok(Some(Phase::Spawning))
}

fn finish_spawning(world: &mut World, show: &mut Show) -> Outcome<Option<Phase>> {
    let mut roots = world.query_filtered::<Option<&WorldInstance>, With<WorldAssetRoot>>();
    let spawner = world.resource::<WorldInstanceSpawner>();
    if !roots
        .iter(world)
        .all(|instance| instance.is_some_and(|instance| spawner.instance_is_ready(**instance)))
    {
        return Ok(None);
    }
    for (index, copies) in show.copies(world).iter().enumerate() {
        equip::object(world, show, index, copies, true)?;
    }
    Ok(Some(Phase::PreparingEffects))
}

fn start(world: &mut World, show: &mut Show) -> Outcome<Option<Phase>> {
    for (actor, status) in world.query::<(&Actor, &EffectStatus)>().iter(world) {
        match status {
            EffectStatus::Ready => {}
            // The studio shows the problem beside the settings that can mend it.
            EffectStatus::Failed(_) if show.interactive => {}
            EffectStatus::Failed(problem) => {
                return Err(failure!(
                    "object `{}`: {problem}",
                    show.scene.object[actor.object].name
                ));
            }
            _ => return Ok(None),
        }
    }
    show.measured = measure::objects(world, &show.scene);
    if let Some(first) = show.measured.first() {
        let open = world.query::<&ComputedLiquid>().iter(world).any(ComputedLiquid::is_open);
        show.scene.direct_showcase(first.bounds, open, first.spots);
    }
    if show.replay.is_none() {
        set_stage(world, show);
        world.resource_mut::<Time<Virtual>>().unpause();
    }
    Ok(Some(Phase::Playing))
}

/// Replaces the camera, lights and backdrop.
pub(super) fn set_stage(world: &mut World, show: &Show) {
    let old: Vec<Entity> =
        world.query_filtered::<Entity, (With<OnShow>, Without<Actor>)>().iter(world).collect();
    old.into_iter().for_each(|entity| _ = world.despawn(entity));
    let visited = measure::over_time(&show.scene, &show.measured);
    let layout = stage::Layout::new(&show.scene.stage, visited, measure::at_start(&show.measured));
    world.resource_mut::<Pouring>().floor = show.scene.stage.floor.then_some(layout.floor);
    world.resource_mut::<Pouring>().drying = show.scene.stage.drying / 1000.0;
    stage::build(world, &show.scene, layout);
}
