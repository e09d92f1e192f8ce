//! Checks that the nodes are a tree of a sane size, picks the scene, and spells out instances as nodes.

use std::collections::HashSet;

use bevy::math::{Mat4, Quat, Vec4};
use serde_json::{Value, json};

use super::meshes::{MeshFacts, fit_weights};
use super::source::Source;
use super::{Checked, damaged};
use crate::glb::json::{fields, index, indices, items, items_mut, numbers, pick, push, take};
use crate::glb::{Document, Values, nodes_under};
use crate::limits::{MOST_NODES, MOST_TRIANGLES, too_many_nodes, too_many_triangles};

/// Bevy's loader recurses down the tree.
const DEEPEST: usize = 100;

pub(super) fn tidy(source: &Source, document: &mut Document, meshes: &[MeshFacts]) -> Checked {
    let scene = scene(&source.json, &roots(document.glb.list("nodes"))?)?;
    let shown = nodes_under(&document.glb.root["nodes"], &scene);
    let is_shown: HashSet<usize> = shown.iter().copied().collect();
    document.glb.root["scenes"] = json!([scene]);
    let mut triangles = 0;
    for at in shown {
        let mut node = document.glb.root["nodes"][at].take();
        let facts = index(&node["mesh"]).map(|at| meshes.get(at).copied());
        let facts = facts.unwrap_or(Some(MeshFacts::default()));
        let facts = facts.ok_or_else(|| damaged(format!("the mesh of node {at} is missing")))?;
        tidy_pose(&mut node);
        fit_weights(&mut node, facts.targets);
        if facts.joints == 0 {
            take(&mut node, "skin");
        }
        if let Some(skin) = index(&node["skin"]) {
            check_skin(&source.json["skins"][skin], facts, &is_shown)?;
        }
        let instancing = node.get_mut("extensions").map(|it| take(it, "EXT_mesh_gpu_instancing"));
        let poses = instance_poses(source, &instancing.unwrap_or_default()["attributes"])?;
        triangles += facts.triangles * poses.len().max(1);
        if document.glb.list("nodes").len() + poses.len() > MOST_NODES {
            return Err(too_many_nodes());
        }
        if !poses.is_empty() {
            let shape = pick(&node, &["mesh", "weights"]);
            ["mesh", "weights", "skin"].into_iter().for_each(|key| _ = take(&mut node, key));
            for mut instance in poses {
                tidy_pose(&mut instance);
                fields(&shape).for_each(|(key, value)| instance[key] = value.clone());
                push(&mut node["children"], document.glb.add("nodes", instance));
            }
        }
        document.glb.root["nodes"][at] = node;
    }
    match triangles {
        0 => Err("it has no triangles; export it with its meshes".into()),
        1..=MOST_TRIANGLES => copy_skins(source, document),
        _ => Err(too_many_triangles()),
    }
}

/// The default scene, or else the first that has nodes, or else one of all the roots.
fn scene(file: &Value, roots: &[usize]) -> Checked<Value> {
    let scenes = items(&file["scenes"]);
    let given = index(&file["scene"]).map(|at| scenes.get(at)).unwrap_or_default();
    let mut candidates = given.into_iter().chain(scenes);
    let Some(scene) = candidates.find(|scene| !items(&scene["nodes"]).is_empty()) else {
        return Ok(json!({ "nodes": roots }));
    };
    let nodes = &file["nodes"];
    if let Some(node) = indices(&scene["nodes"]).find(|&node| nodes[node].is_null()) {
        return Err(damaged(format!("its scene's node {node} is missing")));
    }
    let number = scenes.iter().position(|other| other == scene).unwrap_or(0);
    let mut scene = scene.clone();
    // Exporters list a node that has a parent, which counts once, and as a child if that is there too.
    let mut listed = HashSet::new();
    scene["nodes"] = indices(&scene["nodes"]).filter(|&node| listed.insert(node)).collect();
    let all = HashSet::<usize>::from_iter(nodes_under(nodes, &scene));
    let children: HashSet<usize> =
        all.into_iter().flat_map(|it| indices(&nodes[it]["children"])).collect();
    scene["nodes"] = indices(&scene["nodes"]).filter(|node| !children.contains(node)).collect();
    // Bevy's name for it, which a `part` may use.
    if scene["name"].is_null() && number > 0 {
        scene["name"] = format!("Scene{number}").into();
    }
    Ok(scene)
}

/// A matrix that is scaled to nothing has no rotation to find, and some rotations are not of unit length.
fn tidy_pose(node: &mut Value) {
    if let Some(matrix) = numbers(&node["matrix"]).map(|it| Mat4::from_cols_array(&it))
        && !matrix.determinant().is_normal()
    {
        take(node, "matrix");
        node["translation"] = json!(matrix.w_axis.truncate());
        node["scale"] = json!([0, 1, 2].map(|axis| matrix.col(axis).length().min(1e10)));
    }
    if let Some(rotation) = numbers(&node["rotation"]).map(Quat::from_array)
        && !rotation.is_normalized()
    {
        node["rotation"] = json!(Vec4::from(rotation).normalize_or(Vec4::W));
    }
}

fn check_skin(skin: &Value, mesh: MeshFacts, is_shown: &HashSet<usize>) -> Checked {
    let outside = indices(&skin["joints"]).find(|joint| !is_shown.contains(joint));
    match outside {
        _ if items(&skin["joints"]).len() < mesh.joints => {
            Err(damaged("a mesh names a joint that its skin lacks"))
        }
        _ if mesh.has_unskinned => Err(damaged("a skinned mesh has a primitive with no joints")),
        Some(joint) => Err(format!(
            "its skin's joint, node {joint}, is not in its scene; export the skeleton with the mesh"
        )),
        None => Ok(()),
    }
}

/// Only those that the scene uses have been checked, and the rest are emptied.
fn copy_skins(source: &Source, document: &mut Document) -> Checked {
    let nodes = document.nodes_in_scene().into_iter();
    let used: HashSet<usize> =
        nodes.filter_map(|at| index(&document.glb.root["nodes"][at]["skin"])).collect();
    let mut skins = json!({ "skins": take(&mut document.glb.root, "skins") });
    for (at, skin) in items_mut(&mut skins, "skins").iter_mut().enumerate() {
        if !used.contains(&at) {
            *skin = Value::Null;
            continue;
        }
        let joints = items(&skin["joints"]).len();
        let matrices = match &skin["inverseBindMatrices"] {
            Value::Null => Values::of(vec![Mat4::IDENTITY.to_cols_array(); joints]),
            accessor => source.accessor(accessor, &[16])?,
        };
        if matrices.len() < joints {
            return Err(damaged("a skin lacks some of its joints' matrices"));
        }
        skin["inverseBindMatrices"] = document.glb.data(&matrices).into();
    }
    document.glb.root["skins"] = take(&mut skins, "skins");
    Ok(())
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
    for (name, width) in [("TRANSLATION", 3), ("ROTATION", 4), ("SCALE", 3)] {
        if attributes[name].is_null() {
            continue;
        }
        let values = source.accessor(&attributes[name], &[width])?;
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
