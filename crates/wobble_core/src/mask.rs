//! How much of an effect a point takes, from 0 to 1.

use glam::{Vec2, Vec3};

use crate::geometry::smoothstep;

/// 1 inside a sphere, fading to 0 at `radius` over the outer `softness` share of it.
pub fn sphere(point: Vec3, center: Vec3, radius: f32, softness: f32) -> f32 {
    fade_out(point.distance(center) / radius, softness)
}

/// 1 inside an axis-aligned box, fading to 0 at its faces over the outer `softness` share.
pub fn cuboid(point: Vec3, center: Vec3, size: Vec3, softness: f32) -> f32 {
    let reach = ((point - center) * 2.0 / size).abs();
    reach.map(|axis| fade_out(axis, softness)).element_product()
}

/// Rises in a straight line from 0 at `from` to 1 at `to`.
pub fn gradient(point: Vec3, from: Vec3, to: Vec3) -> f32 {
    let along = to - from;
    ((point - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The value `under`, after dabs that are each a centre, a radius, a softness and a value to paint.
pub fn painted(point: Vec3, under: f32, dabs: &[[f32; 6]]) -> f32 {
    dabs.iter().fold(under, |value, &[x, y, z, radius, softness, paint]| {
        value + (paint - value) * sphere(point, Vec3::new(x, y, z), radius, softness)
    })
}

fn fade_out(reach: f32, softness: f32) -> f32 {
    if reach < 1.0 { 1.0 - smoothstep(1.0 - softness.clamp(1e-4, 1.0), 1.0, reach) } else { 0.0 }
}

/// Samples a picture of `width` by `height` texels bilinearly, clamped at its edges.
pub fn bilinear(uv: Vec2, width: u32, height: u32, texel: impl Fn(u32, u32) -> f32) -> f32 {
    let size = Vec2::new(width as f32, height as f32).max(Vec2::ONE);
    let at = (uv * size - 0.5).max(Vec2::ZERO).min(size - 1.0);
    let (low, high, part) = (at.floor().as_uvec2(), at.ceil().as_uvec2(), at.fract());
    let row = |y: u32| texel(low.x, y) * (1.0 - part.x) + texel(high.x, y) * part.x;
    row(low.y) * (1.0 - part.y) + row(high.y) * part.y
}
