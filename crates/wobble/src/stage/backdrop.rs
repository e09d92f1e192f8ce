//! A floor with a pool of light on it, that curves up into walls with no horizon.

use bevy::image::ImageAddressMode;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use image::RgbaImage;
use wobble_core::internal::mesh::revolve;
use wobble_core::internal::smoothstep;

use super::Layout;
use super::OnShow;
use crate::models::with_mips;
use crate::scene::Stage;

const SLATE: Color = Color::srgb(0.56, 0.62, 0.7);
/// The brightness of the walls, beside the pool's.
const DUSK: f32 = 0.17;
/// Tiles across the middle of the floor.
const TILES: f32 = 32.0;

fn color(stage: &Stage) -> Color {
    stage.color.or(stage.background).map_or(SLATE, |hex| hex.0)
}

pub(super) fn clear_color(stage: &Stage) -> Color {
    stage
        .background
        .map_or_else(|| (color(stage).to_linear() * 0.3).with_alpha(1.0).into(), |hex| hex.0)
}

pub(super) fn spawn(world: &mut World, stage: &Stage, layout: Layout, camera_distance: f32) {
    if !stage.floor {
        return;
    }
    let studio = stage.background.is_none();
    let radius = 5.0 * (camera_distance + layout.size);
    let floor = (0..=48).rev().map(|ring| Vec2::new(radius * (ring as f32 / 48.0).powi(3), 0.0));
    let dome = [Vec2::new(0.0, radius), Vec2::splat(radius)].into_iter().filter(|_| studio);
    let geometry = revolve(&dome.chain(floor).collect::<Vec<Vec2>>(), 64);

    let pool = |position: &Vec3| {
        let fall_off = 1.0 / (1.0 + (position.length() / (1.7 * layout.size)).powi(2)).powf(1.3);
        Vec3::splat(if studio { DUSK + (1.0 - DUSK) * fall_off } else { 1.0 }).extend(1.0)
    };
    let tile = |position: &Vec3| {
        0.5 + Vec2::from_angle(0.6).rotate(position.xz()) / (0.2 * TILES * layout.size)
    };
    // Every normal points up, so the walls are lit as the floor is.
    let mesh = Mesh::new(bevy::mesh::PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; geometry.positions.len()])
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_COLOR,
            geometry.positions.iter().map(pool).collect::<Vec<Vec4>>(),
        )
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_UV_0,
            geometry.positions.iter().map(tile).collect::<Vec<Vec2>>(),
        )
        .with_inserted_indices(bevy::mesh::Indices::U32(geometry.triangles.as_flattened().to_vec()))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, geometry.positions);
    let texture = studio.then(|| {
        world.resource_mut::<Assets<Image>>().add(with_mips(tiles(), ImageAddressMode::ClampToEdge))
    });
    let material = StandardMaterial {
        base_color: color(stage),
        base_color_texture: texture,
        perceptual_roughness: 1.0,
        reflectance: 0.0,
        ..default()
    };
    let look = (
        Mesh3d(world.resource_mut::<Assets<Mesh>>().add(mesh)),
        MeshMaterial3d(world.resource_mut::<Assets<StandardMaterial>>().add(material)),
    );
    world.spawn((
        OnShow,
        look,
        NotShadowCaster,
        Pickable::IGNORE,
        Transform::from_translation(layout.bounds.center().with_y(layout.floor)),
    ));
}

/// Faint tiles, which give liquid something to refract, and fade out toward the edge.
fn tiles() -> RgbaImage {
    const SIDE: u32 = 1024;
    RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let at = (UVec2::new(x, y).as_vec2() + 0.5) / SIDE as f32 - 0.5;
        let wave = (at * TILES * std::f32::consts::PI).map(f32::sin);
        let dark =
            smoothstep(-0.08, 0.08, wave.abs().min_element() * wave.element_product().signum());
        let grey =
            (247.5 + (7.5 - 15.0 * dark) * smoothstep(0.48, 0.12, at.length())).round() as u8;
        image::Rgba([grey, grey, grey, u8::MAX])
    })
}
