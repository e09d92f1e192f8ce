//! Keeps apart the names that engines find nodes and clips by.

use std::collections::HashSet;

use serde_json::Value;

use super::Bake;
use crate::glb::json::{index, indices, items};

impl Bake<'_> {
    /// Bevy and Unity find what a clip moves by the names on the way down to it, so those must differ.
    pub(super) fn part_namesakes(&mut self) {
        let nodes = self.glb.list("nodes");
        let families: Vec<Vec<usize>> = (nodes.iter().map(|node| &node["children"]))
            .chain([&self.glb.root["scenes"][0]["nodes"]])
            .map(|list| indices(list).collect())
            .collect();
        let mut parents = vec![None; nodes.len()];
        for (parent, family) in families[..nodes.len()].iter().enumerate() {
            family.iter().for_each(|&child| parents[child] = Some(parent));
        }
        let channels = self.glb.list("animations").iter().flat_map(|clip| items(&clip["channels"]));
        let mut matters = HashSet::new();
        for channel in channels {
            let lineage =
                std::iter::successors(index(&channel["target"]["node"]), |&at| parents[at]);
            lineage.take_while(|&at| matters.insert(at)).for_each(drop);
        }
        for family in families.iter().filter(|family| family.iter().any(|at| matters.contains(at)))
        {
            let name = |at: &usize| self.glb.root["nodes"][at]["name"].as_str().map(str::to_owned);
            let (moved, others): (Vec<usize>, Vec<usize>) =
                family.iter().partition(|at| matters.contains(*at));
            let mut names: HashSet<String> = others.iter().filter_map(name).collect();
            for at in moved {
                if make_unique(&mut self.glb.root["nodes"][at], &mut names) {
                    self.left_out.insert(
                        "names that moving nodes shared with their siblings, which get a number"
                            .into(),
                    );
                }
            }
        }
    }
}

/// Numbers an item's name if that is taken, and returns whether it was.
pub(super) fn make_unique(item: &mut Value, taken: &mut HashSet<String>) -> bool {
    let Some(name) = item["name"].as_str().filter(|&name| !taken.insert(name.into())) else {
        return false;
    };
    let mut numbered = (taken.len()..).map(|count| format!("{name}.{count:03}"));
    item["name"] = numbered.find(|name| taken.insert(name.clone())).into();
    true
}
