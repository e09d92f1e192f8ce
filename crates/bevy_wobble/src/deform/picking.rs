//! Makes the pointer hit deformed meshes where they are drawn.

use bevy::camera::visibility::RenderLayers;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::picking::mesh_picking::MeshPickingSettings;
use bevy::prelude::*;

use super::DeformedSurfaces;

pub(super) fn pick(
    rays: Res<RayMap>,
    cameras: Query<&Camera>,
    layers: Query<&RenderLayers>,
    pickables: Query<&Pickable>,
    surfaces: DeformedSurfaces,
    mut rest_poses: MeshRayCast,
    mesh_picking: Option<Res<MeshPickingSettings>>,
    mut messages: ParamSet<(MessageMutator<PointerHits>, MessageWriter<PointerHits>)>,
) {
    let mut found = Vec::new();
    for (id, &ray) in rays.iter() {
        let layers_of = |entity: Entity| layers.get(entity).cloned().unwrap_or_default();
        let can_hit = |entity: Entity| {
            layers_of(entity).intersects(&layers_of(id.camera))
                && pickables.get(entity).ok().is_none_or(|pickable| pickable.is_hoverable)
        };
        let mut hits = surfaces.hits(ray, can_hit);
        // Without Bevy's mesh picking, nothing else would say that a wall is in the way.
        if !hits.is_empty() && mesh_picking.is_none() {
            let still = |entity: Entity| can_hit(entity) && !surfaces.deforms(entity);
            if let Some((_, wall)) = rest_poses
                .cast_ray(ray, &MeshRayCastSettings::default().with_filter(&still))
                .first()
            {
                hits.retain(|hit| hit.distance < wall.distance);
            }
        }
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits.dedup_by_key(|hit| hit.mesh);
        let picks: Vec<_> = hits
            .iter()
            .map(|hit| {
                (hit.mesh, HitData::new(id.camera, hit.distance, Some(hit.point), Some(hit.normal)))
            })
            .collect();
        if let (Ok(camera), false) = (cameras.get(id.camera), picks.is_empty()) {
            found.push(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
    // Bevy's own backend has tested these meshes at rest.
    for hits in messages.p0().read() {
        hits.picks.retain(|(entity, _)| !surfaces.deforms(*entity));
    }
    messages.p1().write_batch(found);
}
