//! How fast a surface swings, from its size and its depth.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec3};

use crate::vessel::Vessel;

/// The first mode's wavenumber times the surface's standard deviation: exact for a cylinder.
const MODE: f32 = 0.9206;
/// How that falls as the outline fills less of the ellipse with its spread: exact for a box.
const MODE_BY_CORNERS: f32 = 0.304;

/// How a surface swings along each of its two principal axes.
#[derive(Clone, Copy, Debug)]
pub struct Modes {
    /// The surface's long axis, in the world.
    pub axis: Vec3,
    /// ω²/g along that axis and across it, in 1/m.
    pub stiffness: [f32; 2],
    /// The surface's standard deviation along it and across it, in metres.
    pub spread: [f32; 2],
    /// The liquid's volume over the surface's area, in metres.
    pub depth: f32,
    /// The surface's middle, in the vessel's space.
    pub center: Vec3,
}

impl Modes {
    /// ω² = g·k·tanh(k·h), for a vessel that `linear` maps into the world, where `up` is a unit vector.
    pub fn of(vessel: &Vessel, linear: Mat3, up: Vec3, fill: f32) -> Self {
        let normal = linear.transpose() * up;
        let section = vessel.section(normal, fill);
        // Volume over area, both in the world; the map's determinant cancels.
        let depth = vessel.capacity() * fill.max(0.003) * normal.length() / section.area.max(1e-30);

        let covariance = linear * section.covariance * linear.transpose();
        let (u, v) = up.any_orthonormal_pair();
        let (uu, uv, vv) = (u.dot(covariance * u), u.dot(covariance * v), v.dot(covariance * v));
        let (mean, swing) = ((uu + vv) * 0.5, ((uu - vv) * 0.5).hypot(uv));
        let (sin, cos) = (0.5 * (2.0 * uv).atan2(uu - vv)).sin_cos();
        let least = (linear * vessel.bounds().extent()).length() * 1e-3;
        let spread =
            [mean + swing, mean - swing].map(|variance| variance.max(0.0).sqrt().max(least));
        let area = section.area * linear.determinant().abs() / normal.length();
        let roundness = (area / (4.0 * PI * spread[0] * spread[1])).clamp(0.8, 1.0);
        let mode = MODE - MODE_BY_CORNERS * (1.0 - roundness);
        let stiffness = spread.map(|spread| mode / spread * (mode / spread * depth).tanh());
        Self { axis: u * cos + v * sin, stiffness, spread, depth, center: section.centroid }
    }

    /// The frequency along each axis, in hertz.
    #[inline]
    pub fn frequencies(&self, gravity: f32) -> [f32; 2] {
        self.stiffness.map(|stiffness| (stiffness * gravity).sqrt() / TAU)
    }
}
