//! Gives a game's own material the deformers.
//!
//! Bind [`TABLE`] at 100, return [`vertex_shader`] for the vertex and prepass vertex stages, call
//! [`specialize`], and add [`plugin`]. An effect then leaves the material in place and moves its
//! vertices. The `toon` example does this, and reads the object's record in its fragment shader.

use bevy::shader::ShaderRef;

pub use crate::deform::specialize;
pub use crate::materials::table_reader_plugin as plugin;
pub use crate::table::TABLE;

/// Morphs, skins and deforms a vertex, and gives Bevy's usual `VertexOutput`, in any pass.
pub fn vertex_shader() -> ShaderRef {
    crate::shaders::DEFORM_VERTEX.into()
}
