//! The Rust twin of `point.wgsl`.

use glam::{Vec3, Vec4};

/// A point of a surface and two tangents there, whose cross product is its normal.
///
/// It is in metres and the world's axes, but measured from the prop's origin, so that a prop far
/// from the world's origin moves as it would beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfacePoint {
    /// Measured from the prop's origin.
    pub position: Vec3,
    /// The first tangent.
    pub du: Vec3,
    /// The second.
    pub dv: Vec3,
}

/// What one deformer knows of a vertex, in the world's axes. In WGSL it is `DeformVertex`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Vertex {
    /// After morphs and skinning, and before any deformer.
    pub rest: SurfacePoint,
    /// The outward unit direction. All the vertices at one point have the same, so moving along it tears nothing.
    pub outward: Vec3,
    /// How much of the deformer it takes, from 0 to 1.
    pub mask: f32,
    /// The mask's gradient.
    pub mask_slope: Vec3,
    /// What the deformer put in [`Surface::baked`](super::Surface::baked), or zeros.
    pub baked: [Vec4; 2],
    /// The first of those as it is stored, for a deformer that [bakes numbers](super::Surface::bakes_numbers).
    pub numbers: Vec4,
}

impl SurfacePoint {
    /// A point with this unit normal and any tangents.
    pub fn facing(position: Vec3, normal: Vec3) -> Self {
        let du = normal.any_orthonormal_vector();
        Self { position, du, dv: normal.cross(du) }
    }

    /// The unit normal.
    pub fn normal(&self) -> Vec3 {
        self.du.cross(self.dv).normalize_or(Vec3::Y)
    }

    /// Moves along `direction` by `height` times the mask. `slope` is the height's gradient over the
    /// surface at rest, which turns the normal.
    #[must_use]
    pub fn displace(self, vertex: &Vertex, direction: Vec3, height: f32, slope: Vec3) -> Self {
        let slope = slope * vertex.mask + vertex.mask_slope * height;
        Self {
            position: self.position + direction * (height * vertex.mask),
            du: self.du + direction * slope.dot(vertex.rest.du),
            dv: self.dv + direction * slope.dot(vertex.rest.dv),
        }
    }

    /// Moves through `map`, which takes a position and its mask. The tangents follow by differences
    /// over `spacing` metres, for which a thousandth of the model's size suits.
    #[must_use]
    pub fn warp(self, vertex: &Vertex, spacing: f32, map: impl Fn(Vec3, f32) -> Vec3) -> Self {
        let position = map(self.position, vertex.mask);
        let follow = |tangent: Vec3, at_rest: Vec3| {
            let mask = vertex.mask + vertex.mask_slope.dot(at_rest) * spacing;
            (map(self.position + tangent * spacing, mask) - position) / spacing
        };
        Self { position, du: follow(self.du, vertex.rest.du), dv: follow(self.dv, vertex.rest.dv) }
    }
}
