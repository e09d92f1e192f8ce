//! Wine in a capsule that is carried to and fro.

mod stage;

use bevy::prelude::*;
use bevy_wobble::{Liquid, WobblePlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WobblePlugin, stage::plugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, carry)
        .run();
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Mesh3d(meshes.add(Capsule3d::new(0.3, 0.6))),
        MeshMaterial3d(materials.add(Color::WHITE)),
        Transform::from_xyz(0.0, 0.7, 0.0),
        Liquid::wine().with_fill(0.6),
    ));
}

fn carry(mut bottle: Single<&mut Transform, With<Liquid>>, time: Res<Time>) {
    let swing = (2.5 * time.elapsed_secs()).sin();
    bottle.translation.x = 0.4 * swing;
    bottle.rotation = Quat::from_rotation_z(0.4 * swing);
}
