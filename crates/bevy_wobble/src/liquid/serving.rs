//! What a game does to liquid.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use wobble_runtime::{Amounts, Error, PropId};

use crate::runtime::{Link, Runtime};
use crate::warnings::Warnings;

/// Why [`Liquids`] changed nothing. It prints as the cause and the fix, and has been logged once as a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiquidError(Entity, Error);

impl std::fmt::Display for LiquidError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "entity {}: {}", self.0, self.1)
    }
}

impl std::error::Error for LiquidError {}

/// Reads and changes what vessels hold, in litres. Each change is made at once, and reaches the vessel's
/// [`Liquid`](crate::Liquid) and [`ComputedLiquid`](crate::ComputedLiquid) in that frame's step. `f32::INFINITY` is all that there is.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wobble::{LiquidError, Liquids};
/// fn spike(mug: Entity, liquids: &mut Liquids) -> Result<bool, LiquidError> {
///     liquids.add(mug, "wine", 0.05)?;
///     Ok(liquids.contents(mug)?.share_of("wine") > 0.5)
/// }
/// ```
#[derive(SystemParam)]
pub struct Liquids<'w, 's> {
    runtime: ResMut<'w, Runtime>,
    links: Query<'w, 's, &'static Link>,
    warnings: ResMut<'w, Warnings>,
}

impl Liquids<'_, '_> {
    fn prop(&self, vessel: Entity) -> Result<PropId, Error> {
        self.links.get(vessel).map(|link| **link).map_err(|_| Error::NoLiquid)
    }

    fn with<T>(
        &mut self,
        vessel: Entity,
        act: impl FnOnce(&mut Runtime, PropId) -> Result<T, Error>,
    ) -> Result<T, LiquidError> {
        self.prop(vessel).and_then(|prop| act(&mut self.runtime, prop)).map_err(|error| {
            self.warnings.say(vessel, None, &error.to_string());
            LiquidError(vessel, error)
        })
    }

    /// What a vessel holds now.
    pub fn contents(&mut self, vessel: Entity) -> Result<Amounts, LiquidError> {
        self.with(vessel, |runtime, prop| runtime.contents(prop))
    }

    /// Adds one of the [`Ingredients`](crate::Ingredients), up to the brim. Returns the litres that there was room for.
    pub fn add(
        &mut self,
        vessel: Entity,
        ingredient: &str,
        litres: f32,
    ) -> Result<f32, LiquidError> {
        self.with(vessel, |runtime, prop| runtime.add_liquid(prop, ingredient, litres))
    }

    /// Takes up to `litres` from the top.
    pub fn take(&mut self, vessel: Entity, litres: f32) -> Result<Amounts, LiquidError> {
        self.with(vessel, |runtime, prop| runtime.take_liquid(prop, None, litres))
    }

    /// Takes up to `litres` of one ingredient, wherever that is. Returns the litres that there were.
    pub fn take_only(
        &mut self,
        vessel: Entity,
        ingredient: &str,
        litres: f32,
    ) -> Result<f32, LiquidError> {
        self.with(vessel, |runtime, prop| {
            Ok(runtime.take_liquid(prop, Some(ingredient), litres)?.litres())
        })
    }

    /// Turns up to `litres` of one ingredient into another. Returns the litres that there were to turn.
    pub fn swap(
        &mut self,
        vessel: Entity,
        from: &str,
        to: &str,
        litres: f32,
    ) -> Result<f32, LiquidError> {
        self.with(vessel, |runtime, prop| runtime.swap_liquid(prop, from, to, litres))
    }

    /// Moves up to `litres` from the top of one vessel into another, with no stream, as far as there is room.
    pub fn transfer(
        &mut self,
        from: Entity,
        into: Entity,
        litres: f32,
    ) -> Result<Amounts, LiquidError> {
        let into = self.with(into, |runtime, prop| runtime.contents(prop).and(Ok(prop)))?;
        self.with(from, |runtime, from| runtime.transfer(from, into, litres))
    }

    /// Lets go of all that a vessel holds, as a splash with its velocity. Despawn it after, if it has broken.
    pub fn burst(&mut self, vessel: Entity) -> Result<Amounts, LiquidError> {
        self.with(vessel, |runtime, prop| runtime.burst(prop))
    }

    /// Soaks up the puddles within `radius` metres of a point.
    pub fn wipe(&mut self, point: Vec3, radius: f32) -> Amounts {
        self.runtime.wipe(point, radius)
    }

    /// The middle of each puddle, and what is in it.
    pub fn puddles(&self) -> impl Iterator<Item = (Vec3, Amounts)> {
        self.runtime.puddles()
    }

    /// What [`Pouring::in_flight`](crate::Pouring::in_flight) is made of.
    pub fn in_flight(&self) -> Amounts {
        self.runtime.in_flight_contents()
    }

    /// What [`Pouring::spilled`](crate::Pouring::spilled) is made of.
    pub fn spilled(&self) -> Amounts {
        self.runtime.spilled_contents()
    }
}
