//! The work that is done once for each deformed shape: refining it, and baking what its deformers
//! need into its vertices.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};
use wobble_core::internal::Bounds;
use wobble_core::internal::mesh::{Blend, edge_within_budget, is_two_faced};

use super::detail::COARSER;
use super::kind::{Found, Settings};
use super::refined::{mix_joints, refine_together};
use super::surface::Welded;
use super::wgsl::HEADER_TEXELS;
use super::{Bone, Cracked, Kind, Model, RefinedPart, Skeleton, Survey};
use crate::mask::Mask;
use crate::part::Part;
use crate::phrase::Phrase;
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
    /// For [`Model::proportions`].
    pub proportions: Vec3,
}

#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct DeformedShape {
    /// Of the parts that move, in the prop's space.
    pub bounds: Bounds,
    pub(super) layers: Vec<PreparedLayer>,
    /// The length of a prop's record.
    pub(super) texels: usize,
    /// Those that its deformers follow, each with the way from the prop's space to its mesh's at rest.
    pub bones: Vec<(Bone, Affine3A)>,
    /// In the prop's units. 0 if it has no finer level of motion.
    pub detail_size: f32,
    pub warning: Option<Phrase>,
}

pub(crate) struct PreparedLayer {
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

    pub fn feels_obstacles(&self) -> bool {
        self.layers.iter().any(|layer| layer.kind.feels_obstacles)
    }

    /// What the deformer of this type found.
    pub fn found<D: super::Deformer>(&self) -> Option<&D::Shape> {
        self.layers
            .iter()
            .find(|layer| layer.kind.id == std::any::TypeId::of::<D>())?
            .found
            .shape
            .downcast_ref()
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

/// An attribute of all a prop's vertices, in the prop's space.
struct Baked {
    attribute: Attribute,
    values: Vec<Vec4>,
    /// False for plain numbers.
    turns: bool,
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
    /// For cloth, the share of light that passes through it.
    pub translucency: f32,
    /// Of that cloth, in the mesh's own space.
    pub thickness: f32,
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
        let named = parts.iter().filter(|part| self.layers.iter().any(|layer| layer.acts_on(part)));
        let bounds = TriMesh::joined(named.map(Part::geometry)).bounds();
        if !(1e-9..1e9).contains(&bounds.size()) {
            return Err(
                "it has no triangles with a finite size to deform; give it a triangle mesh".into(),
            );
        }
        let (skeleton, proportions) = (&Skeleton::new(parts), self.proportions);
        let model = Model {
            bounds,
            size: bounds.size(),
            scale,
            proportions,
            parts,
            part: None,
            skeleton,
            found: None,
        };
        let surveys = (self.layers.iter()).map(|layer| {
            layer.settings.look_over(&Model { part: layer.settings.names()[0], ..model })
        });
        let surveys = surveys.collect::<Result<Vec<Survey>, String>>()?;
        let layers = || self.layers.iter().zip(&surveys);
        let models = Vec::from_iter(layers().map(|(layer, survey)| Model {
            part: layer.settings.names()[0],
            found: survey.found.as_deref(),
            ..model
        }));
        let movers = |index: usize| {
            layers().filter(move |(layer, survey)| {
                layer.acts_on(&parts[index]) && survey.parts.get(index).is_none_or(|it| it.moves)
            })
        };
        let moves = |index: usize| movers(index).next().is_some();
        let moving = TriMesh::joined(
            (0..parts.len()).filter(|&index| moves(index)).map(|index| parts[index].geometry()),
        );
        let edges = self
            .layers
            .iter()
            .zip(&models)
            .map(|(layer, model)| layer.settings.longest_edge(model));
        let max_edge = match self.budget {
            budget if budget == 0 || moving.triangles.is_empty() => f32::MAX,
            budget => edge_within_budget(&moving, edges.fold(f32::MAX, f32::min), budget as usize),
        };
        let refined =
            refine_together(parts, |index| if moves(index) { max_edge } else { f32::MAX });

        let welded = Welded::new(&refined);
        let outward =
            refined.iter().flat_map(|part| &part.outward).map(|outward| outward.extend(0.0));
        let mut attributes =
            vec![Baked { attribute: Attribute::Outward, values: outward.collect(), turns: true }];
        let (bones, warning) =
            (Vec::new(), surveys.iter().find_map(|survey| survey.warning.map(Phrase)));
        let mut shape = DeformedShape {
            bounds,
            layers: Vec::new(),
            texels: HEADER_TEXELS,
            bones,
            detail_size: 0.0,
            warning,
        };
        for (index, Layer { kind, settings, mask }) in self.layers.iter().enumerate() {
            let mut surface = welded.surface(models[index], mask.as_ref())?;
            let found = settings.study(&mut surface);
            let turns = [true, !surface.bakes_numbers, true];
            let own = Attribute::of_deformer(kind.name())
                .into_iter()
                .zip(welded.attributes(surface))
                .zip(turns);
            let own = own.map(|((attribute, values), turns)| Baked { attribute, values, turns });
            attributes.extend(own.filter(|own| !own.values.is_empty()));
            shape.detail_size = shape.detail_size.max(found.detail_size);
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

        shape.bones = skeleton.list();

        let mut end = 0;
        let drawn = refined.iter().enumerate().map(|(index, own)| {
            let vertices = end..end + own.sources.len();
            end = vertices.end;
            let (layers, surveys): (Vec<&Layer>, Vec<&Survey>) = movers(index).unzip();
            let glow = surveys
                .iter()
                .find_map(|survey| survey.parts.get(index))
                .map_or(Vec2::ZERO, |it| it.translucency);
            (!layers.is_empty() && !own.geometry.triangles.is_empty()).then(|| DeformedPart {
                translucency: glow.x,
                thickness: glow.y / mean_scale(&own.part.prop_from_mesh),
                ..self.finish(own, &layers, (&model, max_edge), &attributes, vertices)
            })
        });
        Ok((shape, drawn.collect()))
    }

    /// `layers` are those that move the part, and `vertices` are its own among the `attributes` of the whole prop.
    fn finish(
        &self,
        own: &RefinedPart,
        layers: &[&Layer],
        (model, max_edge): (&Model, f32),
        attributes: &[Baked],
        vertices: Range<usize>,
    ) -> DeformedPart {
        let part = own.part;
        let attributes = attributes.iter().map(|Baked { attribute, values, turns }| {
            let values = &values[vertices.clone()];
            let stored = if *turns {
                in_mesh_space(part, *attribute, values)
            } else {
                values.iter().map(Vec4::to_array).collect()
            };
            (*attribute, stored)
        });
        let mut whole = PreparedMesh {
            attributes: attributes.collect(),
            levels: vec![(0.0, own.geometry.triangles.clone())],
            ..PreparedMesh::new(part, own.sources.clone(), own.normals.clone())
        };
        let layers = || layers.iter();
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
            // Thick cloth hides its own backs.
            true if own.coarse.is_watertight() && own.coarse.solid().volume > 0.0 => Sides::AsGiven,
            true => Sides::Both,
        };
        let drops_colors =
            self.layers.iter().flat_map(|layer| &layer.mask).any(Mask::reads_vertex_colors);
        let bounds = part.mesh().bounds();
        DeformedPart { skin, core, sides, translucency: 0.0, thickness: 0.0, bounds, drops_colors }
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

/// A level is worth its memory only if it saves a third of the next one's triangles.
fn levels(part: &RefinedPart, edge: f32) -> Vec<(f32, Vec<[u32; 3]>)> {
    let mut levels = vec![(edge, part.geometry.triangles.clone())];
    for (times, triangles) in COARSER.into_iter().zip(&part.stages).rev() {
        if 3 * triangles.len() <= 2 * levels[0].1.len() {
            levels.insert(0, (times * edge, triangles.clone()));
        }
    }
    levels
}
