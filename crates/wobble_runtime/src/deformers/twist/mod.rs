//! A twist about an axis.

mod record;

use std::f32::consts::TAU;

use wobble_core::internal::Bounds;

use crate::deform::{
    Body, Deformer, Frame, Model, Surface, SurfacePoint, Timing, Vertex, span_along,
};
use crate::limits::within;
use crate::mask::Mask;
use crate::prelude::*;
use record::{TwistAxis, TwistRecord};

/// Turns each point, right-handed, about an axis through the middle of the part's bounds, by
/// `angle · mask · s · cos(2π·frequency·t)`, where `s` runs from 0 to 1 along the axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Twist {
    /// The node, mesh or material that twists. Default: all of the model.
    pub part: Option<String>,
    /// How far its far end is turned, in degrees.
    #[schemars(range(min = -36_000, max = 36_000))]
    #[schemars(extend("x-unit" = "°"))]
    pub angle: f32,
    /// From the end that stays to the end that turns, in the entity's axes.
    #[schemars(with = "[f32; 3]")]
    pub axis: Vec3,
    /// Of the swing to and fro, in hertz. At 0 it holds the angle.
    #[schemars(range(min = -1000, max = 1000))]
    #[schemars(extend("x-unit" = "Hz"))]
    pub frequency: f32,
    /// How much of the turn each point takes. Default: 1 everywhere.
    pub mask: Option<Mask>,
}

impl Default for Twist {
    fn default() -> Self {
        Self { part: None, angle: 90.0, axis: Vec3::Y, frequency: 0.0, mask: None }
    }
}

impl Twist {
    builders! {
        /// Twists only the node, mesh or material with this name.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::angle`].
        with_angle(angle: f32) = angle;
        /// Sets [`Self::axis`].
        with_axis(axis: Vec3) = axis;
        /// Sets [`Self::frequency`].
        with_frequency(frequency: f32) = frequency;
        /// Sets [`Self::mask`].
        with_mask(mask: Mask) = Some(mask);
    }

    fn radians(&self) -> f32 {
        within(self.angle, -36_000.0..=36_000.0).unwrap_or(90.0).to_radians()
    }

    fn direction(&self) -> Vec3 {
        self.axis.normalize_or(Vec3::Y)
    }

    fn hertz(&self) -> f32 {
        within(self.frequency, -1000.0..=1000.0).unwrap_or(0.0)
    }

    /// Along the model. It doubles with the angle beyond a half turn, so animating that seldom makes a new shape.
    fn edges(&self) -> u32 {
        24 * ((2.0 * self.radians().abs() / TAU - 0.01).ceil() as u32).next_power_of_two()
    }
}

impl Deformer for Twist {
    const NAME: &str = "twist";
    const WGSL: &str = include_str!("twist.wgsl");
    const BENDS_SHEETS: bool = true;

    type Shape = TwistAxis;
    /// The phase, in turns.
    type State = f64;
    type Record = TwistRecord;

    fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    fn mask(&self) -> Option<&Mask> {
        self.mask.as_ref()
    }

    fn recipe(&self, _: f32) -> impl std::fmt::Debug + PartialEq {
        (self.direction(), self.edges())
    }

    fn edge_length(&self, model: &Model) -> f32 {
        model.size / self.edges() as f32
    }

    fn prepare(&self, surface: &mut Surface) -> TwistAxis {
        let own: Vec<Vec3> = surface.touching(&surface.moves).faces().flatten().collect();
        let (direction, center) = (self.direction(), Bounds::of(own.iter().copied()).center());
        let [from, to] = span_along(direction, &own);
        let distances =
            own.iter().map(|&point| (point - center).reject_from_normalized(direction).length());
        TwistAxis {
            start: center + direction * (from - center.dot(direction)),
            direction,
            // A sheet that lies square to the axis has no length to twist along.
            per_length: if to - from > 1e-5 * Bounds::of(own.iter().copied()).size() {
                1.0 / (to - from)
            } else {
                0.0
            },
            radius: distances.fold(0.0, f32::max),
        }
    }

    fn step(&self, phase: &mut f64, _: &Body<TwistAxis>, frame: &Frame) {
        // A swing that is stopped goes back to the whole angle, as the formula has it.
        *phase = if self.hertz() == 0.0 { 0.0 } else { frame.advance_phase(*phase, self.hertz()) };
    }

    fn is_at_rest(&self, _: &f64) -> bool {
        self.hertz() == 0.0
    }

    fn reach(&self, _: &f64, body: &Body<TwistAxis>) -> f32 {
        self.radians().abs().min(2.0) * body.shape.radius * body.scale.max_element()
    }

    fn record(&self, phase: &f64, body: &Body<TwistAxis>) -> TwistRecord {
        let (own, linear) = (body.shape, body.linear);
        // A mirrored copy is the mirror image, and so turns the other way.
        let angle = self.radians() * (*phase as f32 * TAU).cos() * linear.determinant().signum();
        TwistRecord {
            start: linear * own.start,
            axis: (linear * own.direction).normalize(),
            angle_slope: linear.inverse().transpose() * own.direction * (angle * own.per_length),
        }
    }

    fn apply(record: &TwistRecord, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        record.apply(point, vertex)
    }

    fn timing(&self) -> Timing {
        Timing::of_frequency(self.hertz())
    }

    fn showcase(self) -> Self {
        self.with_frequency(2.0 / 3.0)
    }
}
