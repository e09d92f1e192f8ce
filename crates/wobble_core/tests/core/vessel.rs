use std::sync::LazyLock;

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3};
use proptest::prelude::*;
use wobble_core::internal::Plane;
use wobble_core::internal::mesh::{TriMesh, refine};
use wobble_core::internal::vessel::{Vessel, VesselError, VesselHints};

use crate::shapes::*;
use crate::{assert_within, seeded};

fn capacity(mesh: &TriMesh) -> f32 {
    vessel(mesh).capacity()
}

fn with_hints(mesh: &TriMesh, is_liquid: bool, wall: Option<f32>) -> Result<Vessel, VesselError> {
    Vessel::new(mesh, &TriMesh::default(), VesselHints { is_liquid, wall })
}

#[test]
fn a_closed_skin_holds_its_volume_less_its_wall() {
    let tank = cuboid(Vec3::new(0.4, 0.2, 0.3));
    assert_within(capacity(&tank), 0.024, 1e-4);
    assert!(!vessel(&tank).is_open());
    assert_within(
        with_hints(&tank, false, Some(0.01)).unwrap().solid().volume,
        0.38 * 0.18 * 0.28,
        1e-3,
    );
}

#[test]
fn cups_hold_what_their_inner_wall_does_and_are_open() {
    let thin = turned(&[[0.0, 0.01], [0.04, 0.01], [0.04, 0.1]]);
    for cup in [cup(), thin] {
        let found = vessel(&cup);
        assert_within(found.solid().volume, disc(0.04) * 0.09, 2e-3);
        assert!(found.is_open());
        assert!(found.openings()[0].center.abs_diff_eq(Vec3::Y * 0.1, 3e-4));
    }
}

#[test]
fn a_cup_fills_only_to_the_lowest_point_of_its_lip() {
    let mut notched = cup();
    notched.positions.iter_mut().filter(|p| p.y > 0.09 && p.x > 0.035).for_each(|p| p.y = 0.07);
    assert_within(capacity(&notched), disc(0.04) * 0.06, 5e-3);
}

#[test]
fn a_cup_that_is_modelled_on_its_side_is_found() {
    let found = vessel(&cup().transformed(Affine3A::from_rotation_x(90f32.to_radians())));
    assert_within(found.solid().volume, disc(0.04) * 0.09, 2e-3);
    assert!(found.openings()[0].plane.normal.abs_diff_eq(Vec3::Z, 1e-5));
}

#[test]
fn flipped_doubled_and_seamed_faces_change_nothing() {
    for (clean, expected) in [(cup(), disc(0.04) * 0.09), (cylinder(0.05, 0.2), disc(0.05) * 0.2)] {
        let mut flipped = clean.clone();
        flipped.triangles.iter_mut().step_by(3).for_each(|triangle| triangle.reverse());
        assert_within(capacity(&flipped), expected, 3e-3);
        assert_within(capacity(&joined(clean.clone(), &flipped)), expected, 3e-3);
    }
    let base = turned(&[[0.0, 0.0], [0.05, 0.0], [0.05, 0.099]]);
    let lid = turned(&[[0.05, 0.101], [0.05, 0.2], [0.0, 0.2]]);
    assert_within(capacity(&joined(base, &lid)), disc(0.05) * 0.2, 0.015);
}

#[test]
fn shells_that_pass_through_each_other_are_one_cavity() {
    let cross = joined(cuboid(Vec3::new(0.3, 0.1, 0.1)), &cuboid(Vec3::new(0.12, 0.3, 0.12)));
    assert_within(capacity(&cross), 0.12 * 0.3 * 0.12 + 0.18 * 0.1 * 0.1, 0.03);
    let tube_with_floor =
        joined(turned(&[[0.04, 0.0], [0.04, 0.1]]), &turned(&[[0.0, 0.03], [0.042, 0.03]]));
    assert_within(capacity(&tube_with_floor), disc(0.04) * 0.07, 0.03);
}

#[test]
fn a_heavy_bottle_s_chamber_is_its_cavity() {
    let heavy = joined(cylinder(0.05, 0.2), &shifted(&cylinder(0.032, 0.15), Vec3::Y * 0.03));
    assert_within(capacity(&heavy), disc(0.032) * 0.15, 2e-3);
}

#[test]
fn crossing_shells_are_drawn_as_one_surface_that_keeps_its_wall_from_them() {
    let sleeve = shifted(&cylinder(0.056, 0.06), Vec3::Y * 0.03);
    let found = with_hints(&joined(cylinder(0.05, 0.2), &sleeve), false, Some(0.003)).unwrap();
    let expected = disc(0.047) * 0.194 + (disc(0.053) - disc(0.047)) * 0.054;
    assert_within(found.solid().volume, expected, 0.03);
    assert_within(found.walls().solid().volume, expected, 0.04);
    for point in &found.walls().positions {
        let radius = if (0.03..0.09).contains(&point.y) { 0.056 } else { 0.05 };
        assert!(point.with_y(0.0).length() < radius - 0.001, "{point}");
    }
}

#[test]
fn a_cork_closes_a_flask_whether_or_not_it_is_in_the_part() {
    let profile = [[0.0, 0.0], [0.06, 0.0], [0.06, 0.1], [0.015, 0.13], [0.015, 0.18]];
    let inner = [[0.012, 0.18], [0.012, 0.128], [0.057, 0.098], [0.057, 0.004], [0.0, 0.004]];
    let flask = turned(&[profile, inner].concat());
    let cork = shifted(&cylinder(0.0125, 0.03), Vec3::Y * 0.165);
    assert!(vessel(&flask).is_open());
    assert!(!Vessel::new(&flask, &cork, VesselHints::default()).unwrap().is_open());
    let corked = vessel(&joined(flask.clone(), &cork));
    assert!(!corked.is_open());
    assert_within(corked.solid().volume, capacity(&flask), 0.02);
}

#[test]
fn a_modelled_liquid_is_used_as_it_is_even_without_a_top() {
    let topless = turned(&[[0.0, 0.0], [0.04, 0.0], [0.04, 0.05]]);
    let found = with_hints(&topless, true, None).unwrap();
    assert_within(found.solid().volume, disc(0.04) * 0.05, 1e-3);
    assert!(!found.is_open());
    assert_within(found.shell(0.01).solid().volume, disc(0.05) * 0.07, 0.03);
}

#[test]
fn what_holds_nothing_says_why() {
    let why = |mesh: &TriMesh| with_hints(mesh, false, None).unwrap_err();
    assert_eq!(why(&TriMesh::default()), VesselError::NoSurface);
    assert_eq!(
        why(&TriMesh { positions: vec![Vec3::NAN; 3], triangles: vec![[0, 1, 2]] }),
        VesselError::NoSurface
    );
    assert_eq!(why(&sheet(Vec2::ZERO, Vec2::ONE)), VesselError::Flat);
    assert_eq!(why(&turned(&[[0.04, 0.0], [0.04, 0.1]])), VesselError::Leaks);
    assert_eq!(with_hints(&bottle(), false, Some(0.05)).unwrap_err(), VesselError::WallTooThick);
}

#[test]
fn a_dense_vessel_keeps_under_a_megabyte() {
    let dense = refine(&cup(), 0.0016).apply(&cup());
    let found = vessel(&dense);
    assert!(dense.triangles.len() > 100_000);
    assert_within(found.solid().volume, disc(0.04) * 0.09, 2e-3);
    assert!(found.bytes() < 1_000_000, "{} bytes", found.bytes());
}

#[test]
fn the_centre_of_a_half_full_sphere_is_three_eighths_down() {
    let ball = vessel(&sphere(1.0));
    assert!(ball.center_of_mass(ball.level(Vec3::X, 0.5)).abs_diff_eq(Vec3::X * -0.375, 5e-3));
}

#[test]
fn the_mesh_of_the_liquid_has_the_liquid_s_volume() {
    let bottle = vessel(&bottle());
    let tilted = Vec3::new(0.6, 0.8, 0.0);
    for (normal, fill) in [(Vec3::Y, 0.6), (tilted, 0.4), (Vec3::NEG_Y, 0.3), (Vec3::X, 0.6)] {
        let volume = bottle.liquid_mesh(normal, fill).solid().volume;
        assert_within(volume, bottle.solid().volume * fill, 0.06);
    }
}

static SKINS: LazyLock<Vec<(TriMesh, Vessel)>> = LazyLock::new(|| {
    let jar =
        turned(&[[0.0, 0.0], [0.06, 0.0], [0.06, 0.1], [0.012, 0.1], [0.012, 0.16], [0.0, 0.16]]);
    let cone = turned(&[[0.0, 0.0], [0.1, 0.2], [0.0, 0.2]]);
    let askew = Affine3A::from_rotation_translation(
        Quat::from_scaled_axis(Vec3::new(0.4, 0.7, 0.2)),
        Vec3::splat(3.0),
    );
    let tank = cuboid(Vec3::new(0.5, 0.1, 0.2));
    let decanter = |radius: f32, belly: f32, height: f32| {
        let neck = radius / 8.0;
        turned(&[
            [0.0, 0.0],
            [radius, 0.0],
            [radius, belly],
            [neck, belly],
            [neck, height],
            [0.0, height],
        ])
    };
    let (flat, flatter) = (decanter(0.1, 0.04, 0.25), decanter(0.12, 0.02, 0.3));
    let meshes =
        [flat, flatter, bottle(), jar, cone, cylinder(0.004, 0.2), tank.transformed(askew), tank];
    meshes.into_iter().map(|mesh| (mesh.clone(), vessel(&mesh))).collect()
});

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn l1_l2_l32_the_level_keeps_the_volume_at_any_tilt_scale_and_mirror(
        shape in 0..8usize,
        turn in prop_oneof![rotations(), rotations().prop_map(|turn| Quat::IDENTITY.slerp(turn, 0.02))],
        scale in (0.3..3f32, 0.3..3f32, prop_oneof![0.3..3f32, -3.0..-0.3f32]),
        fill in prop_oneof![0.0..=1f32, 0.0..0.05f32, 0.9..=1f32],
    ) {
        let (mesh, vessel) = &SKINS[shape];
        let linear = Mat3::from_quat(turn) * Mat3::from_diagonal(scale.into());
        let level = vessel.level(linear.transpose() * Vec3::Y, fill);
        let in_world = mesh.transformed(Affine3A::from_mat3(linear));
        let below = |offset| volume_below(&in_world, Plane { normal: Vec3::Y, offset });
        let error = below(level.offset) / below(in_world.bounds().max.y + 1.0) - f64::from(fill);
        prop_assert!(error.abs() < 0.0025, "off by {error}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_heap_of_triangles_gives_an_error_or_finite_levels(
        corners in prop::collection::vec(prop::array::uniform3(prop_oneof![20 => -1.0..1f32, 4 => Just(0.0), 1 => Just(f32::NAN)]), 3..14),
        triangles in prop::collection::vec(prop::array::uniform3(0..64u32), 0..60),
        is_liquid: bool,
    ) {
        let triangles = triangles.iter().map(|triangle| triangle.map(|index| index % corners.len() as u32)).collect();
        let heap = TriMesh { positions: corners.into_iter().map(Vec3::from).collect(), triangles };
        if let Ok(found) = with_hints(&heap, is_liquid, None) {
            prop_assert!(found.solid().volume > 0.0);
            prop_assert!(found.level(Vec3::ONE, 0.4).offset.is_finite());
            prop_assert!(found.section(Vec3::ONE, 0.4).covariance.is_finite());
        }
    }
}

#[test]
fn the_public_vessel_names_an_index_that_is_out_of_range() {
    let error = wobble_core::Vessel::new(&[[0.0; 3]; 3], &[[1, 2, 3]]).unwrap_err();
    assert!(error.to_string().contains("count indices from 0"));
}
