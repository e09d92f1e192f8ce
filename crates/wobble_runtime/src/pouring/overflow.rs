//! Takes liquid from a vessel over the lip of an opening.

use std::f64::consts::TAU;

use smallvec::SmallVec;
use wobble_core::internal::motion::Movement;
use wobble_core::internal::pour::{Lip, Outflow};

use super::emit::{Moment, carried};
use super::stream::{Parcel, Seam, Stream};
use crate::liquid::LiquidState;

impl Stream {
    /// Runs over the lip of an opening for a frame, or stops. Returns the volume that left.
    pub(super) fn run_over(
        &mut self,
        state: &mut LiquidState,
        opening: usize,
        movement: Movement,
        moment: Moment,
    ) -> f64 {
        let (dt, thickness) = (moment.dt, state.holding.contents.top().thickness.max(1.0));
        let flow_at = |state: &LiquidState, when: f32| {
            state.weir(opening, moment.gravity, when, dt).outflow()
        };
        let now = state.weir(opening, moment.gravity, 1.0, dt);
        let (overflows, is_vented) = (f64::from(now.overflows), now.is_vented);
        // The stream has the shape that it had last.
        let moments: SmallVec<[f32; 8]> = state.moments(dt).collect();
        let found = moments.iter().rev().filter(|_| !state.is_dipped).find_map(|&when| {
            let (flow, weir) =
                (flow_at(state, when)?, state.weir(opening, moment.gravity, when, dt));
            let overflow = (overflows * -state.room_up_to(1.0)) as f32 / dt;
            Some((flow, weir.lips(&flow, (flow.rate / thickness).max(overflow), self.running())))
        });
        let Some((last_flow, lips)) = found.filter(|(_, lips)| !lips.is_empty()) else {
            self.stop(dt);
            return 0.0;
        };
        let spouts = Vec::from_iter(
            lips.iter().map(|lip| (spout(lip, state, movement, thickness), lip.share)),
        );
        // A neck that glugs churns the layers up.
        let height = if last_flow.is_flooded && is_vented {
            state.share_under(last_flow.point)
        } else {
            1.0
        };
        let (each, mut flow, mut phase) =
            (moment.rows(moments.len()), Some(last_flow), self.glug_phase);
        let rows = each * moments.len() as u32;
        let poured = self.run(&spouts, (moment, rows, movement.velocity), |row| {
            if row % each == 0 && moments.len() > 1 {
                state.find_surface();
                flow = flow_at(state, moments[(row / each) as usize]);
            }
            let (flow, span) = (flow?, dt / rows as f32);
            let by_weir =
                f64::from(flow.rate * span / thickness) * glugging(&flow, &mut phase, span);
            let overflow = overflows * -state.room_up_to(1.0) / f64::from(rows - row);
            Some(state.take(by_weir.min(-state.room_up_to(flow.kept)).max(overflow), height))
        });
        self.glug_phase = phase;
        for (index, strand) in self.strands.iter_mut().rev().take(lips.len()).rev().enumerate() {
            strand.seams = (lips.len() > 1).then(|| seams(&lips, &spouts, index));
        }
        if last_flow.glug.is_some() {
            state.slosh.stir(1.5 * dt);
        }
        poured
    }
}

/// A parcel with no volume yet, as it leaves a lip.
fn spout(lip: &Lip, state: &LiquidState, movement: Movement, thickness: f32) -> Parcel {
    let points = lip.edges.map(|edge| state.pose.transform_point3(edge.point));
    let [from, to] = lip
        .edges
        .map(|edge| edge.velocity / thickness.sqrt() + carried(state, movement, edge.point));
    Parcel {
        span: 0.5 * (points[1] - points[0]),
        spread: 0.5 * (to - from),
        leaving: if lip.is_clear { 0.0 } else { 0.12 },
        is_overflow: true,
        ..Parcel::drop(
            points[0].midpoint(points[1]),
            from.midpoint(to),
            0.0,
            state.holding.contents.top(),
        )
    }
}

fn seams(lips: &[Lip], spouts: &[(Parcel, f32)], index: usize) -> [Seam; 2] {
    let count = lips.len();
    let is_ring = lips[0].edges[0].point.distance(lips[count - 1].edges[1].point)
        < 1e-3 * lips[0].edges[0].point.distance(lips[0].edges[1].point);
    [(index + count - 1) % count, (index + 1) % count].map(|other| {
        match is_ring || other.abs_diff(index) == 1 {
            true => Seam {
                tangent: (spouts[index].0.span + spouts[other].0.span).normalize_or_zero(),
                thickness: 0.5 + 0.5 * (lips[other].share / lips[index].share).min(4.0),
            },
            false => Seam { tangent: spouts[index].0.span.normalize_or_zero(), thickness: 0.0 },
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
