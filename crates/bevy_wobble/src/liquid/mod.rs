//! Draws liquid in a vessel, and reports what it does.

mod attach;
mod floating;
mod glass;
mod glow;
mod labels;
mod material;
mod motion;
mod pouring;
mod stream;
mod stream_material;
mod tops;

use bevy::prelude::*;
use wobble_runtime::Liquid;
use wobble_runtime::liquid::ComputedLiquid;

use crate::carry::Carried;
use crate::holder::{PlacedBy, place_helpers};
use crate::materials::{Extended, derived_plugin, material_plugin, table_reader_plugin};
use crate::prop::{effect_plugin, require};
use crate::runtime::{Link, Runtime};
use crate::schedule::StepSystems;

pub(crate) use attach::LiquidAssets;
pub use floating::Floating;
pub(crate) use glass::{GlassColor, read_label_textures};
pub use pouring::{Pouring, Spilled, Splash};

pub(crate) fn plugin(app: &mut App) {
    require::<Floating, Carried>(app);
    require::<Floating, floating::Drifting>(app);
    app.init_resource::<Pouring>()
        .register_type::<Floating>()
        .add_message::<Spilled>()
        .add_observer(pouring::splash)
        .add_plugins((
            derived_plugin::<material::LiquidMaterial>,
            table_reader_plugin::<material::LiquidMaterial>,
            derived_plugin::<Extended<glass::Glass>>,
            effect_plugin::<Liquid>,
            motion::plugin,
            tops::plugin,
            material_plugin::<stream_material::StreamMaterial>,
        ))
        .add_systems(
            PostUpdate,
            (
                pouring::set_floor.in_set(StepSystems::Floor),
                (
                    floating::float::<false>.in_set(StepSystems::Float),
                    floating::float::<true>.in_set(StepSystems::FloatInCarried),
                )
                    .distributive_run_if(any_with_component::<Floating>),
                (
                    report,
                    pouring::report,
                    stream::draw,
                    place_helpers.run_if(any_with_component::<PlacedBy>),
                    glow::light.run_if(any_with_component::<glow::GlowOf>),
                )
                    .chain()
                    .in_set(StepSystems::Report),
            ),
        );
}

fn report(
    mut runtime: ResMut<Runtime>,
    mut settings: Query<&mut Liquid>,
    mut computed: Query<(&Link, &mut ComputedLiquid)>,
) {
    runtime.take_fills(|tag, fill| {
        if let Ok(mut liquid) = settings.get_mut(Entity::from_bits(tag)) {
            // This is not the game's edit, so nothing should answer it.
            let liquid = liquid.bypass_change_detection();
            (liquid.fill, liquid.litres) = (fill, None);
        }
    });
    let runtime = &*runtime;
    if runtime.any_liquid_changed() {
        computed.par_iter_mut().for_each(|(link, mut computed)| {
            if runtime.refresh_liquid(**link, computed.bypass_change_detection()) {
                computed.set_changed();
            }
        });
    }
}
