//! The user's meshes as the runtime's parts, and the shapes that are prepared from them.

mod arrays;
mod pictures;
mod shapes;
mod surfaces;

pub use arrays::Arrays;
pub use pictures::Pixels;
pub use shapes::{Ready, Shape, Shapes};
pub use surfaces::{Surface, mesh_nodes, relative_pose, surfaces_of};
