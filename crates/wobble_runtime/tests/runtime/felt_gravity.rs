//! Liquid that is swung, dropped, stopped and shaken.

use std::f32::consts::TAU;

use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::Liquid;
use wobble_runtime::glam::{Affine3A, Vec3};

use crate::bar::*;
use crate::rig::*;

#[test]
fn l18_a_bucket_swung_overhead_keeps_its_water_level_with_what_it_feels() {
    for fps in [30.0, 60.0, 240.0] {
        let mut bar = Bar::new();
        let pose = |time: f32| {
            at(0.0, 2.0, 0.0) * Affine3A::from_rotation_z(TAU * time) * at(0.0, -1.05, 0.0)
        };
        let bucket = bar.add(&cup(), Liquid::water().with_fill(0.6), pose(0.0));
        bar.play(3.0, fps, |bar, next| {
            let time = next - 1.0 / fps;
            let felt = (Vec3::Y * 2.0 - pose(time).transform_point3(Vec3::Y * 0.055)) * TAU * TAU
                + Vec3::Y * G;
            let off = bar.liquid(bucket).surface_normal().angle_between(felt).to_degrees();
            // It starts at full speed, and rings from the two frames in which that is found out.
            assert!(off < 10.0 || time < 20.0 / fps, "{off}° at {time} s and {fps} fps");
            bar.world.place(bucket, pose(next));
        });
        assert_eq!(bar.liquid(bucket).fill(), 0.6);
    }
}

#[test]
fn l19_an_upturned_cup_keeps_its_water_while_it_falls_and_no_longer() {
    let mut bar = Bar::new();
    let pose = |time: f32| at(0.0, 2.0 - 0.5 * G * time * time, 0.0) * tipped(180.0);
    let cup = bar.add(&cup(), Liquid::water(), pose(0.0));
    bar.carry(cup, 0.5, 60.0, pose);
    assert_eq!(bar.liquid(cup).fill(), 0.5);
    bar.wait(3.0);
    assert_eq!(bar.liquid(cup).fill(), 0.0);
}

/// The share of a nearly full cup that a dead stop from this velocity loses, and how high that flies.
fn stopped(velocity: Vec3, fps: f32) -> (f32, f32) {
    let mut bar = Bar::new();
    let pose = |time: f32| Affine3A::from_translation(velocity * time.min(0.5));
    let cup = bar.add(&cup(), Liquid::water().with_fill(0.9), pose(0.0));
    let mut highest = 0.0f32;
    bar.play(6.0, fps, |bar, time| {
        bar.world.place(cup, pose(time));
        if (0.7..0.9).contains(&time) {
            highest = highest.max(bar.drawn(false).bounds().max.y);
        }
    });
    assert_eq!(bar.world.in_flight(), 0.0);
    (1.0 - bar.liquid(cup).fill() / 0.9, highest - 0.5 * velocity.y - 0.1)
}

#[test]
fn l20_a_dead_stop_throws_liquid_out_alike_at_any_frame_rate() {
    let sideways = [0.6, 1.5, 2.0, 4.0, 12.0, 30.0].map(|speed| Vec3::X * speed);
    for velocity in sideways.into_iter().chain([Vec3::Y * 2.0, Vec3::Y * 3.0]) {
        let lost = [30.0, 60.0, 144.0, 240.0].map(|fps| stopped(velocity, fps).0);
        println!("{velocity}: {lost:?}");
        assert!(lost[3] > if velocity.length() > 2.0 { 0.5 } else { 0.05 });
        lost.into_iter().for_each(|own| assert_within(own, lost[3], 0.1));
    }
    assert_within(stopped(Vec3::Y * 3.0, 60.0).1, 9.0 / (2.0 * G), 0.25);
}

#[test]
fn l20_a_jump_is_calm_but_a_launch_as_fast_is_felt() {
    let lost = |pose: fn(f32) -> Affine3A| {
        let mut bar = Bar::new();
        let cup = bar.add(&cup(), Liquid::water().with_fill(0.9), pose(0.0));
        bar.carry(cup, 1.0, 60.0, pose);
        0.9 - bar.liquid(cup).fill()
    };
    assert_eq!(lost(|time| at(if time > 0.5 { 0.5 } else { 0.0 }, 0.0, 0.0)), 0.0);
    assert_eq!(lost(|time| at(2.0 * time + if time > 0.5 { 9.0 } else { 0.0 }, 0.0, 0.0)), 0.0);
    assert!(lost(|time| at(30.0 * (time - 0.5).max(0.0), 0.0, 0.0)) > 0.3);
}

#[test]
fn l21_a_shaken_jar_has_its_liquid_thrown_to_the_lid_and_then_settles() {
    let mut bar = Bar::new();
    let jar = turned(&[[0.0, 0.0], [0.05, 0.0], [0.05, 0.15], [0.0, 0.15]], 32);
    let jar = bar.add(&jar, Liquid::wine().with_fill(0.4).with_wall(0.0), at(0.0, 0.0, 0.0));
    let (mut highest, mut is_lid_wet, mut is_floor_dry) = (0.0f32, false, false);
    bar.play(1.0, 60.0, |bar, time| {
        let liquid = bar.liquid(jar);
        let is_wet = |height: f32| {
            liquid.depth_at(liquid.pose().transform_point3(Vec3::Y * height)).is_some()
        };
        (is_lid_wet, is_floor_dry) = (is_lid_wet || is_wet(0.145), is_floor_dry || !is_wet(0.005));
        highest = highest.max(liquid.center_of_mass().y - liquid.pose().translation.y);
        if ((time * 60.0).round() as u32).is_multiple_of(10) {
            let still = liquid.still(liquid.pose());
            let mesh = TriMesh { positions: still.positions, triangles: still.triangles };
            assert_within(mesh.solid().volume, liquid.volume(), 0.1);
        }
        bar.world.place(jar, at(0.0, 0.06 * (1.0 - (5.0 * TAU * time).cos()), 0.0));
    });
    assert!(is_lid_wet && is_floor_dry && highest > 0.09, "{highest}");
    assert!(bar.liquid(jar).agitation() > 0.7);
    bar.wait(30.0);
    let liquid = bar.liquid(jar);
    assert_eq!(liquid.fill(), 0.4);
    assert!(
        [-0.04, 0.0, 0.03]
            .iter()
            .all(|&x| liquid.height_above(Vec3::new(x, 0.06, 0.0)).abs() < 3e-4)
    );
    assert!(!bar.world.any_liquid_changed(), "it sleeps");
}

#[test]
fn l8_a_glass_that_is_carried_gently_ten_kilometres_out_spills_nothing() {
    let mut bar = Bar::new();
    let pose = |time: f32| at(1e4 + eased(time, 0.0, 4.0), 0.0, 1e4);
    let cup = bar.add(&cup(), Liquid::water().with_fill(0.5), pose(0.0));
    bar.carry(cup, 4.0, 240.0, pose);
    assert_eq!(bar.liquid(cup).fill(), 0.5);
}
