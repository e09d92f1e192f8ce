//! Liquid in a vessel.

mod computed;
mod dress;
mod floating;
mod glass;
mod material;
mod pour;
mod presets;
mod record;
mod settings;
mod shape;
mod stand_in;
mod step;
mod stream;

use bevy::prelude::*;

use crate::carry::Carried;
use crate::materials::{Extended, derived_plugin, table_reader_plugin};
use crate::plugin::StepSystems;
use crate::prop::{Shapes, watch_settings};
use crate::{WobbleGravity, sight};

pub use computed::ComputedLiquid;
pub use floating::Floating;
pub use pour::{Pouring, Spilled};
pub use presets::LiquidPreset;
pub use settings::{Cavity, Layer, Liquid, Quality, Surface, VesselLook};
pub(crate) use shape::LiquidRecipe;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Shapes<shape::LiquidShape>>()
        .init_resource::<Pouring>()
        .init_resource::<pour::Unsettled>()
        .register_type::<Liquid>()
        .register_type::<Floating>()
        .add_message::<Spilled>()
        .add_plugins((
            derived_plugin::<material::LiquidMaterial>,
            table_reader_plugin::<material::LiquidMaterial>,
            derived_plugin::<Extended<glass::Glass>>,
            watch_settings::<Liquid, LiquidRecipe>,
        ))
        .add_systems(
            PostUpdate,
            (
                (
                    step::wake_all.run_if(resource_changed::<WobbleGravity>),
                    step::slosh::<Without<Carried>>,
                    pour::pour,
                    step::settle,
                    stream::draw,
                    floating::float,
                )
                    .chain()
                    .in_set(StepSystems::Liquids),
                step::slosh::<With<Carried>>.in_set(StepSystems::CarriedLiquids),
            ),
        )
        .add_systems(Last, step::write_revealed.after(sight::look));
}
