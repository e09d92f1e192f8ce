//! A stone with a heartbeat, whose upper half cracks over a glowing core.

mod stage;

use bevy::prelude::*;
use bevy_wobble::{Mask, Pulse, Shell, WobblePlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WobblePlugin, stage::plugin))
        .add_systems(Startup, spawn)
        .run();
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Mesh3d(meshes.add(Sphere::new(0.6))),
        MeshMaterial3d(materials.add(Color::srgb(0.15, 0.15, 0.18))),
        Transform::from_xyz(0.0, 0.6, 0.0),
        Pulse::heartbeat()
            .with_mask(Mask::gradient(Vec3::Y * -0.4, Vec3::Y * 0.3))
            .with_shell(Shell::default()),
    ));
}
