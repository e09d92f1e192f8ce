//! What a game hears of liquid that has left its vessel.

use bevy::prelude::*;
use wobble_runtime::Event;

use crate::runtime::Runtime;

/// The liquid that is outside every vessel. With theirs, its volume is constant.
#[derive(Resource, Default)]
pub struct Pouring {
    /// The height, against gravity, at which a stream that lands in no vessel is [`Spilled`].
    /// With `None`, that is a metre under the lowest open vessel.
    pub floor: Option<f32>,
    spilled: f64,
    in_flight: f64,
}

impl Pouring {
    /// The volume in the air, in m³.
    pub fn in_flight(&self) -> f64 {
        self.in_flight
    }

    /// The volume that has landed in no vessel so far, in m³.
    pub fn spilled(&self) -> f64 {
        self.spilled
    }
}

/// A message for liquid that landed in no vessel: at most one for each stream in a frame.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spilled {
    /// The vessel that it left.
    pub source: Entity,
    /// Where it landed.
    pub position: Vec3,
    /// In m³.
    pub volume: f32,
    /// Its colour.
    pub color: Color,
}

pub(super) fn set_floor(pouring: Res<Pouring>, mut runtime: ResMut<Runtime>) {
    runtime.set_floor(pouring.floor);
}

pub(super) fn report(
    mut runtime: ResMut<Runtime>,
    mut pouring: ResMut<Pouring>,
    mut spills: MessageWriter<Spilled>,
) {
    (pouring.in_flight, pouring.spilled) = (runtime.in_flight(), runtime.spilled());
    for event in runtime.take_events() {
        if let Event::Spilled { tag, position, volume, color, .. } = event {
            spills.write(Spilled { source: Entity::from_bits(tag), position, volume, color });
        }
    }
}
