//! Times a scene beside the same scene with no effects, frame about.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use serde_json::json;

use crate::capture::Capture;
use crate::error::Outcome;
use crate::output;
use crate::scene::{Attach, Object, Scene};
use crate::show::{Actor, Show};

const WARM_UP: u32 = 5;
const FRAMES: std::ops::RangeInclusive<usize> = 15..=240;
/// A slow scene stops at the fewest frames once it has taken this long.
const BUDGET: Duration = Duration::from_secs(15);

pub(super) fn run(scene: Scene, size: UVec2, json: bool) -> Outcome {
    let step = Duration::from_secs_f64(1.0 / scene.fps);
    let (mut live, mut still) = (Capture::new(size)?, Capture::new(size)?);
    live.open(scene)?;
    still.open(without_effects(live.headless.world().resource::<Show>().scene.clone()))?;
    let mut captures = [live, still];
    for capture in &mut captures {
        (0..WARM_UP).try_for_each(|_| capture.picture_after(step).map(drop))?;
    }
    let mut timings = [Vec::new(), Vec::new()];
    let start = Instant::now();
    while timings[0].len() < *(if start.elapsed() < BUDGET { FRAMES.end() } else { FRAMES.start() })
    {
        for (capture, timings) in captures.iter_mut().zip(&mut timings) {
            timings.push(capture.timed_frame(step)?);
        }
    }
    let frames = timings[0].len();
    let [(cpu, frame), (plain_cpu, plain_frame)] = timings.map(|timings| {
        (
            median(timings.iter().map(|timing| timing.0)),
            median(timings.iter().map(|timing| timing.1)),
        )
    });
    let world = captures[0].headless.world();
    let objects = world.query::<&Actor>().iter(world).count();
    let adapter = world.resource::<RenderAdapterInfo>();
    let (name, software) = (&adapter.name, adapter.device_type == wgpu::DeviceType::Cpu);
    output::print(|out| {
        if json {
            let report = json!({
                "adapter": name, "software": software, "size": size, "objects": objects, "frames": frames,
                "with_effects": { "frame_ms": frame, "cpu_ms": cpu },
                "without_effects": { "frame_ms": plain_frame, "cpu_ms": plain_cpu },
                "ratio": frame / plain_frame,
            });
            return writeln!(out, "{report}");
        }
        let kind = if software { ", a software rasteriser" } else { "" };
        writeln!(
            out,
            "Median of {frames} frames at {}x{}, on {name}{kind}. Objects: {objects}.",
            size.x, size.y
        )?;
        writeln!(out, "                     frame         CPU")?;
        writeln!(out, "with effects    {frame:7.2} ms  {cpu:7.2} ms")?;
        writeln!(out, "without         {plain_frame:7.2} ms  {plain_cpu:7.2} ms")?;
        writeln!(out, "ratio           {:7.2} x   {:7.2} x", frame / plain_frame, cpu / plain_cpu)
    })
}

fn without_effects(mut scene: Scene) -> Scene {
    let plain = |object: Object| Object { effects: default(), attach: Attach::Fixed, ..object };
    scene.object = scene.object.into_iter().map(plain).collect();
    scene.poke.clear();
    scene
}

/// In milliseconds.
fn median(times: impl Iterator<Item = Duration>) -> f64 {
    let mut times: Vec<Duration> = times.collect();
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}
