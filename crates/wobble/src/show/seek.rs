//! Takes a show to any time by playing it from the start, so that it is what `render --time` gives.

use std::time::Duration;

use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::{Actor, Phase, Show};
use crate::scene::Clock;
use crate::stage::Focus;

/// The longest that stepping may hold up one of the window's frames.
const BUDGET: Duration = Duration::from_millis(40);

/// Runs before each frame, and is itself in no schedule that it runs.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Seek;

/// A show that has been stepped only by its own frames since it started.
#[derive(Clone, Copy)]
pub(super) struct Replay {
    clock: Clock,
    /// Until it has got there.
    target: Option<f64>,
}

impl Replay {
    pub fn has_arrived(self) -> bool {
        self.target.is_none()
    }
}

/// Present during the extra frames, which must not run the interface.
#[derive(Resource)]
pub struct FastForward;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Seek, fast_forward.run_if(resource_exists::<Show>));
    app.world_mut().resource_mut::<MainScheduleOrder>().insert_before(First, Seek);
}

impl Show {
    /// The caller keeps time paused. The last picture stays up until the show has got there.
    pub fn seek(world: &mut World, seconds: f64) {
        let mut show = world.resource_mut::<Show>();
        let ahead = show.replay.filter(|replay| replay.clock.seconds() <= seconds + 1e-6);
        let clock = ahead.map_or(Clock::new(show.scene.fps), |replay| replay.clock);
        show.replay = Some(Replay { clock, target: Some(seconds) });
        if ahead.is_none() {
            (show.phase, show.span) = (Phase::LoadingModels, (-1.0, -1.0));
            bevy_wobble::tools::rewind(world);
            let mut roots = world.query_filtered::<Entity, (With<Actor>, Without<ChildOf>)>();
            Vec::from_iter(roots.iter(world)).into_iter().for_each(|root| _ = world.despawn(root));
            switch_camera(world, false);
        }
    }

    pub fn is_seeking(&self) -> bool {
        self.replay.is_some_and(|replay| !replay.has_arrived())
    }

    /// Says that something other than its script has touched it. Returns the time that it had been taken to.
    pub fn end_replay(world: &mut World) -> Option<f64> {
        let replay = world.resource_mut::<Show>().replay.take()?;
        switch_camera(world, true);
        Some(replay.target.unwrap_or(replay.clock.seconds()))
    }
}

fn switch_camera(world: &mut World, is_active: bool) {
    let mut cameras = world.query_filtered::<&mut Camera, With<Focus>>();
    cameras.iter_mut(world).for_each(|mut camera| camera.is_active = is_active);
}

fn fast_forward(world: &mut World) {
    let show = world.resource::<Show>();
    let (Some(Replay { mut clock, target: Some(target) }), Phase::Playing) =
        (show.replay, &show.phase)
    else {
        return;
    };
    let start = Instant::now();
    world.insert_resource(FastForward);
    let has_arrived = loop {
        let Some(step) = clock.next_step(target) else { break true };
        world.resource_mut::<Time>().advance_by(step);
        world.run_schedule(Update);
        world.run_schedule(PostUpdate);
        if start.elapsed() > BUDGET {
            break false;
        }
    };
    world.remove_resource::<FastForward>();
    world.resource_mut::<Show>().replay =
        Some(Replay { clock, target: (!has_arrived).then_some(target) });
    // The renderer hears only of what changed in the last run of a schedule.
    world.query::<&mut Mesh3d>().iter_mut(world).for_each(|mut mesh| mesh.set_changed());
    switch_camera(world, has_arrived);
}
