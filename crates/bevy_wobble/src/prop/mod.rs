//! What all effects share: reading their settings, finding a prop's meshes, preparing their shape
//! once, swapping them for the effect's own, and putting everything back.

mod helper;
mod parts;
mod replacements;
mod settings;
mod shapes;
mod watch;

use bevy::ecs::entity::EntityIndexSet;
use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::runtime::Link;
use crate::schedule::{BindSystems, Binding};

pub(crate) use helper::{Helper, Shadowless, imitate};
pub(crate) use parts::{Part, WorldPoses, gather};
pub(crate) use replacements::{Replaced, Replacements, insert_some};
pub(crate) use settings::{effect_plugin, require, settings_plugin};
pub(crate) use shapes::{BindError, Shapes, Upload};
pub(crate) use watch::Versions;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Stale>().init_resource::<Versions>().add_systems(
        Binding,
        (
            (watch::watch_meshes, watch::watch_assets, watch::watch_scale)
                .chain()
                .in_set(BindSystems::WatchMeshes),
            helper::follow_sources.in_set(BindSystems::FollowMaterials),
        ),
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
#[require(Transform, Visibility, EffectStatus, Link, Replacements)]
pub(crate) struct Prop {
    parts: Box<[parts::KnownPart]>,
    /// Those that its masks read, or that its labels are found in.
    pub images: Box<[Handle<Image>]>,
    /// The mesh entity that holds its liquid.
    pub wall: Option<Entity>,
}

impl Prop {
    /// The mesh entity of one of the parts that its shape was prepared from.
    pub fn part(&self, index: usize) -> Option<Entity> {
        self.parts.get(index).map(|part| part.entity)
    }

    /// From the space of one of its mesh entities to its own, at rest.
    pub fn rest_pose_of(&self, mesh: Entity) -> Option<Affine3A> {
        let part = self.parts.iter().find(|part| part.entity == mesh)?;
        Some(part.prop_from_mesh.as_deref().map_or(Affine3A::IDENTITY, |&pose| pose.into()))
    }
}

/// A prop's scale when it was bound, if a setting in metres made that matter.
#[derive(Component)]
pub(crate) struct BoundScale(pub f32);

/// The props whose meshes, materials or settings may differ from those they were bound with.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct Stale(pub EntityIndexSet);
