//! Animated GIFs.

use color_quant::NeuQuant;
use image::RgbaImage;

use crate::error::{Outcome, failure};

/// The last index of the palette marks a pixel that is as it was in the frame before.
const UNCHANGED: u8 = 255;
/// Pixels that the palette is learnt from.
const SAMPLES: usize = 600_000;

/// One palette and a fixed dither serve every frame, so that what is still does not flicker.
pub fn gif(frames: &[RgbaImage], fps: f64) -> Outcome<Vec<u8>> {
    let (width, height) =
        frames.first().map_or((1, 1), |frame| (frame.width() as u16, frame.height() as u16));
    let step = (frames.len() * usize::from(width) * usize::from(height) / SAMPLES) | 1;
    let samples: Vec<u8> =
        frames.iter().flat_map(RgbaImage::pixels).step_by(step).flat_map(|pixel| pixel.0).collect();
    let palette = NeuQuant::new(1, UNCHANGED.into(), &samples);

    let encode = || {
        let mut encoder = gif::Encoder::new(
            Vec::new(),
            width,
            height,
            &[palette.color_map_rgb(), vec![0; 3]].concat(),
        )?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
        for (index, frame) in frames.iter().enumerate() {
            let pixels = frame.enumerate_pixels().zip(&mut shown).map(|((x, y, pixel), shown)| {
                let nudge = [-3, 1, -2, 2, 3, -1, 2, 0, -2, 2, -3, 1, 2, 0, 3, -1]
                    [(y % 4 * 4 + x % 4) as usize];
                let [red, green, blue, _] =
                    pixel.0.map(|channel| channel.saturating_add_signed(nudge));
                let color = palette.index_of(&[red, green, blue, u8::MAX]) as u8;
                if std::mem::replace(shown, color) == color { UNCHANGED } else { color }
            });
            let centiseconds = |frame: usize| (frame as f64 * 100.0 / fps).round();
            encoder.write_frame(&gif::Frame {
                delay: (centiseconds(index + 1) - centiseconds(index)) as u16,
                dispose: gif::DisposalMethod::Keep,
                ..gif::Frame::from_indexed_pixels(
                    width,
                    height,
                    pixels.collect::<Vec<u8>>(),
                    Some(UNCHANGED),
                )
            })?;
        }
        encoder.into_inner()
    };
    encode().map_err(|error| failure!("cannot encode a GIF: {error}"))
}
