//! Real models that are large enough to see, with shadows and MSAA, as `wobble bench` times them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use bevy::math::{UVec2, Vec3};
use serde_json::Value;

use crate::rig::LEAST_CHANGE;
use crate::table::{self, Target};

const CHEAP: &str = "liquid = { quality = \"cheap\", color = \"#b01030\" }";
/// What each row is called, its model, and its effect.
pub const MODELS: [(&str, &str, &str); 13] = [
    ("wine glasses of cheap liquid", "containers/kenney_wine_glass.decoded.glb", CHEAP),
    ("thick mugs of cheap liquid", "containers/basemesh_mug.obj", CHEAP),
    ("thick mugs, swayed fast", "containers/basemesh_mug.obj", CHEAP),
    ("flasks of cheap liquid", "containers/quaternius_potion1_empty.glb", CHEAP),
    ("labelled bottles of cheap liquid", "containers/kaykit_bottle_A.glb", CHEAP),
    ("goal flags", "flags/quaternius_goal_flag.glb", "flag = {}"),
    ("low-poly flags", "flags/kenney_flag/flag.glb", "flag = {}"),
    ("banners", "flags/kaykit_banner.glb", "flag = {}"),
    ("ears of wheat", "awkward/quaternius_wheat.glb", "foliage = {}"),
    ("house plants", "awkward/quaternius_houseplant.glb", "foliage = {}"),
    ("ringing slimes", "jellies/rcorre_slime.glb", "jelly = {}"),
    ("ringing puddings", "jellies/kenney_pudding.decoded.glb", "jelly = {}"),
    ("pulsing heads", "characters/suzanne_low.decoded.glb", "pulse = {}"),
];
/// Longer than `wobble bench` runs for.
const SECONDS: u32 = 5;
/// Of a prop's cell in the grid.
const FILLED: f32 = 0.9;

pub fn model((name, model, effect): (&str, &str, &str)) {
    let Some(folder) = std::env::var_os("WOBBLE_MODELS").map(PathBuf::from) else {
        return eprintln!("warning: set WOBBLE_MODELS to the public test models, for the {name}");
    };
    let beat = if name.ends_with("swayed fast") { 1.0 / 3.0 } else { 1.0 };
    let report = bench(&crowd(&folder.join(model), effect, UVec2::new(20, 10), beat));
    let most = if report["software"] == true { 2.0 } else { 1.15 };
    rows(&format!("200 {name}"), &report, Target::AtMost(most), Target::AtMost(1.25));
}

pub fn balls() {
    let folder = tempfile::tempdir().expect("a folder");
    let ball = folder.path().join("ball.obj");
    std::fs::write(&ball, icosphere()).expect("a model");
    for (name, effect) in [("waving", "wave = {}"), ("of cheap liquid", CHEAP)] {
        let report = bench(&crowd(&ball, effect, UVec2::new(50, 50), 1.0 / 3.0));
        let work = format!("2,500 balls of 320 triangles, {name}");
        rows(&work, &report, Target::AtMost(1.5), Target::None);
    }
}

fn rows(work: &str, report: &Value, frame: Target, cpu: Target) {
    let number = |value: &Value| value.as_f64().expect("a number");
    assert!(number(&report["changed"]) > LEAST_CHANGE.into(), "{work}: the effect cannot be seen");
    let work = format!("{work}, {:.0} pixels", number(&report["groups"][0]["pixels"]));
    let sides = |key: &str, target: Target| {
        let [own, other] = ["with_effects", "without_effects"]
            .map(|side| Duration::from_secs_f64(number(&report[side][key]) / 1e3));
        (own, other, target)
    };
    table::frame_and_cpu(&work, "plain", sides("frame_ms", frame), sides("cpu_ms", cpu));
}

/// A scene file of copies that fill the picture, in a wind. They sway by a fifth of their size in each `beat`
/// of so many seconds, and jellies are poked each second.
fn crowd(model: &Path, effect: &str, grid: UVec2, beat: f32) -> String {
    let size = wobble(&["inspect".as_ref(), model])["size"].clone();
    let size: Vec3 = serde_json::from_value(size).expect("a size");
    let (scale, count) = (FILLED / size.max_element(), grid.as_vec2());
    let distance = 1.95 * count.y.max(count.x * 9.0 / 16.0);
    let mut scene = format!(
        "duration = {SECONDS}\n\
         camera = {{ position = [0, {}, {distance}] }}\n\
         stage = {{ background = \"#404850\", floor = false }}\n\
         wind = {{ velocity = [5, 0, 2] }}\n\
         [[object]]\nmodel = {}\ngrid = [{}, {}, 1]\nscale = [{scale}, {scale}, {scale}]\n{effect}\n",
        0.3 * distance,
        Value::from(model.to_string_lossy()),
        grid.x,
        grid.y,
    );
    for key in 0..=(SECONDS as f32 / beat) as u32 {
        let (time, x) = (key as f32 * beat, 0.2 * (key % 2) as f32);
        let _ =
            writeln!(scene, "[[object.key]]\ntime = {time}\nposition = [{x}, 0, 0]\nease = true");
    }
    let pokes = if effect.starts_with("jelly") { SECONDS * grid.element_product() } else { 0 };
    for poke in 0..pokes {
        let (time, copy) = (poke / grid.element_product(), poke % grid.element_product());
        let at = UVec2::new(copy % grid.x, copy / grid.x).as_vec2() - 0.5 * (count - 1.0);
        let (x, y) = (at.x + 0.1, at.y + 0.2 * scale * size.y);
        let _ = writeln!(
            scene,
            "[[poke]]\ntime = {time}\nfrom = [{x}, {y}, 2]\ntoward = [{x}, {y}, 0]"
        );
    }
    scene
}

/// As an OBJ file.
fn icosphere() -> String {
    use bevy::prelude::{Meshable, Sphere};
    let ball = Sphere::new(0.5).mesh().ico(3).expect("few subdivisions");
    let corners = ball.triangles().expect("triangles").flat_map(|face| face.vertices);
    let lines = corners.enumerate().map(|(index, Vec3 { x, y, z })| {
        let face = if index % 3 == 2 { "f -3//-3 -2//-2 -1//-1\n" } else { "" };
        format!("v {x} {y} {z}\nvn {} {} {}\n{face}", 2.0 * x, 2.0 * y, 2.0 * z)
    });
    lines.collect()
}

fn bench(scene: &str) -> Value {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("crowd.toml");
    std::fs::write(&path, scene).expect("a scene file");
    wobble(&["bench".as_ref(), &path, "--totals".as_ref(), "--size=640x360".as_ref()])
}

/// Runs the program that was built beside this one.
fn wobble(arguments: &[&Path]) -> Value {
    let program = std::env::current_exe().expect("this program").with_file_name("wobble");
    let output = Command::new(program).args(arguments).arg("--json").output().expect("wobble");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("a report")
}
