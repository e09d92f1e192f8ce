//! One file for each command.

mod bench;
mod demo;
mod inspect;
mod render;
mod trace;

use indicatif::{ProgressBar, ProgressStyle};

use crate::bake::{self, Limits};
use crate::cli::Command;
use crate::error::{Outcome, failure};
use crate::scene::{GALLERY, SCHEMA, Scene, Source};
use crate::{output, studio};

pub fn run(command: Option<Command>) -> Outcome {
    match command {
        None if studio::has_display() => studio::open(Source::Gallery(&GALLERY[0])),
        None => demo::run(),
        Some(Command::View(input)) => studio::open(input.source()?),
        Some(Command::Render { input, output, time, size }) => {
            render::run(input.scene()?, &output, time, size)
        }
        Some(Command::Trace(input)) => trace::run(input.scene()?),
        Some(Command::Inspect { model, part, axes, json }) => {
            inspect::run(Scene::of_model(&model, part, axes.up, axes.units), json)
        }
        Some(Command::Bench { input, size, totals, json }) => {
            bench::run(input.scene()?, size, totals, json)
        }
        Some(Command::Bake { input, output, time, error, targets, godot }) => {
            let (scene, time) = (input.scene()?, time.map(checked_time).transpose()?);
            let limits = Limits { unit_normals: godot, ..Limits::new(error / 100.0, targets)? };
            let report = bake::to_file(scene, &output, time, limits)?;
            output::print(|out| writeln!(out, "{report}"))
        }
        Some(Command::Schema) => output::print(|out| writeln!(out, "{:#}", *SCHEMA)),
    }
}

fn checked_time(seconds: f64) -> Outcome<f64> {
    const LATEST: f64 = 86_400.0;
    Some(seconds)
        .filter(|seconds| (0.0..=LATEST).contains(seconds))
        .ok_or_else(|| failure!("--time is {seconds}, and must be from 0 to {LATEST} seconds"))
}

fn progress(frames: u32) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} frames, {eta} left");
    ProgressBar::new(frames.into())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
