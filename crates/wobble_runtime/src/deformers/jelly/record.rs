//! The Rust twin of `jelly.wgsl`. A field is a gradient in `xyz` and a value in `w`.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, Vec4};

use super::squeeze::JellySqueeze;
use crate::deform::{SurfacePoint, Vertex};
use crate::record::unpack;

/// Ripples that one jelly can carry: eight that ring, and four that fade to make room.
pub(super) const MAX_RIPPLES: usize = 12;

crate::record! {
    pub struct JellyRecord {
        /// The middle of the body's base.
        pub(super) base: Vec3,
        pub(super) height: f32,
        /// The body's unit axis.
        pub(super) up: Vec3,
        /// Along that axis, as a share of the height.
        pub(super) stretch: f32,
        /// How far the top has swayed.
        pub(super) lean: Vec3,
        pub(super) ripple_count: f32,
        pub(super) wavelength: f32,
        /// How fast rings fade from one to the next.
        pub(super) fall_off: f32,
        /// 1 if rings cover the body at once, with no front.
        pub(super) whole_body: f32,
        /// The height above the base over which ripples die out, or 0.
        pub(super) planted_height: f32,
        /// The height above which the sum of the ripples saturates.
        pub(super) knee: f32,
        /// 1 if its vertices have shares of lobes, in place of a straightened place.
        pub(super) has_lobes: f32,
        /// One more than the address of its squeeze, or 0.
        pub(super) annex: f32,
        /// Empty, but it gives the shader a reader for that.
        pub(super) squeeze: [JellySqueeze; 0],
        pub(super) heights: [f32; MAX_RIPPLES],
        pub(super) fronts: [RippleFront; MAX_RIPPLES],
    }
}

crate::record! {
    pub(super) struct RippleFront {
        pub(super) center: Vec3,
        pub(super) radius: f32,
    }
}

/// A smooth step from 0 at 0 to 1 at `width`, and its slope.
fn ramp(x: f32, width: f32) -> (f32, f32) {
    let t = (x / width).clamp(0.0, 1.0);
    (t * t * (3.0 - 2.0 * t), 6.0 * t * (1.0 - t) / width)
}

/// Leaves a value as it is up to `knee`, and never lets it pass one and a half times that. Also gives the slope.
pub(super) fn saturate(value: f32, knee: f32) -> (f32, f32) {
    let over = (value.abs() - knee).max(0.0);
    let easing = 1.0 / (1.0 + 2.0 * over / knee.max(1e-20));
    (value - value.signum() * over * (1.0 - easing), easing * easing)
}

impl JellyRecord {
    pub(super) fn apply(
        &self,
        annex: &[Vec4],
        point: SurfacePoint,
        vertex: &Vertex,
    ) -> SurfacePoint {
        let (field, spacing) = (self.ripples(vertex), self.height * 2e-3);
        let rippled = point.displace(vertex, vertex.outward, field.w, field.truncate());
        let swayed = rippled.warp(vertex, spacing, |position, mask| self.sway(position, mask));
        unpack(annex, 0).map_or(swayed, |squeeze: JellySqueeze| {
            let lag = squeeze.lag(vertex.numbers * self.has_lobes);
            swayed.warp(vertex, spacing, |position, mask| {
                squeeze.squeeze(position, mask, self.freedom(position).0, lag)
            })
        })
    }

    /// From 0 at a planted base to 1 well above it, and the slope of that.
    fn freedom(&self, point: Vec3) -> (f32, f32) {
        if self.planted_height > 0.0 {
            ramp((point - self.base).dot(self.up), self.planted_height)
        } else {
            (1.0, 0.0)
        }
    }

    /// The sum of the ripples' fields, which spread through the body as if it were straight.
    fn ripples(&self, vertex: &Vertex) -> Vec4 {
        let ([offset, turn], point) = (vertex.baked, vertex.rest.position);
        let straight = point + offset.truncate() * (1.0 - self.has_lobes);
        let rings = self.fronts.iter().zip(self.heights).take(self.ripple_count as usize);
        let sum: Vec4 = rings.map(|(front, height)| self.ring(straight, front) * height).sum();
        let (height, easing) = saturate(sum.w, self.knee);
        let slope = Quat::from_scaled_axis(turn.truncate().normalize_or_zero() * turn.w)
            * sum.truncate()
            * easing;
        let (free, rise) = self.freedom(point);
        (slope * free + self.up * (rise * height)).extend(height * free)
    }

    /// The field of one ripple of unit height.
    fn ring(&self, point: Vec3, front: &RippleFront) -> Vec4 {
        let Self { wavelength, fall_off, whole_body, .. } = *self;
        let offset = (point - front.center) / wavelength;
        // Rounded at the centre, where a cone would have no normal.
        let rounded = (offset.length_squared() + 0.04).sqrt();
        let behind = front.radius / wavelength - (rounded - 0.2);
        let (sin, cos) = (TAU * behind).sin_cos();
        let (onset, onset_slope) = if whole_body > 0.5 { (1.0, 0.0) } else { ramp(behind, 0.3) };
        let spreading = 0.8 + rounded;
        let size = (-fall_off * behind.max(0.0)).exp() / spreading.sqrt();
        let slope = TAU * cos * onset + sin * (onset_slope + onset * (0.5 / spreading - fall_off));
        (offset * (size * slope / (rounded * wavelength))).extend(-sin * onset * size)
    }

    /// Slices slide sideways, and widen as they thin, so that each keeps its volume.
    fn sway(&self, point: Vec3, mask: f32) -> Vec3 {
        let offset = point - self.base;
        let height = offset.dot(self.up);
        let level = (height / self.height).clamp(0.0, 1.0);
        let (rise, thickening) = ramp(level, 1.0);
        let widening = 1.0 / (1.0 + self.stretch * thickening).sqrt() - 1.0;
        let moved = (offset - self.up * height) * widening
            + self.up * (self.stretch * self.height * rise)
            + self.lean * (level * level * (2.0 - level));
        point + moved * mask
    }
}
