//! Chooses how many of a refined mesh's added triangles to draw, by its size on screen.

use glam::{Affine3A, FloatExt, Mat4, Vec3, Vec3A};
use wobble_core::internal::smoothstep;

use crate::space::axis_lengths;

/// How many times longer each coarser level's edges are than the finest's.
pub(super) const COARSER: [f32; 10] = [32.0, 22.6, 16.0, 11.3, 8.0, 5.7, 4.0, 2.8, 2.0, 1.4];
/// A level is good enough while its edges are no longer than this, in pixels: if the finest level's are
/// under a pixel, so that its ripples cannot be made out anyway, and if they are over three.
const LONGEST_EDGES: [f32; 2] = [12.0, 5.5];
/// A mesh goes coarser only once it is this much smaller, so that it does not flicker at a border.
const HYSTERESIS: f32 = 1.15;

/// A camera, as far as the size of things on its screen goes.
#[derive(Clone, Copy, Debug)]
pub struct Viewer {
    position: Vec3A,
    /// Pixels to a metre: at a metre's distance if it has perspective, and otherwise at any.
    magnification: f32,
    has_perspective: bool,
    is_drawing: bool,
}

impl Viewer {
    /// `height` is its picture's, in pixels.
    pub fn new(position: Vec3, clip_from_view: &Mat4, height: f32) -> Self {
        Self {
            position: position.into(),
            magnification: 0.5 * height * clip_from_view.y_axis.y.abs(),
            has_perspective: clip_from_view.w_axis.w == 0.0,
            is_drawing: true,
        }
    }

    /// A camera that is off says what is near, but not what is out of sight.
    pub fn with_drawing(self, is_drawing: bool) -> Self {
        Self { is_drawing, ..self }
    }

    /// Whether its camera is on.
    pub fn is_drawing(&self) -> bool {
        self.is_drawing
    }

    /// The most pixels that any of them has to a metre, on a sphere in the world.
    #[inline]
    pub(crate) fn pixels_per_metre(viewers: &[Self], center: Vec3A, radius: f32) -> f32 {
        let magnifications = viewers.iter().map(|viewer| {
            let nearest = center.distance(viewer.position) - radius;
            viewer.magnification / if viewer.has_perspective { nearest.max(1e-6) } else { 1.0 }
        });
        magnifications.fold(0.0, f32::max)
    }

    /// The most pixels that any of them has to one of a mesh's own units. The sphere holds the mesh in its own space.
    #[inline]
    pub fn pixels_per_unit(
        viewers: &[Self],
        world_from_mesh: &Affine3A,
        (center, radius): (Vec3, f32),
    ) -> f32 {
        let center = world_from_mesh.transform_point3a(center.into());
        let scale = axis_lengths(world_from_mesh).max_element();
        scale * Self::pixels_per_metre(viewers, center, scale * radius)
    }
}

/// The coarsest of a mesh's levels that is fine enough for every viewer. `edges` are those of
/// [`PreparedMesh::levels`](super::PreparedMesh::levels), `shown` is the last choice, and the sphere
/// holds the mesh in its own space.
pub fn choose_level(
    edges: &[f32],
    shown: usize,
    world_from_mesh: &Affine3A,
    sphere: (Vec3, f32),
    viewers: &[Viewer],
) -> usize {
    let pixels_per_unit = Viewer::pixels_per_unit(viewers, world_from_mesh, sphere);
    let longest = longest_edge(edges, pixels_per_unit);
    let is_enough = |&level: &usize| {
        let margin = if level < shown { HYSTERESIS } else { 1.0 };
        edges[level] * pixels_per_unit * margin <= longest
    };
    let finest = edges.len().saturating_sub(1);
    (0..finest).find(is_enough).unwrap_or(finest)
}

/// Whether a thing that is so many `pixels` large is to be drawn as one that is under `limit`.
#[inline]
pub fn is_distant(pixels: f32, limit: f32, was_distant: bool) -> bool {
    pixels * if was_distant { 1.0 } else { HYSTERESIS } < limit
}

/// In pixels.
fn longest_edge(edges: &[f32], pixels_per_unit: f32) -> f32 {
    let finest_edge = edges.last().map_or(0.0, |edge| edge * pixels_per_unit);
    LONGEST_EDGES[0].lerp(LONGEST_EDGES[1], smoothstep(1.0, 3.0, finest_edge))
}

/// How long a pixel must be, in the mesh's space, for a level to be enough: for an engine that chooses levels itself.
#[doc(hidden)]
pub fn least_pixel(edges: &[f32], level: usize) -> f32 {
    let toward = |pixel: f32, _| pixel.midpoint(edges[level] / longest_edge(edges, 1.0 / pixel));
    (0..6).fold(edges[level] / LONGEST_EDGES[0], toward)
}
