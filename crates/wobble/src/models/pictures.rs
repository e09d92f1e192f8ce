//! The textures and masks that a scene or a model names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use image::{DynamicImage, RgbaImage, imageops};

use super::{patterns, resolve};
use crate::error::{Outcome, failure};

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
            None => decode(&resolve(&self.folder, name))?,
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

fn decode(path: &Path) -> Outcome<DynamicImage> {
    let bytes = std::fs::read(path).map_err(|error| {
        failure!("cannot read the picture {}: {error}; check the path", path.display())
    })?;
    image::load_from_memory(&bytes).map_err(|error| {
        failure!("cannot read the picture {}: {error}; save it as PNG or JPEG", path.display())
    })
}

/// An sRGB texture that does not shimmer at a distance.
pub fn with_mips(mut level: RgbaImage, beyond_edge: ImageAddressMode) -> Image {
    let mut image = Image::from_dynamic(level.clone().into(), true, default());
    while level.width() > 1 || level.height() > 1 {
        level =
            imageops::thumbnail(&level, (level.width() / 2).max(1), (level.height() / 2).max(1));
        image.data.get_or_insert_default().extend(level.as_raw());
        image.texture_descriptor.mip_level_count += 1;
    }
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(beyond_edge);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

/// Whether no material is waiting for a texture. One that failed to load is dropped with a warning,
/// as Bevy would never draw a material that lacks it.
pub(super) fn textures_are_settled(world: &mut World) -> bool {
    let server = world.resource::<AssetServer>().clone();
    let mut settled = true;
    for (_, material) in world.resource_mut::<Assets<StandardMaterial>>().iter_mut() {
        for slot in [
            &mut material.base_color_texture,
            &mut material.emissive_texture,
            &mut material.metallic_roughness_texture,
            &mut material.normal_map_texture,
            &mut material.occlusion_texture,
        ] {
            settled &= slot.as_ref().is_none_or(|texture| !server.load_state(texture).is_loading());
            if let Some(lost) = slot.take_if(|texture| server.load_state(&*texture).is_failed()) {
                warn!(
                    "the texture {} is missing or unreadable, so it is left out",
                    lost.path().map(ToString::to_string).unwrap_or_default()
                );
            }
        }
    }
    settled
}
