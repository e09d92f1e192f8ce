//! Which programs draw a vessel, given its materials.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};

use super::model::{Found, Model};
use crate::error::Error;
use crate::liquid::{Liquid, PartFacts, VesselLook};
use crate::optics::{Lens, Picture};

/// A material's own numbers, which its shader takes as three matrices.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Numbers(pub [Vec4; 12]);

impl Numbers {
    /// A lens's record, or a cavity's map.
    pub(super) const SHAPE: usize = 0;
    /// From the vessel's space to that of a mesh of its skin.
    const VESSEL: usize = 4;
    /// The glass's colour in the texture, and 1 if that has labels.
    const GLASS: usize = 10;
    /// 1 if there is glass; the share of light that passes cloth; how far behind itself that casts its shadow.
    pub(super) const EXTRAS: usize = 11;

    pub(super) fn with(mut self, start: usize, values: &[Vec4]) -> Self {
        self.0[start..].iter_mut().zip(values).for_each(|(own, value)| *own = *value);
        self
    }

    pub(super) fn has_glass(&self) -> bool {
        self.0[Self::EXTRAS].x > 0.0
    }
}

/// One mesh, drawn with one program.
#[derive(Clone, Debug)]
pub struct Pass {
    pub program: &'static str,
    /// The part whose material it follows.
    pub part: usize,
    /// "part" for that part's own, or else one of the model's forms. A vessel's go with its holder.
    pub mesh: &'static str,
    /// Those that are on. The adapter adds those that come and go.
    pub switches: Vec<&'static str>,
    pub numbers: Numbers,
    /// What the material's colour is multiplied by. With none, it is clear glass whatever the material.
    pub stain: Option<Vec3>,
    /// Whether labels show their backs too. On a hull, rays find those.
    pub shows_backs: bool,
}

impl Pass {
    pub fn new(program: &'static str, part: usize, mesh: &'static str) -> Self {
        Self {
            program,
            part,
            mesh,
            switches: Vec::new(),
            numbers: Numbers::default(),
            stain: Some(Vec3::ONE),
            shows_backs: false,
        }
    }

    pub(super) fn switched<const N: usize>(self, all: [(&'static str, bool); N]) -> Self {
        Self { switches: all.into_iter().filter(|own| own.1).map(|own| own.0).collect(), ..self }
    }

    pub(super) fn with_glass(self, has_glass: bool) -> Self {
        Self {
            numbers: self.numbers.with(Numbers::EXTRAS, &[Vec4::X * f32::from(has_glass)]),
            ..self
        }
    }
}

/// What an adapter knows of one of a vessel's parts, and of its material.
#[derive(Clone, Copy, Default)]
pub struct Coat<'a> {
    pub facts: PartFacts<'a>,
    /// Linear.
    pub color: Vec3,
    pub shows_vertex_colors: bool,
    pub prop_from_mesh: Affine3A,
}

pub struct VesselPlan {
    /// The part that the liquid goes with.
    pub holder: usize,
    /// For each part, whether it is drawn as it was.
    pub kept: Vec<bool>,
    /// The liquid's own is to be drawn before any glass that is round it.
    pub passes: Vec<Pass>,
    /// The texture of `label_at`.
    pub labels: Option<Picture>,
}

impl Model {
    /// `texel_at` gives the linear colour of a part's texture at a UV, if it has one.
    pub fn plan(
        &self,
        liquid: &Liquid,
        coats: &[Coat],
        texel_at: impl Fn(usize, Vec2) -> Option<Vec3>,
    ) -> Result<VesselPlan, Error> {
        let Found::Vessel { meshes, wrap, has_shell } = &self.found else {
            return Err(Error::NoEffect);
        };
        let (tier, plans) =
            meshes.plan(liquid, &Vec::from_iter(coats.iter().map(|coat| coat.facts)));
        let material_of =
            |part: usize| coats.get(part).map(|coat| (coat.color, coat.facts.is_opaque));
        let labels = tier
            .glazed
            .then(|| meshes.paint_labels(wrap, &plans, material_of, &texel_at))
            .flatten();
        let glass_of = |part: usize| meshes.glass_color(part, |uv| texel_at(part, uv));
        let holder = plans.iter().position(|plan| plan.holds).unwrap_or(0);
        let field = meshes.field();
        let range = Vec2::from(field.range).extend(0.0).extend(0.0);
        let cavity = Numbers::default().with(
            Numbers::SHAPE,
            &[field.scale.extend(field.cell), field.offset.extend(0.0), range],
        );

        let mut passes = Vec::new();
        if tier.refracts {
            let stained =
                plans.iter().position(|plan| plan.in_hull && plan.look == VesselLook::Glass);
            let tint = |part: usize| {
                if coats[part].shows_vertex_colors { meshes.vertex_color(part) } else { Vec3::ONE }
            };
            let pass = Pass::new(
                "hull",
                stained.unwrap_or(holder),
                if tier.glazed { "hull" } else { "body" },
            );
            let pass =
                Pass { stain: stained.map(|part| glass_of(part).truncate() * tint(part)), ..pass };
            passes.push(pass.with_glass(tier.glazed).switched([
                ("HOLLOW", true),
                ("TURNED", self.lenses.iter().flatten().any(Lens::is_turned)),
                ("GLAZED", tier.glazed),
                ("LINED", tier.lined),
                ("LABELLED", labels.is_some()),
            ]));
        } else if !tier.on_skin {
            let pass = Pass::new("walls", holder, if tier.meshed { "meshed" } else { "body" });
            passes.push(
                Pass { numbers: cavity, ..pass }
                    .switched([("MESHED", tier.meshed), ("FLAT", tier.flat)]),
            );
        }
        if *has_shell && !tier.glazed && liquid.vessel != VesselLook::Hidden {
            passes.push(Pass { stain: None, ..Pass::new("glass", holder, "shell") });
        }
        for (part, plan) in
            plans.iter().enumerate().filter(|(_, plan)| plan.look != VesselLook::Keep)
        {
            let is_glass = plan.look == VesselLook::Glass;
            let glass = if is_glass { glass_of(part) } else { Vec4::ZERO };
            let pass = |program, numbers: Numbers| Pass {
                numbers: numbers.with(Numbers::GLASS, &[glass]),
                ..Pass::new(program, part, "part")
            };
            if glass.w > 0.0 {
                passes.push(Pass {
                    shows_backs: !plan.in_hull,
                    ..pass("labels", Numbers::default())
                });
            }
            if plan.carries_liquid {
                let to_mesh = Mat4::from(coats[part].prop_from_mesh.inverse());
                let numbers =
                    cavity.with(Numbers::VESSEL, &[0, 1, 2, 3].map(|column| to_mesh.col(column)));
                passes.push(pass("skin", numbers).with_glass(is_glass));
            } else if is_glass && !plan.in_hull {
                passes.push(pass("glass", Numbers::default()));
            }
        }
        let kept = plans.iter().map(|plan| plan.look == VesselLook::Keep).collect();
        Ok(VesselPlan { holder, kept, passes, labels })
    }
}
