//! A node for each deformer. Points are in the world.

use godot::prelude::*;
use wobble_runtime::deformers::Grip;

use crate::convert::{dictionary, vec3, vector3};
use crate::director::{ask, with_prop};

macro_rules! deformer {
    ($class:ident, $kind:literal, { $($own:tt)* }) => {
        node!($class, $kind, {
            /// Where a segment first meets the deformed surface: its `position`, `normal` and `instance`, or nothing.
            #[func]
            fn intersect_ray(&self, from: Vector3, to: Vector3) -> VarDictionary {
                let hit = with_prop(self.id(), |world, prop| prop.intersect(world, vec3(from), vec3(to))).flatten();
                let entries = hit.map(|hit| {
                    let [position, normal] = [hit.position, hit.normal].map(|own| vector3(own).to_variant());
                    [("position", position), ("normal", normal), ("instance", (hit.instance as i64).to_variant())]
                });
                dictionary(entries.into_iter().flatten())
            }

            /// Says that its move in this frame is a jump.
            #[func]
            fn teleport(&self) {
                crate::director::note_jump(self.id());
            }

            $($own)*
        });
    };
}

deformer!(WobbleWave, "Wave", {});
deformer!(WobbleFlag, "Flag", {});
deformer!(WobblePulse, "Pulse", {});
deformer!(WobbleTwist, "Twist", {});
deformer!(WobbleFoliage, "Foliage", {});
deformer!(WobbleJelly, "Jelly", {
    #[signal]
    fn poked(point: Vector3, strength: f32, is_first: bool);

    /// Which of a multimesh's instances the signal that is being emitted is about.
    #[func]
    fn get_signal_instance(&self) -> i64 {
        crate::director::signal_instance()
    }

    /// Dents it. With no `direction`, it is pushed toward its middle.
    #[func]
    fn poke(
        &self,
        point: Vector3,
        #[opt(default = Vector3::ZERO)] direction: Vector3,
        #[opt(default = 1.0)] strength: f32,
        #[opt(default = 0)] instance: i64,
    ) {
        ask(self.id(), instance, |world, id| {
            world.poke(id, vec3(point), vec3(direction).try_normalize(), strength)
        });
    }

    /// Holds it until `release`. `pull` is how far the spot is moved; with none, it is pressed.
    #[func]
    fn grip(
        &self,
        point: Vector3,
        #[opt(default = Vector3::ZERO)] pull: Vector3,
        #[opt(default = 0)] instance: i64,
    ) {
        let mut grip = Grip::new(vec3(point));
        grip.pull = (pull != Vector3::ZERO).then(|| vec3(pull));
        ask(self.id(), instance, |world, id| world.grip(id, Some(&grip)));
    }

    #[func]
    fn release(&self, #[opt(default = 0)] instance: i64) {
        ask(self.id(), instance, |world, id| world.grip(id, None));
    }
});
