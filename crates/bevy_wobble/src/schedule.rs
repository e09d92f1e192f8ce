//! When Wobble's systems run.

use bevy::asset::AssetEventSystems;
use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::mesh::mark_3d_meshes_as_changed_if_their_assets_changed;
use bevy::prelude::*;

/// Wobble's systems, which run in `PostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WobbleSystems {
    /// Finds each prop's meshes and gives them the effect. Runs before transforms are propagated.
    Bind,
    /// Advances the effects. Read [`ComputedLiquid`](crate::ComputedLiquid) after it for this frame's state.
    Step,
}

/// What [`WobbleSystems::Bind`] runs. Its systems take turns with the runtime, and most have nothing to do in
/// a frame, so handing each to a thread would cost more than all their work.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Binding;

/// What [`WobbleSystems::Step`] runs, likewise.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stepping;

/// The parts of [`Binding`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BindSystems {
    Describe,
    ReadSettings,
    WatchMeshes,
    Attach,
    FollowMaterials,
}

/// The parts of [`Stepping`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StepSystems {
    Surround,
    Sources,
    /// Cameras, bones and grips.
    Touch,
    Floor,
    Advance,
    Float,
    Ride,
    PlaceCarried,
    FloatInCarried,
    /// Riders and floats are in place by now, so their own effects see where they are.
    AdvanceCarried,
    Report,
    Upload,
}

pub(crate) fn plugin(app: &mut App) {
    use BindSystems::*;
    use StepSystems::*;
    let mut schedules = [Schedule::new(Binding), Schedule::new(Stepping)];
    schedules[0]
        .configure_sets((Describe, ReadSettings, WatchMeshes, Attach, FollowMaterials).chain());
    schedules[1].configure_sets(
        (
            Surround,
            Sources,
            Touch,
            Floor,
            Advance,
            Float,
            Ride,
            PlaceCarried,
            FloatInCarried,
            AdvanceCarried,
            Report,
            Upload,
        )
            .chain(),
    );
    for mut schedule in schedules {
        schedule.set_executor(SingleThreadedExecutor::new());
        app.add_schedule(schedule);
    }
    app.configure_sets(
        PostUpdate,
        (
            WobbleSystems::Bind.before(TransformSystems::Propagate).before(WobbleSystems::Step),
            WobbleSystems::Step
                .after(TransformSystems::Propagate)
                .after(CameraUpdateSystems)
                .before(VisibilitySystems::CalculateBounds)
                .before(AssetEventSystems)
                .before(mark_3d_meshes_as_changed_if_their_assets_changed),
        ),
    )
    .add_systems(PostUpdate, (bind.in_set(WobbleSystems::Bind), step.in_set(WobbleSystems::Step)));
}

fn bind(world: &mut World) {
    world.run_schedule(Binding);
}

fn step(world: &mut World) {
    world.run_schedule(Stepping);
}
