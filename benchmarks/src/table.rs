//! The printed table, and the medians that go in it.

use std::time::Duration;

pub enum Target {
    /// Wobble's figure over the other's.
    AtMost(f64),
    /// The other's figure over Wobble's.
    Faster(f64),
    /// Wobble's figure over the other's, for information.
    None,
}

pub fn header() {
    println!("| Work | Wobble | Beside | Ratio | Target |\n|---|---|---|---|---|");
}

pub fn times(work: &str, own: Duration, beside: &str, other: Duration, target: Target) {
    row(
        work,
        &text(own),
        &format!("{beside}: {}", text(other)),
        own.as_secs_f64() / other.as_secs_f64(),
        target,
    );
}

/// Each is Wobble's time, the other's, and the target.
pub fn frame_and_cpu(
    work: &str,
    beside: &str,
    frame: (Duration, Duration, Target),
    cpu: (Duration, Duration, Target),
) {
    for (part, (own, other, target)) in [("frame", frame), ("CPU", cpu)] {
        times(&format!("{work}: {part}"), own, beside, other, target);
    }
}

pub fn row(work: &str, own: &str, beside: &str, ratio: f64, target: Target) {
    let verdict = |met: bool| if met { "met" } else { "**missed**" };
    let (ratio, target) = match target {
        Target::AtMost(most) => {
            (format!("{ratio:.2}×"), format!("{most}× at most: {}", verdict(ratio <= most)))
        }
        Target::None => (format!("{ratio:.2}×"), String::new()),
        Target::Faster(least) => (
            format!("{:.1}× faster", 1.0 / ratio),
            format!("{least}× faster: {}", verdict(1.0 / ratio >= least)),
        ),
    };
    println!("| {work} | {own} | {beside} | {ratio} | {target} |");
}

pub fn figure(work: &str, own: &str, aim: &str, met: bool) {
    println!("| {work} | {own} | | | {aim}: {} |", if met { "met" } else { "**missed**" });
}

pub fn median(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times: Vec<Duration> = times.into_iter().collect();
    times.sort();
    times[times.len() / 2]
}

pub fn text(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1e-6 => format!("{:.0} ns", seconds * 1e9),
        seconds if seconds < 1e-3 => format!("{:.0} µs", seconds * 1e6),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}
