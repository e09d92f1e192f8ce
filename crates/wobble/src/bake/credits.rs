//! Carries over what the models' files say of themselves: copyright, extras and extensions.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::Bake;
use super::import::Import;
use crate::glb::json::{fields, find_extensions, items, pick, take};

impl Bake<'_> {
    /// `named` has the node of each object.
    pub(super) fn add_credits(
        &mut self,
        imports: &mut [(Import, &String)],
        named: &HashMap<&String, usize>,
    ) {
        let (mut credits, mut used, mut required) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let is_alone = imports.len() == 1;
        self.glb.root["asset"] = json!({ "version": "2.0", "generator": "Wobble" });
        for (import, object) in imports {
            let root = &import.source.root;
            credits.extend(root["asset"]["copyright"].as_str());
            required.extend(items(&root["extensionsRequired"]).iter().filter_map(Value::as_str));
            let mut scene = import.item(import.document.scene(), &["name"]);
            if scene["name"] == "" {
                take(&mut scene, "name");
            }
            let parts = [
                ("file", pick(root, &["extras"])),
                ("asset", pick(&root["asset"], &["extras"])),
                ("scene", scene),
            ];
            for (place, (key, value)) in
                parts.iter().flat_map(|(place, own)| fields(own).map(move |it| (*place, it)))
            {
                // One file's go where they were. Those of several go with their objects.
                let owner = match (is_alone, place) {
                    (true, "file") => &mut self.glb.root,
                    (true, "asset") => &mut self.glb.root["asset"],
                    (true, _) => self.scene_item(),
                    (false, _) => &mut self.glb.root["nodes"][named[*object]]["extras"][place],
                };
                owner[key] = value.clone();
            }
            let has_motion =
                ["animations", "skins"].iter().any(|list| !import.source.list(list).is_empty())
                    || import
                        .source
                        .list("meshes")
                        .iter()
                        .any(|mesh| mesh["primitives"][0]["targets"].is_array());
            if self.is_still && has_motion {
                import
                    .left_out
                    .insert("its clips, skins and morph targets, as a still holds one pose".into());
            }
            let notes =
                import.left_out.iter().map(|note| format!("of {}, {note}", object.escape_debug()));
            self.left_out.extend(notes);
        }
        if self.film.has_gaps {
            self.left_out
                .insert("frames of a mesh that was split anew as its scale changed".into());
        }
        if !credits.is_empty() {
            self.glb.root["asset"]["copyright"] = Vec::from_iter(credits).join("; ").into();
        }
        find_extensions(&self.glb.root, &mut used);
        for name in used {
            if required.contains(name.as_str()) {
                self.glb.add("extensionsRequired", name.as_str().into());
            }
            self.glb.add("extensionsUsed", name.into());
        }
    }
}
