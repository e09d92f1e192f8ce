//! Between JavaScript's values and the runtime's.

use bytemuck::Pod;
use js_sys::{Array, Float32Array, Reflect, Uint8Array, Uint32Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wobble_runtime::glam::{Affine3A, Mat4, Vec3};
use wobble_runtime::portable::Pass;
use wobble_runtime::{Amounts, Bounds, Color, optics};

pub type Outcome<T = ()> = Result<T, JsError>;

/// A plain object with these keys.
macro_rules! object {
    ($($key:ident: $value:expr),+ $(,)?) => {
        $crate::convert::entries(&[$((stringify!($key), $value.into())),+])
    };
}
pub(crate) use object;

pub fn entries(entries: &[(&str, JsValue)]) -> JsValue {
    let object = js_sys::Object::new().into();
    entries.iter().for_each(|(key, value)| _ = Reflect::set(&object, &(*key).into(), value));
    object
}

/// `undefined` if there is none.
pub fn field(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

pub fn list(items: impl IntoIterator<Item = impl Into<JsValue>>) -> JsValue {
    Array::from_iter(items.into_iter().map(Into::into)).into()
}

/// The items of an array, or none for `undefined`.
pub fn items(array: JsValue) -> Vec<JsValue> {
    array.dyn_into::<Array>().map(|array| array.to_vec()).unwrap_or_default()
}

pub fn texts(array: JsValue) -> Vec<String> {
    items(array).iter().filter_map(JsValue::as_string).collect()
}

/// A `Float32Array` of values that are made of floats.
pub fn floats<T: Pod>(values: &[T]) -> JsValue {
    Float32Array::from(bytemuck::cast_slice(values)).into()
}

pub fn indices<T: Pod>(values: &[T]) -> JsValue {
    Uint32Array::from(bytemuck::cast_slice(values)).into()
}

/// The values in a `Float32Array` or a `Uint32Array`, or none for `undefined`.
pub fn values<T: Pod>(array: &JsValue) -> Vec<T> {
    let words = match array.dyn_ref::<Float32Array>() {
        Some(floats) => bytemuck::cast_vec(floats.to_vec()),
        None => array.dyn_ref::<Uint32Array>().map(Uint32Array::to_vec).unwrap_or_default(),
    };
    let each = bytemuck::cast_slice::<u32, u8>(&words).chunks_exact(size_of::<T>());
    each.map(bytemuck::pod_read_unaligned).collect()
}

/// From two `Float32Array`s, with four numbers for each vertex.
pub fn skin(joints: &JsValue, weights: &JsValue) -> Vec<[(u16, f32); 4]> {
    let each = values::<[f32; 4]>(joints).into_iter().zip(values::<[f32; 4]>(weights));
    each.map(|(joints, weights)| [0, 1, 2, 3].map(|at| (joints[at] as u16, weights[at]))).collect()
}

pub fn vector(numbers: &[f32]) -> Option<Vec3> {
    numbers.first_chunk().copied().map(Vec3::from)
}

/// One that is too short is not finite, which the runtime ignores.
pub fn point(numbers: &[f32]) -> Vec3 {
    vector(numbers).unwrap_or(Vec3::NAN)
}

pub fn matrix(numbers: &[f32]) -> Mat4 {
    numbers.first_chunk().map_or(Mat4::NAN, Mat4::from_cols_array)
}

pub fn pose(numbers: &[f32]) -> Affine3A {
    Affine3A::from_mat4(matrix(numbers))
}

pub fn from_pose(pose: Affine3A) -> Vec<f32> {
    Mat4::from(pose).to_cols_array().into()
}

/// From the least corner and then the greatest.
pub fn bounds(numbers: &[f32]) -> Bounds {
    Bounds { min: point(numbers), max: point(numbers.get(3..).unwrap_or_default()) }
}

pub fn from_bounds(bounds: Bounds) -> JsValue {
    floats(&[bounds.min, bounds.max])
}

pub fn from_color(color: Color) -> JsValue {
    let linear = color.to_linear();
    floats(&[linear.red, linear.green, linear.blue])
}

/// Pairs of a name and its litres.
pub fn from_amounts(amounts: &Amounts) -> JsValue {
    list(amounts.iter().map(|(name, litres)| list([JsValue::from(name), litres.into()])))
}

/// Tags are small enough for a double.
pub fn from_tag(tag: u64) -> JsValue {
    (tag as f64).into()
}

pub fn read<T: DeserializeOwned>(value: &JsValue) -> Result<T, JsValue> {
    Ok(serde_wasm_bindgen::from_value(value.clone())?)
}

pub fn from_picture(picture: &optics::Picture) -> JsValue {
    object! { width: picture.size.x, height: picture.size.y, bytes: Uint8Array::from(&picture.bytes[..]) }
}

pub fn from_pass(pass: &Pass) -> JsValue {
    object! {
        program: pass.program,
        part: pass.part,
        mesh: pass.mesh,
        switches: list(pass.switches.iter().copied()),
        numbers: floats(&pass.numbers.0),
        stain: pass.stain.map(|stain| floats(&[stain])),
        showsBacks: pass.shows_backs,
    }
}
