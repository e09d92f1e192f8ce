//! Liquid that leaves as one round jet: from a tap or a hole, or from a source.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use wobble_core::internal::motion::Movement;

use super::emit::{Moment, carried};
use super::stream::{Parcel, Stream};
use crate::ingredients::{Blend, Contents};
use crate::limits::{finite_or, within};
use crate::liquid::{LiquidSource, LiquidState, Outlet};

/// In m/s. A source that moves faster has jumped.
const FASTEST: f32 = 50.0;

/// A running source.
pub(crate) struct Nozzle {
    pub settings: LiquidSource,
    pub blend: Arc<Blend>,
    /// Where it was at the last step, and how fast it had moved there.
    last: Option<(Vec3, Vec3)>,
}

impl Nozzle {
    pub fn new(settings: LiquidSource, blend: Arc<Blend>, old: Option<Self>) -> Self {
        Self { settings, blend, last: old.and_then(|old| old.last) }
    }

    /// In m³/s.
    pub(super) fn rate(&self) -> f64 {
        let litres = within(self.settings.rate, 0.0..=1e4).unwrap_or(LiquidSource::default().rate);
        f64::from(litres) / 1000.0 * f64::from(self.settings.open)
    }

    /// A parcel with no volume yet, as it leaves.
    pub(super) fn spout(&self, pose: Affine3A) -> Option<Parcel> {
        let (own, usual) = (&self.settings, LiquidSource::default());
        let position = pose.transform_point3(finite_or(own.position, usual.position));
        let heading = pose.transform_vector3(own.direction).normalize_or(usual.direction);
        let velocity = heading * within(own.speed, 0.0..=100.0).unwrap_or(usual.speed);
        let carried = self.last.map_or(Vec3::ZERO, |last| last.1);
        position
            .is_finite()
            .then(|| Parcel::drop(position, velocity + carried, 0.0, self.blend.whole))
    }

    /// Measures how it has moved.
    pub(super) fn follow(&mut self, pose: Affine3A, dt: f32) {
        let now = self.spout(pose).map(|spout| spout.position);
        let velocity = now
            .zip(self.last)
            .map(|(now, (then, _))| (now - then) / dt)
            .filter(|it| it.length() < FASTEST);
        self.last = now.map(|now| (now, velocity.unwrap_or_default()));
    }
}

/// A parcel with no volume yet, as it would leave an outlet.
pub(super) fn spout(
    state: &LiquidState,
    outlet: &Outlet,
    movement: Movement,
    gravity: Vec3,
) -> Option<Parcel> {
    let velocity = state.jet(outlet, gravity)?.velocity + carried(state, movement, outlet.position);
    let position = state.pose.transform_point3(outlet.position);
    Some(Parcel {
        leaving: 0.03,
        is_overflow: true,
        ..Parcel::drop(position, velocity, 0.0, state.holding.contents.top())
    })
}

impl Stream {
    /// Runs from an outlet for a frame. Returns the volume that left.
    pub(super) fn drain(
        &mut self,
        state: &mut LiquidState,
        outlet: &Outlet,
        movement: Movement,
        moment: Moment,
    ) -> f64 {
        let Some(spout) = spout(state, outlet, movement, moment.gravity) else {
            return 0.0;
        };
        let rows = moment.rows(1);
        self.run(&[(spout, 1.0)], (moment, rows, movement.velocity), |_| {
            state.find_surface();
            let jet = state.jet(outlet, moment.gravity)?;
            let volume =
                f64::from(jet.rate * moment.dt / rows as f32).min(-state.room_up_to(jet.kept));
            Some(state.take(volume, state.share_under(outlet.position)))
        })
    }

    /// Runs from a source for a frame. Returns the volume that it made.
    pub(super) fn gush(&mut self, nozzle: &Nozzle, spout: Parcel, moment: Moment) -> f64 {
        let (rows, velocity) = (moment.rows(1), nozzle.last.map_or(Vec3::ZERO, |last| last.1));
        let each =
            Contents::new(&nozzle.blend, nozzle.rate() * f64::from(moment.dt) / f64::from(rows));
        self.run(&[(spout, 1.0)], (moment, rows, velocity), |_| Some(each.clone()))
    }
}
