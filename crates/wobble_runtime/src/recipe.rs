//! The settings that decide a shape, and the slow work of preparing it.

use std::fmt::Write;
use std::sync::Arc;

use glam::Vec3;

use crate::deform::{DeformRecipe, DeformedPart, DeformedShape};
use crate::error::Error;
use crate::liquid::{Liquid, LiquidRecipe, Tier, VesselMeshes, VesselShape};
use crate::mask::Mask;
use crate::part::Part;

/// What a prop's settings ask of its shape. It borrows nothing, so it can go to another thread.
#[derive(Clone)]
pub struct Recipe {
    pub(crate) family: Family,
    pub(crate) scale: f32,
    pub(crate) leaves_out_deformers: bool,
}

#[derive(Clone)]
pub(crate) enum Family {
    Liquid(Arc<Liquid>),
    Deform(DeformRecipe),
}

/// What the runtime has found in a model. Clones share it.
#[derive(Clone)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Shape(pub(crate) Found);

#[derive(Clone)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Found {
    Vessel(Arc<VesselShape>),
    Deformed(Arc<DeformedShape>),
}

/// A prepared model.
#[derive(Clone)]
#[non_exhaustive]
pub struct Prepared {
    /// For [`World::set_shape`](crate::World::set_shape).
    pub shape: Shape,
    /// For the engine to draw.
    pub meshes: Meshes,
}

/// What to draw for a prepared model.
#[derive(Clone)]
pub enum Meshes {
    /// It holds liquid.
    Vessel(VesselMeshes),
    /// For each part, what to draw in its place, if any deformer moves it.
    Deformed(Vec<Option<DeformedPart>>),
}

impl Shape {
    /// Something that the user should hear of what was found.
    pub fn warning(&self) -> Option<&'static str> {
        if let Found::Deformed(shape) = &self.0 { Some(shape.warning?.0) } else { None }
    }
}

impl Recipe {
    /// For a prop with this scale along each of its axes, by which a cube may be as thin as cloth.
    #[must_use]
    pub fn stretched(mut self, scale: Vec3) -> Self {
        let proportions = (scale / scale.element_product().cbrt())
            .map(|share| ((share.log2() * 4.0).round() / 4.0).exp2());
        if let Family::Deform(recipe) = &mut self.family
            && recipe.layers.iter().any(|layer| layer.kind.reads_proportions)
            && proportions.element_product().is_normal()
        {
            recipe.proportions = proportions.clamp(Vec3::splat(1e-3), Vec3::splat(1e3));
        }
        self
    }

    /// Props whose keys are equal, and whose meshes are, can share one shape. `names` are each part's.
    pub fn key(&self, names: &[&[String]]) -> Result<String, Error> {
        let mut key = self.numbers(self.scale);
        let wanted: Vec<Option<&str>> = match &self.family {
            Family::Liquid(liquid) => vec![liquid.part.as_deref()],
            Family::Deform(recipe) => {
                recipe.layers.iter().for_each(|layer| _ = write!(key, "{:?}", layer.mask));
                recipe.layers.iter().flat_map(|layer| layer.settings.names()).collect()
            }
        };
        for name in wanted {
            let chosen = |name: &str| {
                names.iter().map(|own| own.iter().any(|own| own == name)).collect::<Vec<bool>>()
            };
            match name.map(|name| (name, chosen(name))) {
                Some((name, chosen)) if !chosen.contains(&true) => {
                    return Err(no_such_part(name, names));
                }
                chosen => _ = write!(key, "{chosen:?}"),
            }
        }
        Ok(key)
    }

    /// The part of the key that may follow the scale.
    fn numbers(&self, scale: f32) -> String {
        match &self.family {
            Family::Liquid(liquid) => format!("{:?}", LiquidRecipe::new(liquid, scale)),
            Family::Deform(DeformRecipe { layers, budget, proportions }) => {
                let layers = layers
                    .iter()
                    .map(|layer| layer.kind.name().to_owned() + &layer.settings.recipe_text(scale));
                format!("{}{budget}{proportions}", layers.collect::<String>())
            }
        }
    }

    /// What else decides how the shape is drawn. When it differs, the prop needs other materials.
    pub fn style(&self) -> String {
        match &self.family {
            Family::Liquid(liquid) => {
                format!("{:?}", (Tier::of(liquid), liquid.vessel, liquid.frost))
            }
            Family::Deform(_) => String::new(),
        }
    }

    /// Whether a setting in metres makes the shape follow the prop's scale.
    pub fn depends_on_scale(&self) -> bool {
        self.numbers(self.scale) != self.numbers(2.0 * self.scale)
    }

    /// Whether a shape that depends on scale, and was prepared for the scale `then`, still serves `now`.
    #[inline]
    pub fn still_fits(then: f32, now: f32) -> bool {
        !now.is_normal() || (0.8..1.25).contains(&(now / then))
    }

    /// Something that the user should hear, though the shape can be prepared.
    pub fn warning(&self) -> Option<&'static str> {
        self.leaves_out_deformers.then_some("Liquid does not stack with deformers such as Wave or Jelly; put them on separate entities")
    }

    /// Its own copies of the masks, to load the textures that they name.
    pub fn masks_mut(&mut self) -> impl Iterator<Item = &mut Mask> {
        let layers = match &mut self.family {
            Family::Liquid(_) => &mut [][..],
            Family::Deform(recipe) => &mut recipe.layers[..],
        };
        layers.iter_mut().filter_map(|layer| layer.mask.as_mut())
    }

    /// Slow and pure: call it on any thread.
    pub fn prepare(&self, parts: &[Part]) -> Result<Prepared, Error> {
        self.key(&parts.iter().map(|part| part.names.as_slice()).collect::<Vec<_>>())?;
        let (found, meshes) = match &self.family {
            Family::Liquid(liquid) => {
                let meshes =
                    LiquidRecipe::new(liquid, self.scale).prepare(parts).map_err(Error::Prepare)?;
                (Found::Vessel(meshes.shape.clone()), Meshes::Vessel(meshes))
            }
            Family::Deform(recipe) => {
                let (shape, parts) = recipe.prepare(parts, self.scale).map_err(Error::Prepare)?;
                (Found::Deformed(Arc::new(shape)), Meshes::Deformed(parts))
            }
        };
        Ok(Prepared { shape: Shape(found), meshes })
    }
}

fn no_such_part(wanted: &str, names: &[&[String]]) -> Error {
    let mut names: Vec<&str> = names.iter().copied().flatten().map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    Error::Prepare(match names.as_slice() {
        [] => {
            format!("it has no part named {wanted:?}, and no named parts at all; leave `part` out")
        }
        names => format!("it has no part named {wanted:?}; use one of {names:?}"),
    })
}
