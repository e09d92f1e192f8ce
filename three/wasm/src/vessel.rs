//! How a vessel's parts are to be drawn, given their materials.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use wobble_runtime::glam::{Vec2, Vec3};
use wobble_runtime::liquid::{PartFacts, PartPlan, VesselLook};
use wobble_runtime::{Error, Stoppers};

use crate::Runtime;
use crate::convert::*;
use crate::model::{Found, Model};
use crate::prepare::from_picture;
use crate::props::Copies;
use crate::settings::Settings;

#[wasm_bindgen]
impl Model {
    /// `texel_at` takes a part's index and a UV, and gives its texture's linear colour there, if it has one.
    pub fn plan(
        &self,
        settings: &Settings,
        parts: JsValue,
        texel_at: &Function,
    ) -> Outcome<JsValue> {
        let (Found::Vessel(vessel, wrap), Some(liquid)) = (&self.found, &settings.effects.liquid)
        else {
            return Err(Error::NoEffect.into());
        };
        let parts = items(parts);
        let names = Vec::from_iter(parts.iter().map(|part| texts(field(part, "names"))));
        let facts = Vec::from_iter(parts.iter().zip(&names).map(|(part, names)| {
            let (mut facts, is) = (PartFacts::default(), |key: &str| field(part, key).is_truthy());
            (facts.names, facts.is_opaque, facts.is_textured) =
                (names, is("isOpaque"), is("isTextured"));
            (facts.can_be_replaced, facts.can_carry_liquid) =
                (is("canBeReplaced"), is("canCarryLiquid"));
            facts
        }));
        let (tier, plans) = vessel.plan(liquid, &facts);
        let texel_at = |part: usize, uv: Vec2| {
            values::<Vec3>(
                &texel_at.call3(&JsValue::NULL, &part.into(), &uv.x.into(), &uv.y.into()).ok()?,
            )
            .pop()
        };
        let material_of = |part: usize| {
            Some((values(&field(&parts[part], "color")).pop()?, facts[part].is_opaque))
        };
        let labels = tier.glazed.then(|| vessel.paint_labels(wrap, &plans, material_of, texel_at));
        let planned = |(part, plan): (usize, &PartPlan)| {
            object! {
                look: match plan.look {
                    VesselLook::Keep => "keep",
                    VesselLook::Hidden => "hidden",
                    _ => "glass",
                },
                holds: plan.holds,
                carriesLiquid: plan.carries_liquid,
                inHull: plan.in_hull,
                glass: floats(&[vessel.glass_color(part, |uv| texel_at(part, uv))]),
                vertexColor: floats(&[vessel.vertex_color(part)]),
            }
        };
        Ok(object! {
            refracts: tier.refracts,
            glazed: tier.glazed,
            lined: tier.lined,
            flat: tier.flat,
            meshed: tier.meshed,
            onSkin: tier.on_skin,
            labels: labels.flatten().as_ref().map(from_picture),
            parts: list(plans.iter().enumerate().map(planned)),
        })
    }
}

#[wasm_bindgen]
impl Runtime {
    /// Says which parts have been taken off a vessel, and gives those that are its stoppers and those to hide.
    pub fn stoppers(&mut self, copies: &Copies, unseated: &[u32]) -> JsValue {
        let unseated = unseated.iter().fold(0, |bits, &part| bits | 1u64.unbounded_shl(part));
        copies.ids.iter().for_each(|&id| self.world.unseat_stoppers(id, unseated));
        let own = copies.ids.first().and_then(|&id| self.world.stoppers(id)).unwrap_or_default();
        let parts = |bits: u64| list((0..64).filter(|part| bits >> part & 1 == 1));
        object! { parts: parts(own.parts), hidden: parts(own.hidden), warning: own.warning }
    }
}

/// Whether a stopper with these bounds has left its seat, now that it has been `moved` on its vessel.
#[wasm_bindgen]
pub fn has_left(corners: &[f32], moved: &[f32]) -> bool {
    Stoppers::has_left(bounds(corners), &pose(moved))
}
