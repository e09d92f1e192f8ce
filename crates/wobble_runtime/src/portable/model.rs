//! A prepared shape, as what the runtime keeps and what the engine draws.

use glam::UVec3;

use super::passes::{Numbers, Pass};
use crate::deform::{DeformedPart, Sides};
use crate::error::Error;
use crate::liquid::VesselMeshes;
use crate::optics::{GlassLook, Lens, Picture, ShadedMesh, Surfacing, Wrap};
use crate::part::Part;
use crate::recipe::{self, Meshes, Recipe, Shape};

#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Model {
    pub(super) found: Found,
    /// A vessel's own, or one for each part of a jelly.
    pub(super) lenses: Vec<Option<Lens>>,
}

#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Found {
    Vessel { meshes: VesselMeshes, wrap: Wrap, has_shell: bool },
    Deformed(Shape),
}

/// The meshes and textures of a [`Model`].
pub enum Forms {
    Vessel(VesselForms),
    /// For each part that a deformer moves.
    Deformed(Vec<Option<DeformedForm>>),
}

pub struct VesselForms {
    /// By the names that passes give, in the prop's space.
    pub meshes: Vec<(&'static str, Levels)>,
    /// The texture of `wall_texel`, if it refracts.
    pub walls: Option<Picture>,
    /// Otherwise that of `field_at`.
    pub field: Option<(UVec3, Vec<u8>)>,
    pub width: f32,
}

pub struct Levels {
    pub fine: ShadedMesh,
    /// With the width in pixels that it is good up to.
    pub coarse: Option<(f32, ShadedMesh)>,
}

pub struct DeformedForm {
    pub part: DeformedPart,
    /// For its "skin", and for its "core" if it has one.
    pub passes: Vec<Pass>,
    /// The texture of `wall_texel`, if it is a clear jelly.
    pub walls: Option<Picture>,
}

impl Model {
    /// Slow and pure. A part that `is_clear` is drawn as a jelly that refracts.
    pub fn prepare(
        recipe: &Recipe,
        parts: &[Part],
        is_clear: impl Fn(usize) -> bool,
    ) -> Result<(Self, Forms), Error> {
        let prepared = recipe.prepare(parts)?;
        let deformed = match prepared.meshes {
            Meshes::Vessel(meshes) => return Ok(Self::of_vessel(meshes)),
            Meshes::Deformed(deformed) => deformed,
        };
        let each = deformed.into_iter().enumerate().map(|(index, own)| {
            let refracts = own.as_ref().is_some_and(|own| own.core.is_none()) && is_clear(index);
            let solid = refracts.then(|| Lens::of_solid(&parts[index])).flatten();
            let (lens, walls) = solid.map(|own| (own.lens, own.walls)).unzip();
            let form = own.map(|part| DeformedForm {
                passes: passes_of(index, &part, lens.as_ref()),
                part,
                walls,
            });
            (lens, form)
        });
        let (lenses, forms) = each.unzip();
        Ok((Self { found: Found::Deformed(prepared.shape), lenses }, Forms::Deformed(forms)))
    }

    fn of_vessel(mut meshes: VesselMeshes) -> (Self, Forms) {
        let lens = meshes.take_lens();
        let refracts = lens.is_some();
        let (lens, walls, hull, wrap) = lens
            .map(|own| (Some(own.lens), Some(own.walls), own.hull, own.wrap))
            .unwrap_or_default();
        let with_coarser =
            |fine: ShadedMesh| Levels { coarse: meshes.coarser(&fine, refracts), fine };
        let whole = |fine: ShadedMesh| Levels { fine, coarse: None };
        let all = [
            ("body", Some(with_coarser(meshes.body(false)))),
            ("meshed", (!refracts).then(|| whole(meshes.body(true)))),
            ("hull", hull.map(with_coarser)),
            ("shell", meshes.shell().cloned().map(whole)),
        ];
        let field = meshes.field();
        let forms = VesselForms {
            meshes: all.into_iter().filter_map(|(name, levels)| Some((name, levels?))).collect(),
            walls,
            field: (!refracts).then(|| (field.size, field.texels.as_flattened().to_vec())),
            width: meshes.width(),
        };
        let has_shell = meshes.shell().is_some();
        (
            Self { found: Found::Vessel { meshes, wrap, has_shell }, lenses: vec![lens] },
            Forms::Vessel(forms),
        )
    }

    pub fn shape(&self) -> Shape {
        match &self.found {
            Found::Vessel { meshes, .. } => Shape(recipe::Found::Vessel(meshes.shape.clone())),
            Found::Deformed(shape) => shape.clone(),
        }
    }

    /// The numbers of a pass that refracts, for its part's material, and whether it is to be `FROSTED`.
    pub fn glaze(
        &self,
        part: usize,
        mut numbers: Numbers,
        surface: &Surfacing,
        frost: Option<f32>,
    ) -> (Numbers, bool) {
        let (lens, look) = match self.found {
            Found::Vessel { .. } => (0, GlassLook::of_glass(surface, frost)),
            Found::Deformed(_) => (part, GlassLook::of_jelly(surface)),
        };
        if let Some(Some(lens)) = self.lenses.get(lens) {
            numbers = numbers.with(Numbers::SHAPE, &lens.texels(&look));
        }
        (numbers, look.is_frosted() && numbers.has_glass())
    }
}

fn passes_of(index: usize, part: &DeformedPart, lens: Option<&Lens>) -> Vec<Pass> {
    /// As a share of its size: how far behind itself cloth casts its shadow, beyond its thickness.
    const CLOTH_BIAS: f32 = 0.012;
    let skin = |program| Pass::new(program, index, "skin");
    let skin = match lens {
        Some(lens) => skin("jelly")
            .switched([("GLAZED", true), ("TURNED", lens.is_turned())])
            .with_glass(true),
        None if part.translucency > 0.0 || part.sides != Sides::AsGiven => {
            let bias = 1.5 * part.thickness + CLOTH_BIAS * part.bounds.extent().length();
            Pass {
                numbers: Numbers::default()
                    .with(Numbers::EXTRAS, &[[0.0, part.translucency, bias, 0.0].into()]),
                ..skin("cloth")
            }
        }
        None => skin("deformed"),
    };
    [skin].into_iter().chain(part.core.as_ref().map(|_| Pass::new("core", index, "core"))).collect()
}
