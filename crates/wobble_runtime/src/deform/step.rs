//! What a deformer is told in each frame.

use glam::{Affine3A, Mat3, Vec3};
use wobble_core::internal::{Bounds, scatter};

use crate::space::axis_lengths;
use crate::surroundings::Surroundings;

/// One prop where it stands now, with what a deformer found in its model.
#[derive(Debug)]
#[non_exhaustive]
pub struct Body<'a, S: ?Sized> {
    /// What [`Deformer::prepare`](super::Deformer::prepare) returned.
    pub shape: &'a S,
    /// Round the parts that any deformer moves, at rest and in the prop's space.
    pub bounds: Bounds,
    /// From the prop's axes to the world's, with its scale.
    pub linear: Mat3,
    /// Along each of its own axes.
    pub scale: Vec3,
    /// In the world.
    pub origin: Vec3,
    /// One more than the address of the deformer's annex.
    pub(crate) annex: f32,
}

impl Body<'_, ()> {
    /// `None` for a pose that is scaled to nothing or is not finite.
    pub(super) fn at(pose: &Affine3A, bounds: Bounds) -> Option<Self> {
        let (origin, scale) = (Vec3::from(pose.translation), axis_lengths(pose));
        (scale.min_element() > 0.0 && (scale + origin).is_finite()).then(|| Self {
            shape: &(),
            bounds,
            linear: pose.matrix3.into(),
            scale,
            origin,
            annex: 1.0,
        })
    }
}

impl<S: ?Sized> Body<'_, S> {
    pub(crate) fn with<'a, T: ?Sized>(&self, shape: &'a T) -> Body<'a, T> {
        let Self { bounds, linear, scale, origin, annex, .. } = *self;
        Body { shape, bounds, linear, scale, origin, annex }
    }

    /// The sides of its bounds, in metres.
    pub fn extent(&self) -> Vec3 {
        self.bounds.extent() * self.scale
    }

    /// The longest of them.
    pub fn size(&self) -> f32 {
        self.extent().max_element()
    }

    /// One of eight numbers in `0..1` that follow from where it stands. Keep them from the first
    /// step to make neighbours differ, in the same way in every run.
    pub fn random(&self, index: u32) -> f32 {
        let place = self.origin.to_array().into_iter();
        let seed = place.fold(0u32, |seed, at| seed.wrapping_mul(8191) ^ (at * 64.0) as i32 as u32);
        scatter(seed.wrapping_mul(8).wrapping_add(index))
    }
}

/// One frame, as one prop lived it.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// Its length in seconds, which is 0 while the game is paused.
    pub dt: f32,
    /// The prop's, in the world. Zero unless [`FEELS_MOTION`](super::Deformer::FEELS_MOTION).
    pub velocity: Vec3,
    /// The change of that velocity in this frame. Zero on spawning and over a teleport.
    pub kick: Vec3,
    /// Whether the prop jumped to where it is.
    pub(crate) is_teleported: bool,
    /// Whether it is large enough on screen to be simulated, and within the budget for that.
    pub(crate) is_detailed: bool,
    /// The host's name for it.
    pub(crate) tag: u64,
    /// How each of its shape's bones has moved from its rest, in the prop's space. Empty if none has.
    pub(crate) bones: &'a [Affine3A],
    pub(crate) precise_dt: f64,
    pub(crate) surroundings: &'a Surroundings,
}

impl Frame<'_> {
    /// A phase in turns, moved on by this frame. It wraps at 1, so no game runs too long for it.
    pub fn advance_phase(&self, phase: f64, hertz: f32) -> f64 {
        match phase + f64::from(hertz) * self.precise_dt {
            next @ 0.0..1.0 => next,
            next if next.is_finite() => next.rem_euclid(1.0),
            _ => phase,
        }
    }

    pub(crate) fn bone(&self, index: u16) -> Affine3A {
        self.bones.get(usize::from(index)).copied().unwrap_or_default()
    }

    /// In m/s².
    pub fn gravity(&self) -> Vec3 {
        self.surroundings.gravity
    }

    /// The air's velocity at a point of the world, with its gusts and local sources.
    pub fn wind_at(&self, position: Vec3) -> Vec3 {
        self.surroundings.wind_at(position)
    }
}
