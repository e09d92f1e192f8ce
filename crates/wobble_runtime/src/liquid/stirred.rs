//! The waves of one disturbed liquid, and its shape while it is thrown about.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use wobble_core::internal::motion::Movement;
use wobble_core::internal::slosh::Swing;
use wobble_core::internal::thrown::Thrown;
use wobble_core::internal::waves::{ModeLibrary, Waves};

use super::LiquidState;
use super::top::Top;
use crate::table::{Slot, Table};

/// Liquid that has lifted by this share of its surface's width no longer has a top.
const BREAKING_LIFT: f32 = 0.02;
/// Nor has one that is at its widest swing, and is pushed this many times as hard as by gravity.
const BREAKING_PUSH: f32 = 1.65;
/// Waves that are less steep than this are neither drawn nor reported.
const FAINT: f32 = 1e-4;

#[derive(Default)]
pub(super) struct Stirred {
    /// What the plane did in the last step.
    pub swing: Swing,
    pub waves: Waves,
    pub thrown: Option<Thrown>,
    /// As of the last step.
    pub top: Option<Arc<Top>>,
    /// Where that is in the table, once it has been drawn.
    pub slot: Option<Slot>,
}

/// What the world can spare for one liquid in a step.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub waves: bool,
    pub thrown: bool,
    /// Whether it would ask for waves, if it had none.
    pub is_disturbed: bool,
}

impl LiquidState {
    /// Whether it has waves, and so has to be in every step's list of disturbances.
    pub fn is_stirred(&self) -> bool {
        self.stirred.is_some()
    }

    pub(super) fn is_thrown(&self) -> bool {
        self.stirred.as_ref().is_some_and(|stirred| stirred.thrown.is_some())
    }

    /// From 0 for a top, to 1 while it is thrown about hard.
    pub(super) fn churn(&self) -> f32 {
        self.stirred.as_ref().and_then(|stirred| stirred.thrown.as_ref()).map_or(0.0, Thrown::churn)
    }

    /// Whether it is shaken too hard to keep a top.
    pub(super) fn is_breaking(&self, swing: &Swing, gravity: Vec3) -> bool {
        let is_wrenched = self.slosh.swing() > 0.99
            && swing.push.length_squared()
                > BREAKING_PUSH.powi(2) * gravity.length_squared().max(1.0);
        (is_wrenched || self.toss.lift() > BREAKING_LIFT * 4.0 * self.modes.spread[1])
            && (0.005..0.98).contains(&self.level())
    }

    /// How much it would lose by being a plane: about the slope of its waves, and far more if it is breaking.
    #[inline]
    pub fn disturbance(&self, swing: &Swing, gravity: Vec3) -> f32 {
        let (slosh, radius) = (&self.slosh, 2.0 * self.modes.spread[0]);
        let hollow = slosh.swirl().powi(2) * radius / slosh.weight().max(1.0);
        let own = self.stirred.as_ref().map_or(0.0, |it| it.waves.steepness());
        let breaking =
            if self.is_thrown() || self.is_breaking(swing, gravity) { 10.0 } else { 0.0 };
        let all = slosh.swing() + hollow.min(1.0) + 0.3 * slosh.agitation() + own + breaking;
        if self.fill() > 0.0 && all.is_finite() { all } else { 0.0 }
    }

    /// Presses a dent into the top at a point of the world, if it has waves.
    pub fn strike(&mut self, point: Vec3, radius: f32, depth: f32) {
        let (pose, widest): (Affine3A, f32) = (self.pose(), 2.0 * self.modes.spread[1]);
        let (local, radius) =
            (self.surface.project(super::to_local(&pose, point)), radius.min(widest));
        if let Some(stirred) =
            self.stirred.as_mut().filter(|_| (local + radius + depth).is_finite())
        {
            stirred.waves.strike(
                self.pose.matrix3,
                local,
                radius,
                depth.min(radius).min(self.modes.depth),
            );
        }
    }

    /// The same for a single blow, which cannot wait for the next step to be given waves.
    pub fn splash(&mut self, point: Vec3, radius: f32, depth: f32) {
        self.stirred.get_or_insert_default();
        self.slosh.stir(0.1);
        self.strike(point, radius, depth);
    }

    /// Makes it a plane again.
    pub(super) fn calm_down(&mut self, table: &mut Table) {
        self.stirred
            .take()
            .and_then(|stirred| stirred.slot)
            .into_iter()
            .for_each(|slot| table.release(slot));
    }

    /// Follows the step in which the plane made `swing`.
    pub(super) fn stir(
        &mut self,
        (swing, movement): (&Swing, Movement),
        allowance: Allowance,
        (library, table): (&mut ModeLibrary, &mut Table),
        gravity: Vec3,
        dt: f32,
    ) {
        let mut stirred = self.stirred.take().unwrap_or_default();
        stirred.swing = *swing;
        let Stirred { waves, thrown, .. } = &mut *stirred;
        let (basin, is_breaking) = (self.basin(gravity), self.is_breaking(swing, gravity));
        let mut churn = 0.0;
        if dt > 0.0 {
            match allowance.waves {
                true => churn = waves.step(&basin, swing, library, dt),
                false => waves.fade(dt),
            }
            if is_breaking && allowance.thrown && thrown.is_none() {
                *thrown = Thrown::new(&basin);
            }
            thrown
                .iter_mut()
                .for_each(|thrown| thrown.step(&basin, swing, movement, is_breaking, dt));
            thrown.take_if(|thrown| thrown.is_over() || basin.fill < 0.003);
            churn += if is_breaking { 8.0 * dt } else { 0.0 };
        }
        let is_shown = waves.steepness() > FAINT || !waves.impacts().is_empty() || thrown.is_some();
        let relief = waves.relief(&basin).filter(|_| is_shown);
        let field = thrown.as_ref().and_then(|thrown| {
            thrown.field(&basin, relief.as_ref().map(|relief| relief.field(basin.vessel)))
        });
        let is_over = thrown.is_none()
            && match allowance.waves {
                true => basin.fill <= 0.0 || (waves.is_flat() && !allowance.is_disturbed),
                false => waves.steepness() < 0.01,
            };
        stirred.top =
            (relief.is_some() || field.is_some()).then(|| Arc::new(Top { relief, thrown: field }));
        self.stirred = Some(stirred);
        self.slosh.stir(churn);
        if is_over && dt > 0.0 {
            self.calm_down(table);
        }
    }
}
