//! All the puddles: which one liquid joins, and how they run together.

use glam::Vec3;
use wobble_core::internal::approach;

use super::puddle::Puddle;
use super::scenery::Ground;
use super::stream::{DRIP, Parcel, Source};
use crate::ingredients::Contents;
use crate::surroundings::Surroundings;

/// Past this many, what lands goes to the nearest one.
const MOST_PUDDLES: usize = 96;

#[derive(Default)]
pub(super) struct Puddles(pub Vec<Puddle>);

impl Puddles {
    /// `serial` gives the number for a new one.
    pub fn settle(
        &mut self,
        (parcel, ground, is_level): (&Parcel, Ground, bool),
        (contents, source): (&Contents, Source),
        up: Vec3,
        serial: impl FnOnce() -> u64,
    ) {
        let (point, reach) =
            (parcel.position, 2.0 * (parcel.volume as f32).cbrt() + 3.0 * parcel.span.length());
        let touched =
            self.0.iter().position(|puddle| puddle.gap_to(point).is_some_and(|gap| gap < reach));
        let nearest = || {
            let distance =
                |&index: &usize| self.0[index].center.distance(point) - self.0[index].radius();
            (0..self.0.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let known = touched.or_else(|| nearest().filter(|_| self.0.len() >= MOST_PUDDLES));
        let index = known.unwrap_or_else(|| {
            self.0.push(Puddle::new(serial(), source, (parcel, contents), up, ground, is_level));
            self.0.len() - 1
        });
        let is_there = touched.is_some() || known.is_none();
        self.0[index].add(contents, is_there.then_some(point));
        if is_there {
            self.0[index].strike(parcel);
        }
    }

    /// Takes what lies within `radius` metres of a point.
    pub fn wipe(&mut self, point: Vec3, radius: f32) -> Option<Contents> {
        let mut wiped = None;
        for puddle in &mut self.0 {
            let height = (point - puddle.center).dot(puddle.up);
            let (reach, foot) =
                ((radius * radius - height * height).sqrt(), point - puddle.up * height);
            let Some(gap) = puddle.gap_to(foot).filter(|&gap| gap < reach) else {
                continue;
            };
            // The lens that two discs have in common, roughly.
            let (own, overlap) = (puddle.radius().max(1e-6), reach - gap);
            let share = if overlap > 2.0 * own {
                1.0
            } else {
                (overlap.min(2.0 * reach) / (2.0 * own)).powi(2)
            };
            puddle.take(puddle.contents.amount * f64::from(share)).add_to(&mut wiped);
        }
        wiped
    }

    /// Moves each with the obstacle that it lies on.
    pub fn ride(&mut self, surroundings: &Surroundings) {
        for puddle in &mut self.0 {
            let surface = puddle
                .carrier
                .and_then(|(id, at)| surroundings.obstacles.get(id)?.surfaces.get(at));
            if let Some([then, now]) = surface.map(|it| it.poses).filter(|[then, now]| then != now)
            {
                puddle.carry(now * then.inverse());
            }
        }
    }

    /// Of two that touch, the smaller drains into the larger. Those that are all but gone are dropped.
    pub fn merge(&mut self, dt: f32) {
        self.0.sort_by(|a, b| b.contents.amount.total_cmp(&a.contents.amount));
        for index in 1..self.0.len() {
            let (larger, [small, ..]) = self.0.split_at_mut(index) else {
                continue;
            };
            let is_touching = |large: &&mut Puddle| {
                large.center.distance(small.center) < 1.4 * (large.radius() + small.radius())
                    && large.gap_to(small.center).is_some_and(|gap| gap < 0.9 * small.radius())
            };
            if let Some(large) = larger.iter_mut().find(is_touching) {
                let moved = ((small.contents.amount + 0.02 * large.contents.amount)
                    * f64::from(approach(dt, 0.1))
                    + 0.1 * DRIP)
                    .min(small.contents.amount);
                large.add(&small.take(moved), Some(small.center));
            }
        }
        self.0.retain(|puddle| puddle.contents.amount > 1e-3 * DRIP);
    }
}
