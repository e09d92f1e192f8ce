//! What Wobble makes in the `RenderingServer`.

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, RenderingServer};
use godot::prelude::*;
use wobble_runtime::Table;
use wobble_runtime::glam::{UVec2, Vec4};

pub fn server() -> Gd<RenderingServer> {
    RenderingServer::singleton()
}

/// It is freed when this is dropped.
pub struct Owned(pub Rid);

impl Drop for Owned {
    fn drop(&mut self) {
        server().free_rid(self.0);
    }
}

pub fn image(size: UVec2, format: Format, bytes: &[u8]) -> Gd<Image> {
    Image::create_from_data(size.x as i32, size.y as i32, false, format, &bytes.into())
        .unwrap_or_default()
}

/// Vectors that a shader reads by their indices, with `wobble_item`.
#[derive(Default)]
pub struct Buffer {
    pub texture: Gd<ImageTexture>,
    size: UVec2,
}

impl Buffer {
    pub fn of(values: &[Vec4]) -> Self {
        let mut buffer = Self::default();
        buffer.write(values);
        buffer
    }

    pub fn write(&mut self, values: &[Vec4]) {
        let size = UVec2::new(
            values.len().clamp(1, Table::WIDTH) as u32,
            values.len().div_ceil(Table::WIDTH).max(1) as u32,
        );
        let mut bytes = PackedByteArray::from(bytemuck::cast_slice::<Vec4, u8>(values));
        bytes.resize(size_of::<Vec4>() * size.element_product() as usize);
        let image =
            Image::create_from_data(size.x as i32, size.y as i32, false, Format::RGBAF, &bytes)
                .unwrap_or_default();
        match std::mem::replace(&mut self.size, size) == size {
            true => self.texture.update(&image),
            false => self.texture.set_image(&image),
        }
    }
}
