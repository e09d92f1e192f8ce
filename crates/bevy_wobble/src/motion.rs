//! How each prop moves, as the effects feel it.

use std::time::Duration;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::query::QueryFilter;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;
use wobble_core::motion::{Movement, Sighting, Tracker};

use crate::carry::Carried;
use crate::limits::finite_or;
use crate::plugin::StepSystems;

const EARTH: Vec3 = Vec3::new(0.0, -9.81, 0.0);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<WobbleGravity>()
        .init_resource::<FixedTicks>()
        .add_systems(First, |mut ticks: ResMut<FixedTicks>| ticks.0 = None)
        .add_systems(FixedFirst, note_fixed_tick)
        .add_systems(FixedLast, note_fixed_tick)
        .add_systems(
            PostUpdate,
            (
                track::<Without<Carried>>.in_set(StepSystems::Track),
                (track::<With<Carried>>, forget_teleports)
                    .chain()
                    .in_set(StepSystems::TrackCarried),
            ),
        );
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
    still: bool,
}

impl Motion {
    pub fn follow(&mut self, center: Vec3, size: f32) {
        (self.center, self.size) = (center, size);
    }
}

/// The change ticks between which this frame's fixed steps ran.
#[derive(Resource, Default)]
struct FixedTicks(Option<(Tick, Tick)>);

fn note_fixed_tick(world: &mut World) {
    let now = world.change_tick();
    let mut ticks = world.resource_mut::<FixedTicks>();
    ticks.0 = Some((ticks.0.map_or(now, |(first, _)| first), now));
}

/// A prop that physics moves in `FixedUpdate` advances by whole steps. Timed by the frame it would
/// seem to lurch, so it is timed by the clock that moved it.
fn track<F: QueryFilter>(
    mut props: Query<(Entity, &mut Motion, Ref<GlobalTransform>, Option<&SuppliedVelocity>), F>,
    lineage: Query<(Ref<Transform>, Option<&ChildOf>, Has<Teleported>)>,
    time: Res<Time>,
    fixed: Res<Time<Fixed>>,
    fixed_ticks: Res<FixedTicks>,
    now: SystemChangeTick,
    mut fixed_before: Local<Duration>,
) {
    let fixed_elapsed =
        fixed.elapsed().saturating_sub(std::mem::replace(&mut fixed_before, fixed.elapsed()));
    props.par_iter_mut().for_each(|(entity, mut motion, pose, supplied)| {
        let supplied = supplied.map(|velocity| velocity.0);
        // Leaving `Motion` unchanged is what lets the effects sleep.
        if motion.still && !pose.is_changed() && supplied.is_none_or(|speed| speed == Vec3::ZERO) {
            return;
        }
        let (mut teleported, mut moved, mut only_fixed) = (false, false, true);
        let mut next = Some(entity);
        while let Some((transform, parent, marked)) =
            next.and_then(|entity| lineage.get(entity).ok())
        {
            if transform.is_changed() {
                let after =
                    |tick: Tick| transform.last_changed().is_newer_than(tick, now.this_run());
                moved = true;
                only_fixed &=
                    fixed_ticks.0.is_some_and(|(first, last)| after(first) && !after(last));
            }
            teleported |= marked;
            next = parent.map(ChildOf::parent);
        }
        if moved {
            motion.on_fixed_clock = only_fixed;
        }
        let elapsed = if motion.on_fixed_clock { fixed_elapsed } else { time.delta() };
        let (pose, elapsed) = (pose.affine(), elapsed.as_secs_f32());
        let seen = Sighting { pose, elapsed, velocity: supplied, teleported };
        let motion = &mut *motion;
        let longest_axis = (pose.matrix3.x_axis.length_squared())
            .max(pose.matrix3.y_axis.length_squared())
            .max(pose.matrix3.z_axis.length_squared());
        let size = motion.size * longest_axis.sqrt();
        motion.movement = motion.tracker.follow(seen, motion.center, size);
        motion.still = motion.tracker.is_still() && motion.movement == Movement::default();
    });
}

fn forget_teleports(marked: Query<Entity, With<Teleported>>, mut commands: Commands) {
    for entity in &marked {
        commands.entity(entity).try_remove::<Teleported>();
    }
}

/// The scale that, applied evenly, would change volumes as `linear` does.
pub(crate) fn mean_scale(linear: Mat3) -> f32 {
    linear.determinant().abs().cbrt()
}
