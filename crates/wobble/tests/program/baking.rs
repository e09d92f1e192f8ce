use std::f32::consts::TAU;

use bevy::math::Vec3;

use crate::desk::*;
use crate::glb::{Baked, farthest_apart, volume_below};

const WAVE: &str = "duration = 1.5\n[[object]]\nshape = 'plane'\nmaterial = { texture = 'builtin:banner' }\n[object.wave]\n\
    amplitude = 0.1\nwavelength = 0.8\nfrequency = 1.5\ntravel = [1, 0, 0]\ndisplace = [0, 0, 1]\nmask = {}\n";

fn targets(baked: &Baked) -> usize {
    baked
        .0
        .meshes()
        .flat_map(|mesh| mesh.primitives())
        .map(|primitive| primitive.morph_targets().count())
        .max()
        .unwrap()
}

#[test]
fn a_still_has_the_wave_s_positions_and_normals() {
    let part = Desk::new().still(WAVE, 0.3).parts_at(0.0).remove(0);
    for (point, normal) in part.mesh.positions.iter().zip(part.normals) {
        let angle = TAU * (point.x / 0.8 - 1.5 * 0.3);
        assert_near(point.z, 0.1 * angle.sin(), 1e-4);
        assert!(
            normal.angle_between(Vec3::new(-0.1 * TAU / 0.8 * angle.cos(), 0.0, 1.0))
                < 2f32.to_radians()
        );
    }
}

#[test]
fn a_sine_takes_two_targets_keeps_its_texture_and_loops() {
    let (baked, report) = Desk::new().bake(WAVE, &[]);
    assert!(
        targets(&baked) == 2 && report.contains("2 morph targets") && baked.0.images().count() == 1
    );
    assert!(farthest_apart(&baked.whole_at(0.0), &baked.whole_at(baked.length())) < 1e-5);
    for time in [0.013, 0.41, 1.207] {
        let formula = |point: &Vec3| 0.1 * (TAU * (point.x / 0.8 - 1.5 * time)).sin();
        baked
            .whole_at(time)
            .positions
            .iter()
            .for_each(|point| assert_near(point.z, formula(point), 0.001));
    }
}

#[test]
fn a_poked_jelly_plays_within_the_bound_or_says_that_it_does_not() {
    let scene = "duration = 1\n[[object]]\nshape = 'gumdrop'\njelly = {}\nkey = [{ time = 1, position = [0.1, 0, 0], rotation = [0, 40, 0] }]\n[[poke]]\ntime = 0.1\n[[object]]\nshape = 'plane'\nposition = [5, 0, 0]\nrefine = false\nwave = {}\n";
    let desk = Desk::new();
    let (baked, report) = desk.bake(scene, &[]);
    assert!(report.contains("Not baked: clicks") && !report.contains("over the bound"), "{report}");
    let unpoked = scene.replace("jelly = {}", "jelly = { amplitude = 0, sway = 0 }");
    let truth = [0.2, 0.35, 0.9].map(|time| (time, desk.still(scene, time).whole_at(0.0)));
    let motion = truth
        .iter()
        .map(|(time, mesh)| farthest_apart(mesh, &desk.still(&unpoked, *time).whole_at(0.0)))
        .fold(0.0, f32::max);
    assert!(motion > 0.003);
    truth.iter().for_each(|(time, mesh)| {
        assert_near(farthest_apart(&baked.whole_at(*time), mesh) / motion, 0.0, 0.015)
    });
    let (few, report) = desk.bake(scene, &["--targets", "2"]);
    assert!(targets(&few) == 2 && report.contains("over the bound"));
}

#[test]
fn liquid_is_a_mesh_of_the_right_volume_and_a_core_glows() {
    let desk = Desk::new();
    desk.write("cube.obj", CUBE_OBJ);
    let scene = "duration = 1\n[[object]]\nmodel = 'cube.obj'\nliquid = { fill = 0.4, wall = 0, vessel = 'hidden' }\nkey = [{ time = 0.5, rotation = [0, 0, 20] }]";
    let (baked, _) = desk.bake(scene, &[]);
    assert!(targets(&baked) > 0);
    assert_near(baked.whole_at(0.0).bounds().max.y, 0.4, 0.005);
    // Its slices round the cube's corners off a little.
    for time in [0.0, 0.4, 1.0] {
        assert_near(volume_below(&baked.whole_at(time), Vec3::Y, Vec3::Y * 9.0), 0.39, 0.012);
    }
    let (shell, _) =
        desk.bake("[[object]]\nshape = 'sphere'\npulse = { shell = { glow = '#00ff00' } }", &[]);
    assert!(shell.0.materials().any(|material| material.emissive_factor() == [0.0, 1.0, 0.0]));
}

#[test]
fn every_deformer_plays_in_a_bake_as_its_stills_show_it() {
    let desk = Desk::new();
    for name in wobble_runtime::Effects::DEFORMERS {
        // A cube has no cloth in it.
        let sheet = "v 0 0 0\nv 1 0 0\nv 1 0.7 0\nv 0 0.7 0\nf 1 2 3 4\n";
        desk.write("model.obj", if *name == "flag" { sheet } else { CUBE_OBJ });
        let baked = |options: &[&str]| {
            desk.ok(&[&["bake", "model.obj", "--effect", name, "-o", "out.glb"], options].concat());
            Baked::new(&desk.read("out.glb"))
        };
        let played = baked(&[]);
        let [early, late] = [0.0, 0.8].map(|time| baked(&["--time", &time.to_string()]));
        let motion = farthest_apart(&early.whole_at(0.0), &late.whole_at(0.0));
        assert!(targets(&played) > 0 && motion > 0.002, "{name}: {motion}");
        let error = farthest_apart(&played.whole_at(0.8), &late.whole_at(0.0));
        assert!(error < 0.05 * motion, "{name}: {error} of {motion}");
    }
}
