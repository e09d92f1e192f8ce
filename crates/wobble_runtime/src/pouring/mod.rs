//! Liquid that leaves a vessel, flies, and lands.

mod flight;
mod stream;

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::Vec3;
use wobble_core::internal::pour::{Outflow, Parcel};

use crate::event::{Event, PropId};
use crate::prop::Props;
use stream::Falling;

pub use stream::{Stream, Tube};

/// Parcels leave at least this often, so that a stream is smooth at any frame rate.
const PARCELS_PER_SECOND: f32 = 100.0;

/// The liquid that is outside every vessel. With theirs, its volume is constant.
#[derive(Default)]
pub(crate) struct Pouring {
    /// The height, against gravity, at which a stream that lands in no vessel is spilled.
    pub floor: Option<f32>,
    pub spilled: f64,
    pub streams: Vec<Stream>,
    streams_made: u64,
}

/// A vessel whose fill is changing, with how it runs over if its step found that.
pub(crate) type Unsettled = (PropId, Option<Outflow>);

impl Pouring {
    pub fn in_flight(&self) -> f64 {
        self.streams.iter().flat_map(|stream| &stream.drops).map(|drop| drop.parcel.volume).sum()
    }

    /// `unsettled` holds the vessels that run over, and gains those that are poured into.
    pub fn step(
        &mut self,
        props: &mut Props,
        unsettled: &mut Vec<Unsettled>,
        events: &mut Vec<Event>,
        gravity: Vec3,
        (dt, seconds): (f32, f64),
    ) {
        if dt <= 0.0 {
            return;
        }
        for stream in &mut self.streams {
            stream.drops.retain(|drop| drop.parcel.volume > 0.0);
            stream.drops.iter_mut().for_each(|drop| drop.time_left = dt);
        }
        if self.streams.iter().any(|stream| !stream.drops.is_empty()) {
            self.fly(props, unsettled, events, gravity);
        }
        // After the landings, so that a vessel that they overfill runs over in the same frame.
        each_once(unsettled, props);
        self.emit(props, unsettled, gravity, dt);
        if self.streams.iter().any(|stream| stream.spout.is_some()) {
            self.fly(props, unsettled, events, gravity);
        }
        self.streams.retain(|stream| !stream.drops.is_empty());
        self.streams.iter_mut().for_each(|stream| stream.seconds = (seconds % 3600.0) as f32);
    }

    fn emit(&mut self, props: &mut Props, sources: &[Unsettled], gravity: Vec3, dt: f32) {
        let mut running: HashMap<PropId, (usize, Vec3)> = (self.streams.iter_mut().enumerate())
            .filter_map(|(index, stream)| Some((stream.source, (index, stream.spout.take()?.0))))
            .collect();
        for &(source, known) in sources {
            let Some(prop) = props.get_mut(source) else {
                continue;
            };
            let (tag, movement) = (prop.tag, prop.movement());
            let Some(state) = prop.liquid_mut() else {
                continue;
            };
            let Some(flow) = known.or_else(|| {
                state.find_surface();
                state.outflow(gravity)
            }) else {
                continue;
            };
            let spout = state.pose.transform_point3(flow.point);
            let (index, last_spout) = running.remove(&source).unwrap_or_else(|| {
                self.streams_made += 1;
                self.streams.push(Stream {
                    serial: self.streams_made,
                    source,
                    tag,
                    drops: Vec::new(),
                    spout: None,
                    glug_phase: 0.0,
                    seconds: 0.0,
                });
                (self.streams.len() - 1, spout)
            });
            let stream = &mut self.streams[index];
            let arm = state.linear() * (flow.point - state.vessel().solid().centroid);
            let velocity = flow.velocity + movement.velocity + movement.spin.cross(arm);
            // Where the spout was a frame ago, unless the vessel has jumped.
            let swept = (last_spout - spout).clamp_length_max(2.0 * velocity.length() * dt);
            stream.spout = Some((spout, velocity));

            let thickness = f64::from(state.settings.slosh_settings().damping.max(1.0));
            let count = (dt * PARCELS_PER_SECOND).ceil().min(32.0);
            for step in 0..count as u32 {
                let (span, before_now) = (f64::from(dt / count), 1.0 - (step as f32 + 0.5) / count);
                let capacity = f64::from(state.capacity());
                let by_weir =
                    f64::from(flow.rate) * glugging(&flow, &mut stream.glug_phase, span) * span
                        / thickness
                        / capacity;
                let overflow = (state.contents.fill() - 1.0) / f64::from(count - step as f32);
                let wanted =
                    by_weir.min(state.contents.fill() - f64::from(flow.kept)).max(overflow);
                let (substance, share) = state.contents.take(wanted.max(0.0));
                if share > 0.0 {
                    let parcel = Parcel {
                        position: spout + swept * before_now,
                        velocity,
                        volume: share * capacity,
                        substance,
                    };
                    let rate = (parcel.volume / span) as f32;
                    stream.drops.push(Falling {
                        parcel,
                        rate,
                        age: 0.0,
                        time_left: dt * before_now,
                        caught_by: None,
                    });
                }
            }
            if flow.glug.is_some() {
                state.slosh.stir(1.5 * dt);
            }
        }
    }
}

/// Leaves each vessel once, in an order that does not depend on which thread found it. One that has
/// been poured into since its step loses the outflow that was found then.
pub(crate) fn each_once(unsettled: &mut Vec<Unsettled>, props: &Props) {
    unsettled.sort_unstable_by_key(|&(id, flow)| {
        (props.get(id).map(|prop| prop.tag), id, flow.is_some())
    });
    unsettled.dedup_by_key(|(id, _)| *id);
}

/// The flow through a flooded neck comes in gulps, as a multiple of its mean.
fn glugging(flow: &Outflow, phase: &mut f64, span: f64) -> f64 {
    flow.glug.map_or(1.0, |hertz| {
        *phase = (*phase + f64::from(hertz) * span).fract();
        1.0 + 0.8 * (*phase * TAU).sin()
    })
}
