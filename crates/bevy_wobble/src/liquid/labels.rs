//! The labels that lie on a vessel's glass: the triangles that draw them, and the picture of their backs.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use bevy::mesh::Indices;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use wobble_runtime::liquid::{PartPlan, PlainLook, VesselMeshes, labelled_triangles};
use wobble_runtime::optics::Wrap;

use super::glass::texture_reader;
use crate::materials::{is_solid, moves_texture};
use crate::meshes::{triangles, vectors};
use crate::prop::{Part, Versions};
use crate::traced::upload;

/// Each part's material, and its texture with that one's version, if it has loaded.
type Materials = Vec<Option<(AssetId<StandardMaterial>, Option<(AssetId<Image>, u32)>)>>;

/// For each mesh, and each version of its texture.
#[derive(Default)]
pub(super) struct LabelMeshes(
    Mutex<HashMap<(AssetId<Mesh>, AssetId<Image>, u32), Option<Handle<Mesh>>>>,
);

impl LabelMeshes {
    /// A part without the triangles that are all glass. `None` if its labels could move, as those of
    /// a texture that scrolls do. The shaders look for labels in the sharpest mipmap, so they do not spread.
    pub fn of(&self, world: &mut World, part: &Part, glass: Vec3) -> Option<Handle<Mesh>> {
        let material = world.resource::<Assets<StandardMaterial>>().get(part.material.as_ref()?)?;
        let texture = material.base_color_texture.as_ref()?.id();
        let image = world.resource::<Assets<Image>>().get(texture)?;
        (!(part.second_uvs || moves_texture(material))).then_some(())?;
        let key = (part.mesh.id(), texture, world.resource::<Versions>().of(texture));
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(mesh) = known.get(&key) {
            return mesh.clone();
        }
        let whole = part.copy_mesh(world).ok()?;
        (whole.primitive_topology() == default()).then_some(())?;
        let uvs = Vec::from_iter(vectors(&whole, Mesh::ATTRIBUTE_UV_0).iter().map(|uv| uv.xy()));
        let read = texture_reader(world, material)?;
        let kept = labelled_triangles((&triangles(&whole), &uvs), image.size_f32(), move |uv| {
            PlainLook::is_label(read(uv), glass)
        });
        let mesh = (!kept.is_empty()).then(|| {
            let mesh = whole.with_inserted_indices(Indices::U32(kept.into_flattened()));
            world.resource_mut::<Assets<Mesh>>().add(mesh)
        });
        known.retain(|old, _| (old.0, old.1) != (key.0, key.1));
        known.entry(key).or_insert(mesh).clone()
    }
}

pub(super) struct Labels {
    wrap: Wrap,
    /// What was painted last. Copies of a vessel come in runs.
    painted: Mutex<Option<(Materials, Option<Handle<Image>>)>>,
}

impl Labels {
    pub fn new(wrap: Wrap) -> Self {
        Self { wrap, painted: default() }
    }

    /// `None` if the vessel has no label.
    pub fn paint(
        &self,
        world: &mut World,
        vessel: &VesselMeshes,
        parts: &[Part],
        plans: &[PartPlan],
    ) -> Option<Handle<Image>> {
        let (assets, images) =
            (world.resource::<Assets<StandardMaterial>>(), world.resource::<Assets<Image>>());
        let material = |part: &Part| assets.get(part.material.as_ref()?);
        let state = |part: &Part| {
            let texture =
                material(part)?.base_color_texture.as_ref().filter(|it| images.contains(*it));
            Some((
                part.material.as_ref()?.id(),
                texture.map(|it| (it.id(), world.resource::<Versions>().of(it.id()))),
            ))
        };
        let materials: Materials = parts.iter().map(state).collect();
        let mut painted = self.painted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = painted.as_ref().filter(|(then, _)| *then == materials) {
            return known.clone();
        }
        let readers: Vec<_> =
            parts.iter().map(|part| texture_reader(world, material(part)?)).collect();
        let texel = |part: usize, uv: Vec2| readers[part].as_ref().map(|read| read(uv));
        let look = |part: usize| {
            material(&parts[part]).map(|it| (it.base_color.to_linear().to_vec3(), is_solid(it)))
        };
        let picture = vessel.paint_labels(&self.wrap, plans, look, texel);
        drop(readers);
        let image = picture.map(|picture| upload(world, picture, TextureFormat::Rgba8Unorm));
        *painted = Some((materials, image.clone()));
        image
    }
}
