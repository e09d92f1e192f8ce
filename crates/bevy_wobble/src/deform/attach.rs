//! Swaps a prop's meshes and materials for deforming ones.

use std::sync::Arc;

use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::light::NotShadowCaster;
use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::SkinnedMesh;
use bevy::mesh::{Indices, MeshTag, PrimitiveTopology, VertexAttributeValues as Values};
use bevy::prelude::*;
use smallvec::SmallVec;
use wobble_runtime::Bounds;
use wobble_runtime::deform::{DeformedPart, PreparedMesh, Sides};

use super::attributes::{MOST_ATTRIBUTES, mesh_attribute};
use super::bounds::DeformedBounds;
use super::detail::{Detail, Levels};
use super::material::Deforming;
use crate::materials::extend;
use crate::meshes::vectors;
use crate::prop::{Appearance, BindError, Part, Replacements, Upload, insert_some};
use crate::sight::Shows;
use crate::table::TABLE;

/// A prop whose deformers are running.
#[derive(Component)]
pub(crate) struct Deformed {
    pub(super) pieces: SmallVec<[Piece; 1]>,
}

/// A mesh entity that is drawn deformed.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub entity: Entity,
    /// The user's entity: itself, or the shell that it is the core of.
    pub part: Entity,
}

/// The meshes that copies of one deformed shape share. `None` for a part that no deformer moves.
pub(crate) struct DeformedAssets(Vec<Option<PartAssets>>);

struct PartAssets {
    skin: Arc<Levels>,
    core: Option<Handle<Mesh>>,
    sides: Sides,
    bounds: Bounds,
}

impl DeformedAssets {
    /// `sources` are the user's meshes that the parts were prepared from.
    pub fn convert<'a>(
        parts: Vec<Option<DeformedPart>>,
        sources: impl Iterator<Item = &'a Mesh>,
    ) -> Result<Upload<Self>, BindError> {
        let convert = |part: DeformedPart, source: &Mesh| {
            let skin = levels(source, &part.skin, part.drops_colors)?;
            let core = part.core.as_ref().map(|core| levels(source, core, true)).transpose()?;
            // The vertex shader writes the core's light to its colour.
            let core = core.into_iter().flatten().next_back().map(|(_, mesh)| {
                let white = vec![Vec4::ONE; mesh.count_vertices()];
                mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, white)
            });
            Ok((skin, core, part.sides, part.bounds))
        };
        let parts = parts
            .into_iter()
            .zip(sources)
            .map(|(part, source)| part.map(|part| convert(part, source)).transpose());
        let parts = parts.collect::<Result<Vec<_>, BindError>>()?;
        Ok(Box::new(|world| {
            let mut meshes = world.resource_mut::<Assets<Mesh>>();
            let upload = |part: Option<(Vec<(f32, Mesh)>, Option<Mesh>, Sides, Bounds)>| {
                let (skin, core, sides, bounds) = part?;
                let (edges, levels) =
                    skin.into_iter().map(|(edge, mesh)| (edge, meshes.add(mesh))).unzip();
                let (skin, core) =
                    (Levels { edges, meshes: levels }.into(), core.map(|core| meshes.add(core)));
                Some(PartAssets { skin, core, sides, bounds })
            };
            Self(parts.into_iter().map(upload).collect())
        }))
    }

    /// `record` is the address of the prop's.
    pub fn attach(
        &self,
        world: &mut World,
        prop: Entity,
        parts: &[Part],
        record: u32,
        replacements: &mut Replacements,
    ) -> Deformed {
        let mut pieces = SmallVec::new();
        for (part, assets) in parts.iter().zip(&self.0) {
            let Some((assets, finest)) =
                assets.as_ref().and_then(|it| Some((it, it.skin.meshes.last()?)))
            else {
                continue;
            };
            let material = |world: &mut World, source: &Handle<StandardMaterial>, is_core: bool| {
                extend(world, source, Deforming { table: TABLE, sides: assets.sides, is_core })
            };
            // A game's own kind of material is left in place, to read the record itself.
            let skin = part.material.as_ref().map(|source| material(world, source, false));
            let mesh = Some((finest.clone(), MeshTag(record)));
            replacements.replace::<_, (DeformedBounds, Detail)>(world, prop, part, skin, mesh);
            let marks = || (DeformedBounds::new(prop, assets.bounds), Shows::prop(prop));
            insert_some(world.entity_mut(part.entity).insert(marks()), Detail::of(&assets.skin));
            let piece = Piece { entity: part.entity, part: part.entity };
            pieces.push(piece);

            if let Some(core) = assets.core.clone() {
                let material = material(world, &part.material.clone().unwrap_or_default(), true);
                let bundle = (Mesh3d(core), material, MeshTag(record), Appearance::Core, marks());
                let entity = replacements.add_helper(world, part.entity, part.entity, bundle);
                copy::<SkinnedMesh>(world, part.entity, entity);
                copy::<MeshMorphWeights>(world, part.entity, entity);
                copy::<NotShadowCaster>(world, part.entity, entity);
                let follows_joints =
                    world.entity(part.entity).contains::<DynamicSkinnedMeshBounds>();
                insert_some(
                    &mut world.entity_mut(entity),
                    follows_joints.then_some(DynamicSkinnedMeshBounds),
                );
                pieces.push(Piece { entity, ..piece });
            }
        }
        Deformed { pieces }
    }
}

fn copy<C: Component + Clone>(world: &mut World, from: Entity, to: Entity) {
    let component = world.get::<C>(from).cloned();
    insert_some(&mut world.entity_mut(to), component);
}

/// Each level of detail, with the source's float attributes, skin and morph targets carried across.
fn levels(
    source: &Mesh,
    prepared: &PreparedMesh,
    drops_colors: bool,
) -> Result<Vec<(f32, Mesh)>, BindError> {
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, default());
    let kept = source
        .attributes()
        .filter(|(attribute, _)| !drops_colors || attribute.id != Mesh::ATTRIBUTE_COLOR.id);
    for (&attribute, values) in kept {
        let own = vectors(source, attribute);
        let mixed = prepared.mix(|at| own.get(at).copied().unwrap_or_default());
        let mixed = match values {
            Values::Float32(_) => Values::Float32(mixed.map(|v| v.x).collect()),
            Values::Float32x2(_) => Values::Float32x2(mixed.map(|v| v.xy().into()).collect()),
            Values::Float32x3(_) => Values::Float32x3(mixed.map(|v| v.xyz().into()).collect()),
            Values::Float32x4(_) => Values::Float32x4(mixed.map(Into::into).collect()),
            _ => continue,
        };
        mesh.insert_attribute(attribute, mixed);
    }
    mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, prepared.normals.clone());
    if !prepared.skin.is_empty() {
        let joints = prepared.skin.iter().map(|vertex| vertex.map(|(joint, _)| joint)).collect();
        let weights: Vec<[f32; 4]> =
            prepared.skin.iter().map(|vertex| vertex.map(|(_, weight)| weight)).collect();
        mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, Values::Uint16x4(joints));
        mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights);
        // Without bounds Bevy keeps the rest pose's box, which is all that can be done.
        let _ = mesh.generate_skinned_mesh_bounds();
    }
    if let Some(targets) = source.morph_targets() {
        let mixed = targets.chunks_exact(source.count_vertices().max(1)).flat_map(|target| {
            let mix = |field: fn(&MorphAttributes) -> Vec3| {
                prepared
                    .mix(move |at| target.get(at).map_or(Vec3::ZERO, field).extend(0.0))
                    .map(Vec4::truncate)
            };
            let fields = mix(|it| it.position).zip(mix(|it| it.normal)).zip(mix(|it| it.tangent));
            fields.map(|((position, normal), tangent)| {
                MorphAttributes::new(position, normal, tangent)
            })
        });
        mesh.set_morph_targets(mixed.collect());
    }

    // One is kept for the colour that a core is given.
    let own =
        mesh.attributes().filter(|(attribute, _)| attribute.id != Mesh::ATTRIBUTE_COLOR.id).count();
    if own + 1 + prepared.attributes.len() > MOST_ATTRIBUTES as usize {
        return Err(BindError::Failed(format!(
            "its mesh and its deformers need more than the {MOST_ATTRIBUTES} attributes that a vertex can have; remove a deformer"
        )));
    }
    for (attribute, values) in &prepared.attributes {
        mesh.insert_attribute(mesh_attribute(*attribute), values.clone());
    }
    let level = |(edge, triangles): &(f32, Vec<[u32; 3]>)| {
        (*edge, mesh.clone().with_inserted_indices(Indices::U32(triangles.as_flattened().to_vec())))
    };
    Ok(prepared.levels.iter().map(level).collect())
}
