use bevy::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wobble_core::internal::deform::{JellySettings, Jiggle};

use super::step::Deforming;
use crate::limits::{POSITIVE, SIGNED, within};
use crate::motion::Motion;
use crate::prop::Prop;
use crate::{Mask, builders};

/// A body that ripples where it is clicked or [`Poke`]d, and sways and squashes when it is moved.
///
/// A setting that is `None` comes from the preset and the model's size.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, JsonSchema)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[serde(default, deny_unknown_fields)]
#[require(Prop, Motion, JellyState)]
#[non_exhaustive]
pub struct Jelly {
    /// The node, mesh or material that wobbles. Default: all of the model.
    pub part: Option<String>,
    /// The feel that the other settings start from.
    pub preset: JellyPreset,
    /// The height of the rings, in metres.
    #[schemars(extend("x-unit" = "m"))]
    pub amplitude: Option<f32>,
    /// The distance between rings, in metres.
    #[schemars(range(min = 1e-6))]
    #[schemars(extend("x-unit" = "m"))]
    pub wavelength: Option<f32>,
    /// The speed of the rings, in m/s.
    #[schemars(range(min = 1e-6))]
    #[schemars(extend("x-unit" = "m/s"))]
    pub speed: Option<f32>,
    /// Seconds until all motion from a poke has died away.
    #[schemars(range(min = 0.01))]
    #[schemars(extend("x-unit" = "s"))]
    pub duration: Option<f32>,
    /// Rings cover the whole body at once, with no travelling front.
    pub whole_body: bool,
    /// The base stays still.
    pub planted: bool,
    /// How strongly the body sways and squashes when it is moved or poked. 0 leaves only the ripples.
    #[schemars(range(min = 0, max = 10))]
    pub sway: f32,
    /// Of the sway, in hertz.
    #[schemars(range(min = 0.01, max = 50))]
    #[schemars(extend("x-unit" = "Hz"))]
    pub frequency: Option<f32>,
    /// Of the sway, as a ratio.
    #[schemars(range(min = 0, max = 10))]
    pub damping: Option<f32>,
    /// Whether pressing the pointer on it pokes it.
    pub clickable: bool,
    /// How much each point moves. Default: 1 everywhere.
    pub mask: Option<Mask>,
}

impl Default for Jelly {
    fn default() -> Self {
        Self {
            part: None,
            preset: default(),
            amplitude: None,
            wavelength: None,
            speed: None,
            duration: None,
            whole_body: false,
            planted: true,
            sway: 1.0,
            frequency: None,
            damping: None,
            clickable: true,
            mask: None,
        }
    }
}

/// A [`Jelly`]'s starting feel.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize, JsonSchema,
)]
#[type_path = "bevy_wobble"]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JellyPreset {
    /// Quick, with several rings.
    #[default]
    Jelly,
    /// Slow, with one or two low, wide rings.
    Slime,
}

impl Jelly {
    /// A jelly with [`JellyPreset::Slime`].
    pub fn slime() -> Self {
        Self { preset: JellyPreset::Slime, ..default() }
    }

    builders! {
        /// Wobbles only the node, mesh or material with this name.
        on_part(part: impl Into<String>) = Some(part.into());
        /// Sets [`Self::amplitude`].
        with_amplitude(amplitude: f32) = Some(amplitude);
        /// Sets [`Self::wavelength`].
        with_wavelength(wavelength: f32) = Some(wavelength);
        /// Sets [`Self::speed`].
        with_speed(speed: f32) = Some(speed);
        /// Sets [`Self::duration`].
        with_duration(duration: f32) = Some(duration);
        /// Sets [`Self::whole_body`].
        with_whole_body(whole_body: bool) = whole_body;
        /// Sets [`Self::planted`].
        with_planted(planted: bool) = planted;
        /// Sets [`Self::sway`].
        with_sway(sway: f32) = sway;
        /// Sets [`Self::frequency`].
        with_frequency(frequency: f32) = Some(frequency);
        /// Sets [`Self::damping`].
        with_damping(damping: f32) = Some(damping);
        /// Sets [`Self::clickable`].
        with_clickable(clickable: bool) = clickable;
        /// Sets [`Self::mask`].
        with_mask(mask: Mask) = Some(mask);
    }

    pub(super) fn settings(&self, size: f32) -> JellySettings {
        // Lengths and speed are shares of the size.
        let (amplitude, wavelength, speed, duration, rings, frequency, damping) = match self.preset
        {
            JellyPreset::Jelly => (0.05, 0.36, 1.25, 1.8, 3.5, 3.0, 0.09),
            JellyPreset::Slime => (0.04, 0.65, 0.8, 2.2, 1.3, 1.7, 0.25),
        };
        JellySettings {
            amplitude: within(self.amplitude, SIGNED).unwrap_or(amplitude * size),
            wavelength: within(self.wavelength, POSITIVE).unwrap_or(wavelength * size),
            speed: within(self.speed, POSITIVE).unwrap_or(speed * size),
            duration: within(self.duration, 0.01..=1e6).unwrap_or(duration),
            rings,
            whole_body: self.whole_body,
            planted: self.planted,
            sway: within(self.sway, 0.0..=10.0).unwrap_or(1.0),
            frequency: within(self.frequency, 0.01..=50.0)
                .unwrap_or(frequency * (0.5 / size).sqrt().sqrt().clamp(0.3, 2.0)),
            damping: within(self.damping, 0.0..=10.0).unwrap_or(damping),
        }
    }
}

#[derive(Component, Default)]
pub(crate) struct JellyState {
    pub(super) jiggle: Jiggle,
    poked: bool,
}

/// Trigger this to poke a [`Jelly`] from code.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wobble::Poke;
/// fn shoot(commands: &mut Commands, jelly: Entity, hit: Vec3, aim: Vec3) {
///     commands.trigger(Poke::new(jelly, hit).with_direction(aim).with_strength(2.0));
/// }
/// ```
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Poke {
    /// The entity that has the [`Jelly`].
    pub entity: Entity,
    /// Where, in the world.
    pub point: Vec3,
    /// The way that the body is pushed, in the world. Default: toward its middle.
    pub direction: Option<Vec3>,
    /// A multiple of the jelly's amplitude.
    pub strength: f32,
}

impl Poke {
    /// A poke as strong as a click.
    pub fn new(entity: Entity, point: Vec3) -> Self {
        Self { entity, point, direction: None, strength: 1.0 }
    }

    builders! {
        /// Sets [`Self::direction`].
        with_direction(direction: Vec3) = Some(direction);
        /// Sets [`Self::strength`].
        with_strength(strength: f32) = strength;
    }
}

/// Triggered on a [`Jelly`] that has been clicked or poked.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Poked {
    /// The entity that has the [`Jelly`].
    pub entity: Entity,
    /// Where, in the world.
    pub point: Vec3,
    /// A multiple of the jelly's amplitude.
    pub strength: f32,
    /// Whether this jelly had never been poked before.
    pub first: bool,
}

pub(super) fn poke(
    poke: On<Poke>,
    mut jellies: Query<(&mut JellyState, &GlobalTransform, Option<&Deforming>), With<Jelly>>,
    mut commands: Commands,
) {
    let (Ok((mut state, pose, deforming)), Some(strength)) =
        (jellies.get_mut(poke.entity), within(poke.strength, -10.0..=10.0))
    else {
        return;
    };
    let to_local = Mat3::from(pose.affine().matrix3).inverse();
    let point = to_local * (poke.point - pose.translation());
    if !point.is_finite() {
        return;
    }
    let middle = deforming.map_or(Vec3::ZERO, |deforming| deforming.shape.bounds.center());
    state.jiggle.poke(
        point,
        poke.direction.map_or(middle - point, |direction| to_local * direction),
        strength,
    );
    let first = !std::mem::replace(&mut state.poked, true);
    commands.trigger(Poked { entity: poke.entity, point: poke.point, strength, first });
}

/// A press bubbles up from the mesh that was hit, and so reaches the jelly that the mesh is part of.
pub(super) fn poke_on_press(
    press: On<Pointer<Press>>,
    jellies: Query<(&Jelly, &Deforming)>,
    mut commands: Commands,
) {
    if let (Ok((jelly, deforming)), Some(point)) = (jellies.get(press.entity), press.hit.position)
        && jelly.clickable
        && press.button == PointerButton::Primary
        && deforming.pieces.iter().any(|piece| piece.entity == press.original_event_target())
    {
        let direction = press.hit.normal.map(|normal| -normal);
        commands.trigger(Poke { direction, ..Poke::new(press.entity, point) });
    }
}
