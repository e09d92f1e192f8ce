use bevy::prelude::*;
use bevy_wobble::*;

use crate::game::*;

fn shake(game: &mut Game, entity: Entity, seconds: f64) {
    game.play(seconds, 60.0, |game, t| {
        game.edit::<Transform>(entity).translation.x = 0.02 * (1.0 - (12.0 * t).cos())
    });
}

#[test]
fn l2_a_scaled_mirrored_child_of_a_turning_parent_holds_its_share_level() {
    let mut game = Game::new();
    let parent = game.world_mut().spawn(Transform::from_xyz(3.0, 0.0, 0.0)).id();
    let tank = Mesh::from(Cuboid::from_length(0.002)).translated_by(Vec3::X * 0.05);
    let scale = Transform::from_scale(Vec3::new(-100.0, 300.0, 50.0));
    let tank = game.prop(
        tank,
        (Liquid::water().with_fill(0.25).with_wall(0.0).with_damping(0.5), scale, ChildOf(parent)),
    );
    game.play(1.0, 60.0, |game, t| {
        game.edit::<Transform>(parent).rotation = Quat::from_rotation_x(t * 90f32.to_radians())
    });
    game.wait(12.0);
    assert_near(game.liquid(tank).capacity(), 0.2 * 0.6 * 0.1, 1e-5);
    assert!(game.tilt(tank) < 0.05);
    assert!(game.liquid(tank).surface_point().abs_diff_eq(Vec3::new(-2.0, -0.025, 0.0), 1e-3));
}

#[test]
fn l3_a_paused_liquid_is_frozen_and_nothing_builds_up() {
    let mut game = Game::new();
    let [paused, control] = [(); 2].map(|()| game.prop(bottle(), Liquid::water()));
    game.play(0.3, 60.0, |game, t| {
        [paused, control]
            .into_iter()
            .for_each(|entity| game.edit::<Transform>(entity).translation.x = t * t * 0.5)
    });
    game.world_mut().resource_mut::<Time<Virtual>>().pause();
    let frozen = game.liquid(paused).surface_normal();
    game.play(1.0, 60.0, |game, t| game.edit::<Transform>(paused).translation.z = 0.1 * t);
    assert!(game.tilt(paused) > 1.0 && game.liquid(paused).surface_normal() == frozen);
    game.world_mut().resource_mut::<Time<Virtual>>().unpause();
    game.wait(0.2);
    assert!(
        game.liquid(paused)
            .surface_normal()
            .abs_diff_eq(game.liquid(control).surface_normal(), 1e-5)
    );
}

#[test]
fn l6_a_marked_teleport_of_an_ancestor_neither_sloshes_nor_spills() {
    let mut game = Game::new();
    let tray = game.world_mut().spawn(Transform::from_xyz(900.0, 0.0, 0.0)).id();
    let cup = game.prop(cup(), (Liquid::water().with_fill(1.0), ChildOf(tray)));
    game.wait(0.1);
    game.world_mut().entity_mut(tray).insert((Transform::from_xyz(900.02, 0.0, 0.0), Teleported));
    game.play(0.5, 60.0, |game, _| assert_eq!(game.tilt(cup), 0.0));
    assert_eq!(game.liquid(cup).fill(), 1.0);
    assert!(game.world().get::<Teleported>(tray).is_none());
}

#[test]
fn l9_carried_in_fixed_update_it_stays_level_at_any_frame_rate() {
    for fps in [60.0, 144.0] {
        let mut game = Game::new();
        game.add_systems(
            FixedUpdate,
            |mut carried: Query<&mut Transform, Without<ChildOf>>, time: Res<Time>| {
                carried
                    .iter_mut()
                    .for_each(|mut transform| transform.translation.x += 3.0 * time.delta_secs());
            },
        );
        let hand = game.world_mut().spawn(Transform::default()).id();
        let bottle = game.prop(bottle(), (Liquid::water(), ChildOf(hand)));
        game.play(5.0, fps, |game, t| {
            assert!(t < 4.0 || game.tilt(bottle) < 0.5, "{} at {fps} fps", game.tilt(bottle))
        });
    }
}

#[test]
fn l10_it_levels_with_sideways_gravity() {
    let mut game = Game::new();
    let bottle = game.prop(bottle(), Liquid::water().with_damping(0.5));
    game.insert_resource(WobbleGravity(Vec3::X * 5.0));
    game.wait(15.0);
    assert!(game.liquid(bottle).surface_normal().abs_diff_eq(Vec3::NEG_X, 0.01));
}

#[test]
fn l11_bottles_that_share_a_mesh_and_a_material_slosh_apart() {
    let mut game = Game::new();
    let look = (
        Mesh3d(game.add(bottle())),
        MeshMaterial3d::<StandardMaterial>(game.add(Color::WHITE)),
        Liquid::wine(),
    );
    let [shaken, still] = [(); 2].map(|()| game.world_mut().spawn(look.clone()).id());
    game.prepare();
    shake(&mut game, shaken, 0.5);
    assert!(game.liquid(shaken).slosh() > 0.2);
    assert_eq!((game.tilt(still), game.liquid(still).slosh()), (0.0, 0.0));
}

#[test]
fn a_supplied_velocity_is_felt_in_place_of_the_transform_s() {
    let mut game = Game::new();
    let bottle = game.prop(bottle(), (Liquid::water(), SuppliedVelocity::default()));
    shake(&mut game, bottle, 0.5);
    assert_eq!(game.tilt(bottle), 0.0);
    game.play(6.0, 60.0, |game, t| game.edit::<SuppliedVelocity>(bottle).0.z = 9.81 * t);
    assert_near(game.tilt(bottle), 45.0, 0.5);
}

#[test]
fn a_game_can_set_litres_and_ask_for_depth_and_centre_of_mass() {
    let mut game = Game::new();
    let tank = game.prop(
        Cuboid::from_length(0.2),
        (Liquid::water().with_litres(2.0).with_wall(0.0), Transform::from_xyz(1.0, 0.1, 0.0)),
    );
    let liquid = game.liquid(tank);
    assert_near(liquid.litres(), 2.0, 1e-4);
    assert_near(game.get::<Liquid>(tank).fill, 0.25, 1e-5);
    assert_near(liquid.depth_at(Vec3::new(1.05, 0.02, 0.0)).unwrap(), 0.03, 1e-4);
    assert_eq!(
        [liquid.depth_at(Vec3::new(1.0, 0.06, 0.0)), liquid.depth_at(Vec3::new(1.2, 0.02, 0.0))],
        [None; 2]
    );
    assert!(liquid.center_of_mass().abs_diff_eq(Vec3::new(1.0, 0.025, 0.0), 1e-4));
    game.edit::<Liquid>(tank).fill = 0.5;
    game.frame(0.0);
    assert_near(game.liquid(tank).litres(), 4.0, 1e-4);
}

#[test]
fn a_float_rides_the_surface_and_stays_inside_the_walls() {
    let mut game = Game::new();
    let cup = game.prop(cup(), Liquid::water().with_open(false));
    let cork = game
        .world_mut()
        .spawn((
            Floating::default().with_radius(0.01),
            Transform::from_xyz(0.2, 0.0, 0.0),
            ChildOf(cup),
        ))
        .id();
    game.frame(0.0);
    game.play(2.0, 60.0, |game, t| {
        let (at, liquid) = (game.get::<GlobalTransform>(cork).translation(), game.liquid(cup));
        assert!((at - game.get::<Transform>(cup).translation).xz().length() < 0.031);
        assert_near((at - liquid.surface_point()).dot(liquid.surface_normal()), 0.0, 1.5e-3);
        game.edit::<Transform>(cup).translation.x = 0.02 * (1.0 - (12.0 * t).cos());
    });
}

#[test]
fn props_recover_from_settings_and_poses_that_are_not_finite() {
    let mut game = Game::new();
    let broken = Liquid::water()
        .with_fill(f32::NAN)
        .with_damping(f32::INFINITY)
        .with_frequency(-1.0)
        .with_color(Color::srgb(f32::NAN, 0.0, 0.0));
    let props = [
        game.prop(bottle(), broken),
        game.prop(cup(), Liquid::beer()),
        game.prop(
            Cuboid::default(),
            (
                Wave::default().with_wavelength(0.0).with_amplitude(f32::NAN),
                Flag::default(),
                Jelly::default().with_speed(f32::NAN),
            ),
        ),
    ];
    for pose in [
        Transform::from_scale(Vec3::ZERO),
        Transform::from_xyz(f32::NAN, 0.0, 0.0),
        Transform::from_scale(Vec3::splat(1e30)),
        Transform::default(),
    ] {
        props.iter().for_each(|&prop| *game.edit::<Transform>(prop) = pose);
        game.wait(0.1);
    }
    assert!(props[..2].iter().all(|&prop| game.liquid(prop).surface_point().is_finite()));
    assert_eq!(game.liquid(props[0]).fill(), 0.5);
    assert!(game.surface(props[2]).positions.iter().all(|position| position.is_finite()));
}

#[test]
fn a_settled_liquid_sleeps_and_wakes_for_a_move_an_edit_or_new_gravity() {
    let mut game = Game::new();
    let vessel = game.prop(bottle(), Liquid::water());
    let is_stepped = |game: &mut Game| {
        let last_changed = |game: &Game| {
            game.world().entity(vessel).get_ref::<ComputedLiquid>().unwrap().last_changed()
        };
        let before = last_changed(game);
        game.frame(0.02);
        last_changed(game) != before
    };
    let disturbances: [fn(&mut Game, Entity); 3] = [
        |game, vessel| game.edit::<Transform>(vessel).translation.x += 0.002,
        |game, vessel| game.edit::<Liquid>(vessel).fill = 0.3,
        |game, _| game.world_mut().resource_mut::<WobbleGravity>().0.x = 1.0,
    ];
    for disturb in disturbances {
        game.play(15.0, 20.0, |_, _| {});
        assert!(!is_stepped(&mut game));
        disturb(&mut game, vessel);
        assert!(is_stepped(&mut game));
    }
}
