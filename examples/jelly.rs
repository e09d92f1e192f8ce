//! A cube that ripples where it is clicked, with a cherry that rides it.

mod stage;

use bevy::prelude::*;
use bevy_wobble::{Jelly, Poked, Rider, WobblePlugin};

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
    commands
        .spawn((
            Mesh3d(meshes.add(Cuboid::default())),
            MeshMaterial3d(materials.add(Color::srgb(0.4, 0.85, 0.25))),
            Transform::from_xyz(0.0, 0.5, 0.0),
            Jelly::default(),
            children![(
                Mesh3d(meshes.add(Sphere::new(0.08))),
                MeshMaterial3d(materials.add(Color::srgb(0.8, 0.05, 0.1))),
                Transform::from_xyz(0.0, 0.57, 0.0),
                Rider,
            )],
        ))
        .observe(|poked: On<Poked>| info!("poked at {}; first: {}", poked.point, poked.first));
}
