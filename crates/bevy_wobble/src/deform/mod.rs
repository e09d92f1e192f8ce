//! Wave, flag, pulse and jelly: one family, which shares a mesh, a material and a record.

mod bounds;
mod detail;
mod dress;
mod flag;
mod jelly;
mod material;
mod picking;
mod pulse;
mod recipe;
mod record;
mod rider;
mod shape;
mod step;
mod surfaces;
mod wave;
mod weights;

use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::picking::PickingSystems;
use bevy::picking::backend::PointerHits;
use bevy::picking::backend::ray::RayMap;
use bevy::prelude::*;

use crate::carry::Carried;
use crate::materials::{Extended, derived_plugin, table_reader_plugin};
use crate::plugin::StepSystems;
use crate::prop::{Shapes, watch_settings};
use crate::sight;

pub(crate) use bounds::Covers;
pub(crate) use detail::Detail;
pub use flag::{Flag, PinnedEdge, Wind};
pub use jelly::{Jelly, JellyPreset, Poke, Poked};
pub(crate) use material::MASKS;
pub use material::specialize;
pub use pulse::{Pulse, Rhythm, Shell};
pub(crate) use recipe::DeformRecipe;
pub use recipe::Refinement;
pub(crate) use record::Deformations;
pub use rider::Rider;
pub(crate) use step::Deforming;
pub use surfaces::{DeformedMesh, DeformedSurfaces, SurfaceHit};
pub use wave::Wave;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Shapes<shape::DeformShape>>()
        .init_resource::<Wind>()
        .init_resource::<bounds::Regrown>()
        .register_type::<(Wave, Flag, Pulse, Jelly, Rider, Refinement)>()
        .add_plugins((
            derived_plugin::<Extended<material::Deformer>>,
            table_reader_plugin::<Extended<material::Deformer>>,
            watch_settings::<Wave, DeformRecipe>,
            watch_settings::<Flag, DeformRecipe>,
            watch_settings::<Pulse, DeformRecipe>,
            watch_settings::<Jelly, DeformRecipe>,
            watch_settings::<Refinement, DeformRecipe>,
        ))
        .add_observer(jelly::poke)
        .add_observer(jelly::poke_on_press)
        .add_systems(
            PreUpdate,
            picking::pick.after(PickingSystems::Backend).before(PickingSystems::Hover).run_if(
                resource_exists::<RayMap>.and_then(resource_exists::<Messages<PointerHits>>),
            ),
        )
        .add_systems(
            PostUpdate,
            (
                (record::keep_past, step::advance::<Without<Carried>>, rider::ride)
                    .chain()
                    .in_set(StepSystems::Deformers),
                step::advance::<With<Carried>>.in_set(StepSystems::CarriedDeformers),
                detail::choose
                    .in_set(StepSystems::Upload)
                    .after(CameraUpdateSystems)
                    .before(VisibilitySystems::CalculateBounds),
                (bounds::refit_regrown, bounds::cover_motion)
                    .chain()
                    .after(StepSystems::Upload)
                    .after(VisibilitySystems::CalculateBounds)
                    .before(VisibilitySystems::CheckVisibility),
            ),
        )
        .add_systems(Last, record::write_revealed.after(sight::look));
}
