//! The light of a photographer's studio, as cube maps: a dim room and a few soft boxes.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};
use wobble_core::internal::smoothstep;

use super::KEY;

const SIDE: u32 = 128;

/// Each one's direction, half size in radians, and radiance.
const SOFT_BOXES: [(Vec3, Vec2, Vec3); 4] = [
    (KEY, Vec2::new(0.24, 0.17), Vec3::new(14.0, 13.4, 12.4)),
    (Vec3::new(-1.0, 0.12, 0.35), Vec2::new(0.055, 0.45), Vec3::new(13.0, 13.0, 13.0)),
    (Vec3::new(0.95, 0.25, -0.45), Vec2::new(0.08, 0.5), Vec3::new(6.5, 7.5, 9.0)),
    (Vec3::new(0.1, 0.45, -1.0), Vec2::new(0.55, 0.12), Vec3::new(1.7, 1.7, 1.9)),
];

#[derive(Resource, Clone)]
struct Maps([Handle<Image>; 2]);

pub(super) fn light(world: &mut World, brightness: f32) -> EnvironmentMapLight {
    if !world.contains_resource::<Maps>() {
        let levels = SIDE.ilog2();
        let blurs: Vec<f32> = (0..=levels)
            .map(|level| 0.025 + 1.1 * (level as f32 / levels as f32).powi(2))
            .collect();
        let maps = [cube_map(16, &[1.35]), cube_map(SIDE, &blurs)]
            .map(|map| world.resource_mut::<Assets<Image>>().add(map));
        world.insert_resource(Maps(maps));
    }
    let [diffuse_map, specular_map] = world.resource::<Maps>().0.clone();
    EnvironmentMapLight { diffuse_map, specular_map, intensity: 850.0 * brightness, ..default() }
}

/// Blurring is done in closed form: a box's edges widen, and it keeps its power.
fn radiance(direction: Vec3, blur: f32) -> Vec3 {
    let room = Vec3::new(0.2, 0.19, 0.18)
        .lerp(Vec3::new(0.24, 0.27, 0.33), smoothstep(-0.2 - blur, 0.6 + blur, direction.y));
    let lamp = |(toward, half_size, radiance): (Vec3, Vec2, Vec3)| {
        let local = Transform::default().looking_to(toward, Vec3::Y).rotation.inverse() * direction;
        let angles = local.xy().normalize_or_zero() * local.xy().length().atan2(-local.z);
        let cover = |angle: f32, half: f32| {
            smoothstep(-blur, blur, angle + half) - smoothstep(-blur, blur, angle - half)
        };
        radiance * cover(angles.x, half_size.x) * cover(angles.y, half_size.y)
    };
    room + SOFT_BOXES.into_iter().map(lamp).sum::<Vec3>()
}

/// One mip level for each blur.
fn cube_map(side: u32, blurs: &[f32]) -> Image {
    let mut data = Vec::new();
    for face in 0..6 {
        for (level, &blur) in blurs.iter().enumerate() {
            let side = side >> level;
            for texel in 0..side * side {
                let [u, v] =
                    [texel % side, texel / side].map(|at| (2 * at + 1) as f32 / side as f32 - 1.0);
                let [x, y, z] = [
                    [1.0, -v, -u],
                    [-1.0, -v, u],
                    [u, 1.0, v],
                    [u, -1.0, -v],
                    [u, -v, 1.0],
                    [-u, -v, -1.0],
                ][face];
                // Cube maps are left-handed.
                let color = radiance(Vec3::new(x, y, -z).normalize(), blur).extend(1.0);
                data.extend(
                    color
                        .to_array()
                        .into_iter()
                        .flat_map(|channel| half::f16::from_f32(channel).to_le_bytes()),
                );
            }
        }
    }
    let size = Extent3d { width: side, height: side, depth_or_array_layers: 6 };
    let mut image = Image::new_uninit(
        size,
        TextureDimension::D2,
        TextureFormat::Rgba16Float,
        RenderAssetUsages::RENDER_WORLD,
    );
    image.data = Some(data);
    image.texture_descriptor.mip_level_count = blurs.len() as u32;
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    image
}
