//! A prepared shape, as it comes from the worker.

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wobble_runtime::Shape;
use wobble_runtime::liquid::VesselMeshes;
use wobble_runtime::optics::{GlassLook, Lens, Surfacing, Wrap};

use crate::convert::*;

/// What the runtime keeps of a prepared model. Its meshes go straight to the renderer.
#[wasm_bindgen]
#[derive(Serialize, Deserialize)]
pub struct Model {
    pub(crate) found: Found,
    /// A vessel's own, or one for each part of a jelly.
    pub(crate) lenses: Vec<Option<Lens>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Found {
    Vessel(VesselMeshes, Wrap),
    Deformed(Shape),
}

#[wasm_bindgen]
impl Model {
    /// From the `bytes` that `prepare` gave.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Outcome<Self> {
        postcard::from_bytes(bytes).map_err(|_| JsError::new(MISMATCH))
    }

    /// A lens's record, for a material. Its colours are linear, and `attenuation` ends with a distance.
    pub fn lens_texels(&self, lens: usize, material: &JsValue, frost: Option<f32>) -> JsValue {
        let numbers = |key: &str| values::<f32>(&field(material, key));
        let number = |key: &str| field(material, key).as_f64().unwrap_or_default() as f32;
        let mut surface = Surfacing::default();
        (surface.color, surface.emission) = (point(&numbers("color")), point(&numbers("emission")));
        (surface.roughness, surface.index) = (number("roughness"), number("index"));
        surface.transmission = number("transmission");
        surface.attenuation = Some((point(&numbers("attenuation")), number("distance")));
        let look = match self.found {
            Found::Vessel(..) => GlassLook::of_glass(&surface, frost),
            Found::Deformed(_) => GlassLook::of_jelly(&surface),
        };
        let texels = self.lenses.get(lens).and_then(Option::as_ref).map(|lens| lens.texels(&look));
        object! { texels: floats(&texels.unwrap_or_default()), isFrosted: look.is_frosted() }
    }
}

pub const MISMATCH: &str =
    "its shape did not arrive whole from the worker; serve all of wobble-three from one version";

impl Model {
    pub(crate) fn shape(&self) -> Shape {
        match &self.found {
            Found::Vessel(vessel, _) => vessel.into(),
            Found::Deformed(shape) => shape.clone(),
        }
    }
}
