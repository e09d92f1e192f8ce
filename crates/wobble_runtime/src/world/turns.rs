//! What each prop does in its turn, on any thread.

use std::sync::atomic::Ordering;

use glam::{Vec3, Vec4};
use wobble_core::internal::motion::Movement;
use wobble_core::internal::slosh::{Drive, Swing, step_together};

use super::News;
use super::clock::{Clock, Lapse};
use super::detail::Detail;
use crate::deform::{Frame, LONGEST_RECORD};
use crate::event::PropId;
use crate::liquid::Disturbance;
use crate::prop::Running;
use crate::props::Entry;
use crate::surroundings::Surroundings;
use crate::table::Table;
use crate::threads::SharedList;

/// What every prop's step shares.
pub(super) struct Shared<'a> {
    pub clock: &'a Clock,
    pub surroundings: &'a Surroundings,
    pub table: &'a Table,
    pub unsettled: &'a SharedList<PropId>,
    pub disturbances: &'a SharedList<Disturbance>,
    /// How disturbed a liquid must be to ask for waves.
    pub bar: f32,
    pub detail: &'a Detail,
    pub news: &'a News,
}

/// A prop that is due, and the time that it is to advance by.
pub(super) struct Turn<'a> {
    pub own: Entry<'a>,
    pub lapse: Lapse,
}

impl Shared<'_> {
    /// Props go four at a time, as liquids swing in the lanes of one vector. The next four are fetched meanwhile.
    #[inline]
    pub fn step_all<'a>(&self, turns: impl Iterator<Item = Turn<'a>>) {
        let mut turns = turns.inspect(|turn| turn.own.prop.prefetch());
        let mut next_four = || [turns.next(), turns.next(), turns.next(), turns.next()];
        let (mut next, mut scratch) = (next_four(), [Vec4::ZERO; LONGEST_RECORD]);
        while next[0].is_some() {
            let (mut four, mut has_vessels) = (std::mem::replace(&mut next, next_four()), false);
            for turn in four.iter_mut().flatten() {
                match turn.own.prop.running {
                    Running::Nothing => turn.own.pace.count_rest(true),
                    Running::Deformed(_) => self.step_deformed(turn, &mut scratch),
                    Running::Liquid(_) => has_vessels = true,
                }
            }
            if has_vessels {
                self.step_vessels(&mut four);
            }
        }
    }

    /// Measures the movement of the prop's point `center`, and says whether it is at a standstill.
    #[inline]
    fn follow(&self, Turn { own, lapse }: &mut Turn, center: Vec3, size: f32) -> (bool, Movement) {
        let elapsed = if own.pace.on_fixed_clock { lapse.fixed } else { lapse.seconds as f32 };
        let (pose, motion) = (&own.pose(), own.prop.motion.as_mut());
        own.pace.stride = self.clock.stride_at(self.detail.pixels(pose, center, size));
        let measured = motion.map(|it| (it.follow(pose, center, size, elapsed), it.movement));
        measured.unwrap_or((true, Movement::default()))
    }

    fn step_vessels(&self, turns: &mut [Option<Turn>; 4]) {
        let (mut are_still, mut drives) = ([false; 4], [None; 4]);
        let mut planes = [None, None, None, None];
        for (lane, turn) in turns.iter_mut().enumerate() {
            let Some(turn) = turn else { break };
            let Some(vessel) = turn.own.prop.liquid().map(|state| state.vessel()) else {
                continue;
            };
            let (center, size, movement);
            (center, size) = (vessel.solid().centroid, vessel.bounds().size());
            (are_still[lane], movement) = self.follow(turn, center, size);
            let (pose, dt) = (turn.own.pose(), turn.lapse.seconds as f32);
            if let Some(state) = turn.own.prop.liquid_mut() {
                drives[lane] = Some(state.begin_step(&pose, movement, dt));
                planes[lane] = Some(&mut state.slosh);
            }
        }
        let swings = step_together(planes, &drives, self.surroundings.gravity);
        for (lane, (turn, drive)) in turns.iter_mut().zip(&drives).enumerate() {
            if let (Some(Turn { own, .. }), Some(drive)) = (turn, drive) {
                let is_calm = self.finish_vessel(own, drive, &swings[lane]);
                own.pace.count_rest(is_calm && are_still[lane]);
            }
        }
        // Reading first keeps the threads from fighting over the flag.
        if !self.news.liquids_moved.load(Ordering::Relaxed) {
            self.news.liquids_moved.store(true, Ordering::Relaxed);
        }
    }

    /// Returns whether its liquid is at rest.
    #[inline]
    fn finish_vessel(&self, own: &mut Entry, drive: &Drive, swing: &Swing) -> bool {
        let (&mut Entry { id: &id, ref mut pace, ref mut prop, .. }, gravity) =
            (own, self.surroundings.gravity);
        let Running::Liquid(state) = &mut prop.running else {
            return true;
        };
        if state.end_step(drive, swing, gravity) {
            self.news.new_fills.push(id);
        }
        let amount = state.disturbance(swing, gravity);
        let has_waves = state.is_stirred() || amount > self.bar;
        pace.may_doze = !(pace.is_carried || has_waves || state.can_spill());
        pace.is_open = state.is_open();
        if has_waves {
            let disturbance = Disturbance::of(id, prop.tag, state, amount, *swing, drive.movement);
            self.disturbances.push(disturbance);
        }
        // One with waves is looked at again once those have moved.
        let is_losing = !state.is_stirred() && state.is_losing(gravity, drive.dt);
        if is_losing {
            self.unsettled.push(id);
        }
        // Pouring records the others, once it has changed their fill.
        if !pace.is_unseen && (!is_losing || pace.is_carried) {
            state.write(self.table);
        }
        !is_losing && state.is_calm()
    }

    fn step_deformed(&self, turn: &mut Turn, scratch: &mut [Vec4]) {
        let Some(bounds) = turn.own.prop.stack().map(|stack| stack.shape.bounds) else {
            return;
        };
        let is_teleported = turn.own.prop.motion.as_ref().is_some_and(|motion| motion.teleported);
        let (is_still, movement) = self.follow(turn, bounds.center(), bounds.size());
        let (own, seconds) = (&mut turn.own, turn.lapse.seconds);
        let (tag, is_detailed) = (own.prop.tag, own.prop.is_detailed);
        if let Some(stack) = own.prop.stack().filter(|stack| stack.shape.detail_size > 0.0) {
            self.detail.consider((*own.id, tag), &stack.shape, &own.pose(), is_detailed);
        }
        own.pace.may_doze = !(own.pace.is_carried || is_detailed);
        let is_at_rest = self.deform(own, (movement, is_teleported), seconds, scratch);
        own.pace.count_rest(is_at_rest && is_still);
    }

    /// Returns whether its deformers are at rest.
    #[inline]
    pub fn deform(
        &self,
        own: &mut Entry,
        (movement, is_teleported): (Movement, bool),
        precise_dt: f64,
        scratch: &mut [Vec4],
    ) -> bool {
        let (id, pose, prop) = (own.id, own.pose(), &mut *own.prop);
        let Running::Deformed(stack) = &mut prop.running else {
            return true;
        };
        let frame = Frame {
            dt: precise_dt as f32,
            velocity: movement.velocity,
            kick: movement.kick,
            is_teleported,
            is_detailed: prop.is_detailed,
            tag: prop.tag,
            bones: &[],
            precise_dt,
            surroundings: self.surroundings,
        };
        let table = Some(self.table).filter(|_| !own.pace.is_unseen);
        stack.step(&mut prop.deformers, &pose, &frame, table, scratch).is_some_and(|outcome| {
            if outcome.has_new_reach {
                self.news.new_reaches.push(*id);
            }
            if outcome.is_unwritten {
                self.detail.unwritten.push(*id);
            }
            outcome.is_at_rest
        })
    }
}
