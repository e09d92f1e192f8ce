//! Copies each primitive with indices and attributes of floats. Strips and fans become lists.

use bevy::math::{Vec3, Vec4};
use serde_json::{Value, json};
use wobble_core::internal::mesh::{TriMesh, directions};

use super::compression::Draco;
use super::source::{Source, checked};
use super::{Checked, damaged};
use crate::glb::json::{fields, index, items, pick, push, take};
use crate::glb::{Document, Values};

const TRIANGLES: u64 = 4;
const STRIP: u64 = 5;
const FAN: u64 = 6;

/// What the nodes and clips that use a mesh must be checked against.
#[derive(Clone, Copy, Default)]
pub(super) struct MeshFacts {
    pub triangles: usize,
    /// One more than the highest joint that it names; 0 if it is not skinned.
    pub joints: usize,
    pub has_unskinned: bool,
    pub targets: usize,
}

pub(super) fn copy(source: &Source, document: &mut Document) -> Checked<Vec<MeshFacts>> {
    let mut all = Vec::new();
    for mesh in items(&source.json["meshes"]) {
        let (mut facts, mut primitives) = (MeshFacts::default(), Vec::new());
        let counts = items(&mesh["primitives"]).iter().map(|it| items(&it["targets"]).len());
        facts.targets = counts.max().unwrap_or(0);
        for primitive in items(&mesh["primitives"]) {
            primitives.extend(copy_primitive(source, document, primitive, &mut facts)?);
        }
        let mut copy = mesh.clone();
        copy["primitives"] = primitives.into();
        fit_weights(&mut copy, facts.targets);
        document.glb.add("meshes", copy);
        all.push(facts);
    }
    Ok(all)
}

/// Leaves a mesh or a node with one weight for each target, or with none.
pub(super) fn fit_weights(owner: &mut Value, targets: usize) {
    if let Value::Array(mut weights) = take(owner, "weights")
        && targets > 0
    {
        weights.resize(targets, json!(0));
        owner["weights"] = weights.into();
    }
}

fn widths(name: &str) -> &'static [usize] {
    match name.split('_').next() {
        Some("POSITION" | "NORMAL") => &[3],
        Some("TANGENT" | "JOINTS" | "WEIGHTS") => &[4],
        Some("TEXCOORD") => &[2],
        Some("COLOR") => &[3, 4],
        _ => &[1, 2, 3, 4],
    }
}

fn copy_primitive(
    source: &Source,
    document: &mut Document,
    primitive: &Value,
    facts: &mut MeshFacts,
) -> Checked<Option<Value>> {
    let mut copy = pick(primitive, &["material", "extras", "extensions"]);
    let packing = copy.get_mut("extensions").map(|it| take(it, "KHR_draco_mesh_compression"));
    let packing = packing.unwrap_or_default();
    let draco = (!packing.is_null()).then(|| Draco::decode(source.view(&packing["bufferView"])?));
    let draco = draco.transpose()?;
    let read = |name: &str, accessor: &Value| match draco
        .as_ref()
        .zip(index(&packing["attributes"][name]))
    {
        Some((draco, id)) => {
            let accessor = &source.json["accessors"][index(accessor).unwrap_or(usize::MAX)];
            checked(draco.attribute(source, id, accessor)?, widths(name))
        }
        None => source.accessor(accessor, widths(name)),
    };
    if primitive["attributes"]["POSITION"].is_null() {
        return Ok(None);
    }
    if index(&copy["material"]).is_some_and(|at| at >= document.glb.list("materials").len()) {
        return Err(damaged("a mesh names a material that is missing"));
    }
    let positions = read("POSITION", &primitive["attributes"]["POSITION"])?;
    let count = positions.len();
    let mut indices: Vec<u32> = match (&draco, &primitive["indices"]) {
        (Some(draco), _) => draco.indices(),
        (None, Value::Null) => (0..count as u32).collect(),
        (None, at) => source.indices(at)?,
    };
    if let Some(wrong) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(damaged(format!(
            "the index {wrong} is out of range for a mesh of {count} vertices"
        )));
    }
    match primitive["mode"].as_u64().filter(|_| draco.is_none()).unwrap_or(TRIANGLES) {
        mode @ TRIANGLES..=FAN => {
            indices = triangles(&indices, mode).into_flattened();
            facts.triangles += indices.len() / 3;
        }
        mode @ ..TRIANGLES => copy["mode"] = mode.into(),
        mode => return Err(damaged(format!("a mesh has the unknown mode {mode}"))),
    }
    if indices.is_empty() {
        return Ok(None);
    }

    let fitting = |values: Values| match values.len() == count {
        true => Ok(values),
        false => Err(damaged("a mesh's attributes do not fit its vertices")),
    };
    let mut attributes = Vec::new();
    for (name, accessor) in fields(&primitive["attributes"]).filter(|(name, _)| *name != "POSITION")
    {
        let is_drawn = ["NORMAL", "TANGENT", "TEXCOORD_0", "TEXCOORD_1"].contains(&name.as_str());
        match read(name, accessor).and_then(fitting) {
            Ok(values) => attributes.push((name.as_str(), values)),
            Err(cause) if is_drawn || name.ends_with("_0") => return Err(cause),
            Err(_) => document.left_out.push(format!("its attribute {name}, which is damaged")),
        }
    }
    tidy_directions(&mut attributes, &positions, &indices);
    let joints = tidy_skin(&mut attributes);
    (facts.joints, facts.has_unskinned) =
        (facts.joints.max(joints), facts.has_unskinned || joints == 0);

    let glb = &mut document.glb;
    copy["indices"] = glb.indices(&indices).into();
    for (name, values) in [("POSITION", positions)].into_iter().chain(attributes) {
        copy["attributes"][name] = glb.attribute(name, &values).into();
    }
    for target in 0..facts.targets {
        let given = &primitive["targets"][target];
        let mut own = json!({});
        for (name, accessor) in fields(given) {
            let widths = if name == "TANGENT" { &[3] } else { widths(name) };
            own[name] = glb.attribute("", &fitting(source.accessor(accessor, widths)?)?).into();
        }
        // Bevy takes a target with no offsets for the end of the list.
        if own["POSITION"].is_null() {
            own["POSITION"] = glb.attribute("", &Values::of(vec![Vec3::ZERO; count])).into();
        }
        push(&mut copy["targets"], own);
    }
    Ok(Some(copy))
}

/// Quantized normals and tangents are not quite of unit length, and some exporters leave zeros.
fn tidy_directions(attributes: &mut [(&str, Values)], positions: &Values, indices: &[u32]) {
    let is_unit = |direction: Vec3| (direction.length() - 1.0).abs() < 1e-3;
    for (name, values) in attributes {
        if *name == "NORMAL" && !values.vectors().all(is_unit) {
            let triangles = indices.as_chunks().0.to_vec();
            let found =
                directions(&TriMesh { positions: positions.vectors().collect(), triangles });
            let unit =
                |(normal, found): (Vec3, Vec3)| normal.normalize_or(found.normalize_or(Vec3::Y));
            *values = Values::of(values.vectors().zip(found).map(unit));
        } else if *name == "TANGENT" {
            *values = Values::of(values.vectors().map(|tangent: Vec4| {
                let along = tangent.truncate();
                (if is_unit(along) { along } else { along.normalize_or(Vec3::X) })
                    .extend(tangent.w.signum())
            }));
        }
    }
}

/// Makes each vertex's weights sum to 1. Returns one more than the highest joint that has any.
fn tidy_skin(attributes: &mut Vec<(&str, Values)>) -> usize {
    let find =
        |kind: &str, set: usize| attributes.iter().position(|it| it.0 == format!("{kind}_{set}"));
    let sets: Vec<(usize, usize)> =
        (0..).map_while(|set| find("JOINTS", set).zip(find("WEIGHTS", set))).collect();
    let mut highest = 0;
    for vertex in 0..sets.first().map_or(0, |set| attributes[set.0].1.len()) {
        let weights = sets.iter().flat_map(|set| attributes[set.1].1.at(vertex));
        let total: f32 = weights.map(|weight| weight.max(0.0)).sum();
        for (set, &(joints, weights)) in sets.iter().enumerate() {
            for slot in 4 * vertex..4 * vertex + 4 {
                let weight = &mut attributes[weights].1.numbers[slot];
                let is_first = set == 0 && slot % 4 == 0;
                *weight =
                    if total.is_normal() { weight.max(0.0) / total } else { f32::from(is_first) };
                // Exporters leave any number in a slot that has no weight.
                let has_weight = *weight > 0.0;
                let joint = &mut attributes[joints].1.numbers[slot];
                *joint = if has_weight { f32::from(*joint as u16) } else { 0.0 };
                highest = highest.max(*joint as usize + 1);
            }
        }
    }
    let mut at = 0..;
    attributes.retain(|(name, _)| {
        let at = at.next();
        !(name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_"))
            || sets.iter().any(|set| at == Some(set.0) || at == Some(set.1))
    });
    highest
}

fn triangles(indices: &[u32], mode: u64) -> Vec<[u32; 3]> {
    let runs = indices.windows(3);
    match mode {
        STRIP => runs
            .enumerate()
            .map(|(at, w)| if at % 2 == 0 { [w[0], w[1], w[2]] } else { [w[0], w[2], w[1]] })
            .collect(),
        FAN => runs.map(|w| [w[1], w[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
