//! The fields of a vessel's walls, against the shapes' own formulas.

use glam::{Affine3A, Quat, Vec3, Vec4Swizzles};
use proptest::prelude::*;
use wobble_core::internal::mesh::TriMesh;
use wobble_core::internal::vessel::{Glass, Vessel, WallFields};

use crate::seeded;
use crate::shapes::*;

/// 5 cm in radius and 12 cm tall, round a cavity of 4 cm that starts 2 cm up.
fn tumbler() -> TriMesh {
    turned(&[[0.0, 0.0], [0.05, 0.0], [0.05, 0.12], [0.04, 0.12], [0.04, 0.02], [0.0, 0.02]])
}

fn fields_of(mesh: &TriMesh) -> WallFields {
    WallFields::new(&Glass::creased(mesh), Some(&vessel(mesh)))
}

/// Checks the outer and the inner wall's distance at a point of the model, and the normal of the nearer.
#[track_caller]
fn assert_walls(
    fields: &WallFields,
    point: Vec3,
    distances: [f32; 2],
    normal: Vec3,
    tolerance: f32,
) {
    let (at, to_model) = (fields.from_model.transform_point3(point), fields.from_model.inverse());
    let found = [fields.outer_at(at), fields.inner_at(at).unwrap()];
    for (wall, distance) in found.iter().zip(distances) {
        let metres = wall.w * to_model.matrix3.x_axis.length();
        assert!(
            (metres - distance).abs() < tolerance + 0.03 * distance.abs(),
            "{metres} for {distance} at {point}"
        );
    }
    let nearer = found[usize::from(distances[1].abs() < distances[0].abs())];
    let found = to_model.transform_vector3(nearer.xyz()).normalize();
    assert!(found.angle_between(normal) < 0.02, "{found} for {normal} at {point}");
}

#[test]
fn a_tumbler_s_base_rim_and_mouth_are_where_they_were_made() {
    let fields = fields_of(&tumbler());
    assert!(fields.is_turned && fields.dims.z == 1);
    assert_walls(&fields, Vec3::new(0.01, 0.0, 0.0), [0.0, 0.02], Vec3::NEG_Y, 1e-4);
    assert_walls(&fields, Vec3::new(0.0, 0.02, 0.01), [-0.02, 0.0], Vec3::NEG_Y, 1e-4);
    assert_walls(&fields, Vec3::new(0.045, 0.12, 0.0), [0.0, 0.005], Vec3::Y, 2e-4);
    // The outer wall closes the mouth, and the cavity runs on through it.
    assert_walls(&fields, Vec3::new(0.02, 0.12, 0.0), [0.0, -0.02], Vec3::Y, 2e-4);
    crate::assert_within(fields.thickness / fields.from_model.matrix3.x_axis.length(), 0.01, 0.03);
}

#[test]
fn the_inside_of_a_long_narrow_neck_faces_outward_up_to_its_rim() {
    let outer = [[0.0, 0.0], [0.036, 0.0], [0.036, 0.11], [0.014, 0.148], [0.013, 0.195]];
    let inner = [[0.0095, 0.195], [0.0105, 0.146], [0.032, 0.109], [0.032, 0.008], [0.0, 0.008]];
    let fields = fields_of(&turned(&[outer, inner].concat()));
    for millimetres in 160..195 {
        let at =
            fields.from_model.transform_point3(Vec3::new(0.01, millimetres as f32 * 1e-3, 0.0));
        let normal = fields.inner_at(at).unwrap().xyz();
        assert!(normal.dot(at.with_y(0.0).normalize()) > 0.95, "{normal} at {millimetres} mm");
    }
}

#[test]
fn a_square_bottle_has_flat_walls_and_a_handle_s_buried_end_is_no_surface() {
    let bottle = cuboid(Vec3::new(0.1, 0.2, 0.1));
    let (vessel, middle) = (
        Vessel::new(&bottle, &TriMesh::default(), Default::default()).unwrap(),
        bottle.bounds().center(),
    );
    let peg = cuboid(Vec3::new(0.06, 0.03, 0.03));
    let peg = shifted(&peg, middle - peg.bounds().center() + Vec3::X * 0.06);
    let fields = WallFields::new(&Glass::creased(&joined(bottle, &peg)), Some(&vessel));
    assert!(!fields.is_turned);
    assert_walls(
        &fields,
        middle + Vec3::new(0.02, 0.05, 0.05),
        [0.0, vessel.wall()],
        Vec3::Z,
        1e-4,
    );
    let outer = |point: Vec3| fields.outer_at(fields.from_model.transform_point3(middle + point)).w;
    assert!(outer(Vec3::X * 0.09).abs() < 0.05 && outer(Vec3::X * 0.03) < -5.0);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_walls_follow_any_size_place_axis_and_winding(
        size in -2.0f32..2.0,
        offset in prop::array::uniform3(-1.0f32..1.0),
        quarters in 0..2u8,
        is_flipped: bool,
        (around, height) in (0.0f32..6.3, 0.04f32..0.1),
    ) {
        let size = 10f32.powf(size);
        let turn = Quat::from_rotation_x(f32::from(quarters) * std::f32::consts::FRAC_PI_2);
        let pose = Affine3A::from_scale_rotation_translation(Vec3::splat(size), turn, Vec3::from(offset) * size);
        let mut mesh = tumbler().transformed(pose);
        mesh.triangles.iter_mut().filter(|_| is_flipped).for_each(|triangle| triangle.reverse());
        let (fields, outward) = (fields_of(&mesh), Quat::from_rotation_y(around) * Vec3::X);
        for (radius, distances) in [(0.05, [0.0, 0.01]), (0.04, [-0.01, 0.0])] {
            let point = pose.transform_point3(outward * radius + Vec3::Y * height);
            assert_walls(&fields, point, distances.map(|it| it * size), turn * outward, 2e-4 * size);
        }
    }
}
