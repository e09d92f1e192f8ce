//! The gallery for a machine with no display: the six classic effects, side by side in one GIF.

use std::path::Path;

use bevy::prelude::*;
use image::{RgbaImage, imageops};

use super::progress;
use crate::capture::Capture;
use crate::error::Outcome;
use crate::output::{self, PendingFile, animation};
use crate::scene::GALLERY;

const FILE: &str = "wobble-gallery.gif";
const SCENES: [&str; 6] = ["potion", "globe", "wave", "flag", "pulse", "jelly"];
const COLUMNS: u32 = 3;
// Sized for two minutes on two cores with no GPU.
const TILE: UVec2 = UVec2::new(180, 144);
const FRAMES: u32 = 15;
const FPS: f64 = 10.0;

pub(super) fn run() -> Outcome {
    eprintln!("There is no display, so the gallery is drawn to a file.");
    let (file, count) = (PendingFile::new(Path::new(FILE))?, SCENES.len() as u32);
    let mut capture = Capture::new(TILE)?;
    let mut sheets =
        vec![RgbaImage::new(TILE.x * COLUMNS, TILE.y * count.div_ceil(COLUMNS)); FRAMES as usize];
    let bar = progress(count * FRAMES);
    for (index, entry) in (0..).zip(GALLERY.iter().filter(|entry| SCENES.contains(&entry.name))) {
        capture.open(entry.scene()?)?;
        let corner = TILE * UVec2::new(index % COLUMNS, index / COLUMNS);
        for (frame, sheet) in (0..).zip(&mut sheets) {
            imageops::replace(
                sheet,
                &capture.picture_at(f64::from(frame) / FPS)?,
                corner.x.into(),
                corner.y.into(),
            );
            bar.inc(1);
        }
    }
    bar.finish_and_clear();
    file.finish(&animation::gif(&sheets, FPS)?)?;
    output::print(|out| writeln!(out, "The gallery is in {}", std::path::absolute(FILE)?.display()))
}
