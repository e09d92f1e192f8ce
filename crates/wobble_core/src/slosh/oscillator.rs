//! A plane's tilt, and the most that it can swing.

use glam::{Vec2, Vec3};

use crate::spring::{SpringStep, cos_and_sinc};

/// The widest swing, in radians. A real wave breaks about here.
pub(super) const WIDEST_SWING: f32 = 0.7;

/// A tilt along the surface's two axes.
#[derive(Clone, Copy)]
pub(super) struct Oscillator {
    pub tilt: Vec2,
    pub rate: Vec2,
    /// In radians a second, under no less than the world's gravity.
    pub omega: Vec2,
}

impl Oscillator {
    #[inline]
    pub fn amplitude(&self) -> f32 {
        (self.tilt.length_squared() + (self.rate / self.omega).length_squared()).sqrt()
    }

    #[inline]
    pub fn advance(&mut self, springs: [SpringStep; 2]) {
        for (axis, spring) in springs.into_iter().enumerate() {
            (self.tilt[axis], self.rate[axis]) =
                spring.apply(self.tilt[axis], self.rate[axis], 0.0);
        }
    }

    /// Takes away the speed that would carry it past the widest swing about `limit`, and returns that. It
    /// may fall back from any angle, as gravity can turn faster than it does.
    pub fn break_crest(&mut self, limit: Self) -> Vec2 {
        let (tilt, widest) = (self.tilt - limit.tilt, WIDEST_SWING * WIDEST_SWING);
        let (angle, is_falling) = (tilt.length_squared(), tilt.dot(self.rate) < 0.0);
        let allowed = if is_falling { angle.max(widest) } else { (widest - angle).max(0.0) };
        let kept =
            (allowed / (self.rate / limit.omega).length_squared().max(1e-20)).sqrt().min(1.0);
        let lost = self.rate * (1.0 - kept);
        self.rate -= lost;
        lost
    }
}

/// The inverse of [`tilt_from`].
#[inline]
pub(super) fn leaning(up: Vec3, tilt: Vec3) -> Vec3 {
    let (cos, sinc) = match tilt.length_squared() {
        square @ ..0.5 => cos_and_sinc(square),
        square => (square.sqrt().cos(), square.sqrt().sin() / square.sqrt()),
    };
    up * cos + tilt * sinc
}

/// The way that `normal` leans from `up`, as long as the angle between them.
#[inline]
pub(super) fn tilt_from(up: Vec3, normal: Vec3) -> Vec3 {
    let cosine = normal.dot(up);
    let aside = normal - up * cosine;
    // Most swings are small, and there the series of asin(x)/x is exact to rounding, and far quicker.
    match aside.length_squared() {
        x @ ..0.04 if cosine > 0.0 => {
            aside * ((1.0 + x / 6.0) + x * x * (3.0 / 40.0 + x * (5.0 / 112.0)))
        }
        square => {
            let way = if square > 1e-10 { aside.normalize() } else { up.any_orthonormal_vector() };
            way * square.sqrt().atan2(cosine)
        }
    }
}
