//! The tavern's counter and what stands on it. Lengths are metres, and the counter's top is at 0.

use std::f32::consts::TAU;

use bevy::ecs::system::SystemParam;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy_wobble::{Liquid, Obstacle};

use super::rounds::liquid_of;

/// Where along the counter the ale, the broth and the rum come down.
pub const TAP: f32 = -0.4;
pub const LADLE: f32 = 0.0;
pub const RUM: f32 = 0.3;
/// The tap's mouth, in the barrel's space.
pub const SPIGOT: Vec3 = Vec3::new(0.2, 0.03, 0.0);
pub const CAULDRON: Vec3 = Vec3::new(-0.14, 0.0, -0.24);
/// The bottle's height.
pub const BOTTLE: f32 = 0.26;

#[derive(Component)]
pub struct Barrel;
#[derive(Component)]
pub struct Bottle;
#[derive(Component)]
pub struct Ladle;
#[derive(Component)]
pub struct Lid;
#[derive(Component)]
pub struct Tankard;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (spawn, (|| liquid_of("bottle")).pipe(spawn_bottle)));
}

#[derive(SystemParam)]
pub struct Workshop<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Workshop<'_> {
    fn make(
        &mut self,
        mesh: impl Into<Mesh>,
        rgb: u32,
        metallic: f32,
    ) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        let [_, red, green, blue] = rgb.to_be_bytes();
        let (base_color, perceptual_roughness) =
            (Color::srgb_u8(red, green, blue), 0.75 - 0.4 * metallic);
        let material = StandardMaterial { base_color, metallic, perceptual_roughness, ..default() };
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(self.materials.add(material)))
    }
}

/// Turns a profile of radii and heights, in centimetres.
fn turned(profile: &[[f32; 2]]) -> Mesh {
    const SIDES: u32 = 40;
    let (mut positions, mut normals, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    let facing = |at: usize| {
        Some((Vec2::from(profile[at]) - Vec2::from(*profile.get(at + 1)?)).perp().normalize())
    };
    for band in 0..profile.len() - 1 {
        let (own, first) = (facing(band).unwrap_or(Vec2::Y), positions.len() as u32);
        for (point, next) in [
            (profile[band], band.checked_sub(1).and_then(facing)),
            (profile[band + 1], facing(band + 1)),
        ] {
            let normal = (own + next.filter(|next| next.dot(own) > 0.7).unwrap_or(own)).normalize();
            for turn in
                (0..SIDES).map(|side| Quat::from_rotation_y(TAU * side as f32 / SIDES as f32))
            {
                positions.push(turn * Vec2::from(point).extend(0.0) * 0.01);
                normals.push(turn * normal.extend(0.0));
            }
        }
        for [a, b] in (0..SIDES).map(|side| [first + side, first + (side + 1) % SIDES]) {
            indices.extend([a, b, b + SIDES, a, b + SIDES, a + SIDES]);
        }
    }
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_indices(Indices::U32(indices))
}

#[rustfmt::skip]
mod profiles {
    pub const STAVES: &[[f32; 2]] = &[[0.0, 0.0], [12.0, 0.0], [14.0, 8.0], [14.8, 17.0], [14.0, 26.0], [12.0, 34.0], [0.0, 34.0]];
    pub const POT: &[[f32; 2]] = &[[0.0, 0.0], [9.0, 0.0], [13.0, 3.0], [15.0, 9.0], [14.0, 15.0], [15.0, 17.0], [13.4, 17.0], [13.0, 15.0], [14.0, 9.0], [12.2, 3.5], [8.6, 1.0], [0.0, 1.0]];
    pub const BOWL: &[[f32; 2]] = &[[0.0, 0.0], [2.6, 0.3], [4.4, 2.0], [5.0, 5.0], [4.7, 5.0], [4.1, 2.1], [2.5, 0.6], [0.0, 0.3]];
    pub const GLASS: &[[f32; 2]] = &[[0.0, 0.0], [4.2, 0.0], [4.4, 0.4], [4.4, 12.0], [4.0, 12.0], [4.0, 1.6], [3.6, 1.2], [0.0, 1.2]];
    pub const FLASK: &[[f32; 2]] = &[[0.0, 0.0], [3.8, 0.0], [4.2, 0.6], [4.2, 14.0], [3.4, 16.5], [1.8, 18.5], [1.4, 21.0], [1.4, 26.0], [0.0, 26.0]];
}
use profiles::*;

fn vessel(name: &'static str, place: Vec3) -> impl Bundle {
    (Name::new(name), liquid_of(name), Transform::from_translation(place))
}

fn spawn(mut commands: Commands, mut shop: Workshop) {
    let at = Transform::from_xyz;
    commands.spawn((
        Name::new("counter"),
        shop.make(Cuboid::new(3.0, 0.06, 1.1), 0xc8a070, 0.0),
        at(0.0, -0.03, -0.1),
        Obstacle::default(),
    ));
    commands.spawn((shop.make(Cuboid::new(4.0, 3.0, 0.1), 0xb8a890, 0.0), at(0.0, 0.5, -0.7)));
    commands.spawn((
        shop.make(Cuboid::new(0.24, 0.17, 0.26), 0x4c3420, 0.0),
        at(TAP - SPIGOT.x, 0.085, 0.0),
    ));
    for place in [TAP, LADLE, RUM] {
        commands
            .spawn((shop.make(Cylinder::new(0.058, 0.001), 0x782820, 0.0), at(place, 0.0, 0.0)));
    }
    commands.spawn((
        Barrel,
        vessel("barrel", Vec3::new(TAP - SPIGOT.x, 0.17, 0.0)),
        shop.make(turned(STAVES), 0x8c5a30, 0.0),
        children![
            (shop.make(Cylinder::new(0.143, 0.014), 0x404048, 0.5), at(0.0, 0.085, 0.0)),
            (shop.make(Cylinder::new(0.143, 0.014), 0x404048, 0.5), at(0.0, 0.255, 0.0)),
            (shop.make(Cuboid::new(0.08, 0.018, 0.018), 0xe0b060, 0.5), at(0.16, 0.055, 0.0)),
            (
                shop.make(Cylinder::new(0.011, 0.05), 0xe0b060, 0.5),
                Transform::from_translation(SPIGOT + Vec3::Y * 0.026)
            ),
        ],
    ));
    commands.spawn((vessel("cauldron", CAULDRON), shop.make(turned(POT), 0x383838, 0.5)));
    commands.spawn((
        Ladle,
        vessel("ladle", CAULDRON.with_y(0.25)),
        shop.make(turned(BOWL), 0xd09858, 0.5),
        children![(shop.make(Cylinder::new(0.004, 0.22), 0xd09858, 0.5), at(0.0, 0.15, -0.053)),],
    ));
    commands.spawn((
        Tankard,
        vessel("tankard", Vec3::ZERO),
        shop.make(turned(GLASS), 0xf8fafa, 0.0),
        children![(
            Lid,
            shop.make(Cylinder::new(0.046, 0.008), 0xb0b0b8, 0.5),
            at(0.0, 0.124, 0.0),
            Visibility::Hidden
        ),],
    ));
}

pub fn spawn_bottle(In(liquid): In<Liquid>, mut commands: Commands, mut shop: Workshop) {
    commands.spawn((
        Bottle,
        Name::new("bottle"),
        liquid,
        shop.make(turned(FLASK), 0xd8f0d8, 0.0),
        Transform::from_xyz(RUM, 0.2, 0.0),
    ));
}

pub fn light(mut commands: Commands) {
    commands.spawn((
        Camera3d::default(),
        AmbientLight { brightness: 500.0, color: Color::srgb(1.0, 0.9, 0.8), ..default() },
        Transform::from_xyz(-0.03, 0.66, 1.0).looking_at(Vec3::new(-0.03, 0.22, 0.0), Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 3500.0, shadow_maps_enabled: true, ..default() },
        bevy::light::CascadeShadowConfigBuilder {
            num_cascades: 1,
            maximum_distance: 3.0,
            ..default()
        }
        .build(),
        Transform::from_xyz(0.8, 2.0, 1.2).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}
