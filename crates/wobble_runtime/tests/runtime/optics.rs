//! What an adapter is given to draw refracting bodies with.

use proptest::prelude::*;
use wobble_runtime::glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use wobble_runtime::liquid::Quality;
use wobble_runtime::optics::{self, Beam, Caster, Footprint, Lamp, fresh_copies};
use wobble_runtime::{Bounds, Liquid, World, liquid};

use crate::every_deformer::assert_valid;
use crate::rig::*;

const BOTTLE: Bounds =
    Bounds { min: Vec3::new(-0.04, 0.0, -0.04), max: Vec3::new(0.04, 0.3, 0.04) };
const PIXELS: Vec2 = Vec2::new(1920.0, 1080.0);

fn lens() -> Mat4 {
    Mat4::perspective_infinite_reverse_rh(0.8, 16.0 / 9.0, 0.1)
}

fn bottle_at(x: f32, distance: f32) -> Option<Footprint> {
    let pose = Affine3A::from_translation(Vec3::new(x, -0.15, -distance));
    Some(Footprint::new(BOTTLE, &pose, &Affine3A::IDENTITY, &lens(), PIXELS))
}

/// Each module's opening comment lists what the adapter defines, and nothing else may be missing.
#[test]
fn the_wgsl_is_valid_given_only_what_it_asks_of_an_adapter() {
    let source: String = optics::wgsl().into_iter().map(|(_, source)| source).collect();
    let mut stubs = String::new();
    for asked in source.lines().filter_map(|line| line.strip_prefix("//     ")) {
        let asked = asked.split("   ").next().unwrap();
        stubs += &match asked.split_once("-> ") {
            Some((_, kind)) => format!("{asked} {{ return {kind}(); }}\n"),
            None => format!("{asked} = true;\n"),
        };
    }
    assert_valid(&[liquid::wgsl(), liquid::wgsl_readers(), source, stubs].concat());
}

#[test]
fn the_picture_is_copied_only_for_what_has_something_new_behind_it() {
    let row = |distance: f32| (0..10).map(move |at| bottle_at(0.12 * at as f32 - 0.6, distance));
    assert_eq!(fresh_copies(&row(2.0).collect::<Vec<_>>()), [0]);
    assert_eq!(fresh_copies(&row(2.3).chain(row(2.0)).collect::<Vec<_>>()), [0, 10]);
    assert_eq!(fresh_copies(&[None, bottle_at(-0.5, 2.0), None, bottle_at(0.5, 2.0)]), [1, 3]);
    assert_eq!(fresh_copies(&[bottle_at(0.0, 60.0), bottle_at(0.0, 50.0)]), [0; 0]);
    let queue: Vec<_> = (0..60).map(|at| bottle_at(0.0, 8.0 - 0.1 * at as f32)).collect();
    assert_eq!(fresh_copies(&queue), std::iter::once(0).chain(29..60).collect::<Vec<_>>());
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn beams_fit_their_texture_and_never_overlap(distances in prop::collection::vec(0.5f32..30.0, 1..300)) {
        let caster = |&distance: &f32| Caster { bounds: BOTTLE, pose: Affine3A::from_translation(Vec3::NEG_Z * distance), address: 0 };
        let casters: Vec<Caster> = distances.iter().map(caster).collect();
        let sun = Lamp::Distant { toward: Vec3::new(0.6, 0.8, 0.0), illuminance: 1.0 };
        let unreaching = Lamp::Near { position: Vec3::Y * 9.0, intensity: 1e6, range: 2.0 };
        let beams = Beam::plan(&casters, &[unreaching, sun], &Affine3A::IDENTITY, &lens(), PIXELS);
        prop_assert_eq!(beams.len(), casters.len());
        let squares: Vec<_> = beams.iter().map(|beam| (beam.corner(), beam.corner() + beam.side())).collect();
        for (index, (low, high)) in squares.iter().enumerate() {
            prop_assert!(high.max_element() <= Beam::ATLAS);
            prop_assert!(squares[..index].iter().all(|other| other.0.cmpge(*high).any() || other.1.cmple(*low).any()));
        }
    }
}

#[test]
fn a_film_keeps_a_vessel_awake_until_it_has_drained_and_cheap_liquid_has_none() {
    let cup = part(&turned(
        &[[0.0, 0.0], [0.045, 0.0], [0.045, 0.2], [0.04, 0.2], [0.04, 0.01], [0.0, 0.01]],
        32,
    ));
    let [full, cheap] = [Quality::Full, Quality::Cheap].map(|quality| {
        let mut world = World::new();
        let (prop, liquid) = (world.add(0), Liquid::water().with_quality(quality));
        world.set(prop, &liquid).unwrap();
        let shape =
            world.recipe(prop, 1.0).unwrap().prepare(std::slice::from_ref(&cup)).unwrap().shape;
        world.set_shape(prop, &shape).unwrap();
        world.place(prop, Affine3A::from_quat(Quat::from_rotation_y(1.0)));
        (0..120).for_each(|_| world.step(1.0 / 60.0));
        world.set(prop, &liquid.with_fill(0.2)).unwrap();
        let awake = (0..1200).take_while(|_| {
            world.step(1.0 / 60.0);
            world.any_liquid_changed()
        });
        awake.count() as f32 / 60.0
    });
    // It sinks by dh/dt = −h / 3 − 0.025 widths a second, from 0.3 × 19 cm in a cup of 8.
    assert_within(full, 3.0 * (1.0 + 0.3 * 0.19 / 0.08 / (3.0 * 0.025f32)).ln(), 0.15);
    assert!(cheap < 1.5, "{cheap}");
}
