use bevy::asset::AssetEventSystems;
use bevy::mesh::mark_3d_meshes_as_changed_if_their_assets_changed;
use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;

use crate::{deform, liquid, motion, prop, saved, shaders, sight, table};

/// Runs every effect. Add it after `DefaultPlugins`; an app with no renderer needs `AssetPlugin`
/// and `TransformPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct WobblePlugin;

/// Wobble's systems, which run in `PostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WobbleSystems {
    /// Finds each prop's meshes and gives them the effect. Runs before transforms are propagated.
    Bind,
    /// Advances the effects. Read [`ComputedLiquid`](crate::ComputedLiquid) after it for this frame's state.
    Step,
}

/// The parts of [`WobbleSystems::Step`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StepSystems {
    Liquids,
    Deformers,
    /// Riders and floats are in place by now, so their own effects see where they are.
    CarriedLiquids,
    CarriedDeformers,
    Upload,
}

impl Plugin for WobblePlugin {
    fn build(&self, app: &mut App) {
        if !app.world().contains_resource::<AssetServer>() {
            warn!(
                "Wobble is off, as there is no asset server. Add WobblePlugin after DefaultPlugins or AssetPlugin."
            );
            return;
        }
        ensure_asset::<Mesh>(app);
        ensure_asset::<Image>(app);
        ensure_asset::<Shader>(app);
        ensure_asset::<StandardMaterial>(app);
        ensure_asset::<SkinnedMeshInverseBindposes>(app);

        use StepSystems::*;
        app.configure_sets(
            PostUpdate,
            (
                WobbleSystems::Bind.before(TransformSystems::Propagate).before(WobbleSystems::Step),
                WobbleSystems::Step
                    .after(TransformSystems::Propagate)
                    .before(AssetEventSystems)
                    .before(mark_3d_meshes_as_changed_if_their_assets_changed),
                (Liquids, Deformers, CarriedLiquids, CarriedDeformers, Upload)
                    .chain()
                    .in_set(WobbleSystems::Step),
            ),
        )
        .add_plugins((
            shaders::plugin,
            table::plugin,
            prop::plugin,
            motion::plugin,
            sight::plugin,
            liquid::plugin,
            deform::plugin,
            saved::plugin,
        ));
    }
}

/// A server has no rendering plugins to register these.
fn ensure_asset<A: Asset>(app: &mut App) {
    if !app.world().contains_resource::<Assets<A>>() {
        app.init_asset::<A>();
    }
}
