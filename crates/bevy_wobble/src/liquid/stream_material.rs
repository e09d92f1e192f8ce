//! The materials of streams and puddles: one for each pass that they are drawn in. Their look is in their vertices.

use bevy::mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef, VertexFormat};
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey, MeshPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, BlendComponent, BlendFactor, BlendState, FrontFace, RenderPipelineDescriptor,
    SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;

use crate::materials::define;
use crate::shaders;
use crate::traced::DRAW_FIRST;

pub(super) const GLOW: MeshVertexAttribute =
    MeshVertexAttribute::new("Wobble_Glow", 0x5b1f_3c0e_0101, VertexFormat::Float32x4);
pub(super) const RIPPLES: MeshVertexAttribute =
    MeshVertexAttribute::new("Wobble_Ripples", 0x5b1f_3c0e_0102, VertexFormat::Float32x4);

/// In the order that they are drawn. Only the last comes after the vessels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    /// A puddle darkens the ground.
    Tint,
    /// It adds its own light.
    Gloss,
    /// Half of a stream, where it is outside every vessel.
    Behind,
    /// All of it where it is in one. It writes depth, by which the vessel's rays find it.
    Inside,
    /// The other half.
    Before,
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
#[bind_group_data(Pass)]
pub(super) struct StreamMaterial {
    pub pass: Pass,
}

impl From<&StreamMaterial> for Pass {
    fn from(material: &StreamMaterial) -> Self {
        material.pass
    }
}

impl Material for StreamMaterial {
    fn vertex_shader() -> ShaderRef {
        shaders::STREAM.into()
    }

    fn fragment_shader() -> ShaderRef {
        shaders::STREAM.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        shaders::STREAM_SHADOW.into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Premultiplied
    }

    fn depth_bias(&self) -> f32 {
        match self.pass {
            Pass::Before => -DRAW_FIRST,
            pass => DRAW_FIRST * f32::from(5 - pass as u8),
        }
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        if descriptor.vertex.shader != shaders::STREAM {
            return Ok(());
        }
        let attributes = [
            Mesh::ATTRIBUTE_POSITION,
            Mesh::ATTRIBUTE_NORMAL,
            Mesh::ATTRIBUTE_COLOR,
            GLOW,
            RIPPLES,
        ];
        let located =
            Vec::from_iter((0..).zip(attributes).map(|(at, it)| it.at_shader_location(at)));
        descriptor.vertex.buffers = vec![layout.0.get_layout(&located)?];
        // A mirror's camera sees every triangle wound the other way.
        if key.mesh_key.contains(MeshPipelineKey::INVERT_CULLING) {
            descriptor.primitive.front_face = FrontFace::Cw;
        }
        let pass = key.bind_group_data;
        define(descriptor, "WOBBLE_TINT", pass == Pass::Tint);
        define(descriptor, "WOBBLE_GLOSS", pass == Pass::Gloss);
        define(descriptor, "WOBBLE_INSIDE", pass == Pass::Inside);
        descriptor
            .depth_stencil
            .iter_mut()
            .for_each(|depth| depth.depth_write_enabled = Some(pass == Pass::Inside));
        let targets =
            descriptor.fragment.iter_mut().flat_map(|stage| stage.targets.iter_mut().flatten());
        for target in targets.filter(|_| pass == Pass::Tint) {
            let onto = |dst_factor| BlendComponent {
                src_factor: BlendFactor::Zero,
                dst_factor,
                ..default()
            };
            target.blend =
                Some(BlendState { color: onto(BlendFactor::Src), alpha: onto(BlendFactor::One) });
        }
        Ok(())
    }
}
