use std::f32::consts::TAU;

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::product;

/// Ripples that one jelly can carry: eight that ring, and four that fade to make room.
pub const MAX_RIPPLES: usize = 12;

/// Ripples, and the sway of the whole body.
#[derive(Clone, Copy, Debug)]
pub struct JellyRecord {
    /// The middle of the base, and the body's height.
    pub(super) base: Vec4,
    /// The body's unit axis, and its stretch as a share of the height.
    pub(super) up: Vec4,
    /// How far the top has swayed, and the number of ripples.
    pub(super) sway: Vec4,
    /// The wavelength, the fall-off from ring to ring, 1 for a whole-body ripple, and the height
    /// over which ripples die out above the base.
    pub(super) rings: Vec4,
    /// The height of each ripple.
    pub(super) heights: [f32; MAX_RIPPLES],
    /// The centre of each, and the radius of its front.
    pub(super) fronts: [Vec4; MAX_RIPPLES],
}

/// A smooth step from 0 at 0 to 1 at `width`, and its slope.
fn ramp(x: f32, width: f32) -> (f32, f32) {
    let t = (x / width).clamp(0.0, 1.0);
    (t * t * (3.0 - 2.0 * t), 6.0 * t * (1.0 - t) / width)
}

impl JellyRecord {
    pub(super) fn ripples(&self, point: Vec3) -> Vec4 {
        let rings = self.fronts.iter().zip(self.heights).take(self.sway.w as usize);
        let sum: Vec4 = rings.map(|(&front, height)| self.ring(point, front) * height).sum();
        if self.rings.w <= 0.0 {
            return sum;
        }
        let (free, slope) = ramp((point - self.base.xyz()).dot(self.up.xyz()), self.rings.w);
        product(sum, (self.up.xyz() * slope).extend(free))
    }

    fn ring(&self, point: Vec3, front: Vec4) -> Vec4 {
        let [wavelength, fall_off, whole_body, _] = self.rings.to_array();
        let offset = (point - front.xyz()) / wavelength;
        // Rounded at the centre, where a cone would have no normal.
        let rounded = (offset.length_squared() + 0.04).sqrt();
        let behind = front.w / wavelength - (rounded - 0.2);
        let (sin, cos) = (TAU * behind).sin_cos();
        let (onset, onset_slope) = if whole_body > 0.5 { (1.0, 0.0) } else { ramp(behind, 0.3) };
        let spreading = 0.8 + rounded;
        let size = (-fall_off * behind.max(0.0)).exp() / spreading.sqrt();
        let slope = TAU * cos * onset + sin * (onset_slope + onset * (0.5 / spreading - fall_off));
        (offset * (size * slope / (rounded * wavelength))).extend(-sin * onset * size)
    }

    /// Slices slide sideways, and widen as they thin, so that each keeps its volume.
    pub(super) fn sway(&self, point: Vec3, mask: f32) -> Vec3 {
        let offset = point - self.base.xyz();
        let height = offset.dot(self.up.xyz());
        let level = (height / self.base.w).clamp(0.0, 1.0);
        let (rise, thickening) = ramp(level, 1.0);
        let widening = 1.0 / (1.0 + self.up.w * thickening).sqrt() - 1.0;
        let moved = (offset - self.up.xyz() * height) * widening
            + self.up.xyz() * (self.up.w * self.base.w * rise)
            + self.sway.xyz() * (level * level * (2.0 - level));
        point + moved * mask
    }
}
