//! Notices the changes that make a prop stale.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bevy::asset::UntypedAssetId;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::outfit::Replaced;
use super::{
    BoundScale, Effect, Helper, Outfit, Prop, SourceMaterial, Stale, Unaffected, Warnings, bind,
};
use crate::carry::Carried;
use crate::changes::Changes;
use crate::limits::non_finite_field;
use crate::motion::mean_scale;
use crate::plugin::WobbleSystems;

/// How often each mesh or picture has been edited or reloaded.
#[derive(Resource, Default)]
pub(super) struct Versions(HashMap<UntypedAssetId, u32>);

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
                AssetEvent::Removed { id } => _ = self.0.remove(&id.untyped()),
                _ => {}
            }
        }
    }
}

/// Rebinds a prop when its component `C` comes, goes, or changes the recipe `E`. Settings that
/// only feed the record can so be changed every frame for next to nothing.
pub(crate) fn watch_settings<C: Component + Reflect + TypePath, E: Effect>(app: &mut App) {
    let watch = |settings: Changes<C>,
                 props: Query<EntityRef, With<Prop>>,
                 mut removed: RemovedComponents<C>,
                 mut seen: Local<EntityHashMap<Arc<(Option<E>, String)>>>,
                 mut commands: Commands| {
        let mut stale: Vec<Entity> =
            removed.read().inspect(|entity| _ = seen.remove(entity)).collect();
        let mut latest: Option<Arc<(Option<E>, String)>> = None;
        settings.changed(|entity, settings| {
            let Ok(prop) = props.get(entity) else {
                return;
            };
            let now = (E::of(prop, 1.0), E::style(prop));
            if seen.get(&entity).is_none_or(|known| **known != now) {
                // Copies come in runs, and share what is remembered of them.
                latest.take_if(|latest| **latest != now);
                seen.insert(entity, latest.get_or_insert_with(|| Arc::new(now)).clone());
                stale.push(entity);
            }
            if let Some(field) = non_finite_field(settings) {
                let name = prop.get::<Name>().cloned();
                let problem = format!(
                    "{}::{field} is not finite, so its default is used",
                    C::short_type_path()
                );
                commands.queue(move |world: &mut World| {
                    world.resource_mut::<Warnings>().say(entity, name.as_ref(), &problem)
                });
            }
        });
        if !stale.is_empty() {
            commands.queue(move |world: &mut World| world.resource_mut::<Stale>().extend(stale));
        }
    };
    app.add_systems(
        PostUpdate,
        watch.in_set(WobbleSystems::Bind).before(watch_meshes).before(bind),
    );
}

pub(super) fn watch_meshes(
    meshes: Changes<Mesh3d>,
    materials: (Changes<MeshMaterial3d<StandardMaterial>>, Changes<SourceMaterial>),
    children: Changes<Children>,
    marks: (Changes<Unaffected>, Changes<Carried>, Changes<Outfit>),
    mut emptied: RemovedComponents<Children>,
    mut unmeshed: RemovedComponents<Mesh3d>,
    mut unmarked: RemovedComponents<Unaffected>,
    mut unbound: RemovedComponents<Prop>,
    replaced: Query<Option<&Replaced>, Without<Helper>>,
    parents: Query<&ChildOf>,
    props: Query<(), With<Prop>>,
    mut stale: ResMut<Stale>,
) {
    let mut touch = |entity: Entity| {
        let lineage = std::iter::once(entity).chain(parents.iter_ancestors(entity));
        stale.extend(lineage.filter(|&ancestor| props.contains(ancestor)));
    };
    marks.2.added(|entity, _| touch(entity));
    marks.1.added(|entity, _| touch(entity));
    marks.0.added(|entity, _| touch(entity));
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
    mut versions: ResMut<Versions>,
    props: Query<(Entity, &Prop)>,
    mut stale: ResMut<Stale>,
) {
    let mut edited = HashSet::new();
    versions.note(&mut meshes, &mut edited);
    versions.note(&mut images, &mut edited);
    if edited.is_empty() {
        return;
    }
    for (entity, prop) in &props {
        let meshes = prop.parts.iter().map(|part| part.mesh.untyped());
        if meshes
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
        let scale = mean_scale(pose.affine().matrix3.into());
        if scale.is_normal() && !(0.8..1.25).contains(&(scale / bound.0)) {
            stale.insert(entity);
        }
    }
}
