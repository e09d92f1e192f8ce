//! A vessel's own material, as glass.

use bevy::asset::uuid_handle;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;
use wobble_runtime::liquid::VesselMeshes;

use crate::materials::{Adaptation, define};
use crate::shaders;

/// Names no asset, so glass that is derived from it starts from plain white.
pub(super) const CLEAR: Handle<StandardMaterial> =
    uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c3a0");

/// Labels and corks that are painted on the same texture are drawn solid, by a second material.
#[derive(Asset, AsBindGroup, TypePath, Clone, Default, PartialEq)]
#[bind_group_data(DrawsLabels)]
pub(super) struct Glass {
    /// The glass's colour in the texture, and 1 if there are labels.
    #[uniform(100)]
    usual: Vec4,
    draws_labels: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct DrawsLabels(bool);

impl From<&Glass> for DrawsLabels {
    fn from(glass: &Glass) -> Self {
        Self(glass.draws_labels)
    }
}

impl Glass {
    pub fn of(
        world: &World,
        source: &Handle<StandardMaterial>,
        vessel: &VesselMeshes,
        part: usize,
    ) -> Self {
        let textured =
            world.resource::<Assets<StandardMaterial>>().get(source).and_then(|material| {
                Some((
                    material,
                    world.resource::<Assets<Image>>().get(material.base_color_texture.as_ref()?)?,
                ))
            });
        let usual = vessel.glass_color(part, |uv| {
            let (material, image) = textured?;
            let at = (material.uv_transform.transform_point2(uv).fract_gl() * image.size_f32())
                .as_uvec2();
            Some(image.get_color_at(at.x, at.y).ok()?.to_linear().to_vec3())
        });
        Self { usual, draws_labels: false }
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
    fn adapt(&self, source: StandardMaterial) -> StandardMaterial {
        StandardMaterial {
            alpha_mode: if self.draws_labels {
                AlphaMode::Mask(0.0)
            } else {
                AlphaMode::Premultiplied
            },
            opaque_render_method: bevy::material::OpaqueRendererMethod::Forward,
            double_sided: true,
            cull_mode: None,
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
        define(descriptor, "WOBBLE_LABELS", key.bind_group_data.0);
        Ok(())
    }
}
