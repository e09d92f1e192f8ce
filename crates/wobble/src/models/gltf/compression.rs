//! Draco and meshopt, through their decoders.

use draco_core::{DecoderBuffer, Mesh, MeshDecoder};
use meshopt_rs::index::{buffer::decode_index_buffer, sequence::decode_index_sequence};
use meshopt_rs::vertex::{buffer::decode_vertex_buffer, filter};
use serde_json::Value;

use super::source::{Source, component, width};
use super::{Checked, damaged};
use crate::glb::Values;
use crate::glb::json::index;

pub(super) struct Draco(Mesh);

impl Draco {
    pub fn decode(bytes: &[u8]) -> Checked<Self> {
        let mut mesh = Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes), &mut mesh);
        decoded
            .map(|()| Self(mesh))
            .map_err(|error| damaged(format!("its Draco data is bad ({error})")))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|point| point.0).collect()
    }

    pub fn attribute(&self, source: &Source, id: usize, accessor: &Value) -> Checked<Values> {
        let attribute = self.0.attribute_by_unique_id(id as u32);
        let attribute = attribute.ok_or_else(|| damaged("its Draco data lacks an attribute"))?;
        let (width, count) = (width(accessor)?, self.0.num_points());
        source.spend(count, width)?;
        let most = if accessor["normalized"] == true { component(accessor)?.2 } else { 1.0 };
        let numbers = attribute.read_f32s(count, width).into_iter();
        Ok(Values { width, numbers: numbers.map(|number| number / most as f32).collect() })
    }
}

pub(super) fn meshopt(packed: &[u8], settings: &Value) -> Checked<Vec<u8>> {
    let [count, stride] = ["count", "byteStride"].map(|key| index(&settings[key]).unwrap_or(0));
    let bytes = match settings["mode"].as_str() {
        Some("ATTRIBUTES") => vertices(packed, count, stride).and_then(|bytes| {
            unfiltered(bytes, stride, settings["filter"].as_str().unwrap_or("NONE"))
        }),
        Some(mode) if [2, 4].contains(&stride) => {
            let mut indices = vec![0u32; count];
            let decoded = match mode {
                "TRIANGLES" => count % 3 == 0 && decode_index_buffer(&mut indices, packed).is_ok(),
                _ => decode_index_sequence(&mut indices, packed).is_ok(),
            };
            let bytes =
                indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride));
            decoded.then(|| bytes.collect())
        }
        _ => None,
    };
    bytes.ok_or_else(|| {
        "its meshopt data is damaged, or newer than EXT_meshopt_compression; export it with that, or uncompressed".into()
    })
}

fn vertices(packed: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    // The decoder takes the stride from the type of a vertex.
    macro_rules! by_stride {
        ($($size:literal)+) => {
            match stride {
                $($size => {
                    let mut vertices = vec![[0u8; $size]; count];
                    decode_vertex_buffer(&mut vertices, packed).ok().map(|()| vertices.into_flattened())
                })+
                _ => None,
            }
        };
    }
    by_stride!(4 8 12 16 20 24 28 32 36 40 44 48 52 56 60 64 68 72 76 80)
}

fn unfiltered(mut bytes: Vec<u8>, stride: usize, name: &str) -> Option<Vec<u8>> {
    let as_shorts = |decode: fn(&mut [[u16; 4]])| {
        let mut shorts: Vec<u16> =
            bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        decode(shorts.as_chunks_mut().0);
        shorts.into_iter().flat_map(u16::to_le_bytes).collect()
    };
    match (name, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => filter::decode_filter_oct_8(bytes.as_chunks_mut().0),
        ("OCTAHEDRAL", 8) => bytes = as_shorts(filter::decode_filter_oct_16),
        ("QUATERNION", 8) => bytes = as_shorts(filter::decode_filter_quat),
        ("EXPONENTIAL", _) => {
            let mut words: Vec<u32> =
                bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            filter::decode_filter_exp(&mut words);
            bytes = words.into_iter().flat_map(u32::to_le_bytes).collect();
        }
        _ => return None,
    }
    Some(bytes)
}
