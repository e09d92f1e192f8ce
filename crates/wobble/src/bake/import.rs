//! Carries one model's document into the bake, with every index in it renumbered.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::clips::add_channel;
use crate::glb::json::{fields, index, indices, items, items_mut, pick, push, retain_slots, take};
use crate::glb::{Document, Glb, Values};

const LIGHTS: &str = "KHR_lights_punctual";
const VARIANTS: &str = "KHR_materials_variants";
/// Outside materials, only these are known to hold no index that would go stale.
const SELF_CONTAINED: [&str; 4] =
    ["BEVY_skein", "KHR_node_hoverability", "KHR_node_selectability", "KHR_node_visibility"];

pub(super) struct Import<'a> {
    pub source: &'a Glb,
    pub document: &'a Document,
    /// The scene's nodes in the order that they are written, and each one's place in that.
    pub order: Vec<usize>,
    pub places: HashMap<usize, usize>,
    pub materials: Vec<usize>,
    /// The model's own, with the channels of each of its copies so far.
    pub clips: Vec<Value>,
    /// Each clip's samplers, by their channels.
    samplers: Vec<Vec<Value>>,
    first_light: usize,
    first_variant: usize,
    pub left_out: BTreeSet<String>,
}

impl<'a> Import<'a> {
    pub fn new(glb: &mut Glb, document: &'a Document, keeps_clips: bool) -> Self {
        let (source, order) = (&document.glb, document.nodes_in_scene());
        let mut join = |extension: &str, list: &str| {
            let first = items(&glb.root["extensions"][extension][list]).len();
            for item in items(&source.root["extensions"][extension][list]) {
                push(&mut glb.root["extensions"][extension][list], item.clone());
            }
            first
        };
        let mut import = Self {
            first_light: join(LIGHTS, "lights"),
            first_variant: join(VARIANTS, "variants"),
            places: order.iter().enumerate().map(|(place, &node)| (node, place)).collect(),
            materials: Vec::new(),
            clips: Vec::new(),
            samplers: Vec::new(),
            left_out: document.left_out.iter().cloned().collect(),
            source,
            document,
            order,
        };
        import.materials =
            source.list("materials").iter().map(|it| import.material(glb, it)).collect();
        let others = fields(&source.root["extensions"])
            .filter(|(name, _)| ![LIGHTS, VARIANTS].contains(&name.as_str()));
        import.left_out.extend(others.map(|(name, _)| format!("its {}", name.escape_debug())));
        for clip in source.list("animations").iter().filter(|_| keeps_clips) {
            import.clips.push(pick(clip, &["name", "extras"]));
            let sampler = |sampler: &Value| {
                let mut copy = sampler.clone();
                for key in ["input", "output"] {
                    copy[key] = json!(source.read(&sampler[key]).map(|values| glb.data(&values)));
                }
                copy
            };
            import.samplers.push(items(&clip["samplers"]).iter().map(sampler).collect());
        }
        import
    }

    fn material(&self, glb: &mut Glb, material: &Value) -> usize {
        let mut copy = material.clone();
        copy.get_mut("extensions").map(|extensions| take(extensions, "KHR_xmp_json_ld"));
        retain_slots(&mut copy, &mut |_, slot| {
            let mut texture = self.source.get("textures", &slot["index"]).clone();
            let mut picture = |owner: &mut Value| {
                if let image @ Value::Object(_) = self.source.get("images", &owner["source"]) {
                    let kind = image["mimeType"].as_str().unwrap_or_default();
                    owner["source"] =
                        glb.image(image.clone(), self.source.held_by(image), kind).into();
                }
            };
            picture(&mut texture);
            let others = texture.get_mut("extensions").and_then(Value::as_object_mut);
            others.into_iter().flat_map(|others| others.values_mut()).for_each(picture);
            if let sampler @ Value::Object(_) = self.source.get("samplers", &texture["sampler"]) {
                texture["sampler"] = glb.share("samplers", sampler.clone()).into();
            }
            slot["index"] = glb.share("textures", texture).into();
            true
        });
        glb.share("materials", copy)
    }

    /// These fields of a node, mesh, primitive, skin or scene, with its extras and extensions.
    pub fn item(&mut self, item: &Value, keys: &[&str]) -> Value {
        let mut copy = pick(item, &[keys, &["extras"]].concat());
        for (name, given) in fields(&item["extensions"]) {
            let mut own = given.clone();
            match name.as_str() {
                LIGHTS if index(&own["light"]).is_some() => {
                    own["light"] =
                        json!(index(&own["light"]).map(|at| at.saturating_add(self.first_light)));
                }
                VARIANTS => {
                    for mapping in
                        items_mut(&mut own, "mappings").iter_mut().filter(|it| it.is_object())
                    {
                        let variants = indices(&mapping["variants"])
                            .map(|at| at.saturating_add(self.first_variant));
                        mapping["variants"] = variants.collect();
                        mapping["material"] = json!(
                            index(&mapping["material"]).and_then(|at| self.materials.get(at))
                        );
                    }
                }
                name if SELF_CONTAINED.contains(&name) => {}
                name => {
                    self.left_out.insert(format!("its {}", name.escape_debug()));
                    continue;
                }
            }
            copy["extensions"][name] = own;
        }
        copy
    }

    /// The skin of a copy whose nodes start at `first`.
    pub fn skin(&mut self, glb: &mut Glb, at: &Value, first: usize) -> usize {
        let skin = self.source.get("skins", at);
        let mut copy = self.item(skin, &["name"]);
        let moved = |node: usize| self.places.get(&node).map(|place| first + place);
        copy["joints"] = indices(&skin["joints"]).filter_map(moved).collect();
        index(&skin["skeleton"])
            .and_then(moved)
            .into_iter()
            .for_each(|root| copy["skeleton"] = root.into());
        copy["inverseBindMatrices"] =
            json!(self.source.read(&skin["inverseBindMatrices"]).map(|it| glb.data(&it)));
        glb.share("skins", copy)
    }

    /// Makes the model's clips move a copy too. `added` has the weights of the targets that each of its
    /// nodes has gained, and lacks a node whose mesh is gone.
    pub fn add_to_clips(&mut self, glb: &mut Glb, first: usize, added: &HashMap<usize, Vec<f32>>) {
        let clips = self.clips.iter_mut().zip(&self.samplers).zip(self.source.list("animations"));
        for ((clip, samplers), given) in clips {
            for (channel, sampler) in items(&given["channels"]).iter().zip(samplers) {
                let node = index(&channel["target"]["node"]).unwrap_or(0);
                let (path, mut sampler) =
                    (channel["target"]["path"].as_str().unwrap_or_default(), sampler.clone());
                match (path, added.get(&node)) {
                    ("weights", None) => continue,
                    ("weights", Some(added)) if !added.is_empty() => {
                        widen(glb, &mut sampler, added)
                    }
                    _ => {}
                }
                add_channel(clip, first + self.places[&node], path, sampler);
            }
        }
    }
}

/// A channel sets all of a mesh's weights at once, so it has to hold the new ones too.
fn widen(glb: &mut Glb, sampler: &mut Value, added: &[f32]) {
    let Some((times, values)) = glb.read(&sampler["input"]).zip(glb.read(&sampler["output"]))
    else {
        return;
    };
    let parts = if sampler["interpolation"] == "CUBICSPLINE" { 3 } else { 1 };
    let mut numbers = Vec::new();
    for (row, own) in values.numbers.chunks(values.len() / times.len() / parts).enumerate() {
        let is_tangent = parts == 3 && row % 3 != 1;
        numbers.extend(
            own.iter().copied().chain(added.iter().map(|&it| if is_tangent { 0.0 } else { it })),
        );
    }
    sampler["output"] = glb.data(&Values { width: 1, numbers }).into();
}
