//! Draws liquid in a vessel, and reports what it does.

mod aim;
mod attach;
mod distance;
mod floating;
mod glass;
mod glow;
mod labels;
mod material;
mod messages;
mod motion;
mod pouring;
mod serving;
mod stoppers;
mod stream;
mod stream_material;
mod tops;

use bevy::prelude::*;
use wobble_runtime::liquid::ComputedLiquid;
use wobble_runtime::{Ingredients, Liquid, LiquidSource};

use crate::carry::Carried;
use crate::holder::{PlacedBy, place_helpers};
use crate::materials::{Extended, derived_plugin, material_plugin, table_reader_plugin};
use crate::prop::{effect_plugin, require, settings_plugin};
use crate::runtime::{Link, Runtime};
use crate::schedule::{BindSystems, Binding, StepSystems, Stepping};

pub use aim::{Aim, Landing};
pub(crate) use attach::LiquidAssets;
pub use floating::Floating;
pub(crate) use glass::{GlassColor, read_label_textures};
pub use messages::{Emptied, Filled, Overflowed, Poured, Spilled};
pub use pouring::{Pouring, Splash};
pub use serving::{LiquidError, Liquids};
pub(crate) use stoppers::watch_stoppers;

pub(crate) fn plugin(app: &mut App) {
    require::<Floating, Carried>(app);
    require::<Floating, floating::Drifting>(app);
    require::<LiquidSource, Link>(app);
    require::<LiquidSource, Transform>(app);
    app.init_resource::<Pouring>()
        .init_resource::<Ingredients>()
        .register_type::<Ingredients>()
        .register_type::<Floating>()
        .add_observer(pouring::splash)
        .add_plugins((
            derived_plugin::<material::LiquidMaterial>,
            table_reader_plugin::<material::LiquidMaterial>,
            derived_plugin::<Extended<glass::Glass>>,
            effect_plugin::<Liquid>,
            settings_plugin::<LiquidSource>,
            messages::plugin,
            motion::plugin,
            tops::plugin,
            distance::plugin,
            material_plugin::<stream_material::StreamMaterial>,
        ))
        .add_systems(
            Binding,
            (
                pouring::describe
                    .run_if(resource_exists_and_changed::<Ingredients>)
                    .in_set(BindSystems::Describe),
                stoppers::follow.in_set(BindSystems::WatchMeshes),
            ),
        )
        .add_systems(
            Stepping,
            (
                (pouring::set_floor, aim::ask).chain().in_set(StepSystems::Floor),
                (
                    floating::float::<false>.in_set(StepSystems::Float),
                    floating::float::<true>.in_set(StepSystems::FloatInCarried),
                )
                    .distributive_run_if(any_with_component::<Floating>),
                (
                    report,
                    pouring::report,
                    messages::send,
                    aim::report,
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
    runtime.take_updates(|tag, update| {
        if let Ok(mut liquid) = settings.get_mut(Entity::from_bits(tag)) {
            // This is not the game's edit, so nothing should answer it.
            update.apply(liquid.bypass_change_detection());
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
