//! The nodes that act on props from outside.

use godot::prelude::*;

use crate::convert::{dictionary, litres, vec3, vector3};
use crate::director::with_stage;

node!(WobbleWindSource, "WindSource", {});
node!(WobbleObstacle, "Obstacle", {});
node!(WobbleIngredient, "Ingredient", {});
node!(WobbleCarrier, "Carrier", {});

node!(WobbleWind, "Wind", {
    /// The air's velocity at a point, with its gusts and its local sources.
    #[func]
    fn get_velocity_at(&self, point: Vector3) -> Vector3 {
        with_stage(self.id(), |stage| vector3(stage.world.wind_at(vec3(point)))).unwrap_or_default()
    }
});

node!(WobbleWorld, "World", {
    /// Soaks up the puddles within `radius` metres of a point, and gives their litres.
    #[func]
    fn wipe(&self, point: Vector3, radius: f32) -> VarDictionary {
        litres(
            &with_stage(self.id(), |stage| stage.world.wipe(vec3(point), radius))
                .unwrap_or_default(),
        )
    }

    /// Takes away all the liquid that is in no vessel, and starts the totals and the wind again.
    #[func]
    fn clear(&self) {
        with_stage(self.id(), |stage| stage.world.rewind());
    }

    /// The volumes that are in no vessel, in m³. What vessels hold + `in_flight` + `spilled` + `taken` − `added` is constant.
    #[func]
    fn get_totals(&self) -> VarDictionary {
        let totals = with_stage(self.id(), |stage| {
            let world = &stage.world;
            [
                ("in_flight", world.in_flight()),
                ("spilled", world.spilled()),
                ("puddled", world.puddled()),
                ("added", world.added()),
                ("taken", world.taken()),
            ]
        });
        dictionary(totals.into_iter().flatten().map(|(key, volume)| (key, volume.to_variant())))
    }
});
