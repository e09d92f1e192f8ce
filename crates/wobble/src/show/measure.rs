//! The parts and sizes of what is on show.

use bevy::ecs::system::SystemState;
use bevy::gltf::{GltfMaterialName, GltfMeshName};
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy_wobble::DeformedSurfaces;
use wobble_core::internal::Bounds;

use super::Actor;
use crate::scene::Scene;

/// Moments at which a moving object's place is sampled, to frame it.
const SAMPLES: u32 = 32;

/// One of the scene's objects at time 0, in the world.
pub(super) struct Measured {
    /// Round all of its copies.
    pub bounds: Bounds,
    /// Two points of its surface that face a camera in front of it.
    pub spots: [Vec3; 2],
    /// Round its first copy, in that copy's own space.
    pub local: Bounds,
    parent: Affine3A,
}

/// One object's entity and all under it, without the objects that it carries. Each is before its children.
pub fn own_entities(world: &World, actor: Entity) -> Vec<Entity> {
    let (mut found, mut pending) = (Vec::new(), vec![actor]);
    while let Some(entity) = pending.pop() {
        found.push(entity);
        let children = world.get::<Children>(entity).into_iter().flat_map(|all| all.iter().rev());
        pending.extend(children.filter(|&child| world.get::<Actor>(child).is_none()));
    }
    found
}

/// Those of them that have a mesh.
pub fn mesh_entities(world: &World, actor: Entity) -> Vec<Entity> {
    let all = own_entities(world, actor).into_iter();
    all.filter(|&entity| world.get::<Mesh3d>(entity).is_some()).collect()
}

/// The names that select a mesh entity: its nodes' from the nearest up, its mesh's and its material's.
pub fn part_names(world: &World, mesh: Entity) -> Vec<String> {
    let lineage = std::iter::successors(Some(mesh), |&entity| {
        world.get::<ChildOf>(entity).map(ChildOf::parent)
    });
    let nodes = lineage
        .take_while(|&entity| world.get::<Actor>(entity).is_none())
        .filter(|&entity| world.get::<GltfMeshName>(entity).is_none());
    let mut names: Vec<String> =
        (nodes.filter_map(|entity| world.get::<Name>(entity)).map(Name::to_string))
            .chain(world.get::<GltfMeshName>(mesh).map(|name| name.0.clone()))
            .chain(world.get::<GltfMaterialName>(mesh).map(|name| name.0.clone()))
            .collect();
    names.dedup();
    names
}

pub(super) fn objects(world: &mut World, scene: &Scene) -> Vec<Measured> {
    let mut copies = vec![Vec::new(); scene.object.len()];
    for (entity, actor, pose, child_of) in
        world.query::<(Entity, &Actor, &GlobalTransform, Option<&ChildOf>)>().iter(world)
    {
        let parent = child_of.and_then(|child_of| world.get::<GlobalTransform>(child_of.parent()));
        copies[actor.object].push((
            entity,
            pose.affine(),
            parent.map_or(Affine3A::IDENTITY, GlobalTransform::affine),
        ));
    }
    let mut surfaces = SystemState::<DeformedSurfaces>::new(world);
    let Ok(surfaces) = surfaces.get(world) else {
        return Vec::new();
    };
    let measure = |copies: &Vec<(Entity, Affine3A, Affine3A)>| {
        let &(first, pose, parent) = copies.first()?;
        let meshes: Vec<_> = mesh_entities(world, first)
            .into_iter()
            .filter_map(|mesh| surfaces.mesh(mesh))
            .collect();
        let faces = || {
            meshes.iter().flat_map(|mesh| {
                mesh.triangles
                    .iter()
                    .map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize]))
            })
        };
        let own = Bounds::of(faces().flatten());
        let spots = [Vec3::new(0.42, 1.0, 0.62), Vec3::new(0.62, 0.55, 1.0)].map(|share| {
            let wanted = own.min + own.extent() * share;
            let centers = faces().map(wobble_core::internal::mesh::centroid);
            centers
                .min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted)))
                .unwrap_or(wanted)
        });
        let shifts = copies.iter().map(|copy| Vec3::from(copy.1.translation - pose.translation));
        let to_local = pose.inverse();
        Some(Measured {
            bounds: Bounds::of(shifts.flat_map(|shift| [own.min + shift, own.max + shift])),
            spots,
            local: Bounds::of(faces().flatten().map(|point| to_local.transform_point3(point))),
            parent,
        })
    };
    copies.iter().filter_map(measure).collect()
}

pub(super) fn at_start(measured: &[Measured]) -> Bounds {
    Bounds::of(measured.iter().flat_map(|object| [object.bounds.min, object.bounds.max]))
}

/// Round everywhere that the objects' keys take them.
pub(super) fn over_time(scene: &Scene, measured: &[Measured]) -> Bounds {
    let moving = scene.object.iter().zip(measured).filter(|(object, _)| !object.key.is_empty());
    let visited = moving.flat_map(|(object, measured)| {
        let poses = (0..=SAMPLES)
            .map(|sample| object.pose_at(scene.duration * f64::from(sample) / f64::from(SAMPLES)));
        poses.flat_map(|pose| {
            measured.local.corners(measured.parent * pose.transform().compute_affine())
        })
    });
    let start = at_start(measured);
    Bounds::of(visited.chain([start.min, start.max]))
}
