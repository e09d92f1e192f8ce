//! Times a scene beside the same scene with no effects, and beside cheaper forms of it.

mod census;
mod race;
mod trials;

use std::io::Write;
use std::time::Duration;

use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use serde::Serialize;

use crate::capture::Capture;
use crate::error::Outcome;
use crate::output;
use crate::scene::Scene;
use crate::show::Show;
use census::Group;
use race::{Budget, Timing, race};

const TOTALS: Budget = Budget { frames: 240, time: Duration::from_secs(15) };
const EACH_TRIAL: Budget = Budget { frames: 60, time: Duration::from_secs(3) };
/// A saving that is less than this share of the frame may be noise.
const LEAST_SAVING: f64 = 0.05;

#[derive(Serialize)]
struct Report {
    adapter: String,
    software: bool,
    size: UVec2,
    objects: usize,
    frames: usize,
    with_effects: Timing,
    without_effects: Timing,
    ratio: f64,
    /// The largest share of a picture that the effects change.
    changed: f64,
    groups: Vec<Group>,
    /// The greatest first.
    savings: Vec<Saving>,
}

#[derive(Serialize)]
struct Saving {
    change: String,
    /// Of the frame, and of the CPU's time.
    frame: f64,
    cpu: f64,
}

pub(super) fn run(scene: Scene, size: UVec2, totals_only: bool, json: bool) -> Outcome {
    let step = Duration::from_secs_f64(1.0 / scene.fps);
    let mut captures = [Capture::new(size)?, Capture::new(size)?];
    captures[0].open(scene)?;
    // Opening it settles what was left to be worked out, such as its camera.
    let scene = captures[0].headless.world().resource::<Show>().scene.clone();
    captures[1].open(trials::without_effects(&scene, |_| true))?;
    let ([with_effects, without_effects], frames) = race(&mut captures, step, TOTALS)?;
    // A pulse may be between beats at any one moment.
    let mut changed = 0.0f64;
    for step in [step].into_iter().chain([Duration::from_millis(250); 3]) {
        let pictures = [captures[0].picture_after(step)?, captures[1].picture_after(step)?];
        changed = changed.max(census::changed(&pictures));
    }

    // An effect widens its prop's bounds, so sizes are those of the plain scene.
    let [live, plain] = captures.each_mut().map(|capture| census::groups(capture.headless.world()));
    let groups = Vec::from_iter(
        live.into_iter().zip(plain).map(|(live, plain)| Group { pixels: plain.pixels, ..live }),
    );
    let areas = Vec::from_iter(groups.iter().map(Group::area));
    let mut savings = Vec::new();
    for trial in trials::of(&scene, &areas).into_iter().filter(|_| !totals_only) {
        captures[0].open(scene.clone())?;
        captures[1].open(trial.scene)?;
        (trial.then)(captures[1].headless.world());
        let ([before, after], _) = race(&mut captures, step, EACH_TRIAL)?;
        savings.push(Saving {
            change: trial.change,
            frame: 1.0 - after.frame_ms / before.frame_ms,
            cpu: 1.0 - after.cpu_ms / before.cpu_ms,
        });
    }
    savings.sort_by(|a, b| b.frame.total_cmp(&a.frame));

    let adapter = captures[0].headless.world().resource::<RenderAdapterInfo>();
    let report = Report {
        adapter: adapter.name.clone(),
        software: adapter.device_type == wgpu::DeviceType::Cpu,
        size,
        objects: groups.iter().map(|group| group.copies).sum(),
        frames,
        with_effects,
        without_effects,
        ratio: with_effects.frame_ms / without_effects.frame_ms,
        changed,
        groups,
        savings,
    };
    output::print(|out| match json {
        true => writeln!(out, "{}", serde_json::json!(report)),
        false => describe(&report, out),
    })
}

fn describe(report: &Report, out: &mut dyn Write) -> std::io::Result<()> {
    let Report { adapter, size, objects, frames, with_effects, without_effects, ratio, .. } =
        report;
    let kind = if report.software { ", a software rasteriser" } else { "" };
    writeln!(
        out,
        "Median of {frames} frames at {}x{}, on {adapter}{kind}. Objects: {objects}.",
        size.x, size.y
    )?;
    writeln!(out, "                     frame         CPU")?;
    for (side, Timing { frame_ms, cpu_ms }) in
        [("with effects", with_effects), ("without", without_effects)]
    {
        writeln!(out, "{side:16}{frame_ms:7.2} ms  {cpu_ms:7.2} ms")?;
    }
    let cpu_ratio = with_effects.cpu_ms / without_effects.cpu_ms;
    writeln!(out, "ratio           {ratio:7.2} x   {cpu_ratio:7.2} x")?;
    writeln!(out, "The effects change {:.1}% of the picture.", 100.0 * report.changed)?;

    let mut groups = Vec::from_iter(&report.groups);
    groups.sort_by(|a, b| b.area().total_cmp(&a.area()));
    writeln!(out, "\nin sight    pixels  triangles")?;
    for Group { name, in_sight, pixels, triangles, .. } in groups.into_iter().take(10) {
        writeln!(out, "{in_sight:8}  {pixels:8.0}  {triangles:9}  {}", name.escape_debug())?;
    }

    if report.savings.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nWhat a change would save, of the frame and of the CPU's time:")?;
    let percent = |share: f64| match share < LEAST_SAVING {
        true => "-".to_owned(),
        false => format!("{:.0}%", 100.0 * share),
    };
    for Saving { change, frame, cpu } in &report.savings {
        writeln!(out, "{:>8}  {:>8}  {change}", percent(*frame), percent(*cpu))?;
    }
    Ok(())
}
