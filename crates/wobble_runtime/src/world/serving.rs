//! What a game does to liquid, and asks of it. Amounts are in litres, and each change is made at once.

use glam::Vec3;

use super::World;
use crate::error::Error;
use crate::event::{Event, PropId};
use crate::ingredients::{Amounts, Contents, Ingredients};
use crate::limits::within;
use crate::liquid::LiquidState;
use crate::pouring::Landing;

/// In m³. Infinity is a way to ask for all that there is.
fn volume(litres: f32) -> Result<f64, Error> {
    (litres >= 0.0).then_some(f64::from(litres) / 1000.0).ok_or(Error::BadAmount)
}

impl World {
    /// Describes the game's ingredients. What vessels already hold follows.
    pub fn set_ingredients(&mut self, ingredients: &Ingredients) {
        if !self.pantry.describe(ingredients) {
            return;
        }
        for own in self.props.entries() {
            own.prop
                .liquid_mut()
                .into_iter()
                .for_each(|state| state.holding.describe_again(&self.pantry));
            own.pace.wake();
        }
        for nozzle in self.pouring.nozzles.values_mut() {
            nozzle.blend = self.pantry.pure(&nozzle.settings.ingredient);
        }
    }

    /// A vessel whose size is known.
    fn vessel(&self, prop: PropId) -> Result<&LiquidState, Error> {
        self.props
            .get(prop)
            .ok_or(Error::NoSuchProp)?
            .liquid()
            .filter(|state| state.is_placed())
            .ok_or(Error::NoLiquid)
    }

    fn change<T>(
        &mut self,
        prop: PropId,
        change: impl FnOnce(&mut LiquidState) -> T,
    ) -> Result<T, Error> {
        self.vessel(prop)?;
        self.unsettled.push(prop);
        // A game may save its settings before the next step.
        self.news.new_fills.push(prop);
        let state =
            self.props.get_mut(prop).and_then(|prop| prop.liquid_mut()).ok_or(Error::NoLiquid)?;
        let result = change(state);
        state.find_surface();
        Ok(result)
    }

    fn check_name(&self, prop: PropId, name: &str) -> Result<(), Error> {
        let is_known = self.pantry.knows(name) || self.contents(prop)?.litres_of(name) > 0.0;
        is_known.then_some(()).ok_or_else(|| Error::UnknownIngredient(name.into()))
    }

    /// What a vessel holds now.
    pub fn contents(&self, prop: PropId) -> Result<Amounts, Error> {
        let state = self.vessel(prop)?;
        Ok(Contents::new(&state.holding.contents.blend, state.volume()).into())
    }

    /// Adds an ingredient, up to the brim. Returns the litres that there was room for.
    pub fn add_liquid(
        &mut self,
        prop: PropId,
        ingredient: &str,
        litres: f32,
    ) -> Result<f32, Error> {
        let volume = volume(litres)?.min(self.vessel(prop)?.room_up_to(1.0).max(0.0));
        self.check_name(prop, ingredient)?;
        let added = Contents::new(&self.pantry.pure(ingredient), volume);
        self.change(prop, |state| state.add(&added))?;
        self.pouring.added += volume;
        Ok(Amounts::from(added).litres())
    }

    /// Takes up to `litres` from the top, or of one `ingredient` wherever that is.
    pub fn take_liquid(
        &mut self,
        prop: PropId,
        ingredient: Option<&str>,
        litres: f32,
    ) -> Result<Amounts, Error> {
        let volume = volume(litres)?;
        ingredient.map_or(Ok(()), |name| self.check_name(prop, name))?;
        let taken = self.change(prop, |state| match (ingredient, f64::from(state.capacity())) {
            (Some(name), capacity) => {
                state.holding.contents.take_named(name, volume / capacity).scaled(capacity)
            }
            (None, _) => state.take(volume, 1.0),
        })?;
        self.pouring.taken += taken.amount;
        Ok(taken.into())
    }

    /// Turns up to `litres` of one ingredient into another. Returns the litres that there were to turn.
    pub fn swap_liquid(
        &mut self,
        prop: PropId,
        from: &str,
        to: &str,
        litres: f32,
    ) -> Result<f32, Error> {
        self.check_name(prop, to)?;
        let taken = self.take_liquid(prop, Some(from), litres)?;
        let added = Contents::new(&self.pantry.pure(to), taken.volume());
        self.change(prop, |state| state.add(&added))?;
        self.pouring.added += added.amount;
        Ok(taken.litres())
    }

    /// Moves up to `litres` from the top of one vessel into another, with no stream, as far as there is room.
    pub fn transfer(&mut self, from: PropId, into: PropId, litres: f32) -> Result<Amounts, Error> {
        let volume = volume(litres)?.min(self.vessel(into)?.room_up_to(1.0).max(0.0));
        let moved = self.change(from, |state| state.take(volume, 1.0))?;
        self.receive(from, into, &moved)?;
        Ok(moved.into())
    }

    /// Puts what has left one vessel straight into another.
    pub(super) fn receive(
        &mut self,
        from: PropId,
        into: PropId,
        moved: &Contents,
    ) -> Result<(), Error> {
        let position = self.change(into, |state| {
            state.add(moved);
            state.pose.transform_point3(state.middle())
        })?;
        if let (Some(from), Some(into), true) =
            (self.props.get(from), self.props.get(into), moved.amount > 0.0)
        {
            let contents = moved.clone().into();
            self.news.events.push(Event::Poured {
                tag: from.tag,
                into: into.tag,
                position,
                contents,
                speed: 0.0,
            });
        }
        Ok(())
    }

    /// Lets go of all that a vessel holds, as a splash with its velocity. It may be removed straight after.
    pub fn burst(&mut self, id: PropId) -> Result<Amounts, Error> {
        let contents = self.contents(id)?;
        self.change(id, |_| ())?;
        if let Some(prop) = self.props.get_mut(id)
            && let (tag, movement, Some(state)) = (prop.tag, prop.movement(), prop.liquid_mut())
        {
            self.pouring.burst((id, tag), state, movement, &self.surroundings);
        }
        Ok(contents)
    }

    /// Soaks up the puddles within `radius` metres of a point. They have been spilled already, so no sum changes.
    pub fn wipe(&mut self, point: Vec3, radius: f32) -> Amounts {
        Amounts(
            within(radius, 0.0..=1e6)
                .filter(|_| point.is_finite())
                .and_then(|radius| self.pouring.wipe(point, radius)),
        )
    }

    /// The middle of each puddle, and what is in it.
    pub fn puddles(&self) -> impl Iterator<Item = (Vec3, Amounts)> {
        self.pouring.puddles().map(|(center, contents)| (center, contents.clone().into()))
    }

    /// Whether each step is to work out the prop's [`landing`](Self::landing).
    pub fn set_aiming(&mut self, prop: PropId, is_aiming: bool) {
        match is_aiming && self.props.contains_key(prop) {
            true => _ = self.pouring.aims.entry(prop).map(|entry| entry.or_default()),
            false => _ = self.pouring.aims.remove(prop),
        }
    }

    /// Where the stream of a prop that is being aimed lands. If none runs, it is where the first of one would.
    pub fn landing(&self, prop: PropId) -> Option<Landing> {
        *self.pouring.aims.get(prop)?
    }

    /// Whether a stream is running from a vessel that still holds something.
    pub fn is_pouring(&self, prop: PropId) -> bool {
        self.vessel(prop).is_ok_and(|state| state.fill() > 0.0) && self.pouring.runs_from(prop)
    }

    /// The volume that is in the air or on the outside of a vessel, in m³.
    pub fn in_flight(&self) -> f64 {
        self.pouring.in_flight()
    }

    /// What that is.
    pub fn in_flight_contents(&self) -> Amounts {
        Amounts(self.pouring.in_flight_contents())
    }

    /// The volume that has landed on an obstacle or the floor so far, in m³.
    pub fn spilled(&self) -> f64 {
        self.spilled_contents().volume()
    }

    /// What that was.
    pub fn spilled_contents(&self) -> Amounts {
        Amounts(self.pouring.spilled.clone())
    }

    /// How much of it lies in puddles, and has not dried yet, in m³.
    pub fn puddled(&self) -> f64 {
        self.pouring.puddled()
    }

    /// The volume that sources and [`Self::add_liquid`] have made so far, in m³.
    pub fn added(&self) -> f64 {
        self.pouring.added
    }

    /// The volume that has been sipped, taken, or removed with its vessel so far, in m³. What vessels hold +
    /// in flight + spilled + taken − added is constant, for as long as no setting changes a fill.
    pub fn taken(&self) -> f64 {
        self.pouring.taken
    }
}
