//! One prop of a world: its settings, and its effect's state.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use smallvec::SmallVec;
use wobble_core::internal::motion::{Movement, Sighting, Tracker};

use crate::deform::{Instance, Refinement, Stack};
use crate::liquid::{Liquid, LiquidState};
use crate::space::axis_lengths;
use crate::table::Table;

/// Where a prop is, and what the host knows of how it got there. A bare transform converts to one.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Placement {
    /// From the prop's space to the world.
    pub pose: Affine3A,
    /// In m/s, to use in place of what is measured from the poses.
    pub velocity: Option<Vec3>,
    /// Whether fixed steps moved it, as in a physics engine; `None` is as before. Such a prop advances
    /// by whole steps and would seem to lurch if timed by the frame, so it is timed by
    /// [`World::advance_fixed_clock`](crate::World::advance_fixed_clock).
    pub on_fixed_clock: Option<bool>,
    /// Whether it rides or floats on another prop, so that it waits for [`World::step_carried`](crate::World::step_carried).
    pub is_carried: bool,
}

impl From<Affine3A> for Placement {
    fn from(pose: Affine3A) -> Self {
        Self { pose, ..Self::default() }
    }
}

#[derive(Default)]
pub(crate) struct Prop {
    /// The host's own name for it.
    pub tag: u64,
    pub liquid: Option<Arc<Liquid>>,
    pub deformers: SmallVec<[Box<dyn Instance>; 1]>,
    pub refinement: Refinement,
    pub running: Running,
    /// Only for effects that feel it.
    pub motion: Option<Box<Motion>>,
    /// Whether it is in the list of props that need another shape.
    pub is_stale: bool,
    /// Whether its cloth is simulated.
    pub is_detailed: bool,
}

/// The effect that a prop's shape was prepared for.
#[derive(Default)]
pub(crate) enum Running {
    #[default]
    Nothing,
    Liquid(Box<LiquidState>),
    Deformed(Stack),
}

#[derive(Default)]
pub(crate) struct Motion {
    tracker: Tracker,
    pub movement: Movement,
    pub supplied: Option<Vec3>,
    pub teleported: bool,
}

impl Motion {
    /// Measures how the prop's point `center` has moved. `size` is the prop's, in its own space.
    /// Returns whether it is at a standstill, so that there is no need to look again until it is moved.
    pub fn follow(&mut self, pose: &Affine3A, center: Vec3, size: f32, elapsed: f32) -> bool {
        let seen = Sighting {
            pose: *pose,
            elapsed,
            velocity: self.supplied,
            teleported: std::mem::take(&mut self.teleported),
        };
        self.movement = self.tracker.follow(seen, center, size * axis_lengths(pose).max_element());
        self.tracker.is_still() && Movement { elapsed: 0.0, ..self.movement } == Movement::default()
    }
}

/// Starts fetching a value from memory. A crowd's state is too large for any cache, and a step would mostly wait for it.
#[inline]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    let first = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of_val(value) + 48).step_by(64) {
        branches::prefetch_read_data::<u8, 0>(first.wrapping_add(offset));
    }
}

impl Prop {
    /// Starts fetching the state that it points to.
    #[inline]
    pub fn prefetch(&self) {
        self.motion.as_deref().into_iter().for_each(prefetch);
        self.liquid().into_iter().for_each(prefetch);
        self.deformers.iter().for_each(|instance| prefetch(&**instance));
    }

    pub fn movement(&self) -> Movement {
        self.motion.as_ref().map(|motion| motion.movement).unwrap_or_default()
    }

    pub fn liquid(&self) -> Option<&LiquidState> {
        if let Running::Liquid(state) = &self.running { Some(state) } else { None }
    }

    pub fn liquid_mut(&mut self) -> Option<&mut LiquidState> {
        if let Running::Liquid(state) = &mut self.running { Some(state) } else { None }
    }

    pub fn stack(&self) -> Option<&Stack> {
        if let Running::Deformed(stack) = &self.running { Some(stack) } else { None }
    }

    /// Drops its shape, and frees its record.
    pub fn stop(&mut self, table: &mut Table) {
        match std::mem::take(&mut self.running) {
            Running::Nothing => {}
            Running::Liquid(state) => state.release(table),
            Running::Deformed(stack) => stack.release(table),
        }
    }
}
