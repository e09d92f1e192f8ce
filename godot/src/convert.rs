//! Between Godot's values and the runtime's.

use godot::prelude::*;
use wobble_runtime::glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};
use wobble_runtime::{Amounts, Bounds};

pub fn vec3(vector: Vector3) -> Vec3 {
    vector.to_array().into()
}

pub fn vector3(vector: Vec3) -> Vector3 {
    Vector3::from_array(vector.into())
}

pub fn pose(transform: Transform3D) -> Affine3A {
    let [x, y, z] = transform.basis.to_cols().map(vec3);
    Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), vec3(transform.origin))
}

pub fn transform(pose: Affine3A) -> Transform3D {
    let [x, y, z, origin] = pose.to_cols_array_2d().map(Vector3::from_array);
    Transform3D::from_cols(x, y, z, origin)
}

pub fn matrix(projection: Projection) -> Mat4 {
    Mat4::from_cols_array_2d(&projection.cols.map(|column| column.to_array()))
}

pub fn projection(columns: &[Vec4]) -> Projection {
    Projection::new([0, 1, 2, 3].map(|column| Vector4::from_array(columns[column].into())))
}

pub fn bounds(aabb: Aabb) -> Bounds {
    Bounds { min: vec3(aabb.position), max: vec3(aabb.end()) }
}

pub fn linear(color: Color) -> Vec3 {
    let Color { r, g, b, .. } = color.srgb_to_linear();
    Vec3::new(r, g, b)
}

pub fn color(color: wobble_runtime::Color) -> Color {
    let own = color.to_srgba();
    Color::from_rgb(own.red, own.green, own.blue)
}

/// Litres, by the names of the ingredients.
pub fn litres(amounts: &Amounts) -> VarDictionary {
    dictionary(amounts.iter().map(|(name, litres)| (name, litres.to_variant())))
}

pub fn dictionary<'a>(entries: impl IntoIterator<Item = (&'a str, Variant)>) -> VarDictionary {
    let mut dictionary = VarDictionary::new();
    entries.into_iter().for_each(|(key, value)| dictionary.set(key, &value));
    dictionary
}

/// `null` if it has been freed.
pub fn object(id: Option<InstanceId>) -> Variant {
    id.and_then(|id| Gd::<Object>::try_from_instance_id(id).ok()).to_variant()
}
