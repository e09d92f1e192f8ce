//! Tells the runtime where each prop is, and steps it.

use std::time::Duration;

use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::ecs::change_detection::Tick;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;
use wobble_runtime::Placement;

use crate::carry::{Carried, CarriedMoves};
use crate::changes::Changes;
use crate::prop::Prop;
use crate::runtime::{Link, Runtime};
use crate::schedule::StepSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<FixedSteps>()
        .init_resource::<CarriedMoves>()
        .add_systems(FixedFirst, note_fixed_step)
        .add_systems(FixedLast, note_fixed_step)
        .add_systems(
            PostUpdate,
            (
                advance.in_set(StepSystems::Advance),
                advance_carried.in_set(StepSystems::AdvanceCarried),
            ),
        );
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

/// An entity, as far as it moves the props at it and under it.
type Mover = (Ref<'static, Transform>, Option<&'static ChildOf>, Has<Carried>);

#[derive(QueryData)]
struct Placed {
    link: &'static Link,
    pose: &'static GlobalTransform,
    supplied: Option<&'static SuppliedVelocity>,
    own: Mover,
}

#[derive(SystemParam)]
struct Placer<'w, 's> {
    props: Query<'w, 's, Placed>,
    ancestors: Query<'w, 's, Mover>,
    steps: ResMut<'w, FixedSteps>,
    system: SystemChangeTick,
}

impl Placer<'_, '_> {
    #[inline(always)]
    fn place(&self, prop: PlacedItem, runtime: &mut wobble_runtime::World) {
        let mut placement = Placement::from(prop.pose.affine());
        placement.velocity = prop.supplied.map(|velocity| velocity.0);
        let mut next = Some(prop.own);
        while let Some((transform, parent, is_carried)) = next {
            // It is on the fixed clock if nothing that moves it was changed outside the fixed steps.
            if transform.is_changed() {
                let after = |tick: Tick| {
                    transform.last_changed().is_newer_than(tick, self.system.this_run())
                };
                let in_steps =
                    self.steps.ticks.is_some_and(|(first, last)| after(first) && !after(last));
                placement.on_fixed_clock =
                    Some(in_steps && placement.on_fixed_clock != Some(false));
            }
            placement.is_carried |= is_carried;
            next = parent.and_then(|parent| self.ancestors.get(parent.parent()).ok());
        }
        runtime.place(**prop.link, placement);
    }
}

fn advance(
    mut runtime: ResMut<Runtime>,
    placer: Placer,
    moved: Query<Placed, Changed<GlobalTransform>>,
    (supplied, bound): (Changes<SuppliedVelocity>, Changes<Prop>),
    mut unsupplied: RemovedComponents<SuppliedVelocity>,
    teleported: Query<Entity, With<Teleported>>,
    children: Query<&Children>,
    cameras: Query<(), With<MotionVectorPrepass>>,
    (time, fixed): (Res<Time>, Res<Time<Fixed>>),
    mut commands: Commands,
) {
    let runtime = &mut **runtime;
    moved.iter().for_each(|prop| placer.place(prop, runtime));
    let mut place_again = |entity: Entity| {
        if let Ok(prop) = placer.props.get(entity) {
            placer.place(prop, runtime);
        }
    };
    supplied.changed(|entity, _| place_again(entity));
    bound.changed(|entity, _| place_again(entity));
    unsupplied.read().for_each(place_again);
    for entity in &teleported {
        let family = std::iter::once(entity).chain(children.iter_descendants(entity));
        placer.props.iter_many(family).for_each(|prop| runtime.teleport(**prop.link));
        commands.entity(entity).try_remove::<Teleported>();
    }
    runtime.keep_previous_records(!cameras.is_empty());
    runtime.advance_fixed_clock(fixed.elapsed().saturating_sub(placer.steps.before).as_secs_f64());
    runtime.step(time.delta_secs_f64());
}

fn advance_carried(
    mut runtime: ResMut<Runtime>,
    mut placer: Placer,
    mut moves: ResMut<CarriedMoves>,
    fixed: Res<Time<Fixed>>,
) {
    placer.props.iter_many(moves.0.drain(..)).for_each(|prop| placer.place(prop, &mut runtime));
    runtime.step_carried();
    *placer.steps = FixedSteps { ticks: None, before: fixed.elapsed() };
}
