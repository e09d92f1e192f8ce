//! Puts each copy of each object in the bake: a node for it, and its model's own nodes under that.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use bevy::prelude::*;
use serde_json::{Value, json};

use super::import::Import;
use super::meshes::BakedMesh;
use super::names::make_unique;
use super::sample::Take;
use super::timeline::Plan;
use super::{Bake, clips};
use crate::error::{Outcome, failure};
use crate::glb::Glb;
use crate::glb::json::{index, indices, items, push, take};
use crate::show::Show;

/// Nodes and channels, which each take most of a kilobyte until they are written.
const MOST_ITEMS: u64 = 1_000_000;
const MOST_BYTES: usize = 800 << 20;
const CLIP: &str = "Wobble";

pub(super) fn check_count(show: &Show, is_still: bool) -> Outcome {
    let items_of = |glb: &Glb| {
        let channels = glb.list("animations").iter().map(|clip| items(&clip["channels"]).len());
        (1 + glb.list("nodes").len() + if is_still { 0 } else { channels.sum() }) as u64
    };
    let objects = show.scene.object.iter().zip(&show.models);
    match objects.map(|(object, model)| object.copies() * items_of(&model.document.glb)).sum() {
        ..=MOST_ITEMS => Ok(()),
        _ => Err(failure!(
            "the bake would have more than {MOST_ITEMS} nodes and channels of clips; bake fewer copies"
        )),
    }
}

fn placed(mut node: Value, pose: Transform) -> Value {
    take(&mut node, "matrix");
    node["translation"] = json!(pose.translation);
    node["rotation"] = json!(pose.rotation.normalize());
    node["scale"] = json!(pose.scale);
    node
}

impl<'a> Bake<'a> {
    /// Returns the length of the longest clip that it adds.
    pub(super) fn add_objects(
        &mut self,
        takes: &[Take],
        plans: &[Rc<Plan>],
    ) -> Outcome<Option<f64>> {
        let (models, scene) = (&self.world.resource::<Show>().models, self.scene);
        let (mut imports, mut known) = (Vec::new(), HashMap::new());
        let (mut own_clips, mut length) = (Vec::new(), None::<f64>);
        let (mut named, mut tops) = (HashMap::new(), Vec::new());
        for copies in takes.chunk_by(|a, b| a.object == b.object) {
            let at = copies[0].object;
            let (object, document, plan) = (&scene.object[at], &models[at].document, &plans[at]);
            if let Entry::Vacant(entry) = known.entry(Arc::as_ptr(document)) {
                entry.insert(imports.len());
                imports.push((Import::new(&mut self.glb, document, !self.is_still), &object.name));
            }
            let (import, mut clip) = (&mut imports[known[&Arc::as_ptr(document)]].0, json!({}));
            for (take, offset) in copies.iter().zip(object.grid_offsets()) {
                let keys = take.poses.keys(object, offset, plan)?;
                let node = self.glb.add("nodes", placed(json!({ "name": take.name }), keys[0].1));
                clips::add_poses(&mut self.glb, &mut clip, node, &keys);
                self.add_model(import, take, node, &mut clip, plan);
                let between =
                    |stretch: Vec3| json!({ "scale": stretch.recip(), "children": [node] });
                tops.push((
                    take.poses.stretch.map_or(node, |it| self.glb.add("nodes", between(it))),
                    object,
                ));
                named.insert(&object.name, node);
                if self.glb.size() > MOST_BYTES {
                    return Err(failure!(
                        "the bake would be over 800 MB; lower --targets, or bake fewer objects"
                    ));
                }
            }
            if clip["channels"].is_array() {
                own_clips.push((clip, &object.name));
                length = Some(length.unwrap_or(0.0).max(plan.length));
            }
            if let Some(name) = object.animation.as_ref().filter(|_| !self.is_still) {
                let (object, name) = (object.name.escape_debug(), name.escape_debug());
                self.report.push(format!("{object}: play its own clip `{name}` too."));
            }
        }
        for (node, object) in tops {
            match &object.parent {
                Some(parent) => push(&mut self.glb.root["nodes"][named[parent]]["children"], node),
                None => push(&mut self.scene_item()["nodes"], node),
            };
        }
        if self.glb.list("meshes").is_empty() {
            return Err(failure!(
                "the scene has no triangles to bake; add an [[object]] with a mesh"
            ));
        }

        let is_alone = own_clips.len() == 1;
        let own_clips = own_clips.into_iter().map(|(mut clip, object)| {
            clip["name"] = if is_alone { CLIP.into() } else { format!("{CLIP} {object}") }.into();
            clip
        });
        let model_clips: Vec<Value> =
            imports.iter_mut().flat_map(|it| std::mem::take(&mut it.0.clips)).collect();
        let mut names = HashSet::new();
        for mut clip in
            model_clips.into_iter().chain(own_clips).filter(|clip| clip["channels"].is_array())
        {
            make_unique(&mut clip, &mut names);
            self.glb.add("animations", clip);
        }
        self.part_namesakes();
        self.add_credits(&mut imports, &named);
        Ok(length)
    }

    pub(super) fn scene_item(&mut self) -> &mut Value {
        if self.glb.list("scenes").is_empty() {
            self.glb.root["scene"] = self.glb.add("scenes", json!({})).into();
        }
        &mut self.glb.root["scenes"][0]
    }

    fn add_model(
        &mut self,
        import: &mut Import,
        take: &Take,
        mut parent: usize,
        clip: &mut Value,
        plan: &Plan,
    ) {
        let object = &self.scene.object[take.object];
        if object.model_fix() != Transform::IDENTITY {
            let fix = self
                .glb
                .add("nodes", placed(json!({ "name": "Units and axes" }), object.model_fix()));
            push(&mut self.glb.root["nodes"][std::mem::replace(&mut parent, fix)]["children"], fix);
        }
        let (first, mut added) = (self.glb.list("nodes").len(), HashMap::new());
        let children = |import: &Import, list: &Value| -> Value {
            indices(list).map(|at| first + import.places[&at]).collect()
        };
        self.glb.root["nodes"][parent]["children"] =
            children(import, &import.document.scene()["nodes"]);
        let mut play = |mesh: &BakedMesh, node: usize| {
            mesh.sampler
                .iter()
                .for_each(|it| clips::add_channel(clip, node, "weights", it.clone()));
        };
        for at in import.order.clone() {
            let given = &import.source.root["nodes"][at];
            let mut node =
                import.item(given, &["name", "matrix", "translation", "rotation", "scale"]);
            let now = take.nodes.get(&at).and_then(|&entity| self.world.get::<Transform>(entity));
            if let Some(&now) =
                now.filter(|it| self.is_still && object.animation.is_some() && it.is_finite())
            {
                node = placed(node, now);
            }
            if !items(&given["children"]).is_empty() {
                node["children"] = children(import, &given["children"]);
            }
            if let camera @ Value::Object(_) = import.source.get("cameras", &given["camera"]) {
                node["camera"] = self.glb.share("cameras", camera.clone()).into();
            }
            if let Some(mesh) =
                index(&given["mesh"]).and_then(|_| self.mesh(import, take, at, plan))
            {
                node["mesh"] = mesh.index.into();
                play(&mesh, first + import.places[&at]);
                added.insert(at, mesh.added.clone());
                if !self.is_still && given["weights"].is_array() {
                    let all = items(&given["weights"]).iter().cloned();
                    node["weights"] = all.chain(mesh.added.iter().map(|&it| it.into())).collect();
                }
                if !self.is_still && !given["skin"].is_null() {
                    node["skin"] = import.skin(&mut self.glb, &given["skin"], first).into();
                }
                let has_own =
                    import.source.get("meshes", &given["mesh"])["primitives"][0]["targets"]
                        .is_array();
                if has_own && mesh.sampler.is_some() {
                    import.left_out.insert("a blend of its own morph targets with the effect's, as a glTF clip \
                        sets all of a mesh's weights at once; the effect's clip plays them as the scene does".into());
                }
            }
            self.glb.add("nodes", node);
        }
        import.add_to_clips(&mut self.glb, first, &added);

        let Some(liquid) = &take.liquid else { return };
        let holder = first + import.places[&liquid.node];
        if let Some(mesh) = self.liquid(take, liquid, plan) {
            let node = self.glb.add("nodes", json!({ "name": "liquid", "mesh": mesh.index }));
            push(&mut self.glb.root["nodes"][holder]["children"], node);
            play(&mesh, node);
        }
        if let Some(shell) = &liquid.shell {
            let mesh = self.shell(shell);
            let node = self.glb.add("nodes", json!({ "name": "glass", "mesh": mesh }));
            push(&mut self.glb.root["nodes"][holder]["children"], node);
        }
    }
}
