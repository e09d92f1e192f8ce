//! When Wobble's systems run.

use bevy::asset::AssetEventSystems;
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

/// The parts of [`WobbleSystems::Bind`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BindSystems {
    Describe,
    ReadSettings,
    WatchMeshes,
    Attach,
    FollowMaterials,
}

/// The parts of [`WobbleSystems::Step`], in order.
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
    app.configure_sets(
        PostUpdate,
        (
            WobbleSystems::Bind.before(TransformSystems::Propagate).before(WobbleSystems::Step),
            WobbleSystems::Step
                .after(TransformSystems::Propagate)
                .before(AssetEventSystems)
                .before(mark_3d_meshes_as_changed_if_their_assets_changed),
            (Describe, ReadSettings, WatchMeshes, Attach, FollowMaterials)
                .chain()
                .in_set(WobbleSystems::Bind),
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
                .chain()
                .in_set(WobbleSystems::Step),
        ),
    );
}
