//! Notices the changes that make a prop stale.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bevy::asset::UntypedAssetId;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::outfit::Replaced;
use super::{Effect, Helper, Outfit, Prop, SourceMaterial, Unaffected, Warnings, bind};
use crate::carry::Carried;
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
    let watch = |changed: Query<EntityRef, (Changed<C>, With<Prop>)>,
                 mut removed: RemovedComponents<C>,
                 mut seen: Local<EntityHashMap<Arc<(Option<E>, String)>>>,
                 mut commands: Commands| {
        let mut stale: Vec<Entity> =
            removed.read().inspect(|entity| _ = seen.remove(entity)).collect();
        let mut latest: Option<Arc<(Option<E>, String)>> = None;
        for entity in &changed {
            let now = (E::of(entity, 1.0), E::style(entity));
            if seen.get(&entity.id()).is_none_or(|known| **known != now) {
                // Copies come in runs, and share what is remembered of them.
                latest.take_if(|latest| **latest != now);
                seen.insert(entity.id(), latest.get_or_insert_with(|| Arc::new(now)).clone());
                stale.push(entity.id());
            }
            if let Some(field) = entity.get::<C>().and_then(|settings| non_finite_field(settings)) {
                let (id, name) = (entity.id(), entity.get::<Name>().cloned());
                let problem = format!(
                    "{}::{field} is not finite, so its default is used",
                    C::short_type_path()
                );
                commands.queue(move |world: &mut World| {
                    world.resource_mut::<Warnings>().say(id, name.as_ref(), &problem)
                });
            }
        }
        if !stale.is_empty() {
            commands.queue(move |world: &mut World| {
                for entity in stale {
                    world.get_mut::<Prop>(entity).iter_mut().for_each(|prop| prop.stale = true);
                }
            });
        }
    };
    app.add_systems(
        PostUpdate,
        watch.in_set(WobbleSystems::Bind).before(watch_meshes).before(bind),
    );
}

pub(super) fn watch_meshes(
    swapped: Query<(Entity, &Mesh3d, Option<&Replaced>), (Changed<Mesh3d>, Without<Helper>)>,
    rearranged: Query<
        Entity,
        Or<(
            Changed<MeshMaterial3d<StandardMaterial>>,
            Changed<SourceMaterial>,
            Changed<Children>,
            Added<Unaffected>,
            Added<Carried>,
            Added<Outfit>,
        )>,
    >,
    mut emptied: RemovedComponents<Children>,
    mut unmeshed: RemovedComponents<Mesh3d>,
    mut unmarked: RemovedComponents<Unaffected>,
    mut unbound: RemovedComponents<Prop>,
    parents: Query<&ChildOf>,
    mut props: Query<&mut Prop>,
) {
    let swapped = swapped
        .iter()
        .filter(|(_, mesh, replaced)| replaced.is_none_or(|replaced| !replaced.is_showing(mesh)));
    let removals =
        emptied.read().chain(unmeshed.read()).chain(unmarked.read()).chain(unbound.read());
    for entity in swapped.map(|(entity, ..)| entity).chain(&rearranged).chain(removals) {
        for ancestor in std::iter::once(entity).chain(parents.iter_ancestors(entity)) {
            if let Ok(mut prop) = props.get_mut(ancestor) {
                prop.stale = true;
            }
        }
    }
}

pub(super) fn watch_assets(
    mut meshes: MessageReader<AssetEvent<Mesh>>,
    mut images: MessageReader<AssetEvent<Image>>,
    mut versions: ResMut<Versions>,
    mut props: Query<&mut Prop>,
) {
    let mut edited = HashSet::new();
    versions.note(&mut meshes, &mut edited);
    versions.note(&mut images, &mut edited);
    if edited.is_empty() {
        return;
    }
    for mut prop in &mut props {
        let meshes = prop.parts.iter().map(|part| part.mesh.id().untyped());
        if meshes
            .chain(prop.images.iter().map(|image| image.id().untyped()))
            .any(|id| edited.contains(&id))
        {
            prop.stale = true;
        }
    }
}

pub(super) fn watch_scale(
    mut props: Query<(&mut Prop, &GlobalTransform), Changed<GlobalTransform>>,
) {
    for (mut prop, pose) in &mut props {
        if let Some(bound) = prop.bound_scale {
            let scale = mean_scale(pose.affine().matrix3.into());
            prop.stale |= scale.is_normal() && !(0.8..1.25).contains(&(scale / bound));
        }
    }
}
