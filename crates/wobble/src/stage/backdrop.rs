//! What is round the objects: a plain floor, or a room with a wooden table, a tiled wall and a window.

use bevy::image::{ImageAddressMode, ImageSampler};
use bevy::light::NotShadowCaster;
use bevy::math::Affine2;
use bevy::prelude::*;
use image::RgbaImage;
use wobble_core::internal::Bounds;

use super::{Layout, OnShow, surfaces};
use crate::models::with_mips;
use crate::scene::Stage;

const SLATE: Color = Color::srgb(0.56, 0.62, 0.7);

fn color(stage: &Stage) -> Color {
    stage.color.or(stage.background).map_or(SLATE, |hex| hex.0)
}

pub(super) fn clear_color(stage: &Stage) -> Color {
    stage
        .background
        .map_or_else(|| (color(stage).to_linear() * 0.3).with_alpha(1.0).into(), |hex| hex.0)
}

/// The table's texture and the wall's.
#[derive(Resource, Clone)]
struct Textures([Handle<Image>; 2]);

fn textures(world: &mut World) -> [Handle<Image>; 2] {
    if !world.contains_resource::<Textures>() {
        let mut add = |picture: RgbaImage| {
            let mut image = with_mips(picture, ImageAddressMode::Repeat);
            if let ImageSampler::Descriptor(sampler) = &mut image.sampler {
                sampler.anisotropy_clamp = surfaces::ANISOTROPY;
            }
            world.resource_mut::<Assets<Image>>().add(image)
        };
        let textures = Textures([add(surfaces::planks()), add(surfaces::tiles())]);
        world.insert_resource(textures);
    }
    world.resource::<Textures>().0.clone()
}

/// A rectangle that faces its own +Z, and is not seen from behind.
fn add_sheet(
    world: &mut World,
    size: Vec2,
    material: StandardMaterial,
    place: Transform,
) -> EntityWorldMut<'_> {
    let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Rectangle::from_size(size)));
    let material = MeshMaterial3d(world.resource_mut::<Assets<StandardMaterial>>().add(material));
    world.spawn((OnShow, mesh, material, Pickable::IGNORE, place))
}

/// `eye` is where the camera starts, and `sun` is the way to the light.
pub(super) fn spawn(world: &mut World, stage: &Stage, layout: Layout, eye: Vec3, sun: Vec3) {
    if !stage.floor {
        return;
    }
    let middle = layout.bounds.center().with_y(layout.floor);
    let side = 8.0 * (eye.distance(middle) + layout.size);
    let matt = StandardMaterial {
        base_color: color(stage),
        perceptual_roughness: 1.0,
        reflectance: 0.0,
        ..default()
    };
    // The room is square to whichever axis the camera is nearest.
    let quarters = ((eye - middle).zx().to_angle() / std::f32::consts::FRAC_PI_2).round();
    let room = Transform::from_translation(middle)
        .with_rotation(Quat::from_rotation_y(quarters * std::f32::consts::FRAC_PI_2));
    let level =
        room * Transform::from_rotation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2));
    if stage.background.is_some() {
        add_sheet(world, Vec2::splat(side), matt, level).insert(NotShadowCaster);
        return;
    }

    // Planks and tiles are life-size for things that stand on a table, and grow more slowly than larger ones.
    let unit = (0.75 * layout.size.sqrt()).clamp(0.25 * layout.size, 2.0 * layout.size);
    let repeating = |size: Vec2, tile: Vec2, start: Vec2| {
        Affine2::from_scale(size / tile) * Affine2::from_translation(-start)
    };
    let [planks, tiles] = textures(world);
    let wood = StandardMaterial {
        base_color_texture: Some(planks),
        uv_transform: repeating(
            Vec2::splat(side),
            Vec2::new(2.0, 1.2) * unit,
            Vec2::splat(0.5) + Vec2::new(0.0, 0.15 * unit / side),
        ),
        perceptual_roughness: 0.62,
        reflectance: 0.3,
        ..default()
    };
    add_sheet(world, Vec2::splat(side), wood, level).insert(NotShadowCaster);

    let size = Vec2::new(side, 0.5 * side);
    let wall = StandardMaterial {
        base_color_texture: Some(tiles),
        uv_transform: repeating(size, Vec2::splat(0.8 * unit), Vec2::new(0.5, 1.0)),
        ..matt.clone()
    };
    let depth = 0.5 * (room.rotation * layout.bounds.extent()).z.abs() + 0.6 * layout.size;
    for (quarter, distance) in
        [depth, 0.5 * side, 0.5 * side, 0.5 * side, 0.5 * side].into_iter().enumerate()
    {
        let turn = Transform::from_rotation(Quat::from_rotation_y(
            quarter as f32 * std::f32::consts::FRAC_PI_2,
        ));
        add_sheet(
            world,
            size,
            wall.clone(),
            room * turn * Transform::from_xyz(0.0, 0.5 * size.y, -distance),
        )
        .insert(NotShadowCaster);
    }
    window(world, layout, sun, side, matt);
}

/// The bars of a window, which are never seen but for their shadows. The objects stand in the light of one pane.
fn window(world: &mut World, layout: Layout, sun: Vec3, distance: f32, material: StandardMaterial) {
    let frame = Transform::from_translation(layout.bounds.center() + sun.normalize() * distance)
        .looking_to(-sun, Vec3::Y);
    let lit = Bounds::of(layout.bounds.corners(frame.compute_affine().inverse()));
    let (pane, bar) = (lit.extent().xy() + 0.16 * layout.size, 0.06 * layout.size);
    for (axis, along) in [(Vec2::X, Vec2::Y), (Vec2::Y, Vec2::X)] {
        for (panes, width) in
            [(-0.5, bar), (0.5, bar), (-1.5, 12.0 * layout.size), (1.5, 12.0 * layout.size)]
        {
            let offset = axis * (pane * panes + 0.5 * width * f32::signum(panes));
            let size = axis * width + along * 30.0 * layout.size;
            add_sheet(
                world,
                size,
                material.clone(),
                frame * Transform::from_translation(offset.extend(0.0)),
            );
        }
    }
}
