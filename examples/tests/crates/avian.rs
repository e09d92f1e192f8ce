//! The `spill` example's ray casts, against avian's colliders.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_wobble::{Liquid, Pouring, RayCaster, Spilled, WobblePlugin};

#[allow(dead_code)]
#[path = "../../spill.rs"]
mod spill;

#[test]
fn a_stream_passes_its_own_collider_and_lands_on_another() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), TransformPlugin, WobblePlugin))
        .add_plugins(PhysicsPlugins::default())
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
        .insert_resource(RayCaster::new(spill::cast));
    app.finish();
    app.cleanup();
    let world = app.world_mut();
    let can = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Cylinder::new(0.03, 0.1)));
    let upturned = Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(3.0));
    world.spawn((
        can,
        upturned,
        Liquid::wine().with_open(true),
        RigidBody::Static,
        Collider::sphere(0.2),
    ));
    world.spawn((RigidBody::Static, Collider::cuboid(2.0, 1.0, 2.0)));
    let mut heights = Vec::new();
    let start = std::time::Instant::now();
    while app.world().resource::<Pouring>().puddled() < 1e-4 {
        assert!(start.elapsed().as_secs() < 60, "no puddle formed");
        app.update();
        let mut spills = app.world_mut().resource_mut::<Messages<Spilled>>();
        heights.extend(spills.drain().map(|spill| spill.position.y));
    }
    assert!(heights.iter().all(|height| (height - 0.5).abs() < 1e-3), "{heights:?}");
}
