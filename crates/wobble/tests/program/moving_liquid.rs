//! Waves in bakes, and the scenes that showed liquid's faults.

use bevy::math::Vec3;
use serde_json::Value;

use crate::desk::*;
use crate::public_models::models;

const TROUGH: &str = "duration = 1\n[[object]]\nshape = 'cube'\nscale = [1.2, 0.5, 0.3]\nliquid = { fill = 0.25, wall = 0 }\n\
    key = [{ time = 0.1 }, { time = 0.4, position = [0.1, 0, 0], ease = true }]";

#[test]
fn a_still_bake_holds_the_waves_and_a_moving_one_says_that_it_does_not() {
    let desk = Desk::new();
    let liquid = desk.still(TROUGH, 0.7).named_at(&["liquid"], 0.0);
    assert_near(liquid.solid().volume / 0.045, 1.0, 0.015);
    let top = |x: f32| {
        let near = liquid.positions.iter().filter(|point| (point.x - 0.1 - x).abs() < 0.03);
        near.map(|point| point.y + 0.25).fold(0.0, f32::max)
    };
    // Half a second at √(g·h) has brought the crest nearly to the middle, where a plane never rises.
    assert!(top(-0.15) > 0.145 && top(-0.15) > top(-0.57).max(top(0.57)), "{}", top(-0.15));
    assert!(desk.bake(TROUGH, &[]).1.contains("waves"));
}

fn case(name: &str) -> Vec<Value> {
    let path = models().join(format!("../cases/{name}.toml"));
    let lines = Desk::new().ok(&["trace", path.to_str().unwrap()]);
    let lines: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let total = |line: &Value| {
        let held = line["objects"]
            .as_object()
            .unwrap()
            .values()
            .filter_map(|it| it["liquid"]["volume"].as_f64());
        held.sum::<f64>() + line["in_flight"].as_f64().unwrap() + line["spilled"].as_f64().unwrap()
    };
    assert!(lines.iter().all(|line| (total(line) / total(&lines[0]) - 1.0).abs() < 1e-5), "{name}");
    lines
}

fn fill(line: &Value, name: &str) -> f32 {
    let liquid = &line["objects"][name]["liquid"];
    number(&liquid["volume"]) / number(&liquid["capacity"])
}

#[test]
#[ignore = "needs the public models"]
fn l18_to_l25_the_reported_scenes_come_out_right() {
    let last = |scene: &str, name: &str| fill(case(scene).last().unwrap(), name);
    assert_near(last("freefall", "v"), 0.5, 1e-6);
    assert!(last("stop12", "v") < 0.5 && last("stop_rising", "v") < 0.5);
    assert_eq!(last("shoulder", "flask"), 0.0);

    for line in &case("bucket")[15..] {
        let (sin, cos) = (std::f32::consts::TAU * number(&line["time"])).sin_cos();
        let felt = Vec3::new(-sin, cos, 0.0) * 39.3 + Vec3::Y * 9.81;
        let off =
            vector(&line["objects"]["v"]["liquid"]["normal"]).angle_between(felt).to_degrees();
        assert!(off < 10.0 && (fill(line, "v") - 0.6).abs() < 1e-6, "{off}° at {}", line["time"]);
    }
    let nested = case("nested");
    let litres =
        |name: &str| 1000.0 * number(&nested.last().unwrap()["objects"][name]["liquid"]["volume"]);
    println!("nested: {} in the glass, {} in the tub", litres("glass"), litres("tub"));
    assert!(litres("glass") > 2.0 * litres("tub"));
    let tower = case("tower");
    let below = ["low0", "low1", "low2", "low3"].map(|name| fill(tower.last().unwrap(), name));
    assert!(
        below.iter().all(|fill| *fill > 0.1 && (fill / below[0] - 1.0).abs() < 0.2),
        "{below:?}"
    );
}
