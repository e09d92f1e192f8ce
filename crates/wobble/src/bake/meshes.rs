//! Writes each distinct mesh once: as the file had it, or with the vertices and targets of its effects.

use std::collections::{BTreeSet, HashMap};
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
use super::primitives::pad_targets;
use super::sample::{LiquidTake, MeshTake, Take};
use super::timeline::Plan;
use super::{Bake, clips};
use crate::glb::json::{index, items, number, numbers, push};
use crate::glb::{Values, is_triangles};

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
}
