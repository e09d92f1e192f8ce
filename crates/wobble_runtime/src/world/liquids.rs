//! The part of a step in which liquids meet each other and the world, one at a time.

use glam::Vec3;
use wobble_core::internal::Bounds;
use wobble_core::internal::rays::BoxTree;

use super::World;
use crate::error::Error;
use crate::event::{Event, PropId};
use crate::limits::within;
use crate::liquid::to_local;
use crate::pouring::{Caster, Context, each_once};
use crate::props::Entry;

impl World {
    /// Starts rings on a liquid's top, from the place over or under a point of the world. A `strength` of 1
    /// is as a pebble, of a size that suits the vessel.
    pub fn splash(&mut self, prop: PropId, point: Vec3, strength: f32) -> Result<(), Error> {
        let prop = self.props.woken(prop).ok_or(Error::NoSuchProp)?;
        let state = prop.liquid_mut().ok_or(Error::NoEffect)?;
        let radius = 0.08 * state.width();
        within(strength, 0.0..=10.0)
            .into_iter()
            .for_each(|it| state.splash(point, radius * it.sqrt(), radius * it));
        Ok(())
    }

    /// Makes rings where an obstacle has come down into a liquid.
    pub(super) fn plunge(&mut self) {
        let (gravity, dt) = (self.surroundings.gravity, self.clock.dt);
        let falling = self
            .surroundings
            .obstacles
            .values()
            .filter(|it| (it.center - it.last_center).dot(gravity) > 0.0);
        let feet = falling.map(|it| {
            ([it.last_center, it.center].map(|at| at - Vec3::Y * it.half_height), it.radius)
        });
        let feet: Vec<([Vec3; 2], f32)> = feet.collect();
        if feet.is_empty() || dt <= 0.0 {
            return;
        }
        let tree = BoxTree::new(feet.iter().map(|(path, _)| Bounds::of(*path)));
        for Entry { prop, pace, .. } in self.props.entries() {
            let Some(state) =
                prop.liquid_mut().filter(|state| state.is_placed() && state.fill() > 0.0)
            else {
                continue;
            };
            let mut is_struck = false;
            for (path, radius) in tree
                .touching(Bounds::of(state.vessel().bounds().corners(state.pose())))
                .map(|at| feet[at])
            {
                let [from, to] = [(state.last_pose, path[0]), (state.pose, path[1])]
                    .map(|(pose, at)| to_local(&pose.into(), at));
                let [start, end] = [from, to].map(|point| state.surface.height(point));
                let share = start / (start - end);
                if start > 0.0
                    && end <= 0.0
                    && state.vessel().field().sample(from.lerp(to, share)).1 < 0.0
                {
                    state.splash(
                        path[0].lerp(path[1], share),
                        radius,
                        radius * ((start - end) / dt).min(1.0),
                    );
                    is_struck = true;
                }
            }
            if is_struck {
                pace.wake();
            }
        }
    }

    /// Steps the waves of the liquids that have just been found most disturbed.
    pub(super) fn stir(&mut self, carried: bool) {
        let (disturbances, gravity) = (self.disturbances.items(), self.surroundings.gravity);
        let mut round = self.stirring.rank(disturbances, carried);
        for disturbance in disturbances.drain(..) {
            let Some((is_seen, Some(state))) = self
                .props
                .entry(disturbance.id)
                .map(|own| (!own.pace.is_unseen, own.prop.liquid_mut()))
            else {
                continue;
            };
            if self.stirring.serve(
                &mut round,
                (&disturbance, state),
                &mut self.table,
                gravity,
                self.clock.dt,
            ) {
                if state.is_losing(gravity, self.clock.dt) {
                    self.unsettled.push(disturbance.id);
                }
                if is_seen {
                    state.write(&self.table);
                }
            }
        }
        // When a crowd starts to move, all of it asks at once.
        disturbances.shrink_to(1024);
    }

    pub(super) fn pour(&mut self, caster: Option<Caster>) {
        let Self { props, surroundings, .. } = self;
        let (unsettled, events, dt) =
            (self.unsettled.items(), &mut self.news.events, self.clock.dt);
        self.pouring.step(Context { props, surroundings, unsettled, events, caster, dt });
        each_once(unsettled, props);
        for id in unsettled.drain(..) {
            let Some(Entry { prop, pace, .. }) = props.entry(id) else {
                continue;
            };
            pace.wake();
            let table = Some(&self.table).filter(|_| !pace.is_unseen);
            // A carried vessel has its own step still to come.
            pace.stepped_in = if pace.is_carried { pace.stepped_in } else { self.clock.frame };
            if let (tag, Some(state)) = (prop.tag, prop.liquid_mut()) {
                state.find_surface();
                let [emptied, filled] = state.milestones.pass(state.fill(), state.level());
                self.news.events.extend(emptied.then_some(Event::Emptied { tag }));
                self.news.events.extend(filled.then_some(Event::Filled { tag }));
                table.into_iter().for_each(|table| state.write(table));
                self.news.new_fills.push(id);
                *self.news.liquids_moved.get_mut() = true;
            }
        }
    }
}
