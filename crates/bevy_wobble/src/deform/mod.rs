//! Draws, picks and rides deformed meshes. All the deformers share a mesh, a material and a record.

mod attach;
mod bones;
mod bounds;
mod detail;
mod grip;
mod material;
mod picking;
mod poke;
mod posing;
mod rider;
mod shader;
mod surfaces;

use bevy::camera::visibility::VisibilitySystems;
use bevy::picking::PickingSystems;
use bevy::picking::backend::PointerHits;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::pointer::PointerInput;
use bevy::prelude::*;
use bevy::reflect::Reflectable;
use wobble_runtime::deform::{Deformer, Refinement};
use wobble_runtime::each_deformer;

use crate::carry::Carried;
use crate::materials::{Extended, derived_plugin, table_reader_plugin};
use crate::prop::{effect_plugin, require, settings_plugin};
use crate::runtime::Runtime;
use crate::schedule::{StepSystems, Stepping, WobbleSystems};

pub(crate) use attach::{Deformed, DeformedAssets, PieceOf};
pub use poke::{Poke, Poked};
pub use rider::Rider;
pub use surfaces::{DeformedMesh, DeformedSurfaces, SurfaceHit};

pub(crate) fn plugin(app: &mut App) {
    each_deformer!(D => app.add_plugins(effect_plugin::<D>));
    shader::load(app.world_mut());
    shader::load_released(app.world_mut());
    require::<Rider, Carried>(app);
    require::<Rider, rider::Foothold>(app);
    app.register_type::<Rider>()
        .register_type::<wobble_runtime::deformers::Grip>()
        .add_plugins((
            settings_plugin::<Refinement>,
            derived_plugin::<Extended<material::Deforming>>,
            table_reader_plugin::<Extended<material::Deforming>>,
        ))
        .add_observer(poke::poke)
        .add_observer(poke::poke_on_press)
        .add_systems(
            PreUpdate,
            picking::pick.after(PickingSystems::Backend).before(PickingSystems::Hover).run_if(
                resource_exists::<RayMap>
                    .and_then(resource_exists::<Messages<PointerHits>>)
                    .and_then(resource_exists::<Messages<PointerInput>>),
            ),
        )
        .add_systems(
            Stepping,
            (
                (detail::find_viewers, bones::pose, grip::hold, grip::follow_pointer)
                    .chain()
                    .in_set(StepSystems::Touch),
                rider::ride.run_if(any_with_component::<Rider>).in_set(StepSystems::Ride),
                detail::choose.in_set(StepSystems::Upload),
            ),
        )
        .add_systems(
            PostUpdate,
            bounds::cover_motion
                .after(WobbleSystems::Step)
                .after(VisibilitySystems::CalculateBounds)
                .before(VisibilitySystems::CheckVisibility),
        );
}

/// Runs a game's own [`Deformer`] wherever it is a component. Add it after `WobblePlugin`. It applies
/// after the built-in deformers, and after any of the game's that were added before it.
pub fn deformer_plugin<D: Deformer + Component + Reflectable>(app: &mut App) {
    match app.world_mut().get_resource_mut::<Runtime>().map(|mut runtime| runtime.register::<D>()) {
        Some(Ok(_)) => shader::load(app.add_plugins(effect_plugin::<D>).world_mut()),
        Some(Err(error)) => warn!("{} is off: {error}", D::short_type_path()),
        None => warn!("{} is off; add its plugin after WobblePlugin", D::short_type_path()),
    }
}
