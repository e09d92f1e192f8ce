//! Draws props. It gives the user's instances other meshes and materials in the `RenderingServer`, so that no node or resource changes.

mod drawing;
mod followed;
mod geometry;
mod lamp;
mod lighting;
mod link;
mod look;
mod paint;
mod painter;
mod server;
mod shaders;
mod source;
mod streams;

pub use drawing::Drawing;
pub use painter::Painter;
pub use streams::{Showing, Streams};
