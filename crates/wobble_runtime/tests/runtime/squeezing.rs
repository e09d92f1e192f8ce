//! Jelly that is poked hard, bent, held and pressed on.

use proptest::prelude::*;
use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::deform::Refinement;
use wobble_runtime::deformers::{Grip, Jelly};
use wobble_runtime::glam::{Vec2, Vec3};

use crate::rig::*;

fn jelly(mesh: &TriMesh) -> Rig {
    Rig::new(mesh, &Jelly::default().with_planted(false), Vec3::ZERO)
}

fn volume(rig: &Rig) -> f32 {
    rig.now().solid().volume / rig.rest().solid().volume
}

#[test]
fn d18_a_hundred_pokes_dent_less_than_three_would() {
    let [one, hundred] = [1, 100].map(|count| {
        let mut rig = jelly(&ball(0.5));
        (0..count).for_each(|_| _ = rig.world.poke(rig.prop, Vec3::Y * 0.5, None, 1.0));
        (0..40).map(|_| rig.play(0.02).farthest(|_| true)).fold(0.0, f32::max)
    });
    assert!((0.03..0.05).contains(&one) && hundred < 3.0 * one, "{one} {hundred}");
}

#[test]
fn d19_rings_go_the_long_way_round_a_horseshoe_and_never_reach_another_piece() {
    // The tips are 0.15 m apart, and 2.3 m along the body.
    let profile = Vec::from_iter(
        [[0.0, 0.0]]
            .into_iter()
            .chain((0..=48).map(|step| [0.08, step as f32 / 48.0]))
            .chain([[0.0, 1.0]]),
    );
    let mut shoe = turned(&profile, 12).welded();
    shoe.positions
        .iter_mut()
        .for_each(|at| *at = (Vec2::from_angle(5.9 * at.y) * (0.4 + at.x)).extend(at.z));
    let model = TriMesh::joined([shoe, block([0.4, 0.0, 0.25], [0.1; 3])]);
    let settings =
        Jelly::default().with_speed(1.0).with_duration(6.0).with_sway(0.0).with_planted(false);
    let mut rig = Rig::with(&model, Vec3::ZERO, |world, prop| {
        world.set(prop, &settings).unwrap();
        world.set(prop, &Refinement::within(3000)).unwrap();
    });
    rig.world.poke(rig.prop, Vec3::new(0.48, 0.01, 0.0), None, 1.0).unwrap();
    let near =
        |turn: f32| move |at: Vec3| at.distance(Vec2::from_angle(turn).extend(0.0) * 0.4) < 0.1;
    let mut arrivals = [f32::MAX; 2];
    for step in 0..80 {
        rig.world.step(0.04);
        for (arrival, _) in
            arrivals.iter_mut().zip([2.95, 5.9]).filter(|it| rig.farthest(near(it.1)) > 1e-4)
        {
            *arrival = arrival.min(0.04 * step as f32);
        }
        assert_eq!(rig.farthest(|at| at.z > 0.15), 0.0);
    }
    assert!(
        (0.7..1.25).contains(&arrivals[0]) && (1.6..2.4).contains(&arrivals[1]),
        "{arrivals:?}"
    );
}

#[test]
fn a_held_finger_keeps_its_dent_and_the_jelly_springs_back_when_it_lets_go() {
    let mut rig = jelly(&cube());
    rig.world.grip(rig.prop, Some(&Grip::new(Vec3::Y * 0.5))).unwrap();
    let top =
        |rig: &Rig| rig.moves().iter().find(|it| it.0.distance(Vec3::Y * 0.5) < 0.03).unwrap().1.y;
    assert!(top(rig.play(3.0)) < -0.12 && rig.now().bounds().max.y > 0.51);
    rig.world.grip(rig.prop, None).unwrap();
    assert!((0..20).any(|_| top(rig.play(0.0)) > 0.03));
    assert_eq!(rig.play(6.0).farthest(|_| true), 0.0);
}

#[test]
fn it_flattens_against_an_obstacle_keeps_its_volume_and_wakes_when_that_leaves() {
    for (model, wall) in
        [(ball(0.5), block([0.0; 3], [0.2, 4.0, 4.0])), (cube(), block([0.0; 3], [0.2, 4.0, 4.0]))]
    {
        let mut rig = jelly(&model);
        let wall = Solid::new(&mut rig.world, &wall);
        wall.place(&mut rig.world, Vec3::X * 3.0);
        rig.play(1.0);
        wall.place(&mut rig.world, Vec3::X * 0.42);
        let bounds = rig.play(1.0).now().bounds();
        assert!((0.3..0.325).contains(&bounds.max.x) && bounds.max.y > 0.505, "{bounds:?}");
        assert_within(volume(&rig), 1.0, 0.03);
        wall.place(&mut rig.world, Vec3::X * 3.0);
        assert_eq!(rig.play(0.1).farthest(|_| true), 0.0);
    }
}

#[test]
fn a_small_obstacle_dents_only_where_it_is() {
    let mut rig = jelly(&cube());
    Solid::new(&mut rig.world, &ball(0.15)).place(&mut rig.world, Vec3::Y * 0.55);
    let now = rig.play(0.1).now();
    assert!(now.positions.iter().all(|at| at.distance(Vec3::Y * 0.55) > 0.135));
    assert!(rig.moves().iter().all(|(rest, moved)| rest.x.abs() < 0.4 || moved.y.abs() < 0.01));
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_pull_follows_the_finger_and_keeps_the_volume(way in [-1.0..1f32, -1.0..1f32, -0.4..1f32], length in 0.02..2f32) {
        let (mut rig, pull) = (jelly(&ball(0.5)), Vec3::from(way).normalize() * length);
        rig.world.grip(rig.prop, Some(&Grip::new(Vec3::Z * 0.5).with_pull(pull))).unwrap();
        let moved = rig.play(1.0).moves().into_iter().find(|it| it.0.distance(Vec3::Z * 0.5) < 1e-3).unwrap().1;
        prop_assert!(moved.angle_between(pull) < 0.02 && (length.min(0.2) - 1e-3..0.7).contains(&moved.length()));
        assert_within(volume(&rig), 1.0, 0.02);
    }
}
