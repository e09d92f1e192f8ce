//! The work that is done once for each deformed shape: refining it, and baking what its deformers
//! need into its vertices.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat3, Vec3, Vec4, Vec4Swizzles};
use wobble_core::internal::Bounds;
use wobble_core::internal::mesh::{Blend, edge_within_budget, is_two_faced};

use super::detail::COARSER;
use super::kind::{Found, Settings};
use super::refined::{mix_joints, refine_together};
use super::surface::Welded;
use super::wgsl::HEADER_TEXELS;
use super::{Cracked, Kind, Model, RefinedPart};
use crate::mask::Mask;
use crate::part::Part;
use crate::space::mean_scale;
use wobble_core::internal::mesh::TriMesh;

/// In texels. A record is built on the stack, in this much room.
pub(crate) const LONGEST_RECORD: usize = 256;

/// One deformer of a recipe.
#[derive(Clone)]
pub(crate) struct Layer {
    pub kind: Kind,
    pub settings: Arc<dyn Settings>,
    /// A copy of the settings', which the host may load pictures into.
    pub mask: Option<Mask>,
}

#[derive(Clone)]
pub(crate) struct DeformRecipe {
    /// In the order that they apply.
    pub layers: Vec<Layer>,
    /// The most triangles that may be added.
    pub budget: u32,
}

pub(crate) struct DeformedShape {
    /// Of the parts that move, in the prop's space.
    pub bounds: Bounds,
    pub(super) layers: Vec<PreparedLayer>,
    /// The length of a prop's record.
    pub(super) texels: usize,
}

pub(super) struct PreparedLayer {
    pub kind: Kind,
    pub found: Found,
    /// Its first texel in a prop's record.
    pub start: usize,
    /// Whether the bounds take its confines in place of its reach.
    pub is_confined: bool,
}

impl DeformedShape {
    pub fn feels_motion(&self) -> bool {
        self.layers.iter().any(|layer| layer.kind.feels_motion)
    }

    pub fn pinned_edge(&self) -> Option<[Vec3; 2]> {
        self.layers.iter().rev().find_map(|layer| layer.found.pinned_edge)
    }
}

/// Four floats that Wobble adds to each vertex of a mesh, in the mesh's space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// The outward direction.
    Outward,
    /// The gradient and value of the mask of the deformer with this name.
    Mask(&'static str),
    /// The first or second value that it baked. Where a mesh lacks one, it is zero.
    Baked(&'static str, usize),
}

impl Attribute {
    /// Those that the deformer with this name may have, in the order that `deform_vertex` takes them.
    pub fn of_deformer(name: &'static str) -> [Self; 3] {
        [Self::Mask(name), Self::Baked(name, 0), Self::Baked(name, 1)]
    }
}

/// Which faces of a deformed part to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sides {
    /// As the user's material has it.
    AsGiven,
    /// The front ones. It is cloth with its own back faces, which would z-fight with the backs of its
    /// front ones once it bends.
    One {
        /// Whether the part is mirrored in the prop, so that its faces are wound the other way.
        mirrored: bool,
    },
    /// Both, unless the material is see-through. It is cloth, which shows its back.
    Both,
}

/// What to draw in place of a part that a deformer moves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeformedPart {
    /// With the part's own material.
    pub skin: PreparedMesh,
    /// Unlit, under a cracked skin.
    pub core: Option<PreparedMesh>,
    /// Which faces to draw.
    pub sides: Sides,
    /// At rest, in the mesh's own space.
    pub bounds: Bounds,
    /// Whether a mask reads the vertex colours, which must then not tint the model.
    pub drops_colors: bool,
}

/// A part over new vertices, in the part's own space.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PreparedMesh {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// Likewise. They are worked out if the part had none.
    pub normals: Vec<Vec3>,
    /// Likewise, or empty.
    pub skin: Vec<[(u16, f32); 4]>,
    /// What the vertex shader needs besides.
    pub attributes: Vec<(Attribute, Vec<[f32; 4]>)>,
    /// Levels of detail over the same vertices, finest last, each with the length of its edges.
    pub levels: Vec<(f32, Vec<[u32; 3]>)>,
    sources: Vec<Blend>,
}

impl PreparedMesh {
    /// Carries any other attribute of the part, or a morph target, over to the new vertices.
    pub fn mix(&self, value: impl Fn(usize) -> Vec4) -> impl Iterator<Item = Vec4> {
        self.sources.iter().map(move |blend| blend.mix(&value))
    }

    /// Where each vertex lies among the part's own, for an exporter.
    #[doc(hidden)]
    pub fn sources(&self) -> &[Blend] {
        &self.sources
    }

    fn new(part: &Part, sources: Vec<Blend>, normals: Vec<Vec3>) -> Self {
        let skinned = sources.iter().filter(|_| !part.skin.is_empty());
        Self {
            positions: sources
                .iter()
                .map(|blend| blend.mix(|vertex| part.positions[vertex]))
                .collect(),
            skin: skinned.map(|blend| mix_joints(&part.skin, blend)).collect(),
            attributes: Vec::new(),
            levels: Vec::new(),
            normals,
            sources,
        }
    }

    /// This mesh, cut apart by the deformer with this name.
    fn cracked(&self, part: &Part, name: &'static str, Cracked { remesh, baked }: Cracked) -> Self {
        let sources = remesh.vertices.iter().map(|blend| blend.of_blends(&self.sources)).collect();
        let mix = |values: &[[f32; 4]]| {
            remesh
                .vertices
                .iter()
                .map(|blend| blend.mix(|at| Vec4::from(values[at])).into())
                .collect()
        };
        let own = Attribute::Baked(name, 0);
        let others = self.attributes.iter().filter(|(attribute, _)| *attribute != own);
        let attributes = (others.map(|(attribute, values)| (*attribute, mix(values))))
            .chain([(own, in_mesh_space(part, own, &baked))]);
        Self {
            attributes: attributes.collect(),
            levels: vec![(0.0, remesh.triangles.clone())],
            ..Self::new(part, sources, remesh.mix(&self.normals))
        }
    }
}

impl Layer {
    fn acts_on(&self, part: &Part) -> bool {
        part.is_named(self.settings.names()[0])
    }
}

impl DeformRecipe {
    /// Also gives, for each part, what to draw in its place, if any deformer moves it.
    pub fn prepare(
        &self,
        parts: &[Part],
        scale: f32,
    ) -> Result<(DeformedShape, Vec<Option<DeformedPart>>), String> {
        let moves = |part: &Part| self.layers.iter().any(|layer| layer.acts_on(part));
        let moving = TriMesh::joined(parts.iter().filter(|part| moves(part)).map(Part::geometry));
        let bounds = moving.bounds();
        if !(1e-9..1e9).contains(&bounds.size()) {
            return Err(
                "it has no triangles with a finite size to deform; give it a triangle mesh".into(),
            );
        }
        let model = Model { bounds, size: bounds.size(), scale, parts, part: None };
        let edges = (self.layers.iter()).map(|layer| {
            layer.settings.longest_edge(&Model { part: layer.settings.names()[0], ..model })
        });
        let max_edge = match self.budget {
            0 => f32::MAX,
            budget => edge_within_budget(&moving, edges.fold(f32::MAX, f32::min), budget as usize),
        };
        let refined = refine_together(parts, |part| if moves(part) { max_edge } else { f32::MAX });

        let welded = Welded::new(&refined);
        let outward =
            refined.iter().flat_map(|part| &part.outward).map(|outward| outward.extend(0.0));
        let mut attributes = vec![(Attribute::Outward, outward.collect::<Vec<Vec4>>())];
        let mut shape = DeformedShape { bounds, layers: Vec::new(), texels: HEADER_TEXELS };
        for (index, Layer { kind, settings, mask }) in self.layers.iter().enumerate() {
            let mut surface = welded.surface(settings.names()[0], mask.as_ref())?;
            let found = settings.study(&mut surface);
            let own =
                Attribute::of_deformer(kind.name()).into_iter().zip(welded.attributes(surface));
            attributes.extend(own.filter(|(_, values)| !values.is_empty()));
            let is_confined = found.confines.is_some() && index + 1 == self.layers.len();
            shape.layers.push(PreparedLayer {
                kind: *kind,
                found,
                start: shape.texels,
                is_confined,
            });
            shape.texels += kind.texels();
        }
        if shape.texels > LONGEST_RECORD {
            return Err(format!(
                "its deformers' records are over {LONGEST_RECORD} texels; make them shorter"
            ));
        }

        let mut end = 0;
        let drawn = refined.iter().map(|own| {
            let vertices = end..end + own.sources.len();
            end = vertices.end;
            (moves(own.part) && !own.geometry.triangles.is_empty())
                .then(|| self.finish(own, &model, max_edge, &attributes, vertices))
        });
        Ok((shape, drawn.collect()))
    }

    /// `vertices` are the part's, among the `attributes` of the whole prop.
    fn finish(
        &self,
        own: &RefinedPart,
        model: &Model,
        max_edge: f32,
        attributes: &[(Attribute, Vec<Vec4>)],
        vertices: Range<usize>,
    ) -> DeformedPart {
        let part = own.part;
        let attributes = (attributes.iter()).map(|(attribute, values)| {
            (*attribute, in_mesh_space(part, *attribute, &values[vertices.clone()]))
        });
        let mut whole = PreparedMesh {
            attributes: attributes.collect(),
            levels: vec![(0.0, own.geometry.triangles.clone())],
            ..PreparedMesh::new(part, own.sources.clone(), own.normals.clone())
        };
        let layers = || self.layers.iter().filter(|layer| layer.acts_on(part));
        let cracked =
            layers().filter(|layer| part.is_named(layer.settings.names()[1])).find_map(|layer| {
                Some(whole.cracked(part, layer.kind.name(), layer.settings.cut(own, model)?))
            });
        let (skin, core) = match cracked {
            Some(skin) => (skin, Some(whole)),
            None => {
                whole.levels = levels(own, max_edge / mean_scale(&part.prop_from_mesh));
                (whole, None)
            }
        };
        let sides = match layers().any(|layer| layer.kind.bends_sheets) {
            false => Sides::AsGiven,
            true if is_two_faced(&own.coarse) => {
                Sides::One { mirrored: part.prop_from_mesh.matrix3.determinant() < 0.0 }
            }
            true => Sides::Both,
        };
        let drops_colors =
            self.layers.iter().flat_map(|layer| &layer.mask).any(Mask::reads_vertex_colors);
        DeformedPart { skin, core, sides, bounds: part.mesh().bounds(), drops_colors }
    }
}

/// Directions and gradients are stored as normals are, and offsets as positions are, so that they
/// follow a skin or a node.
fn in_mesh_space(part: &Part, attribute: Attribute, values: &[Vec4]) -> Vec<[f32; 4]> {
    let axes = Mat3::from(part.prop_from_mesh.matrix3);
    let to_mesh =
        if matches!(attribute, Attribute::Baked(..)) { axes.inverse() } else { axes.transpose() };
    let turn = |value: &Vec4| match attribute {
        Attribute::Outward => (to_mesh * value.xyz()).normalize_or(Vec3::Y),
        _ => to_mesh * value.xyz(),
    };
    values.iter().map(|value| turn(value).extend(value.w).into()).collect()
}

/// A level is worth its memory only if it saves half of the next one's triangles.
fn levels(part: &RefinedPart, edge: f32) -> Vec<(f32, Vec<[u32; 3]>)> {
    let mut levels = vec![(edge, part.geometry.triangles.clone())];
    for (times, triangles) in COARSER.into_iter().zip(&part.stages).rev() {
        if 2 * triangles.len() <= levels[0].1.len() {
            levels.insert(0, (times * edge, triangles.clone()));
        }
    }
    levels
}
