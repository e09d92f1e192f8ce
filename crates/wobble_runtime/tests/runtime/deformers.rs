//! Wave, flag, pulse and jelly, against their formulas and what they must keep.

use std::f32::consts::TAU;

use proptest::prelude::*;
use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::deform::{Attribute, SurfacePoint};
use wobble_runtime::deformers::{Flag, Jelly, Pulse, Wave};
use wobble_runtime::glam::{Affine3A, Mat3, Vec3};
use wobble_runtime::{Mask, Placement};

use crate::rig::*;

fn flag() -> TriMesh {
    sheet([0.0, 1.0], [1.2, 1.8], 0.0)
}

fn jelly() -> Jelly {
    let rings = Jelly::default().with_amplitude(0.05).with_wavelength(0.3).with_speed(1.0);
    rings.with_duration(1.6).with_frequency(3.0).with_damping(0.1)
}

fn cube_of(jelly: &Jelly) -> Rig {
    Rig::new(&cube(), jelly, Vec3::ZERO)
}

fn poke(rig: &mut Rig, x: f32) {
    rig.world.poke(rig.prop, Vec3::new(x, 0.5, 0.0), Some(Vec3::NEG_Y), 1.0).unwrap();
}

/// Any point along the top of the cube, whether or not a vertex is there.
fn on_top(rig: &Rig, x: f32) -> SurfacePoint {
    let now = rig.world.deformation(rig.prop, None).unwrap();
    let full = now.of_mesh(|attribute| match attribute {
        Attribute::Outward => &[[0.0, 1.0, 0.0, 0.0]],
        Attribute::Mask(_) => &[[0.0, 0.0, 0.0, 1.0]],
        Attribute::Baked(..) => &[],
    });
    full.vertex(0, &Affine3A::IDENTITY, Vec3::new(x, 0.5, 0.0), Vec3::Y)
}

fn height_on_top(rig: &Rig, x: f32) -> f32 {
    on_top(rig, x).position.y - 0.5
}

#[test]
fn a_flag_hangs_in_a_calm_and_flies_downwind_in_a_breeze() {
    let hanging = Rig::new(&flag(), &Flag::default(), Vec3::ZERO).play(1.0).now().bounds();
    assert!(hanging.max.x < 0.7 && hanging.min.y < 0.5, "{hanging:?}");
    for wind in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::new(-0.6, 0.0, -0.8)] {
        let flying = Rig::new(&flag(), &Flag::default(), wind * 9.0).play(1.0).now();
        assert!(flying.positions.iter().any(|position| position.dot(wind) > 0.9));
        assert!(flying.bounds().min.y > 0.8);
    }
}

#[test]
fn neighbouring_flags_differ() {
    let [first, second] = [1.0, 2.0].map(|z| {
        let mut rig = Rig::new(&flag(), &Flag::default(), Vec3::X * 6.0);
        rig.place(Affine3A::from_translation(Vec3::Z * z));
        rig.play(1.0).now().transformed(rig.pose.inverse()).positions
    });
    assert!(first.iter().zip(second).any(|(a, b)| a.distance(b) > 0.05));
}

#[test]
fn a_front_travels_at_its_speed_and_leaves_exactly_the_rest_shape() {
    let mut rig = cube_of(&jelly());
    poke(&mut rig, 0.0);
    rig.world.step(0.04);
    assert!(height_on_top(&rig, 0.0) < -0.01, "it dents first");
    rig.world.step(0.21);
    assert!(height_on_top(&rig, 0.27).abs() > 0.005);
    assert_eq!(height_on_top(&rig, 0.4), 0.0);
    rig.world.set(rig.prop, &jelly().with_whole_body(true)).unwrap();
    assert!(height_on_top(&rig, 0.42).abs() > 0.005);
    rig.world.step(1.35);
    assert_eq!(rig.now().positions, rig.rest().positions);
}

#[test]
fn d10_eight_pokes_ring_at_once_and_more_do_not_snap() {
    let settings = jelly().with_duration(10.0).with_sway(0.0);
    let (mut all, mut alone) = (cube_of(&settings), [(); 8].map(|()| cube_of(&settings)));
    for index in 0..8 {
        poke(&mut all, 0.03 * index as f32);
        poke(&mut alone[index], 0.03 * index as f32);
        alone.iter_mut().chain([&mut all]).for_each(|rig| rig.world.step(0.07));
    }
    assert_within(
        height_on_top(&all, 0.1),
        alone.iter().map(|one| height_on_top(one, 0.1)).sum(),
        1e-3,
    );
    for frame in 0..600 {
        let before = height_on_top(&all, 0.1);
        if frame % 20 == 0 {
            poke(&mut all, 0.03 * (frame / 60) as f32);
        }
        all.world.step(0.001);
        assert!((height_on_top(&all, 0.1) - before).abs() < 0.006);
    }
}

#[test]
fn rhythms_start_and_end_at_rest_and_reach_one() {
    for pulse in [Pulse::breathing(), Pulse::heartbeat(), Pulse::blink(), Pulse::default()] {
        let mut rig = Rig::new(&cube(), &pulse.with_amplitude(1.0).with_period(1.0), Vec3::ZERO);
        let beats = (0..=1000).map(|_| (height_on_top(&rig, 0.0), rig.world.step(0.001)).0);
        let beats: Vec<f32> = beats.collect();
        assert!(beats[0] < 1e-6 && beats[1000] < 1e-6);
        assert_within(beats.into_iter().fold(0.0, f32::max), 1.0, 0.01);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_wave_and_its_normal_follow_the_formula(cycles in 0.0..1f32, wavelength in 0.2..2f32) {
        let wave = Wave::default().with_amplitude(0.1).with_wavelength(wavelength).with_travel(Vec3::X).with_displace(Vec3::Z);
        let mut rig = Rig::new(&sheet([0.0; 2], [1.0; 2], 0.0), &wave.with_mask(Mask::gradient(Vec3::ZERO, Vec3::X)), Vec3::ZERO);
        rig.world.step(cycles.into());
        let height = |x: f32| 0.1 * x * (TAU * (x / wavelength - cycles)).sin();
        for (rest, point) in rig.mesh.positions.iter().zip(rig.points()) {
            let slope = (height(rest.x + 1e-3) - height(rest.x - 1e-3)) / 2e-3;
            prop_assert!(point.position.abs_diff_eq(rest.with_z(height(rest.x)), 1e-5));
            prop_assert!(point.normal().angle_between(Vec3::new(-slope, 0.0, 1.0)).to_degrees() < 0.5);
        }
    }

    #[test]
    fn a_flag_keeps_its_area_and_its_pinned_edge(speed in prop_oneof![0.0..4f32, 4.0..30f32], angle in 0.0..TAU, seconds in 0.0..2f32, seed: u8) {
        let mut rig = Rig::new(&flag(), &Flag::default(), Mat3::from_rotation_y(angle) * Vec3::X * speed);
        // Where it stands for its first step gives it its character.
        rig.place(Affine3A::from_translation(Vec3::X * f32::from(seed)));
        rig.world.step(0.0);
        rig.place(Affine3A::IDENTITY);
        rig.world.teleport(rig.prop);
        let flying = rig.play(seconds).now();
        assert_within(flying.area(), flag().area(), 0.05);
        prop_assert!(rig.mesh.positions.iter().zip(&flying.positions).all(|(rest, now)| rest.x > 0.0 || rest == now));
    }

    #[test]
    fn a_banner_stays_off_its_wall(speed in 0.0..25f32, angle in 0.0..TAU, seconds in 0.0..2f32) {
        let banner = sheet([-0.5, 0.0], [0.5, 2.5], 0.05);
        let flying = Rig::new(&banner, &Flag::default(), Mat3::from_rotation_y(angle) * Vec3::X * speed).play(seconds).now();
        prop_assert!(flying.bounds().min.z > 0.045);
        assert_within(flying.area(), banner.area(), 0.05);
    }

    #[test]
    fn a_jolted_jelly_keeps_its_volume_and_its_base(kick in [-9.0..9f32, 1.0..9f32, -9.0..9f32], after in 0.03..0.1f64) {
        let (mut rig, mut jolt) = (cube_of(&jelly()), Placement::default());
        rig.play(0.05);
        jolt.velocity = Some(kick.into());
        rig.world.place(rig.prop, jolt);
        rig.world.step(0.01);
        rig.world.step(after);
        let jolted = rig.now();
        prop_assert!(jolted.bounds().max.y < 0.49, "a landing squashes it");
        assert_within(jolted.solid().volume, 1.0, 0.01);
        prop_assert!(rig.mesh.positions.iter().zip(&jolted.positions).all(|(rest, now)| rest.y > -0.5 || rest == now));
    }

    #[test]
    fn a_ripple_s_normal_is_that_of_its_surface(x in -0.4..0.4f32, age in 0.05..1f64) {
        let mut rig = cube_of(&jelly().with_sway(0.0));
        poke(&mut rig, 0.0);
        rig.world.step(age);
        let slope = (height_on_top(&rig, x + 5e-4) - height_on_top(&rig, x - 5e-4)) / 1e-3;
        prop_assert!(on_top(&rig, x).normal().angle_between(Vec3::new(-slope, 1.0, 0.0)).to_degrees() < 1.0);
    }
}
