//! Liquid that leaves a vessel as drops: thrown at its mouth, let go as it bursts, or dripping from its outside.

use glam::Vec3;
use wobble_core::internal::motion::Movement;
use wobble_core::internal::spread_evenly;
use wobble_core::internal::toss::Ejection;

use super::emit::{Moment, carried};
use super::stream::{DRIP, Parcel, Stream};
use crate::ingredients::Contents;
use crate::liquid::LiquidState;

/// A throw of the whole vessel is cut into about this many drops.
const DROPS_IN_A_VESSEL: f64 = 1200.0;
/// Seconds in which the thin liquid on a vessel's outside drains to 1/e.
const DRAINING: f32 = 0.6;

impl Stream {
    pub(super) fn release(&mut self, drop: Parcel, contents: &Contents) {
        let drop = self.filled(drop, contents);
        self.drops.push(drop);
    }

    /// Cuts a volume into as many drops as this share of a vessel has. A few large ones carry most of it.
    fn drop_volumes(&mut self, volume: f64, share: f64) -> Vec<f64> {
        let count = (share * DROPS_IN_A_VESSEL).ceil().clamp(1.0, 2.0 * DROPS_IN_A_VESSEL) as usize;
        let sizes: Vec<f64> = (0..count).map(|_| f64::from(0.03 + self.random().powi(4))).collect();
        let each = volume / sizes.iter().sum::<f64>();
        sizes.into_iter().map(|size| size * each).filter(|&volume| volume > 0.0).collect()
    }

    /// Lets go of all that the vessel holds, from where it is. Its own weight squeezes it out sideways.
    pub(super) fn burst(&mut self, state: &mut LiquidState, movement: Movement, moment: Moment) {
        let (surface, share, up) =
            (state.surface, f64::from(state.fill()).sqrt(), state.slosh.up());
        let under = state.vessel().samples().iter().copied().filter(|&at| surface.height(at) < 0.0);
        let mut places = Vec::from_iter(under);
        places.extend(places.is_empty().then(|| state.vessel().solid().centroid));
        let middle = places.iter().sum::<Vec3>() / places.len() as f32;
        let (all, width) = (state.take(f64::MAX, 1.0), state.width());
        // A vessel that has struck something may have been stopped already.
        let before = movement.velocity - movement.kick;
        let velocity =
            if before.length() > movement.velocity.length() { before } else { movement.velocity };
        let volumes = self.drop_volumes(all.amount, share / f64::from(moment.coarseness));
        for (volume, &point) in volumes.into_iter().zip(places.iter().cycle()) {
            let aside =
                (state.linear() * (point - middle)).reject_from_normalized(up) / (0.5 * width);
            let squeeze = (2.0 * moment.gravity.length() * -surface.height(point).min(0.0)).sqrt();
            // The blow that broke it turns some of its speed outward, in a few tongues.
            let tongues = 0.75 + 0.35 * (7.0 * aside.x.atan2(aside.z) + 3.0 * aside.length()).sin();
            let speed = (0.6 * squeeze + 0.7 * velocity.length()) * tongues
                / (1.0 + all.blend.whole.thickness);
            let own = (aside.clamp_length_max(1.0)
                + up * (2.2 * self.random().powi(3) - 0.3)
                + 0.2 * self.random_offset())
                * speed;
            let whole = carried(state, Movement { velocity, ..movement }, point) + own;
            let drop =
                Parcel::drop(state.pose.transform_point3(point), whole, 0.0, all.blend.whole);
            let born = moment.seconds + self.random();
            self.release(
                Parcel { born, leaving: f32::MAX, ..drop },
                &Contents::new(&all.blend, volume),
            );
        }
    }

    /// Lets what clings to the vessel fall from its lowest point, ever more slowly.
    pub(super) fn drip(&mut self, state: &LiquidState, movement: Movement, moment: Moment) {
        let Some(mut film) = self.hanging.take().and_then(|hanging| self.contents_of(&hanging))
        else {
            return;
        };
        let lowest =
            state.vessel().outside().farthest(state.linear().transpose() * -state.slosh.up());
        let (position, velocity) =
            (state.pose.transform_point3(lowest), carried(state, movement, lowest));
        let place =
            Parcel { leaving: f32::MAX, ..Parcel::drop(position, velocity, 0.0, film.blend.whole) };
        let rate = (film.amount / DRIP / f64::from(DRAINING * (1.0 + film.blend.whole.thickness)))
            .max(1.5);
        // A large vessel has larger drips, and no more of them.
        let size = DRIP * (rate / 30.0).max(1.0);
        self.glug_phase += rate.min(30.0) * f64::from(moment.dt.min(1.0));
        while self.glug_phase >= 1.0 && film.amount > 0.0 {
            let (time_left, born) = (moment.dt * self.random(), moment.seconds + self.random());
            let position = position - velocity * time_left;
            self.release(Parcel { position, time_left, born, ..place }, &film.take(size, 1.0, 1.0));
            self.glug_phase -= 1.0;
        }
        if film.amount > 0.0 {
            self.hang(&film, place, 0.0);
        }
    }

    /// Scatters what the vessel has thrown at its mouth.
    pub(super) fn throw(
        &mut self,
        ejection: Ejection,
        state: &mut LiquidState,
        movement: Movement,
        moment: Moment,
    ) -> f64 {
        let Ejection { share, speed, aside, is_overflow } = ejection;
        let shape = state.shape.clone();
        let Some(opening) = state
            .openings()
            .next()
            .map(|(index, _)| &shape.vessel.openings()[index])
            .filter(|it| share > 0.0 && !it.rim.is_empty())
        else {
            return 0.0;
        };
        let thrown = state.take(state.volume() * f64::from(share.min(1.0)), 1.0);
        let volumes = self.drop_volumes(
            thrown.amount,
            thrown.amount / f64::from(state.capacity() * moment.coarseness),
        );
        let outward = (state.linear().inverse().transpose() * opening.plane.normal).normalize();
        for volume in volumes {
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
                (own + carried(state, movement, point), moment.dt * self.random());
            let position = state.pose.transform_point3(point) - (velocity - own) * time_left;
            let born = moment.seconds + self.random();
            let drop = Parcel {
                time_left,
                born,
                // What breaks over the rim is gone for good.
                leaving: if is_overflow { f32::MAX } else { 0.02 },
                ..Parcel::drop(position + outward * 1e-3, velocity, 0.0, thrown.blend.whole)
            };
            self.release(drop, &Contents::new(&thrown.blend, volume));
        }
        thrown.amount
    }
}
