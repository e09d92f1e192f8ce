//! What all effects share: finding a prop's meshes, preparing their shape once, swapping them for
//! the effect's own, and putting everything back.

mod binding;
mod outfit;
mod parts;
mod shapes;
mod watch;

use std::collections::HashSet;

use bevy::ecs::entity::EntityIndexSet;
use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::plugin::WobbleSystems;

pub(crate) use binding::{Effect, Hitch, bind};
pub(crate) use outfit::{Helper, Outfit, Replaced, insert_some};
pub(crate) use parts::{Part, PartData};
pub(crate) use shapes::{Shapes, Upload};
pub(crate) use watch::watch_settings;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Warnings>()
        .init_resource::<Stale>()
        .init_resource::<watch::Versions>()
        .add_systems(
            PostUpdate,
            (watch::watch_meshes, watch::watch_assets, watch::watch_scale, bind)
                .chain()
                .in_set(WobbleSystems::Bind),
        );
}

/// How far an entity's effects have got. Wobble inserts it beside them.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EffectStatus {
    /// Its meshes are loading, or their shape is being worked out. It is drawn as it was.
    #[default]
    Preparing,
    /// The effects are running.
    Ready,
    /// It is drawn without them; this says why, and what to do.
    Failed(String),
}

/// The `StandardMaterial` of a mesh that an effect has taken over.
///
/// Wobble draws the mesh with a material derived from this one. Edit the asset, set this handle, or
/// insert a new `MeshMaterial3d<StandardMaterial>`, and the effect follows.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wobble::SourceMaterial;
/// fn blush(meshes: Query<&SourceMaterial>, mut materials: ResMut<Assets<StandardMaterial>>) {
///     for source in &meshes {
///         if let Some(mut material) = materials.get_mut(&source.0) {
///             material.base_color = Color::srgb(1.0, 0.4, 0.5);
///         }
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component)]
pub struct SourceMaterial(pub Handle<StandardMaterial>);

/// Keeps this entity and its descendants out of an ancestor's effects. A descendant with an effect
/// of its own needs no mark.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
pub struct Unaffected;

/// What an entity that an effect has made or changed is drawn as.
#[derive(Component, Clone, Copy, PartialEq)]
pub(crate) enum Appearance {
    Hidden,
    Glass,
    /// The solid parts of its parent, which is glass.
    Labels,
    /// The liquid of the prop that it is part of.
    Liquid,
    /// That liquid and the glass round it, on one surface.
    LiquidInGlass,
    /// The glow under its parent.
    Core,
}

/// An entity that has an effect.
#[derive(Component, Default)]
#[require(Transform, Visibility, EffectStatus, Outfit)]
pub(crate) struct Prop {
    parts: Box<[parts::KnownPart]>,
    /// A hash of the shape that it shows, and of the meshes and materials that show it.
    bound: Option<u64>,
    images: Box<[Handle<Image>]>,
}

impl Prop {
    /// From the space of one of its mesh entities to its own, at rest.
    pub fn rest_pose_of(&self, mesh: Entity) -> Option<Affine3A> {
        self.parts.iter().find(|part| part.entity == mesh).map(|part| part.prop_from_mesh.into())
    }
}

/// A prop's scale when it was bound, if a setting in metres made that matter.
#[derive(Component)]
struct BoundScale(f32);

/// The props whose meshes, materials or settings may differ from those they were bound with.
#[derive(Resource, Default, Deref, DerefMut)]
struct Stale(EntityIndexSet);

/// What has been said already. A thousand copies of one bad prop get one warning.
#[derive(Resource, Default)]
pub(crate) struct Warnings(HashSet<String>);

impl Warnings {
    pub fn say(&mut self, entity: Entity, name: Option<&Name>, problem: &str) {
        if self.0.insert(problem.to_owned()) {
            let name = name
                .map_or_else(|| format!("entity {entity}"), |name| format!("{:?}", name.as_str()));
            warn!("{name}: {problem}");
        }
    }
}

pub(crate) fn warn_once(world: &mut World, entity: Entity, problem: &str) {
    let name = world.get::<Name>(entity).cloned();
    world.resource_mut::<Warnings>().say(entity, name.as_ref(), problem);
}
