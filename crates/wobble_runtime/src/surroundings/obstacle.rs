//! Things that props give way to, and that streams land on.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use wobble_core::internal::mesh::TriMesh;
use wobble_core::internal::rays::Collider;
use wobble_core::internal::{Bounds, approach};

use crate::part::Part;
use crate::space::axis_lengths;

slotmap::new_key_type! {
    /// Names an obstacle. Once the obstacle is removed, it names no other.
    pub struct ObstacleId;
}

/// Seconds by which an obstacle's wake trails it.
const WAKE: f32 = 0.45;
/// A move of more than this many radii in one step is a jump, and leaves no wake.
const JUMP: f32 = 12.0;

/// A mesh that stops liquid, cloth and jelly. Clones share it.
#[derive(Clone, Debug)]
pub struct ObstacleShape(pub(crate) Arc<Collider>);

impl ObstacleShape {
    /// The part's triangles, in its own space.
    pub fn new(part: &Part) -> Self {
        Self(Arc::new(Collider::new(&part.mesh())))
    }

    /// The parts' triangles as one, each where it lies in its prop.
    pub fn joined(parts: &[Part]) -> Self {
        Self(Arc::new(Collider::new(&TriMesh::joined(parts.iter().map(Part::geometry)))))
    }

    /// A box.
    pub fn cuboid(bounds: Bounds) -> Self {
        let sides =
            [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        let triangles = sides.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        let positions = bounds.corners(Affine3A::IDENTITY).to_vec();
        Self(Arc::new(Collider::new(&TriMesh { positions, triangles })))
    }
}

/// One of an obstacle's meshes, with where it was at the last step and where it is now.
pub(crate) struct Surface {
    pub shape: ObstacleShape,
    pub poses: [Affine3A; 2],
    /// Round it in the world, at both of those.
    pub swept: Bounds,
    /// Whether no step has seen it yet.
    pub is_new: bool,
}

/// To plants, an upright cylinder in the world. One that has not been placed has no radius.
#[derive(Default)]
pub(crate) struct Obstacle {
    /// The host's own name for it.
    pub tag: u64,
    pub center: Vec3,
    pub radius: f32,
    pub half_height: f32,
    /// Where it was a moment ago.
    pub wake: Vec3,
    /// Where it was at the last step.
    pub last_center: Vec3,
    pub surfaces: Vec<Surface>,
}

impl Obstacle {
    /// Fits the cylinder to a box that `pose` puts in the world.
    pub fn place(&mut self, pose: &Affine3A, bounds: Bounds) {
        let extent = bounds.extent() * axis_lengths(pose);
        let upright = Bounds::of(bounds.corners(*pose)).extent().y;
        // The two sides that are not upright, however it is turned.
        let radius = 0.25 * (extent.element_sum() - upright).max(2.0 * extent.min_element());
        let center = pose.transform_point3(bounds.center());
        if (center + extent + upright).is_finite() {
            let jumped = self.radius == 0.0 || center.distance(self.center) > JUMP * radius;
            if jumped {
                (self.wake, self.last_center) = (center, center);
            }
            (self.center, self.radius, self.half_height) = (center, radius.max(0.0), 0.5 * upright);
        }
    }

    pub fn set_surfaces(&mut self, surfaces: impl Iterator<Item = (ObstacleShape, Affine3A)>) {
        let mut count = 0;
        for (shape, pose) in
            surfaces.filter(|(_, pose)| pose.is_finite() && pose.matrix3.determinant().is_normal())
        {
            let swept = |poses: [Affine3A; 2]| {
                Bounds::of(poses.into_iter().flat_map(|pose| shape.0.bounds().corners(pose)))
            };
            match self.surfaces.get_mut(count).filter(|known| Arc::ptr_eq(&known.shape.0, &shape.0))
            {
                Some(known) => {
                    (known.poses[1], known.swept) = (pose, swept([known.poses[0], pose]))
                }
                None => self.surfaces.insert(
                    count,
                    Surface { swept: swept([pose; 2]), shape, poses: [pose; 2], is_new: true },
                ),
            }
            count += 1;
        }
        self.surfaces.truncate(count);
    }

    /// Its moves up to now have been felt.
    pub fn settle(&mut self) {
        self.last_center = self.center;
        self.surfaces.iter_mut().for_each(|it| (it.poses[0], it.is_new) = (it.poses[1], false));
    }

    pub fn advance(&mut self, dt: f32) {
        self.wake = self.wake.lerp(self.center, approach(dt, WAKE));
    }
}
