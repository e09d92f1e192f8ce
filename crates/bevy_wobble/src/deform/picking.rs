//! Makes the pointer hit deformed meshes where they are drawn.

use bevy::camera::visibility::RenderLayers;
use bevy::picking::backend::ray::{RayId, RayMap};
use bevy::picking::backend::{HitData, PointerHits};
use bevy::picking::mesh_picking::MeshPickingSettings;
use bevy::picking::pointer::{PointerAction, PointerId, PointerInput};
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
    mut inputs: MessageReader<PointerInput>,
    mut messages: ParamSet<(MessageMutator<PointerHits>, MessageWriter<PointerHits>)>,
) {
    // A hover is tested against a coarse stand-in, and only a press or a release against every triangle.
    let clicks = inputs.read().filter(|input| {
        matches!(input.action, PointerAction::Press(_) | PointerAction::Release(_))
    });
    let clicking: Vec<PointerId> = clicks.map(|input| input.pointer_id).collect();
    let mut found = Vec::new();
    for (id, &ray) in rays.iter() {
        let layers_of = |entity: Entity| layers.get(entity).cloned().unwrap_or_default();
        let can_hit = |entity: Entity| {
            layers_of(entity).intersects(&layers_of(id.camera))
                && pickables.get(entity).ok().is_none_or(|pickable| pickable.is_hoverable)
        };
        let mut hits = surfaces.hits(ray, clicking.contains(&id.pointer), can_hit);
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        // Without Bevy's mesh picking, nothing else would say that a wall is in the way.
        if let (Some(farthest), None) = (hits.last().map(|hit| hit.distance), &mesh_picking) {
            let still = |entity: Entity| {
                can_hit(entity)
                    && !surfaces.deforms(entity)
                    && surfaces.distance_to_box(entity, ray).is_some_and(|start| start < farthest)
            };
            if let Some((_, wall)) = rest_poses
                .cast_ray(ray, &MeshRayCastSettings::default().with_filter(&still))
                .first()
            {
                hits.retain(|hit| hit.distance < wall.distance);
            }
        }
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
    // Bevy's mesh backend has tested these meshes at rest. A hit does not say which backend found it,
    // so one is dropped only if that test gives it again.
    for hits in messages.p0().read().filter(|_| mesh_picking.is_some()) {
        let pointer = hits.pointer;
        hits.picks.retain(|&(entity, ref hit)| {
            let ray = rays.map.get(&RayId::new(hit.camera, pointer));
            !ray.filter(|_| surfaces.deforms(entity)).is_some_and(|&ray| {
                let only = |other: Entity| other == entity;
                let settings = MeshRayCastSettings::default().with_filter(&only);
                let settings = settings.with_visibility(RayCastVisibility::Any);
                rest_poses.cast_ray(ray, &settings).iter().any(|(_, at)| at.distance == hit.depth)
            })
        });
    }
    messages.p1().write_batch(found);
}
