//! Liquid that leaves a vessel, flies, and lands.

use std::f64::consts::TAU;
use std::sync::{Mutex, PoisonError};

use bevy::prelude::*;
use wobble_core::internal::pour::{MouthGrid, Outflow, Parcel, outflow};

use super::{ComputedLiquid, Liquid};
use crate::motion::{Motion, WobbleGravity, mean_scale};

/// Parcels leave at least this often, so that a stream is smooth at any frame rate.
const PARCELS_PER_SECOND: f32 = 100.0;
/// Seconds after which a parcel counts as spilled wherever it is, as without gravity.
const LONGEST_FLIGHT: f32 = 10.0;
/// With no floor, liquid is spilled this many metres under the lowest open vessel.
const OUT_OF_REACH: f32 = 1.0;

/// The liquid that is outside every vessel. With theirs, its volume is constant.
#[derive(Resource, Default)]
pub struct Pouring {
    /// The height, against gravity, at which a stream that lands in no vessel is [`Spilled`].
    /// With `None`, that is a metre under the lowest open vessel.
    pub floor: Option<f32>,
    spilled: f64,
    pub(super) streams: Vec<Stream>,
}

impl Pouring {
    /// The volume in the air, in m³.
    pub fn in_flight(&self) -> f64 {
        self.streams.iter().flat_map(|stream| &stream.drops).map(|drop| drop.parcel.volume).sum()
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

/// An unbroken run of liquid from one vessel.
pub(super) struct Stream {
    pub source: Entity,
    /// Oldest first. One that has landed has no volume, and stays a frame as the stream's foot.
    pub drops: Vec<Falling>,
    /// Where it leaves the vessel and how fast, for as long as it does.
    pub spout: Option<(Vec3, Vec3)>,
    /// The entity that draws it.
    pub drawn_by: Option<Entity>,
    glug_phase: f64,
}

pub(super) struct Falling {
    pub parcel: Parcel,
    /// The flow that it was part of, in m³/s.
    pub rate: f32,
    pub age: f32,
    /// How much of this frame it has still to fly.
    time_left: f32,
    /// The vessel whose mouth it has gone through.
    caught_by: Option<Entity>,
}

/// The vessels that run over in this frame, and then also those that are poured into.
#[derive(Resource, Default)]
pub(super) struct Unsettled(Mutex<Vec<Entity>>);

impl Unsettled {
    pub fn add(&self, vessel: Entity) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(vessel);
    }

    /// Each once, in an order that does not depend on which thread found it.
    pub fn vessels(&mut self) -> &mut Vec<Entity> {
        let vessels = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        vessels.sort_unstable();
        vessels.dedup();
        vessels
    }
}

type Vessels<'w, 's> =
    Query<'w, 's, (Entity, &'static Liquid, &'static mut ComputedLiquid, &'static Motion)>;

pub(super) fn pour(
    mut vessels: Vessels,
    mut pouring: ResMut<Pouring>,
    mut unsettled: ResMut<Unsettled>,
    mut spills: MessageWriter<Spilled>,
    gravity: Res<WobbleGravity>,
    time: Res<Time>,
) {
    let (gravity, dt) = (gravity.get(), time.delta_secs());
    if dt <= 0.0 {
        return;
    }
    let pouring = &mut *pouring;
    for stream in &mut pouring.streams {
        stream.drops.retain(|drop| drop.parcel.volume > 0.0);
        stream.drops.iter_mut().for_each(|drop| drop.time_left = dt);
    }
    if pouring.streams.iter().any(|stream| !stream.drops.is_empty()) {
        fly(pouring, &mut vessels, &unsettled, &mut spills, gravity);
    }
    // After the landings, so that a vessel that they overfill runs over in the same frame.
    emit(&mut pouring.streams, &mut vessels, unsettled.vessels(), gravity, dt);
    if pouring.streams.iter().any(|stream| stream.spout.is_some()) {
        fly(pouring, &mut vessels, &unsettled, &mut spills, gravity);
    }
}

fn emit(
    streams: &mut Vec<Stream>,
    vessels: &mut Vessels,
    sources: &[Entity],
    gravity: Vec3,
    dt: f32,
) {
    let mut running: bevy::ecs::entity::EntityHashMap<(usize, Vec3)> =
        (streams.iter_mut().enumerate())
            .filter_map(|(index, stream)| Some((stream.source, (index, stream.spout.take()?.0))))
            .collect();
    let mut sources = vessels.iter_many_mut(sources);
    while let Some((source, liquid, mut state, motion)) = sources.fetch_next() {
        let Some(flow) = state.outflow(gravity) else {
            continue;
        };
        let spout = state.pose.transform_point3(flow.point);
        let (index, last_spout) = running.remove(&source).unwrap_or_else(|| {
            streams.push(Stream {
                source,
                drops: Vec::new(),
                spout: None,
                drawn_by: None,
                glug_phase: 0.0,
            });
            (streams.len() - 1, spout)
        });
        let stream = &mut streams[index];
        let arm = state.linear() * (flow.point - state.vessel().solid().centroid);
        let velocity = flow.velocity + motion.movement.velocity + motion.movement.spin.cross(arm);
        // Where the spout was a frame ago, unless the vessel has jumped.
        let swept = (last_spout - spout).clamp_length_max(2.0 * velocity.length() * dt);
        stream.spout = Some((spout, velocity));

        let thickness = f64::from(liquid.slosh_settings().damping.max(1.0));
        let count = (dt * PARCELS_PER_SECOND).ceil().min(32.0);
        for step in 0..count as u32 {
            let (span, before_now) = (f64::from(dt / count), 1.0 - (step as f32 + 0.5) / count);
            let capacity = f64::from(state.capacity());
            let by_weir =
                f64::from(flow.rate) * glugging(&flow, &mut stream.glug_phase, span) * span
                    / thickness
                    / capacity;
            let overflow = (state.contents.fill() - 1.0) / f64::from(count - step as f32);
            let wanted = by_weir.min(state.contents.fill() - f64::from(flow.kept)).max(overflow);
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

/// The flow through a flooded neck comes in gulps, as a multiple of its mean.
fn glugging(flow: &Outflow, phase: &mut f64, span: f64) -> f64 {
    flow.glug.map_or(1.0, |hertz| {
        *phase = (*phase + f64::from(hertz) * span).fract();
        1.0 + 0.8 * (*phase * TAU).sin()
    })
}

fn fly(
    pouring: &mut Pouring,
    vessels: &mut Vessels,
    unsettled: &Unsettled,
    spills: &mut MessageWriter<Spilled>,
    gravity: Vec3,
) {
    let up = (-gravity).normalize_or(Vec3::Y);
    let mut lowest = f32::MAX;
    let mouths: Vec<(Entity, Vec3, f32)> = (vessels.iter().filter(|(_, _, state, _)| state.open))
        .filter_map(|(entity, _, state, _)| {
            let (opening, scale) = (
                state.vessel().opening()?,
                state.linear().to_cols_array_2d().map(Vec3::from).map(Vec3::length),
            );
            let center = state.pose.transform_point3(opening.center);
            lowest = lowest
                .min(center.dot(up) - state.vessel().bounds().size() * mean_scale(state.linear()));
            Some((entity, center, opening.radius * Vec3::from(scale).max_element()))
        })
        .collect();
    let grid = MouthGrid::new(&mouths);

    for stream in &mut pouring.streams {
        let mut spill: Option<Spilled> = None;
        let lowest = if mouths.is_empty() { f32::MIN } else { lowest };
        let floor = pouring.floor.unwrap_or(lowest - OUT_OF_REACH);
        for drop in stream.drops.iter_mut().filter(|drop| drop.time_left > 0.0) {
            let from = drop.parcel.position;
            drop.age += drop.time_left;
            drop.parcel.fly(gravity, std::mem::take(&mut drop.time_left));
            let path = [from, drop.parcel.position];

            let catches = |entity: &Entity| {
                vessels.get(*entity).is_ok_and(|(_, _, state, _)| state.catches(path))
            };
            drop.caught_by =
                (drop.caught_by.filter(|&vessel| vessels.contains(vessel))).or_else(|| {
                    grid.near(path).filter(|&vessel| vessel != stream.source).find(catches)
                });
            if let Some((vessel, _, mut state, _)) =
                drop.caught_by.and_then(|vessel| vessels.get_mut(vessel).ok())
            {
                state.receive(&mut drop.parcel, from);
                unsettled.add(vessel);
            } else if path[1].dot(up) < floor || drop.age > LONGEST_FLIGHT {
                let [start, end] = path.map(|point| point.dot(up) - floor);
                drop.parcel.position = from.lerp(
                    path[1],
                    if start > 0.0 && end < 0.0 { start / (start - end) } else { 1.0 },
                );
                let volume = std::mem::take(&mut drop.parcel.volume);
                pouring.spilled += volume;
                spill = Some(Spilled {
                    source: stream.source,
                    position: drop.parcel.position,
                    volume: volume as f32 + spill.map_or(0.0, |earlier| earlier.volume),
                    color: LinearRgba::from_vec3(drop.parcel.substance.color).into(),
                });
            }
        }
        spills.write_batch(spill);
    }
}

impl ComputedLiquid {
    pub(super) fn outflow(&self, gravity: Vec3) -> Option<Outflow> {
        let vessel = self.open.then(|| self.vessel())?;
        outflow(vessel, self.linear(), self.slosh.normal(), self.fill(), gravity.length())
    }
    /// Whether a path in the world goes in through the mouth, or ends inside.
    fn catches(&self, [from, to]: [Vec3; 2]) -> bool {
        let path = [self.last_pose.inverse().transform_point3(from), self.local(to)];
        self.vessel().opening().is_some_and(|opening| opening.is_entered(path))
            || self.vessel().field().sample(path[1]).1 < 0.0
    }

    /// Takes in a parcel that has reached the surface or the wall, and leaves it where it landed.
    fn receive(&mut self, parcel: &mut Parcel, from: Vec3) {
        let at = self.local(parcel.position);
        let (start, end) = (self.surface.height(self.local(from)), self.surface.height(at));
        if end > 0.0 && self.vessel().field().sample(at).1 < self.vessel().field().cell() * 0.5 {
            return;
        }
        if end < 0.0 {
            parcel.position = from.lerp(parcel.position, (start / (start - end)).clamp(0.0, 1.0));
        }
        let share = std::mem::take(&mut parcel.volume) / f64::from(self.capacity());
        self.contents.add(parcel.substance, share);

        self.slosh.stir(4.0 * share as f32);
    }
}
