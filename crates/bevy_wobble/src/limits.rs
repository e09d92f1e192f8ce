//! Keeps whatever a game puts in a setting from reaching the maths.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy::reflect::ReflectRef;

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

/// The first field of a struct that holds a number that is not finite, at any depth.
pub(crate) fn non_finite_field(settings: &dyn PartialReflect) -> Option<&str> {
    let fields = settings.reflect_ref().as_struct().ok()?;
    let broken =
        (0..fields.field_len()).find(|&index| fields.field_at(index).is_some_and(is_broken))?;
    fields.name_at(broken)
}

fn is_broken(value: &dyn PartialReflect) -> bool {
    match value.reflect_ref() {
        ReflectRef::Struct(_) => non_finite_field(value).is_some(),
        ReflectRef::Enum(variant) => variant.iter_fields().any(|field| is_broken(field.value())),
        ReflectRef::List(items) => items.iter().any(is_broken),
        _ => value.try_downcast_ref::<f32>().is_some_and(|number| !number.is_finite()),
    }
}
