//! Where along the rim liquid runs over: one thread, a sheet, or a curtain all round.

use glam::Vec3;
use smallvec::{SmallVec, smallvec};

use super::outflow::{DISCHARGE, Outflow, Weir};
use crate::geometry::smoothstep;
use crate::vessel::Opening;

/// In metres: surface tension draws a flow that is narrower than this into one thread.
const WIDEST_THREAD: f32 = 0.09;
/// The numbers of strips that a wider flow may be cut into.
const STRIPS: [usize; 3] = [4, 8, 16];
/// The thinnest film that runs over a lip, in metres.
const LEAST_HEAD: f32 = 0.0006;

/// One side of a strip, as it leaves.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// In the vessel's space.
    pub point: Vec3,
    /// Relative to the vessel, in the world's axes.
    pub velocity: Vec3,
}

/// A strip of the flow over a rim. Neighbours have an edge in common.
#[derive(Clone, Copy, Debug)]
pub struct Lip {
    /// Of the whole flow.
    pub share: f32,
    /// In the order that the rim runs.
    pub edges: [Edge; 2],
    /// Whether it starts outside the wall, and so can strike its own vessel at once.
    pub is_clear: bool,
}

impl Weir<'_> {
    /// Cuts a flow of `rate` m³/s into strips. The count stays `last_count` for as long as that will do.
    pub fn lips(&self, flow: &Outflow, rate: f32, last_count: usize) -> SmallVec<[Lip; 1]> {
        let opening = self.opening;
        if opening.rim.len() < 3 {
            return SmallVec::new();
        }
        let (count, gravity) = (opening.rim.len(), self.gravity.max(0.1));
        let inner = |index: usize| opening.rim[index % count].inner;
        let lengths: Vec<f32> =
            (0..count).map(|at| (self.linear * (inner(at + 1) - inner(at))).length()).collect();
        let heads = self.heads(opening, &lengths, rate, gravity);
        let deepest = (0..count).max_by(|&a, &b| heads[a].total_cmp(&heads[b])).unwrap_or(0);
        // The wet stretch round the deepest point. Any other is as a rule about to dry.
        let is_wet = |index: &usize| heads[index % count] > 0.0;
        let back = (1..count).map(|back| deepest + count - back).take_while(is_wet).count();
        let first = deepest + count - back;
        let wet = (first..first + count).take_while(is_wet).count().max(1);
        let width: f32 = (first..first + wet).map(|at| lengths[at % count]).sum();

        let level = smoothstep(0.25, 0.6, self.outward().dot(self.up));
        let over_wall = |index: usize| (opening.rim[index % count].outer - inner(index)) * level;
        let slack = if last_count == 1 { 1.25 } else { 1.0 };
        let is_ring = wet == count;
        // Out of a tipped mouth the flow is as wide as the mouth. Over a level rim it fans out.
        let across = |at: usize| (self.linear * (inner(at) - inner(first))).length();
        let chord = (first..first + wet).map(across).fold(0.0, f32::max);
        let breadth = chord + (2.0 * width - chord) * self.outward().dot(self.up).max(0.0).powi(4);
        if flow.is_flooded || (breadth < slack * WIDEST_THREAD && !(is_ring && level > 0.9)) {
            let chord =
                if flow.is_flooded { Vec3::ZERO } else { inner(first + wet - 1) - inner(first) };
            let middle = flow.point + over_wall(deepest);
            let edge =
                |side: f32| Edge { point: middle + chord * (0.4 * side), velocity: flow.velocity };
            return smallvec![Lip {
                share: 1.0,
                edges: [edge(-1.0), edge(1.0)],
                is_clear: level > 0.99
            }];
        }

        let wanted =
            (width / 0.025).max(if is_ring { 16.0 } else { 24.0 * wet as f32 / count as f32 });
        let suits = |strips: usize, slack: f32| {
            (0.7 / slack..1.4 * slack).contains(&(wanted.clamp(4.0, 16.0) / strips as f32))
        };
        let strips = match last_count > 1 && suits(last_count, 1.4) {
            true => last_count,
            false => STRIPS.into_iter().find(|&strips| suits(strips, 1.0)).unwrap_or(16),
        };
        // A ring always starts at the same point, or its strips would twist as the deepest one wanders.
        let (start, span) =
            if is_ring { (0.0, count as f32) } else { (first as f32 - 0.5, wet as f32) };
        let edge_at = |index: usize| {
            let (head, outward) = (heads[index % count].max(LEAST_HEAD), self.outward());
            let along = self.linear * (inner(index + 1) - inner(index + count - 1));
            let away =
                along.cross(outward).normalize_or_zero() * self.linear.determinant().signum();
            let heading = (outward + away * outward.dot(self.up).max(0.0).powi(4) * 2.0)
                .reject_from_normalized(self.up);
            // At the brink a weir's flow is two thirds as deep as its head, and runs at the speed of a wave.
            // A thin film clings to the wall, and loses half of that.
            let speed =
                (0.67 * gravity * head).sqrt() * (0.5 + 0.5 * smoothstep(0.003, 0.015, head));
            let lifted = self.linear.inverse() * self.up * (0.33 * head);
            (inner(index) + over_wall(index) + lifted, heading.normalize_or(outward) * speed)
        };
        let place = |strip: f32| start + span * strip / strips as f32;
        let edge = |strip: usize| {
            let at = place(strip as f32);
            let [before, after] = [at as usize, at as usize + 1].map(edge_at);
            Edge {
                point: before.0.lerp(after.0, at.fract()),
                velocity: before.1.lerp(after.1, at.fract()),
            }
        };
        let weight = |strip: usize| {
            let head =
                |part: f32| heads[(place(strip as f32 + part) + 0.5) as usize % count].max(1e-6);
            [0.17, 0.5, 0.83].map(|part| head(part).powf(1.5)).iter().sum::<f32>()
        };
        let total: f32 = (0..strips).map(weight).sum();
        let lip = |strip: usize| Lip {
            share: weight(strip) / total,
            edges: [edge(strip), edge(strip + 1)],
            is_clear: level > 0.99,
        };
        (0..strips).map(lip).collect()
    }

    /// How deep the liquid stands over each point of the rim. A brimming vessel's level says nothing of
    /// that, so it is raised until a weir would carry `rate`.
    fn heads(&self, opening: &Opening, lengths: &[f32], rate: f32, gravity: f32) -> Vec<f32> {
        let mut heads: Vec<f32> =
            opening.rim.iter().map(|point| -self.freeboard(point.inner)).collect();
        let carried = |rise: f32| {
            let parts = heads.iter().zip(lengths).map(|(head, length)| {
                let head = (head + rise).max(0.0);
                length * head * head.sqrt()
            });
            DISCHARGE * 2.0 / 3.0 * (2.0 * gravity).sqrt() * parts.sum::<f32>()
        };
        let least = (LEAST_HEAD - heads.iter().copied().fold(f32::MIN, f32::max)).max(0.0);
        let (mut low, mut high) = (least, least + 0.05 * lengths.iter().sum::<f32>());
        for _ in 0..if carried(least) < rate { 10 } else { 0 } {
            let rise = 0.5 * (low + high);
            *(if carried(rise) < rate { &mut low } else { &mut high }) = rise;
        }
        heads.iter_mut().for_each(|head| *head += low);
        heads
    }
}
