//! Real models, from the folder that WOBBLE_MODELS names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bevy::math::Vec3;
use wobble_core::internal::mesh::TriMesh;
use wobble_core::internal::vessel::{Vessel, VesselHints};

use crate::desk::*;
use crate::glb::{Baked, area, farthest_apart, volume_below};

pub fn models() -> PathBuf {
    std::path::absolute(std::env::var_os("WOBBLE_MODELS").expect("set WOBBLE_MODELS")).unwrap()
}

fn model(name: &str) -> String {
    models().join(name).display().to_string()
}

pub fn table(path: &Path) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(path).unwrap();
    let mut rows = text
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split('\t').map(String::from));
    let header = rows.next().unwrap();
    let rows: Vec<_> = rows.map(|row| header.clone().zip(row).collect()).collect();
    assert!(!rows.is_empty());
    rows
}

fn capacities() -> impl Iterator<Item = (String, String, f32)> {
    let rows = table(&models().join("../reference/capacity.tsv")).into_iter();
    rows.map(|row| {
        (
            model(&format!("containers/{}", row["model"])),
            row["part"].clone(),
            row["litres"].parse().unwrap(),
        )
    })
}

#[test]
#[ignore = "needs the public models"]
fn every_vessel_holds_what_the_reference_says() {
    for (model, part, litres) in capacities() {
        let arguments = ["inspect", &model, "--json", "--part", &part];
        let report = Desk::new().json(&arguments[..if part.is_empty() { 3 } else { 5 }]);
        let share = number(&report["vessel"]["capacity"]) * 1000.0 / litres;
        println!("{model}: {:+.2}%", 100.0 * (share - 1.0));
        assert_near(share, 1.0, 0.03);
    }
}

#[test]
#[ignore = "needs the public models"]
fn every_vessel_s_level_keeps_its_volume_at_any_tilt() {
    let desk = Desk::new();
    for (model, part, _) in capacities() {
        let report = desk.json(&["inspect", &model, "--json"]);
        let parts = desk.still(&format!("[[object]]\nmodel = '{model}'"), 0.0).parts_at(0.0);
        let mut mesh = TriMesh::default();
        for (own, listed) in parts.iter().zip(report["parts"].as_array().unwrap()) {
            if part.is_empty()
                || listed["names"].as_array().unwrap().contains(&part.as_str().into())
            {
                mesh.append(&own.mesh, Default::default());
            }
        }
        let vessel = Vessel::new(
            &mesh,
            &TriMesh::default(),
            VesselHints { is_liquid: false, wall: Some(0.0) },
        )
        .unwrap();
        let (cavity, middle) = (&Vessel::cavity_of(&mesh).unwrap(), vessel.solid().centroid);
        let whole = volume_below(cavity, Vec3::Y, middle + Vec3::Y * vessel.bounds().size());
        let error = |index: u16| {
            let index = f32::from(index);
            let (y, angle) = (1.0 - index / 100.0, 2.4 * index);
            let normal =
                Vec3::new(angle.cos(), 0.0, angle.sin()) * (1.0 - y * y).sqrt() + Vec3::Y * y;
            let fill = (0.5 + 0.618 * index).fract();
            (volume_below(cavity, normal, vessel.level(normal, fill).project(middle)) / whole
                - fill)
                .abs()
        };
        let worst = (0..=200).map(error).fold(0.0, f32::max);
        println!("{model}: {:.2}%", 100.0 * worst);
        assert_near(worst, 0.0, 0.005);
    }
}

#[test]
#[ignore = "needs the public models"]
fn every_model_opens_whole_and_at_its_size_and_takes_an_effect() {
    let desk = Desk::new();
    for (row, effect) in table(&models().join("MANIFEST.tsv"))
        .into_iter()
        .zip(["pulse", "wave", "jelly"].into_iter().cycle())
    {
        let (name, path) = (&row["path"], model(&row["path"]));
        let report = desk.json(&["inspect", &path, "--json"]);
        let size = Vec3::from_slice(
            &row["bbox_size_world"]
                .split(" x ")
                .map(|side| side.parse().unwrap())
                .collect::<Vec<f32>>(),
        );
        let triangles: u64 = row["triangles"].parse().unwrap();
        // The manifest measures one instance, meshes before their skins, and lines with the triangles.
        if name.contains("Instancing") {
            assert_eq!(report["triangles"], 125 * triangles);
        } else {
            assert_eq!(report["triangles"], triangles, "{name}");
            let comparable = !name.contains("Robot") && !name.contains("PrimitiveModes");
            assert!(
                !comparable
                    || vector(&report["size"]).abs_diff_eq(size, 0.005 * size.max_element()),
                "{name}: {}",
                report["size"]
            );
        }
        let effect = if name.starts_with("containers") {
            "liquid"
        } else if name.starts_with("flags") {
            "flag"
        } else {
            effect
        };
        desk.ok(&["bake", &path, "--effect", effect, "-o", "still.glb", "--time", "0.3"]);
        assert!(
            Baked::new(&desk.read("still.glb"))
                .whole_at(0.0)
                .positions
                .iter()
                .all(|point| point.is_finite())
        );
    }
}

#[test]
#[ignore = "needs the public models"]
fn every_flag_moves_and_keeps_its_area_and_its_pole() {
    let desk = Desk::new();
    for row in
        table(&models().join("MANIFEST.tsv")).into_iter().filter(|row| row["kind"] == "flags")
    {
        let object = format!("[[object]]\nmodel = '{}'\n", model(&row["path"]));
        let rest = desk.still(&object, 0.0).whole_at(0.0);
        let blown = |wind: &str| {
            desk.still(&format!("wind.velocity = {wind}\n{object}flag = {{}}"), 1.5).whole_at(0.0)
        };
        let [calm, breeze, gale] = ["[0, 0, 0]", "[4, 0, 1]", "[-6, 0, -14]"].map(blown);
        for mesh in [&calm, &breeze, &gale] {
            println!("{}: {:+.1}%", row["path"], 100.0 * (area(mesh) / area(&rest) - 1.0));
            assert_near(area(mesh) / area(&rest), 1.0, 0.05);
        }
        let size = rest.bounds().size();
        assert!(farthest_apart(&breeze, &gale) > 0.01 * size, "{} stands still", row["path"]);
        let held = calm
            .positions
            .iter()
            .zip(&gale.positions)
            .filter(|(a, b)| a.distance(**b) < 1e-3 * size);
        let held = wobble_core::internal::Bounds::of(held.map(|(point, _)| *point));
        if ["kenney", "quaternius", "tinkod"].iter().any(|maker| row["path"].contains(maker)) {
            assert_near(held.extent().y / rest.bounds().extent().y, 1.0, 0.03);
        } else if row["path"].contains("banner") {
            assert!(
                gale.bounds().min.z > rest.bounds().min.z - 0.01 * size,
                "it swings through its wall"
            );
        }
    }
}

#[test]
#[ignore = "needs the public models"]
fn a_running_character_breathes_in_its_animated_pose() {
    let desk = Desk::new();
    let scene = |amplitude: f32| {
        format!(
            "[[object]]\nmodel = '{}'\nanimation = 'Running_A'\nrefine = false\n\
         pulse = {{ amplitude = {amplitude}, phase = 0.5, mask = {{ joint = 'chest' }} }}",
            model("characters/kaykit_barbarian.glb")
        )
    };
    let at = |amplitude: f32, time: f32| desk.still(&scene(amplitude), time).whole_at(0.0);
    let (running, breathing) = (at(0.0, 0.3), at(0.05, 0.3));
    assert!(farthest_apart(&running, &at(0.0, 0.0)) > 0.3);
    assert_near(farthest_apart(&running, &breathing), 0.05, 0.01);
}

#[test]
#[ignore = "needs the public models"]
fn f9_a_character_keeps_its_clips_and_its_mug_keeps_its_liquid() {
    let (desk, path) = (Desk::new(), model("characters/kaykit_barbarian.glb"));
    let scene = format!(
        "duration = 1\n[[object]]\nmodel = '{path}'\nanimation = 'Cheer'\npart = 'Mug'\nliquid = {{ open = false }}"
    );
    let (baked, _) = desk.bake(&scene, &[]);
    assert_eq!((baked.0.animations().count(), baked.0.skins().count()), (77, 1));
    let (baked, trace) = (Baked(baked.0, baked.1, Some("Cheer")), desk.trace(&scene));
    let surface =
        |line: usize| vector(&trace[line]["objects"]["kaykit_barbarian"]["liquid"]["point"]);
    let mug = baked.named_at(&["Mug"], 0.5).bounds();
    assert!(surface(0).distance(surface(30)) > 0.2);
    assert!(surface(30).cmpgt(mug.min).all() && surface(30).cmplt(mug.max).all());
    assert!(
        baked.named_at(&["liquid"], 0.5).bounds().center().distance(mug.center())
            < 0.4 * mug.size()
    );
}

#[test]
#[ignore = "needs the public models"]
fn real_plants_bend_and_keep_their_area_and_their_pot() {
    let desk = Desk::new();
    for (name, pot) in [("wheat", 0.0), ("houseplant", 0.25)] {
        let path = model(&format!("awkward/quaternius_{name}.glb"));
        let blown = |speed: f32, time: f32| {
            let wind = format!("wind.velocity = [{speed}, 0, {}]", 0.4 * speed);
            desk.still(&format!("{wind}\n[[object]]\nmodel = '{path}'\nfoliage = {{}}"), time)
                .whole_at(0.0)
        };
        let rest = blown(0.0, 0.0);
        let (ground, height) = (rest.bounds().min.y, rest.bounds().extent().y);
        for (speed, time) in [(3.0, 0.7), (8.0, 1.3), (-15.0, 2.1), (30.0, 2.9)] {
            let bent = blown(speed, time);
            println!("{name} at {speed}: {:+.2}%", 100.0 * (area(&bent) / area(&rest) - 1.0));
            assert_near(area(&bent) / area(&rest), 1.0, 0.02);
            assert!(farthest_apart(&bent, &rest) > 0.002 * height, "{name} stands still");
            let mut points = rest.positions.iter().zip(&bent.positions);
            assert!(points.all(|(rest, now)| rest.y > ground + pot * height || rest == now));
        }
    }
}
