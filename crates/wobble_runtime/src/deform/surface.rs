//! A model, as a deformer is shown it while its shape is prepared.

use glam::{Vec2, Vec3, Vec4};
use wobble_core::internal::Bounds;
use wobble_core::internal::cloth::{Cloth, ClothHints};
use wobble_core::internal::mesh::{Blend, TriMesh, Weld, gradients};

use super::kind::Erased;
use super::refined::mix_joints;
use super::{RefinedPart, Skeleton};
use crate::limits::{POSITIVE, within};
use crate::mask::{Mask, MaskPoint};
use crate::part::Part;

/// Edges to a wavelength.
const EDGES_PER_WAVE: f32 = 11.0;

/// A model before its triangles are split.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    /// Round the parts that any deformer moves, in the prop's own units.
    pub bounds: Bounds,
    /// Their longest side.
    pub size: f32,
    /// Metres to one of those units.
    pub scale: f32,
    /// The prop's scale along each of its axes, roughly, over `scale`.
    pub(crate) proportions: Vec3,
    pub(crate) parts: &'a [Part],
    /// The name of the part that this deformer acts on.
    pub(crate) part: Option<&'a str>,
    pub(crate) skeleton: &'a Skeleton<'a>,
    /// What its survey found.
    pub(super) found: Option<&'a Erased>,
}

/// What a deformer makes of a model before that is split.
#[derive(Default)]
pub struct Survey {
    pub(crate) found: Option<Box<Erased>>,
    /// One for each part, or none.
    pub(crate) parts: Vec<PartSurvey>,
    pub(crate) warning: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) struct PartSurvey {
    pub moves: bool,
    /// The share of light that it lets through, and the thickness that this crosses, in the prop's units.
    pub translucency: Vec2,
}

impl<'a> Model<'a> {
    /// The edge length that a wave of so many metres needs, if the user gave one.
    pub(crate) fn edge_for_wavelength(&self, metres: Option<f32>) -> Option<f32> {
        Some(wavelength_step(metres, self.scale)? / EDGES_PER_WAVE)
    }

    pub(crate) fn surveyed<T: 'static>(&self) -> Option<&'a T> {
        self.found?.downcast_ref()
    }
}

/// A length in the prop's own units, rounded down to one of `steps` to each doubling. Copies at like
/// scales then share a shape, and animating the length seldom makes a new one.
pub(crate) fn length_step(metres: Option<f32>, scale: f32, steps: f32) -> Option<f32> {
    within(metres, POSITIVE)
        .map(|metres| (((metres / scale).log2() * steps + 0.37).floor() / steps).exp2())
}

pub(crate) fn wavelength_step(metres: Option<f32>, scale: f32) -> Option<f32> {
    length_step(metres, scale, 2.0)
}

/// The least and the greatest of `direction · point`.
pub(crate) fn span_along<'a>(
    direction: Vec3,
    points: impl IntoIterator<Item = &'a Vec3>,
) -> [f32; 2] {
    let span = Bounds::of(points.into_iter().map(|point| point.dot(direction) * Vec3::X));
    [span.min.x, span.max.x]
}

/// All of a prop's meshes, split and welded, in the prop's space. Each list has a value for each
/// point, so every vertex at that point agrees and nothing tears.
pub struct Surface<'a> {
    mesh: &'a TriMesh,
    pub(crate) model: Model<'a>,
    /// The deformer's mask, or else 1. Its gradient turns the normals.
    pub mask: Vec<f32>,
    /// 1 on the deformer's part and 0 elsewhere. It multiplies the mask, and adds no gradient.
    pub moves: Vec<f32>,
    /// Up to two more values for [`Vertex::baked`](super::Vertex::baked); empty where unused. `xyz` is
    /// an offset, which turns and scales with the mesh, and `w` is any number.
    pub baked: [Vec<Vec4>; 2],
    /// Whether the first of those is four plain numbers, to be read from [`Vertex::numbers`](super::Vertex::numbers).
    pub bakes_numbers: bool,
}

impl<'a> Surface<'a> {
    /// One for each place where the model has vertices.
    pub fn points(&self) -> &'a [Vec3] {
        &self.mesh.positions
    }

    /// Three points for each triangle.
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        &self.mesh.triangles
    }

    /// The triangles with a corner whose value is above 0, over all the points.
    pub(crate) fn touching(&self, values: &[f32]) -> TriMesh {
        self.keeping(|triangle| touches(triangle, values))
    }

    fn keeping(&self, keep: impl Fn(&[u32; 3]) -> bool) -> TriMesh {
        let triangles = self.triangles().iter().copied().filter(keep).collect();
        TriMesh { positions: self.points().to_vec(), triangles }
    }

    /// The cloth in the deformer's part, and 1 at each point of it.
    pub(crate) fn find_cloth(&self, hints: ClothHints) -> (Cloth, Vec<f32>) {
        let others = self.keeping(|triangle| !touches(triangle, &self.moves));
        let (cloth, on_cloth) = Cloth::find(&self.touching(&self.moves), &others, hints);
        (cloth, on_cloth.iter().zip(&self.moves).map(|(cloth, moves)| cloth * moves).collect())
    }
}

fn touches(triangle: &[u32; 3], values: &[f32]) -> bool {
    triangle.iter().any(|&point| values[point as usize] > 0.0)
}

/// A prop's refined parts as one welded mesh. "Vertices" are those of all the parts, one after another.
pub(super) struct Welded<'a> {
    parts: &'a [RefinedPart<'a>],
    weld: Weld,
    mesh: TriMesh,
}

impl<'a> Welded<'a> {
    pub fn new(parts: &'a [RefinedPart<'a>]) -> Self {
        let all = TriMesh::joined(parts.iter().map(|part| part.geometry.clone()));
        let weld = Weld::new(&all.positions);
        Self { parts, mesh: weld.mesh(&all.triangles), weld }
    }

    /// What a deformer with this part and mask starts from.
    pub fn surface<'s>(
        &'s self,
        model: Model<'s>,
        mask: Option<&Mask>,
    ) -> Result<Surface<'s>, String> {
        let part = model.part;
        let each = |own: &RefinedPart| vec![f32::from(own.part.is_named(part)); own.sources.len()];
        let chosen: Vec<f32> = self.parts.iter().flat_map(each).collect();
        // A point that is shared with a still part stays with it.
        let moves: Vec<f32> = self.weld.average(&chosen).into_iter().map(f32::floor).collect();
        let mask = match mask {
            Some(mask) => self.check_inputs(mask, part).map(|()| self.sample(mask))?,
            None => vec![1.0; moves.len()],
        };
        Ok(Surface {
            mesh: &self.mesh,
            model,
            mask,
            moves,
            baked: Default::default(),
            bakes_numbers: false,
        })
    }

    /// For each vertex, the mask's gradient and value, and what was baked, if anything was.
    pub fn attributes(&self, mut surface: Surface) -> [Vec<Vec4>; 3] {
        // A game's own deformer may have left a list of any length.
        let count = self.weld.points.len();
        surface.mask.resize(count, 0.0);
        let slopes = gradients(&self.mesh, &surface.mask).into_iter();
        let mask = slopes
            .zip(surface.mask)
            .zip(surface.moves)
            .map(|((slope, value), moves)| slope.extend(value) * moves);
        let [first, second] = surface.baked;
        [mask.collect(), first, second].map(|mut values: Vec<Vec4>| {
            if values.is_empty() {
                return values;
            }
            values.resize(count, Vec4::ZERO);
            values
                .iter_mut()
                .filter(|value| !value.is_finite())
                .for_each(|value| *value = Vec4::ZERO);
            self.weld.spread(&values)
        })
    }

    fn sample(&self, mask: &Mask) -> Vec<f32> {
        let value = |part: &Part, position: Vec3, blend: &Blend| {
            let joint_weight = |wanted: &str| {
                let is_wanted = |joint: u16| {
                    part.joint_names.get(usize::from(joint)).is_some_and(|name| name == wanted)
                };
                mix_joints(&part.skin, blend)
                    .iter()
                    .filter(|joint| is_wanted(joint.0))
                    .map(|joint| joint.1)
                    .sum()
            };
            let uv: Vec2 = blend.mix(|vertex| part.uvs.get(vertex).copied().unwrap_or_default());
            let color: Vec4 =
                blend.mix(|vertex| part.colors.get(vertex).copied().unwrap_or_default());
            mask.value(&MaskPoint { position, uv, color, joint_weight: &joint_weight })
        };
        let values = self.parts.iter().flat_map(|own| {
            own.geometry
                .positions
                .iter()
                .zip(&own.sources)
                .map(|(&at, blend)| value(own.part, at, blend))
        });
        self.weld.average(&values.collect::<Vec<f32>>())
    }

    fn check_inputs(&self, mask: &Mask, name: Option<&str>) -> Result<(), String> {
        let parts = || self.parts.iter().map(|own| own.part).filter(|part| part.is_named(name));
        let problems = [
            (
                mask.lacks_picture(),
                "its mask names a texture that was not loaded; call Mask::load_pictures",
            ),
            (
                mask.reads_uvs() && parts().all(|part| part.uvs.is_empty()),
                "its mask is a texture, but its mesh has no UVs; unwrap it, or use a sphere, box or gradient mask",
            ),
            (
                mask.reads_vertex_colors() && parts().all(|part| part.colors.is_empty()),
                "its mask is a vertex colour, but its mesh has none; export the colours as COLOR_0",
            ),
            (
                mask.lacks_painting(),
                "its mask names a painted file; load the effect through SavedEffects, or use Mask::painted",
            ),
        ];
        if let Some((_, problem)) = problems.into_iter().find(|(applies, _)| *applies) {
            return Err(problem.into());
        }
        let mut known: Vec<&str> =
            parts().flat_map(|part| &part.joint_names).map(String::as_str).collect();
        known.sort_unstable();
        known.dedup();
        match mask.joints().find(|joint| !known.contains(joint)) {
            Some(joint) => Err(format!(
                "its mask names the joint {joint:?}, which it lacks; use one of {known:?}"
            )),
            None => Ok(()),
        }
    }
}
