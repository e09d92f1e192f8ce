//! Draws a headless scene and reads the picture back.

use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    CachedPipelineState, PipelineCache, PipelineDescriptor, TextureFormat, TextureUsages,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{Render, RenderApp, RenderSystems};

use bevy::render::texture::GpuImage;
use bevy::shader::ShaderCacheError;
use image::RgbaImage;

use crate::app::require_adapter;
use crate::error::{Failure, Outcome, failure};
use crate::headless::{Headless, PATIENCE};
use crate::scene::Scene;
use crate::screen::Screen;

/// What the graphics driver last complained of.
#[derive(Resource)]
struct DriverError(String);

/// When the last frame was ready to draw. A software rasteriser does its work inside the next step.
#[derive(Resource)]
struct Prepared(Instant);

pub struct Capture {
    pub headless: Headless,
    target: Handle<Image>,
    /// The pipelines that there were when the last picture was taken.
    pipelines: usize,
}

impl Capture {
    pub fn new(size: UVec2) -> Outcome<Self> {
        Self::extended(size, |_| {})
    }

    /// `extend` adds plugins of the caller's own.
    pub fn extended(size: UVec2, extend: fn(&mut App)) -> Outcome<Self> {
        require_adapter()?;
        let mut headless = Headless::new(default(), extend);
        let note = |mut prepared: ResMut<Prepared>| prepared.0 = Instant::now();
        headless
            .app
            .sub_app_mut(RenderApp)
            .insert_resource(Prepared(Instant::now()))
            .add_systems(Render, note.after(RenderSystems::Prepare).before(RenderSystems::Render));
        let world = headless.world();
        let largest = world.resource::<RenderDevice>().limits().max_texture_dimension_2d.min(8192);
        if size.min_element() == 0 || size.max_element() > largest {
            return Err(failure!(
                "--size {}x{} is out of range; each side must be from 1 to {largest}",
                size.x,
                size.y
            ));
        }
        let mut image =
            Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = world.resource_mut::<Assets<Image>>().add(image);
        world.insert_resource(Screen {
            target: RenderTarget::from(target.clone()),
            size,
            active: false,
        });
        world.insert_resource(RenderErrorHandler(|error, main_world, _| {
            main_world.insert_resource(DriverError(error.description.clone()));
            RenderErrorPolicy::StopRendering
        }));
        Ok(Self { headless, target, pipelines: 0 })
    }

    pub fn open(&mut self, scene: Scene) -> Outcome {
        self.pipelines = 0;
        self.headless.open(scene)
    }

    /// The picture at this time, which must not be before the last one's. Only the last frame on
    /// the way there is drawn.
    pub fn picture_at(&mut self, seconds: f64) -> Outcome<RgbaImage> {
        let mut step = self.headless.clock.next_step(seconds).unwrap_or_default();
        while let Some(next) = self.headless.clock.next_step(seconds) {
            self.switch_cameras(false);
            self.headless.update(std::mem::replace(&mut step, next));
        }
        self.picture_after(step)
    }

    /// Draws the next frame. Time then stands still until a frame needs no pipeline that is new or unready.
    pub fn picture_after(&mut self, step: Duration) -> Outcome<RgbaImage> {
        self.switch_cameras(true);
        self.headless.update(step);
        let start = Instant::now();
        // A new camera's first frames find only some of what they need.
        let mut doubts = if self.pipelines == 0 { 2 } else { 0 };
        loop {
            let (count, ready) = self.pipeline_states()?;
            if std::mem::replace(&mut self.pipelines, count) != count || !ready {
                doubts = doubts.max(1);
            }
            if doubts == 0 {
                return self.read_back();
            }
            if start.elapsed() > PATIENCE {
                return Err(failure!(
                    "the shaders were not ready after {PATIENCE:?}; update the graphics driver"
                ));
            }
            doubts -= 1;
            self.headless.update(Duration::ZERO);
        }
    }

    /// Draws a frame, and gives the time until all was prepared for drawing, and until it was drawn.
    pub fn timed_frame(&mut self, step: Duration) -> Outcome<(Duration, Duration)> {
        let start = Instant::now();
        self.headless.update(step);
        let prepared =
            self.headless.app.sub_app(RenderApp).world().resource::<Prepared>().0 - start;
        let drawn = self
            .headless
            .world()
            .resource::<RenderDevice>()
            .poll(wgpu::PollType::wait_indefinitely());
        drawn.map_err(|error| {
            failure!("the graphics driver failed; try a smaller --size: {error}")
        })?;
        Ok((prepared, start.elapsed()))
    }

    fn switch_cameras(&mut self, active: bool) {
        let world = self.headless.world();
        for mut camera in
            world.query::<&mut Camera>().iter_mut(world).filter(|camera| camera.is_active != active)
        {
            camera.is_active = active;
        }
    }

    /// How many pipelines there are, and whether all are ready.
    fn pipeline_states(&self) -> Outcome<(usize, bool)> {
        if let Some(DriverError(error)) = self.headless.app.world().get_resource() {
            return Err(failure!(
                "the graphics driver failed; try a smaller --size or a newer driver: {error}"
            ));
        }
        let (mut count, mut ready) = (0, true);
        for pipeline in
            self.headless.app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines()
        {
            count += 1;
            match &pipeline.state {
                CachedPipelineState::Ok(_) => {}
                // Where there are no compute shaders, Bevy queues one that has no source.
                _ if matches!(&pipeline.descriptor, PipelineDescriptor::ComputePipelineDescriptor(own) if own.shader == Handle::default()) =>
                    {}
                CachedPipelineState::Err(
                    error @ (ShaderCacheError::ProcessShaderError(_)
                    | ShaderCacheError::CreateShaderModule(_)),
                ) => {
                    return Err(failure!("a shader did not compile; please report this: {error}"));
                }
                _ => ready = false,
            }
        }
        Ok((count, ready))
    }

    fn read_back(&self) -> Outcome<RgbaImage> {
        let lost = || Failure("the graphics driver lost the picture; try a smaller --size".into());
        let world = self.headless.app.sub_app(RenderApp).world();
        let texture =
            &world.resource::<RenderAssets<GpuImage>>().get(&self.target).ok_or_else(lost)?.texture;
        let device = world.resource::<RenderDevice>();
        let (width, height) = (texture.width(), texture.height());
        let row = RenderDevice::align_copy_bytes_per_row(width as usize * 4);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("picture"),
            size: (row * height as usize) as u64,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row as u32), ..default() };
        let mut encoder = device.create_command_encoder(&default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        world.resource::<RenderQueue>().submit([encoder.finish()]);

        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.slice(..).map_async(wgpu::MapMode::Read, move |result| _ = sender.send(result));
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|_| lost())?;
        mapped.recv().ok().and_then(Result::ok).ok_or_else(lost)?;
        let bytes = buffer.slice(..).get_mapped_range();
        Ok(RgbaImage::from_fn(width, height, |x, y| {
            let at = y as usize * row + x as usize * 4;
            image::Rgba([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
        }))
    }
}
