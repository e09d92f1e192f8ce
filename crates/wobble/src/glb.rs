//! A binary glTF file, as it is put together.

use std::collections::HashMap;

use bevy::prelude::*;
use serde_json::{Value, json};

use crate::error::{Outcome, failure};

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

#[derive(Default)]
pub struct Glb {
    pub root: Value,
    bytes: Vec<u8>,
    channels: Vec<Value>,
    samplers: Vec<Value>,
    /// The texture that each picture became, or `None` if it could not be read.
    pub textures: HashMap<AssetId<Image>, Option<usize>>,
}

impl Glb {
    /// Appends to one of the top-level lists, and returns the index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        if !self.root[list].is_array() {
            self.root[list] = json!([]);
        }
        self.root[list].as_array_mut().map_or(0, |items| {
            items.push(item);
            items.len() - 1
        })
    }

    /// As [`Self::add`], unless the list has this item already.
    pub fn share(&mut self, list: &str, item: Value) -> usize {
        let known = self.root[list]
            .as_array()
            .and_then(|items| items.iter().position(|known| *known == item));
        known.unwrap_or_else(|| self.add(list, item))
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn floats<const N: usize>(
        &mut self,
        kind: &str,
        values: &[[f32; N]],
        target: Option<u32>,
    ) -> usize {
        let extreme = |pick: fn(f32, f32) -> f32| {
            (0..N)
                .map(|axis| values.iter().map(|value| value[axis]).reduce(pick))
                .collect::<Vec<_>>()
        };
        let view = self.view(
            &values
                .as_flattened()
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect::<Vec<u8>>(),
            target,
        );
        let (min, max) = (extreme(f32::min), extreme(f32::max));
        self.add("accessors", json!({ "bufferView": view, "componentType": FLOAT, "type": kind, "count": values.len(), "min": min, "max": max }))
    }

    pub fn vertices<const N: usize>(
        &mut self,
        kind: &str,
        values: &[impl Into<[f32; N]> + Copy],
    ) -> usize {
        self.floats(
            kind,
            &values.iter().map(|&value| value.into()).collect::<Vec<_>>(),
            Some(ARRAY_BUFFER),
        )
    }

    pub fn indices(&mut self, triangles: &[[u32; 3]]) -> usize {
        let bytes: Vec<u8> =
            triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()).collect();
        let view = self.view(&bytes, Some(ELEMENT_ARRAY_BUFFER));
        self.add("accessors", json!({ "bufferView": view, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": triangles.len() * 3 }))
    }

    pub fn joints(&mut self, joints: &[[u16; 4]]) -> usize {
        let bytes: Vec<u8> =
            joints.as_flattened().iter().flat_map(|joint| joint.to_le_bytes()).collect();
        let view = self.view(&bytes, Some(ARRAY_BUFFER));
        self.add("accessors", json!({ "bufferView": view, "componentType": UNSIGNED_SHORT, "type": "VEC4", "count": joints.len() }))
    }

    pub fn animate(&mut self, node: usize, path: &str, times: usize, values: usize) {
        self.channels.push(
            json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }),
        );
        self.samplers.push(json!({ "input": times, "output": values }));
    }

    pub fn finish(mut self, roots: &[usize]) -> Outcome<Vec<u8>> {
        if self.root["meshes"].is_null() {
            return Err(failure!(
                "the scene has no triangles to bake; add an [[object]] with a mesh"
            ));
        }
        self.root["asset"] = json!({ "version": "2.0", "generator": "Wobble" });
        self.root["scene"] = self.add("scenes", json!({ "nodes": roots })).into();
        if !self.channels.is_empty() {
            self.root["animations"] =
                json!([{ "name": "Wobble", "channels": self.channels, "samplers": self.samplers }]);
        }
        self.into_bytes()
    }

    pub fn into_bytes(mut self) -> Outcome<Vec<u8>> {
        self.add("buffers", json!({ "byteLength": self.bytes.len() }));
        let mut text = self.root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| {
            u32::try_from(bytes).map(u32::to_le_bytes).map_err(|_| {
                failure!("a GLB holds at most 4 GB; lower --targets, or bake fewer objects")
            })
        };
        let (whole, json, binary) = (
            length(28 + text.len() + self.bytes.len())?,
            length(text.len())?,
            length(self.bytes.len())?,
        );
        Ok([
            b"glTF",
            &2u32.to_le_bytes()[..],
            &whole,
            &json,
            b"JSON",
            &text,
            &binary,
            b"BIN\0",
            &self.bytes,
        ]
        .concat())
    }
}
