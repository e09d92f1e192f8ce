//! Each frame's slosh and level.

use bevy::prelude::*;
use wobble_core::pour::Contents;
use wobble_core::slosh::Modes;

use super::record::record;
use super::{ComputedLiquid, Liquid};
use crate::limits::within;
use crate::motion::{Motion, WobbleGravity};
use crate::table::Table;

pub(super) fn slosh(
    mut vessels: Query<(&mut Liquid, &mut ComputedLiquid, Ref<Motion>, &GlobalTransform)>,
    gravity: Res<WobbleGravity>,
    time: Res<Time>,
) {
    let (wakes_all, gravity, dt) = (gravity.is_changed(), gravity.get(), time.delta_secs());
    vessels.par_iter_mut().for_each(|(mut liquid, mut state, motion, pose)| {
        if !(state.is_added()
            || wakes_all
            || motion.is_changed()
            || liquid.is_changed()
            || is_awake(&state))
        {
            return;
        }
        state.asleep = false;
        // A vessel that is scaled to nothing waits as it was.
        let pose = Some(pose.affine())
            .filter(|pose| pose.is_finite() && pose.matrix3.determinant().is_normal());
        state.last_pose = if state.is_added() { pose.unwrap_or(state.pose) } else { state.pose };
        state.pose = pose.unwrap_or(state.pose);
        if liquid.is_changed() || state.is_added() {
            adopt_settings(liquid.bypass_change_detection(), &mut state);
        }
        let state = &mut *state;
        let settings = liquid.slosh_settings();
        refresh_modes(state);
        state.frequency =
            settings.frequency.unwrap_or(state.modes.frequencies(gravity.length())[0]);
        state.slosh.step(motion.movement, gravity, state.modes, settings, dt);
        state.froth.step(&state.slosh, state.contents.top(), state.frequency, settings.damping, dt);
    });
}

/// A sleeper is unchanged, and asking that first saves fetching it from memory.
pub(super) fn is_awake(state: &Mut<ComputedLiquid>) -> bool {
    state.is_changed() && !state.asleep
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

/// Finds the level once pouring has had its say, writes the record, and lets a calm liquid sleep.
pub(super) fn settle(
    mut vessels: Query<(&mut Liquid, &mut ComputedLiquid, Ref<Motion>)>,
    table: Res<Table>,
    gravity: Res<WobbleGravity>,
    time: Res<Time>,
) {
    let (gravity, running) = (gravity.get(), time.delta_secs() > 0.0);
    vessels.par_iter_mut().for_each(|(mut liquid, mut state, motion)| {
        if !is_awake(&state) {
            return;
        }
        let state = &mut *state;
        let fill = state.fill();
        if state.authored_fill.replace(fill) != Some(fill) {
            liquid.bypass_change_detection().fill = fill;
        }
        let normal = state.linear().transpose() * state.slosh.normal();
        state.surface = state.vessel().level(normal, fill);
        state.middle = state.surface.project(state.vessel().section(normal, fill).centroid);
        table.write(&state.slot, &record(&liquid, state, gravity.length().max(0.1)));
        state.asleep = !std::mem::take(&mut state.pouring)
            && running
            && !motion.is_changed()
            && state.slosh.is_calm(gravity)
            && state.froth.is_calm(state.contents.layers());
    });
}
