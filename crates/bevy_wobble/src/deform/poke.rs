//! Clicks and pokes on a jelly.

use bevy::picking::backend::ray::RayId;
use bevy::prelude::*;
use wobble_runtime::deformers::Jelly;
use wobble_runtime::{Event, builders};

use super::Deformed;
use super::grip::Pressed;
use crate::runtime::{Link, Runtime};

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
    jellies: Query<(&Link, &Jelly, &GlobalTransform, Has<Deformed>)>,
    mut runtime: ResMut<Runtime>,
    mut commands: Commands,
) {
    let Ok((link, jelly, pose, is_running)) = jellies.get(poke.entity) else {
        return;
    };
    // The runtime may not have heard of a jelly that was added in this frame.
    if runtime.state_mut::<Jelly>(**link).is_none()
        && runtime.set(**link, jelly).is_ok()
        && !is_running
    {
        runtime.place(**link, pose.affine());
    }
    if let Ok(Some(Event::Poked { point, strength, first, .. })) =
        runtime.poke(**link, poke.point, poke.direction, poke.strength)
    {
        commands.trigger(Poked { entity: poke.entity, point, strength, first });
    }
}

/// A press bubbles up from the mesh that was hit, and so reaches the jelly that the mesh is part of.
pub(super) fn poke_on_press(
    press: On<Pointer<Press>>,
    jellies: Query<(&Jelly, &Deformed, &GlobalTransform)>,
    mut commands: Commands,
) {
    if let (Ok((jelly, deformed, pose)), Some(point)) =
        (jellies.get(press.entity), press.hit.position)
        && jelly.clickable
        && press.button == PointerButton::Primary
        && deformed.pieces.iter().any(|piece| piece.entity == press.original_event_target())
    {
        let direction = press.hit.normal.map(|normal| -normal);
        commands.trigger(Poke { direction, ..Poke::new(press.entity, point) });
        let (ray, spot) = (
            RayId::new(press.hit.camera, press.pointer_id),
            pose.affine().inverse().transform_point3(point),
        );
        commands.entity(press.entity).try_insert(Pressed { ray, spot, seconds: 0.0 });
    }
}
