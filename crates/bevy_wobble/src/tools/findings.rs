//! What Wobble has found in a model, for tools to show.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use wobble_runtime::Effect;
use wobble_runtime::deform::Attribute;
use wobble_runtime::deformers::FoundCloth;
use wobble_runtime::liquid::{ComputedLiquid, FoundOpening};

use crate::attributes::mesh_attribute;
use crate::meshes;
use crate::prop::Prop;
use crate::runtime::{Link, Runtime};

/// An effect that has a mask. [`Findings::mask_of`] takes any deformer, by its name.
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

/// The cavities, openings, cloths, pinned edges and masks that running effects use. Each is empty where
/// the entity has no such thing.
#[derive(SystemParam)]
pub struct Findings<'w, 's> {
    liquids: Query<'w, 's, &'static ComputedLiquid>,
    runtime: Res<'w, Runtime>,
    props: Query<'w, 's, (&'static Link, &'static Prop)>,
    entities: Query<'w, 's, &'static Mesh3d>,
    meshes: Res<'w, Assets<Mesh>>,
}

impl Findings<'_, '_> {
    /// The triangles of the walls that hold a liquid, in the world.
    pub fn cavity(&self, prop: Entity) -> Vec<[Vec3; 3]> {
        self.liquids.get(prop).map(ComputedLiquid::walls).unwrap_or_default()
    }

    /// Triangles that cover the openings that a liquid pours from, in the world.
    pub fn opening(&self, prop: Entity) -> Vec<[Vec3; 3]> {
        self.openings(prop)
            .into_iter()
            .filter(|it| it.is_open)
            .flat_map(|it| it.triangles)
            .collect()
    }

    /// Each of a vessel's openings, whether or not it is open now.
    pub fn openings(&self, prop: Entity) -> Vec<FoundOpening> {
        self.liquids.get(prop).map(ComputedLiquid::openings).unwrap_or_default()
    }

    /// A prop's settings of one type, with the values that were left to Wobble filled in as they are now.
    pub fn worked_out<E: Effect>(&self, prop: Entity) -> Option<E> {
        self.runtime.worked_out(**self.props.get(prop).ok()?.0)
    }

    /// Each cloth that a flag has found, where it is at rest in the world.
    pub fn cloths(&self, prop: Entity) -> Vec<FoundCloth> {
        self.props.get(prop).map(|(link, _)| self.runtime.cloths(**link)).unwrap_or_default()
    }

    /// The ends of the edge that a flag or a wave is held by, in the world.
    pub fn pinned_edge(&self, prop: Entity) -> Option<[Vec3; 2]> {
        self.runtime.pinned_edge(**self.props.get(prop).ok()?.0)
    }

    /// For each vertex of one of a prop's mesh entities, its place at rest in the prop's own space,
    /// and the mask's value there.
    pub fn mask(&self, prop: Entity, mesh: Entity, of: MaskOf) -> Vec<(Vec3, f32)> {
        let name = match of {
            MaskOf::Wave => "wave",
            MaskOf::Flag => "flag",
            MaskOf::Pulse => "pulse",
            MaskOf::Jelly => "jelly",
        };
        self.mask_of(prop, mesh, name)
    }

    /// [`Self::mask`], for the deformer with this [`NAME`](crate::custom::Deformer::NAME).
    pub fn mask_of(&self, prop: Entity, mesh: Entity, deformer: &'static str) -> Vec<(Vec3, f32)> {
        let attribute = mesh_attribute(Attribute::Mask(deformer));
        let found = || {
            let rest = self.props.get(prop).ok()?.1.rest_pose_of(mesh)?;
            let mesh = self.meshes.get(self.entities.get(mesh).ok()?)?;
            mesh.try_attribute(attribute).ok()?;
            let places = meshes::vectors(mesh, Mesh::ATTRIBUTE_POSITION).into_iter();
            let pairs = places.zip(meshes::vectors(mesh, attribute));
            Some(pairs.map(|(place, mask)| (rest.transform_point3(place.xyz()), mask.w)).collect())
        };
        found().unwrap_or_default()
    }
}
