//! Cheap liquid's material: one for each shape and tier, and for each glass that it also draws. Its
//! look is in the table.

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::math::Affine3A;
use bevy::mesh::{MeshVertexBufferLayoutRef, UvChannel};
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey, MeshPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Extent3d, Face, FrontFace, RenderPipelineDescriptor, ShaderType,
    SpecializedMeshPipelineError, TextureDimension, TextureFormat,
};
use bevy::shader::ShaderRef;
use wobble_runtime::liquid::{CavityField, Tier};

use super::glass::Glass;
use crate::materials::{Derived, define};
use crate::shaders;
use crate::table::TABLE;
use crate::traced::DRAW_FIRST;

/// As in `cavity.wgsl`.
#[derive(Clone, Default, PartialEq, ShaderType)]
struct CavityMap {
    scale: Vec4,
    offset: Vec4,
    range: Vec4,
    vessel_from_mesh: Mat3,
    origin_in_mesh: Vec3,
}

/// As in `liquid_skin.wgsl`.
#[derive(Clone, Default, ShaderType)]
struct Glaze {
    color: Vec4,
    usual: Vec4,
    uv_transform: Mat3,
    uv_set: f32,
}

#[derive(Asset, AsBindGroup, TypePath, Clone, Default)]
#[bind_group_data(Tier)]
pub(super) struct LiquidMaterial {
    #[uniform(0)]
    map: CavityMap,
    #[texture(1, dimension = "3d")]
    #[sampler(2)]
    field: Handle<Image>,
    #[uniform(3)]
    glaze: Glaze,
    #[texture(4)]
    #[sampler(5)]
    glass_texture: Option<Handle<Image>>,
    #[texture(100, sample_type = "float", filterable = false)]
    table: Handle<Image>,
    tier: Tier,
}

impl LiquidMaterial {
    pub fn new(world: &mut World, field: CavityField) -> Self {
        let dims = field.size;
        let mut image = Image::new(
            Extent3d { width: dims.x, height: dims.y, depth_or_array_layers: dims.z },
            TextureDimension::D3,
            field.texels.as_flattened().to_vec(),
            TextureFormat::Rgba8Unorm,
            RenderAssetUsages::RENDER_WORLD,
        );
        image.sampler = ImageSampler::linear();
        let map = CavityMap {
            scale: field.scale.extend(field.cell),
            offset: field.offset.extend(0.0),
            range: Vec2::from(field.range).extend(0.0).extend(0.0),
            ..default()
        };
        let field = world.resource_mut::<Assets<Image>>().add(image);
        Self { map, field, table: TABLE, ..default() }
    }

    pub fn in_tier(&self, tier: Tier) -> Self {
        Self { tier, ..self.clone() }
    }

    /// For a mesh of the vessel's skin, with the glass that it shows, if any.
    pub fn on_skin(mut self, vessel_from_mesh: Affine3A, glass: Option<&Glass>) -> Self {
        self.map.vessel_from_mesh = vessel_from_mesh.matrix3.into();
        self.map.origin_in_mesh = vessel_from_mesh.inverse().translation.into();
        self.glaze.color.w = f32::from(glass.is_some());
        self.glaze.usual = glass.map_or(Vec4::ZERO, Glass::usual);
        self
    }
}

impl Derived for LiquidMaterial {
    fn follow(&mut self, source: &StandardMaterial) {
        self.glaze.color = source.base_color.to_linear().to_vec4().with_w(self.glaze.color.w);
        self.glaze.uv_transform = source.uv_transform.into();
        self.glaze.uv_set = f32::from(source.base_color_channel == UvChannel::Uv1);
        self.glass_texture = source.base_color_texture.clone();
    }

    fn is_like(&self, other: &Self) -> bool {
        (&self.field, &self.map, self.tier) == (&other.field, &other.map, other.tier)
            && (self.glaze.color.w, self.glaze.usual) == (other.glaze.color.w, other.glaze.usual)
    }
}

impl From<&LiquidMaterial> for Tier {
    fn from(material: &LiquidMaterial) -> Self {
        material.tier
    }
}

impl Material for LiquidMaterial {
    fn vertex_shader() -> ShaderRef {
        shaders::LIQUID.into()
    }

    fn fragment_shader() -> ShaderRef {
        shaders::LIQUID.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        shaders::LIQUID_SHADOW.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        shaders::LIQUID_SHADOW.into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Premultiplied
    }

    fn depth_bias(&self) -> f32 {
        if self.tier.on_skin { 0.0 } else { DRAW_FIRST }
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let is_shadow = descriptor.vertex.shader != shaders::LIQUID;
        descriptor.primitive.cull_mode = None;
        // A mirror's camera sees every triangle wound the other way.
        if key.mesh_key.contains(MeshPipelineKey::INVERT_CULLING) {
            descriptor.primitive.front_face = FrontFace::Cw;
        }
        if key.bind_group_data.on_skin && !is_shadow {
            descriptor.primitive.cull_mode = Some(Face::Back);
            descriptor.vertex.shader = shaders::LIQUID_SKIN;
            descriptor.fragment.iter_mut().for_each(|stage| stage.shader = shaders::LIQUID_SKIN);
            return Ok(());
        }
        // Even blended liquid writes depth, which hides the far side of its own glass.
        descriptor
            .depth_stencil
            .iter_mut()
            .for_each(|depth| depth.depth_write_enabled = Some(true));
        define(descriptor, "WOBBLE_FLAT", key.bind_group_data.flat);
        define(descriptor, "WOBBLE_MESHED", key.bind_group_data.meshed);
        Ok(())
    }
}
