//! Gives a prop its liquid, and turns its walls to glass.

use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::mesh::MeshTag;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;

use super::glass::{self, Glass};
use super::material::Tier;
use super::shape::{LiquidShape, Role};
use super::{ComputedLiquid, Liquid, LiquidPreset, Quality, Surface, VesselLook, record};
use crate::materials::{derive, extend};
use crate::motion::{Motion, WobbleGravity};
use crate::prop::{Appearance, Outfit, Part};
use crate::sight::{InSight, Shows};
use crate::table::Table;

pub(super) fn dress(
    world: &mut World,
    prop: Entity,
    parts: &[Part],
    shape: Arc<LiquidShape>,
    outfit: &mut Outfit,
) -> Option<()> {
    let liquid = world.get::<Liquid>(prop)?.clone();
    let state = match world.entity_mut(prop).take::<ComputedLiquid>() {
        Some(state) => ComputedLiquid {
            shape: shape.clone(),
            modes_for: (Mat3::ZERO, Vec3::ZERO, 0.0),
            ..state
        },
        None => {
            let slot = world.resource_mut::<Table>().allocate(record::LEN)?;
            ComputedLiquid::new(shape.clone(), slot, world.resource::<WobbleGravity>().get())
        }
    };

    let (flat, meshed) = (liquid.preset == LiquidPreset::Classic, liquid.surface == Surface::Mesh);
    let refracts = liquid.quality == Quality::Full && !flat;
    let walls = parts.iter().zip(&shape.parts).filter(|(_, (role, _))| *role == Role::Wall);
    let on_skin = shape.is_sealed
        && !(refracts || flat || meshed || liquid.vessel == VesselLook::Keep)
        && walls.clone().count() > 0
        && walls.clone().all(|(part, _)| can_carry_liquid(world, part));
    let (tag, mut first_wall) = (state.slot.tag(), true);

    for (part, (role, probes)) in parts.iter().zip(&shape.parts) {
        let look = look_of(world, part, *role, &liquid, &shape);
        let Some(source) = part.material.as_ref().filter(|_| look != VesselLook::Keep) else {
            continue;
        };
        let glass = (look != VesselLook::Hidden).then(|| Glass::of(world, source, probes));
        if let Some(labels) = glass.as_ref().and_then(Glass::labels) {
            let labels = (Mesh3d(part.mesh.clone()), extend(world, source, labels));
            outfit.add_helper(world, part.entity, part.entity, (labels, Appearance::Labels));
        }
        let mut appearance = if glass.is_some() { Appearance::Glass } else { Appearance::Hidden };
        if on_skin && *role == Role::Wall {
            let material = shape.material.on_skin(part.prop_from_mesh, glass.as_ref());
            let material = derive(world, source, material);
            outfit.replace(
                world,
                prop,
                part,
                Some(material),
                Some((part.mesh.clone(), tag.clone())),
            );
            world.entity_mut(part.entity).insert(Shows::prop(prop));
            if std::mem::take(&mut first_wall) {
                appearance = glass.map_or(Appearance::Liquid, |_| Appearance::LiquidInGlass);
            }
        } else {
            let glass = glass.map(|glass| extend(world, source, glass));
            outfit.replace(world, prop, part, glass, None);
        }
        world.entity_mut(part.entity).insert(appearance);
    }
    let like = parts.first()?.entity;
    if let Some(shell) = shape.shell.clone().filter(|_| liquid.vessel != VesselLook::Hidden) {
        let clear = extend(world, &glass::CLEAR, Glass::default());
        outfit.add_helper(world, prop, like, (Mesh3d(shell), clear, Appearance::Glass));
    }
    let bounds = shape.vessel.bounds();
    if !on_skin {
        let tier = Tier { refracts, flat, meshed, on_skin };
        let material = derive(world, &glass::CLEAR, shape.material.in_tier(tier));
        let body = (Mesh3d(shape.bodies[usize::from(meshed)].clone()), material, tag);
        let cover = (Aabb::from_min_max(bounds.min, bounds.max), NoAutoAabb);
        outfit.add_helper(world, prop, like, (body, cover, Appearance::Liquid, Shows::prop(prop)));
    }

    world.get_mut::<Motion>(prop)?.follow(shape.vessel.solid().centroid, bounds.size());
    world.entity_mut(prop).insert((state, InSight::default()));
    Some(())
}

fn look_of(
    world: &World,
    part: &Part,
    role: Role,
    liquid: &Liquid,
    shape: &LiquidShape,
) -> VesselLook {
    let is_crockery = || shape.vessel.is_open() && glass::is_crockery(world, part);
    match role {
        Role::Other => VesselLook::Keep,
        Role::Contents => VesselLook::Hidden,
        Role::Wall if liquid.vessel == VesselLook::Auto && is_crockery() => VesselLook::Keep,
        Role::Wall => liquid.vessel,
    }
}

/// The skin's shader needs normals, and neither morphs nor follows joints. A tag is the game's.
fn can_carry_liquid(world: &World, part: &Part) -> bool {
    let mesh = world.resource::<Assets<Mesh>>().get(&part.mesh);
    let entity = world.entity(part.entity);
    part.material.is_some()
        && mesh.is_some_and(|mesh| mesh.try_attribute(Mesh::ATTRIBUTE_NORMAL).is_ok())
        && !(entity.contains::<SkinnedMesh>()
            || entity.contains::<MeshMorphWeights>()
            || entity.contains::<MeshTag>())
}
