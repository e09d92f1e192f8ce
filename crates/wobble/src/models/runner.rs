//! A caped figure with a skeleton, and a clip of it running on the spot.

use std::f32::consts::TAU;

use bevy::prelude::*;
use serde_json::json;

use super::shaded;
use super::shapes::{brass, cloth, matt, piece};
use super::ship::lofted;
use crate::glb::{Document, Values};

/// Each joint's name, its parent's place in this list, and where it is in the model.
const JOINTS: [(&str, usize, [f32; 3]); 10] = [
    ("hips", 0, [0.0, 0.9, 0.0]),
    ("chest", 0, [0.0, 1.0, 0.0]),
    ("thigh.l", 0, [0.1, 0.88, 0.0]),
    ("shin.l", 2, [0.1, 0.48, 0.0]),
    ("thigh.r", 0, [-0.1, 0.88, 0.0]),
    ("shin.r", 4, [-0.1, 0.48, 0.0]),
    ("arm.l", 1, [0.25, 1.34, 0.02]),
    ("forearm.l", 6, [0.27, 1.08, 0.02]),
    ("arm.r", 1, [-0.25, 1.34, 0.02]),
    ("forearm.r", 8, [-0.27, 1.08, 0.02]),
];
/// Seconds for two steps, and the keys in them.
const STRIDE: f32 = 0.7;
const KEYS: u8 = 28;

fn limb(from: [f32; 3], to: [f32; 3], radius: f32) -> Mesh {
    let (from, to) = (Vec3::from(from), Vec3::from(to));
    let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
    Capsule3d::new(radius, from.distance(to))
        .mesh()
        .longitudes(20)
        .latitudes(12)
        .build()
        .rotated_by(turn)
        .translated_by(from.midpoint(to))
}

/// Each part's name and material, and its meshes with their joints.
fn parts() -> [(&'static str, StandardMaterial, Vec<(u8, Mesh)>); 4] {
    let at = |joint: u8| JOINTS[usize::from(joint)].2;
    let below = |joint: u8, by: f32, ahead: f32| {
        (Vec3::from(at(joint)) + Vec3::new(0.0, -by, ahead)).to_array()
    };
    let legs = [2, 4].into_iter().flat_map(|hip| {
        let foot = limb(below(hip + 1, 0.42, -0.01), below(hip + 1, 0.425, 0.12), 0.055);
        [
            (hip, limb(at(hip), at(hip + 1), 0.08)),
            (hip + 1, limb(at(hip + 1), below(hip + 1, 0.38, 0.0), 0.062)),
            (hip + 1, foot),
        ]
    });
    let sleeves = [6, 8].map(|arm| (arm, limb(at(arm), at(arm + 1), 0.058)));
    let trunk =
        [(0, [0.88, 0.98], 0.17), (1, [1.08, 1.26], 0.19)].map(|(joint, [low, high], radius)| {
            (
                joint,
                limb([0.0, low, 0.0], [0.0, high, 0.0], radius)
                    .scaled_by(Vec3::new(1.08, 1.0, 0.72)),
            )
        });
    let bare = [7, 9].map(|arm| (arm, limb(at(arm), below(arm, 0.26, 0.0), 0.047)));
    let (head, helmet) = (
        limb([0.0, 1.54, 0.02], [0.0, 1.58, 0.02], 0.11),
        limb([0.0, 1.61, 0.0], [0.0, 1.615, 0.0], 0.122),
    );
    let cape = lofted([16, 10], |across, up| {
        let (down, angle) = (1.0 - up, 2.0 * (across - 0.5));
        let flare = (8.0 * down).min(1.0).sqrt();
        Vec3::new(
            (0.16 + 0.07 * flare + 0.22 * down) * angle.sin(),
            1.43 - 1.0 * down,
            -0.03 - (0.07 + 0.085 * flare + 0.12 * down) * angle.cos(),
        )
    });
    [
        ("Body", matt(0xe0b090, 0.6), bare.into_iter().chain([(1, head)]).collect()),
        ("Tunic", matt(0x30507c, 0.7), legs.chain(sleeves).chain(trunk).collect()),
        ("Helmet", brass(), vec![(1, helmet)]),
        ("Cape", cloth(0xc82830), vec![(1, shaded(&cape, None))]),
    ]
}

/// The angle of a joint about X, at a phase of the stride in radians.
fn angle(joint: usize, phase: f32) -> f32 {
    let phase = phase + if JOINTS[joint].2[0] < 0.0 { 0.5 * TAU } else { 0.0 };
    match joint {
        0 => 0.0,
        1 => 0.2,
        2 | 4 => -0.2 + 0.7 * phase.sin(),
        3 | 5 => 0.85 - 0.7 * (phase + 0.5).cos(),
        6 | 8 => 0.05 - 0.6 * phase.sin(),
        _ => -1.4,
    }
}

pub(super) fn document() -> Document {
    let mut document = Document::empty();
    for (index, (name, material, meshes)) in parts().into_iter().enumerate() {
        let joints = meshes.iter().flat_map(|(joint, mesh)| {
            std::iter::repeat_n([f32::from(*joint), 0.0, 0.0, 0.0], mesh.count_vertices())
        });
        let joints = Values::of(joints);
        let whole = meshes.into_iter().map(|it| it.1).reduce(|mut whole, mesh| {
            // They have the same attributes.
            let _ = whole.merge(&mesh);
            whole
        });
        whole
            .into_iter()
            .for_each(|mesh| piece(name, mesh, material.clone()).add_to(&mut document));
        let (glb, weights) =
            (&mut document.glb, Values::of(std::iter::repeat_n(Vec4::X, joints.len())));
        for (key, values) in [("JOINTS_0", joints), ("WEIGHTS_0", weights)] {
            glb.root["meshes"][index]["primitives"][0]["attributes"][key] =
                glb.attribute(key, &values).into();
        }
        glb.root["nodes"][index]["skin"] = 0.into();
    }
    let (glb, place) = (&mut document.glb, |joint: usize| Vec3::from(JOINTS[joint].2));
    let first = glb.list("nodes").len();
    for (joint, (name, parent, _)) in JOINTS.into_iter().enumerate() {
        let from = if joint == 0 { Vec3::ZERO } else { place(parent) };
        let node = glb.add("nodes", json!({ "name": name, "translation": place(joint) - from }));
        let list = if joint == 0 {
            &mut glb.root["scenes"][0]["nodes"]
        } else {
            &mut glb.root["nodes"][first + parent]["children"]
        };
        crate::glb::json::push(list, node);
    }
    let bindposes = glb.data(&Values::of(
        (0..JOINTS.len()).map(|joint| Mat4::from_translation(-place(joint)).to_cols_array()),
    ));
    glb.add("skins", json!({ "joints": Vec::from_iter(first..first + JOINTS.len()), "inverseBindMatrices": bindposes }));

    let shares = || (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS));
    let times = glb.data(&Values::of(shares().map(|share| [share * STRIDE])));
    let turns = (0..JOINTS.len()).map(|joint| {
        (
            joint,
            "rotation",
            Values::of(shares().map(|share| Quat::from_rotation_x(angle(joint, share * TAU)))),
        )
    });
    let bounce = Values::of(
        shares().map(|share| place(0) - Vec3::Y * (0.02 + 0.03 * (2.0 * TAU * share).cos())),
    );
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    for (joint, path, values) in turns.chain([(0, "translation", bounce)]) {
        channels.push(
            json!({ "sampler": samplers.len(), "target": { "node": first + joint, "path": path } }),
        );
        samplers.push(json!({ "input": times, "output": glb.data(&values) }));
    }
    glb.add("animations", json!({ "name": "Run", "samplers": samplers, "channels": channels }));
    document
}
