//! A prepared shape, as it comes from the worker.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use wobble_runtime::Error;
use wobble_runtime::glam::{Vec2, Vec3};
use wobble_runtime::optics::Surfacing;
use wobble_runtime::portable::{self, Coat, Numbers};

use crate::convert::*;
use crate::settings::Settings;

pub const MISMATCH: &str =
    "its shape did not arrive whole from the worker; serve all of wobble-three from one version";

/// What the runtime keeps of a prepared model. Its meshes go straight to the renderer.
#[wasm_bindgen]
pub struct Model(pub(crate) portable::Model);

#[wasm_bindgen]
impl Model {
    /// From the `bytes` that `prepare` gave.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Outcome<Self> {
        postcard::from_bytes(bytes).map(Self).map_err(|_| JsError::new(MISMATCH))
    }

    /// The numbers of a pass that refracts, for a material whose colours are linear.
    pub fn glaze(
        &self,
        part: usize,
        given: &JsValue,
        material: &JsValue,
        frost: Option<f32>,
    ) -> JsValue {
        let numbers = |key: &str| values::<f32>(&field(material, key));
        let number = |key: &str| field(material, key).as_f64().unwrap_or_default() as f32;
        let mut surface = Surfacing::default();
        (surface.color, surface.emission) = (point(&numbers("color")), point(&numbers("emission")));
        (surface.roughness, surface.index) = (number("roughness"), number("index"));
        surface.transmission = number("transmission");
        surface.attenuation = Some((point(&numbers("attenuation")), number("distance")));
        let given = values(given).pop().map(Numbers).unwrap_or_default();
        let (numbers, is_frosted) = self.0.glaze(part, given, &surface, frost);
        object! { numbers: floats(&numbers.0), isFrosted: is_frosted }
    }

    /// How to draw a vessel. `texel_at` takes a part's index and a UV, and gives its texture's linear colour there, if it has one.
    pub fn plan(
        &self,
        settings: &Settings,
        parts: JsValue,
        texel_at: &Function,
    ) -> Outcome<JsValue> {
        let parts = items(parts);
        let names = Vec::from_iter(parts.iter().map(|part| texts(field(part, "names"))));
        let coats = parts.iter().zip(&names).map(|(part, names)| {
            let is = |key: &str| field(part, key).is_truthy();
            let mut coat = Coat {
                color: point(&values(&field(part, "color"))),
                shows_vertex_colors: is("showsVertexColors"),
                prop_from_mesh: pose(&values(&field(part, "matrix"))),
                ..Coat::default()
            };
            let facts = &mut coat.facts;
            (facts.names, facts.is_opaque, facts.is_textured) =
                (names, is("isOpaque"), is("isTextured"));
            (facts.can_be_replaced, facts.can_carry_liquid) =
                (is("canBeReplaced"), is("canCarryLiquid"));
            coat
        });
        let texel_at = |part: usize, uv: Vec2| {
            values::<Vec3>(
                &texel_at.call3(&JsValue::NULL, &part.into(), &uv.x.into(), &uv.y.into()).ok()?,
            )
            .pop()
        };
        let liquid = settings.effects.liquid.as_ref().ok_or(Error::NoEffect)?;
        let plan = self.0.plan(liquid, &Vec::from_iter(coats), texel_at)?;
        Ok(object! {
            holder: plan.holder,
            kept: list(plan.kept),
            passes: list(plan.passes.iter().map(from_pass)),
            labels: plan.labels.as_ref().map(from_picture),
        })
    }
}
