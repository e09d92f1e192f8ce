use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};
use wobble_core::internal::mesh::{TriMesh, revolve};
use wobble_core::internal::vessel::{Opening, Origin, Vessel};

use crate::assert_within;
use crate::shapes::*;

/// A pipe along a path in the XY plane, which is shut where its radius is 0.
fn pipe(path: &[[f32; 3]]) -> TriMesh {
    let rows = Vec::from_iter((0..path.len()).map(|row| glam::Vec2::new(1.0, row as f32)));
    let mut mesh = revolve(&rows, 16);
    let middle = |row: usize| Vec3::new(path[row][0], path[row][1], 0.0);
    for point in &mut mesh.positions {
        let row = point.y as usize;
        let along = (middle((row + 1).min(path.len() - 1)) - middle(row.max(1) - 1)).normalize();
        *point = middle(row) + (along.cross(Vec3::Z) * point.x + Vec3::Z * point.z) * path[row][2];
    }
    mesh
}

fn arc(center: [f32; 2], radius: f32, turns: [f32; 2], bore: f32) -> Vec<[f32; 3]> {
    let angles = (0..=16).map(|step| PI * (turns[0] + (turns[1] - turns[0]) * step as f32 / 16.0));
    angles.map(|it| [center[0] + radius * it.cos(), center[1] + radius * it.sin(), bore]).collect()
}

fn of(vessel: &Vessel, origin: Origin) -> Vec<&Opening> {
    vessel.openings().iter().filter(|opening| opening.origin == origin).collect()
}

#[test]
fn l26_a_shallow_tray_and_a_jug_with_a_recess_are_open_but_a_barrel_s_sunken_lid_is_not() {
    let tray = vessel(&turned(&[
        [0.0, 0.0],
        [0.154, 0.0],
        [0.154, 0.012],
        [0.15, 0.012],
        [0.15, 0.004],
        [0.0, 0.004],
    ]));
    assert!(tray.is_open());
    assert_within(tray.capacity(), disc(0.15) * 0.008, 0.01);
    let recessed = |depth: f32| {
        vessel(&turned(&[
            [0.0, 0.0],
            [0.04, 0.0],
            [0.04, 0.14],
            [0.02, 0.14],
            [0.02, 0.14 - depth],
            [0.0, 0.14 - depth],
        ]))
    };
    let (jug, barrel) = (recessed(0.025), recessed(0.005));
    assert!(jug.is_open() && !barrel.is_open());
    assert_within(jug.capacity(), disc(0.04) * 0.14, 0.01);
}

#[test]
fn l26_a_ladle_s_mouth_is_its_slanted_rim() {
    let slant = Affine3A::from_quat(Quat::from_rotation_z(0.25));
    let handle = pipe(&[[0.043, 0.09, 0.003], [0.043, 0.3, 0.003]]);
    let ladle = vessel(&joined(cup(), &handle).transformed(slant));
    let [mouth] = ladle.openings() else { panic!("{}", ladle.openings().len()) };
    assert!(ladle.is_open() && mouth.plane.normal.dot(slant.transform_vector3(Vec3::Y)) > 0.998);
    assert_within(ladle.capacity(), disc(0.04) * (0.09 - 0.04 * 0.25f32.tan()), 0.01);
    assert_within(ladle.solid().volume, disc(0.04) * 0.09, 0.04);
}

#[test]
fn l27_both_arms_of_a_tube_are_open_and_it_holds_up_to_the_shorter() {
    let path = [
        vec![[-0.05, 0.25, 0.015]],
        arc([0.0, 0.07], 0.05, [1.0, 2.0], 0.015),
        vec![[0.05, 0.2, 0.015]],
    ];
    let tube = vessel(&pipe(&path.concat()));
    let mut heights = Vec::from_iter(of(&tube, Origin::Gap).iter().map(|it| it.center.y));
    heights.sort_by(f32::total_cmp);
    assert!(
        heights.len() == 2 && (heights[0] - 0.2).abs() < 1e-3 && (heights[1] - 0.25).abs() < 1e-3,
        "{heights:?}"
    );
    assert!((tube.level(Vec3::Y, 1.0).offset - 0.2).abs() < 2e-3);
    assert_within(tube.solid().volume - tube.capacity(), 0.9745 * PI * 0.015 * 0.015 * 0.05, 0.05);
}

#[test]
fn l28_a_solid_pot_has_a_spout_and_holds_nothing_in_its_fittings() {
    let body = cylinder(0.07, 0.11);
    let spout = pipe(&[[0.06, 0.04, 0.012], [0.12, 0.1, 0.008], [0.1201, 0.1001, 0.0]]);
    let knob = shifted(&cylinder(0.012, 0.025), Vec3::Y * 0.105);
    for handle in
        [arc([-0.065, 0.055], 0.04, [0.5, 1.5], 0.007), arc([0.0, 0.1], 0.055, [0.0, 1.0], 0.005)]
    {
        for turn in [0.0, 0.7, 2.0].map(Affine3A::from_rotation_y) {
            let pot = vessel(
                &TriMesh::joined([body.clone(), spout.clone(), knob.clone(), pipe(&handle)])
                    .transformed(turn),
            );
            assert_within(pot.capacity(), disc(0.07) * 0.11, 2e-3);
            let [tip] = of(&pot, Origin::Spout)[..] else { panic!("no spout") };
            assert!(
                !pot.is_open()
                    && tip.center.distance(turn.transform_point3(Vec3::new(0.12, 0.1, 0.0)))
                        < 0.008,
                "{}",
                tip.center
            );
        }
    }
    let pan = joined(body, &pipe(&[[0.06, 0.09, 0.008], [0.2, 0.1, 0.008], [0.2001, 0.1, 0.0]]));
    for plain in [pan, bottle(), cuboid(Vec3::ONE)] {
        assert!(of(&vessel(&plain), Origin::Spout).is_empty());
    }
}

#[test]
fn l29_a_missing_face_is_patched_and_a_hole_in_the_side_is_an_opening() {
    let rows = Vec::from_iter((0..=10).map(|row| [0.04, 0.02 * row as f32]));
    let whole = turned(&[&[[0.0, 0.0]], &rows[..], &[[0.0, 0.2]]].concat());
    for missing in (0..whole.triangles.len()).step_by(131) {
        let mut mesh = whole.clone();
        mesh.triangles.remove(missing);
        let found = vessel(&mesh);
        assert_within(found.capacity(), disc(0.04) * 0.2, 2e-3);
        assert!(!found.is_open());
    }
    let hole = Vec3::new(0.04, 0.14, 0.0);
    let is_kept =
        |&triangle: &[u32; 3]| whole.corners(triangle).iter().all(|at| at.distance(hole) > 0.009);
    let found = vessel(&TriMesh {
        triangles: whole.triangles.iter().copied().filter(is_kept).collect(),
        ..whole.clone()
    });
    let [gap] = of(&found, Origin::Gap)[..] else { panic!("no hole") };
    assert!(gap.center.distance(hole) < 0.005 && gap.plane.normal.x > 0.95);
    assert_within(found.capacity(), disc(0.04) * 0.12, 0.01);
}

#[test]
fn l31_a_funnel_is_open_at_both_ends() {
    let funnel = vessel(&turned(&[[0.006, 0.0], [0.006, 0.03], [0.05, 0.09]]));
    let ways = Vec::from_iter(of(&funnel, Origin::Gap).iter().map(|it| it.plane.normal.y));
    assert_eq!(ways, [1.0, -1.0]);
    let cone = 0.06 / 3.0 * (disc(0.05) + disc(0.006) + (disc(0.05) * disc(0.006)).sqrt());
    assert_within(funnel.capacity(), cone + disc(0.006) * 0.03, 0.01);
}

#[test]
fn a_domed_lid_shuts_a_pot_and_holds_none_of_its_liquid() {
    let lid = turned(&[[0.0, 0.125], [0.039, 0.095], [0.046, 0.098], [0.0, 0.13]]);
    let pot = vessel(&joined(cup(), &lid));
    assert_eq!((pot.is_open(), of(&pot, Origin::Stopped).len()), (false, 1));
    assert_within(pot.capacity(), disc(0.04) * 0.09, 5e-3);
}
