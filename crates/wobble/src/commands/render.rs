use std::path::{Path, PathBuf};

use bevy::prelude::*;
use image::RgbaImage;
use indicatif::ProgressIterator;

use super::{checked_time, progress};
use crate::capture::Capture;
use crate::error::{Outcome, failure};
use crate::limits::check_steps;
use crate::output::{PendingFile, PendingFrames, animation, png};
use crate::scene::Scene;

/// Far enough in for every effect to show.
const USUAL_TIME: f64 = 0.7;
/// A GIF of a faster scene leaves frames out, as players slow short delays down.
const FASTEST_GIF: f64 = 34.0;
/// A GIF's frames are held in memory, at four bytes a pixel.
const MOST_GIF_PIXELS: u64 = 1_000_000_000;
const MOST_FRAMES: u32 = 100_000;

pub(super) fn run(scene: Scene, output: &Path, time: Option<f64>, size: UVec2) -> Outcome {
    let is_folder = output.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (is_folder, extension.as_str(), time) {
        (false, "png", _) => {
            let time = checked_time(time.unwrap_or(USUAL_TIME.min(scene.duration)))?;
            check_steps(time, scene.fps, "lower --time or `fps`")?;
            let file = PendingFile::new(output)?;
            file.finish(&png(open(scene, size, &[output.to_owned()])?.picture_at(time)?, None)?)
        }
        (true, _, Some(_)) | (_, "gif", Some(_)) => {
            Err(failure!("--time picks one moment, so it needs an output that ends in .png"))
        }
        (true, ..) => {
            if scene.frames() > MOST_FRAMES {
                return Err(failure!(
                    "{} frames are more than the {MOST_FRAMES} allowed; lower `duration` or `fps`",
                    scene.frames()
                ));
            }
            let mut frames = PendingFrames::new(output, scene.frames())?;
            let paths = [frames.paths.clone(), frames.stale.clone()].concat();
            film(scene, size, 1, &paths, |picture| frames.push(picture))?;
            frames.finish()
        }
        (_, "gif", _) => {
            let stride = (scene.fps / FASTEST_GIF).ceil() as u32;
            if (u64::from(scene.frames().div_ceil(stride)) * u64::from(size.x))
                .saturating_mul(size.y.into())
                > MOST_GIF_PIXELS
            {
                return Err(failure!(
                    "a GIF can have {MOST_GIF_PIXELS} pixels in all; lower --size or `duration`, or render to a folder"
                ));
            }
            check_steps(scene.duration, scene.fps, "lower `duration` or `fps`")?;
            let (file, fps) = (PendingFile::new(output)?, scene.fps / f64::from(stride));
            let mut frames = Vec::new();
            film(scene, size, stride, &[output.to_owned()], |picture| {
                frames.push(picture);
                Ok(())
            })?;
            file.finish(&animation::gif(&frames, fps)?)
        }
        _ => Err(failure!(
            "cannot tell what {} should be; end it in .png, .gif, or / for numbered PNGs",
            output.display()
        )),
    }
}

fn open(scene: Scene, size: UVec2, outputs: &[PathBuf]) -> Outcome<Capture> {
    let mut capture = Capture::new(size)?;
    capture.open(scene)?;
    capture.headless.inputs().refuse_to_replace(outputs)?;
    Ok(capture)
}

/// Draws every `stride`th frame.
fn film(
    scene: Scene,
    size: UVec2,
    stride: u32,
    outputs: &[PathBuf],
    mut keep: impl FnMut(RgbaImage) -> Outcome,
) -> Outcome {
    let (count, fps) = (scene.frames().div_ceil(stride), scene.fps);
    let mut capture = open(scene, size, outputs)?;
    (0..count)
        .progress_with(progress(count))
        .try_for_each(|frame| keep(capture.picture_at(f64::from(frame * stride) / fps)?))
}
