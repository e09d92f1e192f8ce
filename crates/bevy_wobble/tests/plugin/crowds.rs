//! What keeps a crowd cheap must not change what it does.

use bevy::camera::primitives::Aabb;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_wobble::tools::Snapshots;
use bevy_wobble::*;

use crate::game::*;

fn bulge(game: &mut Game, jelly: Entity) -> f32 {
    let to_local = game.get::<GlobalTransform>(jelly).affine().inverse();
    let pairs = game.rest(jelly).into_iter().zip(game.surface(jelly).positions);
    pairs.map(|(rest, now)| rest.distance(to_local.transform_point3(now))).fold(0.0, f32::max)
}

#[test]
fn a_settled_jelly_wakes_for_a_poke_a_shove_or_a_supplied_velocity() {
    let mut game = Game::new();
    let jelly = game.prop(Sphere::new(0.2), (Jelly::default(), Refinement::OFF));
    let disturbances: [fn(&mut Game, Entity); 3] = [
        |game, jelly| game.world_mut().trigger(Poke::new(jelly, Vec3::Y * 0.2)),
        |game, jelly| {
            game.play(0.1, 60.0, |game, _| game.edit::<Transform>(jelly).translation.x += 0.01)
        },
        |game, jelly| _ = game.world_mut().entity_mut(jelly).insert(SuppliedVelocity(Vec3::X)),
    ];
    for disturb in disturbances {
        game.wait(8.0);
        assert!(bulge(&mut game, jelly) < 1e-6);
        disturb(&mut game, jelly);
        game.wait(0.08);
        assert!(bulge(&mut game, jelly) > 0.005);
    }
}

#[test]
fn the_box_covers_every_effect_as_a_prop_turns_shrinks_and_is_poked() {
    let mut game = Game::new();
    let limits = (Refinement::within(300), Aabb::default());
    let sheet = || Rectangle::new(0.6, 0.4);
    let props = [
        game.prop(sheet(), (Wave::default().with_amplitude(0.1), limits)),
        game.prop(sheet(), (Flag::default(), limits)),
        game.prop(Cuboid::default(), (Pulse::heartbeat().with_amplitude(0.2), limits)),
        game.prop(Cuboid::new(0.5, 0.2, 0.3), (Jelly::default().with_sway(4.0), limits)),
    ];
    for frame in 0..90 {
        let time = frame as f32 / 30.0;
        for prop in props {
            *game.edit(prop) = Transform::from_xyz(0.3 * (7.0 * time).sin(), 0.0, 0.0)
                .with_rotation(Quat::from_rotation_y(time))
                .with_scale(Vec3::new(1.0, 1.2, 0.9) / (1.0 + time));
            if frame % 11 == 0 {
                game.world_mut().trigger(Poke::new(prop, Vec3::Y * 0.1).with_strength(3.0));
            }
        }
        game.frame(1.0 / 30.0);
        for (index, prop) in props.into_iter().enumerate() {
            let to_local = game.get::<GlobalTransform>(prop).affine().inverse();
            let bounds = *game.get::<Aabb>(prop);
            let is_inside = |point: &Vec3| {
                let offset = to_local.transform_point3a((*point).into()) - bounds.center;
                offset.abs().cmple(bounds.half_extents).all()
            };
            assert!(game.surface(prop).positions.iter().all(is_inside), "{index} in frame {frame}");
        }
    }
}

#[test]
fn cheap_liquid_in_a_closed_skin_adds_no_entity_and_still_exports_glass_and_liquid() {
    let mut game = Game::new();
    let cheap = Liquid::wine().with_quality(Quality::Cheap).with_wall(0.0);
    let tank = game.prop(Cuboid::default(), cheap.clone());
    assert!(game.world().get::<Children>(tank).is_none());
    let drawn = game.world_mut().run_system_once(move |snapshots: Snapshots| snapshots.of(tank));
    let tops: Vec<f32> = (drawn.unwrap().iter())
        .map(|snapshot| {
            snapshot.mesh.positions.iter().map(|point| point.y).fold(f32::MIN, f32::max)
        })
        .collect();
    assert_eq!(tops.len(), 2);
    assert_near(tops[0], 0.5, 1e-6);
    assert_near(tops[1], 0.0, 0.01);

    // An open cup's liquid is seen through its mouth too, so it keeps a mesh of its own.
    let cup = game.prop(cup().with_computed_normals(), cheap);
    assert_eq!(game.get::<Children>(cup).len(), 1);
}
