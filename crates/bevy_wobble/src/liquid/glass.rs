//! A vessel's own material, as glass.

use bevy::asset::uuid_handle;
use bevy::mesh::{MeshVertexBufferLayoutRef, UvChannel};
use bevy::pbr::{MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;
use wobble_runtime::liquid::{PartPlan, VesselMeshes};

use crate::materials::{Adaptation, define};
use crate::prop::Part;
use crate::shaders;
use crate::warnings::warn_once;

/// Names no asset, so glass that is derived from it starts from plain white.
pub(super) const CLEAR: Handle<StandardMaterial> =
    uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c3a0");

/// Labels and corks that are painted on the same texture are drawn solid, by a second material.
#[derive(Asset, AsBindGroup, TypePath, Clone, Default, PartialEq)]
#[bind_group_data(GlassKey)]
pub(super) struct Glass {
    /// The glass's colour in the texture, and 1 if there are labels.
    #[uniform(100)]
    usual: Vec4,
    draws_labels: bool,
    /// Whether rays find the backs of its labels, which then need not be drawn.
    is_traced: bool,
    /// Whether each of its walls has two faces.
    is_thick: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct GlassKey {
    draws_labels: bool,
    is_thick: bool,
}

impl From<&Glass> for GlassKey {
    fn from(glass: &Glass) -> Self {
        Self { draws_labels: glass.draws_labels, is_thick: glass.is_thick }
    }
}

/// On the entity that draws a vessel's labels: the colour in the texture that is not label.
#[derive(Component)]
pub(crate) struct GlassColor(pub Vec3);

/// The colour textures of a vessel's parts. Each part is set to give the UVs that its texture uses.
pub(crate) fn read_label_textures(world: &World, parts: &mut [Part]) -> Vec<Handle<Image>> {
    let texture = |part: &mut Part| {
        let material = world.resource::<Assets<StandardMaterial>>().get(part.material.as_ref()?)?;
        part.second_uvs = material.base_color_channel == UvChannel::Uv1;
        material.base_color_texture.clone()
    };
    parts.iter_mut().filter_map(texture).collect()
}

/// What gives the linear colour of a material's texture at a UV, if it has one that can be read.
pub(super) fn texture_reader<'a>(
    world: &'a World,
    material: &'a StandardMaterial,
) -> Option<impl Fn(Vec2) -> Vec3 + 'a> {
    let image = world.resource::<Assets<Image>>().get(material.base_color_texture.as_ref()?)?;
    (image.data.is_some() && image.get_color_at(0, 0).is_ok()).then_some(move |uv| {
        let at = (material.uv_transform.transform_point2(uv).fract_gl() * image.size_f32())
            .as_uvec2()
            .min(image.size() - 1);
        image.get_color_at(at.x, at.y).map_or(Vec3::ONE, |color| color.to_linear().to_vec3())
    })
}

impl Glass {
    pub fn of(
        world: &mut World,
        prop: Entity,
        source: &Handle<StandardMaterial>,
        vessel: &VesselMeshes,
        part: usize,
        plan: &PartPlan,
    ) -> Self {
        let material = world.resource::<Assets<StandardMaterial>>().get(source);
        let texture = material.and_then(|material| material.base_color_texture.as_ref());
        let is_textured =
            texture.is_some_and(|texture| world.resource::<Assets<Image>>().contains(texture));
        let (usual, is_readable) = {
            let reader = material.and_then(|material| texture_reader(world, material));
            (vessel.glass_color(part, |uv| reader.as_ref().map(|read| read(uv))), reader.is_some())
        };
        if is_textured && !is_readable {
            let problem = "its vessel's texture cannot be read on the CPU, so any label or cork in it is drawn \
                as glass; load it uncompressed with RenderAssetUsages::all(), or make those parts meshes of their own";
            warn_once(world, prop, problem);
        }
        Self { usual, draws_labels: false, is_traced: plan.in_hull, is_thick: plan.is_thick }
    }

    pub fn usual(&self) -> Vec4 {
        self.usual
    }

    /// The material for the solid parts, if there are any.
    pub fn labels(&self) -> Option<Self> {
        (self.usual.w > 0.0).then_some(Self { draws_labels: true, ..*self })
    }
}

impl Adaptation for Glass {
    fn adapt(&mut self, source: StandardMaterial) -> StandardMaterial {
        StandardMaterial {
            alpha_mode: if self.draws_labels {
                AlphaMode::Mask(0.0)
            } else {
                AlphaMode::Premultiplied
            },
            opaque_render_method: bevy::material::OpaqueRendererMethod::Forward,
            double_sided: !self.is_traced || source.double_sided,
            cull_mode: source.cull_mode.filter(|_| self.is_traced),
            specular_transmission: 0.0,
            diffuse_transmission: 0.0,
            ..source
        }
    }
}

impl MaterialExtension for Glass {
    fn fragment_shader() -> ShaderRef {
        shaders::GLASS.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        shaders::GLASS_PREPASS.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        define(descriptor, "WOBBLE_LABELS", key.bind_group_data.draws_labels);
        define(descriptor, "WOBBLE_THICK", key.bind_group_data.is_thick);
        Ok(())
    }
}
