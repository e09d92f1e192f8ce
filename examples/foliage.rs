//! A lawn in the wind, and a ball that rolls through it.

mod stage;

use bevy::prelude::*;
use bevy_wobble::{Foliage, Obstacle, Wind, WobblePlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WobblePlugin, stage::plugin))
        .insert_resource(Wind::new(Vec3::X * 4.0).with_gusts(0.4))
        .add_systems(Startup, spawn)
        .add_systems(Update, roll)
        .run();
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let blade = Triangle3d::new(Vec3::X * -0.015, Vec3::X * 0.015, Vec3::Y * 0.55);
    let look =
        (Mesh3d(meshes.add(blade)), MeshMaterial3d(materials.add(Color::srgb(0.35, 0.6, 0.15))));
    for index in 0..1500 {
        // A sunflower's spiral spreads them evenly.
        let turn = Quat::from_rotation_y(2.4 * index as f32);
        let place = turn * Vec3::X * 0.04 * (index as f32).sqrt();
        commands.spawn((
            look.clone(),
            Transform::from_translation(place).with_rotation(turn * turn),
            Foliage::default(),
        ));
    }
    commands.spawn((
        Mesh3d(meshes.add(Sphere::new(0.25))),
        MeshMaterial3d(materials.add(Color::srgb(0.85, 0.15, 0.2))),
        Obstacle::default(),
    ));
}

fn roll(mut ball: Single<&mut Transform, With<Obstacle>>, time: Res<Time>) {
    ball.translation = Quat::from_rotation_y(time.elapsed_secs()) * Vec3::new(0.9, 0.25, 0.0);
}
