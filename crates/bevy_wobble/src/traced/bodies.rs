//! The refracting bodies that any camera or light sees, in the render world.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::RenderLayers;
use bevy::light::NotShadowCaster;
use bevy::mesh::MeshTag;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::sync_world::MainEntityHashMap;
use wobble_runtime::Bounds;
use wobble_runtime::optics::Caster;

use super::material::{Traced, Variant};
use crate::meshes::bounds_of;

pub(super) struct Body {
    pub caster: Caster,
    /// Round it as it is posed and deformed now, in its own space.
    pub bounds: Bounds,
    pub material: AssetId<Traced>,
    pub variant: Variant,
    /// The layers that it throws a caustic on, if it does.
    pub shades: Option<RenderLayers>,
}

#[derive(Resource, Default, Deref)]
pub(super) struct Bodies(MainEntityHashMap<Body>);

pub(super) fn extract(
    drawn: Extract<
        Query<(
            Entity,
            &MeshMaterial3d<Traced>,
            &GlobalTransform,
            (&MeshTag, Option<&Aabb>),
            &ViewVisibility,
            Has<NotShadowCaster>,
            Option<&RenderLayers>,
        )>,
    >,
    materials: Extract<Res<Assets<Traced>>>,
    mut bodies: ResMut<Bodies>,
) {
    bodies.0.clear();
    for (entity, handle, pose, (tag, aabb), visibility, casts_none, layers) in &drawn {
        if let Some(material) = materials.get(handle).filter(|_| visibility.get()) {
            let body = Body {
                caster: Caster {
                    bounds: material.lens.bounds(),
                    pose: pose.affine(),
                    address: tag.0,
                },
                bounds: aabb.map_or(material.lens.bounds(), bounds_of),
                material: handle.id(),
                variant: material.variant,
                shades: (material.variant.caustic && !casts_none)
                    .then(|| layers.cloned().unwrap_or_default()),
            };
            bodies.0.insert(entity.into(), body);
        }
    }
}
