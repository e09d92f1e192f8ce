//! All the puddles: which one liquid joins, and how they run together.

use glam::Vec3;
use wobble_core::internal::approach;

use super::puddle::Puddle;
use super::scenery::Ground;
use super::stream::{DRIP, Parcel, Source};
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
        source: Source,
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
            self.0.push(Puddle::new(serial(), source, parcel, up, ground, is_level));
            self.0.len() - 1
        });
        let is_there = touched.is_some() || known.is_none();
        self.0[index].add(parcel.substance, parcel.volume, is_there.then_some(point));
        if is_there {
            self.0[index].strike(parcel);
        }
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
        self.0.sort_by(|a, b| b.volume.total_cmp(&a.volume));
        for index in 1..self.0.len() {
            let (larger, [small, ..]) = self.0.split_at_mut(index) else {
                continue;
            };
            let is_touching = |large: &&mut Puddle| {
                large.center.distance(small.center) < 1.4 * (large.radius() + small.radius())
                    && large.gap_to(small.center).is_some_and(|gap| gap < 0.9 * small.radius())
            };
            if let Some(large) = larger.iter_mut().find(is_touching) {
                let moved = ((small.volume + 0.02 * large.volume) * f64::from(approach(dt, 0.1))
                    + 0.1 * DRIP)
                    .min(small.volume);
                large.add(small.substance, moved, Some(small.center));
                (small.volume, small.revision) = (small.volume - moved, small.revision + 1);
            }
        }
        self.0.retain(|puddle| puddle.volume > 1e-3 * DRIP);
    }
}
