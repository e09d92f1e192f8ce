//! What is drawn for a vessel, and how.

use std::sync::Arc;

use glam::{UVec3, Vec2, Vec3, Vec4};
use wobble_core::internal::Bounds;
use wobble_core::internal::vessel::DistanceField;

use super::prepare::{Hull, Role};
use super::{Liquid, LiquidPreset, Quality, Surface, VesselLook, VesselShape, glass};
use crate::optics::{LensParts, Picture, ShadedMesh, Wrap};

/// Squares along each side of a meshed top.
const GRID: u32 = 36;
/// The Z of a grid vertex's normal, which no unit normal has.
const GRID_MARK: f32 = 2.0;

/// In pixels. Cheap liquid has no more than an outline and a colour until it is this wide, so until then
/// the `DISTANT` form of its shaders draws what the full one would.
pub const DISTANT_WIDTH: f32 = 26.0;

/// A material that needs no shader of Wobble's. Colours are linear.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlainLook {
    /// Its base colour.
    pub color: Vec3,
    /// From 0 for clear to 1 for solid.
    pub alpha: f32,
    /// The light that it gives off.
    pub glow: Vec3,
    /// From 0 for polished to 1 for matt.
    pub roughness: f32,
    /// Whether to blend it by its alpha, or to draw it solid.
    pub blends: bool,
    /// The share of light that refracts through it, where an engine can draw that.
    pub transmission: f32,
    /// Its index of refraction.
    pub refractive_index: f32,
    /// How far that light goes through it, as a share of the vessel's width.
    pub thickness: f32,
}

impl PlainLook {
    /// What stands for glass of this colour.
    pub fn glass(color: Vec3) -> Self {
        Self {
            color,
            alpha: 0.25,
            glow: Vec3::ZERO,
            roughness: 0.08,
            blends: true,
            transmission: 1.0,
            refractive_index: 1.5,
            thickness: 0.03,
        }
    }

    /// Whether a linear colour of a vessel's texture is solid, given [`VesselMeshes::glass_color`].
    pub fn is_label(color: Vec3, usual: Vec3) -> bool {
        glass::is_label(color, usual)
    }
}

/// Which shader a liquid needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Tier {
    /// Rays are followed through it, as [`optics`](crate::optics) describes.
    pub refracts: bool,
    /// It refracts, and its hull draws its glass too.
    pub glazed: bool,
    /// It refracts, in a vessel that lets no light through.
    pub lined: bool,
    /// It is two unlit colours.
    pub flat: bool,
    /// Its top is real geometry.
    pub meshed: bool,
    /// It is drawn with its glass, on the near side of the vessel's own skin, and has no mesh of its own.
    pub on_skin: bool,
}

impl Tier {
    /// For liquid that has its own mesh.
    pub(crate) fn of(liquid: &Liquid) -> Self {
        let flat = liquid.preset == LiquidPreset::Classic;
        let refracts = liquid.quality == Quality::Full && !flat;
        Self { refracts, flat, meshed: liquid.surface == Surface::Mesh, ..Self::default() }
    }
}

/// What an adapter knows of one of a vessel's parts.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PartFacts<'a> {
    /// As in [`Part::names`](crate::Part::names).
    pub names: &'a [String],
    /// Whether its material lets no light through.
    pub is_opaque: bool,
    /// Whether its material has a colour texture.
    pub is_textured: bool,
    /// Whether the adapter could hide it, and draw a rigid copy in its place.
    pub can_be_replaced: bool,
    /// Whether the adapter could draw liquid on this mesh.
    pub can_carry_liquid: bool,
}

/// How to draw one of a vessel's parts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PartPlan {
    /// Never [`VesselLook::Auto`].
    pub look: VesselLook,
    /// Whether it is the part that the liquid goes with, when the parts move apart.
    pub holds: bool,
    /// Whether the liquid is drawn on it too.
    pub carries_liquid: bool,
    /// Whether the liquid's hull draws it, but for its labels.
    pub in_hull: bool,
    /// Whether each of its walls has two faces. When it is distant, the front one is drawn for both.
    pub is_thick: bool,
}

/// The distance to a cavity's wall, as a 3D texture of four bytes to a texel: the wall's outward
/// direction, and then the distance.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CavityField<'a> {
    /// Along X, then Y, then Z.
    pub texels: &'a [[u8; 4]],
    /// In texels.
    pub size: UVec3,
    /// A point of the vessel's space, times `scale` and plus `offset`, is its texture coordinates.
    pub scale: Vec3,
    /// See `scale`.
    pub offset: Vec3,
    /// One texel's width, in the vessel's space.
    pub cell: f32,
    /// The distances, in cells, that 0 and 255 stand for.
    pub range: [f32; 2],
}

/// What to draw for a prepared vessel, in the prop's space.
#[derive(Clone)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct VesselMeshes {
    pub(crate) shape: Arc<VesselShape>,
    #[cfg_attr(feature = "transfer", serde(skip))]
    shell: Option<ShadedMesh>,
    #[cfg_attr(feature = "transfer", serde(skip))]
    lens: Option<Box<LensParts>>,
}

impl VesselMeshes {
    pub(super) fn new(
        shape: Arc<VesselShape>,
        shell: Option<ShadedMesh>,
        lens: Option<LensParts>,
    ) -> Self {
        Self { shape, shell, lens: lens.map(Box::new) }
    }

    /// What refracting liquid is drawn with. It is large, so it is given away, once.
    pub fn take_lens(&mut self) -> Option<LensParts> {
        self.lens.take().map(|lens| *lens)
    }

    /// The cavity's walls, which the liquid is drawn with.
    ///
    /// A meshed top adds a grid before them, which the vertex shader lays on the surface. The grid's
    /// normals hold its coordinates, from −1 to 1, and then a 2. Its positions are all one point, so
    /// that shadow passes draw nothing of it.
    pub fn body(&self, meshed: bool) -> ShadedMesh {
        let walls = ShadedMesh::creased(self.shape.vessel.walls());
        if !meshed {
            return walls;
        }
        let (row, count) = (GRID + 1, (GRID + 1) * (GRID + 1));
        let places = (0..count)
            .map(|at| Vec2::new((at % row) as f32, (at / row) as f32) * 2.0 / GRID as f32 - 1.0);
        let squares = (0..GRID * GRID).map(|square| square / GRID * row + square % GRID);
        let grid =
            squares.flat_map(|at| [[at + row + 1, at + 1, at + row], [at, at + row, at + 1]]);
        ShadedMesh {
            positions: [vec![self.bounds().center(); count as usize], walls.positions].concat(),
            normals: places.map(|place| place.extend(GRID_MARK)).chain(walls.normals).collect(),
            triangles: grid
                .chain(walls.triangles.iter().map(|face| face.map(|at| at + count)))
                .collect(),
        }
    }

    /// Its body or its hull with far fewer triangles, if it has them to spare. That is good to half a pixel
    /// until the vessel is so many pixels wide.
    pub fn coarser(&self, mesh: &ShadedMesh, refracts: bool) -> Option<(f32, ShadedMesh)> {
        // Any larger, long triangles would make what is refracted wobble, and the edge of a cheap top ragged.
        let pixels = if refracts { 1.5 } else { 1.0 } * DISTANT_WIDTH;
        let coarse = mesh.coarser(0.5 * self.width() / pixels);
        (3 * coarse.triangles.len() < 2 * mesh.triangles.len()).then_some((pixels, coarse))
    }

    /// Clear glass round a modelled liquid, if the model needs it.
    pub fn shell(&self) -> Option<&ShadedMesh> {
        self.shell.as_ref()
    }

    /// Round the cavity.
    pub fn bounds(&self) -> Bounds {
        self.shape.vessel.bounds()
    }

    /// Of the cavity: the mean of its two shorter sides.
    pub fn width(&self) -> f32 {
        crate::space::width_of(self.bounds().extent())
    }

    /// What the liquid's shaders find the walls in.
    pub fn field(&self) -> CavityField<'_> {
        let field = self.shape.vessel.field();
        let scale = 1.0 / (field.dims().as_vec3() * field.cell());
        CavityField {
            texels: field.texels(),
            size: field.dims(),
            scale,
            offset: (0.5 * field.cell() - field.origin()) * scale,
            cell: field.cell(),
            range: DistanceField::RANGE,
        }
    }

    /// How to draw the liquid, and each of the parts that it was prepared from.
    pub fn plan(&self, liquid: &Liquid, parts: &[PartFacts]) -> (Tier, Vec<PartPlan>) {
        let roles = || parts.iter().zip(&self.shape.parts).map(|(facts, part)| (facts, part.role));
        let mut walls = roles().filter(|(_, role)| *role == Role::Wall).peekable();
        let on_skin = self.shape.is_sealed
            && Tier::of(liquid) == Tier::default()
            && liquid.vessel != VesselLook::Keep
            && walls.peek().is_some()
            && walls.all(|(facts, _)| facts.can_carry_liquid);
        let first = |wanted: Role| roles().position(|(_, role)| role == wanted);
        let holder = first(Role::Wall).or(first(Role::Contents));
        let plan = |(index, (facts, role)): (usize, (&PartFacts, Role))| {
            let is_crockery = self.shape.vessel.is_open()
                && facts.is_opaque
                && facts.is_textured
                && !facts.names.iter().any(|name| name.to_lowercase().contains("glass"));
            let look = match (role, liquid.vessel) {
                (Role::Other, _) => VesselLook::Keep,
                (Role::Contents, _) => VesselLook::Hidden,
                (Role::Wall, VesselLook::Auto) if is_crockery => VesselLook::Keep,
                (Role::Wall, VesselLook::Auto) => VesselLook::Glass,
                (Role::Wall, look) => look,
            };
            PartPlan {
                look,
                holds: holder == Some(index),
                carries_liquid: on_skin && role == Role::Wall,
                in_hull: role == Role::Wall && self.shape.hull == Hull::Walls,
                is_thick: self.shape.parts[index].is_thick,
            }
        };
        let mut plans: Vec<PartPlan> = roles().enumerate().map(plan).collect();
        let walls = || roles().zip(&plans).filter(|((_, role), _)| *role == Role::Wall);
        let glazed = match self.shape.hull {
            Hull::None => false,
            Hull::Shell => liquid.vessel != VesselLook::Hidden,
            Hull::Walls => walls()
                .all(|((facts, _), plan)| facts.can_be_replaced && plan.look == VesselLook::Glass),
        };
        let tier = Tier::of(liquid);
        let lined = tier.refracts
            && !glazed
            && walls().any(|((facts, _), plan)| facts.is_opaque && plan.look == VesselLook::Keep);
        plans.iter_mut().for_each(|plan| plan.in_hull &= glazed);
        (Tier { on_skin, glazed, lined, ..tier }, plans)
    }

    /// The mean of a part's vertex colours, which is linear.
    pub fn vertex_color(&self, part: usize) -> Vec3 {
        self.shape.parts.get(part).map_or(Vec3::ONE, |part| part.color)
    }

    /// The linear colour of the glass in a part's texture, and 1 if the texture also has labels: what
    /// WGSL's `is_label` takes. `color_at` reads the texture at a UV.
    pub fn glass_color(&self, part: usize, color_at: impl Fn(Vec2) -> Option<Vec3>) -> Vec4 {
        let probes = self.shape.parts.get(part).into_iter().flat_map(|part| &part.probes);
        glass::usual_color(&probes.filter_map(|&uv| color_at(uv)).collect::<Vec<Vec3>>())
    }

    /// [`Wrap::paint`], for parts with these plans. `material_of` gives a part's linear base colour and whether it
    /// is opaque, and `texel_at` its texture's colour at a UV.
    pub fn paint_labels(
        &self,
        wrap: &Wrap,
        plans: &[PartPlan],
        material_of: impl Fn(usize) -> Option<(Vec3, bool)>,
        texel_at: impl Fn(usize, Vec2) -> Option<Vec3>,
    ) -> Option<Picture> {
        let usual = |part: usize| self.glass_color(part, |uv| texel_at(part, uv));
        let usual: Vec<Vec4> = (0..plans.len()).map(usual).collect();
        wrap.paint(|part, uv| {
            let (plan, (color, is_opaque)) = (plans.get(part)?, material_of(part)?);
            let texel = texel_at(part, uv).unwrap_or(Vec3::ONE);
            let is_label = match plan.in_hull {
                true => usual[part].w > 0.0 && glass::is_label(texel, usual[part].truncate()),
                false => plan.look == VesselLook::Keep && is_opaque,
            };
            is_label.then(|| texel * color)
        })
    }
}
