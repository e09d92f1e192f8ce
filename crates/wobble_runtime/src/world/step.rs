//! One frame of the world.

use std::sync::atomic::Ordering;

use glam::{Vec3, Vec4};
use wobble_core::internal::motion::Movement;

use super::clock::{Clock, Lapse};
use super::detail::Detail;
use super::{News, World};
use crate::deform::{Frame, LONGEST_RECORD};
use crate::event::PropId;
use crate::liquid::Disturbance;
use crate::pouring::{Caster, RayCast, RayHit};
use crate::prop::{Prop, Props, Running};
use crate::surroundings::{Obstacle, Surroundings};
use crate::table::Table;
use crate::threads::{SharedList, for_each_batch};

/// This frame's record and the last one's both hold the rest shape after this many frames of it.
const FRAMES_TO_SLEEP: u8 = 2;

/// What every prop's step shares.
struct Shared<'a> {
    clock: &'a Clock,
    surroundings: &'a Surroundings,
    table: &'a Table,
    unsettled: &'a SharedList<PropId>,
    disturbances: &'a SharedList<Disturbance>,
    /// How disturbed a liquid must be to ask for waves.
    bar: f32,
    detail: &'a Detail,
    news: &'a News,
}

impl World {
    /// Says that the host's fixed steps have run for this long since the last [`Self::step`].
    pub fn advance_fixed_clock(&mut self, seconds: f64) {
        self.clock.advance_fixed(seconds);
    }

    /// Advances every prop that is awake and not carried, and pours. A step of no length shows edits
    /// and moves, but nothing builds up from them.
    pub fn step(&mut self, seconds: f64) {
        self.advance(seconds, None);
    }

    /// The same, for a game that has physics of its own. Loose liquid also lands on whatever `cast` finds,
    /// which should leave out the vessels.
    pub fn step_with(&mut self, seconds: f64, mut cast: impl FnMut(RayCast) -> Option<RayHit>) {
        self.advance(seconds, Some(&mut cast));
    }

    fn advance(&mut self, seconds: f64, caster: Option<Caster>) {
        self.clock.begin_frame(seconds, self.viewers().iter().any(|viewer| viewer.is_drawing));
        let (clock, news) = (&self.clock, &mut self.news);
        self.surroundings.advance(clock.lapse(0).seconds);
        // What the host leaves unread must not pile up.
        news.events.drain(..news.old_events);
        news.new_fills.items().clear();
        news.new_reaches.items().clear();
        news.stale.retain(|&id| self.props.contains_key(id));
        *news.liquids_moved.get_mut() = false;

        self.stirring.begin_frame(clock.dt);

        self.wake_beside_obstacles();
        self.step_props(false);
        self.start_detail();
        self.write_annexes();
        self.immerse();
        self.pour(caster);
        self.plunge();
        self.surroundings.obstacles.values_mut().for_each(Obstacle::settle);
        self.news.old_events = self.news.events.len();
    }

    /// Advances the props that ride or float on others. Call it after [`Self::step`], once they have
    /// been placed where those carry them.
    pub fn step_carried(&mut self) {
        if self.may_have_carried {
            self.may_have_carried = self.props.values().any(|prop| prop.is_carried);
            self.step_props(true);
            self.write_annexes();
        }
    }

    /// What every prop's step shares, and the props.
    fn shared(&mut self, carried: bool) -> (Shared<'_>, &mut Props) {
        let Self {
            props, clock, surroundings, table, unsettled, disturbances, detail, news, ..
        } = self;
        let bar = self.stirring.bar(carried);
        (Shared { clock, surroundings, table, unsettled, disturbances, bar, detail, news }, props)
    }

    /// Starts the simulations that the last step asked for, so that even a first frame has them.
    fn start_detail(&mut self) {
        let fresh = self.grant_detail();
        let (shared, props) = self.shared(false);
        for id in fresh {
            if let Some(prop) = props.get_mut(id) {
                let movement = Movement { kick: Vec3::ZERO, ..prop.movement() };
                shared.deform(id, prop, (movement, false), 0.0, &mut [Vec4::ZERO; LONGEST_RECORD]);
            }
        }
    }

    fn step_props(&mut self, carried: bool) {
        let (threads, are_heavy) = (self.threads, self.detail.granted.len() >= 8);
        let (shared, props) = self.shared(carried);
        for_each_batch(threads, props.as_mut_slices(), are_heavy, |ids, props| {
            let mut scratch = [Vec4::ZERO; LONGEST_RECORD];
            let mut dozers = 0;
            for (place, (&id, prop)) in ids.iter().zip(props).enumerate() {
                let is_due = prop.is_carried == carried && prop.stepped_in != shared.clock.frame;
                if !is_due || prop.still_frames >= FRAMES_TO_SLEEP {
                    continue;
                }
                if prop.may_doze && (prop.is_unseen || prop.stride > 1) {
                    dozers += 1;
                    let stride = Some(prop.stride).filter(|_| !prop.is_unseen);
                    if !shared.clock.is_turn_of(place, prop.missed, stride) {
                        prop.missed += 1;
                        continue;
                    }
                }
                prop.stepped_in = shared.clock.frame;
                let lapse = shared.clock.lapse(std::mem::take(&mut prop.missed));
                let is_at_rest = shared.step(id, prop, lapse, &mut scratch);
                prop.still_frames = if is_at_rest { prop.still_frames + 1 } else { 0 };
            }
            shared.clock.count_dozers(dozers);
        });
        self.stir(carried);
    }

    /// Steps a prop that has dozed through the frames that it has missed. What it would ask of the world can wait
    /// for its next step.
    pub(super) fn catch_up(&mut self, id: PropId) {
        let (shared, props) = self.shared(false);
        let Some(prop) = props.get_mut(id).filter(|prop| prop.missed > 0) else {
            return;
        };
        let (news, unsettled, disturbances, detail) = &Default::default();
        let alone = Shared { news, unsettled, disturbances, detail, bar: f32::MAX, ..shared };
        let lapse = shared.clock.lapse(std::mem::take(&mut prop.missed) - 1);
        alone.step(id, prop, lapse, &mut [Vec4::ZERO; LONGEST_RECORD]);
        if let Running::Deformed(stack) = &mut prop.running {
            stack.forget_reach();
        }
    }
}

impl Shared<'_> {
    /// Returns whether the prop is at rest.
    fn step(&self, id: PropId, prop: &mut Prop, lapse: Lapse, scratch: &mut [Vec4]) -> bool {
        let (pose, on_fixed_clock) = (&prop.pose.into(), prop.on_fixed_clock);
        let Prop {
            motion, running, is_unseen, is_carried, is_detailed, may_doze, stride, tag, ..
        } = prop;
        let is_teleported = motion.as_ref().is_some_and(|motion| motion.teleported);
        let dt = lapse.seconds as f32;
        let elapsed = if on_fixed_clock { lapse.fixed } else { dt };
        let (gravity, table) =
            (self.surroundings.gravity, Some(self.table).filter(|_| !*is_unseen));
        let mut follow = |center, size| {
            *stride = self.clock.stride_at(self.detail.pixels(pose, center, size));
            let measured =
                motion.as_mut().map(|it| (it.follow(pose, center, size, elapsed), it.movement));
            measured.unwrap_or((true, Default::default()))
        };
        match running {
            Running::Nothing => true,
            Running::Liquid(state) => {
                let (is_still, movement) =
                    follow(state.vessel().solid().centroid, state.vessel().bounds().size());
                let (swing, has_new_fill) = state.step(pose, movement, gravity, dt);
                if has_new_fill {
                    self.news.new_fills.push(id);
                }
                let amount = state.disturbance(&swing, gravity);
                let has_waves = state.is_stirred() || amount > self.bar;
                *may_doze = !(*is_carried || has_waves || state.can_spill());
                if has_waves {
                    self.disturbances
                        .push(Disturbance::of(id, *tag, state, amount, swing, movement));
                }
                // One with waves is looked at again once those have moved.
                let is_losing = !state.is_stirred() && state.is_losing(gravity, dt);
                if is_losing {
                    self.unsettled.push(id);
                }
                // Pouring records the others, once it has changed their fill.
                if let Some(table) = table.filter(|_| !is_losing || *is_carried) {
                    state.write(table);
                }
                // Reading first keeps the threads from fighting over the flag.
                if !self.news.liquids_moved.load(Ordering::Relaxed) {
                    self.news.liquids_moved.store(true, Ordering::Relaxed);
                }
                is_still && !is_losing && state.is_calm()
            }
            Running::Deformed(stack) => {
                let (is_still, movement) =
                    follow(stack.shape.bounds.center(), stack.shape.bounds.size());
                if stack.shape.detail_size > 0.0 {
                    self.detail.consider((id, *tag), &stack.shape, pose, *is_detailed);
                }
                *may_doze = !(*is_carried || *is_detailed);
                self.deform(id, prop, (movement, is_teleported), lapse.seconds, scratch) && is_still
            }
        }
    }

    /// Returns whether its deformers are at rest.
    #[inline]
    fn deform(
        &self,
        id: PropId,
        prop: &mut Prop,
        (movement, is_teleported): (Movement, bool),
        precise_dt: f64,
        scratch: &mut [Vec4],
    ) -> bool {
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
        let table = Some(self.table).filter(|_| !prop.is_unseen);
        stack.step(&mut prop.deformers, &prop.pose.into(), &frame, table, scratch).is_some_and(
            |outcome| {
                if outcome.has_new_reach {
                    self.news.new_reaches.push(id);
                }
                if outcome.is_unwritten {
                    self.detail.unwritten.push(id);
                }
                outcome.is_at_rest
            },
        )
    }
}
