//! Draws bodies that refract: vessels at full quality, and clear jellies.
//!
//! They are blended things to Bevy, which sorts and batches them. Wobble draws that phase itself,
//! and stops to copy the picture wherever a body has something new behind it.

mod backdrop;
mod bodies;
mod layers;
mod material;
mod shadow_pipelines;
mod shadows;
mod variants;
mod viewport;

use bevy::core_pipeline::core_3d::{Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::schedule::{Core3d, Core3dSystems};
use bevy::pbr::main_transmissive_pass_3d;
use bevy::prelude::*;
use bevy::render::render_phase::sort_phase_system;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};

use crate::materials::{derived_plugin, table_reader_plugin};
use crate::schedule::{StepSystems, Stepping};

pub(crate) use layers::DRAW_FIRST;
pub(crate) use material::{LensAssets, Traced, is_clear, upload};
pub(crate) use variants::Variants;
pub(crate) use viewport::set_viewport;

/// Ends when the blended things have been drawn, and are back in their phase.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlendedPass;

/// Orders the blended things, and chooses the pipelines of those that refract.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arrange;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((derived_plugin::<Traced>, table_reader_plugin::<Traced>));
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    app.add_systems(Stepping, backdrop::fit.in_set(StepSystems::Upload).after(crate::table::grow));
    app.sub_app_mut(RenderApp)
        .init_resource::<bodies::Bodies>()
        .init_resource::<layers::Layers>()
        .init_gpu_resource::<Variants>()
        .init_gpu_resource::<backdrop::Copier>()
        .init_gpu_resource::<shadows::Shadows>()
        .add_systems(ExtractSchedule, bodies::extract)
        .add_systems(
            Render,
            (
                backdrop::open_depth.in_set(RenderSystems::PrepareViews),
                (layers::arrange, shadows::plan, backdrop::queue)
                    .chain()
                    .in_set(Arrange)
                    .after(sort_phase_system::<Transparent3d>)
                    .in_set(RenderSystems::PhaseSort),
            ),
        )
        .add_systems(
            Core3d,
            (
                shadows::draw.after(main_opaque_pass_3d).before(main_transmissive_pass_3d),
                (
                    (layers::take_phase, layers::draw)
                        .chain()
                        .after(main_transmissive_pass_3d)
                        .before(main_transparent_pass_3d),
                    layers::return_phase.after(main_transparent_pass_3d),
                )
                    .in_set(BlendedPass),
            )
                .in_set(Core3dSystems::MainPass),
        );
}
