//! With avian3d: a can pours onto a ramp, and the game's own physics says what the stream lands on.

mod stage;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_wobble::{Liquid, RayCast, RayCaster, RayHit, WobblePlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), WobblePlugin, stage::plugin))
        .insert_resource(RayCaster::new(cast))
        .add_systems(Startup, spawn)
        .add_systems(Update, refill)
        .run();
}

/// A vessel's collider has no mouth, so vessels are left to Wobble.
pub fn cast(
    In(ray): In<RayCast>,
    physics: SpatialQuery,
    vessels: Query<(), With<Liquid>>,
) -> Option<RayHit> {
    let (direction, filter) = (Dir3::new(ray.direction).ok()?, SpatialQueryFilter::default());
    let is_scenery = |entity: Entity| !vessels.contains(entity);
    let hit = physics.cast_ray_predicate(
        ray.origin,
        direction,
        ray.reach,
        false,
        &filter,
        &is_scenery,
    )?;
    Some(RayHit::new(hit.distance, hit.normal).with_tag(hit.entity.to_bits()))
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        RigidBody::Static,
        Collider::cuboid(40.0, 1.0, 40.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Cuboid::new(1.0, 0.04, 0.5))),
        MeshMaterial3d(materials.add(Color::srgb(0.8, 0.7, 0.5))),
        Transform::from_xyz(0.0, 0.55, 0.0).with_rotation(Quat::from_rotation_z(-0.35)),
        (RigidBody::Static, Collider::cuboid(1.0, 0.04, 0.5)),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Cylinder::new(0.07, 0.35))),
        MeshMaterial3d(materials.add(Color::WHITE)),
        Transform::from_xyz(-0.6, 1.15, 0.0).with_rotation(Quat::from_rotation_z(-1.55)),
        (RigidBody::Static, Collider::cylinder(0.07, 0.35)),
        Liquid::wine().with_fill(0.25).with_open(true),
    ));
}

fn refill(mut can: Single<&mut Liquid>, time: Res<Time>) {
    if time.elapsed_secs() % 8.0 < time.delta_secs() {
        can.fill = 0.25;
    }
}
