//! Four vectors side by side, so that one vector instruction works on them all.

use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use glam::{Affine3A, BVec4A, Mat3A, Mat4, Vec3A, Vec4, Vec4Swizzles};

use crate::geometry::approach;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vec3x4 {
    pub x: Vec4,
    pub y: Vec4,
    pub z: Vec4,
}

impl Vec3x4 {
    #[inline]
    pub fn new(lanes: [Vec3A; 4]) -> Self {
        let [a, b, c, d] = lanes;
        let columns = Mat4::from_cols(a.extend(0.0), b.extend(0.0), c.extend(0.0), d.extend(0.0));
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, .. } = columns.transpose();
        Self { x, y, z }
    }

    #[inline]
    pub fn splat(all: impl Into<Vec3A>) -> Self {
        let all = all.into();
        Self { x: Vec4::splat(all.x), y: Vec4::splat(all.y), z: Vec4::splat(all.z) }
    }

    #[inline]
    pub fn gather(from: &[Vec3A], [a, b, c, d]: [u16; 4]) -> Self {
        let at = |index: u16| from[usize::from(index)];
        Self::new([at(a), at(b), at(c), at(d)])
    }

    #[inline]
    pub fn scatter(self, to: &mut [Vec3A], indices: [u16; 4]) {
        indices.into_iter().zip(self.lanes()).for_each(|(index, own)| to[usize::from(index)] = own);
    }

    #[inline]
    pub fn lanes(self) -> [Vec3A; 4] {
        let rows = Mat4::from_cols(self.x, self.y, self.z, Vec4::ZERO).transpose();
        [rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis].map(Vec3A::from_vec4)
    }

    #[inline]
    pub fn map(self, each: impl Fn(Vec4) -> Vec4) -> Self {
        Self { x: each(self.x), y: each(self.y), z: each(self.z) }
    }

    #[inline]
    pub fn select(mask: BVec4A, chosen: Self, other: Self) -> Self {
        Self {
            x: Vec4::select(mask, chosen.x, other.x),
            y: Vec4::select(mask, chosen.y, other.y),
            z: Vec4::select(mask, chosen.z, other.z),
        }
    }

    /// Puts what `exact` gives in each lane where this form does not `hold`.
    #[inline]
    pub fn unless(self, holds: BVec4A, exact: impl Fn(usize) -> Vec3A) -> Self {
        if holds.all() {
            return self;
        }
        let own = self.lanes();
        Self::new([0, 1, 2, 3].map(|lane| if holds.test(lane) { own[lane] } else { exact(lane) }))
    }

    /// The part of it that is square to a unit vector.
    #[inline]
    pub fn reject(self, unit: Self) -> Self {
        self - unit * self.dot(unit)
    }

    /// Each lane takes the next one's vector, and the last takes the first's.
    #[inline]
    pub fn next(self) -> Self {
        self.map(Vec4::yzwx)
    }

    /// Undoes [`Self::next`].
    #[inline]
    pub fn previous(self) -> Self {
        self.map(Vec4::wxyz)
    }

    #[inline]
    pub fn dot(self, other: Self) -> Vec4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// Never quite 0, so that it can be divided by.
    #[inline]
    pub fn length(self) -> Vec4 {
        (self.dot(self) + f32::MIN_POSITIVE).sqrt()
    }

    #[inline]
    pub fn normalize_or_zero(self) -> Self {
        self * self.length().recip()
    }

    #[inline]
    pub fn clamp_length_max(self, most: Vec4) -> Self {
        self * (most / self.length()).min(Vec4::ONE)
    }

    #[inline]
    pub fn turned(self, by: &Mat3A) -> Self {
        Self::splat(by.x_axis) * self.x
            + Self::splat(by.y_axis) * self.y
            + Self::splat(by.z_axis) * self.z
    }

    #[inline]
    pub fn transformed(self, by: &Affine3A) -> Self {
        self.turned(&by.matrix3) + Self::splat(by.translation)
    }
}

/// [`rough_sine`](crate::geometry::rough_sine) of each lane.
#[inline]
pub(crate) fn rough_sines(radians: Vec4) -> Vec4 {
    let turns = radians * (0.5 * std::f32::consts::FRAC_1_PI) - 0.25;
    let zigzag = 1.0 - 4.0 * (turns - turns.round()).abs();
    zigzag * (1.5 - 0.5 * zigzag * zigzag)
}

/// [`approach`] of each lane, from the ratio of its two times.
#[inline]
pub(crate) fn approaches(x: Vec4) -> Vec4 {
    let square = x * x;
    let mut shares = x
        * ((1.0 - 0.5 * x)
            + square
                * ((1.0 / 6.0 - x * (1.0 / 24.0)) + square * (1.0 / 120.0 - x * (1.0 / 720.0))));
    let are_long = x.cmpgt(Vec4::splat(0.35));
    if are_long.any() {
        shares = Vec4::select(are_long, x.map(|x| approach(x, 1.0)), shares);
    }
    shares
}

impl Add for Vec3x4 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3x4 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<T: Copy> Mul<T> for Vec3x4
where
    Vec4: Mul<T, Output = Vec4>,
{
    type Output = Self;

    #[inline]
    fn mul(self, factor: T) -> Self {
        self.map(|own| own * factor)
    }
}

impl AddAssign for Vec3x4 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3x4 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;
    use crate::geometry::{rough_sine, scatter};

    #[test]
    fn each_lane_gives_what_a_plain_vector_does() {
        let mut numbers = (0..).map(|seed| 4.0 * scatter(seed) - 2.0);
        let mut vector = || Vec3A::from([(); 3].map(|()| numbers.next().unwrap()));
        for _ in 0..100 {
            let [a, b] = [(); 2].map(|()| [vector(), vector(), vector(), Vec3A::ZERO]);
            let [scale, axis, shift] = [(); 3].map(|()| Vec3::from(vector()));
            let pose = Affine3A::from_scale_rotation_translation(
                scale,
                Quat::from_scaled_axis(axis),
                shift,
            );
            let (wide_a, wide_b) = (Vec3x4::new(a), Vec3x4::new(b));
            let check = |wide: Vec3x4, plain: &dyn Fn(usize) -> Vec3A| {
                for (lane, own) in wide.lanes().into_iter().enumerate() {
                    assert!(own.abs_diff_eq(plain(lane), 1e-4), "{own} {}", plain(lane));
                }
            };
            check(wide_a.cross(wide_b) - wide_a, &|lane| a[lane].cross(b[lane]) - a[lane]);
            check(wide_a * wide_a.dot(wide_b), &|lane| a[lane] * a[lane].dot(b[lane]));
            check(wide_a.normalize_or_zero(), &|lane| a[lane].normalize_or_zero());
            check(wide_a.clamp_length_max(Vec4::splat(1.7)), &|lane| a[lane].clamp_length_max(1.7));
            check(wide_a.transformed(&pose), &|lane| pose.transform_point3a(a[lane]));
            check((wide_a * 9.0).map(rough_sines), &|lane| (a[lane] * 9.0).map(rough_sine));
            check((wide_a * 0.5).map(|x| approaches(x.abs())), &|lane| {
                (a[lane] * 0.5).map(|x| approach(x.abs(), 1.0))
            });
            check(wide_a.next(), &|lane| a[(lane + 1) % 4]);
            check(wide_a.previous(), &|lane| a[(lane + 3) % 4]);
        }
    }
}
