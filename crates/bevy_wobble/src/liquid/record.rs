//! A liquid's record in the table, laid out as `plain/fluid.wgsl` and `liquid_record.wgsl` read it.

use std::f32::consts::TAU;

use bevy::prelude::*;
use wobble_core::internal::pour::{Contents, Substance};
use wobble_core::internal::slosh::Slosh;
use wobble_core::internal::smoothstep;

use super::{ComputedLiquid, Liquid, LiquidPreset};
use crate::motion::axis_lengths;

const HEADER: usize = 7;
pub(super) const LEN: usize = HEADER + 2 * Contents::MAX_LAYERS;

/// The length of the bubbles' pattern, in cells.
const BUBBLE_PATTERN: f32 = 32.0;
/// Seconds in which foam falls to 1/e.
const FOAM_LIFE: f32 = 5.0;

/// The small motions that are only for the eye.
pub(super) struct Froth {
    /// Lies in the surface and turns with the swirl.
    across: Vec3,
    /// In turns.
    wave_phase: f32,
    risen: f32,
    /// From 0 to 1.
    foam: f32,
    /// How readily it forms small waves: honey does not.
    runniness: f32,
}

impl Default for Froth {
    fn default() -> Self {
        Self { across: Vec3::X, wave_phase: 0.0, risen: 0.0, foam: 0.0, runniness: 1.0 }
    }
}

impl Froth {
    /// Bubbles and a glow's wisps never stop.
    pub fn is_calm(&self, layers: &[(Substance, f64)]) -> bool {
        self.foam < 2e-3
            && layers.iter().all(|(look, _)| look.fizz == 0.0 && look.glow == Vec3::ZERO)
    }

    pub fn step(&mut self, slosh: &Slosh, top: Substance, frequency: f32, damping: f32, dt: f32) {
        let normal = slosh.normal();
        let turned = self.across + normal.cross(self.across) * (slosh.swirl() * dt);
        self.across = (turned.reject_from_normalized(normal).try_normalize())
            .unwrap_or_else(|| normal.any_orthonormal_vector());
        self.runniness = 1.0 / (1.0 + 8.0 * damping * damping);
        let wrapped = |value: f32, period: f32| if value < period { value } else { value % period };
        self.wave_phase = wrapped(self.wave_phase + 0.22 * frequency * dt, 1.0);
        let rise = (0.9 + 0.8 * slosh.agitation()) * self.runniness.sqrt() * dt;
        self.risen = wrapped(self.risen + rise, BUBBLE_PATTERN);
        let whipped = 1.5 * slosh.agitation() * (top.foam - self.foam).max(0.0);
        self.foam = (self.foam + whipped * dt.min(0.5)) * FOAM_LIFE / (FOAM_LIFE + dt);
    }
}

/// The texels, and how many of them are in use.
pub(super) fn record(
    liquid: &Liquid,
    state: &ComputedLiquid,
    gravity: f32,
) -> ([Vec4; LEN], usize) {
    let (vessel, linear, slosh, froth) =
        (state.vessel(), state.linear(), &state.slosh, &state.froth);
    let (fill, top) = (state.fill(), state.contents.top());
    let extent = vessel.bounds().extent() * axis_lengths(&state.pose);
    let width = extent
        .min_element()
        .midpoint(extent.element_sum() - extent.min_element() - extent.max_element());
    let radius = (state.modes.spread[0] + state.modes.spread[1]).max(0.05 * width);

    // A closed vessel that is full has no surface, and one that is nearly empty has no room for waves.
    let brimming = fill >= 1.0 && !state.open;
    let room = smoothstep(0.0, 0.06, fill)
        * smoothstep(1.0, 0.97, fill)
        * f32::from(liquid.preset != LiquidPreset::Classic);
    let waves =
        radius * (0.075 * slosh.agitation() + 0.05 * slosh.swing()) * froth.runniness * room;
    let dip =
        ((slosh.swirl() * radius).powi(2) / (2.0 * gravity)).min(radius * fill.min(0.6)) * room;
    // The shader passes over a surface that is exactly flat.
    let [waves, dip] = [waves, dip].map(|height| if height < 1e-4 * radius { 0.0 } else { height });
    // Just under the lid that closes an open cavity, so that the two do not fight.
    let offset = match fill {
        _ if brimming => state.surface.offset + 0.1 * width,
        0.99.. => state.surface.offset - 0.003 * extent.max_element(),
        _ => state.surface.offset,
    };
    let bubbles = 0.45 * top.fizz + 0.6 * smoothstep(0.1, 0.9, slosh.agitation()) * froth.runniness;
    let head = (0.3 * top.fizz * top.foam + 0.45 * froth.foam) * width * smoothstep(0.0, 0.3, fill);
    let layers = if fill > 0.0 { state.contents.layers() } else { &[] };

    let mut record = [Vec4::ZERO; LEN];
    record[..HEADER].copy_from_slice(&[
        slosh.normal().extend(offset),
        froth.across.extend(waves),
        (linear * state.middle).extend(radius),
        Vec4::new(froth.wave_phase * TAU, froth.risen, dip, width),
        Vec4::new(
            bubbles,
            if brimming { 0.0 } else { head },
            layers.len() as f32,
            linear.determinant().signum(),
        ),
        top.top_color.extend(liquid.preset.index_of_refraction()),
        slosh.up().extend((3.4 * state.modes.spread[0]).max(0.6 * width).min(extent.length())),
    ]);
    let mut below = 0.0;
    for (index, &(substance, amount)) in layers.iter().enumerate() {
        below += amount as f32;
        let boundary = if index + 1 < layers.len() {
            vessel.level(state.surface.normal, below).offset
        } else {
            offset
        };
        record[HEADER + 2 * index] = substance.color.extend(substance.opacity);
        record[HEADER + 2 * index + 1] = substance.glow.extend(boundary);
    }
    (record, HEADER + 2 * layers.len())
}
