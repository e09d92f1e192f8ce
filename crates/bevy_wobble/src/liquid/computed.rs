use std::sync::Arc;

use bevy::math::Affine3A;
use bevy::prelude::*;
use wobble_core::internal::Plane;
use wobble_core::internal::pour::{Contents, Substance};
use wobble_core::internal::slosh::{Modes, Slosh};
use wobble_core::internal::vessel::Vessel;

use super::record::Froth;
use super::shape::LiquidShape;
use crate::table::Slot;

/// What a running [`Liquid`](super::Liquid) is doing, in the world and in SI units. Wobble inserts it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wobble::ComputedLiquid;
/// fn slosh_volume(bottles: Query<&ComputedLiquid>) {
///     for liquid in &bottles {
///         info!("{:.2} litres, sloshing at {:.0}%", liquid.litres(), 100.0 * liquid.slosh());
///     }
/// }
/// ```
#[derive(Component)]
pub struct ComputedLiquid {
    pub(super) shape: Arc<LiquidShape>,
    pub(super) slot: Slot,
    pub(super) contents: Contents,
    /// The layers and the fill as the component last gave them, to tell the game's changes from pouring's.
    pub(super) authored: Vec<(Substance, f32)>,
    pub(super) authored_fill: Option<f32>,
    pub(super) open: bool,
    pub(super) pose: Affine3A,
    pub(super) last_pose: Affine3A,
    pub(super) slosh: Slosh,
    pub(super) modes: Modes,
    pub(super) frequency: f32,
    /// The mean surface in the vessel's space. Heights above it are metres in the world.
    pub(super) surface: Plane,
    /// The middle of the surface, in the vessel's space.
    pub(super) middle: Vec3,
    pub(super) froth: Froth,
    /// The vessel's axes, the way up and the fill that `modes` was worked out for.
    pub(super) modes_for: (Mat3, Vec3, f32),
}

impl ComputedLiquid {
    pub(super) fn new(shape: Arc<LiquidShape>, slot: Slot, gravity: Vec3) -> Self {
        let slosh = Slosh::at_rest(gravity);
        Self {
            modes: Modes::of(&shape.vessel, Mat3::IDENTITY, Vec3::Y, 0.5),
            froth: Froth::default(),
            modes_for: (Mat3::ZERO, Vec3::ZERO, 0.0),

            shape,
            slot,
            contents: Contents::new([], 0.0),
            authored: Vec::new(),
            authored_fill: None,
            open: false,
            pose: Affine3A::IDENTITY,
            last_pose: Affine3A::IDENTITY,
            frequency: 0.0,
            surface: Plane::through(Vec3::ZERO, slosh.normal()),
            middle: Vec3::ZERO,
            slosh,
        }
    }

    pub(super) fn vessel(&self) -> &Vessel {
        &self.shape.vessel
    }

    pub(super) fn linear(&self) -> Mat3 {
        self.pose.matrix3.into()
    }

    /// A point of the world in the vessel's space.
    pub(super) fn local(&self, point: Vec3) -> Vec3 {
        self.linear().inverse() * (point - Vec3::from(self.pose.translation))
    }

    /// What the vessel holds when it is full, in m³.
    pub fn capacity(&self) -> f32 {
        self.vessel().solid().volume * self.linear().determinant().abs()
    }

    /// What it holds now, as a share of that.
    pub fn fill(&self) -> f32 {
        self.contents.fill() as f32
    }

    /// What it holds now, in m³.
    pub fn volume(&self) -> f32 {
        self.capacity() * self.fill()
    }

    /// What it holds now, in litres.
    pub fn litres(&self) -> f32 {
        self.volume() * 1000.0
    }

    /// Whether it can pour and be filled.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// The colour of the top layer, with whatever has been poured into it.
    pub fn color(&self) -> Color {
        LinearRgba::from_vec3(self.contents.top().color).into()
    }

    /// The unit normal of the mean surface, pointing into the air.
    pub fn surface_normal(&self) -> Vec3 {
        self.slosh.normal()
    }

    /// The middle of the mean surface.
    pub fn surface_point(&self) -> Vec3 {
        self.pose.transform_point3(self.middle)
    }

    /// How far a point is under the surface, or `None` if it is not in the liquid.
    pub fn depth_at(&self, point: Vec3) -> Option<f32> {
        let local = self.local(point);
        let depth = -self.surface.height(local);
        (self.fill() > 0.0 && depth >= 0.0 && self.vessel().field().sample(local).1 <= 0.0)
            .then_some(depth)
    }

    /// The liquid's centre of mass. This visits the cavity's triangles, of which there are a few thousand at most.
    pub fn center_of_mass(&self) -> Vec3 {
        let center = if self.fill() > 1e-3 {
            self.vessel().center_of_mass(self.surface)
        } else {
            self.middle
        };
        self.pose.transform_point3(center)
    }

    /// How hard the surface swings, from 0 at rest to 1 at its widest: a volume for a sloshing sound.
    pub fn slosh(&self) -> f32 {
        self.slosh.swing()
    }

    /// The frequency of the slower of its two swings, in hertz.
    pub fn frequency(&self) -> f32 {
        self.frequency
    }

    /// How churned it is, from 0 to 1. Hard shaking raises it, and it dies away in a few seconds.
    pub fn agitation(&self) -> f32 {
        self.slosh.agitation()
    }

    /// How fast it turns about the surface's normal, in radians a second.
    pub fn swirl(&self) -> f32 {
        self.slosh.swirl()
    }
}
