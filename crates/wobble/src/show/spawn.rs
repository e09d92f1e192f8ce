//! Spawns a scene's objects, and gives them their materials, animations and effects.

use std::collections::HashMap;

use bevy::prelude::*;
use bevy_wobble::{Floating, Mask, Refinement, Rider, Unaffected};

use super::measure::{mesh_entities, part_names};
use super::{Actor, OnShow, Show};
use crate::error::{Outcome, failure, suggestion};
use crate::models::Pictures;
use crate::scene::{Attach, Material, Object};

pub(super) fn actors(world: &mut World, show: &Show) {
    let mut named = HashMap::new();
    let mut children = Vec::new();
    for (index, (object, model)) in show.scene.object.iter().zip(&show.models).enumerate() {
        let start = object.pose_at(0.0).transform();
        for (copy, grid_offset) in object.grid_offsets().enumerate() {
            let name = if object.grid == [1; 3] {
                object.name.clone()
            } else {
                format!("{}[{copy}]", object.name)
            };
            let actor = Actor { object: index, grid_offset, reacting: None };
            let place = start.with_translation(start.translation + grid_offset);
            let mut entity = world.spawn((
                actor,
                OnShow,
                Unaffected,
                Name::new(name),
                place,
                Visibility::default(),
            ));
            model.insert_into(&mut entity);
            match object.attach {
                Attach::Fixed => &mut entity,
                Attach::Ride => entity.insert(Rider),
                Attach::Float => entity.insert(Floating::default()),
            };
            named.insert(&object.name, entity.id());
            children.extend(object.parent.as_ref().map(|parent| (entity.id(), parent)));
        }
    }
    for (child, parent) in children {
        world.entity_mut(child).insert(ChildOf(named[parent]));
    }
}

pub(super) fn equip(world: &mut World, show: &Show) -> Outcome {
    let mut copies = vec![Vec::new(); show.scene.object.len()];
    world
        .query::<(Entity, &Actor)>()
        .iter(world)
        .for_each(|(entity, actor)| copies[actor.object].push(entity));
    let mut pictures = Pictures::new(&show.scene.folder);
    for ((object, model), copies) in show.scene.object.iter().zip(&show.models).zip(copies) {
        let mut equip_all = || {
            let object = with_masks_loaded(world, object, &mut pictures)?;
            let clip =
                object.animation.as_deref().map(|name| model.animation(world, name)).transpose()?;
            let mut restyled = HashMap::new();
            for &actor in &copies {
                for mesh in chosen_meshes(world, actor, object.part.as_deref())? {
                    if let Some(material) = object
                        .material
                        .as_ref()
                        .or(object.spare_material.as_ref().filter(|_| model.has_no_materials()))
                    {
                        restyle(world, mesh, material, &mut pictures, &mut restyled)?;
                    }
                }
                if let Some((graph, clip)) = &clip {
                    play(world, actor, graph, *clip);
                }
                insert_effects(&mut world.entity_mut(actor), &object);
            }
            Ok(())
        };
        equip_all().map_err(|problem: crate::error::Failure| {
            failure!("object `{}`: {problem}", object.name)
        })?;
    }
    Ok(())
}

fn chosen_meshes(world: &World, actor: Entity, part: Option<&str>) -> Outcome<Vec<Entity>> {
    let all = mesh_entities(world, actor);
    if all.is_empty() {
        return Err(failure!("its model has no meshes; export it with its geometry"));
    }
    let Some(part) = part else {
        return Ok(all);
    };
    let chosen: Vec<Entity> = all
        .iter()
        .copied()
        .filter(|&mesh| part_names(world, mesh).iter().any(|name| name == part))
        .collect();
    if chosen.is_empty() {
        let mut names: Vec<String> = all.iter().flat_map(|&mesh| part_names(world, mesh)).collect();
        names.sort();
        names.dedup();
        return Err(failure!(
            "its model has no part `{part}`; {}",
            suggestion(part, names.iter().map(String::as_str))
        ));
    }
    Ok(chosen)
}

fn with_masks_loaded(
    world: &mut World,
    object: &Object,
    pictures: &mut Pictures,
) -> Outcome<Object> {
    let mut object = object.clone();
    let masks: [Option<&mut Mask>; 4] = [
        object.wave.as_mut().and_then(|wave| wave.mask.as_mut()),
        object.flag.as_mut().and_then(|flag| flag.mask.as_mut()),
        object.pulse.as_mut().and_then(|pulse| pulse.mask.as_mut()),
        object.jelly.as_mut().and_then(|jelly| jelly.mask.as_mut()),
    ];
    for mask in masks.into_iter().flatten() {
        mask.load_textures(&mut |path| pictures.mask(world, path))?;
    }
    Ok(object)
}

fn insert_effects(actor: &mut EntityWorldMut, object: &Object) {
    macro_rules! insert {
        ($($effect:ident),+) => {$(
            if let Some(mut effect) = object.$effect.clone() {
                effect.part = effect.part.or(object.part.clone());
                actor.insert(effect);
            }
        )+};
    }
    insert!(liquid, wave, flag, pulse, jelly);
    if !object.refine {
        actor.insert(Refinement::OFF);
    }
}

/// Copies that share a material share its restyled form too.
fn restyle(
    world: &mut World,
    mesh: Entity,
    style: &Material,
    pictures: &mut Pictures,
    done: &mut HashMap<AssetId<StandardMaterial>, Handle<StandardMaterial>>,
) -> Outcome {
    let source = world
        .get::<MeshMaterial3d<StandardMaterial>>(mesh)
        .map(|material| material.id())
        .unwrap_or_default();
    let texture = style.texture.as_deref().map(|path| pictures.color(world, path)).transpose()?;
    let size = world
        .get::<bevy::camera::primitives::Aabb>(mesh)
        .map_or(1.0, |aabb| aabb.half_extents.min_element());
    let mut materials = world.resource_mut::<Assets<StandardMaterial>>();
    let restyled = done.entry(source).or_insert_with(|| {
        let old = materials.get(source).cloned().unwrap_or_default();
        let plain = if texture.is_some() { Color::WHITE } else { old.base_color };
        materials.add(StandardMaterial {
            base_color: style.color.map_or(plain, |hex| hex.0),
            base_color_texture: texture.or(old.base_color_texture.clone()),
            perceptual_roughness: style.roughness.unwrap_or(old.perceptual_roughness),
            metallic: style.metallic.unwrap_or(old.metallic),
            diffuse_transmission: style.translucency.unwrap_or(old.diffuse_transmission),
            specular_transmission: style.transmission.unwrap_or(old.specular_transmission),
            thickness: style.transmission.map_or(old.thickness, |_| size),
            emissive: style.emissive.map_or(old.emissive, |hex| hex.0.into()),
            ..old
        })
    });
    world.entity_mut(mesh).insert(MeshMaterial3d(restyled.clone()));
    Ok(())
}

fn play(
    world: &mut World,
    entity: Entity,
    graph: &Handle<AnimationGraph>,
    clip: AnimationNodeIndex,
) {
    if let Some(mut player) = world.get_mut::<AnimationPlayer>(entity) {
        player.play(clip).repeat();
        world.entity_mut(entity).insert(AnimationGraphHandle(graph.clone()));
    }
    for child in world.get::<Children>(entity).map(|children| children.to_vec()).unwrap_or_default()
    {
        if world.get::<Actor>(child).is_none() {
            play(world, child, graph, clip);
        }
    }
}
