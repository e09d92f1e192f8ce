//! The room's textures. Both repeat.

use bevy::prelude::*;
use image::RgbaImage;
use wobble_core::internal::{scatter, smoothstep};

/// A table is mostly seen at a slant.
pub(super) const ANISOTROPY: u16 = 4;

/// Smooth noise from 0 to 1, with this many cells across the texture each way.
fn noise(uv: Vec2, cells: UVec2, seed: u32) -> f32 {
    let at = uv * cells.as_vec2();
    let (cell, within) = (at.floor().as_ivec2(), at.fract_gl().map(|t| smoothstep(0.0, 1.0, t)));
    let corner = |x: i32, y: i32| {
        let at = (cell + IVec2::new(x, y)).rem_euclid(cells.as_ivec2()).as_uvec2();
        scatter(at.x + 1009 * at.y + 1_000_003 * seed)
    };
    corner(0, 0)
        .lerp(corner(1, 0), within.x)
        .lerp(corner(0, 1).lerp(corner(1, 1), within.x), within.y)
}

fn painted(size: UVec2, srgb: impl Fn(Vec2) -> Vec3) -> RgbaImage {
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let color = srgb((UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2());
        image::Rgba(color.extend(1.0).to_array().map(|channel| (channel * 255.0).round() as u8))
    })
}

/// Four planks of pale oak, which run across.
pub(super) fn planks() -> RgbaImage {
    painted(UVec2::new(512, 768), |uv| {
        let (plank, across) = ((uv.y * 4.0) as u32, (uv.y * 4.0).fract());
        // The saw cuts the tree's rings at a slant, so they show as long, wandering bands.
        let rings = 9.0 * across
            + 5.0 * noise(uv, UVec2::new(3, 9), plank)
            + 0.5 * noise(uv, UVec2::new(11, 40), 5);
        let late_wood = smoothstep(0.35, 0.9, rings.fract()) * smoothstep(1.0, 0.9, rings.fract());
        let pores = noise(uv, UVec2::new(40, 380), 6);
        let darkness = 0.36 * late_wood + 0.26 * pores + 0.3 * scatter(plank + 2);
        let joint = smoothstep(0.002, 0.014, across.min(1.0 - across));
        Vec3::new(0.82, 0.73, 0.62).lerp(Vec3::new(0.6, 0.48, 0.37), darkness)
            * (0.45 + 0.55 * joint)
    })
}

/// Eight courses of grey tiles, to be tinted.
pub(super) fn tiles() -> RgbaImage {
    painted(UVec2::splat(512), |uv| {
        let course = (uv.y * 8.0) as u32;
        let at = uv * Vec2::new(4.0, 8.0) + Vec2::X * 0.5 * (course % 2) as f32;
        let inside = (0.5 - (at.fract() - 0.5).abs()) * Vec2::new(2.0, 1.0);
        let glaze = 0.84
            + 0.1 * scatter(at.x as u32 % 4 + 4 * course)
            + 0.06 * noise(uv, UVec2::splat(14), 7);
        // Light falls on a tile's upper edge.
        let bevel = smoothstep(0.09, 0.03, inside.min_element())
            * if at.y.fract() < 0.1 { 0.07 } else { -0.07 };
        Vec3::splat(0.6f32.lerp(glaze + bevel, smoothstep(0.012, 0.035, inside.min_element())))
    })
}
