use std::f32::consts::TAU;

use glam::{Vec3, Vec4, Vec4Swizzles};

/// A travelling sine.
#[derive(Clone, Copy, Debug)]
pub struct WaveRecord {
    /// The wave vector, and the phase in radians.
    pub(super) travel: Vec4,
    /// The displacement at a crest.
    pub(super) offset: Vec4,
}

impl WaveRecord {
    /// `offset · sin(2π(p·travel / wavelength − cycles))`, for a unit `travel`.
    pub fn new(travel: Vec3, wavelength: f32, cycles: f32, offset: Vec3) -> Self {
        Self {
            travel: (travel * TAU / wavelength).extend(cycles * TAU),
            offset: offset.extend(0.0),
        }
    }

    pub(super) fn field(&self, point: Vec3) -> Vec4 {
        let (sin, cos) = (self.travel.xyz().dot(point) - self.travel.w).sin_cos();
        (self.travel.xyz() * cos).extend(sin)
    }
}
