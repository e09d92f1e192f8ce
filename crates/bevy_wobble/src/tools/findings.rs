//! What Wobble has found in a model, for tools to show.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::deform::{Deforming, MASKS};
use crate::prop::Prop;
use crate::{ComputedLiquid, meshes};

/// An effect that has a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaskOf {
    /// [`Wave`](crate::Wave).
    Wave,
    /// [`Flag`](crate::Flag).
    Flag,
    /// [`Pulse`](crate::Pulse).
    Pulse,
    /// [`Jelly`](crate::Jelly).
    Jelly,
}

/// The cavities, openings, pinned edges and masks that running effects use. Each is empty where
/// the entity has no such thing.
#[derive(SystemParam)]
pub struct Findings<'w, 's> {
    liquids: Query<'w, 's, &'static ComputedLiquid>,
    deformed: Query<'w, 's, (&'static Deforming, &'static Prop, &'static GlobalTransform)>,
    entities: Query<'w, 's, &'static Mesh3d>,
    meshes: Res<'w, Assets<Mesh>>,
}

impl Findings<'_, '_> {
    /// The triangles of the walls that hold a liquid, in the world.
    pub fn cavity(&self, prop: Entity) -> Vec<[Vec3; 3]> {
        self.liquids.get(prop).map(ComputedLiquid::walls).unwrap_or_default()
    }

    /// Triangles that cover the mouth that a liquid pours from, in the world.
    pub fn opening(&self, prop: Entity) -> Vec<[Vec3; 3]> {
        self.liquids.get(prop).map(ComputedLiquid::mouth).unwrap_or_default()
    }

    /// The ends of the edge that a flag or a wave is held by, in the world.
    pub fn pinned_edge(&self, prop: Entity) -> Option<[Vec3; 2]> {
        let (state, _, pose) = self.deformed.get(prop).ok()?;
        Some(state.pinned_edge()?.map(|end| pose.transform_point(end)))
    }

    /// For each vertex of one of a prop's mesh entities, its place at rest in the prop's own space,
    /// and the mask's value there.
    pub fn mask(&self, prop: Entity, mesh: Entity, of: MaskOf) -> Vec<(Vec3, f32)> {
        let found = || {
            let rest = self.deformed.get(prop).ok()?.1.rest_pose_of(mesh)?;
            let mesh = self.meshes.get(self.entities.get(mesh).ok()?)?;
            mesh.try_attribute(MASKS[of as usize]).ok()?;
            let places = meshes::vectors(mesh, Mesh::ATTRIBUTE_POSITION).into_iter();
            let pairs = places.zip(meshes::vectors(mesh, MASKS[of as usize]));
            Some(pairs.map(|(place, mask)| (rest.transform_point3(place.xyz()), mask.w)).collect())
        };
        found().unwrap_or_default()
    }
}
