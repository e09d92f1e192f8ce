//! Sends the rows that have changed to the GPU.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_asset::{RenderAssets, prepare_assets};
use bevy::render::render_resource::{
    Extent3d, Origin3d, TexelCopyBufferLayout, TexelCopyTextureInfo, TextureDimension,
    TextureFormat,
};
use bevy::render::renderer::RenderQueue;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, Render, RenderApp, RenderSystems};

use super::{TABLE, Table, WIDTH};
use crate::plugin::StepSystems;

/// The texture was replaced by a larger one, which materials have to bind.
#[derive(Message)]
pub(crate) struct TableGrew;

/// Rows on their way to the texture.
#[derive(Resource, Default)]
struct Pending {
    rows: Vec<u32>,
    texels: Vec<Vec4>,
    /// The height that the texture must have reached.
    height: u32,
}

pub(super) fn plugin(app: &mut App) {
    replace_texture(&mut app.world_mut().resource_mut(), 1);
    app.add_message::<TableGrew>().add_systems(PostUpdate, grow.in_set(StepSystems::Upload));
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.init_resource::<Pending>().add_systems(ExtractSchedule, extract).add_systems(
            Render,
            send.in_set(RenderSystems::PrepareAssets).after(prepare_assets::<GpuImage>),
        );
    }
}

impl Table {
    fn height(&self) -> u32 {
        self.rows.len().next_power_of_two() as u32
    }
}

fn replace_texture(images: &mut Assets<Image>, height: u32) {
    let size = Extent3d { width: WIDTH as u32, height, depth_or_array_layers: 1 };
    let format = TextureFormat::Rgba32Float;
    let image = Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::all());
    // Inserting fails only for a stale index, and this is a UUID.
    let _ = images.insert(&TABLE, image);
}

pub(crate) fn grow(
    table: Res<Table>,
    mut images: ResMut<Assets<Image>>,
    mut grew: MessageWriter<TableGrew>,
) {
    if images.get(&TABLE).is_none_or(|image| image.height() != table.height()) {
        replace_texture(&mut images, table.height());
        (0..table.rows.len()).for_each(|index| table.row(index).changed = true);
        grew.write(TableGrew);
    }
}

fn extract(table: Extract<Res<Table>>, mut pending: ResMut<Pending>) {
    pending.height = table.height();
    // Rows that still wait for their texture go first.
    if !pending.rows.is_empty() {
        return;
    }
    for index in 0..table.rows.len() {
        let mut row = table.row(index);
        if std::mem::take(&mut row.changed) {
            pending.rows.push(index as u32);
            pending.texels.extend_from_slice(&row.texels);
        }
    }
}

fn send(
    mut pending: ResMut<Pending>,
    images: Res<RenderAssets<GpuImage>>,
    queue: Res<RenderQueue>,
) {
    let Some(image) = images.get(&TABLE).filter(|image| image.texture.height() == pending.height)
    else {
        return;
    };
    let mut texels = pending.texels.as_slice();
    for run in pending.rows.chunk_by(|row, next| row + 1 == *next) {
        let (own, rest) = texels.split_at(run.len() * WIDTH);
        texels = rest;
        queue.write_texture(
            TexelCopyTextureInfo {
                origin: Origin3d { x: 0, y: run[0], z: 0 },
                ..image.texture.as_image_copy()
            },
            bytemuck::cast_slice(own),
            TexelCopyBufferLayout { bytes_per_row: Some(WIDTH as u32 * 16), ..default() },
            Extent3d { width: WIDTH as u32, height: run.len() as u32, depth_or_array_layers: 1 },
        );
    }
    pending.rows.clear();
    pending.texels.clear();
}
