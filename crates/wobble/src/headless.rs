//! Runs a scene with no window, a frame at a time.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::RenderPlugin;

use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

use crate::app::base_plugins;
use crate::error::{Outcome, failure};
use crate::inputs::Inputs;
use crate::scene::{Clock, Scene};
use crate::show::{Phase, Show};

/// The longest that loading, or compiling shaders, may take.
pub const PATIENCE: Duration = Duration::from_secs(300);

pub struct Headless {
    pub app: App,
    pub clock: Clock,
}

impl Headless {
    /// An app that needs no graphics driver.
    pub fn without_renderer() -> Self {
        Self::new(WgpuSettings { backends: None, ..default() }, |_| {})
    }

    /// `extend` adds plugins of the caller's own.
    pub fn new(settings: WgpuSettings, extend: fn(&mut App)) -> Self {
        let mut app = App::new();
        let plugins = base_plugins()
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin {
                render_creation: settings.into(),
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .disable::<WinitPlugin>();
        #[cfg(not(target_family = "wasm"))]
        let plugins =
            plugins.disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
        extend(app.add_plugins(plugins));
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        app.finish();
        app.cleanup();
        Self { app, clock: Clock::new(60.0) }
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// The files that have been read for the scenes on show so far.
    pub fn inputs(&self) -> &Inputs {
        self.app.world().resource()
    }

    /// Replaces whatever was on show, and stops at the scene's time 0.
    pub fn open(&mut self, scene: Scene) -> Outcome {
        self.clock = Clock::new(scene.fps);
        Show::open(self.world(), scene, false);
        let start = Instant::now();
        loop {
            self.update(Duration::ZERO);
            match &self.app.world().resource::<Show>().phase {
                Phase::Playing => return Ok(()),
                Phase::Failed(failure) => return Err(failure.clone()),
                _ if start.elapsed() > PATIENCE => {
                    return Err(failure!(
                        "the scene did not load in {PATIENCE:?}; try smaller models"
                    ));
                }
                _ => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    pub fn update(&mut self, step: Duration) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(step));
        self.app.update();
    }

    /// Runs the scene's own frames up to `seconds`.
    pub fn run_to(&mut self, seconds: f64) {
        while let Some(step) = self.clock.next_step(seconds) {
            self.update(step);
        }
    }
}
