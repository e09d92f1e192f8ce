//! An object's settings, as the runtime's types.

use wasm_bindgen::prelude::*;
use wobble_runtime::deform::Refinement;
use wobble_runtime::{
    Effect, Effects, Error, Liquid, LiquidSource, PropId, Recipe, WindSource, World, axis_lengths,
    each_deformer, mean_scale,
};

use crate::convert::{field, pose, read};

/// The keys of a scene file's object that the runtime acts on.
#[wasm_bindgen]
pub struct Settings {
    pub(crate) effects: Effects,
    pub(crate) wind: Option<WindSource>,
    source: Option<LiquidSource>,
    refinement: Refinement,
}

#[wasm_bindgen]
impl Settings {
    /// Unknown keys and ranges are left to the schema.
    #[wasm_bindgen(constructor)]
    pub fn new(keys: &JsValue) -> Result<Self, JsValue> {
        let is_refined = field(keys, "refine").as_bool() != Some(false);
        Ok(Self {
            effects: read::<Effects>(keys)?.on_part(field(keys, "part").as_string().as_deref()),
            wind: read(&field(keys, "wind"))?,
            source: read(&field(keys, "source"))?,
            refinement: if is_refined { Refinement::default() } else { Refinement::OFF },
        })
    }

    /// Whether it has an effect that acts on meshes.
    pub fn needs_shape(&self) -> bool {
        self.effects.liquid.is_some() || self.effects.deformers().next().is_some()
    }

    /// Whether a click is to poke it.
    pub fn is_clickable(&self) -> bool {
        self.effects.jelly.as_ref().is_some_and(|jelly| jelly.clickable)
    }
}

impl Settings {
    /// `liquid` stands in for its own.
    pub(crate) fn give(
        &self,
        world: &mut World,
        prop: PropId,
        liquid: Option<&Liquid>,
    ) -> Result<(), Error> {
        fn assign<E: Effect>(
            world: &mut World,
            prop: PropId,
            own: Option<&E>,
        ) -> Result<(), Error> {
            match own {
                Some(settings) => world.set(prop, settings),
                None => world.unset::<E>(prop),
            }
        }
        assign(world, prop, liquid)?;
        assign(world, prop, self.source.as_ref())?;
        each_deformer!(D => assign::<D>(world, prop, self.effects.get())?);
        world.set(prop, &self.refinement)
    }

    pub(crate) fn warning(&self, world: &World) -> Option<String> {
        let of_liquid = self.effects.liquid.as_ref().and_then(|liquid| world.warning(liquid));
        of_liquid.or_else(|| world.warning(self.source.as_ref()?))
    }
}

/// For a prop that stands at `matrix`.
pub fn recipe(world: &World, prop: PropId, matrix: &[f32]) -> Result<Recipe, Error> {
    Ok(world.recipe(prop, mean_scale(&pose(matrix)))?.stretched(axis_lengths(&pose(matrix))))
}
