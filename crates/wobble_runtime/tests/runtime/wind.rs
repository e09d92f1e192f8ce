//! The wind as a field.

use wobble_runtime::deformers::{Flag, Foliage, PinnedEdge};
use wobble_runtime::glam::{Affine3A, Vec3};
use wobble_runtime::{Wind, WindSource, World};

use crate::rig::*;

#[test]
fn a_gust_reaches_a_place_downwind_when_the_air_does() {
    for velocity in [Vec3::X * 6.0, Vec3::Z * -3.0, Vec3::new(-8.0, 0.0, 11.0)] {
        let mut world = World::new();
        world.set_wind(&Wind::new(velocity).with_gusts(0.5));
        let speeds = Vec::from_iter((0..40).map(|_| {
            let here = world.wind_at(Vec3::Y);
            world.step(1.5);
            assert!(world.wind_at(Vec3::Y + velocity * 1.5).abs_diff_eq(here, 1e-3));
            here.length() / velocity.length()
        }));
        assert!(speeds.iter().any(|&speed| speed > 1.2) && speeds.iter().any(|&speed| speed < 0.8));
    }
}

fn add(world: &mut World, at: Vec3, source: &WindSource) {
    let id = world.add_wind_source();
    world.place_wind_source(id, &Affine3A::from_translation(at), source);
}

#[test]
fn a_fan_blows_in_its_cone_and_a_blast_passes_once() {
    let mut world = World::new();
    world.set_wind(&Wind::new(Vec3::ZERO));
    add(&mut world, Vec3::ZERO, &WindSource::fan(Vec3::Z, 10.0).with_range(4.0));
    assert!(world.wind_at(Vec3::Z * 2.0).abs_diff_eq(Vec3::Z * 10.0 * 0.75 * 0.75, 1e-4));
    assert_eq!(
        [Vec3::Z * 4.1, Vec3::NEG_Z, Vec3::new(1.0, 0.0, 1.0)].map(|at| world.wind_at(at)),
        [Vec3::ZERO; 3]
    );

    add(&mut world, Vec3::X * 100.0, &WindSource::blast(20.0).with_range(10.0).with_duration(1.0));
    let blows =
        Vec::from_iter((0..20).map(|_| (world.step(0.1), world.wind_at(Vec3::X * 95.5).x < 0.0).1));
    assert_eq!(blows, Vec::from_iter((1..=20).map(|tenths| (5..=10).contains(&tenths))));
}

#[test]
fn cloth_and_plants_feel_a_fan() {
    let model = sheet([-0.3, 0.0], [0.3, 1.0], 0.0);
    for mut rig in [
        Rig::new(&model, &Flag::default().with_pin(PinnedEdge::Top), Vec3::ZERO),
        Rig::new(&model, &Foliage::default(), Vec3::ZERO),
    ] {
        assert!(rig.play(1.0).now().bounds().max.z < 0.05);
        add(&mut rig.world, Vec3::new(0.0, 0.5, -1.5), &WindSource::fan(Vec3::Z, 10.0));
        assert!(rig.play(2.0).now().bounds().max.z > 0.2);
    }
}
