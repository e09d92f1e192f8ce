//! A binary glTF file in memory, whose accessors are all plain: tightly packed, and floats unless they
//! are indices or joints.
//!
//! The document stays JSON, as gltf-json's types would drop the extensions that they do not know.

mod document;
pub mod json;
mod skin;

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::BuildHasher;

use bevy::platform::hash::FixedHasher;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
use serde_json::{Value, json};

use crate::error::{Outcome, failure};
use json::{index, items};

pub use document::{Document, is_triangles, nodes_under};

#[derive(Clone, Default)]
pub struct Glb {
    pub root: Value,
    bytes: Vec<u8>,
    /// Views by a hash of what they hold, and shared items by their list and their text.
    views: HashMap<u64, usize>,
    shared: HashMap<(&'static str, String), usize>,
}

/// An accessor's numbers, `width` to an element.
#[derive(Clone)]
pub struct Values {
    pub width: usize,
    pub numbers: Vec<f32>,
}

impl Values {
    pub fn of<const N: usize>(elements: impl IntoIterator<Item = impl Into<[f32; N]>>) -> Self {
        Self { width: N, numbers: elements.into_iter().flat_map(Into::into).collect() }
    }

    pub fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    pub fn at(&self, element: usize) -> &[f32] {
        &self.numbers[element * self.width..][..self.width]
    }

    /// They must be `N` wide.
    pub fn vectors<const N: usize, V: From<[f32; N]>>(&self) -> impl Iterator<Item = V> {
        self.numbers.as_chunks().0.iter().map(|&element| element.into())
    }
}

impl Glb {
    /// Appends to one of the top-level lists, and returns the index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        json::push(&mut self.root[list], item)
    }

    /// As [`Self::add`], unless this item has been shared before.
    pub fn share(&mut self, list: &'static str, item: Value) -> usize {
        let root = &mut self.root;
        let known = self.shared.entry((list, item.to_string()));
        *known.or_insert_with(|| json::push(&mut root[list], item))
    }

    /// The bytes that it holds so far.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// `kind` keeps views of equal bytes apart where glTF forbids sharing them.
    fn view(&mut self, bytes: &[u8], target: Option<Target>, kind: impl std::hash::Hash) -> usize {
        let hash = FixedHasher.hash_one((bytes, target.map(|target| target as u8), kind));
        if let Some(&known) = self.views.get(&hash).filter(|&&at| self.bytes_of(at) == bytes) {
            return known;
        }
        let view = View {
            buffer: Index::new(0),
            byte_offset: Some(self.bytes.len().into()),
            byte_length: bytes.len().into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: None,
        };
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let view = self.add("bufferViews", json!(view));
        self.views.insert(hash, view);
        view
    }

    fn bytes_of(&self, view: usize) -> &[u8] {
        let view = &self.root["bufferViews"][view];
        let [start, len] = ["byteOffset", "byteLength"].map(|key| index(&view[key]).unwrap_or(0));
        &self.bytes[start..][..len]
    }

    fn accessor(
        &mut self,
        bytes: &[u8],
        (component, width): (ComponentType, usize),
        target: Option<Target>,
        [min, max]: [Option<Value>; 2],
    ) -> usize {
        let kinds = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4];
        let view = self.view(bytes, target, (component as u8, width));
        let accessor = Accessor {
            buffer_view: Some(Index::new(view as u32)),
            byte_offset: None,
            count: (bytes.len() / component.size() / width).into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(kinds.get(width - 1).copied().unwrap_or(Type::Mat4)),
            min,
            max,
            normalized: false,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        };
        self.share("accessors", json!(accessor))
    }

    fn floats(&mut self, values: &Values, target: Option<Target>) -> usize {
        let extreme = |pick: fn(f32, f32) -> f32| {
            let column = |axis| values.numbers[axis..].iter().step_by(values.width).copied();
            Some((0..values.width).map(|axis| column(axis).reduce(pick)).collect())
        };
        let bytes: Vec<u8> = values.numbers.iter().flat_map(|it| it.to_le_bytes()).collect();
        let bounds = [extreme(f32::min), extreme(f32::max)];
        self.accessor(&bytes, (ComponentType::F32, values.width), target, bounds)
    }

    /// For keys and matrices. There must be some.
    pub fn data(&mut self, values: &Values) -> usize {
        self.floats(values, None)
    }

    /// A vertex attribute, by its name in glTF.
    pub fn attribute(&mut self, name: &str, values: &Values) -> usize {
        let target = Some(Target::ArrayBuffer);
        if !name.starts_with("JOINTS_") {
            return self.floats(values, target);
        }
        let joints = values.numbers.iter().flat_map(|&joint| (joint as u16).to_le_bytes());
        let kind = (ComponentType::U16, values.width);
        self.accessor(&joints.collect::<Vec<u8>>(), kind, target, [None, None])
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        let bytes: Vec<u8> = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        let target = Some(Target::ElementArrayBuffer);
        self.accessor(&bytes, (ComponentType::U32, 1), target, [None, None])
    }

    /// `image` has any name and extras.
    pub fn image(&mut self, mut image: Value, bytes: &[u8], mime_type: &str) -> usize {
        image["bufferView"] = self.view(bytes, None, ()).into();
        image["mimeType"] = mime_type.into();
        self.share("images", image)
    }

    /// The bytes of an accessor or an image.
    pub fn held_by(&self, owner: &Value) -> &[u8] {
        index(&owner["bufferView"]).map_or(&[], |view| self.bytes_of(view))
    }

    /// The item of a top-level list that `at` names, or null.
    pub fn get(&self, list: &str, at: &Value) -> &Value {
        &self.root[list][index(at).unwrap_or(usize::MAX)]
    }

    pub fn read(&self, accessor: &Value) -> Option<Values> {
        let accessor = self.get("accessors", accessor);
        let (bytes, count) = (self.held_by(accessor), index(&accessor["count"])?);
        let numbers: Vec<f32> = match accessor["componentType"] == gltf::json::accessor::FLOAT {
            true => bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect(),
            false => bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it).into()).collect(),
        };
        Some(Values { width: numbers.len() / count, numbers })
    }

    pub fn read_indices(&self, accessor: &Value) -> Vec<u32> {
        let bytes = self.held_by(self.get("accessors", accessor));
        bytes.as_chunks().0.iter().map(|&index| u32::from_le_bytes(index)).collect()
    }

    pub fn list(&self, list: &str) -> &[Value] {
        items(&self.root[list])
    }

    pub fn into_bytes(mut self) -> Outcome<Vec<u8>> {
        self.root["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        let text = std::mem::take(&mut self.root).to_string();
        let too_large =
            || failure!("a GLB holds at most 4 GB; lower --targets, or bake fewer objects");
        let length = u32::try_from(text.len() + self.bytes.len() + 32).map_err(|_| too_large())?;
        let file = gltf::Glb {
            header: gltf::binary::Header { magic: *b"glTF", version: 2, length },
            json: Cow::Owned(text.into_bytes()),
            bin: Some(Cow::Owned(self.bytes)),
        };
        file.to_vec().map_err(|_| too_large())
    }
}
