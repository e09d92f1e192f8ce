//! Corks and lids.

use wasm_bindgen::prelude::*;
use wobble_runtime::Stoppers;

use crate::Runtime;
use crate::convert::*;
use crate::props::Copies;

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
