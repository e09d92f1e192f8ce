//! Liquid that has left its vessel, and things that fall into it.

use bevy::prelude::*;
use wobble_runtime::{Ingredients, USUAL_DRYING, builders};

use crate::runtime::{Link, Runtime};

/// The liquid that is outside every vessel. What they hold + in flight + spilled + taken − added is constant.
#[derive(Resource)]
pub struct Pouring {
    /// The height, against gravity, at which a stream that lands on nothing else is [`Spilled`](crate::Spilled), and lies in
    /// puddles. With `None`, it vanishes a metre under the lowest open vessel.
    pub floor: Option<f32>,
    /// The depth that puddles lose in a second, in metres. They are about 2 mm deep. With 0 they stay for ever.
    pub drying: f32,
    spilled: f64,
    in_flight: f64,
    puddled: f64,
    added: f64,
    taken: f64,
}

impl Default for Pouring {
    fn default() -> Self {
        Self {
            floor: None,
            drying: USUAL_DRYING,
            spilled: 0.0,
            in_flight: 0.0,
            puddled: 0.0,
            added: 0.0,
            taken: 0.0,
        }
    }
}

impl Pouring {
    /// The volume that is in the air or on the outside of a vessel, in m³.
    pub fn in_flight(&self) -> f64 {
        self.in_flight
    }

    /// The volume that has landed on an obstacle or the floor so far, in m³.
    pub fn spilled(&self) -> f64 {
        self.spilled
    }

    /// How much of that lies in puddles, and has not dried yet, in m³.
    pub fn puddled(&self) -> f64 {
        self.puddled
    }

    /// The volume that sources and [`Liquids`](crate::Liquids) have made so far, in m³.
    pub fn added(&self) -> f64 {
        self.added
    }

    /// The volume that has been sipped, taken, or despawned with its vessel so far, in m³.
    pub fn taken(&self) -> f64 {
        self.taken
    }
}

/// Trigger this where a thing falls into a [`Liquid`](crate::Liquid), and rings spread from there. An
/// [`Obstacle`](crate::Obstacle) makes its own.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Splash {
    /// The entity that has the liquid.
    pub entity: Entity,
    /// In the world, on the top or over it.
    pub point: Vec3,
    /// 1 is as a pebble, of a size that suits the vessel.
    pub strength: f32,
}

impl Splash {
    /// One of strength 1.
    pub fn new(entity: Entity, point: Vec3) -> Self {
        Self { entity, point, strength: 1.0 }
    }

    builders! {
        /// Sets [`Self::strength`].
        with_strength(strength: f32) = strength;
    }
}

pub(super) fn splash(splash: On<Splash>, links: Query<&Link>, mut runtime: ResMut<Runtime>) {
    if let Ok(link) = links.get(splash.entity) {
        // A liquid that is not running yet has no top to strike.
        let _ = runtime.splash(**link, splash.point, splash.strength);
    }
}

pub(super) fn set_floor(pouring: Res<Pouring>, mut runtime: ResMut<Runtime>) {
    runtime.set_floor(pouring.floor);
    runtime.set_drying(pouring.drying);
}

pub(super) fn describe(ingredients: Res<Ingredients>, mut runtime: ResMut<Runtime>) {
    runtime.set_ingredients(&ingredients);
}

pub(super) fn report(runtime: Res<Runtime>, mut pouring: ResMut<Pouring>) {
    let runtime = &**runtime;
    (pouring.in_flight, pouring.spilled) = (runtime.in_flight(), runtime.spilled());
    (pouring.puddled, pouring.added, pouring.taken) =
        (runtime.puddled(), runtime.added(), runtime.taken());
}
