//! Draws small vessels with fewer triangles and leaner shaders. Those are swapped in as the frame is drawn, so that a vessel is
//! never missing while one is compiled.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::core_pipeline::core_3d::Transparent3d;
use bevy::prelude::*;
use bevy::render::render_phase::ViewSortedRenderPhases;
use bevy::render::render_resource::{
    CachedRenderPipelineId, Face, PipelineCache, RenderPipelineDescriptor,
};
use bevy::render::sync_world::{MainEntity, MainEntityHashSet};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use bevy::shader::ShaderDefVal;
use bevy::utils::Parallel;
use wobble_runtime::deform::{Viewer, is_distant};
use wobble_runtime::liquid::DISTANT_WIDTH;

use super::tops::{self, Tops};
use crate::materials::define;
use crate::runtime::Runtime;
use crate::schedule::{StepSystems, Stepping};
use crate::shaders;
use crate::traced::{Arrange, Variants};

pub(super) fn plugin(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else {
        return;
    };
    let swap = swap.after(Arrange).before(tops::swap).in_set(RenderSystems::PhaseSort);
    render_app.init_resource::<Near>().add_systems(ExtractSchedule, extract);
    render_app.add_systems(Render, swap);
    app.init_resource::<Near>().add_systems(Stepping, choose.in_set(StepSystems::Upload));
}

/// On a mesh of liquid or of glass: its vessel's width, in the mesh's own units.
#[derive(Component)]
pub(super) struct Girth(pub f32);

/// On a mesh of liquid that has two levels of detail.
#[derive(Component)]
pub(super) struct Bodies(pub Arc<Forms>);

pub(super) struct Forms {
    /// The width that the coarse one is good up to.
    pub pixels: f32,
    pub coarse: Handle<Mesh>,
    pub fine: Handle<Mesh>,
}

/// Those meshes that are too large for the lean shaders. A picture has room for only so many.
#[derive(Resource, Default)]
struct Near(MainEntityHashSet);

fn choose(
    runtime: Res<Runtime>,
    mut meshes: Query<(
        Entity,
        &Girth,
        &GlobalTransform,
        Option<&Aabb>,
        Option<(&Bodies, &mut Mesh3d)>,
    )>,
    mut found: Local<Parallel<Vec<MainEntity>>>,
    mut near: ResMut<Near>,
) {
    let viewers = runtime.viewers();
    meshes.par_iter_mut().for_each(|(entity, girth, pose, aabb, levels)| {
        let pixels = aabb.map_or(f32::MAX, |aabb| {
            let sphere = (aabb.center.into(), aabb.half_extents.length());
            girth.0 * Viewer::pixels_per_unit(viewers, &pose.affine(), sphere)
        });
        if pixels >= DISTANT_WIDTH {
            found.borrow_local_mut().push(entity.into());
        }
        if let Some((Bodies(forms), mut mesh)) = levels {
            let is_coarse = is_distant(pixels, forms.pixels, mesh.0 == forms.coarse);
            let wanted = if is_coarse { &forms.coarse } else { &forms.fine };
            if mesh.0 != *wanted {
                mesh.0 = wanted.clone();
            }
        }
    });
    near.0.clear();
    found.iter_mut().for_each(|found| near.0.extend(found.drain(..)));
}

fn extract(chosen: Extract<Res<Near>>, mut near: ResMut<Near>) {
    near.0.clone_from(&chosen.0);
}

fn has_lean_form(descriptor: &RenderPipelineDescriptor) -> bool {
    let own = [shaders::LIQUID, shaders::LIQUID_SKIN, shaders::GLASS];
    descriptor.fragment.as_ref().is_some_and(|stage| own.contains(&stage.shader))
}

fn make_lean(descriptor: &mut RenderPipelineDescriptor) {
    if descriptor.vertex.shader_defs.contains(&"WOBBLE_THICK".into()) {
        descriptor.primitive.cull_mode = Some(Face::Back);
    }
    for definition in descriptor.fragment.iter_mut().flat_map(|stage| &mut stage.shader_defs) {
        if matches!(definition, ShaderDefVal::Bool(name, _) if name.starts_with("SHADOW_FILTER_METHOD"))
        {
            *definition = "SHADOW_FILTER_METHOD_HARDWARE_2X2".into();
        }
    }
    define(descriptor, "WOBBLE_DISTANT", true);
}

/// Bevy keeps a phase's items from frame to frame, so one may have either form already.
fn swap(
    (near, tops): (Res<Near>, Res<Tops>),
    cache: Res<PipelineCache>,
    mut variants: ResMut<Variants>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut full_forms: Local<HashMap<CachedRenderPipelineId, CachedRenderPipelineId>>,
) {
    let mut forms_of = |pipeline: CachedRenderPipelineId| {
        if let Some(&full) = full_forms.get(&pipeline) {
            return Some([full, pipeline]);
        }
        cache.get_render_pipeline(pipeline)?;
        has_lean_form(cache.get_render_pipeline_descriptor(pipeline)).then_some(())?;
        let lean = variants.get(&cache, pipeline, "distant", make_lean)?;
        full_forms.insert(lean, pipeline);
        Some([pipeline, lean])
    };
    // Neighbours mostly share a pipeline.
    let mut last = (CachedRenderPipelineId::INVALID, None);
    for item in phases.values_mut().flat_map(|phase| phase.items.values_mut()) {
        if last.0 != item.pipeline {
            last = (item.pipeline, forms_of(item.pipeline));
        }
        if let Some([full, lean]) = last.1 {
            let is_near = near.0.contains(&item.entity.1) || tops.has(item.entity.1);
            item.pipeline = if is_near { full } else { lean };
        }
    }
}
