use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;

use crate::runtime::Runtime;
use crate::warnings::Warnings;
use crate::{
    binding, deform, liquid, motion, prop, saved, schedule, shaders, sight, surroundings, table,
    traced, wind,
};

/// Runs every effect. Add it after `DefaultPlugins`; an app with no renderer needs `AssetPlugin`
/// and `TransformPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct WobblePlugin;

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

        app.init_resource::<Runtime>().init_resource::<Warnings>().add_plugins((
            schedule::plugin,
            shaders::plugin,
            table::plugin,
            prop::plugin,
            binding::plugin,
            surroundings::plugin,
            wind::plugin,
            motion::plugin,
            sight::plugin,
            traced::plugin,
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
