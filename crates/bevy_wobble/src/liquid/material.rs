//! The liquid's material: one for each shape and tier. Its look is in the table.

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, ColorWrites, Extent3d, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    TextureDimension, TextureFormat,
};
use bevy::shader::ShaderRef;
use wobble_core::Bounds;
use wobble_core::vessel::DistanceField;

use crate::materials::define;
use crate::shaders;
use crate::table::TABLE;

/// Squares along each side of a meshed top.
const GRID: u32 = 36;
/// The Z of a grid vertex's normal, which no unit normal has.
const GRID_MARK: f32 = 2.0;
/// Sorts blended liquids before all else that is blended. Glass then never parts their batches.
const DRAW_FIRST: f32 = -4096.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Tier {
    pub refracts: bool,
    pub flat: bool,
    pub meshed: bool,
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
#[bind_group_data(Tier)]
pub(super) struct LiquidMaterial {
    #[uniform(0)]
    scale: Vec4,
    #[uniform(0)]
    offset: Vec4,
    #[uniform(0)]
    range: Vec4,
    #[texture(1, dimension = "3d")]
    #[sampler(2)]
    field: Handle<Image>,
    #[texture(100, sample_type = "float", filterable = false)]
    table: Handle<Image>,
    tier: Tier,
}

impl From<&LiquidMaterial> for Tier {
    fn from(material: &LiquidMaterial) -> Self {
        material.tier
    }
}

pub(super) fn for_every_tier(
    world: &mut World,
    field: &DistanceField,
) -> Vec<(Tier, Handle<LiquidMaterial>)> {
    let dims = field.dims();
    let mut image = Image::new(
        Extent3d { width: dims.x, height: dims.y, depth_or_array_layers: dims.z },
        TextureDimension::D3,
        field.texels().as_flattened().to_vec(),
        TextureFormat::Rgba8Unorm,
        RenderAssetUsages::RENDER_WORLD,
    );
    image.sampler = ImageSampler::linear();
    let image = world.resource_mut::<Assets<Image>>().add(image);
    let scale = 1.0 / (dims.as_vec3() * field.cell());

    let mut materials = world.resource_mut::<Assets<LiquidMaterial>>();
    let tiers = [(true, false), (false, false), (false, true)]
        .into_iter()
        .flat_map(|(refracts, flat)| [false, true].map(|meshed| Tier { refracts, flat, meshed }));
    let material = |tier: Tier| LiquidMaterial {
        scale: scale.extend(field.cell()),
        offset: ((0.5 * field.cell() - field.origin()) * scale).extend(0.0),
        range: Vec2::from(DistanceField::RANGE).extend(0.0).extend(0.0),
        field: image.clone(),
        table: TABLE,
        tier,
    };
    tiers.map(|tier| (tier, materials.add(material(tier)))).collect()
}

/// `walls` after a grid, which the vertex shader lays on the surface. The grid's coordinates are in
/// its normals, and its positions are all one point, so that shadow passes draw nothing of it.
pub(super) fn with_grid(walls: &Mesh, bounds: Bounds) -> Mesh {
    let mut grid = Plane3d::new(Vec3::Y, Vec2::ONE).mesh().subdivisions(GRID - 1).build();
    let places: Vec<Vec2> =
        crate::meshes::geometry(&grid).positions.iter().map(|position| position.xz()).collect();
    grid.insert_attribute(Mesh::ATTRIBUTE_POSITION, vec![bounds.center(); places.len()]);
    grid.insert_attribute(
        Mesh::ATTRIBUTE_NORMAL,
        places.iter().map(|place| place.extend(GRID_MARK)).collect::<Vec<_>>(),
    );
    grid.remove_attribute(Mesh::ATTRIBUTE_UV_0);
    // Both have just positions and normals, so they always merge.
    let _ = grid.merge(walls);
    grid
}

impl Material for LiquidMaterial {
    fn vertex_shader() -> ShaderRef {
        shaders::LIQUID.into()
    }

    fn fragment_shader() -> ShaderRef {
        shaders::LIQUID.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        shaders::LIQUID_SHADOW.into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn alpha_mode(&self) -> AlphaMode {
        if self.tier.refracts { AlphaMode::Mask(0.5) } else { AlphaMode::Premultiplied }
    }

    fn reads_view_transmission_texture(&self) -> bool {
        self.tier.refracts
    }

    fn depth_bias(&self) -> f32 {
        if self.tier.refracts { 0.0 } else { DRAW_FIRST }
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = None;
        // Even blended liquid writes depth, which hides the far side of its own glass.
        descriptor
            .depth_stencil
            .iter_mut()
            .for_each(|depth| depth.depth_write_enabled = Some(true));
        // Refracting liquid's alpha is its coverage at the waterline, and must not reach the picture.
        let targets = descriptor
            .fragment
            .iter_mut()
            .flat_map(|fragment| fragment.targets.iter_mut().flatten());
        for target in targets.filter(|_| key.bind_group_data.refracts) {
            target.write_mask = ColorWrites::COLOR;
            descriptor.multisample.alpha_to_coverage_enabled = descriptor.multisample.count > 1;
        }
        define(descriptor, "WOBBLE_REFRACTS", key.bind_group_data.refracts);
        define(descriptor, "WOBBLE_FLAT", key.bind_group_data.flat);
        define(descriptor, "WOBBLE_MESHED", key.bind_group_data.meshed);
        Ok(())
    }
}
