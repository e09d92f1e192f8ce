//! How each prop moves, as the effects feel it.

use std::time::Duration;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::math::Affine3A;
use bevy::prelude::*;
use wobble_core::internal::motion::{Movement, Sighting, Tracker};

use crate::limits::finite_or;
use crate::plugin::StepSystems;

const EARTH: Vec3 = Vec3::new(0.0, -9.81, 0.0);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<WobbleGravity>()
        .init_resource::<FixedSteps>()
        .add_systems(FixedFirst, note_fixed_step)
        .add_systems(FixedLast, note_fixed_step)
        .add_systems(PostUpdate, end_frame.in_set(StepSystems::Upload));
}

/// The gravity that liquids and flags feel, in m/s².
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Resource, Default)]
pub struct WobbleGravity(pub Vec3);

impl Default for WobbleGravity {
    fn default() -> Self {
        Self(EARTH)
    }
}

impl WobbleGravity {
    pub(crate) fn get(&self) -> Vec3 {
        finite_or(self.0, EARTH)
    }
}

/// A prop's velocity in the world, in m/s, to use in place of what Wobble measures from its transform.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
pub struct SuppliedVelocity(pub Vec3);

/// Says that this entity and its descendants jumped to where they are, so nothing sloshes. Insert
/// it with the move; Wobble removes it. A jump too large to be motion needs no mark.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[component(storage = "SparseSet")]
pub struct Teleported;

#[derive(Component, Default)]
pub(crate) struct Motion {
    /// The point to follow, in the prop's space, and the prop's size there.
    center: Vec3,
    size: f32,
    pub movement: Movement,
    tracker: Tracker,
    /// Whether `FixedUpdate` moved it last.
    on_fixed_clock: bool,
    /// It is at a standstill, so there is no need to look again until it is moved.
    pub still: bool,
}

impl Motion {
    pub fn follow(&mut self, center: Vec3, size: f32) {
        (self.center, self.size) = (center, size);
    }
}

#[derive(Resource, Default)]
struct FixedSteps {
    /// The change ticks between which this frame's ran.
    ticks: Option<(Tick, Tick)>,
    /// The fixed clock at the end of the last frame.
    before: Duration,
}

fn note_fixed_step(world: &mut World) {
    let now = world.change_tick();
    let mut steps = world.resource_mut::<FixedSteps>();
    steps.ticks = Some((steps.ticks.map_or(now, |(first, _)| first), now));
}

fn end_frame(
    mut steps: ResMut<FixedSteps>,
    fixed: Res<Time<Fixed>>,
    teleported: Query<Entity, With<Teleported>>,
    mut commands: Commands,
) {
    *steps = FixedSteps { ticks: None, before: fixed.elapsed() };
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleported>();
    }
}

/// What it takes to follow one prop.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Tracked {
    motion: &'static mut Motion,
    own: Ref<'static, Transform>,
    parent: Option<&'static ChildOf>,
    supplied: Option<&'static SuppliedVelocity>,
}

/// What wakes a prop that stands still.
pub(crate) type Moved = Or<(Changed<GlobalTransform>, Changed<SuppliedVelocity>)>;

#[derive(SystemParam)]
pub(crate) struct Tracking<'w, 's> {
    ancestors: Query<'w, 's, (Ref<'static, Transform>, Option<&'static ChildOf>)>,
    teleported: Query<'w, 's, Entity, With<Teleported>>,
    time: Res<'w, Time>,
    fixed: Res<'w, Time<Fixed>>,
    steps: Res<'w, FixedSteps>,
    system: SystemChangeTick,
}

impl Tracking<'_, '_> {
    /// A function that brings a prop's motion up to date.
    ///
    /// A prop that physics moves in `FixedUpdate` advances by whole steps. Timed by the frame it
    /// would seem to lurch, so it is timed by the clock that moved it.
    pub fn follower(
        &self,
    ) -> impl for<'a> Fn(Entity, &'a mut TrackedItem, &Affine3A) -> &'a Motion + Sync + '_ {
        let frame = self.time.delta_secs();
        let fixed = self.fixed.elapsed().saturating_sub(self.steps.before).as_secs_f32();
        let (steps, now) = (self.steps.ticks, self.system.this_run());
        let any_teleported = !self.teleported.is_empty();
        move |entity, prop, pose| {
            let (mut moved, mut only_fixed) = (false, true);
            let mut note = |transform: &Ref<Transform>| {
                if transform.is_changed() {
                    let after = |tick: Tick| transform.last_changed().is_newer_than(tick, now);
                    moved = true;
                    only_fixed &= steps.is_some_and(|(first, last)| after(first) && !after(last));
                }
            };
            note(&prop.own);
            let mut teleported = any_teleported && self.teleported.contains(entity);
            let mut next = prop.parent;
            while let Some(&ChildOf(ancestor)) = next
                && let Ok((transform, parent)) = self.ancestors.get(ancestor)
            {
                note(&transform);
                teleported |= any_teleported && self.teleported.contains(ancestor);
                next = parent;
            }
            let motion = prop.motion.bypass_change_detection();
            if moved {
                motion.on_fixed_clock = only_fixed;
            }
            let elapsed = if motion.on_fixed_clock { fixed } else { frame };
            let velocity = prop.supplied.map(|velocity| velocity.0);
            let seen = Sighting { pose: *pose, elapsed, velocity, teleported };
            let size = motion.size * axis_lengths(pose).max_element();
            motion.movement = motion.tracker.follow(seen, motion.center, size);
            motion.still = motion.tracker.is_still() && motion.movement == Movement::default();
            motion
        }
    }
}

pub(crate) fn axis_lengths(pose: &Affine3A) -> Vec3 {
    let Mat3A { x_axis, y_axis, z_axis } = pose.matrix3.transpose();
    (x_axis * x_axis + y_axis * y_axis + z_axis * z_axis).sqrt().into()
}

/// The scale that, applied evenly, would change volumes as `linear` does.
pub(crate) fn mean_scale(linear: Mat3) -> f32 {
    linear.determinant().abs().cbrt()
}
