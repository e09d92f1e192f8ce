//! Following corks, joints, cameras and the things that a prop carries.

use wasm_bindgen::prelude::*;
use wobble_runtime::portable::{self, Seat};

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

/// Whether a stopper with these bounds has left its wall. Each is 33 numbers: a [`Seat`]'s two matrices, and its count.
#[wasm_bindgen]
pub fn has_left(corners: &[f32], stopper: &[f32], wall: &[f32]) -> bool {
    let seat =
        |own: &[f32]| Seat { rest: pose(own), now: pose(&own[16..]), hidden: own[32] as u32 };
    seat(stopper).has_left(bounds(corners), &seat(wall))
}

/// The one, of so many joints, that a skinned vessel goes with.
#[wasm_bindgen]
pub fn main_joint(joints: &JsValue, weights: &JsValue, count: usize) -> usize {
    portable::main_joint(&skin(joints, weights), count).unwrap_or(0)
}

/// How far a floating mesh with these bounds reaches sideways.
#[wasm_bindgen]
pub fn float_radius(corners: &[f32], matrix: &[f32]) -> f32 {
    portable::float_radius(bounds(corners), wobble_runtime::axis_lengths(&pose(matrix)))
}

/// Whether a near plane, whose corners are `reach` from the eye, may cut these bounds.
#[wasm_bindgen]
pub fn is_near_eye(corners: &[f32], matrix: &[f32], eye: &[f32], reach: f32) -> bool {
    portable::is_near_eye(bounds(corners), &pose(matrix), point(eye), reach)
}

/// The vertex of one mesh that a rider is nearest to.
#[wasm_bindgen]
pub struct Foothold(pub(crate) portable::Foothold);

#[wasm_bindgen]
impl Foothold {
    /// `vertices` and `models` are as [`Runtime::deform`] takes them.
    pub fn nearest(
        matrix: &[f32],
        stance: &[f32],
        vertices: &[f32],
        models: &[f32],
    ) -> Option<Self> {
        let each =
            vertices.chunks_exact(6).map(point).zip(models.chunks_exact(16).cycle().map(pose));
        portable::Foothold::nearest(&pose(matrix), point(stance), each).map(Self)
    }

    /// Its place in its mesh.
    pub fn vertex(&self) -> usize {
        self.0.vertex
    }

    /// How far it is from the rider.
    pub fn gap(&self) -> f32 {
        self.0.gap
    }
}
