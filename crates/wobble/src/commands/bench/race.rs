//! Times two scenes frame about, so that a busy machine slows both alike.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::capture::Capture;
use crate::error::Outcome;

const WARM_UP: u32 = 5;
const FEWEST_FRAMES: usize = 15;

/// Medians.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Timing {
    pub frame_ms: f64,
    pub cpu_ms: f64,
}

/// A slow scene stops at the fewest frames once it has taken this long.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub frames: usize,
    pub time: Duration,
}

/// Both scenes have just been opened. Also gives how many frames of each were timed.
pub(super) fn race(
    captures: &mut [Capture; 2],
    step: Duration,
    budget: Budget,
) -> Outcome<([Timing; 2], usize)> {
    for capture in captures.iter_mut() {
        (0..WARM_UP).try_for_each(|_| capture.picture_after(step).map(drop))?;
    }
    let (mut timings, start) = ([Vec::new(), Vec::new()], Instant::now());
    while timings[0].len()
        < if start.elapsed() < budget.time { budget.frames } else { FEWEST_FRAMES }
    {
        for (capture, timings) in captures.iter_mut().zip(&mut timings) {
            timings.push(capture.timed_frame(step)?);
        }
    }
    let frames = timings[0].len();
    let medians = timings.map(|timings| Timing {
        cpu_ms: median(timings.iter().map(|timing| timing.0)),
        frame_ms: median(timings.iter().map(|timing| timing.1)),
    });
    Ok((medians, frames))
}

/// In milliseconds.
fn median(times: impl Iterator<Item = Duration>) -> f64 {
    let mut times: Vec<Duration> = times.collect();
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}
