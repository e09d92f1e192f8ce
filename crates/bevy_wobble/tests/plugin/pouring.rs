use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_wobble::*;

use crate::game::*;

fn total(game: &Game, vessels: &[Entity]) -> f64 {
    let pouring = game.world().resource::<Pouring>();
    vessels.iter().map(|&vessel| f64::from(game.liquid(vessel).volume())).sum::<f64>()
        + pouring.in_flight()
        + pouring.spilled()
}

fn upside_down(height: f32) -> Transform {
    Transform::from_xyz(0.0, height + 0.3, 0.0).with_rotation(Quat::from_rotation_z(PI))
}

#[test]
fn l16_a_glass_fills_as_the_stream_lands_and_overflows_with_nothing_lost() {
    let mut game = Game::new();
    game.world_mut().resource_mut::<Pouring>().floor = Some(0.0);
    let glass = game.prop(cup(), Liquid::water().with_fill(0.0));
    let bottle =
        game.prop(bottle(), (Liquid::wine().with_fill(0.9).with_open(true), upside_down(1.25)));
    let start = total(&game, &[glass, bottle]);
    let mut reported = 0.0;
    game.play(14.0, 20.0, |game, t| {
        assert!((total(game, &[glass, bottle]) / start - 1.0).abs() < 1e-5);
        // The fall of 1.24 m takes half a second, less a little for the speed at the neck.
        let fill = game.liquid(glass).fill();
        assert!(
            fill <= 1.0 && (t > 0.46 || fill == 0.0) && (t < 0.6 || fill > 0.0),
            "{fill} at {t}"
        );
        for spill in game.world_mut().resource_mut::<Messages<Spilled>>().drain() {
            assert!(
                spill.source == glass
                    && spill.position.y.abs() < 1e-4
                    && spill.color.to_linear().green < 0.01
            );
            reported += spill.volume;
        }
    });
    assert_eq!(game.liquid(bottle).fill(), 0.0);
    assert_near(game.liquid(glass).fill(), 1.0, 0.005);
    assert_near(reported, start as f32 - game.liquid(glass).volume(), 1e-7);
}

#[test]
fn a_cup_that_is_tipped_slowly_keeps_what_geometry_says() {
    let mut game = Game::new();
    let cup = game.prop(cup(), Liquid::water().with_fill(0.95));
    game.play(11.0, 60.0, |game, t| {
        game.edit::<Transform>(cup).rotation = Quat::from_rotation_z(0.8 * (t / 6.0).min(1.0))
    });
    assert_near(game.liquid(cup).fill(), 1.0 - 0.04 * 0.8f32.tan() / 0.09, 0.015);
    assert_eq!(game.get::<Liquid>(cup).fill, game.liquid(cup).fill());
}

#[test]
fn l12_l17_a_corked_bottle_holds_and_an_uncorked_one_empties_through_its_layers() {
    let mut game = Game::new();
    let layers = [
        Layer::new(1.0, LinearRgba::RED),
        Layer::new(0.0, LinearRgba::GREEN),
        Layer::new(1.0, LinearRgba::BLUE),
    ];
    let bottle =
        game.prop(bottle(), (Liquid::water().with_fill(0.2).with_layers(layers), upside_down(0.2)));
    let glass = game.prop(cup(), Liquid::water().with_fill(0.0));
    game.wait(1.0);
    assert_eq!(game.liquid(bottle).fill(), 0.2);
    game.edit::<Liquid>(bottle).open = Some(true);
    game.wait(5.0);
    assert_eq!(
        (game.liquid(bottle).fill(), game.world().resource::<Pouring>().in_flight()),
        (0.0, 0.0)
    );
    // Equal parts of red and blue dye make purple.
    let purple = game.liquid(glass).color().to_linear().to_vec3();
    assert!(purple.x > 0.15 && (purple.x - purple.z).abs() < 0.02 && purple.y < 1e-3, "{purple}");
    assert_eq!(game.world().resource::<Pouring>().spilled(), 0.0);
}

#[test]
fn a_stream_leaves_with_the_vessel_s_velocity() {
    let mut game = Game::new();
    game.world_mut().resource_mut::<Pouring>().floor = Some(0.0);
    let bottle = game.prop(bottle(), (Liquid::water().with_open(true), upside_down(1.0)));
    game.play(1.0, 60.0, |game, t| game.edit::<Transform>(bottle).translation.x = 2.0 * t);
    let last = game.world_mut().resource_mut::<Messages<Spilled>>().drain().last().unwrap();
    assert_near(last.position.x, 2.0, 0.05);
}

#[test]
fn despawning_both_vessels_in_mid_pour_spills_the_rest_and_leaves_no_stream() {
    let mut game = Game::new();
    let vessels = [
        game.prop(cup(), Liquid::water()),
        game.prop(bottle(), (Liquid::wine().with_open(true), upside_down(0.3))),
    ];
    game.wait(0.5);
    let in_flight = game.world().resource::<Pouring>().in_flight();
    vessels.into_iter().for_each(|vessel| _ = game.world_mut().despawn(vessel));
    game.wait(11.0);
    assert!(
        in_flight > 0.0
            && (game.world().resource::<Pouring>().spilled() / in_flight - 1.0).abs() < 1e-9
    );
    assert_eq!(game.world_mut().query::<&Mesh3d>().iter(game.world()).count(), 0);
}

fn landings(game: &mut Game, seconds: f64) -> Vec<Vec3> {
    let mut all = Vec::new();
    game.play(seconds, 60.0, |game, _| {
        all.extend(
            game.world_mut().resource_mut::<Messages<Spilled>>().drain().map(|it| it.position),
        );
    });
    all
}

#[test]
fn an_obstacle_stops_a_stream_with_its_meshes_or_its_box_and_its_puddle_dries() {
    for (obstacle, top) in
        [(Obstacle::default(), 0.55), (Obstacle::default().with_size(Vec3::splat(0.4)), 0.7)]
    {
        let mut game = Game::new();
        let board = (Mesh3d(game.add(Cuboid::new(1.0, 0.1, 1.0))), Transform::default());
        game.world_mut().spawn((obstacle, Transform::from_xyz(0.0, 0.5, 0.0), children![board]));
        game.prop(bottle(), (Liquid::wine().with_litres(0.05).with_open(true), upside_down(1.0)));
        let landings = landings(&mut game, 4.0);
        assert!(!landings.is_empty() && landings.iter().all(|at| (at.y - top).abs() < 1e-4));
        let pouring = game.world().resource::<Pouring>();
        assert!((0.9..1.0).contains(&(pouring.puddled() / 5e-5)) && pouring.in_flight() == 0.0);

        let meshes =
            |game: &mut Game| game.world_mut().query::<&Mesh3d>().iter(game.world()).count();
        let wet = meshes(&mut game);
        game.world_mut().resource_mut::<Pouring>().drying = 0.01;
        game.wait(2.0);
        assert_eq!(
            (game.world().resource::<Pouring>().puddled(), meshes(&mut game)),
            (0.0, wet - 1)
        );
    }
}

#[test]
fn a_glass_that_is_a_child_of_an_obstacle_is_still_filled() {
    let mut game = Game::new();
    let table = game.prop(Cuboid::new(1.0, 0.01, 1.0), Obstacle::default());
    let glass = game.prop(cup(), (Liquid::water().with_fill(0.0), ChildOf(table)));
    game.prop(bottle(), (Liquid::wine().with_litres(0.05).with_open(true), upside_down(0.3)));
    assert_eq!(landings(&mut game, 4.0), []);
    assert_near(game.liquid(glass).litres(), 0.05, 1e-6);
}

#[test]
fn a_ray_caster_that_cannot_run_or_answers_nonsense_stops_nothing() {
    #[derive(Resource)]
    struct Missing;
    let casters = [
        RayCaster::new(|_: In<RayCast>, _: Res<Missing>| Some(RayHit::new(0.0, Vec3::Y))),
        RayCaster::new(|_: In<RayCast>| Some(RayHit::new(f32::NAN, Vec3::ZERO))),
    ];
    for caster in casters {
        let mut game = Game::new();
        game.insert_resource(caster).world_mut().resource_mut::<Pouring>().floor = Some(0.0);
        game.prop(bottle(), (Liquid::wine().with_open(true), upside_down(0.3)));
        let landings = landings(&mut game, 1.0);
        assert!(!landings.is_empty() && landings.iter().all(|at| at.y.abs() < 1e-4));
    }
}

#[test]
fn a_splash_dents_the_top_and_the_liquid_sleeps_again() {
    let mut game = Game::new();
    let tank = game.prop(Cuboid::default(), Liquid::water().with_wall(0.0));
    game.wait(0.2);
    game.world_mut().trigger(Splash::new(tank, Vec3::new(0.2, 3.0, 0.0)));
    game.wait(0.12);
    let [struck, far] = [0.2, -0.45].map(|x| game.liquid(tank).height_above(Vec3::X * x));
    assert!(struck > 0.005 && far.abs() < 0.2 * struck, "{struck} {far}");
    game.play(40.0, 10.0, |_, _| {});
    assert_eq!(
        game.liquid(tank).height_above(Vec3::X * 0.2),
        game.liquid(tank).height_above(Vec3::ZERO)
    );
}
