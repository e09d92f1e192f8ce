//! The moments that a bake samples, and what it has to leave out.

use bevy::prelude::*;
use bevy_wobble::Pouring;
use wobble_runtime::deform::Timing;

use crate::scene::{Object, Scene};

const MOST_FRAMES: f64 = 600.0;
/// Frames to a cycle, so that blending between them adds little error.
const FRAMES_PER_CYCLE: f64 = 72.0;

pub(super) fn moments(scene: &Scene) -> Vec<f64> {
    let periods = periods(scene);
    let length = loop_length(&periods, scene).unwrap_or(scene.duration);
    let has_memory = |object: &Object| {
        object.effects.liquid.is_some()
            || object.effects.deformers().any(|it| it.timing == Timing::Simulated)
    };
    if scene.object.iter().any(has_memory) {
        // Steps of another length would start pokes and sloshes at other moments than a render does.
        let step = (length * scene.fps / MOST_FRAMES).ceil().max(1.0) / scene.fps;
        let frames = (0..)
            .map(|frame: u32| f64::from(frame) * step)
            .take_while(|time| *time < length - 1e-4);
        return frames.chain([length]).collect();
    }
    let rate = periods.iter().map(|period| FRAMES_PER_CYCLE / period).fold(scene.fps, f64::max);
    let frames = (length * rate).round().min(MOST_FRAMES);
    (0..=frames as u32).map(|frame| length * f64::from(frame) / frames.max(1.0)).collect()
}

fn periods(scene: &Scene) -> Vec<f64> {
    let deformers = scene.object.iter().flat_map(|object| object.effects.deformers());
    let period =
        |timing: Timing| if let Timing::Periodic(seconds) = timing { Some(seconds) } else { None };
    deformers.filter_map(|deformer| period(deformer.timing)).map(f64::from).collect()
}

/// The length near the scene's in which every period fits a whole number of times. It is no
/// shorter than the scene, if anything else happens in that.
fn loop_length(periods: &[f64], scene: &Scene) -> Option<f64> {
    let longest = periods.iter().copied().reduce(f64::max)?;
    let fits = |length: &f64| {
        periods.iter().all(|period| (length / period - (length / period).round()).abs() < 1e-4)
    };
    let cycle = (1..=60).map(|count| longest * f64::from(count)).find(fits)?;
    let scripted = !scene.poke.is_empty()
        || scene.object.iter().any(|object| !object.key.is_empty() || object.animation.is_some());
    let cycles = scene.duration / cycle;
    Some(cycle * if scripted { (cycles - 1e-4).ceil() } else { cycles.round() }.max(1.0))
}

/// `world` has played the scene through.
pub(super) fn omissions(scene: &Scene, world: &World) -> Vec<&'static str> {
    let any = |has: fn(&Object) -> bool| scene.object.iter().any(has);
    let periods = periods(scene);
    let poured = world.resource::<Pouring>().spilled() > 0.0
        || any(|object| object.effects.liquid.is_some() && !object.key.is_empty());
    let deformers = scene.object.iter().flat_map(|object| object.effects.deformers());
    let mut notes: Vec<&str> = deformers.filter_map(|deformer| deformer.not_baked).collect();
    notes.sort_unstable();
    notes.dedup();
    let others = [
        (
            any(|object| object.effects.liquid.is_some()),
            "refraction, bubbles, foam, layers and labels on glass, which need Wobble's shaders",
        ),
        (poured, "streams of poured liquid"),
        (
            !periods.is_empty() && loop_length(&periods, scene).is_none(),
            "a loop, as the periods have no short common multiple; round them",
        ),
    ];
    notes.extend(others.into_iter().filter_map(|(applies, note)| applies.then_some(note)));
    notes
}
