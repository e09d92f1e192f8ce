//! The textures and pipelines of the three passes that make a shadow.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::mesh::{MeshVertexBufferLayout, MeshVertexBufferLayoutRef};
use bevy::pbr::{MeshPipeline, MeshPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::binding_types::{
    sampler, storage_buffer_read_only_sized, texture_2d,
};
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::shader::ShaderDefVal;
use wobble_runtime::optics::Beam;

use super::material::{Traced, Variant};
use crate::materials::define;
use crate::shaders;

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// A pass, as the number of the bindings in `beams.wgsl` that it reads. It draws to the next.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Rays = 1,
    Splats = 4,
    Shading = 7,
}

impl Stage {
    pub fn layout(self) -> BindGroupLayoutDescriptor {
        let texture = |filterable| texture_2d(TextureSampleType::Float { filterable });
        let (beams, linear) =
            (storage_buffer_read_only_sized(false, None), sampler(SamplerBindingType::Filtering));
        let entries = (
            beams,
            linear,
            texture(true),
            texture(true),
            texture(true),
            texture(true),
            texture(false),
        );
        let entries = BindGroupLayoutEntries::sequential(ShaderStages::VERTEX_FRAGMENT, entries);
        BindGroupLayoutDescriptor::new("wobble_beams", &entries[..self as usize])
    }

    /// Makes `descriptor` run `shader`, with this stage's bindings after those that it has.
    fn run(
        self,
        shader: Handle<Shader>,
        mut descriptor: RenderPipelineDescriptor,
    ) -> RenderPipelineDescriptor {
        let group = descriptor.layout.len() as u32;
        define(&mut descriptor, ShaderDefVal::UInt("BEAM_BIND_GROUP".into(), group), true);
        define(&mut descriptor, ShaderDefVal::UInt("ATLAS".into(), Beam::ATLAS), true);
        descriptor.label = Some("wobble_beams".into());
        descriptor.layout.push(self.layout());
        descriptor.fragment.iter_mut().for_each(|fragment| fragment.shader = shader.clone());
        descriptor.vertex.shader = shader;
        descriptor
    }
}

pub(super) struct Pipelines {
    pub sampler: Sampler,
    /// A texel for each ray.
    pub fates: TextureView,
    pub colors: TextureView,
    pub tints: TextureView,
    /// Their light, where they land.
    pub landed: TextureView,
    pub splats: CachedRenderPipelineId,
    material: BindGroupLayoutDescriptor,
    rays: HashMap<Variant, CachedRenderPipelineId>,
    shading: HashMap<MeshPipelineKey, CachedRenderPipelineId>,
}

fn drawing_to(
    targets: Vec<Option<ColorTargetState>>,
    topology: PrimitiveTopology,
) -> RenderPipelineDescriptor {
    RenderPipelineDescriptor {
        fragment: Some(FragmentState { targets, ..default() }),
        primitive: PrimitiveState { topology, ..default() },
        ..default()
    }
}

/// Adds the two colours, each times its factor, and leaves the alpha that was there.
fn blend(src_factor: BlendFactor, dst_factor: BlendFactor) -> Option<BlendState> {
    let color = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
    Some(BlendState {
        color,
        alpha: BlendComponent {
            src_factor: BlendFactor::Zero,
            dst_factor: BlendFactor::One,
            ..color
        },
    })
}

impl Pipelines {
    pub fn new(device: &RenderDevice, cache: &PipelineCache) -> Self {
        let texture = |side: u32| {
            let descriptor = TextureDescriptor {
                label: Some("wobble_beams"),
                size: Extent3d { width: side, height: side, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: TextureDimension::D2,
                format: FORMAT,
                usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            device.create_texture(&descriptor).create_view(&default())
        };
        let summed =
            ColorTargetState { blend: blend(BlendFactor::One, BlendFactor::One), ..FORMAT.into() };
        let splats = Stage::Splats.run(
            shaders::BEAM_SPLATS,
            drawing_to(vec![Some(summed)], PrimitiveTopology::TriangleList),
        );
        let linear = SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..default()
        };
        Self {
            sampler: device.create_sampler(&linear),
            fates: texture(Beam::ATLAS),
            colors: texture(Beam::ATLAS),
            tints: texture(Beam::ATLAS),
            landed: texture(2 * Beam::ATLAS),
            splats: cache.queue_render_pipeline(splats),
            material: Traced::bind_group_layout_descriptor(device),
            rays: HashMap::new(),
            shading: HashMap::new(),
        }
    }

    pub fn rays(&mut self, cache: &PipelineCache, variant: Variant) -> CachedRenderPipelineId {
        *self.rays.entry(variant.shape()).or_insert_with(|| {
            let targets =
                drawing_to(vec![Some(FORMAT.into()); 3], PrimitiveTopology::TriangleStrip);
            let mut descriptor = Stage::Rays.run(shaders::BEAM_RAYS, targets);
            descriptor.layout.push(self.material.clone());
            let group = ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), 1);
            variant
                .shape()
                .definitions()
                .chain([group])
                .for_each(|definition| define(&mut descriptor, definition, true));
            cache.queue_render_pipeline(descriptor)
        })
    }

    /// It is lit as a mesh in that view is, so it starts from a mesh's pipeline.
    pub fn shading(
        &mut self,
        cache: &PipelineCache,
        meshes: &MeshPipeline,
        key: MeshPipelineKey,
    ) -> Option<CachedRenderPipelineId> {
        if let Some(&known) = self.shading.get(&key) {
            return Some(known);
        }
        let no_vertices =
            MeshVertexBufferLayoutRef(Arc::new(MeshVertexBufferLayout::new(Vec::new(), default())));
        let mut descriptor = meshes.specialize(key, &no_vertices).ok()?;
        descriptor.layout.truncate(2);
        descriptor.vertex.buffers.clear();
        descriptor
            .depth_stencil
            .iter_mut()
            .for_each(|depth| depth.depth_write_enabled = Some(false));
        let cull_mode = Some(if key.contains(MeshPipelineKey::INVERT_CULLING) {
            Face::Front
        } else {
            Face::Back
        });
        descriptor.primitive =
            PrimitiveState { topology: PrimitiveTopology::TriangleStrip, cull_mode, ..default() };
        for target in descriptor
            .fragment
            .iter_mut()
            .flat_map(|fragment| fragment.targets.iter_mut().flatten())
        {
            target.blend = blend(BlendFactor::Dst, BlendFactor::Src);
        }
        let id = cache.queue_render_pipeline(Stage::Shading.run(shaders::BEAM_SHADOW, descriptor));
        self.shading.insert(key, id);
        Some(id)
    }
}
