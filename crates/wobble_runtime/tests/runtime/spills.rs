//! What becomes of liquid on obstacles and the floor.

use wobble_core::internal::mesh::{TriMesh, area_vector, centroid};
use wobble_runtime::glam::Vec3;
use wobble_runtime::{Liquid, RayHit};

use crate::bar::*;
use crate::rig::*;

fn pour(bar: &mut Bar, liquid: Liquid, x: f32) {
    bar.add(&bottle(), liquid.with_open(true), at(x, 1.3, 0.0) * tipped(180.0));
}

/// A table 60 cm square, whose top is at 0.7 m.
fn table(bar: &mut Bar, degrees: f32) -> wobble_runtime::ObstacleId {
    bar.block(Vec3::new(0.6, 0.04, 0.6), at(0.0, 0.7, 0.0) * tipped(degrees) * at(0.0, -0.02, 0.0))
}

/// The litres between the puddles' mesh and the ground at this height.
fn litres_on(puddles: &TriMesh, ground: f32) -> f32 {
    let columns = puddles.faces().map(|face| (centroid(face).y - ground, area_vector(face).y));
    1000.0
        * columns
            .filter(|(height, _)| (0.0..0.02).contains(height))
            .map(|(height, area)| height * area)
            .sum::<f32>()
}

#[test]
fn a_stream_is_spilled_once_on_a_table_and_lies_there_in_a_puddle_of_its_volume_and_colour() {
    let mut bar = Bar::new();
    table(&mut bar, 0.0);
    pour(&mut bar, Liquid::wine().with_litres(0.1), 0.0);
    bar.wait(8.0);
    assert!(bar.spills.iter().all(|(at, _)| at.distance(Vec3::Y * 0.7) < 1e-3));
    assert_within(bar.spills.iter().map(|spill| spill.1).sum(), 1e-4, 1e-4);
    assert_within(bar.world.puddled() as f32, 1e-4, 1e-4);
    assert_within(litres_on(&bar.drawn(true), 0.7), 0.1, 0.1);
    let colors = bar.world.poured().flat_map(|puddle| puddle.mesh().colors);
    assert!(colors.into_iter().all(|color| color.x > 1.5 * color.y));
}

#[test]
fn a_puddle_stops_at_a_wall_and_drips_from_an_edge_and_then_fills_nothing() {
    let mut bar = Bar::new();
    table(&mut bar, 0.0);
    bar.block(Vec3::new(0.6, 0.1, 0.02), at(0.0, 0.75, -0.06));
    let under = bar.add(&cup(), Liquid::water().with_fill(0.0), at(0.32, 0.0, 0.0));
    pour(&mut bar, Liquid::water().with_litres(0.4), 0.22);
    bar.wait(20.0);
    let puddles = bar.drawn(true);
    assert!(puddles.positions.iter().all(|at| at.y < 0.1 || (at.x < 0.301 && at.z > -0.051)));
    assert!(litres_on(&puddles, 0.7) > 0.01 && litres_on(&puddles, 0.0) > 0.05);
    assert!(bar.liquid(under).fill() == 0.0 && bar.spills.iter().all(|(at, _)| at.y > 0.69));
}

#[test]
fn what_lands_on_a_slope_runs_down_it_and_drips_to_the_floor() {
    for degrees in [6.0, 30.0, 70.0] {
        let mut bar = Bar::new();
        table(&mut bar, degrees);
        pour(&mut bar, Liquid::water().with_litres(0.03), 0.0);
        bar.wait(12.0);
        assert!(bar.spills.iter().all(|(at, _)| at.distance(Vec3::Y * 0.7) < 1e-3));
        let (puddles, edge) = (bar.drawn(true).bounds(), 0.3 * degrees.to_radians().cos());
        assert!(
            puddles.max.y < 0.01 && (edge - 0.03..edge + 0.25).contains(&puddles.center().x),
            "{degrees}°: {puddles:?}"
        );
        assert_within(bar.world.puddled() as f32, 3e-5, 1e-3);
    }
}

#[test]
fn a_puddle_rides_its_table_and_falls_when_that_is_gone() {
    let mut bar = Bar::new();
    let (id, bounds) = (
        bar.world.add_obstacle(u64::MAX),
        wobble_runtime::Bounds::of([Vec3::new(-0.3, 0.6, -0.3), Vec3::new(0.3, 0.7, 0.3)]),
    );
    let shape = wobble_runtime::ObstacleShape::cuboid(bounds);
    pour(&mut bar, Liquid::water().with_litres(0.02), 0.0);
    bar.play(6.0, 60.0, |bar, time| {
        bar.world
            .place_obstacle_surfaces(id, [(shape.clone(), at(eased(time, 4.0, 6.0), 0.0, 0.0))]);
    });
    assert!(bar.drawn(true).bounds().center().distance(Vec3::new(1.0, 0.7, 0.0)) < 0.02);
    bar.world.remove_obstacle(id);
    bar.wait(2.0);
    assert!(bar.drawn(true).bounds().center().distance(Vec3::X) < 0.03);
    assert_within(bar.world.puddled() as f32, 2e-5, 1e-3);
}

#[test]
fn a_puddle_dries_at_the_rate_that_the_game_sets() {
    let mut bar = Bar::new();
    pour(&mut bar, Liquid::water().with_litres(0.2), 0.0);
    bar.wait(10.0);
    let area: f32 = bar.drawn(true).faces().map(|face| area_vector(face).y).sum();
    bar.world.set_drying(1e-4);
    bar.wait(1.0);
    assert_within(2e-4 - bar.world.puddled() as f32, 1e-4 * area, 0.05);
    bar.world.set_drying(1e-2);
    bar.wait(5.0);
    assert_eq!(bar.world.poured().count(), 0);
    assert_within(bar.world.spilled() as f32, 2e-4, 1e-5);
}

#[test]
fn a_game_can_answer_the_ray_casts() {
    let mut bar = Bar::new();
    pour(&mut bar, Liquid::water().with_litres(0.05), 0.0);
    for _ in 0..400 {
        bar.world.step_with(1.0 / 60.0, |ray| {
            Some(RayHit::new((0.5 - ray.origin.y) / ray.direction.y, Vec3::Y))
        });
    }
    assert_within(litres_on(&bar.drawn(true), 0.5), 0.05, 0.1);
}
