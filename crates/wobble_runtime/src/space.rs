//! How large a transform makes things.

use glam::{Affine3A, Mat3A, Vec3};

/// The scale along each of a transform's own axes.
#[inline]
pub fn axis_lengths(pose: &Affine3A) -> Vec3 {
    let Mat3A { x_axis, y_axis, z_axis } = pose.matrix3.transpose();
    (x_axis * x_axis + y_axis * y_axis + z_axis * z_axis).sqrt().into()
}

/// Of a box with these sides: the mean of the two that are not the longest.
#[inline]
pub(crate) fn width_of(sides: Vec3) -> f32 {
    0.5 * (sides.element_sum() - sides.max_element())
}

/// The scale that, applied evenly, would change volumes as a transform does.
pub fn mean_scale(pose: &Affine3A) -> f32 {
    pose.matrix3.determinant().abs().cbrt()
}
