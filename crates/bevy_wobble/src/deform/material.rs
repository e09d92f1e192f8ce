//! The user's material with a deforming vertex stage.

use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;
use wobble_runtime::deform::Sides;

use crate::attributes::specialize;
use crate::materials::{Adaptation, define, is_solid};
use crate::shaders;

#[derive(Asset, AsBindGroup, TypePath, Clone, PartialEq)]
#[bind_group_data(IsCore)]
pub(super) struct Deforming {
    #[texture(100, sample_type = "float", filterable = false)]
    pub table: Handle<Image>,
    pub sides: Sides,
    /// For cloth, the share of light that passes through it, and its thickness.
    pub translucency: Vec2,
    /// Whether it is the glow under a shell.
    pub is_core: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct IsCore(bool);

impl From<&Deforming> for IsCore {
    fn from(material: &Deforming) -> Self {
        Self(material.is_core)
    }
}

impl Adaptation for Deforming {
    fn adapt(&self, source: StandardMaterial) -> StandardMaterial {
        // A material that says how light passes through it is left as it is.
        let is_opaque = is_solid(&source) && source.diffuse_transmission == 0.0 && !source.unlit;
        let source = match self.translucency {
            Vec2 { x: share, y: thickness } if share > 0.0 && is_opaque => StandardMaterial {
                diffuse_transmission: share,
                thickness: 1.5 * thickness,
                ..source
            },
            _ => source,
        };
        match self.sides {
            _ if self.is_core => {
                StandardMaterial { unlit: true, cull_mode: source.cull_mode, ..default() }
            }
            // The back of a see-through body would show through its front.
            Sides::Both if is_solid(&source) => {
                StandardMaterial { double_sided: true, cull_mode: None, ..source }
            }
            Sides::One { mirrored } => {
                let cull_mode = Some(if mirrored { Face::Front } else { Face::Back });
                StandardMaterial { cull_mode, double_sided: mirrored, ..source }
            }
            _ => source,
        }
    }
}

impl MaterialExtension for Deforming {
    fn vertex_shader() -> ShaderRef {
        shaders::DEFORM_VERTEX.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        shaders::DEFORM_VERTEX.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        shaders::DEFORM_VERTEX.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        define(descriptor, "WOBBLE_CORE", key.bind_group_data.0);
        specialize(descriptor, layout)
    }
}
