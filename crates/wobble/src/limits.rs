//! How large a model and its pictures may be, and how long a run.

use crate::error::{Outcome, failure};

/// The side that every desktop GPU can hold.
pub const LARGEST_PICTURE: u32 = 8192;

/// In one model, with all of its instances.
pub const MOST_TRIANGLES: usize = 5_000_000;

pub const MOST_NODES: usize = 100_000;
/// The frames that a render or a bake may step through on the way to its last.
const MOST_STEPS: f64 = 1e6;

pub fn too_many_nodes() -> String {
    format!("it has more than {MOST_NODES} nodes, parts and instances; export a part of it")
}

/// `fix` says how to get there in fewer.
pub fn check_steps(seconds: f64, fps: f64, fix: &str) -> Outcome {
    match seconds * fps > MOST_STEPS {
        true => Err(failure!(
            "reaching {seconds} s at {fps} frames a second takes more than the {MOST_STEPS} steps allowed; {fix}"
        )),
        false => Ok(()),
    }
}

pub fn too_many_triangles() -> String {
    format!(
        "it is past the limit of {MOST_TRIANGLES} triangles; decimate it, or export a part of it"
    )
}
