//! What every example starts with: a camera, a light and a floor.

use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.33, 0.4, 0.5))).add_systems(Startup, spawn);
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Camera3d::default(),
        Bloom::NATURAL,
        AmbientLight { brightness: 500.0, ..default() },
        Transform::from_xyz(0.7, 1.6, 3.0).looking_at(Vec3::Y * 0.6, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(-1.0, 2.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(20.0)))),
        MeshMaterial3d(materials.add(Color::srgb(0.55, 0.58, 0.62))),
    ));
}
