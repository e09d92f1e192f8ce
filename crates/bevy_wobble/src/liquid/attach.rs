//! Gives a prop its liquid, and turns its walls to glass.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::mesh::MeshTag;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use wobble_runtime::liquid::{Liquid, PartFacts, VesselLook, VesselMeshes};

use super::glass::{self, Glass, GlassColor};
use super::material::LiquidMaterial;
use crate::holder::{HeldBy, PlacedBy};
use crate::materials::{derive, extend};
use crate::meshes::shaded;
use crate::prop::{Appearance, Part, Replacements, Upload};
use crate::sight::Shows;

/// What copies of one vessel share.
pub(crate) struct LiquidAssets {
    vessel: VesselMeshes,
    /// The cavity's walls, without and with the grid of a meshed top.
    bodies: [Handle<Mesh>; 2],
    shell: Option<Handle<Mesh>>,
    /// What each tier's material starts from.
    material: LiquidMaterial,
}

impl LiquidAssets {
    pub fn convert(vessel: VesselMeshes) -> Upload<Self> {
        let bodies = [false, true].map(|meshed| shaded(vessel.body(meshed)));
        let shell = vessel.shell().cloned().map(shaded);
        Box::new(move |world| {
            let mut meshes = world.resource_mut::<Assets<Mesh>>();
            let (bodies, shell) =
                (bodies.map(|mesh| meshes.add(mesh)), shell.map(|mesh| meshes.add(mesh)));
            Self { material: LiquidMaterial::new(world, vessel.field()), vessel, bodies, shell }
        })
    }

    /// `record` is the address of the prop's. Returns the mesh entity that holds the liquid.
    pub fn attach(
        &self,
        world: &mut World,
        prop: Entity,
        liquid: &Liquid,
        parts: &[Part],
        record: u32,
        replacements: &mut Replacements,
    ) -> Option<Entity> {
        let (tier, plans) = self
            .vessel
            .plan(liquid, &parts.iter().map(|part| facts(world, part)).collect::<Vec<_>>());
        let holder = parts.iter().zip(&plans).find(|(_, plan)| plan.holds).map(|(part, _)| part);
        let mut is_first_wall = true;
        for (index, (part, plan)) in parts.iter().zip(plans).enumerate() {
            let Some(source) = part.material.as_ref().filter(|_| plan.look != VesselLook::Keep)
            else {
                continue;
            };
            let glass = (plan.look != VesselLook::Hidden)
                .then(|| Glass::of(world, prop, source, &self.vessel, index));
            if let Some(labels) = glass.as_ref().and_then(Glass::labels) {
                let marks = (Appearance::Labels, GlassColor(labels.usual().xyz()));
                let labels = (Mesh3d(part.mesh.clone()), extend(world, source, labels));
                replacements.add_twin(world, part.entity, (labels, marks));
            }
            let mut appearance =
                if glass.is_some() { Appearance::Glass } else { Appearance::Hidden };
            if plan.carries_liquid {
                let material =
                    self.material.in_tier(tier).on_skin(part.prop_from_mesh, glass.as_ref());
                let material = Some(derive(world, source, material));
                replacements.replace::<_, ()>(
                    world,
                    prop,
                    part,
                    material,
                    Some((part.mesh.clone(), MeshTag(record))),
                );
                world.entity_mut(part.entity).insert(Shows::prop(prop));
                if std::mem::take(&mut is_first_wall) {
                    appearance = glass.map_or(Appearance::Liquid, |_| Appearance::LiquidInGlass);
                }
            } else {
                let glass = glass.map(|glass| extend(world, source, glass));
                replacements.replace::<_, ()>(world, prop, part, glass, None);
            }
            world.entity_mut(part.entity).insert(appearance);
        }
        let holder = holder.or(parts.first())?;
        let held = HeldBy::part(world, holder);
        match held.holder == prop {
            true => world.entity_mut(prop).remove::<HeldBy>(),
            false => world.entity_mut(prop).insert(held),
        };
        let mut in_vessel = Vec::new();
        if let Some(shell) = self.shell.clone().filter(|_| liquid.vessel != VesselLook::Hidden) {
            let clear = extend(world, &glass::CLEAR, Glass::default());
            let shell = (Mesh3d(shell), clear, Appearance::Glass);
            in_vessel.push(replacements.add_helper(world, holder.entity, shell));
        }
        if !tier.on_skin {
            let material = derive(world, &glass::CLEAR, self.material.in_tier(tier));
            let body =
                (Mesh3d(self.bodies[usize::from(tier.meshed)].clone()), material, MeshTag(record));
            let bounds = (
                Aabb::from_min_max(self.vessel.bounds().min, self.vessel.bounds().max),
                NoAutoAabb,
            );
            let body = (body, bounds, Appearance::Liquid, Shows::prop(prop));
            in_vessel.push(replacements.add_helper(world, holder.entity, body));
        }
        let place = Transform::from_matrix(held.holder_from_vessel.into());
        let slack = 1e-4 * place.scale.abs().max_element();
        let fits = held.holder == holder.entity
            && place.compute_affine().abs_diff_eq(held.holder_from_vessel, slack);
        for helper in in_vessel {
            match fits {
                true => world.entity_mut(helper).insert(place),
                false => world.entity_mut(helper).insert(PlacedBy(held)),
            };
        }
        Some(holder.entity)
    }
}

fn facts<'a>(world: &World, part: &'a Part) -> PartFacts<'a> {
    let material = part
        .material
        .as_ref()
        .and_then(|handle| world.resource::<Assets<StandardMaterial>>().get(handle));
    let (mesh, entity) =
        (world.resource::<Assets<Mesh>>().get(&part.mesh), world.entity(part.entity));
    let mut facts = PartFacts::default();
    facts.names = &part.names;
    facts.is_opaque_and_textured = material.is_some_and(|material| {
        material.base_color_texture.is_some() && crate::materials::is_solid(material)
    });
    // The skin's shader needs normals, and neither morphs nor follows joints. A tag is the game's.
    facts.can_carry_liquid = part.material.is_some()
        && mesh.is_some_and(|mesh| mesh.try_attribute(Mesh::ATTRIBUTE_NORMAL).is_ok())
        && !(entity.contains::<SkinnedMesh>()
            || entity.contains::<MeshMorphWeights>()
            || entity.contains::<MeshTag>());
    facts
}
