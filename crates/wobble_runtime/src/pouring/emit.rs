//! Takes liquid from a vessel: over its lip in strands, and through its mouth in drops.

use std::f64::consts::TAU;

use glam::Vec3;
use smallvec::SmallVec;
use wobble_core::internal::motion::Movement;
use wobble_core::internal::pour::{Lip, Outflow};
use wobble_core::internal::spread_evenly;
use wobble_core::internal::toss::Ejection;

use super::stream::{DRIP, Parcel, Seam, Strand, Stream};
use crate::liquid::LiquidState;

/// Parcels leave this often, so that a thread is smooth at any frame rate. A sheet has half as many.
const ROWS_PER_SECOND: f32 = 120.0;
const MOST_ROWS_IN_A_FRAME: f32 = 64.0;
/// A drip that has not grown heavy enough by then falls anyway, in seconds.
const LONGEST_HANG: f32 = 0.4;
/// A throw of the whole vessel is cut into about this many drops.
const DROPS_IN_A_VESSEL: f64 = 1200.0;

/// What one frame's emission goes by.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub gravity: Vec3,
    pub dt: f32,
    /// The world's clock, wrapped.
    pub seconds: f32,
    /// How many times larger than usual parcels have to be, to stay within their budget.
    pub coarseness: f32,
}

impl Stream {
    /// The velocity of the vessel's own point.
    fn carried(state: &LiquidState, movement: Movement, point: Vec3) -> Vec3 {
        movement.velocity
            + movement.spin.cross(state.linear() * (point - state.vessel().solid().centroid))
    }

    /// Ends the strands at the rim, and lets go of what hangs there.
    pub(super) fn stop(&mut self, dt: f32) {
        self.strands.iter_mut().for_each(|strand| strand.spout = None);
        self.drops.extend(self.hanging.take().map(|hanging| Parcel {
            duration: 0.0,
            time_left: dt,
            ..hanging
        }));
    }

    /// Runs over the lip for a frame, or stops.
    pub(super) fn run_over(&mut self, state: &mut LiquidState, movement: Movement, moment: Moment) {
        let running = self.strands.iter().filter(|strand| strand.spout.is_some()).count();
        let (dt, capacity) = (moment.dt, f64::from(state.capacity()));
        let thickness = state.contents.top().thickness.max(1.0);
        let flow_at =
            |state: &LiquidState, when: f32| state.weir(moment.gravity, when, dt)?.outflow();
        // The stream has the shape that it had last.
        let moments: SmallVec<[f32; 8]> = state.moments(dt).collect();
        let found = moments.iter().rev().find_map(|&when| {
            let (flow, weir) = (flow_at(state, when)?, state.weir(moment.gravity, when, dt)?);
            let overflow = ((state.contents.fill() - 1.0) * capacity) as f32 / dt;
            Some((flow, weir.lips(&flow, (flow.rate / thickness).max(overflow), running)))
        });
        let Some((last_flow, lips)) = found.filter(|(_, lips)| !lips.is_empty()) else {
            return self.stop(dt);
        };
        let spouts: Vec<Parcel> =
            lips.iter().map(|lip| spout(lip, state, movement, thickness)).collect();
        let is_new = running != lips.len();
        if is_new {
            // Each old strand reaches the rim, where the new ones begin.
            for strand in &mut self.strands {
                let end = strand.spout.take().zip(strand.parcels.last());
                let end = end.map(|(spout, last)| Parcel {
                    volume: 0.0,
                    duration: last.duration,
                    ..spout
                });
                strand.parcels.extend(end.map(|end| Parcel {
                    time_left: dt,
                    born: moment.seconds - dt,
                    ..end
                }));
            }
            self.strands.extend((0..lips.len()).map(|index| Strand { index, ..Strand::default() }));
        }
        let first = self.strands.len() - lips.len();

        let each = ((dt * ROWS_PER_SECOND).min(MOST_ROWS_IN_A_FRAME) / moments.len() as f32 - 0.01)
            .ceil()
            .max(1.0);
        let (rows, mut flow) = (each * moments.len() as f32, Some(last_flow));
        let interval = 0.9 * moment.coarseness * (lips.len().min(2) as f32) / ROWS_PER_SECOND;
        let (span, mut poured) = (dt / rows, 0.0);
        for row in 0..rows as u32 {
            if row % each as u32 == 0 && moments.len() > 1 {
                state.find_surface();
                flow = flow_at(state, moments[(row / each as u32) as usize]);
            }
            let Some(flow) = flow else {
                continue;
            };
            let by_weir = f64::from(flow.rate * span / thickness)
                * glugging(&flow, &mut self.glug_phase, span)
                / capacity;
            let overflow = (state.contents.fill() - 1.0) / f64::from(rows - row as f32);
            let wanted = by_weir.min(state.contents.fill() - f64::from(flow.kept)).max(overflow);
            let (substance, share) = state.contents.take(wanted.max(0.0));
            if share <= 0.0 {
                continue;
            }
            poured += share * capacity;
            let at = (self.random() * lips.len() as f32) as usize % lips.len();
            let hanging = self.hanging.get_or_insert(Parcel { substance, ..spouts[at] });
            hanging.absorb(substance, share * capacity);
            *hanging = Parcel {
                volume: hanging.volume,
                substance: hanging.substance,
                duration: hanging.duration + span,
                ..spouts[at]
            };

            // Thick liquid draws a thread where thin liquid would drip.
            let least =
                if substance.thickness > 0.6 { 0.0 } else { 0.12 * DRIP * lips.len() as f64 };
            let is_thread = hanging.volume * f64::from(interval / hanging.duration) >= least;
            let is_due = hanging.duration >= interval
                && (is_thread
                    || hanging.volume >= DRIP * f64::from(moment.coarseness)
                    || hanging.duration > LONGEST_HANG);
            let time_left = dt * (1.0 - (row as f32 + 0.5) / rows);
            let Some(whole) = self.hanging.take_if(|_| is_due) else {
                continue;
            };
            let whole = Parcel { time_left, born: moment.seconds - time_left, ..whole };
            if !is_thread {
                let position = whole.position - movement.velocity * time_left;
                self.drops.push(Parcel { position, duration: 0.0, ..whole });
                continue;
            }
            for ((strand, now), lip) in self.strands[first..].iter_mut().zip(&spouts).zip(&lips) {
                // Where the spout was then, unless the vessel has jumped.
                let carried = Parcel { position: now.position - movement.velocity * dt, ..*now };
                let has_jumped =
                    |last: &Parcel| last.position.distance(carried.position) > self.source.width;
                let last = strand.spout.filter(|last| !has_jumped(last)).unwrap_or(carried);
                let then = |now: Vec3, last: Vec3| now.lerp(last, time_left / dt);
                strand.parcels.push(Parcel {
                    position: then(now.position, last.position),
                    volume: whole.volume * f64::from(lip.share)
                        / lips.iter().map(|it| f64::from(it.share)).sum::<f64>(),
                    velocity: then(now.velocity, last.velocity),
                    span: then(now.span, last.span),
                    spread: then(now.spread, last.spread),
                    ..whole
                });
            }
        }
        for (index, (strand, spout)) in self.strands[first..].iter_mut().zip(&spouts).enumerate() {
            let volume = poured * f64::from(lips[index].share);
            strand.spout = Some(Parcel { volume, duration: dt, born: moment.seconds, ..*spout });
            strand.seams = (lips.len() > 1).then(|| seams(&lips, &spouts, index));
        }
        if last_flow.glug.is_some() {
            state.slosh.stir(1.5 * dt);
        }
    }

    /// Scatters what the vessel has thrown at its mouth.
    pub(super) fn throw(
        &mut self,
        ejection: Ejection,
        state: &mut LiquidState,
        movement: Movement,
        moment: Moment,
    ) {
        let Ejection { share, speed, aside, is_overflow } = ejection;
        let shape = state.shape.clone();
        let Some(opening) = shape.vessel.opening().filter(|it| share > 0.0 && !it.rim.is_empty())
        else {
            return;
        };
        let (substance, share) =
            state.contents.take(state.contents.fill() * f64::from(share.min(1.0)));
        let count = (share * DROPS_IN_A_VESSEL / f64::from(moment.coarseness)).ceil() as usize;
        // A few large drops carry most of it.
        let sizes: Vec<f64> = (0..count).map(|_| f64::from(0.03 + self.random().powi(4))).collect();
        let each = share * f64::from(state.capacity()) / sizes.iter().sum::<f64>();
        let outward = (state.linear().inverse().transpose() * opening.plane.normal).normalize();
        for size in sizes {
            // Evenly, so that the share which falls back in does not hang on chance.
            let even = spread_evenly(self.thrown);
            self.thrown = self.thrown.wrapping_add(1);
            let rim = opening.rim[(even.x * opening.rim.len() as f32) as usize % opening.rim.len()];
            let point =
                opening.center.lerp(rim.inner, if is_overflow { 1.0 } else { 0.9 * even.y.sqrt() });
            let flare = state.linear() * (point - opening.center) / state.width();
            let own =
                (outward * (1.08 - 0.35 * even.z) + 0.4 * flare + 0.04 * self.random_offset())
                    * speed
                    + aside * (0.5 + 0.7 * self.random());
            let (velocity, time_left) =
                (own + Self::carried(state, movement, point), moment.dt * self.random());
            let position = state.pose.transform_point3(point) - (velocity - own) * time_left;
            let born = moment.seconds + self.random();
            self.drops.push(Parcel {
                time_left,
                born,
                // What breaks over the rim is gone for good.
                leaving: if is_overflow { f32::MAX } else { 0.02 },
                ..Parcel::drop(position + outward * 1e-3, velocity, size * each, substance)
            });
        }
    }
}

/// A parcel with no volume yet, as it leaves a lip.
fn spout(lip: &Lip, state: &LiquidState, movement: Movement, thickness: f32) -> Parcel {
    let points = lip.edges.map(|edge| state.pose.transform_point3(edge.point));
    let [from, to] = lip.edges.map(|edge| {
        edge.velocity / thickness.sqrt() + Stream::carried(state, movement, edge.point)
    });
    Parcel {
        span: 0.5 * (points[1] - points[0]),
        spread: 0.5 * (to - from),
        leaving: if lip.is_clear { 0.0 } else { 0.12 },
        is_overflow: true,
        ..Parcel::drop(points[0].midpoint(points[1]), from.midpoint(to), 0.0, state.contents.top())
    }
}

fn seams(lips: &[Lip], spouts: &[Parcel], index: usize) -> [Seam; 2] {
    let count = lips.len();
    let is_ring = lips[0].edges[0].point.distance(lips[count - 1].edges[1].point)
        < 1e-3 * lips[0].edges[0].point.distance(lips[0].edges[1].point);
    [(index + count - 1) % count, (index + 1) % count].map(|other| {
        match is_ring || other.abs_diff(index) == 1 {
            true => Seam {
                tangent: (spouts[index].span + spouts[other].span).normalize_or_zero(),
                thickness: 0.5 + 0.5 * (lips[other].share / lips[index].share).min(4.0),
            },
            false => Seam { tangent: spouts[index].span.normalize_or_zero(), thickness: 0.0 },
        }
    })
}

/// The flow through a flooded neck comes in gulps, as a multiple of its mean.
fn glugging(flow: &Outflow, phase: &mut f64, span: f32) -> f64 {
    flow.glug.map_or(1.0, |hertz| {
        *phase = (*phase + f64::from(hertz * span)).fract();
        1.0 + 0.8 * (*phase * TAU).sin()
    })
}
