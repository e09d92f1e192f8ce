//! The texture that holds every prop's record. A mesh finds its own through `MeshTag`.

use bevy::asset::{RenderAssetUsages, uuid_handle};
use bevy::prelude::*;
use bevy::render::render_asset::{RenderAssets, prepare_assets};
use bevy::render::render_resource::{
    Extent3d, Origin3d, TexelCopyBufferLayout, TexelCopyTextureInfo, TextureDimension,
    TextureFormat,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, Render, RenderApp, RenderSystems};

use crate::runtime::Runtime;
use crate::schedule::{StepSystems, Stepping};

/// The texture of records. Bind it at 100, as `texture_2d<f32>` that is not filterable.
pub const TABLE: Handle<Image> = uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c3b0");

/// `table.wgsl` has the same number.
const WIDTH: usize = wobble_runtime::Table::WIDTH;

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

pub(crate) fn plugin(app: &mut App) {
    replace_texture(&mut app.world_mut().resource_mut(), 1);
    app.add_systems(PreStartup, fit_to_device);
    app.add_message::<TableGrew>().add_systems(Stepping, grow.in_set(StepSystems::Upload));
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.init_resource::<Pending>().add_systems(ExtractSchedule, extract).add_systems(
            Render,
            send.in_set(RenderSystems::PrepareAssets).after(prepare_assets::<GpuImage>),
        );
    }
}

fn fit_to_device(mut runtime: ResMut<Runtime>, device: Option<Res<RenderDevice>>) {
    let rows = device.map_or(u32::MAX, |device| device.limits().max_texture_dimension_2d);
    runtime.allow_table_height(rows);
}

fn replace_texture(images: &mut Assets<Image>, height: u32) {
    let size = Extent3d { width: WIDTH as u32, height, depth_or_array_layers: 1 };
    let format = TextureFormat::Rgba32Float;
    let image = Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::all());
    // Inserting fails only for a stale index, and this is a UUID.
    let _ = images.insert(&TABLE, image);
}

pub(crate) fn grow(
    runtime: Res<Runtime>,
    mut images: ResMut<Assets<Image>>,
    mut grew: MessageWriter<TableGrew>,
) {
    let height = runtime.table().height() as u32;
    if images.get(&TABLE).is_none_or(|image| image.height() != height) {
        replace_texture(&mut images, height);
        runtime.table().resend();
        grew.write(TableGrew);
    }
}

fn extract(runtime: Extract<Res<Runtime>>, mut pending: ResMut<Pending>) {
    pending.height = runtime.table().height() as u32;
    // Rows that still wait for their texture go first.
    if !pending.rows.is_empty() {
        return;
    }
    runtime.table().take_changed_rows(|index, texels| {
        pending.rows.push(index as u32);
        pending.texels.extend_from_slice(texels);
    });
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
