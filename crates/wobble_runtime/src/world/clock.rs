//! The world's time, and whose turn it is among the props that doze, as they are out of sight or very small in it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// A prop that dozes is stepped at least once in this many frames, which is a power of two.
const LONGEST_DOZE: usize = 16;
/// Up to twice this many are still stepped in every frame.
const DOZERS_A_FRAME: usize = 64;
/// In pixels: how far a prop in sight may jump between its turns, if it moves by its own size in a second.
const LONGEST_JUMP: f32 = 0.4;

/// Some whole frames, in seconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Lapse {
    pub seconds: f64,
    /// How far the fixed clock ran in them.
    pub fixed: f32,
}

#[derive(Default)]
pub(super) struct Clock {
    /// Counts the steps, and wraps.
    pub frame: u32,
    pub dt: f32,
    /// This frame, this frame and the one before, and so on.
    lapses: [Lapse; LONGEST_DOZE],
    fixed_since: Duration,
    /// How many props could doze in this frame, and how many frames apart their turns are.
    dozers: AtomicUsize,
    stride: usize,
}

/// A time that is negative or not finite is none.
fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

impl Clock {
    pub fn advance_fixed(&mut self, seconds: f64) {
        self.fixed_since = self.fixed_since.saturating_add(duration(seconds));
    }

    /// With no camera, nothing is seen, and the game may be reading every prop.
    pub fn begin_frame(&mut self, seconds: f64, has_camera: bool) {
        let (length, fixed) = (duration(seconds), std::mem::take(&mut self.fixed_since));
        (self.frame, self.dt) = (self.frame.wrapping_add(1), length.as_secs_f32());
        self.lapses.rotate_right(1);
        self.lapses[0] = Lapse::default();
        for lapse in &mut self.lapses {
            lapse.seconds += length.as_secs_f64();
            lapse.fixed += fixed.as_secs_f32();
        }
        let dozers = std::mem::take(self.dozers.get_mut()) * usize::from(has_camera);
        self.stride = 1 << (dozers / DOZERS_A_FRAME).clamp(1, LONGEST_DOZE).ilog2();
    }

    /// This frame, and the so many before it that a prop has `missed`.
    #[inline]
    pub fn lapse(&self, missed: u8) -> Lapse {
        self.lapses[usize::from(missed)]
    }

    /// How many frames apart the turns can be of a prop that is this many pixels long.
    #[inline]
    pub fn stride_at(&self, pixels: f32) -> u8 {
        let frames = (LONGEST_JUMP / (pixels * self.dt)) as u8;
        1 << frames.clamp(1, LONGEST_DOZE as u8 / 2).ilog2()
    }

    /// Each `row` has its own. A prop that is in sight has a `stride` of its own.
    #[inline]
    pub fn is_turn_of(&self, row: u8, missed: u8, stride: Option<u8>) -> bool {
        let stride = stride.map_or(LONGEST_DOZE, usize::from).min(self.stride);
        usize::from(missed) + 1 >= stride
            || usize::from(row).wrapping_add(self.frame as usize) & (stride - 1) == 0
    }

    pub fn count_dozers(&self, more: usize) {
        self.dozers.fetch_add(more, Ordering::Relaxed);
    }
}
