//! A mask's image handle, which is the one setting that belongs to an engine.

use bevy::prelude::{Handle, Image};

use super::{Channel, Mask, Picture};

impl Mask {
    /// A channel of a picture, read through the model's UVs as linear data and clamped at its edges.
    pub fn texture(image: Handle<Image>, channel: Channel) -> Self {
        Self { image: Some(image), channel, ..Self::default() }
    }

    /// Gives each texture that a file named its picture, as `load` finds it. Any that is left is
    /// loaded as an asset path.
    pub fn load_textures<E>(
        &mut self,
        load: &mut impl FnMut(&str) -> Result<Handle<Image>, E>,
    ) -> Result<(), E> {
        self.try_for_each(&mut |mask| {
            if let (Some(path), None, None) = (&mask.texture, &mask.image, &mask.picture) {
                mask.image = Some(load(path)?);
            }
            Ok(())
        })
    }

    #[doc(hidden)]
    pub fn images(&self) -> impl Iterator<Item = &Handle<Image>> {
        self.family().into_iter().filter_map(|mask| mask.image.as_ref())
    }

    /// Gives each image its texels, as `read` finds them.
    #[doc(hidden)]
    pub fn read_images<E>(
        &mut self,
        read: &mut impl FnMut(&Handle<Image>) -> Result<Picture, E>,
    ) -> Result<(), E> {
        self.try_for_each(&mut |mask| {
            if let Some(image) = &mask.image {
                mask.picture = Some(read(image)?);
            }
            Ok(())
        })
    }
}
