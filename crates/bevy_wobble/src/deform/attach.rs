//! Swaps a prop's meshes and materials for deforming ones.

use std::sync::Arc;

use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::SkinnedMesh;
use bevy::mesh::{Indices, MeshTag, PrimitiveTopology, VertexAttributeValues as Values};
use bevy::prelude::*;
use smallvec::SmallVec;
use wobble_runtime::Bounds;
use wobble_runtime::deform::{DeformedPart, PreparedMesh, Sides};
use wobble_runtime::optics::LensParts;

use super::bounds::FittedAt;
use super::detail::{Detail, Levels};
use super::material::Deforming;
use crate::attributes::{MOST_ATTRIBUTES, mesh_attribute};
use crate::materials::{derive, extend, unprepared_material};
use crate::meshes::vectors;
use crate::prop::{Appearance, BindError, Part, Replacements, Upload, insert_some};
use crate::sight::Shows;
use crate::table::TABLE;
use crate::traced::{LensAssets, Traced};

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

/// On a mesh entity that is drawn deformed.
#[derive(Component)]
pub(crate) struct PieceOf {
    pub(super) prop: Entity,
    pub(crate) levels: Arc<Levels>,
    /// In the mesh's space.
    pub(super) at_rest: Bounds,
}

/// The meshes that copies of one deformed shape share. `None` for a part that no deformer moves.
pub(crate) struct DeformedAssets(Vec<Option<PartAssets>>);

struct PartAssets {
    skin: Arc<Levels>,
    core: Option<Arc<Levels>>,
    sides: Sides,
    translucency: Vec2,
    bounds: Bounds,
    /// If it is a clear jelly.
    lens: Option<LensAssets>,
}

impl DeformedAssets {
    /// `sources` are the user's meshes that the parts were prepared from, each with its lens if it refracts.
    pub fn convert<'a>(
        parts: Vec<Option<DeformedPart>>,
        sources: impl Iterator<Item = (&'a Mesh, Option<LensParts>)>,
    ) -> Result<Upload<Self>, BindError> {
        let convert = |part: DeformedPart,
                       (source, lens): (&Mesh, Option<LensParts>)|
         -> Result<Upload<PartAssets>, BindError> {
            let skin = Levels::upload(levels(source, &part.skin, part.drops_colors)?, &part.skin);
            // The vertex shader writes the core's light to its colour.
            let whiten = |(edge, mesh): (f32, Mesh)| {
                let white = vec![Vec4::ONE; mesh.count_vertices()];
                (edge, mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, white))
            };
            let core = part.core.as_ref().map(|core| {
                let meshes = levels(source, core, true)?.into_iter().map(whiten).collect();
                Ok::<_, BindError>(Levels::upload(meshes, core))
            });
            let (core, sides, bounds) = (core.transpose()?, part.sides, part.bounds);
            let translucency = Vec2::new(part.translucency, part.thickness);
            Ok(Box::new(move |world| PartAssets {
                translucency,
                skin: skin(world),
                lens: lens
                    .filter(|_| core.is_none())
                    .map(|it| LensAssets::new(world, it.lens, it.walls)),
                core: core.map(|core| core(world)),
                sides,
                bounds,
            }))
        };
        let parts = parts
            .into_iter()
            .zip(sources)
            .map(|(part, source)| part.map(|part| convert(part, source)).transpose());
        let parts = parts.collect::<Result<Vec<_>, BindError>>()?;
        Ok(Box::new(|world| {
            Self(parts.into_iter().map(|part| part.map(|upload| upload(world))).collect())
        }))
    }

    /// Refuses a part that would be drawn rigid, as its material knows nothing of Wobble.
    pub fn check_materials(&self, world: &World, parts: &[Part]) -> Result<(), BindError> {
        let moved = parts
            .iter()
            .zip(&self.0)
            .filter(|(part, own)| own.is_some() && part.material.is_none());
        match moved.into_iter().find_map(|(part, _)| unprepared_material(world, part.entity)) {
            Some(name) => Err(BindError::Failed(format!(
                "its {name} does not move vertices for Wobble; set that material up as \
                `bevy_wobble::custom` says, with `custom::plugin`, or use a StandardMaterial"
            ))),
            None => Ok(()),
        }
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
            let Some(assets) = assets else {
                continue;
            };
            let material = |world: &mut World, source: &Handle<StandardMaterial>, is_core: bool| {
                extend(
                    world,
                    source,
                    Deforming {
                        table: TABLE,
                        sides: assets.sides,
                        translucency: assets.translucency,
                        is_core,
                        glows: false,
                    },
                )
            };
            let mesh = Some((assets.skin.finest().clone(), MeshTag(record)));
            if let Some((source, lens)) = part.material.as_ref().zip(assets.lens.as_ref()) {
                let own = world.entity(part.entity);
                let is_posed = own.contains::<SkinnedMesh>() || own.contains::<MeshMorphWeights>();
                let skin = Traced::jelly(world, lens, !is_posed);
                let skin = derive(world, source, skin);
                replacements.replace::<_, (PieceOf, FittedAt, Detail)>(
                    world,
                    prop,
                    part,
                    Some(skin),
                    mesh,
                );
            } else {
                // A game's own kind of material is left in place, to read the record itself.
                let skin = part.material.as_ref().map(|source| material(world, source, false));
                replacements
                    .replace::<_, (PieceOf, FittedAt, Detail)>(world, prop, part, skin, mesh);
            }
            let marks = |levels: &Arc<Levels>| {
                let (levels, at_rest) = (levels.clone(), assets.bounds);
                (PieceOf { prop, levels, at_rest }, FittedAt::default(), Shows::prop(prop))
            };
            insert_some(
                world.entity_mut(part.entity).insert(marks(&assets.skin)),
                Detail::of(&assets.skin),
            );
            let piece = Piece { entity: part.entity, part: part.entity };
            pieces.push(piece);

            if let Some(core) = &assets.core {
                let material = material(world, &part.material.clone().unwrap_or_default(), true);
                let look = (Mesh3d(core.finest().clone()), material, Appearance::Core);
                let bundle = (look, MeshTag(record), marks(core));
                let entity = replacements.add_twin(world, part.entity, bundle);
                pieces.push(Piece { entity, ..piece });
            }
        }
        Deformed { pieces }
    }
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
