//! Flies the streams, and puts what lands into vessels and puddles.

use std::collections::BTreeMap;

use bevy_color::{ColorToComponents, LinearRgba};
use glam::Vec3;
use wobble_core::internal::Bounds;

use super::flight::{Arrival, Flight};
use super::scenery::{Ground, Scenery};
use super::stream::{Stage, Stream};
use super::{Context, Pouring};
use crate::event::Event;
use crate::ingredients::Contents;

/// A position, a speed, and the tag of what it was on.
type Blow = (Vec3, f32, Option<u64>);

/// What has landed in one frame, by its stream's index and the tag of the vessel that caught it, with its last blow.
#[derive(Default)]
pub(super) struct Landings(BTreeMap<(usize, Option<u64>), (Blow, Contents)>);

impl Landings {
    fn note(&mut self, stream: usize, into: Option<u64>, blow: Blow, contents: Contents) {
        let known =
            self.0.entry((stream, into)).or_insert((blow, Contents::new(&contents.blend, 0.0)));
        known.0 = blow;
        known.1.add(&contents);
    }

    pub fn report(self, streams: &[Stream], events: &mut Vec<Event>) {
        events.extend(self.0.into_iter().map(
            |((stream, into), ((position, speed, on), contents))| {
                let (tag, color) = (
                    streams[stream].source.tag,
                    LinearRgba::from_vec3(contents.blend.whole.color).into(),
                );
                match into {
                    Some(into) => {
                        Event::Poured { tag, into, position, contents: contents.into(), speed }
                    }
                    None => Event::Spilled {
                        tag,
                        position,
                        volume: contents.amount as f32,
                        color,
                        on,
                        speed,
                    },
                }
            },
        ));
    }
}

impl Pouring {
    /// Flies each parcel for the time that it has left in this frame.
    pub(super) fn fly(&mut self, context: &mut Context, landings: &mut Landings) {
        let (gravity, dt) = (context.surroundings.gravity, context.dt);
        let reach = |stream: &Stream| {
            let flying =
                stream.parcels().filter(|it| it.time_left > 0.0 && it.stage != Stage::Landed);
            let mut corners = flying.peekable();
            corners.peek()?;
            Some(Bounds::of(corners.flat_map(|parcel| {
                let time = parcel.time_left.min(10.0);
                let far = (parcel.velocity.length() + gravity.length() * time) * time + 0.02;
                [parcel.position - far, parcel.position + far]
            })))
        };
        let reaches: Vec<Option<Bounds>> = self.streams.iter().map(reach).collect();
        if reaches.iter().all(Option::is_none) {
            return;
        }
        let region = Bounds::of(reaches.iter().flatten().flat_map(|it| [it.min, it.max]));
        let floor = self.floor_of(context);
        let mut scenery = Scenery::new(
            region,
            Some(context.props),
            context.surroundings,
            floor,
            &mut context.caster,
        );
        let (mut arrivals, mut catches, up) = (Vec::new(), Vec::new(), scenery.up);
        for (index, (stream, reach)) in self.streams.iter_mut().zip(reaches).enumerate() {
            let (near, source) =
                (reach.map_or(Vec::new(), |reach| scenery.near(reach)), stream.source);
            let mut flight = Flight {
                scenery: &mut scenery,
                near,
                source: source.id,
                gravity,
                dt,
                arrivals: &mut arrivals,
            };
            stream.parcels_mut().for_each(|parcel| flight.fly(parcel));
            for arrival in arrivals.drain(..) {
                let contents = match &arrival {
                    Arrival::Caught(_, parcel, _)
                    | Arrival::Spilled(parcel, ..)
                    | Arrival::Settled(parcel, ..) => stream.contents_of(parcel),
                    Arrival::Splashed(_) => None,
                };
                match (arrival, contents) {
                    (Arrival::Splashed(splash), _) => stream.splash(splash, gravity),
                    (_, None) | (Arrival::Settled(_, Ground::Void, _), _) => {}
                    (Arrival::Caught(id, parcel, speed), Some(contents)) => {
                        catches.push((index, id, parcel, speed.max(0.0), contents))
                    }
                    (Arrival::Spilled(parcel, ground, speed), Some(contents)) => {
                        contents.add_to(&mut self.spilled);
                        landings.note(
                            index,
                            None,
                            (parcel.position, speed, ground.tag(context.surroundings)),
                            contents,
                        );
                    }
                    (Arrival::Settled(parcel, ground, is_level), Some(contents)) => {
                        self.puddles.settle(
                            (&parcel, ground, is_level),
                            (&contents, source),
                            up,
                            || {
                                self.serials += 1;
                                self.serials
                            },
                        );
                    }
                }
            }
        }
        for (stream, id, parcel, speed, contents) in catches {
            if let Some((tag, Some(state))) =
                context.props.get_mut(id).map(|prop| (prop.tag, prop.liquid_mut()))
            {
                let (share, radius) =
                    (parcel.volume / f64::from(state.capacity()), parcel.radius());
                state.add(&contents);
                state.flows.gain(parcel.volume, speed, dt);
                // What a vessel throws up and catches again has not been poured.
                if id != self.streams[stream].source.id {
                    landings.note(stream, Some(tag), (parcel.position, speed, None), contents);
                }
                let speed = speed / (1.0 + 4.0 * parcel.substance.thickness);
                state.slosh.stir((1.0 + 3.0 * speed).min(8.0) * share as f32);
                state.strike(
                    parcel.position,
                    1.5 * radius + 0.003,
                    (0.001 + radius) * speed.min(2.0),
                );
                context.unsettled.push(id);
            }
        }
    }
}
