//! One frame of the world.

use glam::{Vec3, Vec4};
use wobble_core::internal::motion::Movement;

use super::World;
use super::turns::{Shared, Turn};
use crate::deform::{LONGEST_RECORD, Viewer};
use crate::event::PropId;
use crate::pouring::{Caster, RayCast, RayHit};
use crate::prop::Running;
use crate::props::Props;
use crate::surroundings::Obstacle;
use crate::threads::for_each_batch;

/// Props that a thread takes at a time.
const BATCH: usize = 256;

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
        self.clock.begin_frame(seconds, self.viewers().iter().any(Viewer::is_drawing));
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
            self.may_have_carried = self.props.paces().iter().any(|pace| pace.is_carried);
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
            if let Some(mut own) = props.entry(id) {
                let movement = Movement { kick: Vec3::ZERO, ..own.prop.movement() };
                shared.deform(&mut own, (movement, false), 0.0, &mut [Vec4::ZERO; LONGEST_RECORD]);
            }
        }
    }

    fn step_props(&mut self, carried: bool) {
        // Cloth takes so long that even a few props are worth sharing out.
        let (threads, are_heavy) = (self.threads, self.detail.granted.len() >= 8);
        let (shared, props) = self.shared(carried);
        let size = if are_heavy { (props.paces().len() / 16).clamp(4, BATCH) } else { BATCH };
        let mut awake = props.paces().iter().filter(|pace| !pace.is_asleep());
        let size = if awake.nth(2 * size).is_some() { size } else { usize::MAX };
        for_each_batch(threads, props.batches(size), |batch| {
            let (clock, mut dozers) = (shared.clock, 0);
            let due = batch.filter_map(|own| {
                let pace = &mut *own.pace;
                if pace.is_asleep() || pace.is_carried != carried || pace.stepped_in == clock.frame
                {
                    return None;
                }
                if pace.may_doze && (pace.is_unseen || pace.stride > 1) {
                    dozers += 1;
                    let stride = Some(pace.stride).filter(|_| !pace.is_unseen);
                    if !clock.is_turn_of(pace.row, pace.missed, stride) {
                        pace.missed += 1;
                        return None;
                    }
                }
                pace.stepped_in = clock.frame;
                Some(Turn { lapse: clock.lapse(std::mem::take(&mut pace.missed)), own })
            });
            shared.step_all(due);
            shared.clock.count_dozers(dozers);
        });
        self.stir(carried);
    }

    /// Steps a prop that has dozed through the frames that it has missed. What it would ask of the world can wait
    /// for its next step.
    pub(super) fn catch_up(&mut self, id: PropId) {
        let (shared, props) = self.shared(false);
        let Some(own) = props.entry(id).filter(|own| own.pace.missed > 0) else {
            return;
        };
        let (news, unsettled, disturbances, detail) = &Default::default();
        let alone = Shared { news, unsettled, disturbances, detail, bar: f32::MAX, ..shared };
        let lapse = shared.clock.lapse(std::mem::take(&mut own.pace.missed) - 1);
        alone.step_all(std::iter::once(Turn { own, lapse }));
        if let Some(Running::Deformed(stack)) = props.woken(id).map(|prop| &mut prop.running) {
            stack.forget_reach();
        }
    }
}
