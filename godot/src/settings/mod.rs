//! A node's properties, which are a scene file's keys.

mod keys;
mod properties;
mod rule;
mod variants;

pub use keys::{Keys, SharedKeys};
pub use properties::{
    item_properties, property_path, register_help, register_properties, validate,
};
