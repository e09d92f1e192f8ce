//! Copies each primitive as an indexed list of triangles, with attributes of floats.

use bevy::log::warn;
use serde_json::{Value, json};

use super::compression::Draco;
use super::source::{Source, Values};
use super::{Checked, damaged, index, items};
use crate::glb::Glb;

const TRIANGLES: u64 = 4;
const STRIP: u64 = 5;
const FAN: u64 = 6;

/// What the nodes that use a mesh must be checked against.
#[derive(Clone, Copy, Default)]
pub(super) struct MeshFacts {
    pub triangles: usize,
    /// One more than the highest joint that it names; 0 if it is not skinned.
    pub joints: usize,
}

pub(super) fn copy(source: &Source, glb: &mut Glb) -> Checked<Vec<MeshFacts>> {
    let mut skipped = 0;
    let mut all = Vec::new();
    for mesh in items(&source.json["meshes"]) {
        let (mut facts, mut primitives) = (MeshFacts::default(), Vec::new());
        for primitive in items(&mesh["primitives"]) {
            match primitive["mode"].as_u64().unwrap_or(TRIANGLES) {
                mode @ TRIANGLES..=FAN => {
                    primitives.extend(copy_primitive(source, glb, primitive, mode, &mut facts)?)
                }
                _ => skipped += 1,
            }
        }
        let mut copy = mesh.clone();
        copy["primitives"] = primitives.into();
        glb.add("meshes", copy);
        all.push(facts);
    }
    if skipped > 0 {
        warn!(
            "{}: {skipped} primitives are points or lines, and are left out",
            source.path.display()
        );
    }
    Ok(all)
}

fn copy_primitive(
    source: &Source,
    glb: &mut Glb,
    primitive: &Value,
    mode: u64,
    facts: &mut MeshFacts,
) -> Checked<Option<Value>> {
    let packing = primitive["extensions"].get("KHR_draco_mesh_compression");
    let draco =
        packing.map(|packing| Draco::decode(source.view(&packing["bufferView"])?)).transpose()?;
    let read = |name: &str| {
        let accessor = index(&primitive["attributes"][name])?;
        Some(
            match draco
                .as_ref()
                .zip(packing.and_then(|packing| index(&packing["attributes"][name])))
            {
                Some((draco, id)) => {
                    draco.attribute(source, id, &source.json["accessors"][accessor])
                }
                None => source.accessor(accessor),
            },
        )
    };
    let Some(positions) = read("POSITION").transpose()? else {
        return Ok(None);
    };
    let count = positions.len();
    let indices: Vec<u32> = match (&draco, index(&primitive["indices"])) {
        (Some(draco), _) => draco.indices(),
        (None, Some(at)) => {
            source.accessor(at)?.numbers.into_iter().map(|index| index as u32).collect()
        }
        (None, None) => (0..count as u32).collect(),
    };
    if let Some(wrong) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(damaged(format!(
            "the index {wrong} is out of range for a mesh of {count} vertices"
        )));
    }
    let triangles = triangles(&indices, if draco.is_some() { TRIANGLES } else { mode });
    if triangles.is_empty() {
        return Ok(None);
    }
    facts.triangles += triangles.len();

    let mut copy = json!({ "indices": glb.indices(&triangles) });
    copy["attributes"]["POSITION"] = write(glb, &positions, count, &[3])?;
    let widths: [(&str, &[usize]); 5] = [
        ("NORMAL", &[3]),
        ("TANGENT", &[4]),
        ("TEXCOORD_0", &[2]),
        ("TEXCOORD_1", &[2]),
        ("COLOR_0", &[3, 4]),
    ];
    for (name, widths) in widths {
        if let Some(values) = read(name).transpose()? {
            copy["attributes"][name] = write(glb, &values, count, widths)?;
        }
    }
    if let (Some(joints), Some(mut weights)) =
        (read("JOINTS_0").transpose()?, read("WEIGHTS_0").transpose()?)
    {
        for weights in weights.numbers.chunks_mut(4) {
            let total = weights.iter().sum::<f64>().max(1e-30);
            weights.iter_mut().for_each(|weight| *weight /= total);
        }
        copy["attributes"]["WEIGHTS_0"] = write(glb, &weights, count, &[4])?;
        let mut joints: Vec<[u16; 4]> =
            joints.floats()?.iter().map(|joints| joints.map(|joint| joint as u16)).collect();
        joints.resize(count, [0; 4]);
        // Exporters leave any number in a slot that has no weight.
        let slots = joints.as_flattened_mut().iter_mut().zip(&weights.numbers);
        slots.filter(|(_, weight)| **weight == 0.0).for_each(|(joint, _)| *joint = 0);
        facts.joints = joints
            .as_flattened()
            .iter()
            .fold(facts.joints, |most, &joint| most.max(usize::from(joint) + 1));
        copy["attributes"]["JOINTS_0"] = glb.joints(&joints).into();
    }
    let copy_target = |target: &Value| {
        let mut copy = json!({});
        for name in ["POSITION", "NORMAL", "TANGENT"] {
            if let Some(at) = index(&target[name]) {
                copy[name] = write(glb, &source.accessor(at)?, count, &[3])?;
            }
        }
        Ok(copy)
    };
    let targets =
        items(&primitive["targets"]).iter().map(copy_target).collect::<Checked<Vec<Value>>>()?;
    if !targets.is_empty() {
        copy["targets"] = targets.into();
    }
    if !primitive["material"].is_null() {
        copy["material"] = primitive["material"].clone();
    }
    Ok(Some(copy))
}

fn write(glb: &mut Glb, values: &Values, count: usize, widths: &[usize]) -> Checked<Value> {
    if values.len() != count || !widths.contains(&values.width) {
        return Err(damaged("a mesh's attributes do not fit its vertices"));
    }
    Ok(Value::from(match values.width {
        2 => glb.vertices::<2>("VEC2", &values.floats::<2>()?),
        3 => glb.vertices::<3>("VEC3", &values.floats::<3>()?),
        _ => glb.vertices::<4>("VEC4", &values.floats::<4>()?),
    }))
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
