//! Gives a prop its liquid, and turns its walls to glass.

use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::mesh::MeshTag;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use wobble_runtime::liquid::{Liquid, PartFacts, PartPlan, Tier, VesselLook, VesselMeshes};
use wobble_runtime::mean_scale;

use super::distance::{Bodies, Forms, Girth};
use super::glass::{self, Glass, GlassColor};
use super::glow::GlowOf;
use super::labels::{LabelMeshes, Labels};
use super::material::LiquidMaterial;
use crate::holder::{HeldBy, PlacedBy};
use crate::materials::{derive, extend};
use crate::meshes::shaded;
use crate::prop::{Appearance, Part, Replacements, Upload, insert_some};
use crate::sight::Shows;
use crate::traced::{LensAssets, Traced};

/// What copies of one vessel share.
pub(crate) struct LiquidAssets {
    vessel: VesselMeshes,
    /// The cavity's walls.
    body: Handle<Mesh>,
    shell: Option<Handle<Mesh>>,
    drawing: Drawing,
    label_meshes: LabelMeshes,
    /// The body's levels of detail, and the hull's.
    levels: [Option<Arc<Forms>>; 2],
}

enum Drawing {
    Cheap {
        /// What each tier's material starts from.
        material: LiquidMaterial,
        /// The cavity's walls with the grid of a meshed top.
        meshed: Handle<Mesh>,
    },
    Traced {
        lens: LensAssets,
        hull: Option<Handle<Mesh>>,
        labels: Labels,
    },
}

impl LiquidAssets {
    pub fn convert(mut vessel: VesselMeshes) -> Upload<Self> {
        let mut lens = vessel.take_lens();
        let (body, hull) = (vessel.body(false), lens.as_mut().and_then(|lens| lens.hull.take()));
        let levels = [Some(&body), hull.as_ref()].map(|mesh| {
            let (pixels, coarse) = vessel.coarser(mesh?, lens.is_some())?;
            Some((pixels, shaded(coarse)))
        });
        let (body, hull, shell) =
            (shaded(body), hull.map(shaded), vessel.shell().cloned().map(shaded));
        let meshed = lens.is_none().then(|| shaded(vessel.body(true)));
        Box::new(move |world| {
            let mut meshes = world.resource_mut::<Assets<Mesh>>();
            let body = meshes.add(body);
            let [shell, hull, meshed] =
                [shell, hull, meshed].map(|mesh| mesh.map(|mesh| meshes.add(mesh)));
            let [of_body, of_hull] = levels;
            let levels =
                [(of_body, Some(&body)), (of_hull, hull.as_ref())].map(|(coarser, fine)| {
                    let (pixels, coarse) = coarser?;
                    Some(Arc::new(Forms {
                        pixels,
                        coarse: meshes.add(coarse),
                        fine: fine?.clone(),
                    }))
                });
            let drawing = match lens {
                Some(parts) => {
                    let lens = LensAssets::new(world, parts.lens, parts.walls);
                    Drawing::Traced { lens, hull, labels: Labels::new(parts.wrap) }
                }
                None => Drawing::Cheap {
                    material: LiquidMaterial::new(world, vessel.field()),
                    meshed: meshed.unwrap_or_default(),
                },
            };
            Self { vessel, body, shell, drawing, label_meshes: default(), levels }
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
        let holder = plans.iter().position(|plan| plan.holds).unwrap_or(0);
        let (mut is_first_wall, mut stain) = (true, None);
        for (index, (part, plan)) in parts.iter().zip(&plans).enumerate() {
            let Some(source) = part.material.as_ref().filter(|_| plan.look != VesselLook::Keep)
            else {
                continue;
            };
            let glass = (plan.look != VesselLook::Hidden)
                .then(|| Glass::of(world, prop, source, &self.vessel, index, plan));
            if let Some(labels) = glass.as_ref().and_then(Glass::labels) {
                let marks = (Appearance::Labels, GlassColor(labels.usual().xyz()));
                let mesh = self.label_meshes.of(world, part, labels.usual().xyz());
                let labels =
                    (Mesh3d(mesh.unwrap_or(part.mesh.clone())), extend(world, source, labels));
                replacements.add_twin(world, part.entity, (labels, marks));
            }
            let mut appearance =
                if glass.is_some() { Appearance::Glass } else { Appearance::Hidden };
            if let (true, Drawing::Cheap { material, .. }) = (plan.carries_liquid, &self.drawing) {
                let material = material.in_tier(tier).on_skin(part.prop_from_mesh, glass.as_ref());
                let material = Some(derive(world, source, material));
                let tagged = Some((part.mesh.clone(), MeshTag(record)));
                replacements.replace::<_, Girth>(world, prop, part, material, tagged);
                world.entity_mut(part.entity).insert(Shows::prop(prop));
                if std::mem::take(&mut is_first_wall) {
                    appearance = glass.map_or(Appearance::Liquid, |_| Appearance::LiquidInGlass);
                }
            } else {
                if let Some(glass) = glass.as_ref().filter(|_| plan.in_hull) {
                    stain.get_or_insert((
                        source,
                        glass.usual().xyz() * self.vessel.vertex_color(index),
                    ));
                }
                let glass =
                    glass.filter(|_| !plan.in_hull).map(|glass| extend(world, source, glass));
                replacements.replace::<_, Girth>(world, prop, part, glass, None);
            }
            let girth = Girth(self.vessel.width() / mean_scale(&part.prop_from_mesh));
            let is_drawn =
                plan.carries_liquid || (appearance == Appearance::Glass && !plan.in_hull);
            insert_some(
                world.entity_mut(part.entity).insert(appearance),
                is_drawn.then_some(girth),
            );
        }
        let holder = parts.get(holder)?;
        let held = HeldBy::part(world, holder);
        match held.holder == prop {
            true => world.entity_mut(prop).remove::<HeldBy>(),
            false => world.entity_mut(prop).insert(held),
        };
        let mut in_vessel = Vec::new();
        if let Some(shell) = self.shell.clone().filter(|_| liquid.vessel != VesselLook::Hidden) {
            let shell =
                replacements.add_helper(world, holder.entity, (Mesh3d(shell), Appearance::Glass));
            if !tier.glazed {
                let clear = extend(world, &glass::CLEAR, Glass::default());
                world.entity_mut(shell).insert((clear, Girth(self.vessel.width())));
            }
            in_vessel.push(shell);
        }
        if !tier.on_skin {
            let marks = (MeshTag(record), NoAutoAabb, Appearance::Liquid, Shows::prop(prop));
            let body = replacements.add_helper(world, holder.entity, marks);
            self.draw_body(
                world,
                body,
                tier,
                liquid,
                (parts, &plans),
                stain.unwrap_or((&glass::CLEAR, Vec3::ONE)),
            );
            if tier.refracts {
                world.entity_mut(body).insert(GlowOf { prop, lamp: None });
            }
            in_vessel.push(body);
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

    /// Gives a helper the liquid's mesh and material. `glass` is the material of any glass that it
    /// draws too, with the colour that its texture and vertices give that.
    fn draw_body(
        &self,
        world: &mut World,
        body: Entity,
        tier: Tier,
        liquid: &Liquid,
        (parts, plans): (&[Part], &[PartPlan]),
        glass: (&Handle<StandardMaterial>, Vec3),
    ) {
        let (mesh, bounds) = match &self.drawing {
            Drawing::Cheap { material, meshed } => {
                let material = derive(world, &glass::CLEAR, material.in_tier(tier));
                world.entity_mut(body).insert(material);
                (if tier.meshed { meshed } else { &self.body }, self.vessel.bounds())
            }
            Drawing::Traced { lens, hull, labels } => {
                let labels =
                    tier.glazed.then(|| labels.paint(world, &self.vessel, parts, plans)).flatten();
                let material = Traced::vessel(world, lens, tier, labels, glass.1, liquid.frost);
                let material = derive(world, glass.0, material);
                world.entity_mut(body).insert(material);
                (hull.as_ref().filter(|_| tier.glazed).unwrap_or(&self.body), lens.lens.bounds())
            }
        };
        let levels = self.levels.iter().flatten().find(|levels| levels.fine == *mesh);
        let size = (Aabb::from_min_max(bounds.min, bounds.max), Girth(self.vessel.width()));
        insert_some(
            world.entity_mut(body).insert((Mesh3d(mesh.clone()), size)),
            levels.cloned().map(Bodies),
        );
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
    facts.is_opaque = material.is_none_or(crate::materials::is_solid);
    facts.is_textured = material.is_some_and(|material| material.base_color_texture.is_some());
    facts.can_be_replaced = part.material.is_some() && !entity.contains::<MeshMorphWeights>();
    // The skin's shader needs normals, and neither morphs nor follows joints. A tag is the game's.
    facts.can_carry_liquid = part.material.is_some()
        && mesh.is_some_and(|mesh| mesh.try_attribute(Mesh::ATTRIBUTE_NORMAL).is_ok())
        && !(entity.contains::<SkinnedMesh>()
            || entity.contains::<MeshMorphWeights>()
            || entity.contains::<MeshTag>());
    facts
}
