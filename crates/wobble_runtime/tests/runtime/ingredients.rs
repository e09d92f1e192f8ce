use std::f32::consts::TAU;

use proptest::prelude::*;
use wobble_runtime::glam::Vec3;
use wobble_runtime::liquid::{Layer, Outlet};
use wobble_runtime::{Color, Error, Event, Ingredient, Ingredients, Liquid, PropId};

use crate::bar::*;
use crate::rig::{assert_within, seeded};

const NAMES: [&str; 4] = ["oil", "syrup", "rum", "water"];

fn stocked() -> Bar {
    let (mut bar, apart) = (Bar::new(), |color, density| {
        Ingredient::new(color).with_density(density).with_mixes(false)
    });
    bar.world.set_ingredients(
        &Ingredients::default()
            .with("oil", apart(Color::linear_rgb(0.9, 0.8, 0.1), 900.0))
            .with("syrup", apart(Color::linear_rgb(0.6, 0.0, 0.0), 1300.0))
            .with("rum", Ingredient::new(Color::linear_rgb(0.4, 0.1, 0.0)).with_density(950.0)),
    );
    bar
}

/// Its settings, as a host that applies every update has them.
fn updated(bar: &mut Bar, tag: u64, liquid: &mut Liquid) {
    bar.world.take_updates(|own, update| {
        if own == tag {
            update.apply(liquid)
        }
    });
}

fn shake(bar: &mut Bar, vessel: PropId, seconds: f32) {
    bar.carry(vessel, seconds, 60.0, |time| at(0.05 * (1.0 - (TAU * 4.0 * time).cos()), 0.0, 0.0));
}

#[test]
fn a_game_adds_takes_swaps_and_moves_litres() {
    let mut bar = stocked();
    let [mug, glass] =
        [0.0, 1.0].map(|x| bar.add(&cup(), Liquid::of("rum").with_litres(0.1), at(x, 0.0, 0.0)));
    let (total, room) = (bar.total(), bar.liquid(mug).capacity() * 1000.0 - 0.15);
    assert_within(bar.world.add_liquid(mug, "oil", 0.05).unwrap(), 0.05, 1e-6);
    assert_within(bar.world.add_liquid(mug, "water", f32::INFINITY).unwrap(), room, 1e-5);
    assert_within(bar.world.swap_liquid(mug, "water", "wine", 0.2).unwrap(), 0.2, 1e-6);
    assert_within(
        bar.world.take_liquid(mug, Some("water"), 9.0).unwrap().litres(),
        room - 0.2,
        1e-5,
    );
    let moved = bar.world.transfer(mug, glass, 0.08).unwrap();
    bar.wait(0.1);
    for (name, litres) in [("oil", 0.05), ("rum", 0.01), ("wine", 0.02)] {
        assert_within(moved.litres_of(name), litres, 1e-5);
    }
    assert_within(bar.litres_of(glass, "rum"), 0.11, 1e-5);
    assert_within(bar.liquid(glass).mass(), 0.05 * 0.9 + 0.11 * 0.95 + 0.02, 1e-5);
    assert_within(bar.total() as f32, total as f32, 1e-6);

    let before = bar.world.contents(mug);
    assert_eq!(bar.world.add_liquid(mug, "rmu", 0.1), Err(Error::UnknownIngredient("rmu".into())));
    assert!(bar.world.swap_liquid(mug, "rum", "rmu", 0.1).is_err());
    for bad in [-1.0, f32::NAN] {
        assert_eq!(bar.world.transfer(mug, glass, bad), Err(Error::BadAmount));
    }
    bar.world.remove(glass);
    assert_eq!(bar.world.transfer(mug, glass, 0.1), Err(Error::NoSuchProp));
    assert_eq!(bar.world.contents(mug), before);
    assert_within(bar.total() as f32, total as f32, 1e-6);
}

#[test]
fn layers_lie_by_density_and_leave_by_the_lip_from_the_top_and_by_a_tap_from_its_height() {
    let layered = Liquid::water().with_contents(NAMES.map(|name| (name, 1.0))).with_litres(0.4);
    let mut bar = stocked();
    let poured = bar.add(&cup(), layered.clone(), at(0.0, 0.2, 0.0));
    let tapped = bar.add(
        &cup(),
        layered.with_outlet(Outlet::new(Vec3::new(0.045, 0.012, 0.0), 0.005)),
        at(1.0, 0.0, 0.0),
    );
    bar.carry(poured, 4.0, 60.0, |time| at(0.0, 0.2, 0.0) * tipped(33.0 * eased(time, 0.0, 3.0)));
    for (vessel, first) in [(poured, "oil"), (tapped, "syrup")] {
        for name in NAMES {
            let litres = bar.litres_of(vessel, name);
            assert!(
                if name == first { litres < 0.05 } else { (litres - 0.1).abs() < 1e-5 },
                "{name}: {litres}"
            );
        }
    }
}

#[test]
fn shaking_clouds_what_does_not_mix_and_is_measured() {
    let mut bar = stocked();
    let dressing = bar.add(
        &bottle(),
        Liquid::water().with_contents([("oil", 1.0), ("water", 3.0)]),
        at(0.0, 0.0, 0.0),
    );
    let clear = bar.liquid(dressing).color();
    shake(&mut bar, dressing, 2.0);
    assert!(bar.liquid(dressing).cloudiness() > 0.7 && bar.liquid(dressing).shaking().is_ongoing);
    assert!(bar.liquid(dressing).color().to_linear().blue > 2.0 * clear.to_linear().blue);
    assert!(
        (0.25..0.5).contains(&bar.world.take_liquid(dressing, None, 0.01).unwrap().share_of("oil"))
    );
    bar.wait(25.0);
    assert_eq!((bar.liquid(dressing).cloudiness(), bar.liquid(dressing).color()), (0.0, clear));
    assert!(!bar.world.any_liquid_changed());
    let bout = bar.liquid(dressing).shaking();
    assert!(!bout.is_ongoing);
    assert_within(bout.seconds, 2.0, 0.1);
    assert_within(bout.strength, 0.05 * (TAU * 4.0).powi(2) / 2f32.sqrt(), 0.1);

    let mut bar = stocked();
    let dropped = bar.add(&bottle(), Liquid::water(), at(0.0, 0.0, 0.0));
    bar.carry(dropped, 1.0, 60.0, |time| at(2.0 * time.min(0.5), 0.0, 0.0));
    assert!(bar.liquid(dropped).shaking().seconds < 0.1);
}

#[test]
fn g5_honey_in_a_mug_that_held_water_sloshes_as_honey() {
    let swings = [Liquid::honey(), Liquid::water().with_fill(0.0), Liquid::water()].map(|liquid| {
        let mut bar = Bar::new();
        let mug = bar.add(&cup(), liquid, at(0.0, 0.0, 0.0));
        let missing = bar.liquid(mug).capacity() * 500.0 - bar.liquid(mug).litres();
        bar.world.add_liquid(mug, "honey", missing.max(0.0)).unwrap();
        bar.carry(mug, 0.6, 60.0, |time| at(0.03 * eased(time, 0.0, 0.2), 0.0, 0.0));
        bar.liquid(mug).slosh()
    });
    assert!((swings[1] - swings[0]).abs() < 1e-4 && swings[2] > 10.0 * swings[0], "{swings:?}");
}

#[test]
fn g4_a_mixture_survives_edits_cloning_text_and_another_machine() {
    let (mut bar, mut own) =
        (stocked(), Liquid::water().with_color(Color::srgb(1.0, 1.0, 0.0)).with_fill(0.3));
    let mug = bar.add(&cup(), own.clone(), at(0.0, 0.0, 0.0));
    let jug =
        bar.add(&cup(), Liquid::water().with_color(Color::srgb(0.0, 0.0, 1.0)), at(1.0, 0.0, 0.0));
    bar.world.transfer(jug, mug, 0.13).unwrap();
    bar.world.add_liquid(mug, "syrup", 0.02).unwrap();
    bar.world.step(0.01);
    updated(&mut bar, 0, &mut own);
    let (contents, color) = (bar.liquid(mug).contents(), bar.liquid(mug).color().to_linear());
    assert!(color.green > 2.0 * color.red.max(color.blue));

    let edited = own.clone().with_fizz(0.8).with_lean(0.1).with_open(false);
    bar.world.set(mug, &edited).unwrap();
    bar.world.step(0.01);
    assert_within(bar.world.worked_out::<Liquid>(mug).unwrap().fizz.unwrap(), 0.8, 1e-6);
    let mut sent = Liquid::beer();
    sent.set_state(toml::from_str(&toml::to_string(&own.state()).unwrap()).unwrap());
    let saved = toml::from_str(&toml::to_string(&own).unwrap()).unwrap();
    let remote = bar.add(&cup(), Liquid::beer(), at(2.0, 0.0, 0.0));
    bar.world.set(remote, &sent).unwrap();
    let copies = [own.clone(), saved].map(|liquid| bar.add(&cup(), liquid, at(3.0, 0.0, 0.0)));
    for vessel in [mug, remote, copies[0], copies[1]] {
        let (now, shown) = (bar.liquid(vessel).contents(), bar.liquid(vessel).color().to_linear());
        contents.iter().for_each(|(name, litres)| assert_within(now.litres_of(name), litres, 1e-5));
        assert!((shown.green - color.green).abs() + (shown.red - color.red).abs() < 1e-4);
    }
    own.contents = [("rum".into(), 1.0)].into();
    bar.world.set(mug, &own).unwrap();
    assert_eq!(bar.world.contents(mug).unwrap().share_of("rum"), 1.0);
}

#[test]
fn a_vessel_that_is_emptied_and_given_a_fill_has_its_own_liquid_again() {
    let layers = [Layer::new(1.0, Color::BLACK), Layer::new(1.0, Color::WHITE)];
    for mut own in [
        Liquid::milk(),
        Liquid::wine().with_layers(layers),
        Liquid::water().with_contents([("oil", 1.0), ("rum", 3.0)]),
    ] {
        let (mut bar, first) = (stocked(), own.clone());
        let mug = bar.add(&cup(), own.clone(), at(0.0, 0.0, 0.0));
        let (contents, color) = (bar.liquid(mug).contents(), bar.liquid(mug).color());
        for litres in [0.2, 9.0] {
            bar.world.add_liquid(mug, "honey", 0.1).unwrap();
            bar.world.take_liquid(mug, None, litres).unwrap();
            bar.world.step(0.01);
            updated(&mut bar, 0, &mut own);
        }
        own.fill = 0.5;
        assert_eq!(own, first);
        bar.world.set(mug, &own).unwrap();
        assert_eq!((bar.liquid(mug).contents(), bar.liquid(mug).color()), (contents, color));
    }
}

#[test]
fn a_pour_is_heard_and_its_landing_foretold() {
    let mut bar = stocked();
    let pose = at(0.0, 0.7, 0.0) * tipped(180.0);
    let bottle = bar.add(&bottle(), Liquid::of("rum").with_litres(0.6), pose);
    let (mug, table) = (bar.add(&cup(), Liquid::of("rum").with_fill(0.0), at(0.0, 0.1, 0.0)), 7);
    let id = bar.world.add_obstacle(table);
    let top = wobble_runtime::Bounds::of([Vec3::new(-1.0, 0.0, -1.0), Vec3::new(1.0, 0.1, 1.0)]);
    bar.world.place_obstacle_surfaces(
        id,
        [(wobble_runtime::ObstacleShape::cuboid(top), at(0.0, 0.0, 0.0))],
    );
    bar.world.set_aiming(bottle, true);
    bar.world
        .set(
            bottle,
            &Liquid::of("rum")
                .with_litres(0.6)
                .with_open(true)
                .with_quality(wobble_runtime::liquid::Quality::Cheap),
        )
        .unwrap();
    bar.wait(1.0);
    let before = bar.liquid(mug).litres();
    let (mut outflow, mut inflow) = (0.0, 0.0);
    bar.play(2.0, 60.0, |bar, _| {
        (outflow, inflow) = (
            outflow + bar.liquid(bottle).outflow() / 120.0,
            inflow + bar.liquid(mug).inflow() / 120.0,
        )
    });
    [outflow, inflow]
        .into_iter()
        .for_each(|rate| assert_within(rate, (bar.liquid(mug).litres() - before) / 2.0, 0.06));
    let (landing, level) = (bar.world.landing(bottle).unwrap(), bar.liquid(mug).surface_point().y);
    assert!(landing.into == Some(1) && (landing.position.y - level).abs() < 2e-3);
    assert_within(bar.liquid(mug).impact_speed(), (2.0 * G * (0.4 - level)).sqrt(), 0.08);
    bar.wait(9.0);
    assert_eq!(bar.milestones(), [("filled", 1), ("overflowed", 1), ("emptied", 0)]);
    let mut heard = 0.0;
    for event in &bar.events {
        match event {
            Event::Poured { tag: 0, into: 1, contents, .. } => heard += contents.litres_of("rum"),
            Event::Spilled { on, .. } => assert_eq!(*on, Some(table)),
            _ => {}
        }
    }
    assert_within(heard, 0.6, 1e-4);
    let wet = bar.world.puddled();
    assert_within(bar.world.wipe(Vec3::Y * 0.1, 1.0).litres_of("rum"), wet as f32 * 1000.0, 1e-5);
    assert_eq!(bar.world.puddled(), 0.0);
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn each_ingredient_is_conserved_through_pours_splashes_dips_and_bursts(
        shares in [0.0..1f32, 0.0..1f32, 0.0..1f32, 0.0..1f32],
        (reach, hertz, tilt) in (0.0..0.15f32, 0.5..4f32, 40.0..170f32),
        fps in prop::sample::select(vec![20.0, 60.0, 144.0]),
    ) {
        let (mut bar, tub) = (stocked(), cup().transformed(wobble_runtime::glam::Affine3A::from_scale(Vec3::new(5.0, 2.0, 5.0))));
        let mixed = Liquid::water().with_contents(NAMES.into_iter().zip(shares)).with_fill(0.9);
        let vessels = [
            bar.add(&cup(), mixed.clone(), at(0.0, 0.5, 0.0)),
            bar.add(&cup(), mixed.with_outlet(Outlet::new(Vec3::new(0.045, 0.03, 0.0), 0.01)), at(0.1, 0.3, 0.0)),
            bar.add(&tub, Liquid::of("rum").with_fill(0.9), at(0.0, 0.0, 0.0)),
        ];
        let totals = |bar: &Bar| {
            let held = vessels.map(|vessel| bar.world.contents(vessel).unwrap());
            NAMES.map(|name| held.iter().chain(&[bar.world.in_flight_contents(), bar.world.spilled_contents()]).map(|it| it.litres_of(name)).sum::<f32>())
        };
        let start = totals(&bar);
        bar.play(3.5, fps, |bar, time| {
            let height = 0.3 + 0.2 * (2.0 * time).cos();
            bar.world.place(vessels[0], at(reach * (TAU * hertz * time).sin(), height, 0.0) * tipped(tilt * eased(time, 0.0, 3.0)));
            if time == 2.5 {
                bar.world.burst(vessels[2]).unwrap();
            }
            totals(bar).into_iter().zip(start).for_each(|(now, start)| assert_within(now, start, 2e-5));
        });
        for name in NAMES {
            let puddled: f32 = bar.world.puddles().map(|(_, it)| it.litres_of(name)).sum();
            prop_assert!(puddled <= 1.0001 * bar.world.spilled_contents().litres_of(name));
            prop_assert!(puddled >= 0.9 * bar.world.spilled_contents().litres_of(name));
        }
    }
}
