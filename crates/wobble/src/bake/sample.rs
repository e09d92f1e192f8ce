//! Records each object's pose and meshes over time.

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_wobble::tools::{Snapshot, Snapshots};

use super::fit::Frame;
use crate::error::{Outcome, failure};
use crate::headless::Headless;
use crate::show::{Actor, Show, mesh_entities, part_names};

/// Vertices times frames, of meshes that move, that fit in about 4 GB.
const MOST_SAMPLES: usize = 160_000_000;

pub(super) struct ObjectTake {
    pub name: String,
    /// In the world, for each moment.
    pub poses: Vec<Transform>,
    pub parts: Vec<PartTake>,
    entity: Entity,
}

pub(super) struct PartTake {
    pub name: String,
    pub first: Snapshot,
    pub triangles: Vec<[u32; 3]>,
    pub two_sided: bool,
    /// In the object's space: one for each moment, or just one if it never moves there.
    pub frames: Vec<Frame>,
    entity: Entity,
    /// Which of the entity's snapshots it is.
    layer: usize,
}

pub(super) fn film(headless: &mut Headless, times: &[f64]) -> Outcome<Vec<ObjectTake>> {
    let mut snapshots = SystemState::<Snapshots>::new(headless.world());
    let mut objects = Vec::new();
    for (moment, &time) in times.iter().enumerate() {
        headless.run_to(time);
        let mut actors = headless.world().query::<(Entity, &Name, &Actor)>();
        let world = &*headless.world();
        let snapshots = snapshots.get(world).map_err(|error| failure!("{error}"))?;
        if moment == 0 {
            let mut actors: Vec<_> = actors.iter(world).collect();
            actors.sort_by_key(|(_, name, actor)| (actor.object, name.len(), name.as_str()));
            objects = actors
                .into_iter()
                .map(|(entity, name, actor)| {
                    ObjectTake::new(world, &snapshots, entity, name, actor)
                })
                .collect();
        }
        objects.iter_mut().for_each(|object| object.record(world, &snapshots, moment));
        let moving =
            objects.iter().flat_map(|object| &object.parts).filter(|part| part.frames.len() > 1);
        if moving.map(|part| part.first.mesh.positions.len()).sum::<usize>() * times.len()
            > MOST_SAMPLES
        {
            return Err(failure!(
                "the scene moves more than {MOST_SAMPLES} vertices over all its frames; lower its `duration` or `fps`"
            ));
        }
    }
    Ok(objects)
}

impl ObjectTake {
    fn new(
        world: &World,
        snapshots: &Snapshots,
        entity: Entity,
        name: &Name,
        actor: &Actor,
    ) -> Self {
        let effects = &world.resource::<Show>().scene.object[actor.object].effects;
        let is_cloth = effects.deformers().any(|deformer| deformer.bends_sheets);
        let part = |index: usize, mesh: Entity, layer: usize, first: Snapshot| {
            first.mesh.triangles.first()?;
            let name = match first.is_liquid {
                true => "liquid".into(),
                false => part_names(world, mesh)
                    .into_iter()
                    .next()
                    .unwrap_or(format!("part {}", index + 1)),
            };
            // The part is stored in the object's space, whose own mirror glTF allows for.
            let flipped = first.is_mirrored
                != (world.get::<GlobalTransform>(entity)?.affine().matrix3.determinant() < 0.0);
            let triangles = first
                .mesh
                .triangles
                .iter()
                .map(|&[a, b, c]| if flipped { [a, c, b] } else { [a, b, c] })
                .collect();
            Some(PartTake {
                name,
                two_sided: is_cloth || first.material.cull_mode.is_none(),
                triangles,
                first,
                frames: Vec::new(),
                entity: mesh,
                layer,
            })
        };
        let parts =
            mesh_entities(world, entity).into_iter().enumerate().flat_map(|(index, mesh)| {
                let layers = snapshots.of(mesh).into_iter().enumerate();
                layers.filter_map(move |(layer, first)| part(index, mesh, layer, first))
            });
        Self { name: name.to_string(), poses: Vec::new(), parts: parts.collect(), entity }
    }

    fn record(&mut self, world: &World, snapshots: &Snapshots, moment: usize) {
        let pose =
            world.get::<GlobalTransform>(self.entity).map(GlobalTransform::compute_transform);
        let mut pose = pose
            .filter(|pose| pose.is_finite() && pose.scale.element_product().is_normal())
            .unwrap_or_default();
        pose.rotation = pose.rotation.normalize();
        if self.poses.last().is_some_and(|last| last.rotation.dot(pose.rotation) < 0.0) {
            pose.rotation = -pose.rotation;
        }
        self.poses.push(pose);
        let (to_local, normal_to_local) =
            (pose.compute_affine().inverse(), pose.compute_affine().matrix3.transpose());
        // An entity's parts come together, and share one look at it.
        let (mut entity, mut layers) = (None, Vec::new());
        for part in &mut self.parts {
            if entity.replace(part.entity) != Some(part.entity) {
                layers = snapshots.of(part.entity);
            }
            let Some(Snapshot { mesh, .. }) = layers.get(part.layer) else {
                continue;
            };
            let finite = |point: Vec3| if point.is_finite() { point } else { Vec3::ZERO };
            let frame = Frame {
                positions: mesh
                    .positions
                    .iter()
                    .map(|&point| finite(to_local.transform_point3(point)))
                    .collect(),
                normals: mesh
                    .normals
                    .iter()
                    .map(|&normal| (normal_to_local * normal).normalize_or(Vec3::Y))
                    .collect(),
            };
            // Rounding grows with the distance from the world's origin.
            let noise = 2e-6
                * (wobble_core::internal::Bounds::of(mesh.positions.iter().copied()).size()
                    + pose.translation.length())
                / pose.scale.abs().min_element();
            match part.frames.as_slice() {
                [still]
                    if still
                        .positions
                        .iter()
                        .zip(&frame.positions)
                        .all(|(a, b)| a.abs_diff_eq(*b, noise)) => {}
                frames => {
                    part.frames.resize(moment, frames.first().unwrap_or(&frame).clone());
                    part.frames.push(frame);
                }
            }
        }
    }
}
