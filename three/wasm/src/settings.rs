//! An object's settings, as the runtime's types.

use wasm_bindgen::prelude::*;
use wobble_runtime::{Effects, Error, Liquid, LiquidSource, PropId, WindSource, World, portable};

use crate::convert::{field, read};

/// The keys of a scene file's object that the runtime acts on.
#[wasm_bindgen]
pub struct Settings {
    pub(crate) effects: Effects,
    pub(crate) wind: Option<WindSource>,
    source: Option<LiquidSource>,
    is_refined: bool,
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
            is_refined,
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
        portable::give(world, prop, &self.effects, liquid, self.source.as_ref(), self.is_refined)
    }

    pub(crate) fn warning(&self, world: &World) -> Option<String> {
        let of_liquid = self.effects.liquid.as_ref().and_then(|liquid| world.warning(liquid));
        of_liquid.or_else(|| world.warning(self.source.as_ref()?))
    }
}
