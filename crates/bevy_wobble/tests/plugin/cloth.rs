use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_wobble::tools::Findings;
use bevy_wobble::*;

use crate::game::*;

fn bounds(game: &mut Game, mesh: Entity) -> [Vec3; 2] {
    let points = game.surface(mesh).positions;
    [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap())
}

fn calm() -> Game {
    let mut game = Game::new();
    game.insert_resource(Wind::new(Vec3::ZERO));
    game
}

#[test]
fn only_the_parts_with_cloth_are_taken_over_and_cloth_follows_its_own_node() {
    let mut game = calm();
    let root = game.world_mut().spawn(Flag::default()).id();
    let [mast, banner] =
        [(Mesh::from(Cuboid::new(2.0, 0.05, 0.05)), 0.52), (Rectangle::default().into(), 0.0)].map(
            |(mesh, y)| {
                let look = (
                    Mesh3d(game.add(mesh)),
                    MeshMaterial3d::<StandardMaterial>(game.add(Color::WHITE)),
                );
                game.world_mut().spawn((look, Transform::from_xyz(0.0, y, 0.0), ChildOf(root))).id()
            },
        );
    game.prepare();
    assert!(
        game.world().get::<SourceMaterial>(mast).is_none()
            && game.world().get::<SourceMaterial>(banner).is_some()
    );
    let cloths =
        game.world_mut().run_system_once(move |findings: Findings| findings.cloths(root)).unwrap();
    assert!(
        cloths.len() == 1
            && cloths[0].hold == "top"
            && cloths[0].pins.iter().all(|pin| (pin.y - 0.5).abs() < 1e-3)
    );

    game.play(1.0, 60.0, |game, time| {
        game.edit::<Transform>(banner).translation.z = 3.0 * time * time
    });
    let [min, max] = bounds(&mut game, banner);
    assert!((max.z - 3.0).abs() < 0.01 && min.z < 2.4, "{min} {max}");
}

#[test]
fn a_model_with_no_cloth_stays_still_and_a_bone_that_it_lacks_is_named() {
    let mut game = Game::new();
    let ball = game.prop(Sphere::new(0.5), Flag::default());
    game.wait(0.5);
    assert!(game.world().get::<SourceMaterial>(ball).is_none());
    let cape = game.prop(Rectangle::default(), Flag::default().with_bone("chest"));
    assert!(
        matches!(game.get::<EffectStatus>(cape), EffectStatus::Failed(why) if why.contains("chest"))
    );
}

#[test]
fn a_fan_lifts_a_sheet_until_it_is_removed_and_a_game_reads_the_same_air() {
    let mut game = calm();
    let sheet = game.prop(Rectangle::default(), Flag::default().with_pin(PinnedEdge::Top));
    let place = Transform::from_xyz(0.0, 0.0, -1.5).looking_to(Vec3::Z, Vec3::Y);
    let fan = game.world_mut().spawn((WindSource::fan(Vec3::NEG_Z, 8.0), place)).id();
    game.wait(2.0);
    let air = game.world_mut().run_system_once(|wind: WindField| wind.at(Vec3::ZERO)).unwrap();
    assert!(
        air.abs_diff_eq(Vec3::Z * 8.0 * (15.0f32 / 16.0).powi(2), 1e-3)
            && bounds(&mut game, sheet)[1].z > 0.6
    );
    game.world_mut().despawn(fan);
    game.wait(8.0);
    assert!(bounds(&mut game, sheet)[1].z < 0.08);
}

#[test]
fn cloth_and_jelly_stay_out_of_an_obstacle() {
    let mut game = Game::new();
    game.insert_resource(Wind::new(Vec3::Z * 8.0));
    let wall = Mesh3d(game.add(Cuboid::new(9.0, 9.0, 0.2)));
    game.world_mut().spawn((wall, Obstacle::default(), Transform::from_xyz(0.0, 0.0, 0.4)));
    let sheet = game.prop(Rectangle::default(), Flag::default().with_pin(PinnedEdge::Top));
    let jelly =
        game.prop(Sphere::new(0.45), (Jelly::default(), Transform::from_xyz(2.0, 0.0, 0.0)));
    game.wait(2.0);
    for prop in [sheet, jelly] {
        assert!((0.2..0.305).contains(&bounds(&mut game, prop)[1].z));
    }
}

#[test]
fn a_grip_pulls_a_jelly_until_it_is_removed() {
    let mut game = Game::new();
    let jelly = game.prop(Cuboid::default(), Jelly::default());
    game.world_mut().entity_mut(jelly).insert(Grip::new(Vec3::Y * 0.5).with_pull(Vec3::Y * 0.3));
    game.wait(1.0);
    assert_near(bounds(&mut game, jelly)[1].y, 0.8, 0.01);
    game.world_mut().entity_mut(jelly).remove::<Grip>();
    game.wait(6.0);
    assert_eq!(game.surface(jelly).positions, game.rest(jelly));
}
