//! Turns a scene into a GLB that plays with no custom shader. It edits each model's own document, and
//! adds the effects to it as morph targets and clips.

mod clips;
mod credits;
mod fit;
mod import;
mod materials;
mod meshes;
mod names;
mod nodes;
mod poses;
mod primitives;
mod sample;
mod timeline;

use std::collections::BTreeSet;
use std::path::Path;

use bevy::prelude::*;

use crate::error::{Outcome, failure};
use crate::glb::Glb;
use crate::headless::Headless;
use crate::output::PendingFile;
use crate::scene::Scene;
use crate::show::Show;

/// Some phones fail with more morph targets than this.
const MOST_TARGETS: usize = 240;

#[derive(Clone, Copy)]
pub struct Limits {
    /// As a share of the motion's size.
    pub error: f32,
    pub targets: usize,
    /// Whether each target must leave every normal a unit vector, as Godot has no room for others.
    pub unit_normals: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { error: 0.01, targets: 64, unit_normals: false }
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
        Ok(Self { error, targets, ..Self::default() })
    }
}

/// The file as it is put together, and what there is to say of it.
struct Bake<'a> {
    world: &'a World,
    scene: &'a Scene,
    film: &'a sample::Film,
    limits: Limits,
    is_still: bool,
    glb: Glb,
    meshes: meshes::Known,
    report: Vec<String>,
    /// Each to follow "Not baked:".
    left_out: BTreeSet<String>,
}

/// Bakes the whole scene, or the still geometry at `time`, and returns a report for the user.
pub fn to_file(scene: Scene, output: &Path, time: Option<f64>, limits: Limits) -> Outcome<String> {
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
        return Err(failure!("a bake is a GLB file; end {} in .glb", output.display()));
    }
    if scene.object.is_empty() {
        return Err(failure!("the scene has no triangles to bake; add an [[object]] with a mesh"));
    }
    // Before anything is loaded, so that a run that is too long is refused at once.
    timeline::plans(&scene, time)?;
    let file = PendingFile::new(output)?;
    let mut headless = Headless::without_renderer();
    headless.open(scene)?;
    headless.inputs().refuse_to_replace(&[output.to_owned()])?;
    let show = headless.world().resource::<Show>();
    nodes::check_count(show, time.is_some())?;
    let scene = show.scene.clone();
    let plans = timeline::plans(&scene, time)?;
    let (film, takes) = sample::film(&mut headless, &plans, time.is_some())?;

    let mut bake = Bake {
        world: headless.world(),
        scene: &scene,
        film: &film,
        limits,
        is_still: time.is_some(),
        glb: Glb::default(),
        meshes: default(),
        report: Vec::new(),
        left_out: BTreeSet::new(),
    };
    let length = bake.add_objects(&takes, &plans)?;
    bake.left_out.extend(timeline::omissions(
        &scene,
        bake.world,
        &plans,
        bake.is_still,
        film.has_poured,
    ));
    let Bake { glb, mut report, left_out, .. } = bake;
    drop((film, headless));
    file.finish(&glb.into_bytes()?)?;

    report.extend(left_out.iter().map(|note| format!("Not baked: {note}.")));
    let length = length.map(|seconds| format!(", {seconds:.2} s long")).unwrap_or_default();
    report.push(format!("Wrote {}{length}.", output.display()));
    Ok(report.join("\n"))
}
