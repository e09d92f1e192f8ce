//! Twist, against its formula.

use std::f32::consts::TAU;

use proptest::prelude::*;
use wobble_runtime::deformers::Twist;
use wobble_runtime::glam::{Affine3A, Quat, Vec3};
use wobble_runtime::{Mask, Meshes, World};

use crate::rig::*;

#[test]
fn a_quarter_turn_is_right_handed_about_the_middle_of_its_own_part() {
    let mut world = World::new();
    let prop = world.add(0);
    world.set(prop, &Twist::default().on_part("blade")).unwrap();
    let mut blade = part(&sheet([2.0, 1.0], [3.0, 5.0], 0.0));
    blade.names = vec!["blade".into()];
    let prepared = world.recipe(prop, 1.0).unwrap().prepare(&[blade, part(&cube())]).unwrap();
    world.set_shape(prop, &prepared.shape).unwrap();
    let Meshes::Deformed(parts) = prepared.meshes else { panic!("it is not deformed") };
    let points = world
        .deformation(prop, None)
        .unwrap()
        .points(&parts[0].as_ref().unwrap().skin, &Affine3A::IDENTITY);
    let corners = [[2.0, 1.0, 0.0], [3.0, 1.0, 0.0], [2.5, 5.0, -0.5], [2.5, 5.0, 0.5]];
    assert!(
        corners
            .iter()
            .zip(points)
            .all(|(&corner, point)| point.position.abs_diff_eq(corner.into(), 1e-5))
    );
    assert!(parts[1].is_none());
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn points_and_normals_follow_the_formula_at_any_pose(
        angle in -400.0..400f32,
        axis in [-1.0..1f32, 0.1..1f32, -1.0..1f32],
        frequency in prop_oneof![Just(0.0), -2.0..2f32],
        time in 0.0..3f32,
        scale in prop_oneof![0.5..2f32, -2.0..-0.5f32],
    ) {
        let (axis, model) = (Vec3::from(axis), sheet([1.0, 0.0], [2.0, 1.5], 0.3));
        let mask = Mask::gradient(Vec3::ZERO, Vec3::X * 2.0);
        let twist = Twist::default().with_angle(angle).with_axis(axis).with_frequency(frequency).with_mask(mask);
        let mut rig = Rig::new(&model, &twist, Vec3::ZERO);
        rig.place(Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_x(1.0), Vec3::ONE));
        rig.world.step(time.into());

        let (axis, middle) = (axis.normalize(), Vec3::new(1.5, 0.75, 0.3));
        let half = 0.5 * axis.x.abs() + 0.75 * axis.y;
        let twisted = |rest: Vec3| {
            let s = 0.5 + 0.5 * (rest - middle).dot(axis) / half;
            let turn = angle.to_radians() * (rest.x / 2.0) * s * (TAU * frequency * time).cos();
            middle + Quat::from_axis_angle(axis, turn) * (rest - middle)
        };
        for (&rest, point) in rig.mesh.positions.iter().zip(rig.points()) {
            let [du, dv] = [Vec3::X, Vec3::Y].map(|step| twisted(rest + step * 2e-3) - twisted(rest - step * 2e-3));
            prop_assert!(point.position.abs_diff_eq(rig.pose.transform_point3(twisted(rest)), 1e-4));
            prop_assert!(point.normal().angle_between(rig.pose.transform_vector3(du.cross(dv).normalize())).to_degrees() < 3.0);
        }
    }
}
