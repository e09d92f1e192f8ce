//! Swapping a mesh entity's components for an effect's, and back.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::mesh::MeshTag;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use smallvec::SmallVec;
use wobble_runtime::Bounds;

use super::{Appearance, Helper, Part, SourceMaterial, imitate};
use crate::meshes::bounds_of;
use crate::sight::Shows;
use crate::warnings::warn_once;

/// What an effect has taken from a mesh entity.
#[derive(Component)]
pub(crate) struct Replaced {
    prop: Entity,
    source: Handle<Mesh>,
    shown: AssetId<Mesh>,
    /// The game's own tag and bounds, if the effect has put its own in their place.
    kept: Option<Kept>,
    remove_own: fn(&mut EntityWorldMut),
}

/// Bounds are smaller than an `Aabb`, and every mesh of a crowd has them.
struct Kept(Option<MeshTag>, Option<Bounds>);

impl Replaced {
    /// The user's mesh: the one that was replaced, unless the game has since put in another.
    pub fn source_of<'a>(&'a self, shown: &'a Mesh3d) -> &'a Handle<Mesh> {
        if self.is_showing(shown) { &self.source } else { &shown.0 }
    }

    /// Swaps one of the effect's meshes for another, which is not taken for the game's doing.
    pub fn show(&mut self, shown: &mut Mesh3d, mesh: &Handle<Mesh>) {
        (self.shown, shown.0) = (mesh.id(), mesh.clone());
    }

    pub fn is_showing(&self, shown: &Mesh3d) -> bool {
        shown.id() == self.shown
    }
}

/// The entities that a prop has changed or made.
#[derive(Component, Default)]
pub(crate) struct Replacements(SmallVec<[Entity; 2]>);

impl Replacements {
    /// Draws a part with `material`, or not at all, and perhaps with another mesh that reads a record.
    /// `Marks` are what the caller will add to it, which go when it is restored.
    pub fn replace<M: Material, Marks: Bundle>(
        &mut self,
        world: &mut World,
        prop: Entity,
        part: &Part,
        material: Option<MeshMaterial3d<M>>,
        mesh: Option<(Handle<Mesh>, MeshTag)>,
    ) {
        // It may have just come from another prop.
        restore(world, part.entity, None);
        if mesh.is_some() && world.get::<MeshTag>(part.entity).is_some() {
            let problem = "its mesh has a MeshTag, which Wobble needs; the tag is put back when the effect is removed";
            warn_once(world, prop, problem);
        }
        let mut entity = world.entity_mut(part.entity);
        let replaced = Replaced {
            prop,
            source: part.mesh.clone(),
            shown: mesh.as_ref().map_or(part.mesh.id(), |(mesh, _)| mesh.id()),
            kept: mesh
                .as_ref()
                .map(|_| Kept(entity.get::<MeshTag>().cloned(), entity.get().map(bounds_of))),
            remove_own: |entity| {
                _ = entity.remove::<(MeshMaterial3d<M>, Marks, Appearance, Shows)>()
            },
        };
        entity.insert(replaced).remove::<MeshMaterial3d<StandardMaterial>>();
        insert_some(&mut entity, mesh.map(|(mesh, tag)| (Mesh3d(mesh), tag)));
        insert_some(&mut entity, part.material.clone().map(SourceMaterial));
        insert_some(&mut entity, material);
        self.0.push(part.entity);
    }

    /// Spawns a child of a mesh entity, which is seen whenever that is.
    pub fn add_helper(&mut self, world: &mut World, source: Entity, bundle: impl Bundle) -> Entity {
        let mut helper = world.spawn((Helper, ChildOf(source), bundle));
        imitate(&mut helper, source);
        self.0.push(helper.id());
        helper.id()
    }

    /// A helper that also has its source's skeleton and morphs.
    pub fn add_twin(&mut self, world: &mut World, source: Entity, bundle: impl Bundle) -> Entity {
        let twin = self.add_helper(world, source, bundle);
        let source = world.entity(source);
        let (skin, morphs) =
            (source.get::<SkinnedMesh>().cloned(), source.get::<MeshMorphWeights>().cloned());
        let bounds =
            source.contains::<DynamicSkinnedMeshBounds>().then_some(DynamicSkinnedMeshBounds);
        let mut twin = world.entity_mut(twin);
        insert_some(&mut twin, skin);
        insert_some(&mut twin, morphs);
        insert_some(&mut twin, bounds);
        twin.id()
    }

    /// False if the game has put its own mesh or material back over the effect's.
    pub fn is_intact(world: &World, entity: Entity) -> bool {
        world.get::<Replaced>(entity).is_none_or(|replaced| {
            world.get::<Mesh3d>(entity).is_some_and(|shown| replaced.is_showing(shown))
                && world.get::<MeshMaterial3d<StandardMaterial>>(entity).is_none()
        })
    }

    /// Leaves the prop's entities as the user made them.
    pub fn undo(world: &mut World, prop: Entity) {
        let replacements = world
            .get_mut::<Replacements>(prop)
            .map(|mut own| std::mem::take(&mut *own))
            .unwrap_or_default();
        for entity in replacements.0 {
            match world.get::<Helper>(entity) {
                Some(_) => _ = world.despawn(entity),
                None => restore(world, entity, Some(prop)),
            }
        }
    }
}

fn restore(world: &mut World, entity: Entity, only_from: Option<Entity>) {
    let Ok(mut entity) = world.get_entity_mut(entity) else {
        return;
    };
    let owned = entity
        .get::<Replaced>()
        .is_some_and(|replaced| only_from.is_none_or(|prop| prop == replaced.prop));
    let Some(replaced) = owned.then(|| entity.take::<Replaced>()).flatten() else {
        return;
    };
    (replaced.remove_own)(&mut entity);
    if let Some(source) = entity.take::<SourceMaterial>() {
        entity.insert_if_new(MeshMaterial3d(source.0));
    }
    let mesh = entity.get::<Mesh3d>().map(|shown| Mesh3d(replaced.source_of(shown).clone()));
    insert_some(&mut entity, mesh);
    if let Some(Kept(tag, bounds)) = replaced.kept {
        entity.remove::<(MeshTag, Aabb)>();
        insert_some(&mut entity, tag);
        insert_some(&mut entity, bounds.map(|it| Aabb::from_min_max(it.min, it.max)));
    }
}

pub(crate) fn insert_some(entity: &mut EntityWorldMut, bundle: Option<impl Bundle>) {
    if let Some(bundle) = bundle {
        entity.insert(bundle);
    }
}
