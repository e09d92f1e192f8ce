//! Puts a scene in the world and plays it.

mod actions;
mod equip;
mod load;
mod measure;
mod retune;
mod script;
mod seek;
mod spawn;

use bevy::prelude::*;

use crate::error::Failure;
use crate::inputs::Inputs;
use crate::models::{Model, Pictures};
use crate::scene::Scene;
use crate::stage::OnShow;

pub use equip::Original;
pub use measure::{mesh_entities, own_entities, part_names};
pub use script::Held;
pub use seek::FastForward;

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            load::advance,
            (script::play, actions::play, script::follow_hand, script::poke)
                .chain()
                .run_if(is_playing),
        )
            .chain()
            .run_if(resource_exists::<Show>),
    )
    .add_plugins(seek::plugin)
    .add_observer(script::note_poke);
}

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    LoadingModels,
    Spawning,
    PreparingEffects,
    Playing,
    Failed(Failure),
}

/// The scene that is on show.
#[derive(Resource)]
pub struct Show {
    pub scene: Scene,
    pub phase: Phase,
    /// In a window the script loops, and the user has a hand in it.
    interactive: bool,
    /// The script's time in the last frame and in this one.
    span: (f64, f64),
    /// Whether it has gone back to its start in this frame.
    has_looped: bool,
    replay: Option<seek::Replay>,
    /// For each of the scene's objects.
    pub models: Vec<Model>,
    measured: Vec<measure::Measured>,
    pictures: Pictures,
    /// The objects that were poked since this was last emptied, each with whether it was the first time.
    pub pokes: Vec<(Entity, bool)>,
}

/// One copy of one of the scene's objects.
#[derive(Component, Clone)]
pub struct Actor {
    pub object: usize,
    pub grid_offset: Vec3,
    /// Seconds since its reaction was set off.
    reacting: Option<f32>,
}

impl Show {
    pub fn open(world: &mut World, scene: Scene, interactive: bool) {
        bevy_wobble::tools::rewind(world);
        let old: Vec<Entity> = world
            .query_filtered::<Entity, (With<OnShow>, Without<ChildOf>)>()
            .iter(world)
            .collect();
        old.into_iter().for_each(|entity| _ = world.despawn(entity));
        world.resource::<Inputs>().note(&scene.path);
        world.insert_resource(scene.wind.clone());
        world.insert_resource(bevy_wobble::Ingredients(scene.ingredient.clone()));
        world.resource_mut::<Time<Virtual>>().pause();
        world.insert_resource(Self {
            pictures: Pictures::new(&scene.folder),
            measured: Vec::new(),
            scene,
            phase: Phase::LoadingModels,
            interactive,
            span: (-1.0, -1.0),
            has_looped: false,
            replay: None,
            models: Vec::new(),
            pokes: Vec::new(),
        });
    }

    /// Seconds into the script.
    pub fn time(&self) -> f64 {
        self.span.1.max(0.0)
    }

    /// The longest side of one copy of an object, in its own space.
    pub fn size_of(&self, object: usize) -> f32 {
        self.measured.get(object).map_or(1.0, |measured| measured.local.size())
    }

    /// The entities of each of the scene's objects.
    fn copies(&self, world: &mut World) -> Vec<Vec<Entity>> {
        let mut copies = vec![Vec::new(); self.scene.object.len()];
        world
            .query::<(Entity, &Actor)>()
            .iter(world)
            .for_each(|(entity, actor)| copies[actor.object].push(entity));
        copies
    }
}

fn is_playing(show: Res<Show>) -> bool {
    show.phase == Phase::Playing
}
