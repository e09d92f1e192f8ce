//! Tells the runtime where each prop is, and steps it.

use std::time::Duration;

use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;
use wobble_runtime::{LiquidSource, Placement};

use crate::carry::{Carried, CarriedMoves};
use crate::changes::Changes;
use crate::holder::{HeldBy, Holds};
use crate::prop::Prop;
use crate::ray_casts::{self, RayCaster};
use crate::runtime::{Link, Runtime};
use crate::schedule::{StepSystems, Stepping};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<FixedSteps>()
        .init_resource::<CarriedMoves>()
        .init_resource::<Lineages>()
        .add_systems(FixedFirst, note_fixed_step)
        .add_systems(FixedLast, note_fixed_step)
        .add_systems(
            Stepping,
            (
                (advance, ray_casts::step.run_if(resource_exists::<RayCaster>))
                    .chain()
                    .in_set(StepSystems::Advance),
                place_carried.in_set(StepSystems::PlaceCarried),
                (place_carried, advance_carried).chain().in_set(StepSystems::AdvanceCarried),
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
    pose: Ref<'static, GlobalTransform>,
    supplied: Option<&'static SuppliedVelocity>,
    held: Option<&'static HeldBy>,
    own: Mover,
}

/// What an entity and its ancestors say of how it got where it is.
#[derive(Clone, Copy, Default)]
struct Moves {
    on_fixed_clock: Option<bool>,
    is_carried: bool,
}

/// Each parent's [`Moves`] in this frame, so that a deep tree is walked once.
#[derive(Resource, Default)]
struct Lineages {
    known: EntityHashMap<Moves>,
    path: Vec<Entity>,
}

#[derive(SystemParam)]
struct Placer<'w, 's> {
    props: Query<'w, 's, Placed>,
    ancestors: Query<'w, 's, Mover>,
    holders: Query<'w, 's, &'static GlobalTransform>,
    steps: Res<'w, FixedSteps>,
    system: SystemChangeTick,
}

impl Placer<'_, '_> {
    #[inline(always)]
    fn place(
        &self,
        prop: PlacedItem,
        lineages: &mut Lineages,
        runtime: &mut wobble_runtime::World,
    ) {
        let mut placement = Placement::from(prop.pose.affine());
        placement.velocity = prop.supplied.map(|velocity| velocity.0);
        let above = match prop.own.1 {
            Some(parent) => self.lineage(parent.parent(), lineages),
            None => Moves::default(),
        };
        let mut moves = self.with_own(above, &prop.own.0, prop.own.2);
        if let Some(held) = prop.held
            && let Ok(holder) = self.holders.get(held.holder)
            && let Some(pose) = held.moved_from(&placement.pose, holder)
        {
            // The game knows the prop's velocity, and not the part's.
            (placement.pose, placement.velocity) = (pose, None);
            moves = self.lineage(held.holder, lineages);
        }
        (placement.on_fixed_clock, placement.is_carried) = (moves.on_fixed_clock, moves.is_carried);
        runtime.place(**prop.link, placement);
    }

    #[inline(always)]
    fn with_own(&self, mut moves: Moves, transform: &Ref<Transform>, is_carried: bool) -> Moves {
        // It is on the fixed clock if nothing that moves it was changed outside the fixed steps.
        if transform.is_changed() {
            let after =
                |tick: Tick| transform.last_changed().is_newer_than(tick, self.system.this_run());
            let in_steps =
                self.steps.ticks.is_some_and(|(first, last)| after(first) && !after(last));
            moves.on_fixed_clock = Some(in_steps && moves.on_fixed_clock != Some(false));
        }
        Moves { is_carried: moves.is_carried || is_carried, ..moves }
    }

    fn lineage(&self, entity: Entity, Lineages { known, path }: &mut Lineages) -> Moves {
        let (mut next, mut moves) = (Some(entity), Moves::default());
        while let Some(entity) = next {
            if let Some(&found) = known.get(&entity) {
                moves = found;
                break;
            }
            path.push(entity);
            next = self.ancestors.get(entity).ok().and_then(|mover| Some(mover.1?.parent()));
        }
        while let Some(entity) = path.pop() {
            if let Ok((transform, _, is_carried)) = self.ancestors.get(entity) {
                moves = self.with_own(moves, &transform, is_carried);
            }
            known.insert(entity, moves);
        }
        moves
    }
}

fn advance(
    mut runtime: ResMut<Runtime>,
    placer: Placer,
    moved: Query<Placed, Changed<GlobalTransform>>,
    holders: Query<&Holds, Changed<GlobalTransform>>,
    mut lineages: ResMut<Lineages>,
    (supplied, bound): (Changes<SuppliedVelocity>, Changes<Prop>),
    sources: Changes<LiquidSource>,
    mut unsupplied: RemovedComponents<SuppliedVelocity>,
    teleported: Query<Entity, With<Teleported>>,
    children: Query<&Children>,
    cameras: Query<(), With<MotionVectorPrepass>>,
    (time, fixed, caster): (Res<Time>, Res<Time<Fixed>>, Option<Res<RayCaster>>),
    mut commands: Commands,
) {
    let runtime = &mut **runtime;
    let lineages = &mut *lineages;
    lineages.known.clear();
    moved.iter().for_each(|prop| placer.place(prop, lineages, runtime));
    let held = placer.props.iter_many(holders.iter().flat_map(Holds::iter));
    held.filter(|prop| !prop.pose.is_changed())
        .for_each(|prop| placer.place(prop, lineages, runtime));
    let mut place_again = |entity: Entity| {
        if let Ok(prop) = placer.props.get(entity) {
            placer.place(prop, lineages, runtime);
        }
    };
    supplied.changed(|entity, _| place_again(entity));
    bound.changed(|entity, _| place_again(entity));
    sources.added(|entity, _| place_again(entity));
    unsupplied.read().for_each(place_again);
    for entity in &teleported {
        let family = std::iter::once(entity).chain(children.iter_descendants(entity));
        placer.props.iter_many(family).for_each(|prop| runtime.teleport(**prop.link));
        commands.entity(entity).try_remove::<Teleported>();
    }
    runtime.keep_previous_records(!cameras.is_empty());
    runtime.advance_fixed_clock(fixed.elapsed().saturating_sub(placer.steps.before).as_secs_f64());
    if caster.is_none() {
        runtime.step(time.delta_secs_f64());
    }
}

fn place_carried(
    mut runtime: ResMut<Runtime>,
    placer: Placer,
    mut lineages: ResMut<Lineages>,
    mut moves: ResMut<CarriedMoves>,
) {
    let moved = placer.props.iter_many(moves.0.drain(..));
    moved.for_each(|prop| placer.place(prop, &mut lineages, &mut runtime));
}

fn advance_carried(
    mut runtime: ResMut<Runtime>,
    mut steps: ResMut<FixedSteps>,
    fixed: Res<Time<Fixed>>,
) {
    runtime.step_carried();
    *steps = FixedSteps { ticks: None, before: fixed.elapsed() };
}
