use std::sync::Arc;

use bevy_color::LinearRgba;
use glam::Affine3;
use wobble_core::internal::Plane;
use wobble_core::internal::pour::Substance;
use wobble_core::internal::vessel::Vessel;

use super::activity::Flows;
use super::record::emulsified;
use super::top::Top;
use super::{LiquidState, Outlet, Shaking, VesselShape};
use crate::ingredients::{Amounts, Blend, Contents};
use crate::prelude::*;

/// What a running [`Liquid`](super::Liquid) is doing, in the world and in SI units. In Bevy, Wobble
/// inserts it beside the `Liquid` and keeps it up to date.
///
/// ```
/// # use wobble_runtime::liquid::ComputedLiquid;
/// fn describe(liquid: &ComputedLiquid) -> String {
///     format!("{:.2} litres, sloshing at {:.0}%", liquid.litres(), 100.0 * liquid.slosh())
/// }
/// ```
#[cfg_attr(feature = "bevy", derive(Component))]
pub struct ComputedLiquid {
    pub(super) shape: Arc<VesselShape>,
    blend: Arc<Blend>,
    pub(super) now: Reading,
}

pub(super) struct Reading {
    /// Unpadded, as every vessel of a crowd has one.
    pub pose: Affine3,
    /// The mean surface in the vessel's space. Heights above it are metres in the world.
    pub surface: Plane,
    normal: Vec3,
    pub top: Option<Arc<Top>>,
    cloud: f32,
    fill: f32,
    /// The fill that the surface stands at.
    pub level: f32,
    flows: Flows,
    shaking: Shaking,
    swing: f32,
    frequency: f32,
    agitation: f32,
    swirl: f32,
    /// A bit for each opening that liquid can pass.
    pub open_ones: u16,
}

impl Reading {
    fn of(state: &LiquidState) -> Self {
        let slosh = &state.slosh;
        Self {
            pose: state.pose,
            surface: state.surface,
            normal: slosh.normal(),
            top: state.stirred.as_ref().and_then(|stirred| stirred.top.clone()),
            cloud: state.holding.cloud,
            level: state.level(),
            flows: state.flows,
            shaking: state.shake.bout,
            fill: state.fill(),
            swing: slosh.swing(),
            frequency: state.frequency,
            agitation: slosh.agitation(),
            swirl: slosh.swirl(),
            open_ones: state.open_ones,
        }
    }
}

impl ComputedLiquid {
    pub(crate) fn of(state: &LiquidState) -> Self {
        Self {
            shape: state.shape.clone(),
            blend: state.holding.contents.blend.clone(),
            now: Reading::of(state),
        }
    }

    pub(crate) fn follow(&mut self, state: &LiquidState) {
        // Threads would fight over the count of a shape that a crowd shares.
        if !Arc::ptr_eq(&self.shape, &state.shape) {
            self.shape = state.shape.clone();
        }
        if !Arc::ptr_eq(&self.blend, &state.holding.contents.blend) {
            self.blend = state.holding.contents.blend.clone();
        }
        self.now = Reading::of(state);
    }

    /// The top layer.
    pub(super) fn look(&self) -> Substance {
        let top = self.blend.drawn[self.blend.drawn.len() - 1].0;
        if self.now.cloud > 0.0 { emulsified(top, self.blend.whole, self.now.cloud) } else { top }
    }

    pub(super) fn vessel(&self) -> &Vessel {
        &self.shape.vessel
    }

    /// What the vessel holds when it is full, in m³.
    pub fn capacity(&self) -> f32 {
        self.vessel().capacity() * self.now.pose.matrix3.determinant().abs()
    }

    /// What it holds now, as a share of that.
    pub fn fill(&self) -> f32 {
        self.now.fill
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
        self.now.open_ones != 0
    }

    /// The colour of the top layer, with whatever has been poured into it.
    pub fn color(&self) -> Color {
        LinearRgba::from_vec3(self.look().color).into()
    }

    /// The unit normal of the mean surface, pointing into the air.
    pub fn surface_normal(&self) -> Vec3 {
        self.now.normal
    }

    /// The middle of the mean surface.
    pub fn surface_point(&self) -> Vec3 {
        self.now.pose.transform_point3(self.shape.middle(self.now.surface, self.now.level))
    }

    /// How far a point is above the top with its waves, or from the liquid while that is thrown about.
    /// It is negative under the top, whether or not the point is in the vessel.
    pub fn height_above(&self, point: Vec3) -> f32 {
        let (offset, top) = (point - self.now.pose.translation, self.now.top.as_deref());
        if let Some(thrown) = top.and_then(|top| top.thrown.as_ref()) {
            return thrown.at(offset);
        }
        let wave =
            top.and_then(|top| top.waves(self.vessel())).map_or(0.0, |waves| waves.at(offset));
        self.now.surface.height(super::to_local(&self.pose(), point)) - wave
    }

    /// How far a point is under the top with its waves, or `None` if it is not in the liquid.
    pub fn depth_at(&self, point: Vec3) -> Option<f32> {
        let (local, depth) = (super::to_local(&self.pose(), point), -self.height_above(point));
        (self.fill() > 0.0 && depth >= 0.0 && self.vessel().field().sample(local).1 <= 0.0)
            .then_some(depth)
    }

    /// The liquid's centre of mass. This visits the cavity's triangles, of which there are a few thousand
    /// at most, and as many points again if it has waves.
    pub fn center_of_mass(&self) -> Vec3 {
        let center = if self.fill() > 1e-3 {
            self.moved_by_top() + self.vessel().center_of_mass(self.now.surface)
        } else {
            self.shape.middle(self.now.surface, self.now.level)
        };
        self.now.pose.transform_point3(center)
    }

    /// How far waves and throws move the centre of mass from the plane's, in the vessel's space.
    fn moved_by_top(&self) -> Vec3 {
        let Reading { pose, surface, .. } = self.now;
        self.now.top.as_ref().map_or(Vec3::ZERO, |_| {
            let centre =
                |height: &dyn Fn(Vec3) -> f32| self.vessel().center_under(pose.matrix3, height);
            let moved = centre(&|at| self.height_above(pose.transform_point3(at)))
                - centre(&|at| surface.height(at));
            if moved.is_finite() { moved } else { Vec3::ZERO }
        })
    }

    /// How hard the surface swings, from 0 at rest to 1 at its widest: a volume for a sloshing sound.
    pub fn slosh(&self) -> f32 {
        self.now.swing
    }

    /// The frequency of the slower of its two swings, in hertz.
    pub fn frequency(&self) -> f32 {
        self.now.frequency
    }

    /// How churned it is, from 0 to 1. Hard shaking raises it, and it dies away in a few seconds.
    pub fn agitation(&self) -> f32 {
        self.now.agitation
    }

    /// How fast it turns about the surface's normal, in radians a second.
    pub fn swirl(&self) -> f32 {
        self.now.swirl
    }

    /// How much it holds of each ingredient.
    pub fn contents(&self) -> Amounts {
        Contents::new(&self.blend, self.volume().into()).into()
    }

    /// Of the liquid, in kilograms.
    pub fn mass(&self) -> f32 {
        self.volume() * self.blend.whole.density
    }

    /// How far its layers are shaken through each other, from 0 to 1. It is 0 if all of it mixes.
    pub fn cloudiness(&self) -> f32 {
        self.now.cloud
    }

    /// How fast liquid is leaving it, in litres a second.
    pub fn outflow(&self) -> f32 {
        self.now.flows.out * 1000.0
    }

    /// How fast liquid is arriving in it, in litres a second.
    pub fn inflow(&self) -> f32 {
        self.now.flows.into * 1000.0
    }

    /// How fast that liquid strikes what is there, in m/s.
    pub fn impact_speed(&self) -> f32 {
        self.now.flows.impact
    }

    /// How long and how hard the vessel was last shaken.
    pub fn shaking(&self) -> Shaking {
        self.now.shaking
    }

    /// An open outlet at a point of the world, such as where a shot has hit. Add it to [`Liquid::outlets`](super::Liquid::outlets).
    pub fn outlet_at(&self, point: Vec3, diameter: f32) -> Outlet {
        Outlet::new(super::to_local(&self.pose(), point), diameter)
    }
}
