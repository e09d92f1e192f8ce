//! A sine that runs down a sheet, and grows from its left edge.

mod stage;

use bevy::prelude::*;
use bevy_wobble::{Mask, Wave, WobblePlugin};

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
        Mesh3d(meshes.add(Rectangle::new(1.6, 0.9))),
        MeshMaterial3d(materials.add(Color::srgb(0.9, 0.3, 0.15))),
        Transform::from_xyz(0.0, 0.8, 0.0),
        Wave::default()
            .with_amplitude(0.12)
            .with_wavelength(0.7)
            .with_mask(Mask::gradient(Vec3::X * -0.8, Vec3::X * 0.8)),
    ));
}
