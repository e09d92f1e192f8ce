//! What cloth is found in a model, and how it moves.

use proptest::prelude::*;
use wobble_core::internal::mesh::{TriMesh, area_vector, centroid};
use wobble_runtime::deform::Viewer;
use wobble_runtime::deformers::{Flag, PinnedEdge::*};
use wobble_runtime::glam::{Affine3A, Mat3, Mat4, Vec3, Vec3Swizzles};
use wobble_runtime::{Mask, Wind, World};

use crate::rig::*;

fn square() -> TriMesh {
    sheet([-0.5, -0.5], [0.5, 0.5], 0.0)
}

fn flag_on_pole() -> TriMesh {
    TriMesh::joined([sheet([0.03, 1.1], [1.23, 1.9], 0.0), rod([0.0; 3], [0.0, 2.0, 0.0], 0.03)])
}

/// One mesh with no names: a hull, a mast, a thick flat sail between two yards, a jib on a stay, and a pennant.
fn ship() -> TriMesh {
    let faces = [
        [[0.0, 4.6, -0.06], [0.0, 4.75, -1.0], [0.0, 4.9, -0.06]],
        [[0.0, 3.66, 0.5], [0.0, 0.9, 2.365], [0.0, 1.0, 0.8]],
    ];
    let yards = [1.5, 4.0].map(|y| rod([-1.3, y, 0.1], [1.3, y, 0.1], 0.04));
    TriMesh::joined(yards.into_iter().chain([
        block([0.0, 0.3, 0.0], [1.5, 0.6, 5.0]),
        rod([0.0, 0.6, 0.0], [0.0, 5.0, 0.0], 0.06),
        rod([0.0, 4.4, 0.0], [0.0, 0.7, 2.5], 0.01),
        block([0.0, 2.75, 0.12], [2.4, 2.4, 0.02]),
        TriMesh::of_faces(faces.map(|face| face.map(Vec3::from)).to_vec()),
    ]))
}

fn holds(model: &TriMesh) -> (Vec<&'static str>, Option<&'static str>) {
    let mut world = World::new();
    let prop = world.add(0);
    world.set(prop, &Flag::default()).unwrap();
    let shape = world.recipe(prop, 1.0).unwrap().prepare(&[part(model)]).unwrap().shape;
    world.set_shape(prop, &shape).unwrap();
    (world.cloths(prop).iter().map(|cloth| cloth.hold).collect(), shape.warning())
}

fn blow(rig: &mut Rig, wind: Vec3) {
    rig.world.set_wind(&Wind::new(wind).with_gusts(0.0));
}

/// The least and the greatest of something over a second.
fn over_a_second(rig: &mut Rig, measure: impl Fn(&Rig) -> f32) -> [f32; 2] {
    let values = Vec::from_iter((0..15).map(|_| measure(rig.play(0.05))));
    [values.iter().copied().fold(f32::MAX, f32::min), values.into_iter().fold(f32::MIN, f32::max)]
}

#[test]
fn d15_a_ship_s_sails_and_pennant_move_and_nothing_else_does() {
    assert_eq!(holds(&ship()).0, ["several sides", "several sides", "right"]);
    let mut rig = Rig::new(&ship(), &Flag::default(), Vec3::new(4.0, 0.0, 8.0));
    rig.play(1.0);
    let is_sail = |at: Vec3| (1.549..3.951).contains(&at.y) && (0.109..0.131).contains(&at.z);
    let is_fore_and_aft = |at: Vec3| at.x.abs() < 1e-6 && at.y > 0.89 && at.z.abs() > 0.059;
    assert_eq!(rig.farthest(|at| !is_sail(at) && !is_fore_and_aft(at)), 0.0);
    assert!(
        rig.farthest(is_sail) > 0.12
            && rig.farthest(|at| at.y > 4.55) > 0.5
            && rig.farthest(|at| at.z > 0.8) > 0.05
    );
}

#[test]
fn d16_a_table_a_crate_a_bowl_and_a_sword_have_no_cloth() {
    let legs = [[-0.6, -0.3], [0.6, -0.3], [0.6, 0.3], [-0.6, 0.3]]
        .map(|[x, z]| block([x, 0.37, z], [0.06, 0.73, 0.06]));
    let table =
        TriMesh::joined(legs.into_iter().chain([block([0.0, 0.75, 0.0], [1.4, 0.04, 0.8])]));
    let bowl =
        turned(&[[0.0, 0.0], [0.3, 0.05], [0.5, 0.3], [0.49, 0.3], [0.3, 0.06], [0.0, 0.01]], 24);
    let sword = TriMesh::joined([
        block([0.0, 0.45, 0.0], [0.06, 0.9, 0.006]),
        rod([0.0, 0.9, 0.0], [0.0, 1.1, 0.0], 0.02),
    ]);
    for model in [table, cube(), bowl, sword, ball(0.5)] {
        let (holds, warning) = holds(&model);
        assert!(holds.is_empty() && warning.unwrap().contains("`part`"), "{holds:?}");
    }
}

#[test]
fn an_awning_sags_and_lifts_and_bunting_swings_on_its_line() {
    let posts = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|[x, z]| rod([x, 0.0, z], [x, 2.0, z], 0.025));
    let flat = sheet([-1.0; 2], [1.0; 2], 2.0)
        .transformed(Affine3A::from_rotation_x(-std::f32::consts::FRAC_PI_2));
    let mut awning =
        Rig::new(&TriMesh::joined(posts.into_iter().chain([flat])), &Flag::default(), Vec3::ZERO);
    let middle = |rig: &Rig| rig.moves().iter().find(|it| it.0.xz().length() < 0.1).unwrap().1.y;
    assert!(middle(awning.play(1.0)) < -0.1);
    blow(&mut awning, Vec3::new(7.0, 3.0, 0.0));
    assert!(middle(awning.play(2.0)) > 0.1);

    let pennants = (0..8u8)
        .map(|at| f32::from(at) * 0.4)
        .map(|x| [[x, 2.0, 0.0], [x + 0.15, 1.6, 0.0], [x + 0.3, 2.0, 0.0]].map(Vec3::from));
    let bunting = TriMesh::joined([
        rod([-0.2, 2.0, 0.0], [3.3, 2.0, 0.0], 0.005),
        TriMesh::of_faces(pennants.collect()),
    ]);
    assert_eq!(holds(&bunting).0, ["top"; 8]);
    let moves = Rig::new(&bunting, &Flag::default(), Vec3::Z * 5.0).play(1.0).moves();
    assert!(moves.iter().all(|(rest, moved)| (rest.y > 1.61 || moved.z > 0.2)
        && (rest.y < 1.9999 || moved.length() < 1e-5)));
}

#[test]
fn d13_a_hanging_sheet_lifts_with_the_wind_until_it_is_nearly_level() {
    let drops = [0.0, 2.0, 5.0, 12.0, 40.0].map(|speed| {
        let mut rig = Rig::new(&square(), &Flag::default().with_pin(Top), Vec3::Z * speed);
        let middle = |rig: &Rig| {
            0.5 - rig.now().positions.iter().map(|at| at.y).sum::<f32>()
                / rig.mesh.positions.len() as f32
        };
        over_a_second(rig.play(2.0), middle).iter().sum::<f32>()
    });
    assert!(
        drops.is_sorted_by(|a, b| a > b) && (drops[0] - 1.0).abs() < 0.03 && drops[4] < 0.1,
        "{drops:?}"
    );
}

#[test]
fn a_flat_sail_bellies_downwind_luffs_edge_on_and_is_slack_in_a_calm() {
    let belly = |wind: Vec3, pins| {
        let mut rig = Rig::new(&square(), &Flag::default().with_pins(pins), wind);
        over_a_second(rig.play(1.0), |rig| {
            rig.moves().iter().find(|it| it.0.length() < 0.05).unwrap().1.z
        })
    };
    for pins in
        [vec![Top, Bottom], vec![Left, Right], vec![TopLeft, TopRight, BottomLeft, BottomRight]]
    {
        assert!(
            belly(Vec3::Z * 8.0, pins.clone())[0] > 0.05 && belly(Vec3::Z * -8.0, pins)[1] < -0.05
        );
    }
    let ([least, most], calm) =
        (belly(Vec3::X * 8.0, vec![Top, Bottom]), belly(Vec3::ZERO, vec![Top, Bottom]));
    assert!(least < -0.02 && most > 0.02, "{least} {most}");
    assert!(calm[0].abs() < 0.04 && calm[1] - calm[0] < 0.01, "{calm:?}");
}

#[test]
fn a_painted_mask_or_a_point_holds_it() {
    let spot = Vec3::new(0.1, 0.3, 0.0);
    for flag in [
        Flag::default().with_mask(Mask::sphere(spot, 0.1).with_softness(0.0).inverted()),
        Flag::default().with_pin_points([spot]),
    ] {
        let mut rig = Rig::new(&square(), &flag, Vec3::Z * 5.0);
        assert!(
            rig.play(1.0).farthest(|at| at.distance(spot) < 0.02) < 0.03
                && rig.farthest(|at| at.x < -0.49) > 0.4
        );
    }
}

#[test]
fn in_a_gale_the_free_end_cracks() {
    let mut rig = Rig::new(&flag_on_pole(), &Flag::default(), Vec3::X * 25.0);
    let swing = |rig: &mut Rig, x: f32| {
        let [least, most] = over_a_second(rig, |rig| {
            rig.moves().iter().find(|it| it.0.distance(Vec3::new(x, 1.5, 0.0)) < 0.04).unwrap().1.z
        });
        most - least
    };
    let (root, tip) = (swing(&mut rig, 0.3), swing(&mut rig, 1.23));
    assert!(tip > 0.25 && tip > 2.0 * root, "{root} {tip}");
}

#[test]
fn in_a_calm_a_flag_comes_to_rest_beside_its_pole() {
    let mut rig = Rig::new(&flag_on_pole(), &Flag::default(), Vec3::X * 6.0);
    blow(rig.play(0.5), Vec3::ZERO);
    let settled = rig.play(15.0).now().positions;
    assert!(
        rig.play(1.0)
            .now()
            .positions
            .iter()
            .zip(settled)
            .all(|(now, then)| now.distance(then) < 0.02)
    );
    assert!(rig.now().bounds().max.x < 0.7);
}

#[test]
fn d17_when_the_wind_reverses_a_flag_goes_round_its_pole() {
    let mut rig = Rig::new(&flag_on_pole(), &Flag::default(), Vec3::X * 7.0);
    blow(rig.play(0.5), Vec3::X * -7.0);
    let mut nearest = f32::MAX;
    for _ in 0..120 {
        let cloth = rig.play(0.02).moves().into_iter().filter(|it| it.0.x > 0.031);
        nearest = cloth.map(|(rest, moved)| (rest + moved).xz().length()).fold(nearest, f32::min);
    }
    assert!(nearest > 0.022, "{nearest}");
    assert!(
        rig.now().bounds().min.x < -0.9 && rig.now().bounds().max.x < 0.1,
        "{:?}",
        rig.now().bounds()
    );
}

#[test]
fn a_curtain_parts_round_a_walker_and_falls_back() {
    let mut rig = Rig::new(
        &sheet([-0.7, 0.05], [0.7, 2.0], 0.0),
        &Flag::default().with_pin(Top).with_wall(false),
        Vec3::ZERO,
    );
    let (walker, mut farthest) =
        (Solid::new(&mut rig.world, &rod([0.0; 3], [0.0, 1.5, 0.0], 0.22)), 0.0f32);
    for frame in 0..200 {
        let at = Vec3::new(0.1, 0.0, frame as f32 / 60.0 - 0.8);
        walker.place(&mut rig.world, at);
        rig.world.step(1.0 / 60.0);
        assert!(
            rig.now()
                .positions
                .iter()
                .all(|point| (point - at).xz().length() > 0.2 || point.y > 1.48),
            "in frame {frame}"
        );
        farthest = farthest.max(rig.farthest(|_| true));
    }
    assert!(farthest > 0.8 && rig.play(6.0).farthest(|_| true) < 0.15, "{farthest}");
}

#[test]
fn far_cloth_is_a_formula_and_the_change_has_no_jump() {
    let lens = Mat4::perspective_rh(0.8, 1.0, 0.1, 1000.0);
    for (model, wind) in [(flag_on_pole(), Vec3::X * 4.0), (ship(), Vec3::Z * 4.0)] {
        let mut rig = Rig::new(&model, &Flag::default(), wind);
        let mut fastest = |distance: f32| {
            rig.world.set_viewers([Viewer::new(Vec3::Z * distance, &lens, 720.0)]);
            rig.world.step(0.0);
            let steps = (0..60).map(|_| {
                let before = rig.now().positions;
                rig.play(0.0)
                    .now()
                    .positions
                    .iter()
                    .zip(before)
                    .map(|(now, before)| now.distance(before))
                    .fold(0.0, f32::max)
            });
            let fastest = steps.fold(0.0, f32::max);
            let mut used = 0;
            rig.world.table().take_changed_rows(|_, texels| {
                used += texels.iter().filter(|it| it.length() > 0.0).count()
            });
            (fastest, used)
        };
        let [far, coming, near, going] = [300.0, 5.0, 5.0, 300.0].map(&mut fastest);
        assert!(far.1 < 10 && near.1 > 200, "{far:?} {near:?}");
        assert!(
            coming.0.max(going.0) < 1.5 * far.0.max(near.0),
            "{far:?} {coming:?} {near:?} {going:?}"
        );
    }
}

#[test]
fn far_cloth_leans_as_near_cloth_does() {
    let lens = Mat4::perspective_rh(0.8, 1.0, 0.1, 1000.0);
    let banner = sheet([-0.3, -0.5], [0.3, 0.5], 0.0);
    for (pin, wall) in [(Top, true), (Top, false), (Left, false), (Left, true)] {
        for wind in [[0, 0, 0], [0, 0, 2], [5, 0, 2], [5, 0, -2], [0, 0, 6], [6, 0, 0], [9, 0, 12]]
        {
            let wind = Vec3::from(wind.map(|speed| speed as f32));
            let [near, far] = [3.0, 300.0].map(|distance| {
                let mut rig =
                    Rig::new(&banner, &Flag::default().with_pin(pin).with_wall(wall), wind);
                rig.world.set_viewers([Viewer::new(Vec3::Z * distance, &lens, 720.0)]);
                rig.play(2.0);
                let mut middle = || {
                    let now = rig.play(0.1).now();
                    let moments = now.faces().map(|it| centroid(it) * area_vector(it).length());
                    moments.sum::<Vec3>() / now.area()
                };
                (0..15).map(|_| middle()).sum::<Vec3>() / 15.0
            });
            assert!(near.distance(far) < 0.18, "{pin:?}, {wall}, {wind}: {near} {far}");
        }
    }
}

#[test]
fn a_teleport_and_a_long_frame_leave_it_as_it_was() {
    let mut rig = Rig::new(&square(), &Flag::default().with_pin(Top), Vec3::ZERO);
    rig.play(3.0).place(Affine3A::from_rotation_translation(
        wobble_runtime::glam::Quat::from_rotation_y(2.5),
        Vec3::X * 500.0,
    ));
    rig.world.teleport(rig.prop);
    for seconds in [1.0 / 60.0, 1.0 / 60.0, 5.0, 0.0, 1e-4, 0.2] {
        rig.world.step(seconds);
        assert!(rig.farthest(|_| true) < 0.05);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn it_hardly_stretches_in_any_wind_at_any_frame_rate(
        speed in prop_oneof![0.0..6f32, 6.0..40f32],
        angle in 0.0..std::f32::consts::TAU,
        fps in prop::sample::select(&[10.0, 30.0, 60.0, 144.0, 500.0]),
        pins in prop::sample::select(vec![vec![Left], vec![Top], vec![Top, Bottom], vec![TopLeft, TopRight]]),
    ) {
        let mut rig = Rig::new(&square(), &Flag::default().with_pins(pins.clone()), Mat3::from_rotation_y(angle) * Vec3::X * speed);
        (0..(1.5 * fps) as u32).for_each(|_| rig.world.step(1.0 / fps));
        prop_assert!(rig.stretch(0.95) < 0.05, "{}", rig.stretch(0.95));
        assert_within(rig.now().area(), 1.0, 0.05);
    }
}
