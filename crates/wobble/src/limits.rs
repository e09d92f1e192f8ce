//! How large a model and its pictures may be.

use std::io::Cursor;

use image::{DynamicImage, ImageError, ImageReader};

/// The side that every desktop GPU can hold.
const LARGEST: u32 = 8192;

/// In one model, with all of its instances.
pub const MOST_TRIANGLES: usize = 5_000_000;

pub fn too_many_triangles() -> String {
    format!(
        "it is past the limit of {MOST_TRIANGLES} triangles; decimate it, or export a part of it"
    )
}

/// Reads a PNG or a JPEG that is not too large.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage, String> {
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LARGEST), Some(LARGEST));
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    let picture = reader.map_err(ImageError::from).and_then(|mut reader| {
        reader.limits(limits);
        reader.decode()
    });
    picture.map_err(|error| {
        format!("{error}; save it as PNG or JPEG, at most {LARGEST} pixels a side")
    })
}
