//! Liquid that leaves a vessel, flies, lands, and lies in puddles.

mod emit;
mod flight;
mod mesh;
mod poured;
mod puddle;
mod puddle_mesh;
mod puddles;
mod scenery;
mod section;
mod strand_mesh;
mod stream;
mod stream_mesh;

use std::collections::HashMap;

use bevy_color::{ColorToComponents, LinearRgba};
use glam::Vec3;
use wobble_core::internal::Bounds;

use crate::event::{Event, PropId};
use crate::prop::Props;
use crate::surroundings::Surroundings;
use emit::Moment;
use flight::{Arrival, Flight};
use poured::Body;
use puddle::Puddle;
use puddles::Puddles;
use scenery::{Ground, Scenery};
use stream::{Parcel, Source, Stage, Stream};

pub use mesh::PouredMesh;
pub use poured::Poured;
pub(crate) use scenery::Caster;
pub use scenery::{RayCast, RayHit};

/// The depth that a puddle loses in a second unless a game says otherwise, in metres. One lasts a few minutes.
pub const USUAL_DRYING: f32 = 2e-5;
/// With more parcels than this in the air, new ones are fewer and larger.
const PARCELS: usize = 6000;

/// The liquid that is outside every vessel. With theirs, its volume is constant.
pub(crate) struct Pouring {
    /// The height, against gravity, at which a stream that lands on nothing else is spilled.
    pub floor: Option<f32>,
    pub drying: f32,
    pub spilled: f64,
    streams: Vec<Stream>,
    puddles: Puddles,
    serials: u64,
    /// Counts the steps in which time passed.
    steps: u64,
}

impl Default for Pouring {
    fn default() -> Self {
        let (streams, puddles) = Default::default();
        Self {
            floor: None,
            drying: USUAL_DRYING,
            spilled: 0.0,
            streams,
            puddles,
            serials: 0,
            steps: 0,
        }
    }
}

/// What a step of pouring reads and changes in the world.
pub(crate) struct Context<'a, 'c> {
    pub props: &'a mut Props,
    pub surroundings: &'a Surroundings,
    /// Holds the vessels that are losing liquid, and gains those that are poured into.
    pub unsettled: &'a mut Vec<PropId>,
    pub events: &'a mut Vec<Event>,
    pub caster: Option<Caster<'c>>,
    pub dt: f32,
}

/// The world's clock, wrapped so that it stays exact to a small part of a parcel's time.
fn clock(surroundings: &Surroundings) -> f32 {
    (surroundings.seconds % 512.0) as f32
}

impl Pouring {
    pub fn in_flight(&self) -> f64 {
        let parcels =
            self.streams.iter().flat_map(|stream| stream.parcels().chain(&stream.hanging));
        parcels.filter(|parcel| parcel.is_in_flight()).map(|parcel| parcel.volume).sum()
    }

    pub fn puddled(&self) -> f64 {
        self.puddles.0.iter().map(|puddle| puddle.volume).sum()
    }

    pub fn poured(
        &self,
        surroundings: &Surroundings,
    ) -> impl Iterator<Item = Poured<'_>> + use<'_> {
        let (up, seconds) = ((-surroundings.gravity).normalize_or(Vec3::Y), clock(surroundings));
        let bodies =
            self.streams.iter().map(Body::Stream).chain(self.puddles.0.iter().map(Body::Puddle));
        bodies.map(move |body| Poured { body, steps: self.steps, up, seconds })
    }

    /// Forgets all that was poured. What is poured next has other serials, and the same chances.
    pub fn rewind(&mut self) {
        let (floor, drying, serials) =
            (self.floor, self.drying, self.serials.next_multiple_of(1 << 32));
        *self = Self { floor, drying, serials, ..Self::default() };
    }

    pub fn step(&mut self, mut context: Context) {
        let (dt, gravity) = (context.dt, context.surroundings.gravity);
        if dt <= 0.0 {
            return;
        }
        self.steps += 1;
        for stream in &mut self.streams {
            stream.move_spray(gravity, dt);
            stream.parcels_mut().for_each(|parcel| parcel.time_left = dt);
        }
        let mut spills = Vec::new();
        self.puddles.ride(context.surroundings);
        self.fly(&mut context, &mut spills);
        // After the landings, so that a vessel that they overfill runs over in the same frame.
        each_once(context.unsettled, context.props);
        self.emit(&mut context);
        self.spread(&mut context);
        self.fly(&mut context, &mut spills);

        for (stream, spill) in self.streams.iter().zip(spills) {
            context.events.extend(spill.map(|spill| Event::Spilled {
                tag: stream.source.tag,
                position: spill.position,
                volume: spill.volume as f32,
                color: LinearRgba::from_vec3(spill.substance.color).into(),
            }));
        }
        self.streams.iter_mut().for_each(Stream::prune);
        self.streams.retain(|stream| !stream.is_over());
    }

    /// The index of the stream from this vessel. `known` has those that there are.
    fn stream_of(&mut self, source: Source, known: &mut HashMap<PropId, usize>) -> usize {
        *known.entry(source.id).or_insert_with(|| {
            self.serials += 1;
            self.streams.push(Stream::new(self.serials, source));
            self.streams.len() - 1
        })
    }

    fn by_source(&self) -> HashMap<PropId, usize> {
        self.streams.iter().enumerate().map(|(index, stream)| (stream.source.id, index)).collect()
    }

    fn coarseness(&self) -> f32 {
        let count: usize = self.streams.iter().map(|stream| stream.parcels().count()).sum();
        (count as f32 / PARCELS as f32).max(1.0).powi(4)
    }

    fn emit(&mut self, context: &mut Context) {
        let (gravity, seconds) = (context.surroundings.gravity, clock(context.surroundings));
        let moment = Moment { gravity, dt: context.dt, seconds, coarseness: self.coarseness() };
        let (mut known, mut is_running) = (self.by_source(), vec![false; self.streams.len()]);
        for &id in context.unsettled.iter() {
            let Some((tag, movement, Some(state))) = context
                .props
                .get_mut(id)
                .map(|prop| (prop.tag, prop.movement(), prop.liquid_mut()))
            else {
                continue;
            };
            state.find_surface();
            if state.is_losing(gravity, moment.dt) {
                let index = self.stream_of(Source { id, tag, width: state.width() }, &mut known);
                is_running.get_mut(index).into_iter().for_each(|it| *it = true);
                for ejection in std::mem::take(&mut state.ejections) {
                    self.streams[index].throw(ejection, state, movement, moment);
                }
                state.find_surface();
                self.streams[index].run_over(state, movement, moment);
            }
        }
        let idle = self.streams.iter_mut().zip(is_running).filter(|(_, is_running)| !is_running);
        idle.for_each(|(stream, _)| stream.stop(moment.dt));
    }

    fn spread(&mut self, context: &mut Context) {
        if self.puddles.0.is_empty() {
            return;
        }
        let region =
            Bounds::of(self.puddles.0.iter().map(Puddle::bounds).flat_map(|it| [it.min, it.max]));
        let mut scenery =
            Scenery::new(region, None, context.surroundings, self.floor, &mut context.caster);
        let (mut known, mut drips) = (self.by_source(), Vec::new());
        for index in 0..self.puddles.0.len() {
            self.puddles.0[index].step(&mut scenery, self.drying, context.dt, &mut drips);
            if !drips.is_empty() {
                let stream = self.stream_of(self.puddles.0[index].source, &mut known);
                self.streams[stream].drops.append(&mut drips);
            }
        }
        self.puddles.merge(context.dt);
    }

    /// Flies each parcel for the time that it has left in this frame. `spills` sums what each stream spills.
    fn fly(&mut self, context: &mut Context, spills: &mut Vec<Option<Parcel>>) {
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
        let mut scenery = Scenery::new(
            region,
            Some(context.props),
            context.surroundings,
            self.floor,
            &mut context.caster,
        );
        let (mut arrivals, mut catches, up) = (Vec::new(), Vec::new(), scenery.up);
        spills.resize(self.streams.len(), None);
        for ((stream, reach), spill) in self.streams.iter_mut().zip(reaches).zip(spills) {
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
                match arrival {
                    Arrival::Caught(id, parcel, speed) => catches.push((id, parcel, speed)),
                    Arrival::Spilled(parcel) if parcel.volume > 0.0 => {
                        self.spilled += parcel.volume;
                        *spill = Some(Parcel {
                            volume: parcel.volume + spill.map_or(0.0, |it| it.volume),
                            ..parcel
                        });
                    }
                    Arrival::Settled(parcel, ground, is_level)
                        if ground != Ground::Void && parcel.volume > 0.0 =>
                    {
                        self.puddles.settle((&parcel, ground, is_level), source, up, || {
                            self.serials += 1;
                            self.serials
                        });
                    }
                    Arrival::Splashed(splash) => stream.splash(splash, gravity),
                    Arrival::Spilled(_) | Arrival::Settled(..) => {}
                }
            }
        }
        for (id, parcel, speed) in catches {
            if let Some(state) = context.props.get_mut(id).and_then(|prop| prop.liquid_mut()) {
                let (share, radius) =
                    (parcel.volume / f64::from(state.capacity()), parcel.radius());
                state.contents.add(parcel.substance, share);
                let speed = speed.max(0.0) / (1.0 + 4.0 * parcel.substance.thickness);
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

/// Leaves each vessel once, in an order that does not depend on which thread found it.
pub(crate) fn each_once(unsettled: &mut Vec<PropId>, props: &Props) {
    unsettled.sort_unstable_by_key(|&id| (props.get(id).map(|prop| prop.tag), id));
    unsettled.dedup();
}
