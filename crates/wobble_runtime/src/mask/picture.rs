use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec2, Vec4};
use wobble_core::internal::mask::bilinear;

/// A texture that a mask reads. Clones share it, and are equal.
#[derive(Clone)]
pub struct Picture(Arc<Texels>);

struct Texels {
    /// Tells it from every other picture, so that shapes made with different ones are not shared.
    serial: u64,
    width: u32,
    height: u32,
    texel: Box<dyn Fn(u32, u32) -> Vec4 + Send + Sync>,
}

impl Picture {
    /// `texel` gives the four channels at a column and a row, from the top left, as linear data.
    pub fn new(
        width: u32,
        height: u32,
        texel: impl Fn(u32, u32) -> Vec4 + Send + Sync + 'static,
    ) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let serial = MADE.fetch_add(1, Ordering::Relaxed);
        Self(Arc::new(Texels { serial, width, height, texel: Box::new(texel) }))
    }

    pub(super) fn sample(&self, uv: Vec2, channel: usize) -> f32 {
        let Texels { width, height, texel, .. } = &*self.0;
        match width.min(height) {
            0 => 0.0,
            _ => bilinear(uv, *width, *height, |x, y| texel(x, y)[channel]),
        }
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        self.0.serial == other.0.serial
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Picture #{}", self.0.serial)
    }
}
