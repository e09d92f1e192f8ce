//! The shapes of streams, and which vessel catches them.

use proptest::prelude::*;
use wobble_core::internal::mesh::{Groups, TriMesh};
use wobble_runtime::glam::{Affine3A, Quat, Vec3};
use wobble_runtime::{Bounds, Liquid};

use crate::bar::*;
use crate::rig::*;

/// An upturned bottle whose mouth is here.
fn tap(bar: &mut Bar, liquid: Liquid, [x, y]: [f32; 2]) -> wobble_runtime::PropId {
    bar.add(&bottle(), liquid.with_open(true), at(x, y + 0.3, 0.0) * tipped(180.0))
}

fn between(mesh: &TriMesh, heights: std::ops::Range<f32>) -> Bounds {
    Bounds::of(mesh.positions.iter().copied().filter(|point| heights.contains(&point.y)))
}

fn pieces(mesh: &TriMesh) -> usize {
    let mut groups = Groups::shells(mesh);
    mesh.triangles
        .iter()
        .map(|face| groups.root(face[0]))
        .collect::<std::collections::BTreeSet<_>>()
        .len()
}

#[test]
fn l23_only_what_enters_the_mouth_is_caught() {
    for (aside, is_caught) in [(0.0, true), (0.025, false), (0.012, false)] {
        let mut bar = Bar::new();
        tap(&mut bar, Liquid::wine().with_litres(0.05), [aside, 0.3]);
        let flask = bar.add(&flask(), Liquid::wine().with_fill(0.0), at(0.0, 0.0, 0.0));
        bar.wait(5.0);
        assert_eq!(bar.world.in_flight(), 0.0);
        assert_eq!(
            (bar.liquid(flask).fill() > 0.0, bar.world.spilled() == 0.0),
            (is_caught, is_caught)
        );
        // What strikes the shoulder runs down it to the foot.
        assert!(
            bar.spills.iter().all(|(at, _)| (0.045..0.08).contains(&at.length())),
            "{:?}",
            bar.spills
        );
    }
}

#[test]
fn l23_a_stream_at_a_mug_s_side_does_not_get_in() {
    let mut bar = Bar::new();
    let mug = bar.add(
        &cup(),
        Liquid::water().with_fill(0.0),
        Affine3A::from_scale(Vec3::new(1.0, 3.0, 1.0)),
    );
    let pose = |time: f32| at(-0.4 + 2.0 * time, 0.55, 0.0) * tipped(180.0);
    let bottle = bar.add(&bottle(), Liquid::water().with_open(true), pose(0.0));
    bar.carry(bottle, 0.13, 60.0, pose);
    bar.world
        .set(
            bottle,
            &Liquid::water().with_open(false).with_quality(wobble_runtime::liquid::Quality::Cheap),
        )
        .unwrap();
    bar.wait(3.0);
    assert!(bar.liquid(mug).fill() == 0.0 && bar.world.spilled() > 1e-6);
    assert!(bar.spills.iter().all(|(at, _)| at.x < 0.0), "none passes through: {:?}", bar.spills);
}

#[test]
fn l24_a_glass_in_a_tub_fills_first_and_overflows_into_it() {
    let mut bar = Bar::new();
    let empty = Liquid::water().with_fill(0.0);
    let tub = bar.add(&cup(), empty.clone(), Affine3A::from_scale(Vec3::new(4.0, 1.8, 4.0)));
    let glass = bar.add(&cup(), empty, at(0.0, 0.02, 0.0));
    tap(&mut bar, Liquid::water().with_litres(0.7), [0.0, 0.3]);
    bar.play(16.0, 30.0, |bar, _| {
        assert!(bar.liquid(glass).fill() > 0.98 || bar.liquid(tub).fill() == 0.0)
    });
    assert_within(bar.liquid(glass).fill(), 1.0, 0.005);
    assert_within(bar.liquid(glass).litres() + bar.liquid(tub).litres(), 0.7, 1e-4);
}

#[test]
fn l25_a_tub_pours_a_sheet_as_wide_as_its_wet_rim() {
    let mut trough = cube();
    trough.triangles.retain(|face| face.iter().any(|&at| trough.positions[at as usize].y < 0.0));
    let mut bar = Bar::new();
    let pose = at(0.0, 1.0, 0.0) * tipped(45.0) * Affine3A::from_scale(Vec3::new(0.4, 0.3, 0.9));
    bar.add(&trough, Liquid::water().with_fill(0.5), pose);
    bar.wait(0.3);
    let sheet = between(&bar.drawn(false), 0.85..0.9).extent();
    assert!(sheet.x < 0.1, "{sheet}");
    assert_within(sheet.z, 0.9, 0.08);
}

#[test]
fn l25_a_level_glass_overflows_all_round_and_fills_those_below_alike() {
    let mut bar = Bar::new();
    let empty = Liquid::water().with_fill(0.0);
    tap(&mut bar, Liquid::beer().with_fill(0.9), [0.0, 0.4]);
    bar.add(&cup(), Liquid::water().with_fill(0.9), at(0.0, 0.12, 0.0));
    let below = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
        .map(|[x, z]| bar.add(&cup(), empty.clone(), at(0.046 * x, 0.0, 0.046 * z)));
    bar.wait(5.0);
    let litres = below.map(|glass| bar.liquid(glass).litres());
    assert!(litres[0] > 0.02, "{litres:?}");
    litres.into_iter().for_each(|own| assert_within(own, litres[0], 0.3));
}

#[test]
fn a_thread_thins_as_it_falls_and_breaks_into_drops_unless_it_is_honey() {
    let [water, honey] = [Liquid::water(), Liquid::honey()].map(|liquid| {
        let mut bar = Bar::new();
        bar.world.set_floor(Some(-1.5));
        tap(&mut bar, liquid.with_fill(0.9), [0.0, 1.5]);
        bar.wait(0.75);
        bar.drawn(false)
    });
    let part = |mesh: &TriMesh, heights: std::ops::Range<f32>| {
        let is_in =
            |face: &[u32; 3]| mesh.corners(*face).iter().all(|corner| heights.contains(&corner.y));
        TriMesh {
            triangles: mesh.triangles.iter().copied().filter(is_in).collect(),
            ..mesh.clone()
        }
        .welded()
    };
    // The same flow is 2.4 times as fast after 60 cm as after 10, and so has two thirds of the girth.
    let [high, low] = [1.3..1.48, 0.6..1.2]
        .map(|heights| part(&honey, heights.clone()).area() / (heights.end - heights.start));
    assert!((0.5..0.85).contains(&(low / high)), "{low} of {high}");
    assert_eq!([pieces(&part(&water, 1.3..1.5)), pieces(&part(&honey, -1.0..1.5))], [1, 1]);
    assert!(pieces(&part(&water, -1.0..0.5)) > 10);
}

#[test]
fn a_pour_ends_in_drips() {
    let mut bar = Bar::new();
    tap(&mut bar, Liquid::water().with_fill(0.1), [0.0, 0.3]);
    let mut landings = Vec::new();
    bar.play(5.0, 60.0, |bar, time| {
        landings.extend(bar.spills.drain(..).map(|(_, volume)| (time, volume)))
    });
    let last = &landings[landings.len() - 4..];
    assert!(last.iter().all(|(_, volume)| *volume < 1e-7), "{last:?}");
    assert!(last[3].0 - last[0].0 > 0.15, "{last:?}");
}

#[test]
fn l33_a_stream_ends_in_its_glass_at_any_frame_rate() {
    let caught = [1.0, 5.0, 30.0, 240.0].map(|fps| {
        let mut bar = Bar::new();
        let glass = bar.add(&cup(), Liquid::water().with_fill(0.1), at(0.0, 0.5, 0.0));
        tap(&mut bar, Liquid::wine().with_fill(0.9), [0.0, 0.9]);
        bar.play(3.0, fps, |bar, time| {
            let lowest = bar.drawn(false).bounds().min.y;
            assert!(time < 1.5 || (0.505..0.6).contains(&lowest), "{lowest} at {fps} fps");
        });
        assert_eq!(bar.world.spilled(), 0.0);
        bar.liquid(glass).litres()
    });
    caught.into_iter().for_each(|litres| assert_within(litres, caught[3], 0.1));
}

#[test]
fn what_a_shake_a_slosh_or_a_tip_spills_is_alike_at_any_frame_rate() {
    let motions: [fn(f32) -> Affine3A; 8] = [
        |time| at(0.03 * (12.0 * time.min(1.57)).sin().powi(2), 0.0, 0.0),
        |time| at(0.1 * (9.5 * time.min(1.65)).sin().powi(2), 0.0, 0.0),
        |time| at(0.06 * (17.5 * time.min(1.436)).sin().powi(2), 0.0, 0.0),
        |time| at(0.15 * eased(time, 0.1, 0.5), 0.0, 0.0),
        |time| at(0.012 * (12.0 * time.min(1.57)).sin().powi(2), 0.0, 0.0),
        |time| at(0.06 * (6.0 * time.min(1.57)).sin().powi(2), 0.0, 0.0),
        |time| at(0.0, 0.2, 0.0) * tipped(60.0 * (eased(time, 0.1, 0.7) - eased(time, 0.8, 1.4))),
        |time| at(0.0, 0.06 * (1.0 - (25.0 * time.min(0.5)).cos()), 0.0),
    ];
    for (index, motion) in motions.into_iter().enumerate() {
        let spilled = [30.0, 60.0, 144.0, 240.0].map(|fps| {
            let mut bar = Bar::new();
            let cup = bar.add(&cup(), Liquid::water().with_fill(0.85), motion(0.0));
            bar.carry(cup, 4.0, fps, motion);
            1e6 * bar.world.spilled() as f32
        });
        println!("{index}: {spilled:?} mL");
        assert!(spilled[3] > 1.0);
        spilled.into_iter().for_each(|own| assert_within(own, spilled[3], 0.1));
    }
}

#[test]
fn past_the_budgets_parcels_and_puddles_are_few_and_no_volume_is_lost() {
    let mut bar = Bar::new();
    let first = bar.add(&cup(), Liquid::water().with_fill(0.0), at(0.0, 0.0, -5.0));
    let shape = bar.world.recipe(first, 1.0).unwrap().prepare(&[part(&cup())]).unwrap().shape;
    for index in 0..400 {
        let prop = bar.world.add(9);
        bar.world
            .set(prop, &Liquid::honey().with_quality(wobble_runtime::liquid::Quality::Cheap))
            .unwrap();
        bar.world.set_shape(prop, &shape).unwrap();
        bar.world.place(prop, at((index % 20) as f32, 6.0, (index / 20) as f32) * tipped(100.0));
    }
    let mut most = 0;
    for frame in 0..240 {
        bar.world.step(1.0 / 30.0);
        most = most.max(if frame % 30 == 29 { bar.drawn(false).positions.len() } else { 0 });
    }
    let poured = 200.0 * bar.liquid(first).capacity();
    assert_within(bar.world.spilled() as f32, poured, 1e-4);
    assert_within(bar.world.puddled() as f32, poured, 1e-4);
    // Each would have 130 parcels in the air, of 10 vertices.
    assert!(most < 400 * 130 * 10 / 2 && bar.world.poured().count() <= 96, "{most}");
}

proptest! {
    #![proptest_config(seeded(12))]

    /// `play` checks the total in every frame.
    #[test]
    fn random_motions_lose_nothing(
        keys in prop::collection::vec(([-0.2..0.2f32, 0.15..0.6f32, -0.2..0.2f32], [-2.0..2f32, -2.0..2f32, -2.0..2f32]), 12),
        pace in 0.08..0.5f32,
        fps in 8.0..150f32,
    ) {
        let mut bar = Bar::new();
        let pose = |vessel: usize, time: f32| {
            let key = |step: usize| keys[(5 * vessel + step) % keys.len()];
            let ((from, turn), (to, next), along) = (key((time / pace) as usize), key((time / pace) as usize + 1), (time / pace).fract());
            let rotation = Quat::from_scaled_axis(turn.into()).slerp(Quat::from_scaled_axis(next.into()), along);
            Affine3A::from_rotation_translation(rotation, Vec3::from(from).lerp(to.into(), eased(along, 0.0, 1.0)))
        };
        let moved = [(cup(), Liquid::beer()), (flask(), Liquid::honey())].map(|(model, liquid)| bar.add(&model, liquid, pose(0, 0.0)));
        bar.add(&cup(), Liquid::water(), at(0.0, 0.1, 0.0) * Affine3A::from_scale(Vec3::new(4.0, 1.0, 4.0)));
        bar.block(Vec3::new(0.6, 0.02, 0.6), at(0.0, 0.08, 0.0) * tipped(5.0));
        bar.play(2.0, fps, |bar, time| (0..2).for_each(|at| bar.world.place(moved[at], pose(at, time))));
        let reported: f32 = bar.spills.iter().map(|spill| spill.1).sum();
        prop_assert!(reported > 0.0 && (reported / bar.world.spilled() as f32 - 1.0).abs() < 1e-4);
        prop_assert!(bar.world.puddled() <= bar.world.spilled() * (1.0 + 1e-9));
    }
}

#[test]
fn a_pour_on_a_train_is_caught_to_the_last_drip() {
    for (litres, fps) in [(0.002, 20.0), (0.1, 30.0)] {
        let mut bar = Bar::new();
        let glass = bar.add(&cup(), Liquid::water().with_fill(0.0), at(0.0, 0.1, 0.0));
        let bottle = tap(&mut bar, Liquid::water().with_litres(litres), [0.0, 0.3]);
        bar.play(5.0, fps, |bar, time| {
            bar.world.place(glass, at(6.0 * time, 0.1, 0.0));
            bar.world.place(bottle, at(6.0 * time, 0.6, 0.0) * tipped(180.0));
        });
        assert_within(bar.liquid(glass).litres(), litres, 1e-4);
    }
}

#[test]
fn what_lands_on_ice_in_a_glass_fills_the_glass() {
    let mut bar = Bar::new();
    let glass = bar.add(&cup(), Liquid::water().with_fill(0.1), at(0.0, 0.0, 0.0));
    bar.block(Vec3::splat(0.04), at(0.0, 0.06, 0.0));
    tap(&mut bar, Liquid::water().with_litres(0.05), [0.0, 0.3]);
    bar.wait(4.0);
    assert_eq!((bar.world.in_flight(), bar.world.spilled()), (0.0, 0.0));
    assert!(bar.liquid(glass).fill() > 0.2);
}
