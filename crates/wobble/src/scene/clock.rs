use std::time::Duration;

/// Steps by a scene's own frames, so that a still, an animation and a scrub all agree.
#[derive(Clone, Copy)]
pub struct Clock {
    time: Duration,
    fps: f64,
}

impl Clock {
    pub fn new(fps: f64) -> Self {
        Self { time: Duration::ZERO, fps }
    }

    pub fn seconds(self) -> f64 {
        self.time.as_secs_f64()
    }

    /// Takes the next frame's time off the way to `seconds`.
    pub fn next_step(&mut self, seconds: f64) -> Option<Duration> {
        let next_frame = ((self.seconds() * self.fps + 1e-3).floor() + 1.0) / self.fps;
        let next = Duration::from_secs_f64(next_frame.min(seconds));
        let step = next.checked_sub(self.time).filter(|step| *step > Duration::from_nanos(100))?;
        self.time = next;
        Some(step)
    }
}
