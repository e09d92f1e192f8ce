//! Swaps a prop's meshes and materials for deforming ones.

use std::sync::Arc;

use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::light::NotShadowCaster;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use smallvec::SmallVec;

use super::bounds::Covers;
use super::detail::Detail;
use super::material::{Deformer, Side};
use super::record::Record;
use super::shape::DeformShape;
use super::step::{Deforming, Piece};
use crate::materials::extend;
use crate::motion::Motion;
use crate::prop::{Appearance, Outfit, Part, insert_some};
use crate::sight::{InSight, Shows};
use crate::table::{TABLE, Table};

pub(super) fn dress(
    world: &mut World,
    prop: Entity,
    parts: &[Part],
    shape: Arc<DeformShape>,
    outfit: &mut Outfit,
) -> Option<()> {
    let record = Record::allocate(&mut world.resource_mut::<Table>(), shape.effects)?;
    let (slot, mut pieces) = (&record.slot, SmallVec::new());
    for (part, prepared) in parts.iter().zip(&shape.parts) {
        let Some(prepared) = prepared else {
            continue;
        };
        // A game's own kind of material is left in place, to read the record itself.
        let mut material = |source: &Handle<StandardMaterial>, side: Side| {
            extend(world, source, Deformer { table: TABLE, side })
        };
        let skin = part.material.as_ref().map(|source| material(source, prepared.side));
        let source = part.material.clone().unwrap_or_default();
        let core = prepared.core.clone().map(|core| (core, material(&source, Side::Core)));
        let (_, finest) = prepared.skin.last()?;
        outfit.replace(world, prop, part, skin, Some((finest.clone(), slot.tag())));

        let covers = || (Covers::new(prop, prepared.bounds), Shows::prop(prop));
        insert_some(world.entity_mut(part.entity).insert(covers()), Detail::of(&prepared.skin));
        let piece = Piece { entity: part.entity, part: part.entity };
        pieces.push(piece);
        if let Some((mesh, material)) = core {
            let entity = outfit.add_helper(
                world,
                part.entity,
                part.entity,
                (Mesh3d(mesh), material, slot.tag(), Appearance::Core, covers()),
            );
            copy::<SkinnedMesh>(world, part.entity, entity);
            let follows_joints = world.entity(part.entity).contains::<DynamicSkinnedMeshBounds>();
            insert_some(
                &mut world.entity_mut(entity),
                follows_joints.then_some(DynamicSkinnedMeshBounds),
            );
            copy::<MeshMorphWeights>(world, part.entity, entity);
            copy::<NotShadowCaster>(world, part.entity, entity);
            pieces.push(Piece { entity, ..piece });
        }
    }
    if let Some(mut motion) = world.get_mut::<Motion>(prop) {
        motion.follow(shape.bounds.center(), shape.bounds.size());
    }
    let clocks =
        world.entity_mut(prop).take::<Deforming>().map(|old| old.clocks).unwrap_or_default();
    let state = Deforming { shape, pieces, clocks, record, reach: 0.0, still_frames: 0 };
    world.entity_mut(prop).insert((state, InSight::default()));
    Some(())
}

fn copy<C: Component + Clone>(world: &mut World, from: Entity, to: Entity) {
    let component = world.get::<C>(from).cloned();
    insert_some(&mut world.entity_mut(to), component);
}
