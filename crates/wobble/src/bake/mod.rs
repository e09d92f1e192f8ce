//! Turns a scene into a GLB that plays with no custom shader.

mod fit;
mod materials;
mod sample;
mod timeline;

use std::fmt::Write;
use std::path::Path;

use bevy::prelude::*;
use serde_json::json;

use crate::error::{Outcome, failure};
use crate::glb::Glb;
use crate::headless::Headless;
use crate::output::PendingFile;
use crate::scene::Scene;
use fit::Morphs;
use sample::{ObjectTake, PartTake};

/// Some phones fail with more morph targets than this.
const MOST_TARGETS: usize = 240;

#[derive(Clone, Copy)]
pub struct Limits {
    /// As a share of the motion's size.
    pub error: f32,
    pub targets: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { error: 0.01, targets: 64 }
    }
}

impl Limits {
    pub fn new(error: f32, targets: usize) -> Outcome<Self> {
        if !(1e-5..=1.0).contains(&error) {
            return Err(failure!(
                "--error is {}, and must be from 0.001 to 100 percent",
                error * 100.0
            ));
        }
        if !(1..=MOST_TARGETS).contains(&targets) {
            return Err(failure!("--targets is {targets}, and must be from 1 to {MOST_TARGETS}"));
        }
        Ok(Self { error, targets })
    }
}

/// Bakes the whole scene, or the still geometry at `time`, and returns a report for the user.
pub fn to_file(scene: Scene, output: &Path, time: Option<f64>, limits: Limits) -> Outcome<String> {
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
        return Err(failure!("a bake is a GLB file; end {} in .glb", output.display()));
    }
    let file = PendingFile::new(output)?;
    let mut headless = Headless::without_renderer();
    headless.open(scene)?;
    headless.inputs().refuse_to_replace(output)?;
    let scene = headless.world().resource::<crate::show::Show>().scene.clone();
    let times = time.map_or_else(|| timeline::moments(&scene), |time| vec![time]);
    let objects = sample::film(&mut headless, &times)?;

    let mut glb = Glb::default();
    let mut report = String::new();
    let clock = (times.len() > 1).then(|| {
        glb.floats("SCALAR", &times.iter().map(|&time| [time as f32]).collect::<Vec<_>>(), None)
    });
    let roots: Vec<usize> = objects
        .iter()
        .map(|object| add_object(&mut glb, headless.world(), object, clock, limits, &mut report))
        .collect();
    if clock.is_some() {
        timeline::omissions(&scene, headless.world())
            .iter()
            .for_each(|note| _ = writeln!(report, "Not baked: {note}."));
    }
    file.finish(&glb.finish(&roots)?)?;
    let length = times
        .last()
        .filter(|_| clock.is_some())
        .map(|end| format!(", {end:.2} s long"))
        .unwrap_or_default();
    Ok(format!("{report}Wrote {}{length}.", output.display()))
}

fn add_object(
    glb: &mut Glb,
    world: &World,
    object: &ObjectTake,
    clock: Option<usize>,
    limits: Limits,
    report: &mut String,
) -> usize {
    let children: Vec<usize> = (object.parts.iter())
        .map(|part| {
            let morphs = Morphs::fit(&part.frames, limits);
            if !morphs.targets.is_empty() {
                let _ = writeln!(report, "{}", describe(object, part, &morphs, limits));
            }
            add_part(glb, world, part, &morphs, clock)
        })
        .collect();
    let start = object.poses[0];
    let mut node = json!({ "name": object.name, "translation": start.translation, "rotation": start.rotation, "scale": start.scale });
    if !children.is_empty() {
        node["children"] = json!(children);
    }
    let node = glb.add("nodes", node);
    if let Some(clock) = clock.filter(|_| object.poses.iter().any(|pose| *pose != start)) {
        let vectors = |of: fn(&Transform) -> Vec3| {
            object.poses.iter().map(|pose| of(pose).to_array()).collect::<Vec<_>>()
        };
        let rotations: Vec<[f32; 4]> =
            object.poses.iter().map(|pose| pose.rotation.to_array()).collect();
        let outputs = [
            ("translation", glb.floats("VEC3", &vectors(|pose| pose.translation), None)),
            ("rotation", glb.floats("VEC4", &rotations, None)),
            ("scale", glb.floats("VEC3", &vectors(|pose| pose.scale), None)),
        ];
        outputs.into_iter().for_each(|(path, output)| glb.animate(node, path, clock, output));
    }
    node
}

fn describe(object: &ObjectTake, part: &PartTake, morphs: &Morphs, limits: Limits) -> String {
    let (count, share) = (morphs.targets.len(), morphs.error / morphs.motion);
    let millimetres = morphs.error * object.poses[0].scale.abs().max_element() * 1000.0;
    let over = match share > limits.error {
        true => "; that is over the bound, so raise --targets or shorten the scene",
        false => "",
    };
    format!(
        "{} / {}: {count} morph target{}, error {:.2}% of the motion ({millimetres:.3} mm){over}.",
        object.name.escape_debug(),
        part.name.escape_debug(),
        if count == 1 { "" } else { "s" },
        share * 100.0,
    )
}

fn add_part(
    glb: &mut Glb,
    world: &World,
    part: &PartTake,
    morphs: &Morphs,
    clock: Option<usize>,
) -> usize {
    let mut shape = |frame: &fit::Frame| json!({ "POSITION": glb.vertices("VEC3", &frame.positions), "NORMAL": glb.vertices("VEC3", &frame.normals) });
    let (mut attributes, targets) =
        (shape(&morphs.base), morphs.targets.iter().map(shape).collect::<Vec<_>>());
    for (set, uvs) in part.first.uvs.iter().enumerate().take_while(|(_, uvs)| !uvs.is_empty()) {
        attributes[format!("TEXCOORD_{set}")] = glb.vertices("VEC2", uvs).into();
    }
    if !part.first.colors.is_empty() {
        attributes["COLOR_0"] = glb
            .vertices(
                "VEC4",
                &part
                    .first
                    .colors
                    .iter()
                    .map(|color| color.clamp(Vec4::ZERO, Vec4::ONE))
                    .collect::<Vec<_>>(),
            )
            .into();
    }
    let (indices, material) =
        (glb.indices(&part.triangles), materials::add(glb, world, &part.first, part.two_sided));
    let mut mesh = json!({ "name": part.name, "primitives": [{ "attributes": attributes, "indices": indices, "material": material }] });
    if !targets.is_empty() {
        mesh["primitives"][0]["targets"] = targets.into();
        mesh["weights"] = json!(morphs.weights[0]);
    }
    let mesh = glb.add("meshes", mesh);
    let node = glb.add("nodes", json!({ "name": part.name, "mesh": mesh }));
    if let Some(clock) = clock.filter(|_| !morphs.targets.is_empty()) {
        let weights = glb.floats(
            "SCALAR",
            &morphs.weights.iter().flatten().map(|&weight| [weight]).collect::<Vec<_>>(),
            None,
        );
        glb.animate(node, "weights", clock, weights);
    }
    node
}
