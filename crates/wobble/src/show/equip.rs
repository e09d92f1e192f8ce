//! Gives a scene's objects their materials, animations and effects.

use std::collections::HashMap;

use bevy::prelude::*;
use bevy_wobble::{Floating, Liquid, Obstacle, Refinement, SourceMaterial};
use wobble_runtime::each_deformer;

use super::measure::{mesh_entities, part_names};
use super::{Actor, Show};
use crate::error::{Outcome, failure, suggestion};
use crate::inputs::Inputs;
use crate::models::Pictures;
use crate::paths::resolve;
use crate::scene::{Material, Object, read_painting};

/// The material that a mesh had before the scene changed it.
#[derive(Component)]
pub struct Original(Handle<StandardMaterial>);

/// Can be called again when the object has changed; `restyles` says whether its material may have.
pub(super) fn object(
    world: &mut World,
    show: &mut Show,
    index: usize,
    copies: &[Entity],
    restyles: bool,
) -> Outcome {
    let mut equip_all = || -> Outcome {
        let object = completed(world, show, index)?;
        let clip = object
            .animation
            .as_deref()
            .map(|name| show.models[index].animation(world, name))
            .transpose()?;
        let mut restyled = HashMap::new();
        for &actor in copies {
            let chosen = chosen_meshes(world, actor, object.part.as_deref())?;
            if restyles {
                restore_materials(world, actor);
                for (mesh, material) in chosen.into_iter().zip(object.material.iter().cycle()) {
                    restyle(world, mesh, material, &mut show.pictures, &mut restyled)?;
                }
            }
            if let Some((graph, clip)) = &clip {
                play(world, actor, graph, *clip);
            }
            set_effects(&mut world.entity_mut(actor), &object);
        }
        Ok(())
    };
    equip_all().map_err(|problem| failure!("object `{}`: {problem}", show.scene.object[index].name))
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

/// An object with its masks loaded, and with what its effects take from its other keys.
fn completed(world: &mut World, show: &mut Show, index: usize) -> Outcome<Object> {
    let Show { scene, pictures, .. } = show;
    let mut object = scene.object[index].clone();
    object.effects = object.effects.on_part(object.part.as_deref());
    // The file's points are in the model's space, which is turned and scaled within its object.
    let fix = object.model_fix().compute_affine();
    if let Some(liquid) = &mut object.effects.liquid {
        liquid.opening = liquid.opening.map(|point| fix.transform_point3(point));
        for outlet in &mut liquid.outlets {
            outlet.position = fix.transform_point3(outlet.position);
            outlet.direction = outlet.direction.map(|way| fix.transform_vector3(way));
        }
    }
    if let Some(source) = &mut object.source {
        (source.position, source.direction) =
            (fix.transform_point3(source.position), fix.transform_vector3(source.direction));
    }
    let pins = object.effects.flag.iter_mut().flat_map(|flag| &mut flag.pin_points);
    pins.for_each(|point| *point = fix.transform_point3(*point));
    // A roughness that the scene gives was chosen, unlike most models' own.
    if let Some((liquid, material)) = object.effects.liquid.as_mut().zip(object.material.as_ref()) {
        liquid.frost = liquid.frost.or(material.roughness);
    }
    for mask in object.effects.masks_mut() {
        mask.load_textures(&mut |name| pictures.mask(world, name))?;
        mask.load_paintings(&mut |name| {
            world.resource::<Inputs>().note(&resolve(&scene.folder, name));
            scene
                .paintings
                .get(name)
                .cloned()
                .map_or_else(|| read_painting(&scene.folder, name), Ok)
        })?;
    }
    Ok(object)
}

fn set_effects(actor: &mut EntityWorldMut, object: &Object) {
    fn set<C: Component + Clone>(actor: &mut EntityWorldMut, component: Option<&C>) {
        match component {
            Some(component) => actor.insert(component.clone()),
            None => actor.remove::<C>(),
        };
    }
    set::<Liquid>(actor, object.effects.get());
    set(actor, object.source.as_ref());
    set(
        actor,
        object
            .wind
            .as_ref()
            .filter(|_| object.blows_at_first())
            .map(|wind| object.in_own_space(wind))
            .as_ref(),
    );
    if let Some(mut floating) = actor.get_mut::<Floating>() {
        floating.density = object.density;
    }
    each_deformer!(D => set::<D>(actor, object.effects.get()));
    set(actor, (!object.refine).then_some(&Refinement::OFF));
    set(actor, object.obstacle.then(Obstacle::default).as_ref());
}

fn restore_materials(world: &mut World, actor: Entity) {
    for mesh in mesh_entities(world, actor) {
        if let Some(Original(material)) = world.entity_mut(mesh).take() {
            world.entity_mut(mesh).insert(MeshMaterial3d(material));
        }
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
    let plain = world.get::<MeshMaterial3d<StandardMaterial>>(mesh).map(|material| &material.0);
    let taken_over = world.get::<SourceMaterial>(mesh).map(|source| &source.0);
    // A mesh with neither is one that an effect has added.
    let Some(original) = plain.or(taken_over).cloned() else {
        return Ok(());
    };
    let source = original.id();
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
    world.entity_mut(mesh).insert((MeshMaterial3d(restyled.clone()), Original(original)));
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
