//! Writes one primitive's attributes, indices and morph targets.

use std::ops::Range;

use bevy::prelude::*;
use bevy_wobble::tools::export::Vertices;
use serde_json::{Value, json};

use super::Bake;
use super::fit::Morphs;
use super::sample::Layout;
use crate::glb::json::{fields, index, items, push};
use crate::glb::{Glb, Values};

impl Bake<'_> {
    /// Returns how many vertices it has.
    pub(super) fn copy(&mut self, source: &Glb, given: &Value, primitive: &mut Value) -> usize {
        self.carry(source, given, primitive, |_, _, values| Some(values));
        primitive["indices"] = self.glb.indices(&source.read_indices(&given["indices"])).into();
        index(&source.get("accessors", &given["attributes"]["POSITION"])["count"]).unwrap_or(0)
    }

    /// All but the positions and normals, which the effects give.
    pub(super) fn remix(
        &mut self,
        source: &Glb,
        given: &Value,
        primitive: &mut Value,
        (layout, normals): (&Layout, &[Vec3]),
        is_core: bool,
    ) {
        let shares = || {
            let blends = layout.sources.iter();
            blends.map(|blend| [0, 1, 2].map(|at| (blend.vertices[at] as usize, blend.weights[at])))
        };
        let mix = |values: &Values| {
            let mix = |shares: [(usize, f32); 3]| {
                (0..values.width).map(move |axis| {
                    shares.iter().map(|&(at, share)| values.at(at)[axis] * share).sum::<f32>()
                })
            };
            Values { width: values.width, numbers: shares().flat_map(mix).collect() }
        };
        self.carry(source, given, primitive, |name, is_target, values| match name {
            "COLOR_0" if is_core => None,
            _ if is_target => Some(mix(&values)),
            "POSITION" | "NORMAL" => None,
            // glTF refuses a colour over 1, which a mix of whites can round to.
            _ if name.starts_with("COLOR_") => {
                let mut colors = mix(&values);
                colors.numbers.iter_mut().for_each(|it| *it = it.clamp(0.0, 1.0));
                Some(colors)
            }
            "TANGENT" => {
                let rest = source.read(&given["attributes"]["NORMAL"]).map(|rest| mix(&rest));
                Some(turned(
                    &mix(&values),
                    &rest.unwrap_or_else(|| Values::of(normals.iter().copied())),
                    normals,
                ))
            }
            _ => (!is_skin(name)).then(|| mix(&values)),
        });
        if let Some(attributes) =
            primitive["attributes"].as_object_mut().filter(|_| !layout.is_tinted)
            && let Some(mask) = attributes.shift_remove("COLOR_0")
        {
            attributes.insert("_MASK".into(), mask);
        }
        let sets = if self.is_still { 0 } else { usize::MAX };
        for (name, values) in source.mix_skin(&given["attributes"], shares(), sets) {
            primitive["attributes"][&name] = self.glb.attribute(&name, &values).into();
        }
        primitive["indices"] = self.glb.indices(layout.triangles.as_flattened()).into();
    }

    /// Carries a primitive's attributes and targets across, through `convert`, which is told whether each is a target's.
    fn carry(
        &mut self,
        source: &Glb,
        given: &Value,
        primitive: &mut Value,
        convert: impl Fn(&str, bool, Values) -> Option<Values>,
    ) {
        let is_still = self.is_still;
        let mut all = |owner: &Value, is_target: bool| -> Value {
            let kept = fields(owner).filter(|(name, _)| !(is_still && is_skin(name)));
            let copies = kept.filter_map(|(name, accessor)| {
                Some((
                    name.clone(),
                    self.glb
                        .attribute(name, &convert(name, is_target, source.read(accessor)?)?)
                        .into(),
                ))
            });
            Value::Object(copies.collect())
        };
        primitive["attributes"] = all(&given["attributes"], false);
        for target in items(&given["targets"]).iter().filter(|_| !is_still) {
            push(&mut primitive["targets"], all(target, true));
        }
    }

    pub(super) fn add_morphs(
        &mut self,
        primitive: &mut Value,
        morphs: &Morphs,
        vertices: Range<usize>,
    ) {
        let mut write = |shape: &Vertices, owner: &mut Value| {
            for (name, all) in [("POSITION", &shape.positions), ("NORMAL", &shape.normals)] {
                owner[name] = self
                    .glb
                    .attribute(name, &Values::of(all[vertices.clone()].iter().copied()))
                    .into();
            }
        };
        write(&morphs.base, &mut primitive["attributes"]);
        for shape in &morphs.targets {
            let mut target = json!({});
            write(shape, &mut target);
            push(&mut primitive["targets"], target);
        }
    }
}

/// Tangents go with their normals, from `rest` to `normals`.
fn turned(tangents: &Values, rest: &Values, normals: &[Vec3]) -> Values {
    let turn = |((tangent, rest), &normal): ((Vec4, Vec3), &Vec3)| {
        let turned = Quat::from_rotation_arc(rest.normalize_or(normal), normal) * tangent.xyz();
        turned.normalize_or(normal.any_orthonormal_vector()).extend(tangent.w.signum())
    };
    Values::of(tangents.vectors().zip(rest.vectors()).zip(normals).map(turn))
}

fn is_skin(attribute: &str) -> bool {
    attribute.starts_with("JOINTS_") || attribute.starts_with("WEIGHTS_")
}

/// All of a mesh's primitives need as many targets, and three.js needs each target to move the same things.
pub(super) fn pad_targets(glb: &mut Glb, primitive: &mut Value, targets: usize, vertices: usize) {
    if targets == 0 {
        return;
    }
    let mut all = items(&primitive["targets"]).to_vec();
    all.resize(targets, json!({}));
    let names = if all.iter().any(|target| !target["NORMAL"].is_null()) {
        &["POSITION", "NORMAL"][..]
    } else {
        &["POSITION"]
    };
    let mut zeros = None;
    for (target, &name) in (0..targets).flat_map(|at| names.iter().map(move |name| (at, name))) {
        if all[target][name].is_null() {
            let write = || glb.attribute(name, &Values::of(vec![Vec3::ZERO; vertices]));
            all[target][name] = (*zeros.get_or_insert_with(write)).into();
        }
    }
    primitive["targets"] = all.into();
}
