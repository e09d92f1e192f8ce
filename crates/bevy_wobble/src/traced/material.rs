//! The material of a refracting body: one for each shape and each material that it stands for.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::{MeshVertexBufferLayoutRef, UvChannel};
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey, MeshPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Extent3d, FrontFace, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    TextureDimension, TextureFormat,
};
use bevy::render::renderer::RenderAdapterInfo;
use bevy::render::settings::Backends;
use bevy::shader::{ShaderDefVal, ShaderRef};
use wobble_runtime::liquid::Tier;
use wobble_runtime::optics::{GlassLook, Lens, Picture, Surfacing};

use super::backdrop::{self, has_depth};
use crate::materials::{Derived, define};
use crate::table::TABLE;
use crate::{attributes, shaders};

// `lens.wgsl` has the same number.
const _: () = assert!(Lens::TEXELS == 10);

/// What copies of one refracting shape share.
#[derive(Clone)]
pub(crate) struct LensAssets {
    pub lens: Lens,
    walls: Handle<Image>,
}

impl LensAssets {
    pub fn new(world: &mut World, lens: Lens, walls: Picture) -> Self {
        Self { lens, walls: upload(world, walls, TextureFormat::Rgba16Float) }
    }
}

/// A texture that is sampled linearly, and repeats across.
pub(crate) fn upload(world: &mut World, picture: Picture, format: TextureFormat) -> Handle<Image> {
    let size = Extent3d { width: picture.size.x, height: picture.size.y, depth_or_array_layers: 1 };
    let mut image = Image::new(
        size,
        TextureDimension::D2,
        picture.bytes,
        format,
        RenderAssetUsages::RENDER_WORLD,
    );
    let sampler = ImageSamplerDescriptor {
        address_mode_u: ImageAddressMode::Repeat,
        ..ImageSamplerDescriptor::linear()
    };
    image.sampler = ImageSampler::Descriptor(sampler);
    world.resource_mut::<Assets<Image>>().add(image)
}

/// Which shader a body needs. The runtime's WGSL says what most of these mean.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    turned: bool,
    glazed: bool,
    pub hollow: bool,
    lined: bool,
    labelled: bool,
    frosted: bool,
    has_depth: bool,
    meshed: bool,
    /// Whether a pixel may have more than one ray.
    smoothed: bool,
    /// Whether its shape at rest is near enough to its real one to throw a caustic.
    pub caustic: bool,
}

impl Variant {
    /// With only what decides a ray's way through the body.
    pub fn shape(self) -> Self {
        Self { turned: self.turned, glazed: self.glazed, hollow: self.hollow, ..default() }
    }

    pub fn definitions(self) -> impl Iterator<Item = ShaderDefVal> {
        let switches = [
            ("TRACED", true),
            ("TURNED", self.turned),
            ("GLAZED", self.glazed),
            ("HOLLOW", self.hollow),
            ("LINED", self.lined),
            ("LABELLED", self.labelled),
            ("FROSTED", self.frosted),
            ("HAS_DEPTH", self.has_depth),
            ("CAUSTIC", self.caustic),
        ];
        switches
            .into_iter()
            .map(|(name, is_on)| ShaderDefVal::Bool(format!("WOBBLE_{name}"), is_on))
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
#[bind_group_data(Variant)]
pub(crate) struct Traced {
    #[uniform(0)]
    lens_texels: [Vec4; Lens::TEXELS],
    #[texture(1)]
    #[sampler(2)]
    walls: Handle<Image>,
    #[texture(3)]
    #[sampler(4)]
    picture: Option<Handle<Image>>,
    #[texture(5)]
    copied_color: Handle<Image>,
    #[texture(6, sample_type = "float", filterable = false)]
    copied_depth: Handle<Image>,
    /// As in `traced_jelly.wgsl`.
    #[uniform(7)]
    uv_rows: [Vec4; 2],
    #[texture(100, sample_type = "float", filterable = false)]
    table: Handle<Image>,
    pub(super) lens: Lens,
    /// What the source's colour is multiplied by.
    stain: Vec3,
    frost: Option<f32>,
    pub variant: Variant,
}

impl Traced {
    /// `labels` is its painted wrap. `stain` is its glass's colour in its texture and its vertices.
    pub fn vessel(
        world: &World,
        assets: &LensAssets,
        tier: Tier,
        labels: Option<Handle<Image>>,
        stain: Vec3,
        frost: Option<f32>,
    ) -> Self {
        let solid = Self::jelly(world, assets, !tier.lined);
        let variant = Variant {
            glazed: tier.glazed,
            hollow: true,
            lined: tier.lined,
            labelled: labels.is_some(),
            meshed: tier.meshed && !solid.variant.has_depth,
            ..solid.variant
        };
        Self { picture: labels, stain, frost, variant, ..solid }
    }

    pub fn jelly(world: &World, assets: &LensAssets, caustic: bool) -> Self {
        let (turned, has_depth) = (assets.lens.is_turned(), has_depth(world));
        // That takes derivatives in a loop, which the compilers of Direct3D and the web may refuse.
        let backend = world
            .get_resource::<RenderAdapterInfo>()
            .map(|adapter| Backends::from(adapter.backend));
        let smoothed = has_depth
            && backend.is_some_and(|it| it.intersects(Backends::VULKAN | Backends::METAL));
        Self {
            lens_texels: default(),
            walls: assets.walls.clone(),
            picture: None,
            copied_color: backdrop::COLOR,
            copied_depth: backdrop::DEPTH,
            uv_rows: default(),
            table: TABLE,
            lens: assets.lens.clone(),
            stain: Vec3::ONE,
            frost: None,
            variant: Variant { turned, glazed: true, has_depth, smoothed, caustic, ..default() },
        }
    }
}

/// Whether a jelly of this material is drawn by following rays. One with maps that would be lost keeps Bevy's shader.
pub(crate) fn is_clear(material: &StandardMaterial) -> bool {
    let maps = [
        &material.normal_map_texture,
        &material.emissive_texture,
        &material.metallic_roughness_texture,
    ];
    material.specular_transmission > 0.0
        && material.alpha_mode == AlphaMode::Opaque
        && !material.unlit
        && maps.iter().all(|map| map.is_none())
}

impl Derived for Traced {
    fn follow(&mut self, source: &StandardMaterial) {
        let mut surface = Surfacing::default();
        surface.color = source.base_color.to_linear().to_vec3() * self.stain;
        // A map scales the factor, which is then usually left at 1.
        surface.roughness = if source.metallic_roughness_texture.is_some() {
            0.0
        } else {
            source.perceptual_roughness
        };
        surface.transmission = source.specular_transmission;
        surface.index = source.ior;
        surface.emission = source.emissive.to_vec3() * f32::from(source.emissive_texture.is_none());
        surface.attenuation =
            Some((source.attenuation_color.to_linear().to_vec3(), source.attenuation_distance));
        let look = match self.variant.hollow {
            true => GlassLook::of_glass(&surface, self.frost),
            false => {
                let rows = Mat3::from(source.uv_transform).transpose();
                let second = f32::from(source.base_color_channel == UvChannel::Uv1);
                self.uv_rows = [rows.x_axis.extend(second), rows.y_axis.extend(0.0)];
                self.picture = source.base_color_texture.clone();
                GlassLook::of_jelly(&surface)
            }
        };
        self.lens_texels = self.lens.texels(&look);
        self.variant.frosted = look.is_frosted() && self.variant.glazed;
    }

    fn is_like(&self, other: &Self) -> bool {
        let own = |it: &Self| {
            (it.walls.id(), it.stain, it.frost, Variant { frosted: false, ..it.variant })
        };
        own(self) == own(other) && (!self.variant.hollow || self.picture == other.picture)
    }
}

impl From<&Traced> for Variant {
    fn from(material: &Traced) -> Self {
        material.variant
    }
}

impl Material for Traced {
    fn vertex_shader() -> ShaderRef {
        shaders::TRACED.into()
    }

    fn fragment_shader() -> ShaderRef {
        shaders::TRACED.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        shaders::TRACED_SHADOW.into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Premultiplied
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let (variant, is_shadow) =
            (key.bind_group_data, descriptor.vertex.shader != shaders::TRACED);
        variant.definitions().for_each(|definition| define(descriptor, definition, true));
        define(descriptor, "WOBBLE_SMOOTHED", variant.smoothed);
        define(descriptor, "WOBBLE_BARE", !variant.glazed);
        define(descriptor, "WOBBLE_DEPTH_OF_LIQUID", !variant.glazed || variant.meshed);
        // A mirror's camera sees every triangle wound the other way.
        if key.mesh_key.contains(MeshPipelineKey::INVERT_CULLING) {
            descriptor.primitive.front_face = FrontFace::Cw;
        }
        match is_shadow {
            true => descriptor.primitive.cull_mode = None,
            // What is drawn next finds the body by its depth.
            false => descriptor
                .depth_stencil
                .iter_mut()
                .for_each(|depth| depth.depth_write_enabled = Some(true)),
        }
        if variant.hollow {
            return Ok(());
        }
        descriptor.vertex.shader = shaders::DEFORM_VERTEX;
        if let Some(fragment) = descriptor.fragment.as_mut().filter(|_| !is_shadow) {
            fragment.shader = shaders::TRACED_JELLY;
        }
        attributes::specialize(descriptor, layout)
    }
}
