use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use bevy_wobble::*;

use crate::game::*;

#[test]
fn a_stalk_leans_from_an_obstacle_of_its_meshes_or_of_a_given_size_until_that_is_gone() {
    let mut game = Game::new();
    game.insert_resource(Wind::new(Vec3::ZERO));
    let stalk = game.prop(turned(&[[0.006, 0.0], [0.006, 0.5], [0.0, 1.0]]), Foliage::default());
    let lean = |game: &mut Game| {
        game.wait(6.0);
        let tip = game.rest(stalk).iter().position(|point| point.y == 1.0).unwrap();
        game.surface(stalk).positions[tip].x
    };
    assert_near(lean(&mut game), 0.0, 1e-3);

    let body = (Transform::default(), Aabb::enclosing([-0.25, 0.25].map(Vec3::splat)).unwrap());
    let place = Transform::from_xyz(0.2, 0.9, 0.0).with_scale(Vec3::new(1.0, 3.6, 1.0));
    let walker = game.world_mut().spawn((Obstacle::default(), place, children![body])).id();
    assert!(lean(&mut game) < -0.3);
    game.world_mut().despawn(walker);
    assert_near(lean(&mut game), 0.0, 1e-3);

    let post = Obstacle::default().with_size(Vec3::new(0.5, 1.8, 0.5));
    let post = game.world_mut().spawn((post, Transform::from_xyz(-0.2, 0.9, 0.0))).id();
    assert!(lean(&mut game) > 0.3);
    game.world_mut().entity_mut(post).remove::<Obstacle>();
    assert_near(lean(&mut game), 0.0, 1e-3);
}
