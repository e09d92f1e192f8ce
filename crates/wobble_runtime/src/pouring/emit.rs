//! Cuts a flow into parcels as it leaves, in one strand or in several.

use glam::Vec3;
use wobble_core::internal::motion::Movement;

use super::stream::{DRIP, Parcel, Strand, Stream};
use crate::ingredients::Contents;
use crate::liquid::LiquidState;

/// Parcels leave this often, so that a thread is smooth at any frame rate. A sheet has half as many.
const ROWS_PER_SECOND: f32 = 120.0;
const MOST_ROWS_IN_A_FRAME: f32 = 64.0;
/// A drip that has not grown heavy enough by then falls anyway, in seconds.
const LONGEST_HANG: f32 = 0.4;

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

impl Moment {
    /// How many parcels a strand has in each of so many parts of the frame.
    pub fn rows(&self, parts: usize) -> u32 {
        ((self.dt * ROWS_PER_SECOND).min(MOST_ROWS_IN_A_FRAME) / parts as f32 - 0.01)
            .ceil()
            .max(1.0) as u32
    }
}

/// The velocity of a vessel's own point.
pub(super) fn carried(state: &LiquidState, movement: Movement, point: Vec3) -> Vec3 {
    movement.velocity
        + movement.spin.cross(state.linear() * (point - state.vessel().solid().centroid))
}

impl Stream {
    /// Ends the strands at the rim, and lets go of what hangs there.
    pub(super) fn stop(&mut self, dt: f32) {
        self.strands.iter_mut().for_each(|strand| strand.spout = None);
        self.drops.extend(self.hanging.take().map(|hanging| Parcel {
            duration: 0.0,
            time_left: dt,
            ..hanging
        }));
    }

    /// The strands that are still joined to where they leave.
    pub(super) fn running(&self) -> usize {
        self.strands.iter().filter(|strand| strand.spout.is_some()).count()
    }

    /// Runs for a frame from `spouts`, which are parcels with no volume, each with its share of the flow.
    /// They move at `velocity`. `draw` gives what leaves in each of the `rows`. Returns the volume of it all.
    pub(super) fn run(
        &mut self,
        spouts: &[(Parcel, f32)],
        (moment, rows, velocity): (Moment, u32, Vec3),
        mut draw: impl FnMut(u32) -> Option<Contents>,
    ) -> f64 {
        let (dt, count) = (moment.dt, spouts.len());
        if self.running() != count {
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
            self.strands.extend((0..count).map(|index| Strand { index, ..Strand::default() }));
        }
        let first = self.strands.len() - count;
        let interval = 0.9 * moment.coarseness * (count.min(2) as f32) / ROWS_PER_SECOND;
        let (mut poured, mut substance) = (0.0, spouts[0].0.substance);
        let shares: f64 = spouts.iter().map(|spout| f64::from(spout.1)).sum();
        for row in 0..rows {
            let Some(contents) = draw(row).filter(|contents| contents.amount > 0.0) else {
                continue;
            };
            poured += contents.amount;
            let at = (self.random() * count as f32) as usize % count;
            let hanging = self.hang(&contents, spouts[at].0, dt / rows as f32);
            substance = hanging.substance;

            // Thick liquid draws a thread where thin liquid would drip.
            let least = if substance.thickness > 0.6 { 0.0 } else { 0.12 * DRIP * count as f64 };
            let is_thread = hanging.volume * f64::from(interval / hanging.duration) >= least;
            let is_due = hanging.duration >= interval
                && (is_thread
                    || hanging.volume >= DRIP * f64::from(moment.coarseness)
                    || hanging.duration > LONGEST_HANG);
            let time_left = dt * (1.0 - (row as f32 + 0.5) / rows as f32);
            let Some(whole) = self.hanging.take_if(|_| is_due) else {
                continue;
            };
            let whole = Parcel { time_left, born: moment.seconds - time_left, ..whole };
            if !is_thread {
                let position = whole.position - velocity * time_left;
                self.drops.push(Parcel { position, duration: 0.0, ..whole });
                continue;
            }
            for (strand, (now, share)) in self.strands[first..].iter_mut().zip(spouts) {
                // Where the spout was then, unless the vessel has jumped.
                let carried = Parcel { position: now.position - velocity * dt, ..*now };
                let has_jumped =
                    |last: &Parcel| last.position.distance(carried.position) > self.source.width;
                let last = strand.spout.filter(|last| !has_jumped(last)).unwrap_or(carried);
                let then = |now: Vec3, last: Vec3| now.lerp(last, time_left / dt);
                strand.parcels.push(Parcel {
                    position: then(now.position, last.position),
                    volume: whole.volume * f64::from(*share) / shares,
                    velocity: then(now.velocity, last.velocity),
                    span: then(now.span, last.span),
                    spread: then(now.spread, last.spread),
                    ..whole
                });
            }
        }
        for (strand, &(spout, share)) in self.strands[first..].iter_mut().zip(spouts) {
            let volume = poured * f64::from(share);
            strand.spout =
                Some(Parcel { volume, substance, duration: dt, born: moment.seconds, ..spout });
        }
        poured
    }
}
