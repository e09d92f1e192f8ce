//! Gives liquid motion vectors. Bevy's prepass leaves out what is blended, so its batches are drawn
//! once more, into the prepass's textures, for what reads those after the main pass.

use std::any::TypeId;

use bevy::core_pipeline::core_3d::Transparent3d;
use bevy::core_pipeline::prepass::{
    MOTION_VECTOR_PREPASS_FORMAT, MotionVectorPrepass, ViewPrepassTextures,
};
use bevy::core_pipeline::schedule::{Core3d, Core3dSystems};
use bevy::pbr::{DrawPrepass, PrepassPipeline, RenderMaterialInstances};
use bevy::prelude::*;
use bevy::render::render_phase::{AddRenderCommand, DrawFunctions, ViewSortedRenderPhases};
use bevy::render::render_resource::{
    LoadOp, Operations, PipelineCache, RenderPassDepthStencilAttachment, RenderPassDescriptor,
    RenderPipelineDescriptor, StoreOp,
};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture};
use bevy::render::{Render, RenderApp, RenderSystems};

use super::material::LiquidMaterial;
use crate::shaders;
use crate::traced::{BlendedPass, Traced, Variants, set_viewport};

pub(super) fn plugin(app: &mut App) {
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app
            .init_resource::<Batches>()
            .add_render_command::<Transparent3d, DrawPrepass>()
            .add_systems(Render, gather.in_set(RenderSystems::PrepareBindGroups))
            .add_systems(Core3d, draw.after(BlendedPass).in_set(Core3dSystems::MainPass));
    }
}

/// The first item of each batch of liquid, with its view, and with the pipeline that draws its motion.
#[derive(Resource, Default)]
struct Batches(Vec<(Entity, Transparent3d)>);

fn gather(
    views: Query<(Entity, &ExtractedView), With<MotionVectorPrepass>>,
    phases: Res<ViewSortedRenderPhases<Transparent3d>>,
    materials: Res<RenderMaterialInstances>,
    (cache, prepass): (Res<PipelineCache>, Res<PrepassPipeline>),
    mut variants: ResMut<Variants>,
    mut batches: ResMut<Batches>,
) {
    batches.0.clear();
    let change = |descriptor: &mut RenderPipelineDescriptor| {
        descriptor.layout[0] = prepass.view_layout_motion_vectors.clone();
        descriptor.layout[1] = prepass.empty_layout.clone();
        descriptor.primitive.cull_mode = None;
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.depth_write_enabled = Some(true);
            // It may be tested against its own depth, as another shader rounded that.
            (depth.bias.constant, depth.bias.slope_scale) = (16, 0.5);
        }
        descriptor.vertex.shader = shaders::LIQUID_MOTION;
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader = shaders::LIQUID_MOTION;
            fragment.targets = vec![Some(MOTION_VECTOR_PREPASS_FORMAT.into())];
        }
    };
    let is_liquid = |item: &Transparent3d| {
        let kind =
            materials.instances.get(&item.entity.1).map(|material| material.asset_id.type_id());
        [TypeId::of::<LiquidMaterial>(), TypeId::of::<Traced>()].map(Some).contains(&kind)
            && cache.get_render_pipeline(item.pipeline).is_some()
            // Unlike a jelly, which is refracted by the same material.
            && cache.get_render_pipeline_descriptor(item.pipeline).vertex.shader != shaders::DEFORM_VERTEX
    };
    for (entity, view) in &views {
        let mut index = 0;
        while let Some((_, item)) =
            phases.get(&view.retained_view_entity).and_then(|phase| phase.items.get_index(index))
        {
            index += item.batch_range.len().max(1);
            if is_liquid(item)
                && let Some(pipeline) = variants.get(&cache, item.pipeline, "motion", change)
            {
                let (batch_range, extra_index) =
                    (item.batch_range.clone(), item.extra_index.clone());
                batches
                    .0
                    .push((entity, Transparent3d { pipeline, batch_range, extra_index, ..*item }));
            }
        }
    }
}

fn draw(
    world: &World,
    view: ViewQuery<(&ViewPrepassTextures, &ViewDepthTexture)>,
    (batches, functions): (Res<Batches>, Res<DrawFunctions<Transparent3d>>),
    mut context: RenderContext,
) {
    let entity = view.entity();
    let (textures, main_depth) = view.into_inner();
    let mut own = batches.0.iter().filter(|(view, _)| *view == entity).peekable();
    let Some(motion) = textures.motion_vectors.as_ref().filter(|_| own.peek().is_some()) else {
        return;
    };
    // The prepass's depth is better, as it lacks the liquid itself.
    let depth = textures.depth_view().unwrap_or(main_depth.view());
    let depth_ops = Some(Operations { load: LoadOp::Load, store: StoreOp::Store });
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("wobble_motion"),
        color_attachments: &[Some(motion.get_attachment())],
        depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops,
            stencil_ops: None,
        }),
        ..default()
    });
    set_viewport(world, entity, &mut pass);
    let mut functions = functions.write();
    functions.prepare(world);
    let id = functions.id::<DrawPrepass>();
    for (_, item) in own {
        if let Some(Err(error)) =
            functions.get_mut(id).map(|function| function.draw(world, &mut pass, entity, item))
        {
            warn_once!("Liquid's motion vectors could not be drawn: {error}");
        }
    }
}
