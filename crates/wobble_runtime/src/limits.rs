//! Keeps whatever a game puts in a setting from reaching the maths.

use std::ops::RangeInclusive;

use glam::Vec3;

/// The range of a length in metres, or of any other quantity that must be above zero.
pub(crate) const POSITIVE: RangeInclusive<f32> = 1e-6..=1e6;
/// The range of a quantity that may have either sign.
pub(crate) const SIGNED: RangeInclusive<f32> = -1e6..=1e6;

/// `value` brought into `range`, unless it is absent or not finite.
pub(crate) fn within(value: impl Into<Option<f32>>, range: RangeInclusive<f32>) -> Option<f32> {
    value
        .into()
        .filter(|value| value.is_finite())
        .map(|value| value.clamp(*range.start(), *range.end()))
}

/// `vector`, or `default` if it is not finite.
pub(crate) fn finite_or(vector: Vec3, default: Vec3) -> Vec3 {
    if vector.length_squared().is_finite() { vector } else { default }
}
