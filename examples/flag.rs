//! A flag in a wind that rises, falls and goes round. Wobble finds the pole by itself.

mod stage;

use bevy::prelude::*;
use bevy_wobble::{Flag, Wind, WobblePlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WobblePlugin, stage::plugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, blow)
        .run();
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Flag::default(),
        children![
            (
                Mesh3d(meshes.add(Cylinder::new(0.02, 1.5))),
                MeshMaterial3d(materials.add(Color::srgb(0.4, 0.3, 0.2))),
                Transform::from_xyz(0.0, 0.75, 0.0),
            ),
            (
                Mesh3d(meshes.add(Rectangle::new(0.9, 0.6))),
                MeshMaterial3d(materials.add(Color::srgb(0.75, 0.1, 0.15))),
                Transform::from_xyz(0.47, 1.17, 0.0),
            ),
        ],
    ));
}

fn blow(mut wind: ResMut<Wind>, time: Res<Time>) {
    let seconds = time.elapsed_secs();
    let speed = 4.0 + 4.0 * (0.4 * seconds).cos();
    wind.velocity = Quat::from_rotation_y(0.15 * seconds) * Vec3::X * speed;
}
