//! The copy of the picture, and of its depth, that refracting bodies read. Views take turns with it.

use std::collections::HashMap;

use bevy::asset::{RenderAssetUsages, uuid_handle};
use bevy::core_pipeline::FullscreenShader;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::binding_types::{
    texture_2d, texture_depth_2d, texture_depth_2d_multisampled,
};
use bevy::render::render_resource::{
    BindGroupEntries, BindGroupLayoutDescriptor, BindGroupLayoutEntries, CachedRenderPipelineId,
    Extent3d, FragmentState, Operations, PipelineCache, RenderPassColorAttachment,
    RenderPassDescriptor, RenderPipelineDescriptor, ShaderStages, TextureDimension, TextureFormat,
    TextureSampleType, TextureUsages, TextureView,
};
use bevy::render::renderer::{RenderAdapterInfo, RenderContext, RenderDevice};
use bevy::render::settings::Backends;
use bevy::render::texture::GpuImage;
use bevy::render::view::{ViewDepthTexture, ViewTarget};

use super::Traced;
use super::bodies::Bodies;
use crate::materials::define;
use crate::shaders;

pub(super) const COLOR: Handle<Image> = uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c3b1");
pub(super) const DEPTH: Handle<Image> = uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c3b2");
const FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba16Float, TextureFormat::R32Float];

/// Whether shaders can read the depth buffer, and storage buffers. Under WebGL2 they cannot.
pub(super) fn has_depth(world: &World) -> bool {
    let device =
        world.get_resource::<RenderDevice>().zip(world.get_resource::<RenderAdapterInfo>());
    device.is_some_and(|(device, adapter)| {
        device.limits().max_storage_buffers_per_shader_stage > 0
            && Backends::from(adapter.backend) != Backends::GL
    })
}

/// Makes the textures as large as the largest picture, for as long as anything refracts.
pub(super) fn fit(
    cameras: Query<&Camera, With<Camera3d>>,
    mut images: ResMut<Assets<Image>>,
    mut materials: ResMut<Assets<Traced>>,
) {
    let pictures =
        cameras.iter().filter(|_| !materials.is_empty()).filter_map(Camera::physical_target_size);
    let size = pictures.fold(UVec2::ONE, UVec2::max);
    if images.get(&COLOR).is_some_and(|image| image.size() == size) {
        return;
    }
    for (handle, format) in [COLOR, DEPTH].iter().zip(FORMATS) {
        let size = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
        let mut image =
            Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::all());
        image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
        // Inserting fails only for a stale index, and these are UUIDs.
        let _ = images.insert(handle, image);
    }
    // Marks them as changed, so that they bind the new textures.
    materials.iter_mut().for_each(drop);
}

/// The pipeline that copies, for pictures without and with multisampling.
#[derive(Resource)]
pub(super) struct Copier {
    pub has_depth: bool,
    pipelines: HashMap<bool, (BindGroupLayoutDescriptor, CachedRenderPipelineId)>,
}

impl FromWorld for Copier {
    fn from_world(world: &mut World) -> Self {
        Self { has_depth: has_depth(world), pipelines: HashMap::new() }
    }
}

pub(super) fn open_depth(
    copier: Res<Copier>,
    bodies: Res<Bodies>,
    mut cameras: Query<&mut Camera3d>,
) {
    for mut camera in cameras.iter_mut().filter(|_| copier.has_depth && !bodies.is_empty()) {
        let usages = TextureUsages::from(camera.depth_texture_usages);
        camera.depth_texture_usages = (usages | TextureUsages::TEXTURE_BINDING).into();
    }
}

pub(super) fn queue(
    mut copier: ResMut<Copier>,
    bodies: Res<Bodies>,
    views: Query<&Msaa, With<Camera3d>>,
    fullscreen: Res<FullscreenShader>,
    cache: Res<PipelineCache>,
) {
    let has_depth = copier.has_depth;
    for is_multisampled in
        views.iter().filter(|_| !bodies.is_empty()).map(|msaa| msaa.samples() > 1)
    {
        copier.pipelines.entry(is_multisampled).or_insert_with(|| {
            let color = texture_2d(TextureSampleType::Float { filterable: false });
            let depth =
                if is_multisampled { texture_depth_2d_multisampled() } else { texture_depth_2d() };
            let entries =
                BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, (color, depth));
            let count = 1 + usize::from(has_depth);
            let layout = BindGroupLayoutDescriptor::new("wobble_copy", &entries[..count]);
            let targets = FORMATS[..count].iter().map(|&format| Some(format.into())).collect();
            let mut descriptor = RenderPipelineDescriptor {
                label: Some("wobble_copy".into()),
                layout: vec![layout.clone()],
                vertex: fullscreen.to_vertex_state(),
                fragment: Some(FragmentState { shader: shaders::COPY, targets, ..default() }),
                ..default()
            };
            define(&mut descriptor, "DEPTH", has_depth);
            define(&mut descriptor, "MULTISAMPLED", has_depth && is_multisampled);
            (layout, cache.queue_render_pipeline(descriptor))
        });
    }
}

/// A target that starts out black.
pub(super) fn cleared(view: &TextureView) -> Option<RenderPassColorAttachment<'_>> {
    Some(RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Operations::default(),
    })
}

/// Copies what a view has drawn so far. `None` if something is not ready.
pub(super) fn copy(world: &World, view: Entity, context: &mut RenderContext) -> Option<()> {
    let (target, depth) = (world.get::<ViewTarget>(view)?, world.get::<ViewDepthTexture>(view)?);
    let (copier, cache) = (world.resource::<Copier>(), world.resource::<PipelineCache>());
    let (layout, pipeline) = copier.pipelines.get(&(depth.texture.sample_count() > 1))?;
    let pipeline = cache.get_render_pipeline(*pipeline)?;
    let images = world.resource::<RenderAssets<GpuImage>>();
    let copies = [images.get(&COLOR)?, images.get(&DEPTH)?];

    let count = 1 + usize::from(copier.has_depth);
    let sources = BindGroupEntries::sequential((target.main_texture_view(), depth.view()));
    let sources = context.render_device().create_bind_group(
        "wobble_copy",
        &cache.get_bind_group_layout(layout),
        &sources[..count],
    );
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("wobble_copy"),
        color_attachments: &copies.map(|copy| cleared(&copy.texture_view))[..count],
        ..default()
    });
    let (own, theirs) = (&copies[0].texture, &depth.texture);
    pass.set_scissor_rect(0, 0, own.width().min(theirs.width()), own.height().min(theirs.height()));
    pass.set_render_pipeline(pipeline);
    pass.set_bind_group(0, &sources, &[]);
    pass.draw(0..3, 0..1);
    Some(())
}
