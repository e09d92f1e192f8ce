//! Between pictures and the bytes of their files.

use std::io::Cursor;

use image::{DynamicImage, ImageError, ImageReader, RgbaImage};

use crate::limits::LARGEST_PICTURE as LARGEST;

/// Reads a picture that is not too large.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage, String> {
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LARGEST), Some(LARGEST));
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    let picture = reader.map_err(ImageError::from).and_then(|mut reader| {
        // TGA is the one kind that does not start by saying what it is.
        reader.set_format(reader.format().unwrap_or(image::ImageFormat::Tga));
        reader.limits(limits);
        reader.decode()
    });
    picture.map_err(|error| {
        format!("{error}; save it as PNG or JPEG, at most {LARGEST} pixels a side")
    })
}

pub fn encode_png(picture: &RgbaImage) -> Result<Vec<u8>, String> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png).map_err(|error| error.to_string())?;
    Ok(bytes.into_inner())
}
