//! Liquid that leaves a vessel, flies, lands, and lies in puddles.

mod aim;
mod arrivals;
mod departures;
mod drops;
mod emit;
mod flight;
mod jets;
mod mesh;
mod overflow;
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

use glam::Vec3;
use slotmap::SecondaryMap;
use wobble_core::internal::Bounds;

use crate::event::{Event, PropId};
use crate::ingredients::Contents;
use crate::props::Props;
use crate::surroundings::Surroundings;
use arrivals::Landings;
use poured::Body;
use puddle::Puddle;
use puddles::Puddles;
use scenery::{Floor, Scenery};
use stream::{Port, Source, Stream};

pub use aim::Landing;
pub(crate) use jets::Nozzle;
pub use mesh::PouredMesh;
pub use poured::Poured;
pub(crate) use scenery::Caster;
pub use scenery::{RayCast, RayHit};

/// The depth that a puddle loses in a second unless a game says otherwise, in metres. One lasts a few minutes.
pub const USUAL_DRYING: f32 = 2e-5;

/// The liquid that is outside every vessel. With theirs, its volume changes only by `added` and `taken`.
pub(crate) struct Pouring {
    /// The height, against gravity, at which a stream that lands on nothing else is spilled.
    pub floor: Option<f32>,
    pub drying: f32,
    pub spilled: Option<Contents>,
    /// In m³: what sources and the game have put in, and what the game has taken out.
    pub added: f64,
    pub taken: f64,
    pub nozzles: SecondaryMap<PropId, Nozzle>,
    /// The props that are being aimed.
    pub aims: SecondaryMap<PropId, Option<Landing>>,
    streams: Vec<Stream>,
    puddles: Puddles,
    serials: u64,
    /// Counts the steps in which time passed.
    steps: u64,
}

impl Default for Pouring {
    fn default() -> Self {
        let (streams, puddles, nozzles, aims) = Default::default();
        let (floor, drying, spilled) = (None, USUAL_DRYING, None);
        Self {
            floor,
            drying,
            spilled,
            added: 0.0,
            taken: 0.0,
            nozzles,
            aims,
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

    pub fn in_flight_contents(&self) -> Option<Contents> {
        let mut sum = None;
        for stream in &self.streams {
            let flying =
                stream.parcels().chain(&stream.hanging).filter(|parcel| parcel.is_in_flight());
            flying
                .filter_map(|parcel| stream.contents_of(parcel))
                .for_each(|own| own.add_to(&mut sum));
        }
        sum
    }

    pub fn puddled(&self) -> f64 {
        self.puddles.0.iter().map(|puddle| puddle.contents.amount).sum()
    }

    /// The middle of each, and what it is.
    pub fn puddles(&self) -> impl Iterator<Item = (Vec3, &Contents)> {
        self.puddles.0.iter().map(|puddle| (puddle.center, &puddle.contents))
    }

    pub fn wipe(&mut self, point: Vec3, radius: f32) -> Option<Contents> {
        self.puddles.wipe(point, radius)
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
        let Self { floor, drying, serials, nozzles, aims, .. } = std::mem::take(self);
        *self = Self {
            floor,
            drying,
            serials: serials.next_multiple_of(1 << 32),
            nozzles,
            aims,
            ..Self::default()
        };
    }

    pub fn step(&mut self, mut context: Context) {
        let (dt, gravity) = (context.dt, context.surroundings.gravity);
        if dt <= 0.0 {
            return self.aim(&mut context);
        }
        self.steps += 1;
        for stream in &mut self.streams {
            stream.move_spray(gravity, dt);
            stream.parcels_mut().for_each(|parcel| parcel.time_left = dt);
        }
        let mut landings = Landings::default();
        self.puddles.ride(context.surroundings);
        self.fly(&mut context, &mut landings);
        // After the landings, so that a vessel that they overfill runs over in the same frame.
        each_once(context.unsettled, context.props);
        self.emit(&mut context);
        self.spread(&mut context);
        self.fly(&mut context, &mut landings);
        landings.report(&self.streams, context.events);
        self.aim(&mut context);
        self.streams.iter_mut().for_each(Stream::prune);
        self.streams.retain(|stream| !stream.is_over());
    }

    /// The index of the stream from this port. `known` has those that there are.
    fn stream_of(&mut self, source: Source, known: &mut HashMap<(PropId, Port), usize>) -> usize {
        *known.entry((source.id, source.port)).or_insert_with(|| {
            self.serials += 1;
            self.streams.push(Stream::new(self.serials, source));
            self.streams.len() - 1
        })
    }

    fn by_source(&self) -> HashMap<(PropId, Port), usize> {
        self.streams.iter().map(|stream| (stream.source.id, stream.source.port)).zip(0..).collect()
    }

    fn floor_of(&self, context: &Context) -> Floor {
        let up = (-context.surroundings.gravity).normalize_or(Vec3::Y);
        let sources = self.nozzles.keys().filter_map(|id| context.props.posed(id));
        let lowest = || sources.map(|(_, pose)| pose.translation.dot(up.into())).reduce(f32::min);
        self.floor.map_or_else(|| Floor::None(lowest()), Floor::At)
    }

    fn spread(&mut self, context: &mut Context) {
        if self.puddles.0.is_empty() {
            return;
        }
        let region =
            Bounds::of(self.puddles.0.iter().map(Puddle::bounds).flat_map(|it| [it.min, it.max]));
        let floor = self.floor_of(context);
        let mut scenery =
            Scenery::new(region, None, context.surroundings, floor, &mut context.caster);
        let (mut known, mut drips) = (self.by_source(), Vec::new());
        for index in 0..self.puddles.0.len() {
            self.puddles.0[index].step(&mut scenery, self.drying, context.dt, &mut drips);
            if !drips.is_empty() {
                let stream = self.stream_of(self.puddles.0[index].source, &mut known);
                for drip in drips.drain(..) {
                    self.streams[stream].release(
                        drip,
                        &Contents::new(&self.puddles.0[index].contents.blend, drip.volume),
                    );
                }
            }
        }
        self.puddles.merge(context.dt);
    }
}

/// Leaves each vessel once, in an order that does not depend on which thread found it.
pub(crate) fn each_once(unsettled: &mut Vec<PropId>, props: &Props) {
    unsettled.sort_unstable_by_key(|&id| (props.get(id).map(|prop| prop.tag), id));
    unsettled.dedup();
}
