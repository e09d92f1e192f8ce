//! A vessel's own material, as glass.

use bevy::asset::uuid_handle;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;
use wobble_core::internal::mesh::area_vector;

use crate::materials::{Adaptation, define};
use crate::prop::Part;
use crate::{meshes, shaders};

/// Names no asset, so glass that is derived from it starts from plain white.
pub(super) const CLEAR: Handle<StandardMaterial> =
    uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c3a0");

const PROBES: usize = 192;

/// Many models paint glass, label and cork on one texture. The commonest colour is taken to be the
/// glass, and what differs from it is drawn solid by a second material.
#[derive(Asset, AsBindGroup, TypePath, Clone, Default, PartialEq)]
#[bind_group_data(DrawsLabels)]
pub(super) struct Glass {
    /// The commonest colour, and 1 if there are others.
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
    pub fn of(world: &World, source: &Handle<StandardMaterial>, probes: &[Vec2]) -> Self {
        let colors = || {
            let material = world.resource::<Assets<StandardMaterial>>().get(source)?;
            let image =
                world.resource::<Assets<Image>>().get(material.base_color_texture.as_ref()?)?;
            let color_at = |&uv: &Vec2| {
                let at = (material.uv_transform.transform_point2(uv).fract_gl() * image.size_f32())
                    .as_uvec2();
                Some(image.get_color_at(at.x, at.y).ok()?.to_linear().to_vec3())
            };
            Some(probes.iter().filter_map(color_at).collect::<Vec<Vec3>>())
        };
        let colors = colors().unwrap_or_default();
        let alike = |usual: Vec3| colors.iter().filter(|&&color| !is_label(color, usual)).count();
        let usual = colors.iter().copied().max_by_key(|&color| alike(color)).unwrap_or(Vec3::ONE);
        Self { usual: usual.extend(f32::from(alike(usual) < colors.len())), draws_labels: false }
    }

    pub fn usual(&self) -> Vec4 {
        self.usual
    }

    /// The material for the solid parts, if there are any.
    pub fn labels(&self) -> Option<Self> {
        (self.usual.w > 0.0).then_some(Self { draws_labels: true, ..*self })
    }
}

/// The twin of `is_label` in `glazing.wgsl`.
fn is_label(color: Vec3, usual: Vec3) -> bool {
    let [own, usual] = [color, usual].map(|color| color.map(f32::sqrt) + 0.03);
    own.normalize().distance(usual.normalize()) > 0.16
        || !(0.45..=1.9).contains(&(own.length() / usual.length()))
}

/// UVs that are spread evenly over a mesh's area.
pub(super) fn probes(mesh: &Mesh) -> Vec<Vec2> {
    let (geometry, uvs) = (meshes::geometry(mesh), meshes::vectors(mesh, Mesh::ATTRIBUTE_UV_0));
    let per_area = PROBES as f32 / geometry.area();
    let mut probes = Vec::new();
    let mut owed = 0.5;
    for triangle in geometry.triangles.iter().filter(|_| !uvs.is_empty() && per_area.is_finite()) {
        owed += area_vector(geometry.corners(*triangle)).length() * per_area;
        while owed >= 1.0 {
            owed -= 1.0;
            let [a, b, c] = triangle.map(|vertex| uvs[vertex as usize].xy());
            let spread = (Vec2::new(0.7549, 0.5698) * (probes.len() + 1) as f32).fract();
            probes.push(a.lerp(b.lerp(c, spread.y), spread.x.sqrt()));
        }
    }
    probes
}

/// Whether a part is opaque and textured, and nothing calls it glass.
pub(super) fn is_crockery(world: &World, part: &Part) -> bool {
    let material = part
        .material
        .as_ref()
        .and_then(|handle| world.resource::<Assets<StandardMaterial>>().get(handle));
    !part.names.iter().any(|name| name.to_lowercase().contains("glass"))
        && material.is_some_and(|material| {
            material.base_color_texture.is_some()
                && material.specular_transmission == 0.0
                && matches!(material.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
        })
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
