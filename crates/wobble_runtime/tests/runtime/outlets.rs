use std::f32::consts::PI;

use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::glam::Vec3;
use wobble_runtime::liquid::{Outlet, Quality};
use wobble_runtime::{Liquid, LiquidSource};

use crate::bar::*;
use crate::rig::{assert_within, ball, turned};

fn barrel() -> TriMesh {
    turned(&[[0.0, 0.0], [0.08, 0.0], [0.08, 0.3], [0.0, 0.3]], 48)
}

#[test]
fn an_outlet_drains_by_torricelli_s_law_in_a_shortening_arc_to_its_own_height() {
    for fps in [20.0, 60.0, 240.0] {
        let (mut bar, hole) = (Bar::new(), Outlet::new(Vec3::new(0.08, 0.06, 0.0), 0.02));
        let tank = bar.add(
            &barrel(),
            Liquid::water().with_wall(0.0).with_fill(0.9).with_outlet(hole),
            at(0.0, 0.5, 0.0),
        );
        bar.world.set_aiming(tank, true);
        // √head falls steadily.
        let rate = 0.62 * PI * 1e-4 / (bar.liquid(tank).capacity() / 0.3) * (G / 2.0).sqrt();
        let head = |time: f32| (0.21f32.sqrt() - rate * time).max(0.0).powi(2);
        for second in [4.0, 8.0, 12.0, 16.0] {
            bar.play(4.0, fps, |_, _| {});
            assert!((bar.liquid(tank).surface_point().y - 0.56 - head(second)).abs() < 1e-3);
            let range = |time: f32| 0.08 + 2.0 * (head(time) * 0.56).sqrt();
            assert_within(bar.spills.last().unwrap().0.x, range(second - 0.34), 0.02);
            assert_within(bar.world.landing(tank).unwrap().position.x, range(second), 0.02);
        }
        bar.play(12.0, fps, |_, _| {});
        assert!(
            (bar.liquid(tank).surface_point().y - 0.56).abs() < 5e-4
                && !bar.world.any_liquid_changed()
        );
    }
}

#[test]
fn a_shut_tap_holds_a_sip_takes_its_rate_and_a_source_makes_its_own() {
    let (mut bar, tap) = (Bar::new(), Outlet::new(Vec3::X * 0.08, 0.02).with_open(false));
    let keg = bar.add(
        &barrel(),
        Liquid::beer().with_litres(1.0).with_outlet(tap).with_sip(0.1),
        at(1.0, 0.0, 0.0),
    );
    let (mug, pipe) =
        (bar.add(&cup(), Liquid::water().with_fill(0.0), at(0.0, 0.0, 0.0)), bar.world.add(9));
    bar.world.place(pipe, at(0.0, 0.3, 0.0));
    bar.world.set(pipe, &LiquidSource::new("milk", 0.08)).unwrap();
    bar.wait(2.0);
    bar.world.unset::<LiquidSource>(pipe).unwrap();
    bar.wait(1.0);
    assert_within(bar.liquid(keg).litres(), 0.7, 1e-4);
    assert_within(bar.litres_of(mug, "milk"), 0.16, 1e-4);
    assert_eq!(bar.world.spilled(), 0.0);
}

#[test]
fn a_shut_model_that_is_told_to_be_open_is_filled_before_it_overflows() {
    for model in [barrel(), ball(0.06), flask()] {
        let (mut bar, liquid) = (Bar::new(), Liquid::water().with_fill(0.9).with_open(true));
        let (vessel, pipe) = (bar.add(&model, liquid, at(0.0, 0.1, 0.0)), bar.world.add(9));
        bar.world.place(pipe, at(0.0, 0.5, 0.0));
        let rate = bar.liquid(vessel).litres() / 25.0;
        bar.world.set(pipe, &LiquidSource::new("water", rate)).unwrap();
        bar.wait(6.0);
        assert_eq!(bar.milestones(), [("filled", 0), ("overflowed", 0)]);
    }
}

#[test]
fn l31_a_funnel_holds_what_comes_faster_than_it_drains() {
    let mut bar = Bar::new();
    let cone = turned(&[[0.004, 0.0], [0.004, 0.03], [0.05, 0.09]], 32);
    let funnel = bar.add(&cone, Liquid::water().with_fill(0.0), at(0.0, 0.12, 0.0));
    let (flask, pipe) =
        (bar.add(&cup(), Liquid::water().with_fill(0.0), at(0.0, 0.0, 0.0)), bar.world.add(9));
    bar.world.place(pipe, at(0.01, 0.3, 0.0));
    bar.world.set(pipe, &LiquidSource::new("wine", 0.1)).unwrap();
    bar.wait(1.5);
    let head = bar.liquid(funnel).surface_point().y - 0.12;
    assert!(bar.liquid(funnel).litres() > 0.07);
    assert_within(
        bar.liquid(funnel).outflow(),
        620.0 * PI * 0.004 * 0.004 * (2.0 * G * head).sqrt(),
        0.06,
    );
    bar.world.remove(pipe);
    bar.wait(6.0);
    assert_within(bar.liquid(flask).litres(), 0.15, 1e-4);
}

#[test]
fn a_placed_opening_is_the_only_one() {
    let (mut bar, hole) = (Bar::new(), Vec3::new(0.08, 0.25, 0.0));
    let liquid = Liquid::water().with_fill(0.6).with_opening(hole).with_quality(Quality::Cheap);
    let [toward, away] = [0.0, 2.0].map(|x| bar.add(&barrel(), liquid.clone(), at(x, 0.5, 0.0)));
    bar.play(4.0, 60.0, |bar, time| {
        bar.world.place(toward, at(0.0, 0.5, 0.0) * tipped(80.0 * eased(time, 0.0, 2.0)));
        bar.world.place(away, at(2.0, 0.5, 0.0) * tipped(-80.0 * eased(time, 0.0, 2.0)));
    });
    assert!(bar.liquid(toward).fill() < 0.55 && bar.liquid(away).fill() == 0.6);
}

#[test]
fn a_burst_lets_go_of_everything_with_the_vessel_s_velocity() {
    let mut bar = Bar::new();
    let thrown = bar.add(&bottle(), Liquid::wine(), at(0.0, 1.0, 0.0));
    bar.carry(thrown, 1.0, 60.0, |time| at(2.0 * time, 1.0, 0.0));
    let (held, height) =
        (bar.world.burst(thrown).unwrap(), bar.liquid(thrown).pose().translation.y + 0.05);
    bar.world.remove(thrown);
    bar.wait(2.0);
    assert_within(bar.world.spilled_contents().litres_of("wine"), held.litres(), 1e-5);
    let reach: f32 = bar.spills.iter().map(|(at, volume)| at.x * volume).sum::<f32>()
        / bar.world.spilled() as f32;
    let middle =
        bar.world.puddles().map(|(at, own)| at.x * own.litres() / held.litres()).sum::<f32>();
    assert_within(middle - 2.0, 2.0 * (2.0 * height / G).sqrt(), 0.12);
    assert!(reach > 2.5 && bar.world.taken() == 0.0);
}
