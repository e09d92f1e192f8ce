//! Writes each distinct mesh once: as the file had it, or with the vertices and targets of its effects.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use bevy::prelude::*;
use bevy_wobble::tools::export::{Look, Vertices};
use serde_json::{Value, json};
use wobble_core::internal::Bounds;
use wobble_core::internal::mesh::{TriMesh, directions};
use wobble_runtime::liquid::PlainLook;

use super::fit::Morphs;
use super::import::Import;
use super::materials::live_material;
use super::sample::{Layout, LiquidTake, MeshTake, Take};
use super::timeline::Plan;
use super::{Bake, clips};
use crate::glb::json::{fields, index, items, number, numbers, push};
use crate::glb::{Glb, Values, is_triangles};

/// By all that decides them.
pub(super) type Known = HashMap<(String, Vec<usize>), Option<Rc<BakedMesh>>>;

pub(super) struct BakedMesh {
    pub index: usize,
    /// The first weights of the targets that were added.
    pub added: Vec<f32>,
    /// What plays its weights.
    pub sampler: Option<Value>,
}

/// The fit of a run of frames, with the weights for each moment.
struct Fitted {
    morphs: Morphs,
    weights: Vec<Vec<f32>>,
}

impl Bake<'_> {
    /// `None` if none of it is drawn.
    pub(super) fn mesh(
        &mut self,
        import: &mut Import,
        take: &Take,
        at: usize,
        plan: &Plan,
    ) -> Option<Rc<BakedMesh>> {
        let (object, nothing) = (&self.scene.object[take.object], MeshTake::default());
        let node = &import.source.root["nodes"][at];
        let (mesh, own) =
            (import.source.get("meshes", &node["mesh"]), take.meshes.get(&at).unwrap_or(&nothing));
        let pieces = own
            .pieces
            .iter()
            .map(|it| (it.primitive, it.look, it.mesh, live_material(self.world, it.entity)));
        let played = (!own.frames.is_empty()).then_some((
            std::ptr::from_ref(plan),
            &object.animation,
            &node["weights"],
        ));
        let key =
            format!("{:p} {} {:?} {played:?}", import.source, node["mesh"], Vec::from_iter(pieces));
        if let Some(known) = self.meshes.get(&(key.clone(), own.frames.clone())) {
            return known.clone();
        }

        let name = node["name"].as_str().or(mesh["name"].as_str()).unwrap_or("mesh");
        let fitted = self.fit(&own.frames, &take.name, name);
        let mut copy = import.item(mesh, &["name"]);
        let mut vertices = 0..0;
        let drawn =
            own.pieces.iter().map(|piece| (&mesh["primitives"][piece.primitive], Some(piece)));
        let undrawn =
            items(&mesh["primitives"]).iter().filter(|it| !is_triangles(it)).map(|it| (it, None));
        for (given, piece) in drawn
            .chain(undrawn)
            .filter(|(_, piece)| piece.is_none_or(|it| it.look != Look::Nothing))
        {
            let mut primitive = import.item(given, &["mode"]);
            let layout = piece.and_then(|piece| piece.layout.as_deref()).zip(fitted.as_ref());
            let count = match layout {
                Some((layout, fitted)) => {
                    vertices = vertices.end..vertices.end + layout.sources.len();
                    let is_core = piece.is_some_and(|piece| matches!(piece.look, Look::Core(_)));
                    let normals = &fitted.morphs.base.normals[vertices.clone()];
                    self.remix(import.source, given, &mut primitive, (layout, normals), is_core);
                    self.add_morphs(&mut primitive, &fitted.morphs, vertices.clone());
                    vertices.len()
                }
                None => self.copy(import.source, given, &mut primitive),
            };
            if let Some(fitted) = &fitted {
                let targets = items(&given["targets"]).len() * usize::from(!self.is_still);
                pad_targets(
                    &mut self.glb,
                    &mut primitive,
                    targets + fitted.morphs.targets.len(),
                    count,
                );
            }
            let mut material = index(&given["material"]).map(|at| import.materials[at]);
            if let Some(piece) = piece {
                let bounds = self.glb.get("accessors", &primitive["attributes"]["POSITION"]);
                let [min, max] =
                    ["min", "max"].map(|key| numbers(&bounds[key]).map_or(Vec3::ZERO, Vec3::from));
                let has_uvs = !primitive["attributes"]["TEXCOORD_0"].is_null();
                material =
                    self.dress(material, (object, piece), has_uvs, (max - min).min_element());
            }
            material.into_iter().for_each(|at| primitive["material"] = at.into());
            push(&mut copy["primitives"], primitive);
        }

        let targets = items(&mesh["primitives"][0]["targets"]).len() * usize::from(!self.is_still);
        let usual: Vec<f32> =
            (0..targets).map(|at| number(&mesh["weights"][at]).unwrap_or(0.0)).collect();
        let baked = copy["primitives"]
            .is_array()
            .then(|| self.finish(copy, &usual, &own.weights, fitted, plan));
        self.meshes.insert((key, own.frames.clone()), baked.clone());
        baked
    }

    pub(super) fn liquid(
        &mut self,
        take: &Take,
        liquid: &LiquidTake,
        plan: &Plan,
    ) -> Option<Rc<BakedMesh>> {
        let key = (format!("{plan:p} {:?}", liquid.look.0), liquid.frames.clone());
        if let Some(known) = self.meshes.get(&key) {
            return known.clone();
        }
        let fitted = self.fit(&liquid.frames, &take.name, "liquid")?;
        let base = &fitted.morphs.base;
        let extent = Bounds::of(base.positions.iter().copied()).extent();
        let width = extent.element_sum() - extent.min_element() - extent.max_element();
        let mut primitive = json!({
            "indices": self.glb.indices(liquid.triangles.as_flattened()),
            "material": self.plain_material("Liquid", liquid.look.0, width, base.scale),
        });
        self.add_morphs(&mut primitive, &fitted.morphs, 0..base.positions.len());
        let mesh = json!({ "name": "liquid", "primitives": [primitive] });
        let baked = Some(self.finish(mesh, &[], &[], Some(fitted), plan));
        self.meshes.insert(key, baked.clone());
        baked
    }

    /// The glass that Wobble has put round a modelled liquid.
    pub(super) fn shell(&mut self, mesh: &TriMesh) -> usize {
        let width = mesh.bounds().extent().min_element();
        let primitive = json!({
            "attributes": {
                "POSITION": self.glb.attribute("", &Values::of(mesh.positions.iter().copied())),
                "NORMAL": self.glb.attribute("", &Values::of(directions(mesh))),
            },
            "indices": self.glb.indices(mesh.triangles.as_flattened()),
            "material": self.plain_material("Glass", PlainLook::glass(Vec3::ONE), width, 0.0),
        });
        self.glb.share("meshes", json!({ "name": "glass", "primitives": [primitive] }))
    }

    fn fit(&mut self, frames: &[usize], object: &str, part: &str) -> Option<Fitted> {
        let distinct = Vec::from_iter(BTreeSet::from_iter(frames.iter().copied()));
        let shapes: Vec<&Vertices> =
            distinct.iter().map(|&frame| &self.film.frames[frame]).collect();
        let morphs = (!shapes.is_empty()).then(|| Morphs::fit(&shapes, self.limits))?;
        let (count, share) = (morphs.targets.len(), morphs.error / morphs.motion);
        if count > 0 {
            let over = "; that is over the bound, so raise --targets or shorten the scene";
            self.report.push(format!(
                "{} / {}: {count} morph target{}, error {:.2}% of the motion ({:.3} mm){}.",
                object.escape_debug(),
                part.escape_debug(),
                if count == 1 { "" } else { "s" },
                share * 100.0,
                morphs.error * morphs.base.scale * 1000.0,
                if share > self.limits.error { over } else { "" },
            ));
        }
        let weights = |frame| morphs.weights[distinct.partition_point(|it| it < frame)].clone();
        Some(Fitted { weights: frames.iter().map(weights).collect(), morphs })
    }

    /// `usual` are the weights of the mesh's own targets, and `own` those at each moment.
    fn finish(
        &mut self,
        mut mesh: Value,
        usual: &[f32],
        own: &[Vec<f32>],
        fitted: Option<Fitted>,
        plan: &Plan,
    ) -> Rc<BakedMesh> {
        let fitted = fitted.filter(|fitted| !fitted.morphs.targets.is_empty());
        let added = fitted.as_ref().map_or(Vec::new(), |fitted| fitted.weights[0].clone());
        if usual.len() + added.len() > 0 {
            mesh["weights"] = json!([usual, &added].concat());
        }
        if mesh["extras"]["targetNames"].is_array() {
            let mut names = items(&mesh["extras"]["targetNames"]).to_vec();
            names.truncate(usual.len());
            names.extend((0..added.len()).map(|at| format!("Wobble {}", at + 1).into()));
            mesh["extras"]["targetNames"] = names.into();
        }
        let sampler = fitted.and_then(|fitted| {
            let all = |at: usize| {
                [own.get(at).map_or(usual, Vec::as_slice), &fitted.weights[at]].concat()
            };
            clips::sampler(
                &mut self.glb,
                1,
                plan.keys().into_iter().map(|(time, at)| (time, all(at))),
            )
        });
        Rc::new(BakedMesh { index: self.glb.add("meshes", mesh), added, sampler })
    }

    /// Returns how many vertices it has.
    fn copy(&mut self, source: &Glb, given: &Value, primitive: &mut Value) -> usize {
        self.carry(source, given, primitive, |_, _, values| Some(values));
        primitive["indices"] = self.glb.indices(&source.read_indices(&given["indices"])).into();
        index(&source.get("accessors", &given["attributes"]["POSITION"])["count"]).unwrap_or(0)
    }

    /// All but the positions and normals, which the effects give.
    fn remix(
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
            "COLOR_0" => {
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

    fn add_morphs(&mut self, primitive: &mut Value, morphs: &Morphs, vertices: Range<usize>) {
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
fn pad_targets(glb: &mut Glb, primitive: &mut Value, targets: usize, vertices: usize) {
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
