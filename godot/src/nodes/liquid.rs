//! Liquid, and what a game asks of it. Points are in the world, and amounts are litres by the names of the ingredients.

use godot::prelude::*;
use wobble_runtime::Error;
use wobble_runtime::liquid::ComputedLiquid;

use crate::convert::{color, litres, vec3, vector3};
use crate::director::{self, ask, with_prop};

macro_rules! pourer {
    ($class:ident, $kind:literal, { $($own:tt)* }) => {
        node!($class, $kind, {
            /// Its liquid arrived in the vessel of the `WobbleLiquid` `into`.
            #[signal]
            fn poured(into: Option<Gd<Node>>, point: Vector3, amounts: VarDictionary);

            /// Its liquid landed `on` an obstacle or a collision object, or on the floor.
            #[signal]
            fn spilled(on: Option<Gd<Node>>, point: Vector3, litres: f32, color: Color);

            $($own)*
        });
    };
}

pourer!(WobbleLiquidSource, "LiquidSource", {});

pourer!(WobbleLiquid, "Liquid", {
    /// Liquid arrived in it `from` a `WobbleLiquid` or a `WobbleLiquidSource`.
    #[signal]
    fn received(from: Option<Gd<Node>>, point: Vector3, amounts: VarDictionary);

    #[signal]
    fn emptied();

    /// It has reached its brim.
    #[signal]
    fn filled();

    /// It began to run over because it had too much, and not because it was tipped or shaken.
    #[signal]
    fn overflowed();

    /// Which of a multimesh's instances the signal that is being emitted is about.
    #[func]
    fn get_signal_instance(&self) -> i64 {
        director::signal_instance()
    }

    /// Of the mean surface, pointing into the air.
    #[func]
    fn get_surface_normal(&self, #[opt(default = 0)] instance: i64) -> Vector3 {
        self.read(instance, ComputedLiquid::surface_normal).map_or(Vector3::UP, vector3)
    }

    /// The middle of the mean surface.
    #[func]
    fn get_surface_point(&self, #[opt(default = 0)] instance: i64) -> Vector3 {
        self.read(instance, ComputedLiquid::surface_point).map(vector3).unwrap_or_default()
    }

    /// Of the liquid.
    #[func]
    fn get_center_of_mass(&self, #[opt(default = 0)] instance: i64) -> Vector3 {
        self.read(instance, ComputedLiquid::center_of_mass).map(vector3).unwrap_or_default()
    }

    /// What it holds now.
    #[func]
    fn get_amounts(&self, #[opt(default = 0)] instance: i64) -> VarDictionary {
        self.read(instance, |own| litres(&own.contents())).unwrap_or_default()
    }

    /// Of its top layer.
    #[func]
    fn get_current_color(&self, #[opt(default = 0)] instance: i64) -> Color {
        self.read(instance, ComputedLiquid::color).map(color).unwrap_or_default()
    }

    /// What it holds when it is full, in m³.
    #[func]
    fn get_capacity(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::capacity).unwrap_or_default()
    }

    /// What it holds now, in m³.
    #[func]
    fn get_volume(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::volume).unwrap_or_default()
    }

    /// The same in litres.
    #[func]
    fn get_litres(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::litres).unwrap_or_default()
    }

    /// In kilograms.
    #[func]
    fn get_mass(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::mass).unwrap_or_default()
    }

    /// How hard the surface swings, from 0 to 1: a volume for a sloshing sound.
    #[func]
    fn get_slosh(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::slosh).unwrap_or_default()
    }

    /// In hertz.
    #[func]
    fn get_slosh_frequency(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::frequency).unwrap_or_default()
    }

    /// How churned it is, from 0 to 1.
    #[func]
    fn get_agitation(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::agitation).unwrap_or_default()
    }

    /// How fast it turns, in radians a second.
    #[func]
    fn get_swirl(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::swirl).unwrap_or_default()
    }

    /// How far its layers are shaken through each other, from 0 to 1.
    #[func]
    fn get_cloudiness(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::cloudiness).unwrap_or_default()
    }

    /// In litres a second.
    #[func]
    fn get_outflow(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::outflow).unwrap_or_default()
    }

    /// In litres a second.
    #[func]
    fn get_inflow(&self, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, ComputedLiquid::inflow).unwrap_or_default()
    }

    /// Whether it can pour and be filled.
    #[func]
    fn is_open(&self, #[opt(default = 0)] instance: i64) -> bool {
        self.read(instance, ComputedLiquid::is_open).unwrap_or(false)
    }

    /// Whether a stream is running from it.
    #[func]
    fn is_pouring(&self, #[opt(default = 0)] instance: i64) -> bool {
        with_prop(self.id(), |world, prop| prop.id(instance).is_ok_and(|id| world.is_pouring(id)))
            .unwrap_or(false)
    }

    /// How far a point is under the top, or −1 if it is not in the liquid.
    #[func]
    fn get_depth_at(&self, point: Vector3, #[opt(default = 0)] instance: i64) -> f32 {
        self.read(instance, |own| own.depth_at(vec3(point))).flatten().unwrap_or(-1.0)
    }

    /// Adds an ingredient, up to the brim. Returns the litres that there was room for.
    #[func]
    fn add(&self, ingredient: String, litres: f32, #[opt(default = 0)] instance: i64) -> f32 {
        ask(self.id(), instance, |world, id| world.add_liquid(id, &ingredient, litres))
            .unwrap_or_default()
    }

    /// Takes up to so many litres from the top, or of one ingredient wherever that is.
    #[func]
    fn take(
        &self,
        most: f32,
        #[opt(default = "")] ingredient: GString,
        #[opt(default = 0)] instance: i64,
    ) -> VarDictionary {
        let name = (!ingredient.is_empty()).then(|| ingredient.to_string());
        litres(
            &ask(self.id(), instance, |world, id| world.take_liquid(id, name.as_deref(), most))
                .unwrap_or_default(),
        )
    }

    /// Turns up to so many litres of one ingredient into another. Returns the litres that there were to turn.
    #[func]
    fn swap(&self, from: String, to: String, most: f32, #[opt(default = 0)] instance: i64) -> f32 {
        ask(self.id(), instance, |world, id| world.swap_liquid(id, &from, &to, most))
            .unwrap_or_default()
    }

    /// Moves up to so many litres from the top into another vessel, with no stream, as far as there is room.
    #[func]
    fn transfer(
        &self,
        into: Option<Gd<WobbleLiquid>>,
        most: f32,
        #[opt(default = 0)] instance: i64,
        #[opt(default = 0)] into_instance: i64,
    ) -> VarDictionary {
        let into = into.and_then(|into| {
            director::with_stage(self.id(), |stage| {
                stage.prop_of(into.instance_id())?.1.id(into_instance).ok()
            })
        });
        let moved = ask(self.id(), instance, |world, id| {
            world.transfer(id, into.flatten().ok_or(Error::NoSuchProp)?, most)
        });
        litres(&moved.unwrap_or_default())
    }

    /// Lets go of all that it holds, as a splash with the vessel's velocity.
    #[func]
    fn burst(&self, #[opt(default = 0)] instance: i64) -> VarDictionary {
        litres(&ask(self.id(), instance, |world, id| world.burst(id)).unwrap_or_default())
    }

    /// Starts rings on the top. A `strength` of 1 is as a pebble that suits the vessel.
    #[func]
    fn splash(
        &self,
        point: Vector3,
        #[opt(default = 1.0)] strength: f32,
        #[opt(default = 0)] instance: i64,
    ) {
        ask(self.id(), instance, |world, id| world.splash(id, vec3(point), strength));
    }

    /// Says that its move in this frame is a jump, so that nothing sloshes.
    #[func]
    fn teleport(&self) {
        director::note_jump(self.id());
    }

    /// There is nothing to read until it is prepared.
    fn read<T>(&self, instance: i64, read: impl FnOnce(&ComputedLiquid) -> T) -> Option<T> {
        with_prop(self.id(), |world, prop| Some(read(&world.liquid(prop.id(instance).ok()?)?)))?
    }
});
