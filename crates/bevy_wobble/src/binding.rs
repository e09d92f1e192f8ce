//! Gives stale props their effects.

use std::convert::Infallible;
use std::hash::BuildHasher;
use std::sync::Arc;

use bevy::asset::{AssetPath, LoadState};
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use wobble_runtime::deform::Refinement;
use wobble_runtime::deformers::Jelly;
use wobble_runtime::liquid::ComputedLiquid;
use wobble_runtime::optics::Lens;
use wobble_runtime::{
    Error, Liquid, LiquidSource, Meshes, Picture, PropId, Recipe, Shape, Stoppers, axis_lengths,
    mean_scale,
};

use crate::deform::{Deformed, DeformedAssets};
use crate::holder::HeldBy;
use crate::liquid::{LiquidAssets, read_label_textures, watch_stoppers};
use crate::materials::moves_texture;
use crate::prop::{
    Appearance, BindError, BoundScale, EffectStatus, Part, Prop, Replacements, Shapes, Stale,
    Upload, Versions, WorldPoses, gather,
};
use crate::runtime::{Link, Runtime};
use crate::schedule::{BindSystems, Binding};
use crate::sight::InSight;
use crate::traced::is_clear;
use crate::warnings::{warn_of_failure, warn_once};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Shapes<Uploaded>>().add_systems(Binding, bind.in_set(BindSystems::Attach));
}

/// A prepared shape, with the assets that draw it.
struct Uploaded(Shape, ShapeAssets);

enum ShapeAssets {
    Liquid(Box<LiquidAssets>),
    Deformed(DeformedAssets),
}

/// What a prop shows now.
#[derive(Component)]
struct Attached {
    /// Of the shape, and of the meshes and materials that show it.
    hash: u64,
    /// A bit for each cork or lid that is not drawn.
    hidden: u64,
    /// Held so that it stays ready for the next copy.
    shape: Arc<Uploaded>,
}

fn bind(world: &mut World) {
    let mut stale = std::mem::take(&mut world.resource_mut::<Stale>().0);
    world.resource_mut::<Runtime>().take_stale(|tag| _ = stale.insert(Entity::from_bits(tag)));
    let mut poses = WorldPoses::default();
    for entity in stale {
        let id = world.get::<Link>(entity).map(|link| **link);
        let Some((id, mut prop)) =
            id.zip(world.get_mut::<Prop>(entity).map(|mut prop| std::mem::take(&mut *prop)))
        else {
            continue;
        };
        let mut parts = gather(world, entity, &mut prop);
        let pose = poses.of(world, entity);
        let scale = mean_scale(&pose);
        // It may have been there before the entity had an effect.
        let refinement = world.get::<Refinement>(entity).copied().unwrap_or_default();
        let mut runtime = world.resource_mut::<Runtime>();
        let Ok(recipe) = runtime.set(id, &refinement).and_then(|()| runtime.recipe(id, scale))
        else {
            detach(world, entity, id);
            let mut entity = world.entity_mut(entity);
            entity.remove::<(Prop, Replacements, BoundScale, EffectStatus)>();
            if !entity.contains::<LiquidSource>() {
                entity.remove::<Link>();
            }
            continue;
        };
        let recipe = recipe.stretched(axis_lengths(&pose));
        recipe.warning().into_iter().for_each(|warning| warn_once(world, entity, warning));
        match recipe.depends_on_scale() {
            true => world.entity_mut(entity).insert(BoundScale(if scale.is_normal() {
                scale
            } else {
                1.0
            })),
            false => world.entity_mut(entity).remove::<BoundScale>(),
        };
        let status = match attach(world, entity, id, &mut prop, &mut parts, recipe) {
            Ok(()) => EffectStatus::Ready,
            Err(BindError::Loading) => {
                world.resource_mut::<Stale>().extend((!parts.is_empty()).then_some(entity));
                EffectStatus::Preparing
            }
            Err(BindError::Failed(problem)) => {
                warn_of_failure(world, entity, &problem);
                detach(world, entity, id);
                EffectStatus::Failed(problem)
            }
        };
        world.entity_mut(entity).insert((prop, status));
    }
    world.resource_mut::<Shapes<Uploaded>>().sweep();
}

/// Keeps the shapes that there are now until this is next called, though no prop may have them.
pub(crate) fn keep_shapes(world: &mut World) {
    #[derive(Resource)]
    struct Kept {
        _shapes: Vec<Arc<Uploaded>>,
    }
    let mut props = world.query::<&Attached>();
    let mut shapes: Vec<_> = props.iter(world).map(|prop| prop.shape.clone()).collect();
    shapes.dedup_by(|a, b| Arc::ptr_eq(a, b));
    if !shapes.is_empty() {
        world.insert_resource(Kept { _shapes: shapes });
    }
}

fn detach(world: &mut World, entity: Entity, id: PropId) {
    Replacements::undo(world, entity);
    world.resource_mut::<Runtime>().clear_shape(id);
    world.entity_mut(entity).remove::<(Attached, ComputedLiquid, HeldBy, Deformed, InSight)>();
}

fn attach(
    world: &mut World,
    entity: Entity,
    id: PropId,
    prop: &mut Prop,
    parts: &mut [Part],
    mut recipe: Recipe,
) -> Result<(), BindError> {
    prop.images = load_images(&mut recipe, world.resource::<AssetServer>());
    if parts.is_empty() {
        detach(world, entity, id);
        return Err(BindError::Loading);
    }
    let is_vessel = world.get::<Liquid>(entity).is_some();
    let textures = if is_vessel { read_label_textures(world, parts) } else { Vec::new() };
    let parts = &*parts;
    let mut key =
        recipe.key(&parts.iter().map(|part| part.names.as_slice()).collect::<Vec<_>>())?;
    let versions = world.resource::<Versions>();
    key.extend(parts.iter().map(|part| part.signature(versions)));
    key.extend(prop.images.iter().map(|image| versions.of(image.id()).to_string()));
    let is_jelly = !is_vessel && world.get::<Jelly>(entity).is_some();
    let material =
        |part: &Part| world.resource::<Assets<StandardMaterial>>().get(part.material.as_ref()?);
    let clear: Vec<bool> =
        parts.iter().map(|part| is_jelly && material(part).is_some_and(is_clear)).collect();
    key.extend(clear.iter().map(|&is_clear| if is_clear { 'c' } else { '-' }));

    let materials = Vec::from_iter(parts.iter().map(|part| {
        let moves_labels = is_vessel && material(part).is_some_and(moves_texture);
        (part.entity, part.material.as_ref().map(Handle::id), moves_labels)
    }));
    let images = world.resource::<Assets<Image>>();
    let states = textures.iter().map(|it| (it.id(), versions.of(it.id()), images.contains(it)));
    let states: Vec<_> = states.collect();
    let hash = FixedHasher.hash_one((&key, materials, states, recipe.style()));
    prop.images = prop.images.iter().cloned().chain(textures).collect();
    let hidden = stoppers(world, entity, id).hidden;
    if world
        .get::<Attached>(entity)
        .is_some_and(|attached| (attached.hash, attached.hidden) == (hash, hidden))
        && parts.iter().all(|part| Replacements::is_intact(world, part.entity))
    {
        return Ok(());
    }
    let uploaded = world.resource_scope(|world, mut shapes: Mut<Shapes<Uploaded>>| {
        shapes.get(world, &key, |world| {
            recipe
                .masks_mut()
                .try_for_each(|mask| mask.read_images(&mut |image| picture(world, image)))?;
            let meshes = parts.iter().map(|part| Ok((part.clone(), part.copy_mesh(world)?)));
            let meshes = meshes.collect::<Result<Vec<(Part, Mesh)>, BindError>>()?;
            Ok(move || prepare(&recipe, &meshes, &clear))
        })
    })?;

    uploaded.0.warning().into_iter().for_each(|warning| warn_once(world, entity, warning));
    if let ShapeAssets::Deformed(assets) = &uploaded.1 {
        assets.check_materials(world, parts)?;
    }

    // Pouring changes the fill in place, so the component may be newer than the runtime's copy of it.
    let liquid = world.get::<Liquid>(entity).cloned();
    let mut runtime = world.resource_mut::<Runtime>();
    liquid.iter().try_for_each(|liquid| runtime.set(id, liquid))?;
    let record = runtime.set_shape(id, &uploaded.0)?;
    runtime.set_seen(id, false);
    let (computed, stoppers) = (runtime.liquid(id), stoppers(world, entity, id));

    Replacements::undo(world, entity);
    let mut replacements = Replacements::default();
    match (&uploaded.1, liquid.zip(computed)) {
        (ShapeAssets::Liquid(assets), Some((liquid, computed))) => {
            prop.wall = assets.attach(world, entity, &liquid, parts, record, &mut replacements);
            for (_, part) in
                (0..64).zip(parts).filter(|(index, _)| stoppers.hidden >> index & 1 == 1)
            {
                replacements.replace::<StandardMaterial, ()>(world, entity, part, None, None);
                world.entity_mut(part.entity).insert(Appearance::Hidden);
            }
            watch_stoppers(world, entity, parts, stoppers.parts);
            world.entity_mut(entity).remove::<Deformed>().insert(computed);
        }
        (ShapeAssets::Deformed(assets), _) => {
            let deformed = assets.attach(world, entity, parts, record, &mut replacements);
            world.entity_mut(entity).remove::<(ComputedLiquid, HeldBy)>().insert(deformed);
        }
        (ShapeAssets::Liquid(_), None) => return Err(Error::NoEffect.into()),
    }
    world.entity_mut(entity).insert((
        replacements,
        InSight::default(),
        Attached { hash, hidden: stoppers.hidden, shape: uploaded },
    ));
    Ok(())
}

/// Also warns of one that cannot be hidden.
fn stoppers(world: &mut World, entity: Entity, id: PropId) -> Stoppers {
    let stoppers = world.resource::<Runtime>().stoppers(id).unwrap_or_default();
    stoppers.warning.into_iter().for_each(|warning| warn_once(world, entity, warning));
    stoppers
}

/// Runs off the main thread. `clear` says which meshes are jelly that refracts.
fn prepare(
    recipe: &Recipe,
    meshes: &[(Part, Mesh)],
    clear: &[bool],
) -> Result<Upload<Uploaded>, BindError> {
    let parts: Vec<_> = meshes.iter().map(|(part, mesh)| part.for_runtime(mesh)).collect();
    let prepared = recipe.prepare(&parts)?;
    Ok(match prepared.meshes {
        Meshes::Vessel(vessel) => {
            let upload = LiquidAssets::convert(vessel);
            Box::new(|world| Uploaded(prepared.shape, ShapeAssets::Liquid(upload(world).into())))
        }
        Meshes::Deformed(deformed) => {
            let lenses = parts
                .iter()
                .zip(clear)
                .map(|(part, &is_clear)| is_clear.then(|| Lens::of_solid(part)).flatten());
            let upload =
                DeformedAssets::convert(deformed, meshes.iter().map(|(_, mesh)| mesh).zip(lenses))?;
            Box::new(|world| Uploaded(prepared.shape, ShapeAssets::Deformed(upload(world))))
        }
    })
}

/// Starts loading the pictures that the masks name, and lists all that they read.
fn load_images(recipe: &mut Recipe, server: &AssetServer) -> Box<[Handle<Image>]> {
    let mut images = Vec::new();
    for mask in recipe.masks_mut() {
        let Ok(()) = mask.load_textures(&mut |path| {
            Ok::<_, Infallible>(server.load(AssetPath::from_path_buf(path.into())))
        });
        images.extend(mask.images().cloned());
    }
    images.into()
}

fn picture(world: &World, handle: &Handle<Image>) -> Result<Picture, BindError> {
    let Some(image) = world.resource::<Assets<Image>>().get(handle).cloned() else {
        return Err(match world.resource::<AssetServer>().load_state(handle) {
            LoadState::Failed(error) => {
                BindError::Failed(format!("its mask texture did not load: {error}"))
            }
            _ => BindError::Loading,
        });
    };
    if image.data.is_none() || image.get_color_at(0, 0).is_err() {
        return Err(BindError::Failed(
            "its mask texture cannot be read on the CPU; use an uncompressed picture, loaded with RenderAssetUsages::all()".into(),
        ));
    }
    // The numbers as the file has them, whether or not the image is marked as sRGB.
    Ok(Picture::new(image.width(), image.height(), move |x, y| match image.get_color_at(x, y) {
        Ok(Color::Srgba(color)) => color.to_vec4(),
        Ok(color) => color.to_linear().to_vec4(),
        Err(_) => Vec4::ZERO,
    }))
}
