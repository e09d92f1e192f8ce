//! The runtime's shaders and schema, in forms that the adapters for three.js and Godot are built from.

pub mod schema;
pub mod shaders;
mod tokens;
