//! Each frame's slosh and level.

use bevy::ecs::query::{QueryData, QueryFilter};
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;
use wobble_core::internal::pour::Contents;
use wobble_core::internal::slosh::Modes;

use super::pour::Unsettled;
use super::record::record;
use super::{ComputedLiquid, Liquid};
use crate::changes::stay_awake;
use crate::limits::within;
use crate::motion::{Moved, Tracked, Tracking, WobbleGravity};
use crate::sight::{InSight, Revealed};
use crate::table::Table;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Vessel {
    entity: Entity,
    liquid: &'static mut Liquid,
    state: &'static mut ComputedLiquid,
    pose: &'static GlobalTransform,
    in_sight: &'static InSight,
    tracked: Tracked,
}

type Awake = Or<(Changed<ComputedLiquid>, Moved, Changed<Liquid>)>;

pub(super) fn slosh<F: QueryFilter>(
    mut vessels: Query<Vessel, (F, Awake)>,
    tracking: Tracking,
    recorder: Recorder,
    unsettled: Res<Unsettled>,
    time: Res<Time>,
    system: SystemChangeTick,
) {
    let (gravity, dt, follow) = (recorder.gravity.get(), time.delta_secs(), tracking.follower());
    vessels.par_iter_mut().for_each(|mut vessel| {
        let (pose, is_new) = (vessel.pose.affine(), vessel.state.is_added());
        let motion = follow(vessel.entity, &mut vessel.tracked, &pose);
        let state = &mut *vessel.state;
        state.last_pose = state.pose;
        // A vessel that is scaled to nothing waits as it was.
        if pose.translation.is_finite() && pose.matrix3.determinant().is_normal() {
            state.pose = pose;
        }
        if is_new {
            state.last_pose = state.pose;
        }
        if is_new || vessel.liquid.is_changed() {
            adopt_settings(vessel.liquid.bypass_change_detection(), state);
        }
        let settings = vessel.liquid.slosh_settings();
        refresh_modes(state);
        state.frequency =
            settings.frequency.unwrap_or(state.modes.frequencies(gravity.length())[0]);
        state.slosh.step(motion.movement, gravity, state.modes, settings, dt);
        state.froth.step(&state.slosh, state.contents.top(), state.frequency, settings.damping, dt);

        find_level(state);
        if vessel.in_sight.any() {
            recorder.write(&vessel.liquid, state);
        }
        let runs_over = state.outflow(gravity).is_some();
        if runs_over {
            unsettled.add(vessel.entity);
        }
        let is_calm = motion.still
            && state.slosh.is_calm(gravity)
            && state.froth.is_calm(state.contents.layers());
        if runs_over || !is_calm {
            stay_awake(&mut vessel.state, &system);
        }
    });
}

pub(super) fn wake_all(mut vessels: Query<&mut ComputedLiquid>) {
    vessels.iter_mut().for_each(|mut state| state.set_changed());
}

/// The modes cost more than the rest of a step, and hardly change over a degree or so.
fn refresh_modes(state: &mut ComputedLiquid) {
    let (linear, up, fill) = (state.linear(), state.slosh.up(), state.fill());
    let (last_linear, last_up, last_fill) = state.modes_for;
    let slack = 0.02 * linear.y_axis.abs().max_element();
    if !(linear.abs_diff_eq(last_linear, slack)
        && up.abs_diff_eq(last_up, 0.02)
        && fill == last_fill)
    {
        state.modes = Modes::of(state.vessel(), linear, up, fill);
        state.modes_for = (linear, up, fill);
    }
}

fn adopt_settings(liquid: &mut Liquid, state: &mut ComputedLiquid) {
    if let Some(litres) = within(liquid.litres.take(), 0.0..=f32::MAX) {
        liquid.fill = (litres / 1000.0 / state.capacity()).min(1.0);
    }
    let fill = within(liquid.fill, 0.0..=1.0).unwrap_or(Liquid::default().fill);
    if state.authored_fill.replace(fill) != Some(fill) {
        state.contents.set_fill(fill.into());
    }
    let substances = liquid.substances();
    if substances != state.authored {
        state.contents = Contents::new(substances.iter().copied(), state.contents.fill());
        state.authored = substances;
    }
    state.open = liquid.open.unwrap_or(state.vessel().is_open());
}

fn find_level(state: &mut ComputedLiquid) {
    let (normal, fill) = (state.linear().transpose() * state.slosh.normal(), state.fill());
    state.surface = state.vessel().level(normal, fill);
    state.middle = state.surface.project(state.vessel().section_center(normal, fill));
}

#[derive(SystemParam)]
pub(super) struct Recorder<'w> {
    table: Res<'w, Table>,
    gravity: Res<'w, WobbleGravity>,
}

impl Recorder<'_> {
    fn write(&self, liquid: &Liquid, state: &ComputedLiquid) {
        let (texels, len) = record(liquid, state, self.gravity.get().length().max(0.1));
        self.table.write(&state.slot, &texels[..len]);
    }
}

/// Finds the level again where pouring has changed the fill.
pub(super) fn settle(
    mut unsettled: ResMut<Unsettled>,
    mut vessels: Query<(&mut Liquid, &mut ComputedLiquid)>,
    recorder: Recorder,
) {
    for vessel in unsettled.vessels().drain(..) {
        if let Ok((mut liquid, mut state)) = vessels.get_mut(vessel) {
            let fill = state.fill();
            if state.authored_fill.replace(fill) != Some(fill) {
                liquid.bypass_change_detection().fill = fill;
            }
            find_level(&mut state);
            recorder.write(&liquid, &state);
        }
    }
}

pub(super) fn write_revealed(
    revealed: Res<Revealed>,
    vessels: Query<(&Liquid, &ComputedLiquid)>,
    recorder: Recorder,
) {
    vessels.iter_many(&revealed.0).for_each(|(liquid, state)| recorder.write(liquid, state));
}
