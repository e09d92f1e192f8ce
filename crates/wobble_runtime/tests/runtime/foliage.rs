//! Foliage: what it finds, what it keeps, and what it answers to.

use std::f32::consts::TAU;

use proptest::prelude::*;
use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::deformers::Foliage;
use wobble_runtime::glam::{Affine3A, Vec3};
use wobble_runtime::{Bounds, Wind};

use crate::rig::*;

fn joined(parts: impl IntoIterator<Item = (TriMesh, Affine3A)>) -> TriMesh {
    let mut all = TriMesh::default();
    parts.into_iter().for_each(|(part, pose)| all.append(&part, pose));
    all
}

fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

/// A metre tall. Its last vertex is its tip.
fn stalk() -> TriMesh {
    turned(&[[0.006, 0.0], [0.006, 0.5], [0.0, 1.0]], 4)
}

/// The stalk, with loose leaves that reach out and droop.
fn leafy() -> TriMesh {
    let leaf = joined([
        (sheet([-0.04, 0.0], [0.04, 0.25], 0.0), Affine3A::from_rotation_x(0.9)),
        (
            sheet([-0.04, 0.0], [0.04, 0.2], 0.0),
            Affine3A::from_rotation_x(0.9) * at(0.0, 0.25, 0.0) * Affine3A::from_rotation_x(1.1),
        ),
    ]);
    let leaves = (0..7).map(|index| {
        (
            leaf.clone(),
            Affine3A::from_rotation_y(2.4 * index as f32) * at(0.0, 0.2 + 0.1 * index as f32, 0.01),
        )
    });
    joined(leaves.chain([(stalk(), Affine3A::IDENTITY)]))
}

fn row(count: u32, spacing: f32) -> TriMesh {
    joined((0..count).map(|index| (stalk(), at(spacing * index as f32, 0.0, 0.0))))
}

fn still_air(model: &TriMesh) -> Rig {
    Rig::new(model, &Foliage::default(), Vec3::ZERO)
}

/// How far the tip of each of the model's stalks has moved.
fn tips(rig: &Rig) -> Vec<Vec3> {
    let mut moves: Vec<(Vec3, Vec3)> = (rig.mesh.positions.iter().zip(rig.points()))
        .filter(|(rest, _)| rest.y > 0.9999)
        .map(|(&rest, now)| (rest, now.position - rig.pose.transform_point3(rest)))
        .collect();
    moves.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    moves.dedup_by(|a, b| a.0.distance(b.0) < 1e-4);
    moves.into_iter().map(|(_, moved)| moved).collect()
}

#[test]
fn a_stem_leans_downwind_along_an_arc_of_its_own_length_and_farther_in_more_wind() {
    let leans = [2.0, 6.0, 25.0].map(|speed| {
        let mut rig =
            Rig::new(&stalk(), &Foliage::default().with_flutter(0.0), Vec3::NEG_Z * speed);
        let tip = tips(rig.play(1.0))[0] + Vec3::Y;
        // The chord of an arc of length 1 that has turned by twice this angle.
        let angle = tip.angle_between(Vec3::Y);
        assert_within(tip.length(), angle.sin() / angle, 0.003);
        assert!(tip.x.abs() < -0.2 * tip.z, "{tip}");
        let now = rig.now().positions;
        assert!(rig.mesh.positions.iter().zip(now).all(|(&rest, now)| rest.y > 0.0 || rest == now));
        -tip.z
    });
    assert!(leans[0] > 0.03 && leans[1] > 2.0 * leans[0] && leans[2] > 0.5, "{leans:?}");
}

#[test]
fn it_lags_behind_a_shove_swings_back_at_its_frequency_and_comes_to_rest_at_any_frame_rate() {
    let farthest = [30.0, 60.0, 240.0f32].map(|fps| {
        let mut rig = Rig::new(
            &stalk(),
            &Foliage::default().with_frequency(1.0).with_flutter(0.0),
            Vec3::ZERO,
        );
        rig.play(0.1);
        let leans: Vec<f32> = (1..=(8.0 * fps) as u32)
            .map(|frame| {
                let share = (frame as f32 / fps / 0.4).min(1.0);
                rig.place(at(0.15 * share * share * (3.0 - 2.0 * share), 0.0, 0.0));
                rig.world.step(f64::from(1.0 / fps));
                tips(&rig)[0].x
            })
            .collect();
        assert!(leans[(0.2 * fps) as usize] < -0.04 && leans[leans.len() - 1].abs() < 1e-4);
        let rises: Vec<usize> = (fps as usize..leans.len())
            .filter(|&at| leans[at - 1] < 0.0 && leans[at] >= 0.0)
            .collect();
        assert_within(
            (rises[3] - rises[0]) as f32 / fps / 3.0,
            1.0 / (1.0f32 - 0.2 * 0.2).sqrt(),
            0.02,
        );
        leans.into_iter().fold(0.0, f32::max)
    });
    farthest.iter().for_each(|own| assert_within(*own, farthest[2], 0.1));
}

#[test]
fn a_pot_stays_exactly_still_whether_or_not_it_is_one_piece_with_its_plant() {
    let pot = turned(
        &[[0.0, -0.3], [0.1, -0.3], [0.15, 0.0], [0.13, 0.0], [0.13, -0.04], [0.0, -0.04]],
        10,
    );
    let apart = joined([(pot, Affine3A::IDENTITY), (leafy(), at(0.0, -0.1, 0.0))]);
    let welded =
        turned(&[[0.0, -0.3], [0.1, -0.3], [0.15, 0.0], [0.01, 0.0], [0.01, 0.5], [0.0, 1.0]], 10);
    for model in [apart, welded] {
        for has_pot in [true, false] {
            let mut rig = Rig::new(&model, &Foliage::default().with_pot(has_pot), Vec3::X * 9.0);
            let moves: Vec<(f32, f32)> =
                (rig.play(0.5).now().positions.iter().zip(&rig.mesh.positions))
                    .map(|(now, rest)| (rest.y, now.distance(*rest)))
                    .collect();
            assert_eq!(moves.iter().all(|&(height, moved)| height > 0.0 || moved == 0.0), has_pot);
            assert!(moves.iter().any(|&(_, moved)| moved > 0.05));
        }
    }
}

#[test]
fn neither_a_fir_s_lowest_tier_nor_a_round_bush_is_taken_for_a_pot() {
    let tier = |y: f32, radius: f32| {
        (turned(&[[0.0, 0.0], [radius, 0.0], [0.0, 0.5]], 8), at(0.0, y, 0.0))
    };
    let ball = turned(
        &std::array::from_fn::<_, 9, _>(|at| (TAU * at as f32 / 16.0).sin_cos())
            .map(|(sin, cos)| [0.3 * sin, 0.3 - 0.3 * cos]),
        10,
    );
    let fir = joined([tier(0.0, 0.4), tier(0.3, 0.3), tier(0.6, 0.2)]);
    for model in [fir, joined([(ball.clone(), at(0.0, 0.0, 0.0)), (ball, at(0.1, 0.45, 0.0))])] {
        let mut rig = Rig::new(&model, &Foliage::default(), Vec3::X * 9.0);
        let now = rig.play(0.5).now().positions;
        assert!(rig.mesh.positions.iter().zip(now).all(|(&rest, now)| rest.y < 0.2 || rest != now));
    }
}

#[test]
fn gusts_cross_a_patch_and_a_row_of_props_downwind_as_fronts() {
    let wind = Wind::new(Vec3::X * 5.0).with_gusts(0.5);
    let settings = Foliage::default().with_flutter(0.0);
    let patch = vec![Rig::new(&row(2, 1.0), &settings, Vec3::ZERO)];
    let mut apart =
        vec![Rig::new(&stalk(), &settings, Vec3::ZERO), Rig::new(&stalk(), &settings, Vec3::ZERO)];
    apart[1].place(at(1.0, 0.0, 0.0));
    for mut rigs in [patch, apart] {
        rigs.iter_mut().for_each(|rig| rig.world.set_wind(&wind));
        let leans: Vec<Vec<f32>> = (0..1200)
            .map(|_| rigs.iter_mut().flat_map(|rig| tips(rig.play(0.0))).map(|tip| tip.x).collect())
            .collect();
        let mismatch = |delay: usize| {
            (0..1100).map(|frame| (leans[frame][0] - leans[frame + delay][1]).powi(2)).sum::<f32>()
        };
        let delay = (0..60).min_by(|&a, &b| mismatch(a).total_cmp(&mismatch(b))).unwrap();
        // A metre, at 0.6 of the wind's speed.
        assert_within(delay as f32 / 60.0, 1.0 / 3.0, 0.2);
        let span = Bounds::of(leans.iter().map(|lean| Vec3::X * lean[0]));
        assert!(span.max.x > 3.0 * span.min.x, "{span:?}");
    }
}

#[test]
fn neighbours_differ_in_a_steady_wind_and_leaves_flutter_on_their_own() {
    let leans = tips(
        Rig::new(&row(5, 0.13), &Foliage::default().with_flutter(0.0), Vec3::X * 5.0).play(1.0),
    );
    assert!(leans.windows(2).all(|pair| pair[0].distance(pair[1]) > 0.005), "{leans:?}");
    let [stiff, fluttering] = [0.0, 1.0].map(|flutter| {
        Rig::new(&leafy(), &Foliage::default().with_flutter(flutter), Vec3::X * 5.0)
            .play(1.0)
            .now()
            .positions
    });
    let rest = still_air(&leafy()).mesh.positions;
    let flaps = |is_wanted: fn(&Vec3) -> bool| {
        (rest.iter().zip(&stiff).zip(&fluttering))
            .filter(|((rest, _), _)| is_wanted(rest))
            .map(|((_, a), b)| a.distance(*b))
            .fold(0.0, f32::max)
    };
    let tips = flaps(|rest| rest.with_y(0.0).length() > 0.3);
    assert!(tips > 0.01, "{tips}");
    assert_eq!(flaps(|rest| rest.with_y(0.0).length() < 0.007 && rest.y < 0.7), 0.0);
}

#[test]
fn a_walker_parts_the_stems_on_either_side_and_they_spring_back_behind() {
    let mut rig = still_air(&row(5, 0.3).transformed(at(-0.75, 0.0, 0.0)));
    let mut lone = still_air(&stalk().transformed(at(0.15, 0.0, 0.0)));
    let body = Bounds { min: Vec3::new(-0.25, 0.0, -0.25), max: Vec3::new(0.25, 1.8, 0.25) };
    let walkers = [&mut rig, &mut lone].map(|rig| rig.world.add_obstacle(u64::MAX));
    let mut overshoot = 0.0f32;
    for frame in 0..=600 {
        for (rig, walker) in [&mut rig, &mut lone].into_iter().zip(walkers) {
            rig.world.place_obstacle(walker, &at(0.0, 0.0, (frame - 120) as f32 / 40.0), body);
            rig.play(0.0);
        }
        overshoot = overshoot.min(tips(&lone)[0].x);
        let leans: Vec<f32> = tips(&rig).iter().map(|tip| tip.x).collect();
        match frame {
            0 | 600 => assert!(
                leans.iter().chain([&tips(&lone)[0].x]).all(|lean| lean.abs() < 1e-3),
                "{leans:?}"
            ),
            120 => assert!(
                leans[0].abs() < 1e-3 && leans[1] < -0.2 && leans[2] < -0.35 && leans[3] > 0.35,
                "{leans:?}"
            ),
            _ => {}
        }
    }
    assert!(overshoot < -0.005, "{overshoot}");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_plant_keeps_its_area_to_2_percent_in_any_wind(model in 0..4usize, speed in 0.0..40f32, angle in 0.0..TAU, seconds in 0.0..2f32) {
        let card = sheet([-0.4, 0.0], [0.4, 0.5], 0.0);
        let crossed = joined([0.0, 1.0, 2.1].map(|turn| (card.clone(), Affine3A::from_rotation_y(turn))));
        let model = [stalk(), leafy(), crossed, cube()][model].clone();
        let mut rig = Rig::new(&model, &Foliage::default(), Vec3::ZERO);
        rig.world.set_wind(&Wind::new(Vec3::X.rotate_y(angle) * speed).with_gusts(0.5));
        assert_within(rig.play(seconds).now().area(), model.area(), 0.02);
    }
}
