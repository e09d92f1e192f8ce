use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Mat3, Vec3};
use proptest::prelude::*;
use wobble_core::internal::motion::{Movement, Sighting, Tracker};
use wobble_core::internal::slosh::{Drive, Modes, Slosh, SloshSettings, Swing, step_together};

use crate::shapes::*;
use crate::{assert_within, seeded};

const G: f32 = 9.81;
const GRAVITY: Vec3 = Vec3::new(0.0, -G, 0.0);
const WATER: SloshSettings =
    SloshSettings { frequency: None, damping: 0.07, move_gain: 1.0, turn_gain: 1.0, lean: 0.0 };
/// A bottle of radius 4 cm.
const BOTTLE: Modes = Modes {
    axis: Vec3::X,
    stiffness: [46.0; 2],
    spread: [0.02; 2],
    depth: 0.1,
    center: Vec3::ZERO,
};

fn step_alone(slosh: &mut Slosh, drive: Drive) -> Swing {
    step_together([None, Some(slosh), None, None], &[Some(drive); 4], GRAVITY)[1]
}

/// The liquid in each frame of a motion.
fn carry(
    fps: f32,
    seconds: f32,
    settings: SloshSettings,
    pose: impl Fn(f64) -> Affine3A,
) -> Vec<Slosh> {
    let (mut tracker, mut slosh) = (Tracker::default(), Slosh::at_rest(GRAVITY));
    let frame = |frame| {
        let seen = Sighting {
            pose: pose(f64::from(frame) / f64::from(fps)),
            elapsed: 1.0 / fps,
            velocity: None,
            teleported: false,
        };
        let movement = tracker.follow(seen, Vec3::ZERO, 0.3);
        let drive = Drive { movement, modes: BOTTLE, settings, dt: 1.0 / fps };
        step_alone(&mut slosh, drive);
        slosh.clone()
    };
    (0..=(seconds * fps) as u32).map(frame).collect()
}

fn along_x(x: f64) -> Affine3A {
    Affine3A::from_translation(Vec3::X * x as f32)
}

fn tilt(slosh: &Slosh) -> f32 {
    slosh.normal().cross(Vec3::Y).length().atan2(slosh.normal().y).to_degrees()
}

fn peak(frames: &[Slosh]) -> f32 {
    frames.iter().map(tilt).fold(0.0, f32::max)
}

#[test]
fn cylinders_and_boxes_slosh_at_their_closed_form_frequencies() {
    let hertz = |k: f32, depth: f32| (G * k * (k * depth).tanh()).sqrt() / TAU;
    let (drum, tank) = (vessel(&cylinder(0.1, 0.3)), vessel(&cuboid(Vec3::new(0.5, 0.3, 0.2))));
    for fill in [0.05, 0.25, 0.5, 0.9] {
        assert_within(
            Modes::of(&drum, Mat3::IDENTITY, Vec3::Y, fill).frequencies(G)[0],
            hertz(1.8412 / 0.1, 0.3 * fill),
            0.01,
        );
        let modes = Modes::of(&tank, Mat3::from_diagonal(Vec3::new(2.0, 1.0, -1.0)), Vec3::Y, fill);
        assert_within(modes.frequencies(G)[0], hertz(PI / 1.0, 0.3 * fill), 0.02);
        assert_within(modes.frequencies(G)[1], hertz(PI / 0.2, 0.3 * fill), 0.02);
        assert!(modes.axis.x.abs() > 0.999);
    }
}

#[test]
fn a_nudge_rings_at_the_frequency_and_dies_at_the_damping() {
    let settings = SloshSettings { frequency: Some(2.0), damping: 0.05, ..WATER };
    let frames = carry(480.0, 5.0, settings, |t| along_x(0.05 * t.clamp(0.1, 0.2)));
    let tilts: Vec<f32> = frames[960..].iter().map(|slosh| slosh.normal().x).collect();
    let crests: Vec<usize> = (1..tilts.len() - 1)
        .filter(|&i| tilts[i] > tilts[i - 1] && tilts[i] >= tilts[i + 1])
        .collect();
    assert_within(480.0 * 4.0 / (crests[4] - crests[0]) as f32, 2.0, 0.01);
    assert_within((tilts[crests[0]] / tilts[crests[4]]).ln() / (4.0 * TAU), 0.05, 0.05);
}

#[test]
fn l4_the_peak_does_not_depend_on_the_frame_rate() {
    let jolt = |speed: f64| move |t: f64| along_x(speed * t.clamp(0.5, 1.0));
    let sway = |t: f64| along_x(0.03 * (1.0 - (9.0 * (t - 0.2).max(0.0)).cos()));
    let motions: [&dyn Fn(f64) -> Affine3A; 4] = [&jolt(0.1), &jolt(0.4), &jolt(2.0), &sway];
    for motion in motions {
        let peaks = [30.0, 60.0, 144.0, 240.0].map(|fps| peak(&carry(fps, 2.0, WATER, motion)));
        assert!(peaks[3] > 5.0);
        peaks.into_iter().for_each(|peak| assert_within(peak, peaks[3], 0.1));
    }
}

#[test]
fn l5_long_frames_are_stable() {
    let frames = carry(1.0 / 0.3, 20.0, WATER, |t| along_x(0.4 * (t.min(10.0) * 7.0).sin()));
    assert!(peak(&frames) < 80.0);
    assert!(tilt(frames.last().unwrap()) < 0.1);
}

#[test]
fn l6_spawning_far_away_and_jumping_do_nothing() {
    for jump_at in [0.01, 0.5] {
        assert_eq!(
            peak(&carry(60.0, 1.0, WATER, |t| along_x(if t < jump_at { 5000.0 } else { 5003.0 }))),
            0.0
        );
    }
}

#[test]
fn l7_turning_about_the_vertical_swirls_without_a_kick() {
    let frames = carry(60.0, 6.0, WATER, |t| Affine3A::from_rotation_y((3.0 * t) as f32));
    assert!(peak(&frames) < 0.01);
    assert_within(frames.last().unwrap().swirl(), 3.0, 0.01);
}

#[test]
fn l8_steady_travel_settles_level_even_a_kilometre_out() {
    for fps in [60.0, 240.0] {
        let frames = carry(fps, 7.0, WATER, |t| along_x(1000.0 + 1.7 * (t - 0.5).max(0.0)));
        assert!(peak(&frames[(5.0 * fps) as usize..]) < 1.0);
    }
}

#[test]
fn l10_steady_acceleration_tilts_by_its_arctangent_and_free_fall_is_calm() {
    for acceleration in [2.0, 9.81, 20.0] {
        let last = carry(60.0, 4.0, WATER, |t| along_x(0.5 * acceleration * t * t)).pop().unwrap();
        assert_within(tilt(&last), (acceleration as f32 / G).atan().to_degrees(), 0.03);
        assert!(last.normal().x > 0.0, "liquid piles up at the back");
    }
    let falling =
        carry(60.0, 3.0, WATER, |t| Affine3A::from_translation(GRAVITY * (0.5 * t * t) as f32));
    assert!(peak(&falling) < 1.0);
}

#[test]
fn each_gain_scales_its_own_cause_and_lean_holds_a_slope() {
    let nudge = |t: f64| along_x(0.05 * t.clamp(0.1, 0.3));
    let tip = |t: f64| Affine3A::from_rotation_z(2.0 * t.clamp(0.1, 0.3) as f32);
    let with = |move_gain, turn_gain| SloshSettings { move_gain, turn_gain, ..WATER };
    assert_within(
        peak(&carry(60.0, 1.0, with(2.0, 0.0), nudge)),
        2.0 * peak(&carry(60.0, 1.0, WATER, nudge)),
        0.02,
    );
    assert_within(
        peak(&carry(60.0, 1.0, with(0.0, 2.0), tip)),
        2.0 * peak(&carry(60.0, 1.0, WATER, tip)),
        0.02,
    );
    assert_eq!(
        peak(&carry(60.0, 1.0, with(0.0, 1.0), nudge))
            + peak(&carry(60.0, 1.0, with(1.0, 0.0), tip)),
        0.0
    );
    let leaning = carry(60.0, 5.0, SloshSettings { lean: 0.2, ..WATER }, |t| along_x(2.0 * t));
    assert_within(tilt(leaning.last().unwrap()), 0.4f32.atan().to_degrees(), 0.02);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn hard_shaking_agitates_and_then_dies_away(reach in 0.05..0.3f64, rate in 20.0..45f64, fps in 30.0..200f32) {
        let frames = carry(fps, 12.0, WATER, |t| along_x(reach * (rate * t.min(2.0)).sin()));
        prop_assert!(frames.iter().all(|slosh| slosh.normal().is_normalized()));
        prop_assert!(frames[(2.0 * fps) as usize].agitation() > 0.5);
        prop_assert!(frames.last().is_some_and(|last| last.agitation() < 0.01 && tilt(last) < 0.1));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_surface_does_the_same_alone_as_among_any_others(
        lanes in prop::array::uniform4((0.0..4f32, prop::sample::select(&[0.0f32, 0.004, 0.017, 0.2]), 0.0..2f32)),
    ) {
        let (mut alone, mut together) = ([(); 4].map(|()| Slosh::at_rest(GRAVITY)), [(); 4].map(|()| Slosh::at_rest(GRAVITY)));
        for frame in 0..40 {
            let drives = lanes.map(|(violence, dt, damping)| {
                let kick = Vec3::new(1.1, 2.3, 3.7).map(|rate| (rate * frame as f32).sin()) * violence.powi(4) * dt;
                let movement = Movement { kick, twist: kick, elapsed: dt, ..Movement::default() };
                Drive { movement, modes: BOTTLE, settings: SloshSettings { damping, ..WATER }, dt }
            });
            let swings = step_together(together.each_mut().map(Some), &drives.map(Some), GRAVITY);
            for lane in 0..4 {
                let swing = step_alone(&mut alone[lane], drives[lane]);
                prop_assert_eq!((swing.tilts, swing.excess), (swings[lane].tilts, swings[lane].excess));
                prop_assert_eq!((alone[lane].normal(), alone[lane].agitation()), (together[lane].normal(), together[lane].agitation()));
            }
        }
    }
}
