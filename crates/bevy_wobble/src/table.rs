//! The data texture that holds every object's record. A mesh finds its own through `MeshTag`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use bevy::asset::RenderAssetUsages;
use bevy::mesh::MeshTag;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use crate::plugin::StepSystems;

/// In texels: the most that WebGL2 promises. `table.wgsl` has the same number.
const WIDTH: usize = 2048;

pub(crate) fn plugin(app: &mut App) {
    let image = app.world_mut().resource_mut::<Assets<Image>>().add(texture(&[Vec4::ZERO; WIDTH]));
    app.insert_resource(Table {
        image,
        texels: vec![Vec4::ZERO; WIDTH],
        used: 0,
        free: default(),
        changed: false,
    })
    .add_message::<TableGrew>()
    .add_systems(PostUpdate, upload.in_set(StepSystems::Upload));
}

/// Free records, by length.
type FreeSlots = Arc<Mutex<HashMap<usize, Vec<usize>>>>;

#[derive(Resource)]
pub(crate) struct Table {
    image: Handle<Image>,
    texels: Vec<Vec4>,
    used: usize,
    free: FreeSlots,
    changed: bool,
}

/// The texture was replaced by a larger one, which materials have to bind.
#[derive(Message)]
pub(crate) struct TableGrew;

/// One record's place in the table, which is freed on drop.
pub(crate) struct Slot {
    start: usize,
    len: usize,
    free: FreeSlots,
}

impl Slot {
    pub fn tag(&self) -> MeshTag {
        MeshTag(self.start as u32)
    }

    pub fn len(&self) -> usize {
        self.len
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Ok(mut free) = self.free.lock() {
            free.entry(self.len).or_default().push(self.start);
        }
    }
}

impl Table {
    pub fn image(&self) -> Handle<Image> {
        self.image.clone()
    }

    /// A record of zeros, or `None` when the table is as large as every device allows.
    pub fn allocate(&mut self, len: usize) -> Option<Slot> {
        let reused = self.free.lock().ok()?.get_mut(&len).and_then(Vec::pop);
        let start = reused.unwrap_or(self.used);
        if start + len > WIDTH * WIDTH {
            return None;
        }
        self.used = self.used.max(start + len);
        self.texels.resize(self.texels.len().max(self.used.next_power_of_two()), Vec4::ZERO);
        self.texels[start..start + len].fill(Vec4::ZERO);
        self.changed = true;
        Some(Slot { start, len, free: self.free.clone() })
    }

    pub fn read(&self, slot: &Slot) -> &[Vec4] {
        &self.texels[slot.start..][..slot.len]
    }

    /// Stores a record of the slot's length, unless it holds something that is not finite.
    pub fn write(&mut self, slot: &Slot, record: &[Vec4]) {
        if self.read(slot) != record && record.iter().all(|texel| texel.is_finite()) {
            self.texels[slot.start..][..slot.len].copy_from_slice(record);
            self.changed = true;
        }
    }
}

fn texture(texels: &[Vec4]) -> Image {
    let size = Extent3d {
        width: WIDTH as u32,
        height: (texels.len() / WIDTH) as u32,
        depth_or_array_layers: 1,
    };
    let bytes = bytemuck::cast_slice(texels).to_vec();
    Image::new(
        size,
        TextureDimension::D2,
        bytes,
        TextureFormat::Rgba32Float,
        RenderAssetUsages::all(),
    )
}

pub(crate) fn upload(
    mut table: ResMut<Table>,
    mut images: ResMut<Assets<Image>>,
    mut grew: MessageWriter<TableGrew>,
) {
    if !std::mem::take(&mut table.changed) {
        return;
    }
    let Some(mut image) = images.get_mut(&table.image) else {
        return;
    };
    let bytes: &[u8] = bytemuck::cast_slice(&table.texels);
    match &mut image.data {
        Some(data) if data.len() == bytes.len() => data.copy_from_slice(bytes),
        _ => {
            *image = texture(&table.texels);
            grew.write(TableGrew);
        }
    }
}
