//! A parcel's way: through the air, along what it strikes, and into a vessel or a puddle.

use glam::Vec3;
use wobble_core::internal::vessel::Opening;

use super::scenery::{Ground, Hit, Move, Owner, Scenery, Solid, Solidity};
use super::stream::{Parcel, Splash, Stage};
use crate::event::PropId;
use crate::liquid::LiquidState;

/// Seconds after which a parcel counts as spilled wherever it is, as without gravity.
const LONGEST_FLIGHT: f32 = 10.0;
/// The longest step in seconds: in the air, where a chord stands for a parabola, and along a surface.
const FALLING_STEP: f32 = 1.0 / 50.0;
const RUNNING_STEP: f32 = 1.0 / 100.0;
const MOST_STEPS: u32 = 400;
/// Seconds for which what ran over a lip cannot go back.
const OVERFLOWING: f32 = 0.3;
/// In metres, between a running parcel and its surface.
const GAP: f32 = 0.0008;
/// The share of its speed that thin liquid loses in a second as it runs.
const DRAG: f32 = 9.0;
/// In m/s: what lands on a flat lid still finds its edge.
const CREEP: f32 = 0.06;
/// The cosine of the steepest slope that holds a puddle.
pub(super) const LEVEL: f32 = 0.9986;
/// The cosine of the steepest overhang that liquid clings to.
const OVERHANG: f32 = -0.75;

/// What befell parcels in a frame, each as it was then.
pub(super) enum Arrival {
    /// It came to rest in a vessel, at this speed.
    Caught(PropId, Parcel, f32),
    /// It first touched an obstacle or the floor, at this speed.
    Spilled(Parcel, Ground, f32),
    /// It came to rest there, on ground that is level or else hollow.
    Settled(Parcel, Ground, bool),
    Splashed(Splash),
}

/// One stream's frame.
pub(super) struct Flight<'s, 'a, 'c> {
    pub scenery: &'s mut Scenery<'a, 'c>,
    /// The solids that it can reach.
    pub near: Vec<usize>,
    pub source: PropId,
    pub gravity: Vec3,
    pub dt: f32,
    pub arrivals: &'s mut Vec<Arrival>,
}

impl<'a> Flight<'_, 'a, '_> {
    /// For the time that it has left in this frame.
    pub fn fly(&mut self, parcel: &mut Parcel) {
        for _ in 0..MOST_STEPS {
            if parcel.time_left <= 0.0 || parcel.stage == Stage::Landed {
                break;
            }
            self.step(parcel);
        }
        let is_lost =
            parcel.age > LONGEST_FLIGHT || !(parcel.position + parcel.velocity).is_finite();
        if is_lost && parcel.stage != Stage::Landed {
            self.spill(parcel, Ground::Void, 0.0);
            parcel.stage = Stage::Landed;
        }
        parcel.time_left = 0.0;
    }

    fn vessels(&self) -> impl Iterator<Item = (PropId, &'a LiquidState, &Solid<'a>)> {
        self.near.iter().map(|&index| self.scenery.solid(index)).filter_map(|solid| {
            match solid.owner {
                Owner::Vessel(id, state) if state.is_open() => Some((id, state, solid)),
                _ => None,
            }
        })
    }

    fn holder(&self, parcel: &Parcel) -> Option<(PropId, &'a LiquidState, &Solid<'a>)> {
        self.vessels().find(|(id, ..)| parcel.stage == Stage::Inside(*id))
    }

    fn step(&mut self, parcel: &mut Parcel) {
        let (start, is_running) = (1.0 - parcel.time_left / self.dt, parcel.contact != Vec3::ZERO);
        let mut span = parcel.time_left.min(if is_running { RUNNING_STEP } else { FALLING_STEP });
        match self.holder(parcel) {
            // Walls are known only near by, so no step may jump one.
            Some((_, state, solid)) => {
                let (field, at) = (state.vessel().field(), solid.to_local(parcel.position, start));
                let ahead = solid
                    .to_local(parcel.position + parcel.velocity * span, start + span / self.dt);
                span *= ((1.5 * field.cell() - field.sample(at).1.min(0.0)) / at.distance(ahead))
                    .clamp(0.02, 1.0);
            }
            None if matches!(parcel.stage, Stage::Inside(_)) => parcel.stage = Stage::Loose,
            None => {}
        }
        let pull = self.gravity - parcel.contact * parcel.contact.dot(self.gravity);
        let path =
            [parcel.position, parcel.position + (parcel.velocity + pull * (0.5 * span)) * span];
        let step = Move { path, when: [start, start + span / self.dt] };

        let (hit, entry) = (self.cast(parcel, step), self.entry(parcel, step));
        let entry = entry.filter(|&(share, _)| hit.is_none_or(|hit| share <= hit.share + 1e-4));
        let share = entry.map(|entry| entry.0).or(hit.map(|hit| hit.share)).unwrap_or(1.0);
        // Time always passes, or a parcel in a corner would never be done.
        let taken = span * share.max(0.1);
        parcel.position = path[0].lerp(path[1], share);
        parcel.velocity += pull * taken;
        (parcel.age, parcel.time_left) = (parcel.age + taken, parcel.time_left - taken);
        let now = start + taken / self.dt;

        match (entry, hit) {
            // What was spilled fills nothing again.
            (Some(_), _) if parcel.stage == Stage::Spilled => parcel.stage = Stage::Landed,
            // A shaken vessel runs into what has just left its lip. Whether that falls in is too fine to be judged alike at every frame rate.
            (Some((_, id)), _)
                if id == self.source && parcel.is_overflow && parcel.age < OVERFLOWING =>
            {
                parcel.leaving = f32::MAX;
            }
            (Some((_, id)), _) => (parcel.stage, parcel.contact) = (Stage::Inside(id), Vec3::ZERO),
            (None, Some(hit)) => self.touch(parcel, hit, taken),
            (None, None) if is_running => {
                let reach = 2.5 * GAP + 0.7 * path[0].distance(path[1]).min(0.01);
                let probe =
                    Move { path: [path[1], path[1] - parcel.contact * reach], when: [now; 2] };
                match self.cast(parcel, probe) {
                    Some(hit) => {
                        parcel.position = probe.path[0].lerp(probe.path[1], hit.share);
                        self.touch(parcel, hit, taken);
                    }
                    None => parcel.contact = Vec3::ZERO,
                }
            }
            (None, None) => {}
        }
        if entry.is_none() {
            self.move_inside(
                parcel,
                Move { path: [path[0], parcel.position], when: [start, now] },
                taken,
            );
        }
    }

    fn cast(&mut self, parcel: &Parcel, step: Move) -> Option<Hit> {
        let solidity = |owner: Owner| match owner {
            Owner::Vessel(id, _) if parcel.stage == Stage::Inside(id) => Solidity::None,
            Owner::Vessel(id, _) if id == self.source && parcel.age < parcel.leaving => {
                Solidity::None
            }
            Owner::Vessel(id, _) if id == self.source => Solidity::FromOutside,
            _ => Solidity::Whole,
        };
        match parcel.stage {
            Stage::Inside(_) => self.scenery.cast_at_solids(step, &self.near, solidity),
            _ => self.scenery.cast(step, &self.near, solidity),
        }
    }

    /// The first mouth that a move goes in through, or the smallest cavity that it starts in, as when it
    /// leaves a glass that stands in a tub.
    fn entry(&self, parcel: &Parcel, step: Move) -> Option<(f32, PropId)> {
        let largest = self.holder(parcel).map_or(f32::MAX, |(_, state, _)| state.capacity());
        let entries = self.vessels().filter_map(|(id, state, solid)| {
            let is_own = id == self.source;
            // What runs down a funnel passes the mouth of the bottle that this stands in.
            let is_open_to_it = state.capacity() < largest
                && !(is_own && parcel.age < parcel.leaving)
                && solid.bounds.touches(&step.bounds());
            let (path, vessel) = (is_open_to_it.then(|| solid.local_path(step))?, state.vessel());
            let is_within = || {
                let (outward, beyond) = vessel.field().sample(path[0]);
                let is_on_inner_wall = solid.normal_in_world(outward).0.dot(parcel.contact) < -0.5;
                let slack = if is_on_inner_wall { 0.3 } else { -0.7 };
                beyond < slack * vessel.field().cell()
            };
            let share = state
                .openings()
                .find_map(|(_, mouth)| mouth.entry(path))
                .or_else(|| is_within().then_some(0.0))?;
            Some((share, state.capacity(), id))
        });
        entries
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(share, _, id)| (share, id))
    }

    /// Ends a move in a vessel at its liquid, turns it along the wall, or lets it out at the mouth.
    fn move_inside(&mut self, parcel: &mut Parcel, step: Move, span: f32) {
        let Some((id, state, solid)) = self.holder(parcel) else {
            return;
        };
        let ([from, to], vessel) = (solid.local_path(step), state.vessel());
        // A funnel holds what reaches its neck, and lets it out at its own rate.
        let is_left_by = |mouth: &Opening| {
            mouth.entry([to, from]).is_some_and(|share| share > 0.0)
                && (mouth.plane.normal.dot(state.surface.normal) > 0.0
                    || state.openings().count() == 1)
        };
        if state.openings().any(|(_, mouth)| is_left_by(mouth)) {
            parcel.stage = Stage::Loose;
            return;
        }
        let ((outward, beyond), cell) = (vessel.field().sample(to), vessel.field().cell());
        let (wall, metres) = solid.normal_in_world(outward);
        let [start, end] = [from, to].map(|point| state.surface.height(point));
        let (travel, normal) = (solid.travel(to), state.slosh.normal());
        let own = parcel.velocity - travel / self.dt;
        // The field takes the mouth for a wall too.
        let is_lid = state.openings().any(|(_, mouth)| {
            mouth.plane.height(to) > -1.5 * cell
                && mouth.plane.normal.dot(outward) > 0.5
                && to.distance(mouth.center) < mouth.radius + 3.0 * cell
                && mouth.plane.normal.dot(state.surface.normal)
                    > -0.5 * state.surface.normal.length()
        });
        let is_on_wall = beyond > -0.3 * cell && metres.is_finite() && !is_lid;
        let is_pooled = is_on_wall && (wall.dot(normal) < -0.95 || parcel.touched > 0.5);
        if end <= 0.0 || is_pooled || beyond > 1.9 * cell {
            if end <= 0.0 {
                parcel.position = step.path[0]
                    .lerp(step.path[1], (start / (start - end).max(1e-20)).clamp(0.0, 1.0));
            }
            let (speed, room) =
                (-own.dot(normal), Some((-beyond * metres).max(0.0).min(state.width())));
            self.arrivals.push(Arrival::Caught(id, *parcel, speed));
            self.arrivals.push(Arrival::Splashed(Splash { parcel: *parcel, normal, speed, room }));
            parcel.stage = Stage::Landed;
        } else if is_on_wall {
            parcel.position -= wall * (beyond + 0.3 * cell) * metres;
            parcel.velocity -= wall * own.dot(wall).max(0.0) + own * (0.5 * DRAG * span);
            parcel.touched += span;
        }
    }

    fn spill(&mut self, parcel: &mut Parcel, ground: Ground, speed: f32) {
        if parcel.is_in_flight() {
            self.arrivals.push(Arrival::Spilled(*parcel, ground, speed));
            parcel.stage = Stage::Spilled;
        }
    }

    /// It is at `hit`, after a step of `span` seconds.
    fn touch(&mut self, parcel: &mut Parcel, hit: Hit, span: f32) {
        let (normal, carried) = (hit.normal, hit.travel / self.dt);
        let (own, is_held) = (parcel.velocity - carried, matches!(parcel.stage, Stage::Inside(_)));
        let (speed, upness) = (-own.dot(normal), normal.dot(self.scenery.up));
        if hit.ground != Ground::Vessel && !is_held {
            self.spill(parcel, hit.ground, speed.max(0.0));
        }
        let is_blow = parcel.contact == Vec3::ZERO && hit.ground != Ground::Void;
        if is_blow {
            let room = is_held.then_some(0.0);
            self.arrivals.push(Arrival::Splashed(Splash { parcel: *parcel, normal, speed, room }));
        }
        let along = own.reject_from_normalized(normal);
        parcel.stuck = if along.length() < 1.5 * CREEP { parcel.stuck + span } else { 0.0 };
        parcel.touched += span;
        let is_hollow = parcel.stuck > 0.5 + parcel.substance.thickness
            || parcel.touched > 0.6 * LONGEST_FLIGHT;
        if parcel.stage == Stage::Spilled
            && hit.ground != Ground::Vessel
            && (upness > LEVEL || is_hollow)
        {
            self.arrivals.push(Arrival::Settled(*parcel, hit.ground, upness > LEVEL));
            parcel.stage = Stage::Landed;
            return;
        }
        // It lies on something that stands in a vessel, or in a saucer or a crevice of a vessel's model.
        let is_astray = is_held || hit.ground == Ground::Vessel;
        let patience = if is_held { 0.5 } else { 2.5 } * (1.0 + parcel.substance.thickness);
        if is_astray && parcel.touched > patience {
            match parcel.stage {
                Stage::Inside(id) => self.arrivals.push(Arrival::Caught(id, *parcel, 0.0)),
                _ => self.spill(parcel, hit.ground, 0.0),
            }
            parcel.stage = Stage::Landed;
            return;
        }
        let drag = DRAG * (1.0 + 4.0 * parcel.substance.thickness);
        let slowed = along * if is_blow { 0.7 } else { 1.0 / (1.0 + drag * span) };
        // What strikes squarely leaves to a side of its own.
        let aside = glam::Quat::from_axis_angle(normal, 977.0 * parcel.born)
            * normal.any_orthonormal_vector();
        let least = if is_astray { CREEP + 0.05 * speed.max(0.0) } else { 0.0 };
        parcel.velocity = carried + slowed.normalize_or(aside) * slowed.length().max(least);
        parcel.position += normal * GAP;
        parcel.contact = if upness > OVERHANG { normal } else { Vec3::ZERO };
    }
}
