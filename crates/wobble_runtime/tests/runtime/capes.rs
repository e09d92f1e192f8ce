//! Cloth and flesh that a skeleton moves.

use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::deformers::{Flag, Jelly};
use wobble_runtime::glam::{Affine3A, Vec3};
use wobble_runtime::{Effect, Mask, Part};

use crate::rig::*;

const HIP: Vec3 = Vec3::new(0.0, 0.85, 0.0);

/// A trunk and a cape on the joint "chest", and one wide leg on "leg". It faces +Z.
fn figure(effect: &impl Effect) -> Rig {
    let pieces = [
        (rod([0.0, 0.85, 0.0], [0.0, 1.5, 0.0], 0.18), 0),
        (sheet([-0.3, 0.3], [0.3, 1.45], -0.2), 0),
        (rod([0.0; 3], [0.0, 0.8, 0.0], 0.12), 1),
    ];
    let mut model: Part = part(&TriMesh::joined(pieces.iter().map(|it| it.0.clone())));
    let skin = pieces.iter().flat_map(|(mesh, joint)| {
        vec![[(*joint, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]; mesh.positions.len()]
    });
    (model.skin, model.joint_names) = (skin.collect(), vec!["chest".into(), "leg".into()]);
    Rig::of_part(model, Vec3::ZERO, |world, prop| world.set(prop, effect).unwrap())
}

fn kick(angle: f32) -> Affine3A {
    Affine3A::from_translation(HIP)
        * Affine3A::from_rotation_x(angle)
        * Affine3A::from_translation(-HIP)
}

/// A frame with only the leg moved.
fn step(rig: &mut Rig, leg: Affine3A) {
    rig.world
        .pose_bones(|_, bone| Some(if bone.joint == Some(1) { leg } else { Affine3A::IDENTITY }));
    rig.world.step(1.0 / 60.0);
}

fn cape(rig: &Rig) -> Vec<Vec3> {
    let moves = rig.moves().into_iter().filter(|it| it.0.z == -0.2);
    moves.map(|(rest, moved)| rest + rig.pose.inverse().transform_vector3(moved)).collect()
}

fn middle(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f32
}

#[test]
fn d14_a_cape_trails_swings_on_a_turn_settles_and_stays_outside_the_body() {
    let (mut rig, mut place, mut heading) = (figure(&Flag::default()), Vec3::ZERO, 0.0);
    let mut middles = Vec::new();
    for frame in 0..540 {
        let time = frame as f32 / 60.0;
        let speed = 4.0 * (2.0 * time).min(1.0).min((3.2 - time) * 5.0).max(0.0);
        heading += if (2.0..3.0).contains(&time) { 0.04 } else { 0.0 };
        place += Affine3A::from_rotation_y(heading).transform_vector3(Vec3::Z) * speed / 60.0;
        rig.place(Affine3A::from_translation(place) * Affine3A::from_rotation_y(heading));
        let leg = kick(0.22 * speed * (9.0 * time).sin());
        step(&mut rig, leg);
        let is_in = |at: Vec3, radius: f32, heights: [f32; 2]| {
            at.x.hypot(at.z) < radius - 0.01
                && (heights[0] + 0.01..heights[1] - 0.01).contains(&at.y)
        };
        let (cape, to_leg) = (cape(&rig), leg.inverse());
        assert!(
            !cape.iter().any(|&at| is_in(at, 0.18, [0.85, 1.5])
                || is_in(to_leg.transform_point3(at), 0.12, [0.0, 0.8])),
            "at {time} s"
        );
        middles.push(middle(&cape));
    }
    assert!(middles[115].z < -0.5 && middles[115].x.abs() < 0.04, "{}", middles[115]);
    assert!(middles[170].x < -0.05, "{}", middles[170]);
    assert!(
        middles[539].distance(Vec3::new(0.0, 0.875, -0.2)) < 0.06
            && middles[539].distance(middles[530]) < 0.004,
        "{}",
        middles[539]
    );
}

#[test]
fn a_bone_carries_cloth_that_is_not_skinned_to_it() {
    let mut rig = figure(&Flag::default().with_bone("leg"));
    (0..240).for_each(|frame| {
        step(&mut rig, Affine3A::from_translation(Vec3::X * (frame as f32 / 60.0).min(1.0)))
    });
    assert!(middle(&cape(&rig)).distance(Vec3::new(1.0, 0.875, -0.2)) < 0.1);
}

#[test]
fn masked_flesh_jiggles_from_its_own_bone() {
    let mut rig = figure(
        &Jelly::default().with_mask(Mask::joint("leg").or(Mask::sphere(Vec3::Y * 1.3, 0.25))),
    );
    (0..40).for_each(|frame| {
        step(
            &mut rig,
            Affine3A::from_translation(Vec3::X * 0.03 * (frame.min(34) - 5).max(0) as f32),
        )
    });
    let leg = rig.moves().into_iter().find(|it| it.0.y < 0.2).unwrap().1;
    assert!(leg.x > 0.03 && leg.y.abs() < 1e-4, "it goes on after its bone has stopped: {leg}");
    assert_eq!(rig.farthest(|at| at.y > 0.84), 0.0);
    (0..600).for_each(|_| step(&mut rig, Affine3A::from_translation(Vec3::X * 0.87)));
    assert_eq!(rig.farthest(|_| true), 0.0);
}
