//! The user's material with a deforming vertex stage.

use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::{ShaderDefVal, ShaderRef};
use wobble_runtime::deform::Sides;

use crate::attributes::specialize;
use crate::materials::{Adaptation, define, is_solid};
use crate::shaders;

#[derive(Asset, AsBindGroup, TypePath, Clone)]
#[bind_group_data(Variant)]
pub(super) struct Deforming {
    #[texture(100, sample_type = "float", filterable = false)]
    pub table: Handle<Image>,
    pub sides: Sides,
    /// For cloth, the share of light that passes through it, and its thickness.
    pub translucency: Vec2,
    /// Whether it is the glow under a shell.
    pub is_core: bool,
    /// Whether `translucency` applies to the user's material as that is now.
    pub glows: bool,
}

impl PartialEq for Deforming {
    fn eq(&self, other: &Self) -> bool {
        let given = |it: &Self| (it.sides, it.translucency, it.is_core);
        given(self) == given(other)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    is_core: bool,
    glows: bool,
}

impl From<&Deforming> for Variant {
    fn from(&Deforming { is_core, glows, .. }: &Deforming) -> Self {
        Self { is_core, glows }
    }
}

impl Adaptation for Deforming {
    fn adapt(&mut self, mut source: StandardMaterial) -> StandardMaterial {
        // A material that says how light passes through it is left as it is.
        let is_opaque = is_solid(&source) && source.diffuse_transmission == 0.0 && !source.unlit;
        self.glows = is_opaque && self.translucency.x > 0.0 && !self.is_core;
        if self.glows {
            source.diffuse_transmission = self.translucency.x;
            source.thickness = 1.5 * self.translucency.y;
        }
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
        define(descriptor, "WOBBLE_CORE", key.bind_group_data.is_core);
        let is_lit = !descriptor.vertex.shader_defs.contains(&"PREPASS_PIPELINE".into());
        let glowing = descriptor.fragment.as_mut().filter(|_| is_lit && key.bind_group_data.glows);
        if let Some(stage) = glowing {
            stage.shader = shaders::CLOTH;
            stage.shader_defs.retain(|definition| {
                !matches!(definition, ShaderDefVal::Bool(name, _) if name.starts_with("STANDARD_MATERIAL_DIFFUSE_"))
            });
        }
        specialize(descriptor, layout)
    }
}
