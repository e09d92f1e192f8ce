//! The clip that plays one object's effects and keys.

use bevy::prelude::*;
use serde_json::{Value, json};

use crate::glb::json::push;
use crate::glb::{Glb, Values};

/// Writes a sampler, unless its values never change.
pub(super) fn sampler<V: AsRef<[f32]>>(
    glb: &mut Glb,
    width: usize,
    keys: impl Iterator<Item = (f64, V)>,
) -> Option<Value> {
    let (mut times, mut numbers) = (Vec::<f32>::new(), Vec::new());
    for (time, value) in keys {
        // glTF's times must rise, and are 32-bit.
        if times.pop_if(|last| *last >= time as f32).is_some() {
            numbers.truncate(numbers.len() - value.as_ref().len());
        }
        times.push(time as f32);
        numbers.extend(value.as_ref());
    }
    let first = numbers.get(..numbers.len().checked_div(times.len())?)?;
    if first.is_empty() || numbers.chunks(first.len()).all(|value| value == first) {
        return None;
    }
    let (times, values) = (Values { width: 1, numbers: times }, Values { width, numbers });
    Some(json!({ "input": glb.data(&times), "output": glb.data(&values) }))
}

pub(super) fn add_channel(clip: &mut Value, node: usize, path: &str, sampler: Value) {
    let sampler = push(&mut clip["samplers"], sampler);
    push(
        &mut clip["channels"],
        json!({ "sampler": sampler, "target": { "node": node, "path": path } }),
    );
}

pub(super) fn add_poses(glb: &mut Glb, clip: &mut Value, node: usize, keys: &[(f64, Transform)]) {
    // A rotation and its negative are the same, and engines blend toward whichever they are given.
    let mut last = keys[0].1.rotation;
    let rotations = keys.iter().map(|(time, pose)| {
        last = pose.rotation.normalize() * last.dot(pose.rotation).signum();
        (*time, last.to_array())
    });
    let vectors = |of: fn(&Transform) -> Vec3| {
        keys.iter().map(move |(time, pose)| (*time, of(pose).to_array()))
    };
    let samplers = [
        ("translation", sampler(glb, 3, vectors(|pose| pose.translation))),
        ("rotation", sampler(glb, 4, rotations)),
        ("scale", sampler(glb, 3, vectors(|pose| pose.scale))),
    ];
    for (path, sampler) in samplers {
        sampler.into_iter().for_each(|sampler| add_channel(clip, node, path, sampler));
    }
}
