//! What a deformer is, and the machinery that all of them share.
//!
//! A deformer's author needs [`Deformer`] and what its methods take. The rest is for an engine's adapter.

mod cover;
mod deformation;
mod deformer;
mod detail;
mod kind;
mod point;
mod prepare;
mod proxy;
mod refined;
mod refinement;
mod skeleton;
mod stack;
mod step;
mod surface;
pub mod wgsl;

pub use cover::Cover;
pub use deformation::{Deformation, MeshDeformation};
pub use deformer::{Deformer, Timing, Traits};
pub use detail::{Viewer, choose_level, is_distant, least_pixel};
pub use kind::Kind;
pub use point::{SurfacePoint, Vertex};
pub use prepare::{Attribute, DeformedPart, PreparedMesh, Sides};
pub use proxy::Proxy;
pub use refinement::Refinement;
pub use skeleton::Bone;
pub use step::{Body, Frame};
pub use surface::{Model, Surface};
#[doc(hidden)]
pub use wobble_core::internal::mesh::Blend;

pub(crate) use cover::Capsule;
pub(crate) use kind::Instance;
pub(crate) use prepare::{DeformRecipe, DeformedShape, LONGEST_RECORD, Layer};
pub(crate) use refined::{Cracked, RefinedPart};
pub(crate) use skeleton::{Skeleton, Weights};
pub(crate) use stack::Stack;
pub(crate) use surface::{PartSurvey, Survey, length_step, span_along, wavelength_step};
#[cfg(feature = "transfer")]
pub(crate) use {kind::Found, prepare::PreparedLayer};
