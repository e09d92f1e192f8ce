//! Checks that the nodes are a tree of a sane size, and spells out instances as nodes.

use serde_json::{Value, json};

use super::meshes::MeshFacts;
use super::source::Source;
use super::{Checked, damaged, index, items, items_mut};
use crate::limits::{MOST_TRIANGLES, too_many_triangles};

const MOST_NODES: usize = 100_000;
/// Bevy's loader recurses down the tree.
const DEEPEST: usize = 100;

pub(super) fn tidy(source: &Source, root: &mut Value, meshes: &[MeshFacts]) -> Checked {
    let roots = roots(items(&root["nodes"]))?;
    if items(&root["scenes"]).is_empty() {
        (root["scenes"], root["scene"]) = (json!([{ "nodes": roots }]), json!(0));
    }
    let count = items(&root["nodes"]).len();
    let (mut instances, mut triangles) = (Vec::new(), 0);
    for node in items_mut(root, "nodes") {
        let facts = index(&node["mesh"]).and_then(|at| meshes.get(at)).copied().unwrap_or_default();
        let Some(fields) = node.as_object_mut() else { continue };
        let extensions = fields.remove("extensions").unwrap_or_default();
        fields.remove("camera");
        let skin = fields.get("skin").and_then(index).map(|at| &source.json["skins"][at]);
        if skin.is_some_and(|skin| items(&skin["joints"]).len() < facts.joints) {
            return Err(damaged("a mesh names a joint that its skin lacks"));
        }
        if facts.joints == 0 {
            fields.remove("skin");
        }
        let poses = instance_poses(source, &extensions["EXT_mesh_gpu_instancing"]["attributes"])?;
        triangles += facts.triangles * poses.len().max(1);
        if count + instances.len() + poses.len() > MOST_NODES {
            return Err(too_many_nodes());
        }
        if !poses.is_empty()
            && let Some(mesh) = fields.remove("mesh")
        {
            let mut children = items(&node["children"]).to_vec();
            for mut pose in poses {
                children.push(json!(count + instances.len()));
                pose["mesh"] = mesh.clone();
                instances.push(pose);
            }
            node["children"] = children.into();
        }
    }
    match triangles {
        0 => return Err("it has no triangles; export it with its meshes".into()),
        1..=MOST_TRIANGLES => {}
        _ => return Err(too_many_triangles()),
    }
    root["nodes"].as_array_mut().into_iter().for_each(|nodes| nodes.append(&mut instances));
    Ok(())
}

fn too_many_nodes() -> String {
    format!("it has more than {MOST_NODES} nodes and instances; export a part of it")
}

/// The nodes that have no parent, once it is sure that no node is its own ancestor.
fn roots(nodes: &[Value]) -> Checked<Vec<usize>> {
    if nodes.len() > MOST_NODES {
        return Err(too_many_nodes());
    }
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for child in items(&node["children"]) {
            match index(child).and_then(|child| parents.get_mut(child)) {
                Some(slot @ None) => *slot = Some(parent),
                Some(_) => {
                    return Err(damaged(format!("node {child} has two parents, or is in a cycle")));
                }
                None => return Err(damaged(format!("node {child} is missing"))),
            }
        }
    }
    for node in 0..nodes.len() {
        let ancestors = || std::iter::successors(parents[node], |&at| parents[at]).take(DEEPEST);
        if ancestors().any(|ancestor| ancestor == node) {
            return Err(damaged(format!("node {node} is its own ancestor, in a cycle")));
        }
        if ancestors().count() == DEEPEST {
            return Err(format!(
                "its nodes are in a cycle, or more than {DEEPEST} deep; flatten them"
            ));
        }
    }
    Ok((0..nodes.len()).filter(|&node| parents[node].is_none()).collect())
}

fn instance_poses(source: &Source, attributes: &Value) -> Checked<Vec<Value>> {
    let mut poses = Vec::new();
    for name in ["TRANSLATION", "ROTATION", "SCALE"] {
        let Some(values) = index(&attributes[name]).map(|at| source.accessor(at)).transpose()?
        else {
            continue;
        };
        if values.len() > MOST_NODES {
            return Err(too_many_nodes());
        }
        poses.resize(poses.len().max(values.len()), json!({}));
        for (pose, value) in poses.iter_mut().zip(values.numbers.chunks(values.width)) {
            pose[name.to_lowercase()] = json!(value);
        }
    }
    Ok(poses)
}
