//! The light from all round, as cube maps: a room with windows, or a dim studio with soft boxes.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};
use wobble_core::internal::smoothstep;

use super::{KEY, SUN};

const SIDE: u32 = 128;

/// A bright rectangle.
#[derive(Clone, Copy)]
struct Panel {
    toward: Vec3,
    /// In radians.
    half_size: Vec2,
    radiance: Vec3,
    /// Half the width of a cross of bars over it.
    bars: f32,
}

const fn panel(toward: [f32; 3], half_size: [f32; 2], radiance: [f32; 3], bars: f32) -> Panel {
    Panel {
        toward: Vec3::from_array(toward),
        half_size: Vec2::from_array(half_size),
        radiance: Vec3::from_array(radiance),
        bars,
    }
}

struct Surroundings {
    below: Vec3,
    above: Vec3,
    panels: [Panel; 4],
}

const STUDIO: Surroundings = Surroundings {
    below: Vec3::new(0.2, 0.19, 0.18),
    above: Vec3::new(0.24, 0.27, 0.33),
    panels: [
        panel(KEY.to_array(), [0.24, 0.17], [14.0, 13.4, 12.4], 0.0),
        panel([-1.0, 0.12, 0.35], [0.055, 0.45], [13.0; 3], 0.0),
        panel([0.95, 0.25, -0.45], [0.08, 0.5], [6.5, 7.5, 9.0], 0.0),
        panel([0.1, 0.45, -1.0], [0.55, 0.12], [1.7, 1.7, 1.9], 0.0),
    ],
};

const ROOM: Surroundings = Surroundings {
    below: Vec3::new(0.4, 0.31, 0.22),
    above: Vec3::new(0.15, 0.16, 0.18),
    panels: [
        panel([SUN.x, 0.55 * SUN.y, SUN.z], [0.17, 0.36], [9.5, 10.2, 11.5], 0.012),
        panel([1.0, 0.22, 0.12], [0.09, 0.36], [6.0, 6.6, 7.6], 0.008),
        panel([0.35, 0.35, 1.0], [0.7, 0.35], [0.85, 0.85, 0.86], 0.0),
        panel([0.0, 0.12, -1.0], [0.9, 0.3], [0.12, 0.12, 0.12], 0.0),
    ],
};

/// The diffuse and the specular map of the studio and of the room, once they are made.
#[derive(Resource, Default)]
struct Maps([Option<[Handle<Image>; 2]>; 2]);

pub(super) fn light(world: &mut World, in_room: bool, brightness: f32) -> EnvironmentMapLight {
    let known = world.get_resource_or_init::<Maps>().0[usize::from(in_room)].clone();
    let maps = known.unwrap_or_else(|| {
        let (surroundings, levels) = (if in_room { &ROOM } else { &STUDIO }, SIDE.ilog2());
        let blurs: Vec<f32> = (0..=levels)
            .map(|level| 0.015 + 1.1 * (level as f32 / levels as f32).powi(2))
            .collect();
        [cube_map(surroundings, 16, &[1.35]), cube_map(surroundings, SIDE, &blurs)]
            .map(|map| world.resource_mut::<Assets<Image>>().add(map))
    });
    world.resource_mut::<Maps>().0[usize::from(in_room)] = Some(maps.clone());
    let [diffuse_map, specular_map] = maps;
    EnvironmentMapLight { diffuse_map, specular_map, intensity: 850.0 * brightness, ..default() }
}

/// Blurring is done in closed form: a panel's edges widen, and it keeps its power. `turns` take a direction to each one's axes.
fn radiance(surroundings: &Surroundings, turns: [Quat; 4], direction: Vec3, blur: f32) -> Vec3 {
    let Surroundings { below, above, panels } = *surroundings;
    let lamp = |(panel, turn): (Panel, Quat)| {
        let local = turn * direction;
        let angles = local.xy().normalize_or_zero() * local.xy().length().atan2(-local.z);
        let cover = |angle: f32, half: f32| {
            smoothstep(-blur, blur, angle + half) - smoothstep(-blur, blur, angle - half)
        };
        let open = |angle: f32, half: f32| cover(angle, half) - cover(angle, panel.bars);
        panel.radiance * open(angles.x, panel.half_size.x) * open(angles.y, panel.half_size.y)
    };
    below.lerp(above, smoothstep(-0.2 - blur, 0.3 + blur, direction.y))
        + panels.into_iter().zip(turns).map(lamp).sum::<Vec3>()
}

/// One mip level for each blur.
fn cube_map(surroundings: &Surroundings, side: u32, blurs: &[f32]) -> Image {
    let turns = surroundings
        .panels
        .map(|panel| Transform::default().looking_to(panel.toward, Vec3::Y).rotation.inverse());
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
                let color = radiance(surroundings, turns, Vec3::new(x, y, -z).normalize(), blur)
                    .extend(1.0);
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
