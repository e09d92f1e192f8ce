//! Gravity, wind, ingredients and obstacles.

use wasm_bindgen::prelude::*;
use wobble_runtime::{ObstacleId, ObstacleShape, WindSourceId};

use crate::Runtime;
use crate::convert::*;
use crate::prepare::part;
use crate::settings::Settings;

/// Triangles that stop liquid, cloth and jelly.
#[wasm_bindgen]
pub struct Solid(pub(crate) ObstacleShape);

#[wasm_bindgen]
impl Solid {
    /// These parts as one.
    #[wasm_bindgen(constructor)]
    pub fn new(parts: JsValue) -> Self {
        Self(ObstacleShape::joined(&Vec::from_iter(items(parts).iter().map(part))))
    }
}

/// An obstacle, and the solids that it is made of.
#[wasm_bindgen]
pub struct Obstacle(ObstacleId, Vec<ObstacleShape>);

#[wasm_bindgen]
impl Obstacle {
    /// Adds one.
    pub fn include(&mut self, solid: &Solid) {
        self.1.push(solid.0.clone());
    }
}

/// A fan or a blast.
#[wasm_bindgen]
pub struct Blower(WindSourceId);

#[wasm_bindgen]
impl Runtime {
    /// Sets what every prop shares. A key that is left out has its default.
    pub fn surround(&mut self, keys: &JsValue) -> Result<(), JsValue> {
        let number = |key: &str| field(keys, key).as_f64().map(|number| number as f32);
        let wind = read::<Option<_>>(&field(keys, "wind"))?.unwrap_or_default();
        let ingredients = read::<Option<_>>(&field(keys, "ingredient"))?.unwrap_or_default();
        self.world.set_wind(&wind);
        self.world.set_ingredients(&ingredients);
        // The runtime takes what is not finite for the default.
        self.world.set_gravity(point(&values(&field(keys, "gravity"))));
        self.world.set_drying(number("drying").unwrap_or(f32::NAN));
        self.world.set_floor(number("floor"));
        Ok(())
    }

    /// The air's velocity.
    pub fn wind_at(&self, at: &[f32]) -> JsValue {
        floats(&[self.world.wind_at(point(at))])
    }

    /// It blows once it has been placed.
    pub fn add_blower(&mut self) -> Blower {
        Blower(self.world.add_wind_source())
    }

    /// With the `wind` of these settings.
    pub fn place_blower(&mut self, blower: &Blower, matrix: &[f32], settings: &Settings) {
        if let Some(wind) = &settings.wind {
            self.world.place_wind_source(blower.0, &pose(matrix), wind);
        }
    }

    /// It stops at once.
    pub fn remove_blower(&mut self, blower: Blower) {
        self.world.remove_wind_source(blower.0);
    }

    /// Spills on it carry the tag.
    pub fn add_obstacle(&mut self, tag: f64) -> Obstacle {
        Obstacle(self.world.add_obstacle(tag as u64), Vec::new())
    }

    /// `corners` bound it in its own space, and `solids` has each one's matrix in the world.
    pub fn place_obstacle(
        &mut self,
        obstacle: &Obstacle,
        matrix: &[f32],
        corners: &[f32],
        solids: &[f32],
    ) {
        self.world.place_obstacle(obstacle.0, &pose(matrix), bounds(corners));
        let surfaces = obstacle.1.iter().cloned().zip(solids.chunks_exact(16).map(pose));
        self.world.place_obstacle_surfaces(obstacle.0, surfaces);
    }

    /// What it held aside springs back.
    pub fn remove_obstacle(&mut self, obstacle: Obstacle) {
        self.world.remove_obstacle(obstacle.0);
    }
}
