//! What a scene puts on the screen.

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use image::RgbaImage;
use serde::Serialize;
use wobble_core::internal::Bounds;

use crate::show::{Actor, Show, mesh_entities};
use crate::stage::Focus;

/// A pixel has changed if a channel differs by more than this, out of 255.
const NOTICED: u8 = 12;

/// The copies of one of the scene's objects.
#[derive(Clone, Default, Serialize)]
pub(super) struct Group {
    pub name: String,
    pub copies: usize,
    pub in_sight: usize,
    /// The mean of the longest side on screen, of those in sight.
    pub pixels: f32,
    /// That are drawn for those in sight, in one pass.
    pub triangles: usize,
}

impl Group {
    pub fn area(&self) -> f32 {
        self.in_sight as f32 * self.pixels * self.pixels
    }
}

pub(super) fn groups(world: &mut World) -> Vec<Group> {
    let objects = world.resource::<Show>().scene.object.iter();
    let mut groups =
        Vec::from_iter(objects.map(|object| Group { name: object.name.clone(), ..default() }));
    let mut cameras = world.query_filtered::<(&Camera, &GlobalTransform), With<Focus>>();
    let mut actors = world.query::<(Entity, &Actor)>();
    let camera = cameras.iter(world).next();
    for (entity, actor) in actors.iter(world) {
        let meshes = mesh_entities(world, entity).into_iter().map(|mesh| world.entity(mesh));
        let seen = meshes.filter(|mesh| mesh.get::<ViewVisibility>().is_some_and(|it| it.get()));
        let (seen, group) = (Vec::from_iter(seen), &mut groups[actor.object]);
        let corners = seen.iter().filter_map(|mesh| {
            let (aabb, pose) = (mesh.get::<Aabb>()?, mesh.get::<GlobalTransform>()?);
            Some(Bounds { min: aabb.min().into(), max: aabb.max().into() }.corners(pose.affine()))
        });
        let on_screen = Vec::from_iter(corners.flatten().filter_map(|corner| {
            let (camera, pose) = camera?;
            Some(camera.world_to_viewport(pose, corner).ok()?.extend(0.0))
        }));
        group.copies += 1;
        if !on_screen.is_empty() {
            group.in_sight += 1;
            let pixels = Bounds::of(on_screen).extent().max_element();
            group.pixels += (pixels - group.pixels) / group.in_sight as f32;
        }
        group.triangles += seen.iter().filter_map(|mesh| triangles(world, mesh)).sum::<usize>();
    }
    groups
}

fn triangles(world: &World, entity: &EntityRef) -> Option<usize> {
    let mesh = world.resource::<Assets<Mesh>>().get(entity.get::<Mesh3d>()?)?;
    let corners = mesh.try_indices_option().ok()?.map(|indices| indices.len());
    Some(corners.unwrap_or_else(|| mesh.count_vertices()) / 3)
}

/// The share of the pixels that differ.
pub(super) fn changed([one, other]: &[RgbaImage; 2]) -> f64 {
    let differ = one.pixels().zip(other.pixels()).filter(|(one, other)| {
        one.0.into_iter().zip(other.0).any(|(one, other)| one.abs_diff(other) > NOTICED)
    });
    differ.count() as f64 / one.pixels().len() as f64
}
