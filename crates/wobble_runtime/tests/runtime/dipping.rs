use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::glam::{Affine3A, Vec3};
use wobble_runtime::liquid::{Buoy, Drift};
use wobble_runtime::{Bounds, Ingredient, Ingredients, Liquid, ObstacleShape};

use crate::bar::*;
use crate::rig::assert_within;

/// Inside, 20 cm in radius, from 3 cm to 30 cm up.
fn tub() -> TriMesh {
    cup().transformed(Affine3A::from_scale(Vec3::new(5.0, 3.0, 5.0)))
}

#[test]
fn a_cup_that_is_pushed_under_fills_with_what_is_there_and_comes_up_dripping() {
    for fps in [30.0, 120.0] {
        let mut bar = Bar::new();
        let pot = bar.add(&tub(), Liquid::wine().with_fill(0.7), at(0.0, 0.0, 0.0));
        let ladle = bar.add(&cup(), Liquid::water().with_fill(0.0), at(0.0, 0.3, 0.0));
        let (level, area) = (bar.liquid(pot).surface_point().y, bar.liquid(pot).capacity() / 0.27);
        let lower = |bar: &mut Bar, from: f32, to: f32| {
            bar.carry(ladle, 2.0, fps, |time| {
                at(0.0, from + (to - from) * eased(time, 0.0, 1.5), 0.0)
            })
        };
        lower(&mut bar, 0.3, 0.15);
        let risen = bar.liquid(pot).surface_point().y;
        assert_eq!(bar.liquid(ladle).fill(), 0.0);
        assert_within(
            (risen - level) * area,
            area * (0.045f32 / 0.2).powi(2) * (risen - 0.15),
            0.06,
        );
        lower(&mut bar, 0.15, 0.08);
        assert!(
            bar.liquid(ladle).fill() > 0.999
                && bar.liquid(ladle).contents().share_of("wine") == 1.0
        );
        lower(&mut bar, 0.08, 0.4);
        assert!(bar.world.in_flight() > 1e-7 && !bar.drawn(false).triangles.is_empty());
        bar.wait(6.0);
        assert!(
            bar.liquid(ladle).fill() > 0.97 && bar.world.in_flight() + bar.world.spilled() == 0.0
        );
        assert_within(
            (level - bar.liquid(pot).surface_point().y) * area,
            bar.liquid(ladle).volume(),
            0.02,
        );
    }
}

#[test]
fn a_corked_cup_and_an_upturned_one_stay_empty_under_water() {
    for (open, turn) in [(false, 0.0), (true, 180.0)] {
        let mut bar = Bar::new();
        bar.add(&tub(), Liquid::water().with_fill(0.8), at(0.0, 0.0, 0.0));
        let pose = |height: f32| at(0.0, height, 0.0) * tipped(turn) * at(0.0, -0.05, 0.0);
        let bell = bar.add(&cup(), Liquid::water().with_fill(0.0).with_open(open), pose(0.4));
        bar.carry(bell, 3.0, 60.0, |time| pose(0.4 - 0.28 * eased(time, 0.0, 2.0)));
        assert!(bar.liquid(bell).fill() < 0.01);
    }
}

#[test]
fn a_block_raises_the_level_by_its_volume_and_can_make_it_overflow() {
    for (fill, spills) in [(0.6, false), (0.9, true)] {
        let mut bar = Bar::new();
        let mug = bar.add(&cup(), Liquid::water().with_fill(fill), at(0.0, 0.0, 0.0));
        let (level, capacity, size) =
            (bar.liquid(mug).surface_point().y, bar.liquid(mug).capacity(), Vec3::splat(0.04));
        let (block, shape) = (
            bar.block(size, at(0.0, 0.2, 0.0)),
            ObstacleShape::cuboid(Bounds::of([size * -0.5, size * 0.5])),
        );
        bar.play(6.0, 60.0, |bar, time| {
            bar.world.place_obstacle_surfaces(
                block,
                [(shape.clone(), at(0.0, 0.2 - 0.165 * eased(time, 0.0, 2.0), 0.0))],
            )
        });
        if spills {
            assert_within(bar.liquid(mug).volume(), capacity - 64e-6, 0.01);
            assert_eq!(bar.milestones(), [("filled", 0), ("overflowed", 0)]);
        } else {
            assert_within(bar.liquid(mug).surface_point().y - level, 64e-6 / capacity * 0.09, 0.02);
            assert!(!bar.world.any_liquid_changed());
            bar.world.remove_obstacle(block);
            bar.wait(0.1);
            assert!((bar.liquid(mug).surface_point().y - level).abs() < 1e-5);
        }
    }
}

#[test]
fn a_cube_floats_as_deep_as_its_density_says_or_between_layers_or_sinks() {
    // The water is 12 cm deep under as much oil. A cube of 6 cm lies with this much of it under a height.
    for (density, height, under) in [(400.0, 0.27, 0.03), (900.0, 0.15, 0.03), (2500.0, 0.03, 0.0)]
    {
        let mut bar = Bar::new();
        bar.world.set_ingredients(
            &Ingredients::default()
                .with("oil", Ingredient::default().with_density(800.0).with_mixes(false)),
        );
        let layers =
            Liquid::water().with_contents([("oil", 1.0), ("water", 1.0)]).with_fill(0.24 / 0.27);
        let (pot, mut drift, mut place) =
            (bar.add(&tub(), layers, at(0.0, 0.0, 0.0)), Drift::default(), Vec3::ZERO);
        let (buoy, level) = (
            Buoy::new(
                ObstacleShape::cuboid(Bounds::of([Vec3::splat(-0.03), Vec3::splat(0.03)])),
                density,
            ),
            bar.liquid(pot).surface_point().y,
        );
        bar.play(12.0, 60.0, |bar, _| {
            place = bar
                .world
                .float(pot, &mut drift, &at(0.0, 0.33, 0.0), 0.04, Some(&buoy))
                .unwrap()
                .translation
                .into()
        });
        assert!((place.y - 0.03 + under - height).abs() < 4e-3, "{density}: {place}");
        let risen = (bar.liquid(pot).surface_point().y - level) * bar.liquid(pot).capacity() / 0.27;
        assert_within(risen, 0.06f32.powi(3) * (density / 800.0).min(1.0), 0.08);
    }
}
