//! The geometry of following a game's nodes and cameras.

use glam::{Affine3A, Vec3};
use wobble_core::internal::Bounds;

use crate::deform::{self, Viewer};
use crate::liquid::DISTANT_WIDTH;

/// One of a prop's meshes. Both poses are from its space to the prop's.
pub struct Seat {
    pub rest: Affine3A,
    pub now: Affine3A,
    /// How many of the nodes from it to the prop are hidden.
    pub hidden: u32,
}

impl Seat {
    /// Whether the game has hidden this stopper, or moved it off the `wall` by half of its thickness.
    pub fn has_left(&self, bounds: Bounds, wall: &Self) -> bool {
        let moved = self.rest.inverse() * wall.rest * wall.now.inverse() * self.now;
        let (center, size) = (bounds.center(), 0.5 * bounds.extent().min_element());
        self.hidden > wall.hidden
            || moved.transform_point3(center).distance(center) > size.max(1e-3)
    }
}

/// A skinned vessel is taken to be rigid, and to go with this joint, which moves most of it.
pub fn main_joint(skin: &[[(u16, f32); 4]], joints: usize) -> Option<usize> {
    let mut totals = vec![0.0f32; joints];
    for &(joint, weight) in skin.as_flattened() {
        totals.get_mut(usize::from(joint)).into_iter().for_each(|total| *total += weight);
    }
    (0..joints).max_by(|&a, &b| totals[a].total_cmp(&totals[b]))
}

/// How far a floating mesh reaches sideways from its origin.
pub fn float_radius(bounds: Bounds, scale: Vec3) -> f32 {
    (bounds.max.max(-bounds.min) * scale.abs()).with_y(0.0).max_element()
}

/// The vertex of one mesh that a rider is nearest to.
#[derive(Clone, Copy)]
pub struct Foothold {
    pub vertex: usize,
    /// In metres.
    pub gap: f32,
    /// As the mesh was posed then.
    mesh_from_prop: Affine3A,
}

impl Foothold {
    /// `stance` is in the prop's space. Each vertex is its position, and the way from its mesh to the world there.
    pub fn nearest(
        prop: &Affine3A,
        stance: Vec3,
        vertices: impl Iterator<Item = (Vec3, Affine3A)>,
    ) -> Option<Self> {
        // From the prop's origin, so that a far one loses no digits.
        let stance = prop.transform_vector3(stance);
        let gaps = vertices.enumerate().map(|(vertex, (position, model))| {
            let offset = Vec3::from(model.translation - prop.translation);
            ((model.transform_vector3(position) + offset).distance(stance), vertex, model)
        });
        let (gap, vertex, model) = gaps.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Self { vertex, gap, mesh_from_prop: model.inverse() * *prop })
    }

    /// Where a rider at `own` on the prop is in the world before any deformer, now that its vertex has this `model`.
    pub fn at_rest(&self, model: &Affine3A, own: &Affine3A) -> Affine3A {
        *model * self.mesh_from_prop * *own
    }
}

/// Whether a near plane, whose corners are `reach` from the eye, may cut the faces of a box that are toward it.
pub fn is_near_eye(bounds: Bounds, pose: &Affine3A, eye: Vec3, reach: f32) -> bool {
    let eye = pose.inverse().transform_point3(eye);
    pose.transform_vector3(eye - eye.max(bounds.min).min(bounds.max)).length() < reach
}

/// Whether a vessel of this width is under `limit` pixels wide, or else too small for more than the lean shaders.
pub fn is_distant(
    viewers: &[Viewer],
    (width, pose, sphere): (f32, &Affine3A, (Vec3, f32)),
    limit: Option<f32>,
    was_distant: bool,
) -> bool {
    let pixels = width * Viewer::pixels_per_unit(viewers, pose, sphere);
    !viewers.is_empty() && deform::is_distant(pixels, limit.unwrap_or(DISTANT_WIDTH), was_distant)
}
