//! A game's own deformers and materials.
//!
//! # A deformer
//!
//! Implement [`Deformer`] for a component, and add [`deformer_plugin`]. The `own_deformer` example does this.
//!
//! # A material
//!
//! Bind [`TABLE`] at 100, return [`vertex_shader`] for the vertex and prepass vertex stages, call
//! [`specialize`], and add [`plugin`]. An effect then leaves the material in place and moves its
//! vertices. The `toon` example does this, and reads the object's record in its fragment shader.
//! On a material that lacks [`plugin`], a deformer fails.

use bevy::shader::ShaderRef;

pub use wobble_runtime::deform::{
    Body, Deformer, Frame, Model, Surface, SurfacePoint, Timing, Vertex,
};
pub use wobble_runtime::{Bounds, Record, record};

pub use crate::attributes::specialize;
pub use crate::deform::deformer_plugin;
pub use crate::materials::table_reader_plugin as plugin;
pub use crate::table::TABLE;

/// Morphs, skins and deforms a vertex, and gives Bevy's usual `VertexOutput`, in any pass.
pub fn vertex_shader() -> ShaderRef {
    crate::shaders::DEFORM_VERTEX.into()
}
