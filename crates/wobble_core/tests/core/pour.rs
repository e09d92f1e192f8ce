use std::f32::consts::PI;

use glam::{Mat3, Vec3};
use wobble_core::internal::pour::{Outflow, Substance, Weir};
use wobble_core::internal::vessel::Vessel;

use crate::assert_within;
use crate::shapes::*;

const G: f32 = 9.81;

fn weir(vessel: &Vessel, linear: Mat3, fill: f32) -> Weir<'_> {
    let surface = vessel.level(linear.transpose() * Vec3::Y, fill);
    let opening = &vessel.openings()[0];
    Weir {
        vessel,
        opening,
        is_vented: false,
        overflows: true,
        linear,
        up: Vec3::Y,
        surface,
        waves: None,
        fill,
        gravity: G,
    }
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

fn mixed(parts: &[(Vec3, f32)]) -> Vec3 {
    let dye =
        |&(color, volume): &(Vec3, f32)| (Substance { color, ..Substance::default() }, volume);
    Substance::mixture(parts.iter().map(dye)).color
}

#[test]
fn g6_dyes_mix_as_on_a_painter_s_wheel() {
    let (red, yellow, blue) = (Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Z);
    let green = mixed(&[(blue, 1.0), (yellow, 1.0)]);
    assert!(green.y > 2.0 * green.x.max(green.z), "{green}");
    let orange = mixed(&[(red, 1.0), (yellow, 1.0)]);
    assert!(orange.x > 0.9 && (0.1..0.4).contains(&orange.y) && orange.z < 0.01, "{orange}");
    let purple = mixed(&[(red, 1.0), (blue, 1.0)]);
    assert!(purple.x.min(purple.z) > 0.15 && purple.y < 0.01, "{purple}");
    // Half as much of a grey dye lets the square root through.
    let paler = mixed(&[(Vec3::splat(0.25), 1.0), (Vec3::ONE, 1.0)]);
    assert!(paler.abs_diff_eq(Vec3::splat(0.5), 1e-5));
}

proptest::proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn a_trace_of_one_dye_hardly_changes_another(own in [0.0..=1f32, 0.0..=1f32, 0.0..=1f32], other in [0.0..=1f32, 0.0..=1f32, 0.0..=1f32]) {
        let color = mixed(&[(own.into(), 1.0), (other.into(), 1e-4)]);
        proptest::prop_assert!(color.abs_diff_eq(own.into(), 2e-3), "{color}");
    }
}
