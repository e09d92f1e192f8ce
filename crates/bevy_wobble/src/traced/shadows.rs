//! Coloured shadows and caustics. After the opaque pass, each beam's rays are followed, gathered where
//! they land, and multiplied into the picture, so they fall on any material.

use std::collections::HashMap;

use bevy::camera::visibility::RenderLayers;
use bevy::pbr::{
    ExtractedDirectionalLight, ExtractedPointLight, MaterialBindGroupAllocators, MeshPipeline,
    MeshViewBindGroup, PreparedMaterial, ViewKeyCache,
};
use bevy::prelude::*;
use bevy::render::erased_render_asset::ErasedRenderAssets;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    BindGroup, BindGroupEntries, BufferInitDescriptor, BufferUsages, CachedRenderPipelineId,
    PipelineCache, RenderPassDescriptor, StoreOp,
};
use bevy::render::renderer::{RenderContext, RenderDevice, ViewQuery};
use bevy::render::texture::GpuImage;
use bevy::render::view::{ExtractedView, RetainedViewEntity, ViewDepthTexture, ViewTarget};
use wobble_runtime::optics::{Beam, Lamp};

use super::Traced;
use super::backdrop::{self, Copier, cleared};
use super::bodies::Bodies;
use super::set_viewport;
use super::shadow_pipelines::{Pipelines, Stage};

// `beams.wgsl` has the same number.
const _: () = assert!(Beam::TEXELS == 9);

#[derive(Resource, Default)]
pub(super) struct Shadows {
    /// Made when the first shadow falls.
    pipelines: Option<Pipelines>,
    views: HashMap<RetainedViewEntity, Plan>,
}

/// One view's beams, each with its body's material and the pipeline that follows its rays.
struct Plan {
    beams: Vec<(Beam, AssetId<Traced>, CachedRenderPipelineId)>,
    shading: CachedRenderPipelineId,
}

pub(super) fn plan(
    (bodies, copier): (Res<Bodies>, Res<Copier>),
    views: Query<(&ExtractedView, Option<&RenderLayers>), With<Camera3d>>,
    suns: Query<&ExtractedDirectionalLight>,
    bulbs: Query<&ExtractedPointLight>,
    (device, cache): (Res<RenderDevice>, Res<PipelineCache>),
    (meshes, keys): (Res<MeshPipeline>, Res<ViewKeyCache>),
    mut shadows: ResMut<Shadows>,
) {
    let Shadows { pipelines, views: plans } = &mut *shadows;
    plans.clear();
    if bodies.is_empty() || !copier.has_depth {
        return;
    }
    let suns = suns.iter().filter(|sun| sun.shadow_maps_enabled).map(|sun| Lamp::Distant {
        toward: sun.transform.back().into(),
        illuminance: sun.illuminance * sun.color.luminance(),
    });
    let bulbs = bulbs.iter().filter(|bulb| bulb.shadow_maps_enabled).map(|bulb| Lamp::Near {
        position: bulb.transform.translation(),
        intensity: bulb.intensity * bulb.color.luminance(),
        range: bulb.range,
    });
    let lamps: Vec<Lamp> = suns.chain(bulbs).collect();
    for (view, layers) in views.iter().filter(|_| !lamps.is_empty()) {
        let is_seen = |own: &RenderLayers| own.intersects(layers.unwrap_or_default());
        let mut casting: Vec<_> =
            bodies.values().filter(|body| body.shades.as_ref().is_some_and(is_seen)).collect();
        // Where shadows overlap, their order decides the rounding.
        casting.sort_by_key(|body| body.caster.pose.translation.to_array().map(f32::to_bits));
        let casters: Vec<_> = casting.iter().map(|body| body.caster).collect();
        let (view_from_world, pixels) =
            (view.world_from_view.affine().inverse(), view.viewport.zw().as_vec2());
        let beams = Beam::plan(&casters, &lamps, &view_from_world, &view.clip_from_view, pixels);
        let Some(&key) = keys.get(&view.retained_view_entity).filter(|_| !beams.is_empty()) else {
            continue;
        };
        let pipelines = pipelines.get_or_insert_with(|| Pipelines::new(&device, &cache));
        let with_rays = |beam: Beam| {
            let body = casting[beam.caster];
            (beam, body.material, pipelines.rays(&cache, body.variant))
        };
        let beams = beams.into_iter().map(with_rays).collect();
        if let Some(shading) = pipelines.shading(&cache, &meshes, key) {
            plans.insert(view.retained_view_entity, Plan { beams, shading });
        }
    }
}

pub(super) fn draw(world: &World, view: ViewQuery<&ExtractedView>, mut context: RenderContext) {
    let (entity, shadows) = (view.entity(), world.resource::<Shadows>());
    if let Some((plan, pipelines)) =
        shadows.views.get(&view.into_inner().retained_view_entity).zip(shadows.pipelines.as_ref())
    {
        draw_beams(world, entity, plan, pipelines, &mut context);
    }
}

fn bind_group_of(world: &World, material: AssetId<Traced>) -> Option<&BindGroup> {
    let group =
        world.resource::<ErasedRenderAssets<PreparedMaterial>>().get(material)?.binding.group;
    world
        .resource::<MaterialBindGroupAllocators>()
        .get(&std::any::TypeId::of::<Traced>())?
        .get(group)?
        .bind_group()
}

/// `None` if something is not ready.
fn draw_beams(
    world: &World,
    view: Entity,
    plan: &Plan,
    own: &Pipelines,
    context: &mut RenderContext,
) -> Option<()> {
    let (cache, device) = (world.resource::<PipelineCache>(), world.resource::<RenderDevice>());
    let (splats, shading) =
        (cache.get_render_pipeline(own.splats)?, cache.get_render_pipeline(plan.shading)?);
    let depth = &world.resource::<RenderAssets<GpuImage>>().get(&backdrop::DEPTH)?.texture_view;
    let (target, lights) = (world.get::<ViewTarget>(view)?, world.get::<MeshViewBindGroup>(view)?);
    backdrop::copy(world, view, context)?;

    let texels: Vec<Vec4> = plan.beams.iter().flat_map(|(beam, ..)| beam.texels()).collect();
    let buffer = device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("wobble_beams"),
        contents: bytemuck::cast_slice(&texels),
        usage: BufferUsages::STORAGE,
    });
    let bind = |stage: Stage| {
        let entries = BindGroupEntries::sequential((
            buffer.as_entire_binding(),
            &own.sampler,
            &own.fates,
            &own.colors,
            &own.tints,
            &own.landed,
            depth,
        ));
        device.create_bind_group(
            "wobble_beams",
            &cache.get_bind_group_layout(&stage.layout()),
            &entries[..stage as usize],
        )
    };
    let groups = [Stage::Rays, Stage::Splats, Stage::Shading].map(bind);

    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("wobble_rays"),
        color_attachments: &[cleared(&own.fates), cleared(&own.colors), cleared(&own.tints)],
        ..default()
    });
    let mut first = 0;
    for alike in plan.beams.chunk_by(|a, b| a.1 == b.1) {
        let ((_, material, rays), beams) = (alike[0], first..first + alike.len() as u32);
        first = beams.end;
        if let Some((rays, material)) =
            cache.get_render_pipeline(rays).zip(bind_group_of(world, material))
        {
            pass.set_render_pipeline(rays);
            pass.set_bind_group(0, &groups[0], &[]);
            pass.set_bind_group(1, material, &[]);
            pass.draw(0..4, beams);
        }
    }
    drop(pass);

    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("wobble_splats"),
        color_attachments: &[cleared(&own.landed)],
        ..default()
    });
    pass.set_render_pipeline(splats);
    pass.set_bind_group(0, &groups[1], &[]);
    let mut first = 0;
    for alike in plan.beams.chunk_by(|a, b| a.0.side() == b.0.side()) {
        pass.draw(0..3 * alike[0].0.side().pow(2), first..first + alike.len() as u32);
        first += alike.len() as u32;
    }
    drop(pass);

    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("wobble_shadows"),
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(
            world.get::<ViewDepthTexture>(view)?.get_attachment(StoreOp::Store),
        ),
        ..default()
    });
    set_viewport(world, view, &mut pass);
    pass.set_render_pipeline(shading);
    pass.set_bind_group(0, &lights.main, &lights.main_offsets);
    pass.set_bind_group(1, &lights.binding_array, &[]);
    pass.set_bind_group(2, &groups[2], &[]);
    pass.draw(0..14, 0..plan.beams.len() as u32);
    Some(())
}
