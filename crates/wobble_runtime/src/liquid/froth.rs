//! The small motions of a liquid that are only for the eye.

use glam::Vec3;
use wobble_core::internal::pour::Substance;
use wobble_core::internal::slosh::Slosh;

/// The length of the bubbles' pattern, in cells.
const BUBBLE_PATTERN: f32 = 32.0;
/// Seconds in which foam falls to 1/e.
const FOAM_LIFE: f32 = 5.0;

pub(super) struct Froth {
    /// Lies in the surface and turns with the swirl.
    pub across: Vec3,
    /// In turns.
    pub wave_phase: f32,
    /// How far bubbles have risen, in cells of their pattern.
    pub risen: f32,
    /// From 0 to 1.
    pub foam: f32,
    /// How readily it forms small waves: honey does not.
    pub runniness: f32,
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

    #[inline]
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
