//! Notices the changes that make a prop stale.

use std::collections::{HashMap, HashSet};

use bevy::asset::UntypedAssetId;
use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use wobble_runtime::deformers::Jelly;
use wobble_runtime::{Liquid, Recipe, mean_scale};

use super::{BoundScale, Helper, Prop, Replaced, SourceMaterial, Stale, Unaffected};
use crate::carry::Carried;
use crate::changes::Changes;
use crate::materials::moves_texture;
use crate::runtime::Link;
use crate::traced::is_clear;

/// How often each mesh or picture has been edited or reloaded.
#[derive(Resource, Default)]
pub(crate) struct Versions(HashMap<UntypedAssetId, u32>);

impl Versions {
    pub fn of(&self, id: impl Into<UntypedAssetId>) -> u32 {
        self.0.get(&id.into()).copied().unwrap_or(0)
    }

    fn note<A: Asset>(
        &mut self,
        events: &mut MessageReader<AssetEvent<A>>,
        edited: &mut HashSet<UntypedAssetId>,
    ) {
        for event in events.read() {
            match *event {
                AssetEvent::Modified { id } => {
                    *self.0.entry(id.untyped()).or_default() += 1;
                    edited.insert(id.untyped());
                }
                AssetEvent::Added { id } => _ = edited.insert(id.untyped()),
                AssetEvent::Removed { id } => _ = self.0.remove(&id.untyped()),
                _ => {}
            }
        }
    }
}

pub(super) fn watch_meshes(
    meshes: Changes<Mesh3d>,
    materials: (Changes<MeshMaterial3d<StandardMaterial>>, Changes<SourceMaterial>),
    children: Changes<Children>,
    (unaffected, carried, links): (Changes<Unaffected>, Changes<Carried>, Changes<Link>),
    mut emptied: RemovedComponents<Children>,
    mut unmeshed: RemovedComponents<Mesh3d>,
    mut unmarked: RemovedComponents<Unaffected>,
    mut unbound: RemovedComponents<Prop>,
    replaced: Query<Option<&Replaced>, Without<Helper>>,
    parents: Query<&ChildOf>,
    props: Query<(), With<Prop>>,
    mut stale: ResMut<Stale>,
) {
    // Each ancestor is visited once, however many of its descendants have changed.
    let mut visited = EntityHashSet::new();
    let mut touch = |entity: Entity| {
        let ancestors = parents.iter_ancestors(entity).take_while(|&parent| visited.insert(parent));
        stale.extend(std::iter::once(entity).chain(ancestors).filter(|&it| props.contains(it)));
    };
    links.added(|entity, _| touch(entity));
    carried.added(|entity, _| touch(entity));
    unaffected.added(|entity, _| touch(entity));
    meshes.changed(|entity, mesh| {
        if replaced.get(entity).is_ok_and(|own| own.is_none_or(|own| !own.is_showing(mesh))) {
            touch(entity);
        }
    });
    materials.0.changed(|entity, _| touch(entity));
    materials.1.changed(|entity, _| touch(entity));
    children.changed(|entity, _| touch(entity));
    emptied
        .read()
        .chain(unmeshed.read())
        .chain(unmarked.read())
        .chain(unbound.read())
        .for_each(touch);
}

pub(super) fn watch_assets(
    mut meshes: MessageReader<AssetEvent<Mesh>>,
    mut images: MessageReader<AssetEvent<Image>>,
    mut materials: MessageReader<AssetEvent<StandardMaterial>>,
    assets: Res<Assets<StandardMaterial>>,
    mut textures: Local<HashMap<AssetId<StandardMaterial>, (Option<AssetId<Image>>, [bool; 2])>>,
    (sources, vessels): (Query<&SourceMaterial>, Query<(), Or<(With<Liquid>, With<Jelly>)>>),
    mut versions: ResMut<Versions>,
    props: Query<(Entity, &Prop)>,
    mut stale: ResMut<Stale>,
) {
    let mut edited = HashSet::new();
    versions.note(&mut meshes, &mut edited);
    versions.note(&mut images, &mut edited);
    // A vessel's labels are found again when its material gets another texture or starts to move it, and a jelly may turn clear.
    for event in materials.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                let look = |it: &StandardMaterial| {
                    (
                        it.base_color_texture.as_ref().map(Handle::id),
                        [is_clear(it), moves_texture(it)],
                    )
                };
                let now = assets.get(id).map(look).unwrap_or_default();
                if textures.insert(id, now).unwrap_or_default() != now {
                    edited.insert(id.untyped());
                }
            }
            AssetEvent::Removed { id } => _ = textures.remove(&id),
            _ => {}
        }
    }
    if edited.is_empty() {
        return;
    }
    for (entity, prop) in &props {
        let meshes = prop.parts.iter().map(|part| part.mesh.untyped());
        let walls = prop.parts.iter().filter(|_| vessels.contains(entity));
        let materials = sources.iter_many(walls.map(|part| part.entity));
        if meshes
            .chain(materials.map(|source| source.0.id().untyped()))
            .chain(prop.images.iter().map(|image| image.id().untyped()))
            .any(|id| edited.contains(&id))
        {
            stale.insert(entity);
        }
    }
}

pub(super) fn watch_scale(
    props: Query<(Entity, &BoundScale, &GlobalTransform), Changed<GlobalTransform>>,
    mut stale: ResMut<Stale>,
) {
    for (entity, bound, pose) in &props {
        if !Recipe::still_fits(bound.0, mean_scale(&pose.affine())) {
            stale.insert(entity);
        }
    }
}
