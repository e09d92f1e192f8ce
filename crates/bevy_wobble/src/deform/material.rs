//! The user's material with a deforming vertex stage. Which effects it runs follows from the
//! attributes that the mesh has, so a variant carries no code for the others.

use bevy::mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef, VertexFormat};
use bevy::pbr::{MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;

use crate::materials::{Adaptation, define};
use crate::shaders;

const fn attribute(name: &'static str, index: u64) -> MeshVertexAttribute {
    MeshVertexAttribute::new(name, 0x776f_6262_6c65_0000 + index, VertexFormat::Float32x4)
}

/// Each attribute's name is also the shader definition that it switches on.
pub(super) const OUTWARD: MeshVertexAttribute = attribute("WOBBLE_OUTWARD", 0);
pub(crate) const MASKS: [MeshVertexAttribute; 4] = [
    attribute("WOBBLE_WAVE", 1),
    attribute("WOBBLE_FLAG", 2),
    attribute("WOBBLE_PULSE", 3),
    attribute("WOBBLE_JELLY", 4),
];
pub(super) const TO_PLATE: MeshVertexAttribute = attribute("WOBBLE_PLATES", 5);

/// Bevy's passes use the locations below this one.
const FIRST_LOCATION: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    /// As the user's material has it.
    AsGiven,
    /// Cloth with its own back faces, which would z-fight with the backs of its front ones once it bends.
    One { mirrored: bool },
    /// Cloth, which shows its back.
    Both,
    /// The glow under a shell.
    Core,
}

#[derive(Asset, AsBindGroup, TypePath, Clone, PartialEq)]
#[bind_group_data(IsCore)]
pub(super) struct Deformer {
    #[texture(100, sample_type = "float", filterable = false)]
    pub table: Handle<Image>,
    pub side: Side,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct IsCore(bool);

impl From<&Deformer> for IsCore {
    fn from(deformer: &Deformer) -> Self {
        Self(deformer.side == Side::Core)
    }
}

impl Adaptation for Deformer {
    fn adapt(&self, source: StandardMaterial) -> StandardMaterial {
        // The back of a see-through body would show through its front.
        let solid = matches!(source.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
            && source.specular_transmission == 0.0;
        match self.side {
            Side::Both if solid => {
                StandardMaterial { double_sided: true, cull_mode: None, ..source }
            }
            Side::One { mirrored } => {
                let cull_mode = Some(if mirrored { Face::Front } else { Face::Back });
                StandardMaterial { cull_mode, double_sided: mirrored, ..source }
            }
            Side::Core => {
                StandardMaterial { unlit: true, cull_mode: source.cull_mode, ..default() }
            }
            _ => source,
        }
    }
}

impl MaterialExtension for Deformer {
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

/// Call this from `Material::specialize`. It binds what Wobble has baked into the mesh, and defines
/// `WOBBLE_WAVE`, `WOBBLE_FLAG`, `WOBBLE_PULSE` and `WOBBLE_JELLY` for the effects that it has.
pub fn specialize(
    descriptor: &mut RenderPipelineDescriptor,
    layout: &MeshVertexBufferLayoutRef,
) -> Result<(), SpecializedMeshPipelineError> {
    let mut baked = Vec::new();
    for (location, attribute) in
        (FIRST_LOCATION..).zip([OUTWARD].into_iter().chain(MASKS).chain([TO_PLATE]))
    {
        let present = layout.0.contains(attribute);
        define(descriptor, attribute.name, present);
        baked.extend(present.then(|| attribute.at_shader_location(location)));
    }
    // A game's material also draws meshes that have no effect, and the shader needs some input here.
    if baked.is_empty() {
        baked.push(Mesh::ATTRIBUTE_POSITION.at_shader_location(FIRST_LOCATION));
    }
    let baked = layout.0.get_layout(&baked)?.attributes;
    if let Some(buffer) = descriptor.vertex.buffers.first_mut() {
        buffer.attributes.extend(baked);
    }
    Ok(())
}
