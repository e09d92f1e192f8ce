//! With avian3d: jellies drop and squash as they land, and a bottle is carried through them.

mod stage;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_wobble::{Jelly, Liquid, WobblePlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), WobblePlugin, stage::plugin))
        .add_systems(Startup, spawn)
        .add_systems(FixedUpdate, (carry, drop_again))
        .run();
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((RigidBody::Static, Collider::half_space(Vec3::Y)));
    let cube = meshes.add(Cuboid::from_length(0.35));
    for place in [-2.0, -1.0, 0.0, 1.0, 2.0] {
        commands.spawn((
            Mesh3d(cube.clone()),
            MeshMaterial3d(materials.add(Color::hsl(150.0 + 65.0 * place, 0.8, 0.55))),
            Transform::from_xyz(0.5 * place, 2.2 + 0.5 * place, -0.4),
            (RigidBody::Dynamic, Collider::cuboid(0.35, 0.35, 0.35), Restitution::new(0.4)),
            Jelly::default(),
        ));
    }
    commands.spawn((
        Mesh3d(meshes.add(Capsule3d::new(0.17, 0.4))),
        MeshMaterial3d(materials.add(Color::WHITE)),
        Transform::from_xyz(-0.6, 0.5, 0.5),
        (RigidBody::Kinematic, Collider::capsule(0.17, 0.4)),
        Liquid::potion(),
    ));
}

/// Wobble times each body by the clock that moves it, so fixed steps do not make the liquid shiver.
fn carry(mut bottle: Single<&mut LinearVelocity, With<Liquid>>, time: Res<Time>) {
    bottle.x = (2.0 * (1.2 * time.elapsed_secs()).sin()).clamp(-0.6, 0.6);
}

fn drop_again(mut jellies: Query<&mut LinearVelocity, With<Jelly>>, time: Res<Time>) {
    if time.elapsed_secs() % 4.0 < time.delta_secs() {
        jellies.iter_mut().for_each(|mut velocity| velocity.y += 5.0);
    }
}
