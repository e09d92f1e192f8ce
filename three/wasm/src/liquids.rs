//! What a game asks of liquid, and does to it.

use wasm_bindgen::prelude::*;
use wobble_runtime::Error;
use wobble_runtime::liquid::{Buoy, ComputedLiquid, Drift};

use crate::Runtime;
use crate::convert::*;
use crate::props::Copies;
use crate::surroundings::Solid;

/// What a floating thing remembers from frame to frame.
#[wasm_bindgen]
#[derive(Default)]
pub struct Float(Drift, Option<Buoy>);

#[wasm_bindgen]
impl Float {
    /// Its origin is its waterline.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// It lies as deep as its shape and density say.
    pub fn weigh(&mut self, solid: &Solid, density: f32) {
        self.1 = Some(Buoy::new(solid.0.clone(), density));
    }
}

impl Runtime {
    fn computed(&self, copies: &Copies, index: usize) -> Result<ComputedLiquid, Error> {
        self.world.liquid(copies.id(index)?).ok_or(Error::NoLiquid)
    }
}

#[wasm_bindgen]
impl Runtime {
    /// What a liquid was doing at the last step.
    pub fn liquid(&self, copies: &Copies, index: usize) -> Outcome<JsValue> {
        let own = self.computed(copies, index)?;
        Ok(object! {
            normal: floats(&[own.surface_normal()]),
            point: floats(&[own.surface_point()]),
            color: from_color(own.color()),
            contents: from_amounts(&own.contents()),
            capacity: own.capacity(),
            volume: own.volume(),
            fill: own.fill(),
            litres: own.litres(),
            mass: own.mass(),
            isOpen: own.is_open(),
            isPouring: self.world.is_pouring(copies.id(index)?),
            slosh: own.slosh(),
            frequency: own.frequency(),
            agitation: own.agitation(),
            swirl: own.swirl(),
            cloudiness: own.cloudiness(),
            outflow: own.outflow(),
            inflow: own.inflow(),
        })
    }

    /// The lamp that stands for its glow, if it has one.
    pub fn glow(&self, copies: &Copies, index: usize) -> Option<JsValue> {
        let glow = self.computed(copies, index).ok()?.glow()?;
        Some(
            object! { position: floats(&[glow.position]), intensity: floats(&[glow.intensity]), range: glow.range },
        )
    }

    /// How far a point is under the top, if it is in the liquid.
    pub fn depth_at(&self, copies: &Copies, index: usize, at: &[f32]) -> Outcome<Option<f32>> {
        Ok(self.computed(copies, index)?.depth_at(point(at)))
    }

    /// Of the liquid.
    pub fn center_of_mass(&self, copies: &Copies, index: usize) -> Outcome<JsValue> {
        Ok(floats(&[self.computed(copies, index)?.center_of_mass()]))
    }

    /// Returns the litres that there was room for.
    pub fn add_liquid(
        &mut self,
        copies: &Copies,
        index: usize,
        ingredient: &str,
        litres: f32,
    ) -> Outcome<f32> {
        Ok(self.world.add_liquid(copies.id(index)?, ingredient, litres)?)
    }

    /// From the top, or of one ingredient.
    pub fn take_liquid(
        &mut self,
        copies: &Copies,
        index: usize,
        ingredient: Option<String>,
        litres: f32,
    ) -> Outcome<JsValue> {
        Ok(from_amounts(&self.world.take_liquid(
            copies.id(index)?,
            ingredient.as_deref(),
            litres,
        )?))
    }

    /// Returns the litres that there were to turn.
    pub fn swap_liquid(
        &mut self,
        copies: &Copies,
        index: usize,
        from: &str,
        to: &str,
        litres: f32,
    ) -> Outcome<f32> {
        Ok(self.world.swap_liquid(copies.id(index)?, from, to, litres)?)
    }

    /// With no stream.
    pub fn transfer(
        &mut self,
        copies: &Copies,
        index: usize,
        into: &Copies,
        into_index: usize,
        litres: f32,
    ) -> Outcome<JsValue> {
        Ok(from_amounts(&self.world.transfer(copies.id(index)?, into.id(into_index)?, litres)?))
    }

    /// Lets go of all that it holds.
    pub fn burst(&mut self, copies: &Copies, index: usize) -> Outcome<JsValue> {
        Ok(from_amounts(&self.world.burst(copies.id(index)?)?))
    }

    /// Starts rings on its top.
    pub fn splash(&mut self, copies: &Copies, index: usize, at: &[f32], strength: f32) -> Outcome {
        Ok(self.world.splash(copies.id(index)?, point(at), strength)?)
    }

    /// Soaks up puddles.
    pub fn wipe(&mut self, at: &[f32], radius: f32) -> JsValue {
        from_amounts(&self.world.wipe(point(at), radius))
    }

    /// The volumes that are in no vessel, in m³.
    pub fn totals(&self) -> JsValue {
        let world = &self.world;
        object! {
            inFlight: world.in_flight() + 0.0,
            spilled: world.spilled(),
            puddled: world.puddled() + 0.0,
            added: world.added(),
            taken: world.taken(),
        }
    }

    /// Moves a thing on a vessel's liquid by the last step. `own` is where it starts, in the vessel's space.
    pub fn float(
        &mut self,
        vessel: &Copies,
        float: &mut Float,
        own: &[f32],
        radius: f32,
    ) -> Option<Vec<f32>> {
        self.world
            .float(vessel.id(0).ok()?, &mut float.0, &pose(own), radius, float.1.as_ref())
            .map(from_pose)
    }
}
