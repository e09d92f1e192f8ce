//! Gives a prop its liquid, and turns its walls to glass.

use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::prelude::*;

use super::glass::{self, Glass};
use super::material::Tier;
use super::shape::{LiquidShape, Role};
use super::{ComputedLiquid, Liquid, LiquidPreset, Quality, Surface, VesselLook, record};
use crate::materials::{Extended, derive};
use crate::motion::{Motion, WobbleGravity};
use crate::prop::{Appearance, Outfit, Part};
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

    for (part, (role, probes)) in parts.iter().zip(&shape.parts) {
        let look = match role {
            Role::Other => VesselLook::Keep,
            Role::Contents => VesselLook::Hidden,
            Role::Wall
                if liquid.vessel == VesselLook::Auto
                    && shape.vessel.is_open()
                    && glass::is_crockery(world, part) =>
            {
                VesselLook::Keep
            }
            Role::Wall => liquid.vessel,
        };
        match (look, &part.material) {
            (VesselLook::Keep, _) | (_, None) => {}
            (VesselLook::Hidden, _) => {
                outfit.replace::<Extended<Glass>>(world, prop, part, None, None);
                world.entity_mut(part.entity).insert(Appearance::Hidden);
            }
            (_, Some(source)) => {
                let glass = Glass::of(world, source, probes);
                if let Some(labels) = glass.labels() {
                    let labels = derive(world, source, labels);
                    outfit.add_helper(
                        world,
                        part.entity,
                        part.entity,
                        (Mesh3d(part.mesh.clone()), labels, Appearance::Labels),
                    );
                }
                let glass = derive(world, source, glass);
                outfit.replace(world, prop, part, Some(glass), None);
                world.entity_mut(part.entity).insert(Appearance::Glass);
            }
        }
    }
    let like = parts.first()?.entity;
    if let Some(shell) = shape.shell.clone().filter(|_| liquid.vessel != VesselLook::Hidden) {
        let clear = derive(world, &glass::CLEAR, Glass::default());
        outfit.add_helper(world, prop, like, (Mesh3d(shell), clear, Appearance::Glass));
    }

    let meshed = liquid.surface == Surface::Mesh;
    let flat = liquid.preset == LiquidPreset::Classic;
    let tier = Tier { refracts: liquid.quality == Quality::Full && !flat, flat, meshed };
    let material = shape.materials.iter().find(|(own, _)| *own == tier)?.1.clone();
    let bounds = shape.vessel.bounds();
    let body = (
        Mesh3d(shape.bodies[usize::from(meshed)].clone()),
        MeshMaterial3d(material),
        state.slot.tag(),
    );
    outfit.add_helper(
        world,
        prop,
        like,
        (body, Appearance::Liquid, Aabb::from_min_max(bounds.min, bounds.max), NoAutoAabb),
    );

    world.get_mut::<Motion>(prop)?.follow(shape.vessel.solid().centroid, bounds.size());
    world.entity_mut(prop).insert(state);
    Some(())
}
