//! A globe of water whose top is real geometry, with a ring afloat in it.

mod stage;

use bevy::prelude::*;
use bevy_wobble::{Floating, Liquid, Surface, WobblePlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WobblePlugin, stage::plugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, nudge)
        .run();
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Mesh3d(meshes.add(Sphere::new(0.6))),
        MeshMaterial3d(materials.add(Color::WHITE)),
        Transform::from_xyz(0.0, 0.6, 0.0),
        Liquid::water().with_color(Color::srgb(0.1, 0.65, 0.85)).with_surface(Surface::Mesh),
        children![(
            Mesh3d(meshes.add(Torus::new(0.06, 0.16))),
            MeshMaterial3d(materials.add(Color::srgb(1.0, 0.35, 0.15))),
            Floating::default(),
        )],
    ));
}

fn nudge(mut globe: Single<&mut Transform, With<Liquid>>, time: Res<Time>) {
    globe.translation.x = 0.2 * (1.5 * time.elapsed_secs()).sin().powi(3);
}
