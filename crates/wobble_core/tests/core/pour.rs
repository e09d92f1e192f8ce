use std::f32::consts::PI;

use glam::{Mat3, Vec3};
use wobble_core::internal::pour::{Contents, Outflow, Substance, Weir};
use wobble_core::internal::vessel::Vessel;

use crate::assert_within;
use crate::shapes::*;

const G: f32 = 9.81;

fn weir(vessel: &Vessel, linear: Mat3, fill: f32) -> Weir<'_> {
    let surface = vessel.level(linear.transpose() * Vec3::Y, fill);
    Weir { vessel, linear, up: Vec3::Y, surface, waves: None, fill, gravity: G }
}

fn outflow(vessel: &Vessel, turn: Mat3, fill: f32) -> Option<Outflow> {
    weir(vessel, turn, fill).outflow()
}

#[test]
fn a_straight_lip_spills_at_the_rate_of_a_weir() {
    let mut tray = cuboid(Vec3::new(0.2, 0.2, 0.3));
    tray.triangles.drain(2..4);
    let tray = vessel(&tray);
    // On its side, the open top is a vertical notch 0.3 wide, with 4 cm of head.
    let flow = outflow(&tray, Mat3::from_rotation_z(PI / 2.0), 0.2).unwrap();
    assert_within(flow.rate, 0.62 * 2.0 / 3.0 * 0.3 * (2.0 * G).sqrt() * 0.04f32.powf(1.5), 0.03);
    assert!(flow.glug.is_none() && flow.velocity.x < 0.0);
}

#[test]
fn a_flooded_neck_glugs() {
    let flow = outflow(&vessel(&bottle()), Mat3::from_rotation_z(PI), 0.7).unwrap();
    assert_within(flow.rate, PI / 12.0 * G.sqrt() * 0.026f32.powf(2.5), 0.02);
    assert!(flow.glug.is_some() && flow.kept == 0.0);
}

#[test]
fn a_tipped_cup_keeps_what_geometry_says_and_an_upright_one_keeps_all() {
    let cup = vessel(&cup());
    let kept = outflow(&cup, Mat3::from_rotation_z(0.7), 0.9).unwrap().kept;
    assert_within(kept, 1.0 - 0.04 * 0.7f32.tan() / 0.09, 0.005);
    assert!(outflow(&cup, Mat3::from_rotation_z(0.7), kept - 0.01).is_none());
    assert!(outflow(&cup, Mat3::IDENTITY, 1.0).is_none());
    assert!(outflow(&cup, Mat3::from_rotation_z(PI), 0.0).is_none());
}

#[test]
fn contents_pour_from_the_top_and_mix_by_volume() {
    let of = |color| Substance { color, ..Substance::default() };
    let mut layered =
        Contents::new([(of(Vec3::X), 1.0), (of(Vec3::ONE), 0.0), (of(Vec3::Z), 1.0)], 0.5);
    assert_eq!(layered.layers().len(), 2);
    let (mixture, amount) = layered.take(0.375);
    assert!(mixture.color.abs_diff_eq(Vec3::new(1.0, 0.0, 2.0) / 3.0, 1e-6));
    assert_eq!((amount, layered.fill(), layered.top().color), (0.375, 0.125, Vec3::X));
    layered.add(of(Vec3::Y), 0.375);
    assert!(layered.top().color.abs_diff_eq(Vec3::new(0.25, 0.75, 0.0), 1e-6));
}
