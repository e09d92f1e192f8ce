//! A glTF file's JSON, and checked reads of its buffers.

use std::cell::{Cell, OnceCell};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::{Checked, compression, damaged};
use crate::glb::Values;
use crate::glb::json::{fields, index, items, items_mut, number};
use crate::inputs::Inputs;
use crate::limits::{MOST_TRIANGLES, too_many_triangles};
use crate::paths::resolve;

/// Numbers that may be read from one file, which come to 1.2 GB as floats.
const MOST_NUMBERS: usize = 300_000_000;

pub(super) struct Source<'a> {
    pub json: Value,
    pub path: &'a Path,
    pub inputs: &'a Inputs,
    /// How many channels that move materials or lights have been taken out.
    pub pointer_channels: usize,
    /// One that cannot be read matters only if it is used.
    buffers: Vec<Checked<Vec<u8>>>,
    /// For each view that meshopt has compressed.
    unpacked: Vec<OnceCell<Checked<Vec<u8>>>>,
    numbers_read: Cell<usize>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &[u8], path: &'a Path, inputs: &'a Inputs) -> Checked<Self> {
        let (text, mut binary) = match bytes.starts_with(b"glTF") {
            true => chunks(bytes).ok_or_else(|| damaged("its chunks are incomplete"))?,
            false => (bytes, None),
        };
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let mut json: Value = serde_json::from_slice(text).map_err(damaged)?;
        if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
            return Err("it is not glTF 2.0; export it as that".into());
        }
        // Channels that move materials or lights have no node.
        let mut pointer_channels = 0;
        for animation in items_mut(&mut json, "animations") {
            if let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) {
                let has_node = |channel: &Value| !channel["target"]["node"].is_null();
                pointer_channels += channels.iter().filter(|it| !has_node(it)).count();
                channels.retain(has_node);
            }
        }
        // gltf-json wants a list where glTF allows a scene to have none.
        for scene in items_mut(&mut json, "scenes").iter_mut().filter_map(Value::as_object_mut) {
            scene.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
        // From here on, each list and object is known to be one.
        serde_json::from_value::<gltf::json::Root>(json.clone()).map_err(damaged)?;
        check_objects("", &json)?;

        let buffer = |buffer: &Value| match buffer["uri"].as_str() {
            Some(uri) => read_uri(uri, path, inputs),
            None => {
                binary.take().map(<[u8]>::to_vec).ok_or_else(|| damaged("a buffer has no data"))
            }
        };
        Ok(Self {
            buffers: items(&json["buffers"]).iter().map(buffer).collect(),
            unpacked: items(&json["bufferViews"]).iter().map(|_| OnceCell::new()).collect(),
            numbers_read: Cell::new(0),
            pointer_channels,
            json,
            path,
            inputs,
        })
    }

    fn span(&self, view: &Value) -> Checked<&[u8]> {
        let buffer = index(&view["buffer"]).and_then(|at| self.buffers.get(at));
        let buffer = buffer.ok_or_else(|| damaged("a buffer is missing"))?.as_ref()?;
        let (start, len) = (index(&view["byteOffset"]).unwrap_or(0), index(&view["byteLength"]));
        let span = len.and_then(|len| buffer.get(start..)?.get(..len));
        span.ok_or_else(|| damaged("a buffer is shorter than the file says"))
    }

    pub fn view(&self, at: &Value) -> Checked<&[u8]> {
        let at = index(at).filter(|&at| at < self.unpacked.len());
        let at = at.ok_or_else(|| damaged("a buffer view is missing"))?;
        let view = &self.json["bufferViews"][at];
        let packings = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
        let Some(packed) = packings.iter().find_map(|name| view["extensions"].get(name)) else {
            return self.span(view);
        };
        let unpack = || {
            self.spend(
                index(&packed["count"]).unwrap_or(0),
                index(&packed["byteStride"]).unwrap_or(0) / 4,
            )?;
            compression::meshopt(self.span(packed)?, packed)
        };
        Ok(self.unpacked[at].get_or_init(unpack).as_ref()?)
    }

    /// Refuses a count that is past the limits, before anything of that size is made.
    pub fn spend(&self, count: usize, width: usize) -> Checked {
        self.numbers_read.set(self.numbers_read.get().saturating_add(count.saturating_mul(width)));
        match count > 3 * MOST_TRIANGLES || self.numbers_read.get() > MOST_NUMBERS {
            true => Err(too_many_triangles()),
            false => Ok(()),
        }
    }

    /// An accessor that has elements of one of these widths, all finite.
    pub fn accessor(&self, at: &Value, widths: &[usize]) -> Checked<Values> {
        let (width, numbers) = self.exactly(at)?;
        checked(
            Values { width, numbers: numbers.into_iter().map(|it| it as f32).collect() },
            widths,
        )
    }

    pub fn indices(&self, at: &Value) -> Checked<Vec<u32>> {
        Ok(self.exactly(at)?.1.into_iter().map(|index| index as u32).collect())
    }

    fn exactly(&self, at: &Value) -> Checked<(usize, Vec<f64>)> {
        let accessor = &self.json["accessors"][index(at).unwrap_or(usize::MAX)];
        let (width, count) = (width(accessor)?, index(&accessor["count"]).unwrap_or(0));
        self.spend(count, width)?;
        let mut numbers = match accessor["bufferView"].is_null() {
            true => vec![0.0; count * width],
            false => self.numbers(accessor, accessor, count, width)?,
        };
        let sparse = &accessor["sparse"];
        if let Some(changed) = index(&sparse["count"]) {
            let places =
                self.numbers(&sparse["indices"], &sparse["indices"], changed.min(count), 1)?;
            let values = self.numbers(&sparse["values"], accessor, places.len(), width)?;
            for (&place, value) in places.iter().zip(values.chunks(width)) {
                let element = numbers.chunks_mut(width).nth(place as usize);
                element
                    .ok_or_else(|| damaged("a sparse index is out of range"))?
                    .copy_from_slice(value);
            }
        }
        Ok((width, numbers))
    }

    /// Reads where `place` says, as the type that `kind` says.
    fn numbers(
        &self,
        place: &Value,
        kind: &Value,
        count: usize,
        width: usize,
    ) -> Checked<Vec<f64>> {
        let (size, read, most) = component(kind)?;
        let view = &self.json["bufferViews"][index(&place["bufferView"]).unwrap_or(usize::MAX)];
        let stride =
            index(&view["byteStride"]).filter(|&stride| stride > 0).unwrap_or(size * width);
        let bytes = self.view(&place["bufferView"])?;
        let bytes = bytes.get(index(&place["byteOffset"]).unwrap_or(0)..).unwrap_or_default();
        let mut numbers = Vec::with_capacity(count * width);
        for element in 0..count {
            let element = bytes
                .get(element.saturating_mul(stride)..)
                .and_then(|rest| rest.get(..size * width));
            let element = element.ok_or_else(|| damaged("an accessor runs past its buffer"))?;
            numbers.extend(element.chunks(size).map(read));
        }
        if kind["normalized"] == true {
            numbers.iter_mut().for_each(|number| *number = (*number / most).max(-1.0));
        }
        Ok(numbers)
    }
}

pub(super) fn checked(values: Values, widths: &[usize]) -> Checked<Values> {
    if !widths.contains(&values.width) || values.numbers.is_empty() {
        return Err(damaged("an accessor is empty or of the wrong type"));
    }
    if !values.numbers.iter().all(|number| number.is_finite()) {
        return Err(damaged("it holds a number that is not finite"));
    }
    Ok(values)
}

/// Serde would also take a list for an object, and a number too large for a float.
fn check_objects(key: &str, value: &Value) -> Checked {
    let holds_objects = "accessors animations bufferViews cameras channels images materials meshes \
        primitives samplers scenes skins targets textures";
    let is_object = ["asset", "extensions", "pbrMetallicRoughness", "target"].contains(&key)
        || key.ends_with("Texture");
    match value {
        Value::Number(_) if number(value).is_some_and(f32::is_infinite) => {
            Err(damaged(format!("its `{key}` is too large a number")))
        }
        Value::Array(_) if is_object => Err(damaged(format!("its `{key}` is a list"))),
        Value::Array(items) => items.iter().try_for_each(|item| {
            match item.is_array()
                && (key == "nodes" || holds_objects.split(' ').any(|it| it == key))
            {
                true => Err(damaged(format!("one of its `{key}` is a list"))),
                false => check_objects(key, item),
            }
        }),
        // Extras are the user's own, and the bounds of an accessor are worked out again.
        _ => fields(value)
            .filter(|(key, _)| !["extras", "min", "max"].contains(&key.as_str()))
            .try_for_each(|(key, field)| check_objects(key, field)),
    }
}

pub(super) fn width(accessor: &Value) -> Checked<usize> {
    match accessor["type"].as_str() {
        Some("SCALAR") => Ok(1),
        Some("VEC2") => Ok(2),
        Some("VEC3") => Ok(3),
        Some("VEC4") => Ok(4),
        Some("MAT4") => Ok(16),
        _ => Err(damaged("an accessor is missing or of an unknown type")),
    }
}

/// A component's size in bytes, how to read it, and the value that stands for 1 when it is normalized.
pub(super) fn component(accessor: &Value) -> Checked<(usize, fn(&[u8]) -> f64, f64)> {
    Ok(match accessor["componentType"].as_u64() {
        Some(5120) => (1, |b| (b[0] as i8).into(), 127.0),
        Some(5121) => (1, |b| b[0].into(), 255.0),
        Some(5122) => (2, |b| i16::from_le_bytes([b[0], b[1]]).into(), 32767.0),
        Some(5123) => (2, |b| u16::from_le_bytes([b[0], b[1]]).into(), 65535.0),
        Some(5125) => (4, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), 1.0),
        Some(5126) => (4, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), 1.0),
        _ => return Err(damaged("an accessor has an unknown component type")),
    })
}

/// A GLB's JSON and binary chunks. The `gltf` crate's reader panics on a length that is too small.
fn chunks(glb: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    fn next(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        bytes.get(8..)?.split_at_checked(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
    }
    let (json, rest) = next(glb.get(12..)?)?;
    Some((json, if rest.len() < 8 { None } else { Some(next(rest)?.0) }))
}

pub(super) fn read_uri(uri: &str, model: &Path, inputs: &Inputs) -> Checked<Vec<u8>> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|uri| uri.split_once(',')) {
        return BASE64_STANDARD.decode(data).map_err(damaged);
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let path = resolve(model.parent().unwrap_or(Path::new("")), &name);
    if !path.is_file() {
        return Err(format!("{} is missing; keep it beside the model", path.display()));
    }
    inputs.read(&path).map_err(|error| format!("{}: {error}", path.display()))
}
