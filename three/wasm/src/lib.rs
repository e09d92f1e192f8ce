//! The runtime's calls, for JavaScript. Matrices are 16 numbers by columns, and `src/runtime.ts` gives the types of
//! the plain objects that these return.

mod convert;
mod deformed;
mod drawing;
mod following;
mod liquids;
mod model;
mod prepare;
mod props;
mod settings;
mod surroundings;

use std::collections::HashMap;

use wasm_bindgen::prelude::*;
use wobble_runtime::{Liquid, World};

/// A [`World`].
#[wasm_bindgen]
#[derive(Default)]
pub struct Runtime {
    world: World,
    /// Each vessel's settings, with what pouring has changed, by its tag.
    liquids: HashMap<u64, Liquid>,
}

#[wasm_bindgen]
impl Runtime {
    /// One with no props.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }
}
