//! Taps and holes, and liquid that comes from nowhere.

use wobble_core::internal::Plane;
use wobble_core::internal::pour::DISCHARGE;

use super::LiquidState;
use crate::limits::within;
use crate::prelude::*;

/// A tap or a hole, which drains its vessel down to its own height whether or not that is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "bevy", derive(Reflect), type_path = "bevy_wobble", reflect(Default))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Outlet {
    /// Where the liquid comes out, in the model's space.
    #[schemars(with = "[f32; 3]")]
    pub position: Vec3,
    /// The flow is 0.62 · area · √(2g · head).
    #[schemars(range(min = 0, max = 10))]
    #[schemars(extend("x-unit" = "m"))]
    pub diameter: f32,
    /// The way that it points, in the model's space. Default: straight out of the wall.
    #[schemars(with = "Option<[f32; 3]>")]
    pub direction: Option<Vec3>,
    /// Whether it runs.
    pub open: bool,
}

impl Default for Outlet {
    fn default() -> Self {
        Self { position: Vec3::ZERO, diameter: 0.01, direction: None, open: true }
    }
}

impl Outlet {
    /// An open one.
    pub fn new(position: Vec3, diameter: f32) -> Self {
        Self { position, diameter, ..default() }
    }

    builders! {
        /// Sets [`Self::direction`].
        with_direction(direction: Vec3) = Some(direction);
        /// Sets [`Self::open`].
        with_open(open: bool) = open;
    }
}

/// Pours an ingredient with no vessel behind it, as a fountain or a pipe does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(
    feature = "bevy",
    derive(Component, Reflect),
    type_path = "bevy_wobble",
    reflect(Component, Default)
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LiquidSource {
    /// The name of an ingredient, or of a preset.
    pub ingredient: String,
    /// In litres a second.
    #[schemars(range(min = 0, max = 10_000))]
    #[schemars(extend("x-unit" = "L/s"))]
    pub rate: f32,
    /// Where the liquid comes out, in the model's space.
    #[schemars(with = "[f32; 3]")]
    pub position: Vec3,
    /// The way that it points, in the model's space.
    #[schemars(with = "[f32; 3]")]
    pub direction: Vec3,
    /// How fast the liquid leaves.
    #[schemars(range(min = 0, max = 100))]
    #[schemars(extend("x-unit" = "m/s"))]
    pub speed: f32,
    /// Whether it runs.
    pub open: bool,
}

impl Default for LiquidSource {
    fn default() -> Self {
        let (position, direction) = (Vec3::ZERO, Vec3::NEG_Y);
        Self { ingredient: "water".into(), rate: 0.05, position, direction, speed: 0.5, open: true }
    }
}

impl LiquidSource {
    /// One that pours so many litres a second, straight down from its origin.
    pub fn new(ingredient: impl Into<String>, rate: f32) -> Self {
        Self { ingredient: ingredient.into(), rate, ..default() }
    }

    builders! {
        /// Sets [`Self::position`].
        with_position(position: Vec3) = position;
        /// Sets [`Self::direction`].
        with_direction(direction: Vec3) = direction;
        /// Sets [`Self::speed`].
        with_speed(speed: f32) = speed;
        /// Sets [`Self::open`].
        with_open(open: bool) = open;
    }
}

/// What would leave by an outlet now.
#[derive(Clone, Copy)]
pub(crate) struct Jet {
    /// In m³/s.
    pub rate: f32,
    /// Relative to the vessel, in the world's axes.
    pub velocity: Vec3,
    /// The level at which it stops.
    pub kept: f32,
}

impl LiquidState {
    /// By Torricelli's law, whether or not the outlet is open.
    pub fn jet(&self, outlet: &Outlet, gravity: Vec3) -> Option<Jet> {
        let (head, weight) =
            (-self.surface.height(outlet.position), self.slosh.pouring_weight(gravity));
        let kept = self.vessel().fill_below(Plane::through(outlet.position, self.surface.normal));
        let diameter = within(outlet.diameter, 0.0..=10.0).unwrap_or(Outlet::default().diameter);
        let speed =
            (2.0 * weight * head).sqrt() / self.holding.contents.blend.whole.thickness.max(1.0);
        let rate = DISCHARGE * std::f32::consts::FRAC_PI_4 * diameter * diameter * speed;
        let runs = rate.is_normal() && head > 2e-5 && self.fill() > 0.0 && self.level() > kept;
        runs.then(|| {
            let outward = self.linear().inverse().transpose()
                * self.vessel().field().sample(outlet.position).0;
            let given = outlet.direction.and_then(|it| (self.linear() * it).try_normalize());
            Jet {
                rate,
                velocity: given.unwrap_or(outward.normalize_or(-self.slosh.up())) * speed,
                kept,
            }
        })
    }
}
