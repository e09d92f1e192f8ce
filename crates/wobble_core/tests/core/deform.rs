use std::f32::consts::TAU;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4};
use proptest::prelude::*;
use wobble_core::internal::deform::*;
use wobble_core::internal::mesh::{TriMesh, directions, refine};

use crate::shapes::*;
use crate::{assert_within, seeded};

const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
const LIGHT: FlagSettings = FlagSettings { weight: 1.0, flutter: 1.0, turns_freely: true };
const JELLY: JellySettings = JellySettings {
    amplitude: 0.05,
    wavelength: 0.3,
    speed: 1.0,
    duration: 1.6,
    rings: 3.5,
    whole_body: false,
    planted: true,
    sway: 1.0,
    frequency: 3.0,
    damping: 0.1,
};

fn full(outward: Vec3) -> Handles {
    Handles {
        outward,
        wave: Vec4::W,
        flag: Vec4::W,
        pulse: Vec4::W,
        jelly: Vec4::W,
        ..Handles::default()
    }
}

fn deformed(mesh: &TriMesh, deformation: &Deformation) -> TriMesh {
    let moved = |(&position, outward)| {
        deformation.apply(Spot::facing(position, outward), &full(outward), false).position
    };
    TriMesh {
        positions: mesh.positions.iter().zip(directions(mesh)).map(moved).collect(),
        ..mesh.clone()
    }
}

fn fine(mesh: &TriMesh, edge: f32) -> TriMesh {
    refine(mesh, edge).apply(mesh).welded()
}

fn find(mesh: &TriMesh) -> (Cloth, Vec<f32>) {
    Cloth::find(mesh, &TriMesh::default(), ClothHints::default())
}

/// A flag after `seconds` of a steady wind.
fn flown(mesh: &TriMesh, wind: Vec3, seconds: f32, seed: u32) -> TriMesh {
    let (cloth, mut flutter) = (find(mesh).0, Flutter::new(seed));
    (0..=(seconds * 60.0) as u32)
        .for_each(|_| flutter.step(&cloth, Mat3::IDENTITY, wind, GRAVITY, LIGHT, 1.0 / 60.0));
    deformed(
        mesh,
        &Deformation {
            flag: Some(flutter.record(&cloth, Mat3::IDENTITY, LIGHT)),
            ..Deformation::default()
        },
    )
}

fn flag() -> TriMesh {
    fine(&sheet(Vec2::new(0.0, 1.0), Vec2::new(1.2, 1.8)), 0.04)
}

fn jellied(jiggle: &Jiggle, settings: &JellySettings) -> Deformation {
    let record = jiggle.record(settings, cuboid(Vec3::ONE).bounds(), Mat3::IDENTITY);
    Deformation { jelly: Some(record), ..Deformation::default() }
}

fn height_on_top(jiggle: &Jiggle, settings: &JellySettings, x: f32) -> f32 {
    jellied(jiggle, settings)
        .apply(Spot::facing(Vec3::new(x, 0.5, 0.0), Vec3::Y), &full(Vec3::Y), false)
        .position
        .y
        - 0.5
}

#[test]
fn the_pinned_edge_is_found_beside_a_pole_and_at_the_top_of_a_banner() {
    let pole = cylinder(0.02, 2.0);
    let on_pole = joined(pole.clone(), &sheet(Vec2::new(-1.22, 1.1), Vec2::new(-0.02, 1.9)))
        .transformed(Affine3A::from_rotation_y(1.0))
        .welded();
    let (cloth, mask) = find(&on_pole);
    assert!(cloth.fly.abs_diff_eq(Mat3::from_rotation_y(1.0) * Vec3::X * -1.2, 0.02), "{cloth:?}");
    assert!(cloth.pin.abs_diff_eq(Vec3::Y * -0.8, 0.03) && !cloth.wall);
    assert_eq!(mask.iter().sum::<f32>(), 4.0);

    let (banner, _) =
        find(&shifted(&sheet(Vec2::new(-0.5, 0.0), Vec2::new(0.5, 2.5)), Vec3::Z * -0.1));
    assert!(banner.fly.abs_diff_eq(Vec3::Y * -2.5, 1e-4) && banner.wall);
    assert_eq!(banner.normal, Vec3::NEG_Z);
}

#[test]
fn a_flag_hangs_in_a_calm_and_flies_downwind_in_a_breeze() {
    let hanging = flown(&flag(), Vec3::ZERO, 1.0, 0).bounds();
    assert!(hanging.max.x < 0.7 && hanging.min.y < 0.5, "{hanging:?}");
    for wind in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::new(-0.6, 0.0, -0.8)] {
        let flying = flown(&flag(), wind * 9.0, 1.0, 0);
        assert!(flying.positions.iter().any(|position| position.dot(wind) > 0.9));
        assert!(flying.bounds().min.y > 0.8);
    }
}

#[test]
fn neighbouring_flags_differ() {
    let [first, second] = [1, 2].map(|seed| flown(&flag(), Vec3::X * 6.0, 1.0, seed).positions);
    assert!(first.iter().zip(second).any(|(a, b)| a.distance(b) > 0.05));
}

#[test]
fn a_front_travels_at_its_speed_and_leaves_exactly_the_rest_shape() {
    let mut jiggle = Jiggle::default();
    jiggle.poke(Vec3::Y * 0.5, Vec3::NEG_Y, 1.0);
    jiggle.step(Vec3::ZERO, &JELLY, 1.0, 0.04);
    assert!(height_on_top(&jiggle, &JELLY, 0.0) < -0.01, "it dents first");
    jiggle.step(Vec3::ZERO, &JELLY, 1.0, 0.21);
    assert!(height_on_top(&jiggle, &JELLY, 0.27).abs() > 0.005);
    assert_eq!(height_on_top(&jiggle, &JELLY, 0.4), 0.0);
    assert!(
        height_on_top(&jiggle, &JellySettings { whole_body: true, ..JELLY }, 0.42).abs() > 0.005
    );
    jiggle.step(Vec3::ZERO, &JELLY, 1.0, 1.35);
    let cube = fine(&cuboid(Vec3::ONE), 0.2);
    assert!(jiggle.is_at_rest());
    assert_eq!(deformed(&cube, &jellied(&jiggle, &JELLY)).positions, cube.positions);
}

#[test]
fn d10_eight_pokes_ring_at_once_and_more_do_not_snap() {
    let settings = JellySettings { duration: 10.0, sway: 0.0, ..JELLY };
    let spot = |poke: u32| Vec3::new(0.03 * poke as f32, 0.5, 0.0);
    let (mut all, mut alone) = (Jiggle::default(), vec![Jiggle::default(); 8]);
    for poke in 0..8 {
        all.poke(spot(poke), Vec3::NEG_Y, 1.0);
        alone[poke as usize].poke(spot(poke), Vec3::NEG_Y, 1.0);
        alone
            .iter_mut()
            .chain([&mut all])
            .for_each(|jiggle| jiggle.step(Vec3::ZERO, &settings, 1.0, 0.07));
    }
    assert_within(
        height_on_top(&all, &settings, 0.1),
        alone.iter().map(|one| height_on_top(one, &settings, 0.1)).sum(),
        1e-3,
    );
    for frame in 0..600 {
        let before = height_on_top(&all, &settings, 0.1);
        if frame % 20 == 0 {
            all.poke(spot(frame / 60), Vec3::NEG_Y, 1.0);
        }
        all.step(Vec3::ZERO, &settings, 1.0, 0.001);
        assert!((height_on_top(&all, &settings, 0.1) - before).abs() < 0.006);
    }
}

#[test]
fn rhythms_start_and_end_at_rest_and_reach_one() {
    for rhythm in [breath, heartbeat, blink, |phase| throb(phase, 8.0)] {
        assert!(rhythm(0.0) < 1e-6 && rhythm(1.0) < 1e-6);
        assert_within(
            (0..1000).map(|step| rhythm(step as f32 / 1000.0)).fold(0.0, f32::max),
            1.0,
            0.01,
        );
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_wave_and_its_normal_follow_the_formula(x in 0.0..1f32, cycles in 0.0..1f32, wavelength in 0.2..2f32) {
        let wave = Some(WaveRecord::new(Vec3::X, wavelength, cycles, Vec3::Z * 0.1));
        let handles = Handles { wave: Vec3::X.extend(x), ..Handles::default() };
        let spot = Deformation { wave, ..Deformation::default() }.apply(Spot::facing(Vec3::X * x, Vec3::Z), &handles, false);
        let height = |x: f32| 0.1 * x * (TAU * (x / wavelength - cycles)).sin();
        let slope = (height(x + 1e-3) - height(x - 1e-3)) / 2e-3;
        prop_assert!(spot.position.abs_diff_eq(Vec3::new(x, 0.0, height(x)), 1e-5));
        prop_assert!(spot.normal().angle_between(Vec3::new(-slope, 0.0, 1.0)).to_degrees() < 0.5);
    }

    #[test]
    fn a_flag_keeps_its_area_and_its_pinned_edge(speed in prop_oneof![0.0..4f32, 4.0..30f32], angle in 0.0..TAU, seconds in 0.0..2f32, seed: u32) {
        let flying = flown(&flag(), Mat3::from_rotation_y(angle) * Vec3::X * speed, seconds, seed);
        assert_within(flying.area(), flag().area(), 0.05);
        prop_assert!(flag().positions.iter().zip(&flying.positions).all(|(rest, now)| rest.x > 0.0 || rest == now));
    }

    #[test]
    fn a_banner_stays_off_its_wall(speed in 0.0..25f32, angle in 0.0..TAU, seconds in 0.0..2f32) {
        let banner = fine(&shifted(&sheet(Vec2::new(-0.5, 0.0), Vec2::new(0.5, 2.5)), Vec3::Z * 0.05), 0.1);
        let flying = flown(&banner, Mat3::from_rotation_y(angle) * Vec3::X * speed, seconds, 3);
        prop_assert!(flying.bounds().min.z > 0.045);
        assert_within(flying.area(), banner.area(), 0.05);
    }

    #[test]
    fn a_jolted_jelly_keeps_its_volume_and_its_base(kick in [-9.0..9f32, 1.0..9f32, -9.0..9f32], after in 0.03..0.1f32) {
        let (cube, mut jiggle) = (fine(&cuboid(Vec3::ONE), 0.1), Jiggle::default());
        jiggle.step(kick.into(), &JELLY, 1.0, 0.01);
        jiggle.step(Vec3::ZERO, &JELLY, 1.0, after);
        let jolted = deformed(&cube, &jellied(&jiggle, &JELLY));
        prop_assert!(jolted.bounds().max.y < 0.49, "a landing squashes it");
        assert_within(jolted.solid().volume, 1.0, 0.01);
        prop_assert!(cube.positions.iter().zip(&jolted.positions).all(|(rest, now)| rest.y > -0.5 || rest == now));
    }

    #[test]
    fn a_ripple_s_normal_is_that_of_its_surface(x in -0.4..0.4f32, age in 0.05..1f32) {
        let (mut jiggle, settings) = (Jiggle::default(), JellySettings { sway: 0.0, ..JELLY });
        jiggle.poke(Vec3::Y * 0.5, Vec3::NEG_Y, 1.0);
        jiggle.step(Vec3::ZERO, &settings, 1.0, age);
        let slope = (height_on_top(&jiggle, &settings, x + 5e-4) - height_on_top(&jiggle, &settings, x - 5e-4)) / 1e-3;
        let normal = jellied(&jiggle, &settings).apply(Spot::facing(Vec3::new(x, 0.5, 0.0), Vec3::Y), &full(Vec3::Y), false).normal();
        prop_assert!(normal.angle_between(Vec3::new(-slope, 1.0, 0.0)).to_degrees() < 1.0);
    }
}
