//! The work that is done once for each deformed shape: refining it, baking masks and directions
//! into its vertices, and cracking its shell. All of a prop's meshes are welded together for this,
//! so that none tears from the next.

use std::sync::Arc;

use bevy::math::Affine3A;
use bevy::mesh::Indices;
use bevy::prelude::*;
use wobble_core::internal::Bounds;
use wobble_core::internal::deform::{Cloth, ClothHints};
use wobble_core::internal::mesh::{
    Plates, Remesh, TriMesh, Weld, crack, directions, edge_within_budget, is_two_faced,
    refine_by_stages,
};

use super::DeformRecipe;
use super::detail::{COARSER, Levels};
use super::material::{MASKS, OUTWARD, Side, TO_PLATE};
use super::weights::Surface;
use crate::meshes;
use crate::motion::mean_scale;
use crate::prop::{PartData, Upload};

/// Edges to a wavelength.
const EDGES_PER_WAVE: f32 = 11.0;
/// Edges across the model, for the wave, flag, pulse and jelly, when no wavelength is given.
const EDGES_ACROSS: [f32; 4] = [22.0, 30.0, 20.0, 26.0];
/// The width of a shell's plates, as a share of the model's size, unless one is given.
const USUAL_PLATE: f32 = 0.08;

pub(crate) struct DeformShape {
    /// Of the parts that move, in the prop's space.
    pub(super) bounds: Bounds,
    /// Whether it was made for a wave, a flag, a pulse and a jelly.
    pub(super) effects: [bool; 4],
    /// Where the wave and the flag found their sheets.
    pub(super) sheet: Option<Cloth>,
    pub(super) cloth: Option<Cloth>,
    /// `None` for a part that no effect moves.
    pub(super) parts: Vec<Option<Prepared<Handle<Mesh>>>>,
}

impl DeformShape {
    /// Its longest side in the world.
    pub(super) fn size_at(&self, scale: Vec3) -> f32 {
        (self.bounds.extent() * scale).max_element()
    }
}

pub(super) struct Prepared<M> {
    pub skin: Arc<Levels<M>>,
    pub core: Option<M>,
    /// At rest, in the mesh's own space.
    pub bounds: Bounds,
    pub side: Side,
}

/// One part, refined.
pub(super) struct Refined<'a> {
    pub data: &'a PartData,
    pub mesh: Mesh,
    /// In the prop's space, wound as the mesh is.
    pub geometry: TriMesh,
    coarse: TriMesh,
    remesh: Remesh,
    /// The triangles of each coarser level.
    stages: [Vec<[u32; 3]>; COARSER.len()],
    outward: Vec<Vec3>,
}

pub(super) fn prepare(
    recipe: &DeformRecipe,
    parts: &[PartData],
    images: &[(AssetId<Image>, Image)],
) -> Result<Upload<DeformShape>, String> {
    let moves = |data: &PartData| {
        recipe.reaches().into_iter().flatten().any(|reach| data.part.is_named(&reach.part))
    };
    let moving = joined(parts.iter().filter(|data| moves(data)).map(PartData::geometry));
    let bounds = moving.bounds();
    if !(1e-9..1e9).contains(&bounds.size()) {
        return Err(
            "it has no triangles with a finite size to deform; give it a triangle mesh".into()
        );
    }
    let find_cloth = |part: &Option<String>, hints: ClothHints| {
        let (own, others): (Vec<_>, Vec<_>) =
            parts.iter().partition(|data| data.part.is_named(part));
        let [own, others] =
            [own, others].map(|parts| joined(parts.into_iter().map(PartData::geometry)));
        Cloth::find(&own.welded(), &others, hints).0
    };
    let cloth_length =
        recipe.flag.as_ref().map(|flag| find_cloth(&flag.part, recipe.cloth).fly.length());
    let wanted =
        (recipe.reaches().into_iter().zip(EDGES_ACROSS).zip([None, cloth_length, None, None]))
            .filter_map(|((reach, edges), size)| {
                Some(reach?.wavelength.map_or(size.unwrap_or(bounds.size()) / edges, |length| {
                    length / EDGES_PER_WAVE
                }))
            })
            .fold(f32::MAX, f32::min);
    let max_edge = if recipe.budget == 0 {
        f32::MAX
    } else {
        edge_within_budget(&moving, wanted, recipe.budget as usize)
    };

    let refined = refine_together(parts, |data| if moves(data) { max_edge } else { f32::MAX });
    let surface = Surface::new(&refined);
    let weights = surface.weigh(recipe, images)?;
    let plates = |part: &Refined| {
        let (_, size) = recipe.shell.as_ref().filter(|(name, _)| part.data.part.is_named(name))?;
        let size = size.unwrap_or(USUAL_PLATE * bounds.size()).max(bounds.size() / 200.0);
        Some(Plates::choose(&part.coarse, size))
    };

    let mut first = 0;
    let mut prepared = Vec::new();
    for part in &refined {
        let vertices = first..first + part.geometry.positions.len();
        first = vertices.end;
        if !moves(part.data) || part.geometry.triangles.is_empty() {
            prepared.push(None);
            continue;
        }
        // Directions and gradients are stored as normals are, so that they follow a skin or a node.
        let to_mesh = Mat3::from(part.data.part.prop_from_mesh.matrix3).transpose();
        let mut mesh = part.mesh.clone();
        let outward = (part.outward.iter().zip(&weights.thickness[vertices.clone()])).map(
            |(&outward, &thickness)| (to_mesh * outward).normalize_or(Vec3::Y).extend(thickness),
        );
        mesh.insert_attribute(OUTWARD, outward.collect::<Vec<Vec4>>());
        for (attribute, mask) in MASKS.into_iter().zip(&weights.masks) {
            if let Some(mask) = mask {
                let local =
                    mask[vertices.clone()].iter().map(|mask| (to_mesh * mask.xyz()).extend(mask.w));
                mesh.insert_attribute(attribute, local.collect::<Vec<Vec4>>());
            }
        }
        if recipe.masks().any(crate::Mask::reads_vertex_colors) {
            mesh.remove_attribute(Mesh::ATTRIBUTE_COLOR);
        }
        let named = |reach: &Option<super::recipe::Reach>| {
            reach.as_ref().is_some_and(|reach| part.data.part.is_named(&reach.part))
        };
        let (skin, core) = match plates(part).filter(|_| named(&recipe.pulse)) {
            Some(plates) => (vec![(0.0, cracked(&mesh, part, &plates))], Some(as_core(mesh))),
            None => (levels(mesh, part, max_edge / mean_scale(to_mesh)), None),
        };
        let bounds = meshes::geometry(&part.mesh).bounds();
        let side = match (named(&recipe.wave) || named(&recipe.flag), is_two_faced(&part.coarse)) {
            (false, _) => Side::AsGiven,
            (true, false) => Side::Both,
            (true, true) => Side::One { mirrored: to_mesh.determinant() < 0.0 },
        };
        prepared.push(Some(Prepared { skin: skin.into(), core, bounds, side }));
    }

    let (sheet, cloth, effects) =
        (weights.sheet, weights.cloth, recipe.reaches().map(|reach| reach.is_some()));
    Ok(Box::new(move |world| {
        let mut meshes = world.resource_mut::<Assets<Mesh>>();
        let mut upload = |Prepared { skin, core, bounds, side }: Prepared<Mesh>| Prepared {
            skin: Arc::new(
                Arc::unwrap_or_clone(skin)
                    .into_iter()
                    .map(|(edge, mesh)| (edge, meshes.add(mesh)))
                    .collect(),
            ),
            core: core.map(|core| meshes.add(core)),
            bounds,
            side,
        };
        DeformShape {
            bounds,
            effects,
            sheet,
            cloth,
            parts: prepared.into_iter().map(|part| part.map(&mut upload)).collect(),
        }
    }))
}

pub(super) fn joined(geometries: impl IntoIterator<Item = TriMesh>) -> TriMesh {
    let mut all = TriMesh::default();
    geometries.into_iter().for_each(|geometry| all.append(&geometry, Affine3A::IDENTITY));
    all
}

/// Directions are found on the coarse mesh and then blended, so that a cube swells into a pillow
/// with no ridges, and a smooth shape shows no facets.
fn refine_together(parts: &[PartData], max_edge: impl Fn(&PartData) -> f32) -> Vec<Refined<'_>> {
    let with_normals = |data: &PartData| match data.mesh.contains_attribute(Mesh::ATTRIBUTE_NORMAL)
    {
        true => data.mesh.clone(),
        false => meshes::with_normals(&data.mesh, &meshes::geometry(&data.mesh)),
    };
    let sources: Vec<Mesh> = parts.iter().map(with_normals).collect();
    let all = joined(
        parts
            .iter()
            .zip(&sources)
            .map(|(data, mesh)| meshes::geometry(mesh).transformed(data.part.prop_from_mesh)),
    );
    let weld = Weld::new(&all.positions);
    let mut points = weld.spread(&weld.points).into_iter();
    let mut outward = weld.spread(&directions(&weld.mesh(&all.triangles))).into_iter();

    let refine_part = |(data, source): (_, &Mesh)| {
        let own = meshes::geometry(source);
        // Welded positions make both sides of a seam split alike.
        let coarse = TriMesh {
            positions: points.by_ref().take(own.positions.len()).collect(),
            triangles: own.triangles,
        };
        let outward: Vec<Vec3> = outward.by_ref().take(coarse.positions.len()).collect();
        let edge = max_edge(data);
        let (remesh, stages) = refine_by_stages(&coarse, edge, COARSER.map(|times| times * edge));
        Refined {
            data,
            mesh: meshes::rebuild(source, &remesh),
            geometry: remesh.apply(&coarse),
            outward: remesh.mix(&outward),
            coarse,
            remesh,
            stages,
        }
    };
    parts.iter().zip(&sources).map(refine_part).collect()
}

/// A level is worth its memory only if it saves half of the next one's triangles.
fn levels(finest: Mesh, part: &Refined, edge: f32) -> Levels<Mesh> {
    let (mut levels, mut count) = (Vec::new(), part.geometry.triangles.len());
    for (times, triangles) in COARSER.into_iter().zip(&part.stages).rev() {
        if 2 * triangles.len() <= count {
            count = triangles.len();
            let indices = Indices::U32(triangles.as_flattened().to_vec());
            levels.insert(0, (times * edge, finest.clone().with_inserted_indices(indices)));
        }
    }
    levels.push((edge, finest));
    levels
}

fn cracked(mesh: &Mesh, part: &Refined, plates: &Plates) -> Mesh {
    let (remesh, centers) = crack(&part.geometry, &part.remesh.parents, plates);
    let to_mesh = Mat3::from(part.data.part.prop_from_mesh.matrix3).inverse();
    let to_plate = (remesh
        .mix(&part.geometry.positions)
        .into_iter()
        .zip(remesh.mix(&part.outward))
        .zip(centers))
    .map(|((position, outward), center)| match plates {
        Plates::Facets(_) => center - position,
        // A cell's seed is off the surface, and its plate must shrink along the surface.
        Plates::Cells(_) => (center - position).reject_from_normalized(outward.normalize_or_zero()),
    });
    let to_plate: Vec<Vec4> = to_plate.map(|offset| (to_mesh * offset).extend(0.0)).collect();
    meshes::rebuild(mesh, &remesh).with_inserted_attribute(TO_PLATE, to_plate)
}

/// The vertex shader writes the core's light to its colour.
fn as_core(mesh: Mesh) -> Mesh {
    let white = vec![Vec4::ONE; mesh.count_vertices()];
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, white)
}
