use std::io::{BufRead, BufReader};
use std::process::Stdio;

use bevy::math::{Mat4, Vec3};

use crate::desk::*;

const BALL: &str = "duration = 0.2\nfps = 20\n[stage]\nbackground = '#ffffff'\nfloor = false\n\
    [[object]]\nshape = 'sphere'\nmaterial = { color = '#e01010' }\npulse = { period = 0.3, amplitude = 0.2 }\n";

#[test]
fn a_trace_follows_the_keys_and_gives_the_liquid_s_true_volume() {
    let desk = Desk::new();
    let lines = desk.write("cube.obj", CUBE_OBJ).trace(
        "duration = 1\nfps = 10\n[[object]]\nname = 'a \"tank\"'\nmodel = 'cube.obj'\nscale = [1, 2, 1]\n\
         liquid = { fill = 0.25, wall = 0 }\n[[object.key]]\ntime = 1\nposition = [0.5, 0, 0]\nrotation = [0, 720, 0]\n",
    );
    assert_eq!(lines.len(), 11);
    let tank = |line: usize| &lines[line]["objects"]["a \"tank\""];
    let pose = Mat4::from_cols_array(&std::array::from_fn(|index| {
        number(&tank(1)["world_from_object"][index])
    }));
    let expected = Mat4::from_translation(Vec3::X * 0.05)
        * Mat4::from_rotation_y(72f32.to_radians())
        * Mat4::from_scale(Vec3::new(1.0, 2.0, 1.0));
    assert!(pose.abs_diff_eq(expected, 1e-5));
    let liquid = &tank(0)["liquid"];
    assert_near(number(&liquid["capacity"]), 2.0, 1e-4);
    assert_near(number(&liquid["volume"]), 0.5, 1e-4);
    assert_near(vector(&liquid["point"]).y, 0.5, 0.005);
    assert!(vector(&liquid["normal"]).abs_diff_eq(Vec3::Y, 1e-5));
}

#[test]
fn a_trace_reports_pokes_and_accounts_for_all_that_is_poured() {
    let lines = |name: &str| -> Vec<serde_json::Value> {
        Desk::new()
            .ok(&["trace", name])
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    };
    let jelly = lines("jelly");
    let firsts: Vec<_> = jelly
        .iter()
        .flat_map(|line| line["events"].as_array().unwrap())
        .map(|event| &event["first"])
        .collect();
    assert_eq!(firsts, [true, false]);

    let pour = lines("pour");
    let total = |line: &serde_json::Value| {
        let held = line["objects"]
            .as_object()
            .unwrap()
            .values()
            .filter_map(|object| object["liquid"]["volume"].as_f64());
        held.sum::<f64>() as f32 + number(&line["in_flight"]) + number(&line["spilled"])
    };
    assert!(pour.iter().any(|line| number(&line["in_flight"]) > 0.0));
    pour.iter().for_each(|line| assert_near(total(line) / total(&pour[0]), 1.0, 1e-4));
}

#[test]
fn closing_the_pipe_ends_a_trace_quietly() {
    let desk = Desk::new();
    desk.write("long.toml", "duration = 80000\n[[object]]\nshape = 'cube'\n");
    let mut child = desk
        .command(&["trace", "long.toml"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(first.starts_with('{') && output.status.success() && output.stderr.is_empty());
}

#[test]
fn inspect_gives_parts_size_and_capacity_in_any_units() {
    let desk = Desk::new();
    desk.write(
        "tall.obj",
        format!("o Tank\n{}", CUBE_OBJ.replace(" 1\nv", " 3\nv").replace("v 0 1 1\n", "v 0 1 3\n")),
    );
    let report = desk.json(&["inspect", "tall.obj", "--json", "--up", "z", "--units", "cm"]);
    assert_eq!(
        (&report["parts"][0]["name"], &report["parts"][0]["triangles"]),
        (&"Tank".into(), &12.into())
    );
    assert!(vector(&report["size"]).abs_diff_eq(Vec3::new(0.01, 0.03, 0.01), 1e-6));
    assert_near(number(&report["vessel"]["capacity"]), 3e-6, 1e-9);
    desk.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert!(desk.json(&["inspect", "sheet.obj", "--json"])["vessel"].is_null());
}

#[test]
fn a_render_is_the_same_as_a_still_a_folder_or_a_gif() {
    let desk = Desk::new();
    desk.write("ball.toml", BALL);
    for output in [&["still.png", "--time", "0.15"][..], &["frames/"], &["ball.gif"]] {
        desk.ok(&[&["render", "ball.toml", "--size", "64x48", "-o"], output].concat());
    }
    let red =
        |name: &str| desk.picture(name).pixels().filter(|pixel| pixel[0] / 2 > pixel[1]).count();
    assert_eq!(desk.picture("still.png").dimensions(), (64, 48));
    assert_eq!(desk.picture("still.png").get_pixel(0, 0).0, [255; 3]);
    assert_eq!(desk.picture("still.png"), desk.picture("frames/0003.png"));
    assert!(red("frames/0000.png") > 100 && red("still.png") > red("frames/0000.png") * 3 / 2);
    let gif = desk.read("ball.gif");
    let frames: Vec<_> = gif::DecodeOptions::new()
        .read_info(&gif[..])
        .unwrap()
        .into_iter()
        .map(Result::unwrap)
        .collect();
    assert_eq!(frames.iter().map(|frame| frame.delay).collect::<Vec<_>>(), [5; 4]);
}

#[test]
fn bench_reports_both_sides() {
    let report = Desk::new().write("ball.toml", BALL).json(&[
        "bench",
        "ball.toml",
        "--json",
        "--size",
        "32x32",
    ]);
    let [with, without] =
        ["with_effects", "without_effects"].map(|side| number(&report[side]["frame_ms"]));
    assert_near(number(&report["ratio"]), with / without, 1e-3);
    assert_eq!(report["objects"], 1);
    let ball = &report["groups"][0];
    assert_eq!([&ball["copies"], &ball["in_sight"]], [1, 1]);
    assert!((8.0..48.0).contains(&number(&ball["pixels"])), "{ball}");
    assert!(number(&ball["triangles"]) > 100.0, "{ball}");
    let changes = report["savings"].as_array().unwrap().iter().map(|it| it["change"].as_str());
    let mut changes = Vec::from_iter(changes.flatten());
    changes.sort();
    assert_eq!(changes, ["Msaa::Off", "NotShadowCaster on the props", "refine = false"]);
}

#[test]
fn the_schema_gives_each_key_its_range_and_meaning() {
    let schema = Desk::new().json(&["schema"]);
    let fill = &schema["$defs"]["Liquid"]["properties"]["fill"];
    assert_eq!([&fill["minimum"], &fill["maximum"], &fill["default"]].map(number), [0.0, 1.0, 0.5]);
    let tables = schema["$defs"]
        .as_object()
        .unwrap()
        .values()
        .filter_map(|table| table["properties"].as_object());
    tables
        .flatten()
        .for_each(|(key, own)| assert!(own["description"].is_string(), "{key} has no description"));
}

#[test]
fn a_scene_saved_on_windows_reads_as_a_clean_one() {
    let desk = Desk::new();
    desk.write("my models/cube #1.OBJ", CUBE_OBJ);
    let clean = "duration = 1.0\nfps = 5.0\n[[object]]\nmodel = 'my models/cube #1.OBJ'\nliquid = { fill = 1.0 }\n";
    let typed =
        format!("\u{feff}{}", clean.replace('\n', "\r\n").replace(".0", "").replace('/', "\\"));
    assert_eq!(desk.trace(clean), desk.trace(typed));
}

/// Bevy keeps a device's limits in statics, so each set of them needs a process of its own.
#[test]
fn every_gallery_scene_looks_alike_under_webgl2_limits() {
    let desk = Desk::new();
    // With no depth, what refracts finds a slightly different backdrop, and its shadow is grey.
    let refracting =
        ["potion", "table", "globe", "shelf", "pour", "shake", "trough", "tower", "jelly"]
            .map(|scene| (scene, 60));
    let others = ["wave", "flag", "pulse", "crowd"].map(|scene| (scene, 15));
    for (scene, tolerance) in refracting.into_iter().chain(others) {
        let [full, limited] = ["functionality", "webgl2"].map(|limits| {
            let mut render = desk
                .command(&["render", scene, "-o", "x.png", "--size", "128x96", "--time", "1.2"]);
            let output = render.env("WGPU_SETTINGS_PRIO", limits).output().unwrap();
            assert!(output.status.success(), "{scene}: {}", text(&output.stderr));
            desk.picture("x.png")
        });
        let different =
            full.iter().zip(limited.iter()).filter(|(a, b)| a.abs_diff(**b) > tolerance).count();
        assert!(different < full.len() / 100, "{scene} differs in {different} values");
    }
}
