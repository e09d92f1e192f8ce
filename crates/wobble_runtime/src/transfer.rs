//! Shapes for threads that share no memory, as web workers do. Both ends must be the same build: this is no
//! format to store.

use glam::Vec3;
use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::deform::{Capsule, Deformer, Found, Kind, PreparedLayer};

/// A [`PreparedLayer`], with what its deformer found as bytes, since only its name tells the type.
#[derive(Serialize, Deserialize)]
struct SentLayer {
    name: String,
    shape: Vec<u8>,
    confines: Option<Capsule>,
    pinned_edge: Option<[Vec3; 2]>,
    detail_size: f32,
    start: usize,
    is_confined: bool,
}

const BUILT_IN_ONLY: &str = "only the shapes of built-in deformers can be sent";

impl Serialize for PreparedLayer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { kind, found, start, is_confined } = self;
        let mut bytes = None;
        each_deformer!(D => if kind.name() == D::NAME {
            let shape = found.shape.downcast_ref::<<D as Deformer>::Shape>();
            bytes = shape.and_then(|shape| postcard::to_allocvec(shape).ok());
        });
        let sent = SentLayer {
            name: kind.name().into(),
            shape: bytes.ok_or_else(|| S::Error::custom(BUILT_IN_ONLY))?,
            confines: found.confines,
            pinned_edge: found.pinned_edge,
            detail_size: found.detail_size,
            start: *start,
            is_confined: *is_confined,
        };
        sent.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PreparedLayer {
    fn deserialize<From: Deserializer<'de>>(deserializer: From) -> Result<Self, From::Error> {
        let SentLayer { name, shape, confines, pinned_edge, detail_size, start, is_confined } =
            SentLayer::deserialize(deserializer)?;
        let mut layer = None;
        each_deformer!(D => if name == D::NAME {
            layer = postcard::from_bytes::<<D as Deformer>::Shape>(&shape).ok().map(|shape| {
                let found = Found { shape: Box::new(shape), confines, pinned_edge, detail_size };
                Self { kind: Kind::of::<D>(), found, start, is_confined }
            });
        });
        layer.ok_or_else(|| From::Error::custom(BUILT_IN_ONLY))
    }
}
