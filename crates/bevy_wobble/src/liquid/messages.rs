//! What a game hears of liquid.

use bevy::prelude::*;
use wobble_runtime::{Amounts, Event};

use crate::runtime::Runtime;

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Spilled>()
        .add_message::<Poured>()
        .add_message::<Emptied>()
        .add_message::<Filled>()
        .add_message::<Overflowed>();
}

/// A message for liquid that has first landed on an obstacle or the floor: at most one for each stream in a frame.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spilled {
    /// The vessel or source that it left, which may be gone by now.
    pub source: Entity,
    /// Where it landed.
    pub position: Vec3,
    /// In m³.
    pub volume: f32,
    /// Its colour.
    pub color: Color,
    /// The [`Obstacle`](crate::Obstacle), or the entity whose bits a [`RayHit`](crate::RayHit) was tagged with. The floor has none.
    pub on: Option<Entity>,
    /// How fast it struck, in m/s.
    pub speed: f32,
}

/// A message for liquid that has arrived in a vessel: by a stream, by dipping, or by [`Liquids::transfer`](crate::Liquids::transfer).
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Poured {
    /// The vessel or source that it left, which may be gone by now.
    pub source: Entity,
    /// The vessel that has it now.
    pub into: Entity,
    /// Where it landed.
    pub position: Vec3,
    /// How much arrived of what, in this frame.
    pub contents: Amounts,
    /// How fast it struck, in m/s. It is 0 if there was no stream.
    pub speed: f32,
}

/// A message for a vessel whose last liquid has left it. Setting its fill sends none.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Emptied {
    /// The entity that has the liquid.
    pub vessel: Entity,
}

/// A message for a vessel whose liquid has reached its brim. Setting its fill sends none.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Filled {
    /// The entity that has the liquid.
    pub vessel: Entity,
}

/// A message for a vessel that has begun to run over because it has too much, and not because it is tipped or shaken.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Overflowed {
    /// The entity that has the liquid.
    pub vessel: Entity,
}

pub(super) fn send(
    mut runtime: ResMut<Runtime>,
    (mut spills, mut pours): (MessageWriter<Spilled>, MessageWriter<Poured>),
    (mut emptied, mut filled): (MessageWriter<Emptied>, MessageWriter<Filled>),
    mut overflowed: MessageWriter<Overflowed>,
) {
    let entity = Entity::from_bits;
    for event in runtime.take_events() {
        match event {
            Event::Spilled { tag, position, volume, color, on, speed, .. } => {
                let on = on.and_then(Entity::try_from_bits);
                spills.write(Spilled { source: entity(tag), position, volume, color, on, speed });
            }
            Event::Poured { tag, into, position, contents, speed, .. } => {
                pours.write(Poured {
                    source: entity(tag),
                    into: entity(into),
                    position,
                    contents,
                    speed,
                });
            }
            Event::Emptied { tag, .. } => _ = emptied.write(Emptied { vessel: entity(tag) }),
            Event::Filled { tag, .. } => _ = filled.write(Filled { vessel: entity(tag) }),
            Event::Overflowed { tag, .. } => {
                _ = overflowed.write(Overflowed { vessel: entity(tag) })
            }
            _ => {}
        }
    }
}
