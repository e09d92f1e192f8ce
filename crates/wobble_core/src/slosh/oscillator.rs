//! The tilts of four planes, and the most that they can swing.

use glam::{BVec4A, Vec3, Vec3A, Vec4};

use crate::lanes::Vec3x4;
use crate::spring::{SpringSteps, cos_and_sinc};

/// The widest swing, in radians. A real wave breaks about here.
pub(super) const WIDEST_SWING: f32 = 0.7;

/// Along each of a surface's two axes.
pub(super) type Pair = [Vec4; 2];

#[inline]
pub(super) fn dot(a: Pair, b: Pair) -> Vec4 {
    a[0] * b[0] + a[1] * b[1]
}

#[derive(Clone, Copy)]
pub(super) struct Oscillators {
    pub tilt: Pair,
    pub rate: Pair,
    /// In radians a second, under no less than the world's gravity.
    pub omega: Pair,
}

impl Oscillators {
    #[inline]
    fn reach_squared(&self, omega: Pair) -> Vec4 {
        let reach = [self.rate[0] / omega[0], self.rate[1] / omega[1]];
        dot(reach, reach)
    }

    #[inline]
    pub fn amplitude(&self) -> Vec4 {
        (dot(self.tilt, self.tilt) + self.reach_squared(self.omega)).sqrt()
    }

    #[inline]
    pub fn advance(&mut self, axis: usize, springs: SpringSteps) {
        (self.tilt[axis], self.rate[axis]) = springs.apply(self.tilt[axis], self.rate[axis]);
    }

    /// In the `chosen` lanes, takes away the speed that would carry it past the widest swing about `limit`,
    /// and returns that. It may fall back from any angle, as gravity can turn faster than it does.
    pub fn break_crest(&mut self, limit: &Self, chosen: BVec4A) -> Vec4 {
        let tilt = [0, 1].map(|axis| self.tilt[axis] - limit.tilt[axis]);
        let (angle, widest) = (dot(tilt, tilt), Vec4::splat(WIDEST_SWING * WIDEST_SWING));
        let is_falling = dot(tilt, self.rate).cmplt(Vec4::ZERO);
        let allowed = Vec4::select(is_falling, angle.max(widest), (widest - angle).max(Vec4::ZERO));
        let kept = (allowed / self.reach_squared(limit.omega).max(Vec4::splat(1e-20))).sqrt();
        let kept = Vec4::select(chosen, kept.min(Vec4::ONE), Vec4::ONE);
        let lost = dot(self.rate, self.rate).sqrt() * (1.0 - kept);
        self.rate = self.rate.map(|rate| rate * kept);
        lost
    }
}

/// The normal that leans from `up` by a tilt.
pub(super) fn leaning(up: Vec3, tilt: Vec3) -> Vec3 {
    let (way, angle) = tilt.normalize_and_length();
    up * angle.cos() + way * angle.sin()
}

/// The way that `normal` leans from `up`, as long as the angle between them.
fn tilt_from(up: Vec3A, normal: Vec3A) -> Vec3A {
    let aside = normal.reject_from_normalized(up);
    let way = if aside.length_squared() > 1e-10 {
        aside.normalize()
    } else {
        up.any_orthonormal_vector()
    };
    way * aside.length().atan2(normal.dot(up))
}

// Most swings are small, and there these series are exact to rounding, and far quicker.

/// [`leaning`] of each lane.
#[inline]
pub(super) fn leanings(up: Vec3x4, tilt: Vec3x4) -> Vec3x4 {
    let (cos, sinc) = cos_and_sinc(tilt.dot(tilt));
    (up * cos + tilt * sinc).unless(tilt.dot(tilt).cmplt(Vec4::splat(0.5)), |lane| {
        leaning(up.lanes()[lane].into(), tilt.lanes()[lane].into()).into()
    })
}

/// [`tilt_from`] of each lane.
#[inline]
pub(super) fn tilts_from(up: Vec3x4, normal: Vec3x4) -> Vec3x4 {
    let aside = normal.reject(up);
    let x = aside.dot(aside);
    let is_small = x.cmplt(Vec4::splat(0.04)) & normal.dot(up).cmpgt(Vec4::ZERO);
    let arcsine_over_sine = (1.0 + x * (1.0 / 6.0)) + x * x * (3.0 / 40.0 + x * (5.0 / 112.0));
    (aside * arcsine_over_sine)
        .unless(is_small, |lane| tilt_from(up.lanes()[lane], normal.lanes()[lane]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_give_what_the_plain_forms_do() {
        let up = Vec3A::new(0.6, 0.8, 0.0);
        for angles in [[0.0, 1e-3, 0.1, 0.19], [0.15, 0.3, 0.69, 2.5]] {
            let tilts = angles.map(|angle| Vec3A::Z * angle);
            let normals = leanings(Vec3x4::splat(up), Vec3x4::new(tilts));
            let found = tilts_from(Vec3x4::splat(up), normals);
            for (lane, tilt) in tilts.into_iter().enumerate() {
                let normal = leaning(up.into(), tilt.into()).into();
                assert!(normals.lanes()[lane].abs_diff_eq(normal, 1e-6));
                assert!(found.lanes()[lane].abs_diff_eq(tilt, 1e-6));
            }
        }
    }
}
