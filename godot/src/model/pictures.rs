//! Textures, read on the CPU.

use godot::classes::Texture2D;
use godot::classes::image::Format;
use godot::prelude::*;
use wobble_runtime::Picture;
use wobble_runtime::glam::{UVec2, Vec2, Vec3, Vec4};

use crate::convert::linear;

pub struct Pixels {
    size: UVec2,
    texels: Vec<[u8; 4]>,
}

impl Pixels {
    pub fn of(texture: &Gd<Texture2D>) -> Option<Self> {
        // It may be the texture's own.
        let mut image = texture.get_image().filter(|own| !own.is_empty())?.duplicate_resource();
        image.decompress();
        image.clear_mipmaps();
        image.convert(Format::RGBA8);
        let size = UVec2::new(image.get_width() as u32, image.get_height() as u32);
        (image.get_format() == Format::RGBA8).then(|| Self {
            size,
            texels: bytemuck::cast_slice(image.get_data().as_slice()).to_vec(),
        })
    }

    fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.texels.get((y * self.size.x + x) as usize).copied().unwrap_or_default()
    }

    /// It repeats, and is linear.
    pub fn color_at(&self, uv: Vec2) -> Vec3 {
        let place = (uv.fract_gl() * self.size.as_vec2()).as_uvec2().min(self.size - 1);
        let [red, green, blue, alpha] = self.at(place.x, place.y);
        linear(Color::from_rgba8(red, green, blue, alpha))
    }

    pub fn into_picture(self) -> Picture {
        Picture::new(self.size.x, self.size.y, move |x, y| {
            Vec4::from(self.at(x, y).map(f32::from)) / 255.0
        })
    }
}
