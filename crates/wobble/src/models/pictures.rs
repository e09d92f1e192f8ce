//! The textures and masks that a scene or a model names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use image::{DynamicImage, RgbaImage, imageops};

use super::patterns;
use crate::codec::decode;
use crate::error::{Outcome, failure};
use crate::inputs::Inputs;
use crate::paths::resolve;

pub struct Pictures {
    folder: PathBuf,
    /// By name, and whether it is a mask.
    loaded: HashMap<(String, bool), Handle<Image>>,
}

impl Pictures {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), loaded: HashMap::new() }
    }

    pub fn color(&mut self, world: &mut World, name: &str) -> Outcome<Handle<Image>> {
        self.load(world, name, false)
    }

    /// As linear data, with 16 bits kept.
    pub fn mask(&mut self, world: &mut World, name: &str) -> Outcome<Handle<Image>> {
        self.load(world, name, true)
    }

    fn load(&mut self, world: &mut World, name: &str, is_mask: bool) -> Outcome<Handle<Image>> {
        let key = (name.to_owned(), is_mask);
        if let Some(handle) = self.loaded.get(&key) {
            return Ok(handle.clone());
        }
        let picture = match name.strip_prefix("builtin:") {
            Some(pattern) => patterns::named(pattern)?.into(),
            None => read(&resolve(&self.folder, name), world.resource())?,
        };
        let image = match is_mask {
            true => Image::from_dynamic(
                picture.into_rgba16().into(),
                false,
                bevy::asset::RenderAssetUsages::MAIN_WORLD,
            ),
            false => with_mips(picture.into_rgba8(), ImageAddressMode::Repeat),
        };
        Ok(self
            .loaded
            .entry(key)
            .or_insert(world.resource_mut::<Assets<Image>>().add(image))
            .clone())
    }
}

fn read(path: &Path, inputs: &Inputs) -> Outcome<DynamicImage> {
    let bytes = inputs.read(path).map_err(|error| format!("{error}; check the path"));
    let picture = bytes.and_then(|bytes| decode(&bytes));
    picture.map_err(|cause| failure!("cannot read the picture {}: {cause}", path.display()))
}

/// An sRGB texture that does not shimmer at a distance.
pub fn with_mips(picture: RgbaImage, beyond_edge: ImageAddressMode) -> Image {
    let mut image = Image::from_dynamic(picture.into(), true, default());
    add_mips(&mut image);
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(beyond_edge);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

/// Leaves an image that is not 8-bit RGBA as it is.
pub(super) fn add_mips(image: &mut Image) {
    let bytes = image.data.clone().filter(|_| {
        image.texture_descriptor.format.remove_srgb_suffix() == TextureFormat::Rgba8Unorm
    });
    let Some(mut level) =
        bytes.and_then(|bytes| RgbaImage::from_raw(image.width(), image.height(), bytes))
    else {
        return;
    };
    while level.width() > 1 || level.height() > 1 {
        level =
            imageops::thumbnail(&level, (level.width() / 2).max(1), (level.height() / 2).max(1));
        image.data.get_or_insert_default().extend(level.as_raw());
        image.texture_descriptor.mip_level_count += 1;
    }
}
