//! Gives stale props their effects.

use std::fmt::{Debug, Write};
use std::hash::BuildHasher;
use std::sync::Arc;

use bevy::asset::LoadState;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;

use super::parts::{gather, names_hint, relative_pose};
use super::watch::Versions;
use super::{
    BoundScale, EffectStatus, Outfit, Part, PartData, Prop, Shapes, Stale, Upload, warn_once,
};
use crate::deform::DeformRecipe;
use crate::liquid::LiquidRecipe;
use crate::motion::{Motion, mean_scale};
use crate::sight::InSight;

/// Why a prop cannot have its effect now.
pub(crate) enum Hitch {
    /// It will be tried again next frame.
    Loading,
    /// It will be tried again when something changes. The text gives the cause and the fix.
    Problem(String),
}

/// The settings of a family of effects that decide a shape, and what is done with that shape.
///
/// Props whose recipes print alike, and whose meshes are alike, share one shape.
pub(crate) trait Effect: Clone + Debug + PartialEq + Send + Sync + 'static {
    type Shape: Send + Sync + 'static;
    /// What [`Self::dress`] leaves on the prop.
    type State: Bundle;

    /// The recipe of an entity at this scale, if it has any of the family's components.
    fn of(entity: EntityRef, scale: f32) -> Option<Self>;

    /// The part names that it asks for.
    fn part_names(&self) -> Vec<&str>;

    /// Starts loading any pictures that it reads, and lists them.
    fn load_images(&mut self, _server: &AssetServer) -> Vec<Handle<Image>> {
        Vec::new()
    }

    /// Runs off the main thread.
    fn prepare(
        self,
        parts: Vec<PartData>,
        images: Vec<(AssetId<Image>, Image)>,
    ) -> Result<Upload<Self::Shape>, String>;

    /// The settings beyond the recipe that [`Self::dress`] depends on, as text.
    fn style(_entity: EntityRef) -> String {
        String::new()
    }

    /// Swaps the prop's meshes and materials for the effect's. `None` if the table is full.
    fn dress(
        world: &mut World,
        prop: Entity,
        parts: &[Part],
        shape: Arc<Self::Shape>,
        outfit: &mut Outfit,
    ) -> Option<()>;
}

pub(crate) fn bind(world: &mut World) {
    for entity in std::mem::take(&mut world.resource_mut::<Stale>().0) {
        let Some(mut prop) =
            world.get_mut::<Prop>(entity).map(|mut prop| std::mem::take(&mut *prop))
        else {
            continue;
        };
        let parts = gather(world, entity, &prop);
        prop.parts = parts.iter().map(Into::into).collect();
        let scale = mean_scale(relative_pose(world, None, entity).matrix3.into());
        let scale = if scale.is_normal() { scale } else { 1.0 };
        let node = world.entity(entity);
        let outcome = match (LiquidRecipe::of(node, scale), DeformRecipe::of(node, scale)) {
            (Some(liquid), deform) => {
                if deform.is_some() {
                    warn_once(
                        world,
                        entity,
                        "Liquid does not stack with Wave, Flag, Pulse or Jelly; put them on separate entities",
                    );
                }
                bind_one(world, entity, &mut prop, &parts, liquid, scale)
            }
            (None, Some(deform)) => bind_one(world, entity, &mut prop, &parts, deform, scale),
            (None, None) => {
                strip(world, entity);
                world
                    .entity_mut(entity)
                    .remove::<(Prop, Outfit, Motion, BoundScale, EffectStatus)>();
                continue;
            }
        };
        if matches!(outcome, Err(Hitch::Loading)) && !parts.is_empty() {
            world.resource_mut::<Stale>().insert(entity);
        }
        let status = match outcome {
            Ok(()) => EffectStatus::Ready,
            Err(Hitch::Loading) => EffectStatus::Preparing,
            Err(Hitch::Problem(problem)) => {
                warn_once(world, entity, &problem);
                strip(world, entity);
                prop.bound = None;
                EffectStatus::Failed(problem)
            }
        };
        world.entity_mut(entity).insert((prop, status));
    }
    world.resource_mut::<Shapes<<LiquidRecipe as Effect>::Shape>>().sweep();
    world.resource_mut::<Shapes<<DeformRecipe as Effect>::Shape>>().sweep();
}

fn strip(world: &mut World, entity: Entity) {
    Outfit::take_off(world, entity);
    world.entity_mut(entity).remove::<(
        <LiquidRecipe as Effect>::State,
        <DeformRecipe as Effect>::State,
        InSight,
    )>();
}

fn bind_one<E: Effect>(
    world: &mut World,
    entity: Entity,
    prop: &mut Prop,
    parts: &[Part],
    mut recipe: E,
    scale: f32,
) -> Result<(), Hitch> {
    if E::of(world.entity(entity), scale * 2.0).as_ref() == Some(&recipe) {
        world.entity_mut(entity).remove::<BoundScale>();
    } else {
        world.entity_mut(entity).insert(BoundScale(scale));
    }
    prop.images = recipe.load_images(world.resource::<AssetServer>()).into();
    if parts.is_empty() {
        strip(world, entity);
        prop.bound = None;
        return Err(Hitch::Loading);
    }
    let mut key = format!("{recipe:?}");
    for name in recipe.part_names() {
        let chosen: Vec<bool> =
            parts.iter().map(|part| part.names.iter().any(|own| own == name)).collect();
        if !chosen.contains(&true) {
            return Err(Hitch::Problem(names_hint(name, parts)));
        }
        let _ = write!(key, "{chosen:?}");
    }
    let versions = world.resource::<Versions>();
    key.extend(parts.iter().map(|part| part.signature(versions)));
    key.extend(prop.images.iter().map(|image| versions.of(image.id()).to_string()));

    let wearers: Vec<_> =
        parts.iter().map(|part| (part.entity, part.material.as_ref().map(Handle::id))).collect();
    let bound = FixedHasher.hash_one((&key, wearers, E::style(world.entity(entity))));
    if prop.bound == Some(bound)
        && parts.iter().all(|part| super::outfit::is_intact(world, part.entity))
    {
        return Ok(());
    }
    let shape = world.resource_scope(|world, mut shapes: Mut<Shapes<E::Shape>>| {
        shapes.get(world, &key, |world| {
            let images = prop
                .images
                .iter()
                .map(|image| copy_image(world, image))
                .collect::<Result<_, _>>()?;
            let parts = parts.iter().map(|part| part.copy(world)).collect::<Result<_, _>>()?;
            Ok(move || recipe.prepare(parts, images))
        })
    })?;

    Outfit::take_off(world, entity);
    let mut outfit = Outfit::default();
    let dressed = E::dress(world, entity, parts, shape, &mut outfit);
    world.entity_mut(entity).insert(outfit);
    prop.bound = Some(bound);
    dressed.ok_or_else(|| Hitch::Problem("the table of effects is full; despawn some props".into()))
}

fn copy_image(world: &World, handle: &Handle<Image>) -> Result<(AssetId<Image>, Image), Hitch> {
    match (world.resource::<Assets<Image>>().get(handle), world.resource::<AssetServer>().load_state(handle)) {
        (Some(image), _) if image.data.is_some() && image.get_color_at(0, 0).is_ok() => Ok((handle.id(), image.clone())),
        (Some(_), _) => Err(Hitch::Problem(
            "its mask texture cannot be read on the CPU; use an uncompressed picture, loaded with RenderAssetUsages::all()".into(),
        )),
        (None, LoadState::Failed(error)) => Err(Hitch::Problem(format!("its mask texture did not load: {error}"))),
        (None, _) => Err(Hitch::Loading),
    }
}
