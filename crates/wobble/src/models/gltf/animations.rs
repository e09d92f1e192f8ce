//! Copies the clips, once it is sure that their keys fit what they move.

use std::collections::HashSet;

use bevy::log::warn;
use bevy::math::Vec4;
use serde_json::json;

use super::meshes::MeshFacts;
use super::source::Source;
use super::{Checked, damaged};
use crate::glb::json::{index, items, pick, push};
use crate::glb::{Document, Values};

/// Each channel gets a sampler of its own, with the same index.
pub(super) fn copy(source: &Source, document: &mut Document, meshes: &[MeshFacts]) -> Checked {
    let is_shown: HashSet<usize> = document.nodes_in_scene().into_iter().collect();
    for (at, animation) in items(&source.json["animations"]).iter().enumerate() {
        let mut copy = pick(animation, &["name", "extras"]);
        // A scene file asks for a clip by name.
        let name = animation["name"].as_str().map_or(at.to_string(), str::to_owned);
        let broken = |cause: &str| damaged(format!("its animation {name:?} {cause}"));
        (copy["name"], copy["channels"], copy["samplers"]) =
            (name.as_str().into(), json!([]), json!([]));
        for channel in items(&animation["channels"]) {
            let node = index(&channel["target"]["node"]).unwrap_or(usize::MAX);
            let target = source.json["nodes"].get(node).and(document.glb.root["nodes"].get(node));
            let target = target.ok_or_else(|| broken("moves a node that is missing"))?;
            let (width, per_key) = match channel["target"]["path"].as_str().unwrap_or_default() {
                "translation" | "scale" => (3, 1),
                "rotation" => (4, 1),
                "weights" => (
                    1,
                    index(&target["mesh"]).and_then(|at| meshes.get(at)).map_or(0, |it| it.targets),
                ),
                path => {
                    return Err(broken(&format!(
                        "has the path {path:?}, which is not translation, rotation, scale or weights"
                    )));
                }
            };
            if per_key == 0 || !is_shown.contains(&node) {
                continue;
            }
            let sampler = &animation["samplers"][index(&channel["sampler"]).unwrap_or(usize::MAX)];
            let times = source.accessor(&sampler["input"], &[1])?;
            let mut values = source.accessor(&sampler["output"], &[width])?;
            let parts = match sampler["interpolation"].as_str().unwrap_or("LINEAR") {
                "LINEAR" | "STEP" => 1,
                "CUBICSPLINE" => 3,
                other => return Err(broken(&format!("has the unknown interpolation {other:?}"))),
            };
            if values.len() != times.len() * per_key * parts || !times.numbers.is_sorted() {
                let what = format!(
                    "a channel of its animation {name:?}, whose keys are miscounted or out of order"
                );
                warn!("{}: {what}, is left out", source.path.display());
                document.left_out.push(what);
                continue;
            }
            let mut own = pick(sampler, &["interpolation", "extras"]);
            // A lone key of a spline has its value between two tangents, and Bevy would take the first.
            if (times.len(), parts) == (1, 3) {
                values.numbers = values.numbers[width * per_key..][..width * per_key].to_vec();
                own["interpolation"] = "STEP".into();
            }
            if width == 4 && values.len() == times.len() {
                values = Values::of(values.vectors().map(unit));
            }
            (own["input"], own["output"]) =
                (document.glb.data(&times).into(), document.glb.data(&values).into());
            let mut channel = pick(channel, &["target", "extras"]);
            channel["sampler"] = push(&mut copy["samplers"], own).into();
            push(&mut copy["channels"], channel);
        }
        document.glb.add("animations", copy);
    }
    Ok(())
}

fn unit(rotation: Vec4) -> Vec4 {
    if rotation.is_normalized() { rotation } else { rotation.normalize_or(Vec4::W) }
}
