//! The built-in pictures, which scenes name as "builtin:NAME".

use std::f32::consts::TAU;

use bevy::prelude::*;
use image::RgbaImage;
use wobble_core::internal::smoothstep;

use crate::error::{Outcome, failure, suggestion};

const SIDE: u32 = 512;

/// Each gives the sRGB colour at a UV.
const PATTERNS: [(&str, fn(Vec2) -> Vec3); 4] =
    [("banner", banner), ("sunburst", sunburst), ("stripes", stripes), ("ramp", ramp)];

const GOLD: Vec3 = Vec3::new(0.98, 0.76, 0.24);
const CREAM: Vec3 = Vec3::new(0.98, 0.94, 0.85);

pub(super) fn named(name: &str) -> Outcome<RgbaImage> {
    let (_, pattern) = (PATTERNS.iter().find(|(own, _)| *own == name)).ok_or_else(|| {
        failure!(
            "there is no built-in picture `{name}`; {}",
            suggestion(name, PATTERNS.map(|(name, _)| name))
        )
    })?;
    Ok(RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let color = pattern((UVec2::new(x, y).as_vec2() + 0.5) / SIDE as f32);
        image::Rgba(color.extend(1.0).to_array().map(|channel| (channel * 255.0).round() as u8))
    }))
}

/// 1 where a signed distance is negative, with an edge a texel wide.
fn inside(distance: f32) -> f32 {
    smoothstep(1.5 / SIDE as f32, -1.5 / SIDE as f32, distance)
}

/// A gold drop in a ring, on crimson, for cloth of 3 by 2.
fn banner(uv: Vec2) -> Vec3 {
    let at = (uv - 0.5) * Vec2::new(1.5, 1.0);
    let bulb = at.distance(Vec2::new(0.0, 0.05)) - 0.125;
    let tip = (at.x.abs() * 0.87 - (at.y + 0.2) * 0.5).max(at.y + 0.012);
    let ring = (at.length() - 0.275).abs() - 0.014;
    let border = (at.y.abs() - 0.42).abs() - 0.022;
    Vec3::new(0.74, 0.09, 0.15)
        .lerp(GOLD, inside(ring.min(border)))
        .lerp(CREAM, inside(bulb.min(tip)))
}

/// A sun and its rays, on deep blue.
fn sunburst(uv: Vec2) -> Vec3 {
    let at = (uv - Vec2::new(0.36, 0.5)) * Vec2::new(1.5, 1.0);
    let rays = (at.to_angle() * 12.0).cos() * at.length() / 12.0;
    let sky = Vec3::new(0.07, 0.25, 0.56).lerp(Vec3::new(0.13, 0.42, 0.74), inside(rays));
    sky.lerp(CREAM, inside(at.length() - 0.235)).lerp(GOLD, inside(at.length() - 0.2))
}

/// Bands of a sunset, with scalloped edges.
fn stripes(uv: Vec2) -> Vec3 {
    let bands = [
        CREAM,
        GOLD,
        Vec3::new(0.95, 0.45, 0.2),
        Vec3::new(0.8, 0.16, 0.26),
        Vec3::new(0.09, 0.42, 0.5),
    ];
    let height = uv.y + 0.014 * (uv.x * TAU * 5.0).sin();
    (1..)
        .zip(&bands[1..])
        .fold(bands[0], |color, (band, &next)| color.lerp(next, inside(band as f32 * 0.2 - height)))
}

/// Black at the left edge and white at the right: the classic mask of a flag.
fn ramp(uv: Vec2) -> Vec3 {
    Vec3::splat((uv.x * SIDE as f32 - 0.5) / (SIDE - 1) as f32)
}
