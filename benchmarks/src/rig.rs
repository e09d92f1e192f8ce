//! An app that is run and timed a frame at a time.

use std::time::{Duration, Instant};

use bevy::camera::{CameraPlugin, RenderTarget, ScalingMode, Viewport};
use bevy::core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d};
use bevy::log::LogPlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_phase::{
    BinnedPhaseItem, PhaseItem, ViewBinnedRenderPhases, ViewSortedRenderPhases,
};
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::render::{Render, RenderApp, RenderPlugin, RenderSystems};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_wobble::{EffectStatus, WobblePlugin};

use crate::table::median;

const SIZE: UVec2 = UVec2::new(640, 360);
const STEP: Duration = Duration::from_micros(16_667);
/// The share of its pixels that an effect has to change.
pub const LEAST_CHANGE: f32 = 0.002;

#[derive(Deref, DerefMut)]
pub struct Rig(App);

#[derive(Clone, Copy)]
pub struct Timing {
    /// Until all is prepared for drawing. A software rasteriser does its work inside the next step.
    pub cpu: Duration,
    /// Until it is drawn.
    pub frame: Duration,
}

#[derive(Resource)]
struct Prepared(Instant);

impl Rig {
    pub fn drawing() -> Self {
        Self::drawing_with(())
    }

    pub fn drawing_with<M>(plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut app = App::new();
        let windows = WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        };
        let engine = DefaultPlugins
            .set(windows)
            .set(AssetPlugin { watch_for_changes_override: Some(false), ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<LogPlugin>()
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>()
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        app.add_plugins(engine).add_plugins(plugins);
        let note = (|mut commands: Commands| commands.insert_resource(Prepared(Instant::now())))
            .after(RenderSystems::Prepare)
            .before(RenderSystems::Render);
        app.sub_app_mut(RenderApp).add_systems(Render, note);
        Self::ready(app)
    }

    /// With no renderer. Without Wobble, it is what the same entities cost anyway.
    pub fn server(has_wobble: bool) -> Self {
        Self::server_with(has_wobble, ())
    }

    /// The same with a camera that culls, and looks at the plane z = 0 or away from it. Its picture is so
    /// large that nothing there is small enough to take turns.
    pub fn culling(has_wobble: bool, looks_away: bool) -> Self {
        let mut rig = Self::server_with(has_wobble, (MeshPlugin, CameraPlugin));
        let viewport = Some(Viewport { physical_size: 20 * SIZE, ..default() });
        let place = Transform::from_xyz(0.0, 0.0, 100.0)
            .looking_to(if looks_away { Vec3::Z } else { Vec3::NEG_Z }, Vec3::Y);
        let mut camera = Camera { viewport, ..default() };
        camera.computed.clip_from_view = Projection::default().get_clip_from_view();
        rig.world_mut().spawn((Camera3d::default(), camera, place));
        rig
    }

    fn server_with<M>(has_wobble: bool, plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut app = App::new();
        let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
        app.add_plugins((MinimalPlugins, assets, TransformPlugin));
        app.init_asset::<Mesh>().init_asset::<StandardMaterial>().add_plugins(plugins);
        if has_wobble {
            app.add_plugins(WobblePlugin);
        }
        Self::ready(app)
    }

    fn ready(mut app: App) -> Self {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(STEP));
        app.finish();
        app.cleanup();
        Self(app)
    }

    fn elapsed(&self) -> Duration {
        self.world().resource::<Time<Virtual>>().elapsed()
    }

    pub fn adapter(&self) -> String {
        let kind = if self.is_software() { "a software rasteriser" } else { "a GPU" };
        format!("{}, {kind}", self.world().resource::<RenderAdapterInfo>().name)
    }

    pub fn is_software(&self) -> bool {
        self.world().resource::<RenderAdapterInfo>().device_type == wgpu::DeviceType::Cpu
    }

    pub fn add<A: Asset>(&mut self, asset: impl Into<A>) -> Handle<A> {
        self.world_mut().resource_mut::<Assets<A>>().add(asset)
    }

    /// A sun, and a camera that sees `height` metres of the plane z = 0.
    pub fn look(&mut self, height: f32) {
        let target = self.add::<Image>(Image::new_target_texture(
            SIZE.x,
            SIZE.y,
            TextureFormat::Rgba8UnormSrgb,
            None,
        ));
        let scaling_mode = ScalingMode::FixedVertical { viewport_height: height };
        let projection = Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_3d()
        });
        let place = Transform::from_xyz(0.0, 2.0, 20.0).looking_at(Vec3::ZERO, Vec3::Y);
        self.world_mut().spawn((
            Camera3d::default(),
            RenderTarget::from(target),
            projection,
            Msaa::Off,
            place,
        ));
        self.world_mut().spawn((
            DirectionalLight::default(),
            Transform::default().looking_to(Vec3::NEG_ONE, Vec3::Y),
        ));
    }

    /// Runs until every effect and pipeline is ready.
    pub fn warm_up(&mut self) {
        let mut statuses = self.world_mut().query::<&EffectStatus>();
        self.frame();
        while let Some(status) =
            statuses.iter(self.world()).find(|status| **status != EffectStatus::Ready)
        {
            assert_eq!(*status, EffectStatus::Preparing);
            self.frame();
        }
        (0..3).for_each(|_| _ = self.frame());
    }

    /// Its next frame, if it draws one.
    fn picture(&mut self) -> Option<Vec<[u8; 4]>> {
        self.get_sub_app(RenderApp)?;
        let target =
            self.0.world_mut().query::<&RenderTarget>().single(self.0.world()).ok()?.clone();
        let (sender, pictures) = std::sync::mpsc::channel();
        self.world_mut().spawn(Screenshot(target)).observe(move |shot: On<ScreenshotCaptured>| {
            let _ =
                sender.send(shot.image.data.as_deref().unwrap_or_default().as_chunks().0.to_vec());
        });
        std::iter::repeat_with(|| self.frame()).find_map(|_| pictures.try_recv().ok())
    }

    /// For a scene in which only the effect moves.
    pub fn assert_moves(&mut self) {
        let before = self.picture().expect("a picture");
        (0..10).for_each(|_| _ = self.frame());
        let after = self.picture().expect("a picture");
        assert!(share_changed(&before, after) > LEAST_CHANGE, "the effect cannot be seen");
    }

    pub fn frame(&mut self) -> Timing {
        let start = Instant::now();
        self.update();
        let prepared = self
            .get_sub_app(RenderApp)
            .and_then(|render| render.world().get_resource::<Prepared>());
        let cpu = prepared.map_or(start.elapsed(), |prepared| prepared.0 - start);
        if let Some(device) = self.world().get_resource::<RenderDevice>() {
            device.poll(wgpu::PollType::wait_indefinitely()).expect("the device is lost");
        }
        Timing { cpu, frame: start.elapsed() }
    }

    /// In the camera's main passes. A multi-draw counts as one.
    pub fn draw_calls(&self) -> usize {
        fn binned<P: BinnedPhaseItem>(world: &World) -> usize {
            let phases = world.resource::<ViewBinnedRenderPhases<P>>().values();
            phases
                .map(|phase| {
                    let alone: usize =
                        phase.unbatchable_meshes.values().map(|bin| bin.entities.len()).sum();
                    phase.multidrawable_meshes.len() + phase.batchable_meshes.len() + alone
                })
                .sum()
        }
        let world = self.sub_app(RenderApp).world();
        let sorted =
            world.resource::<ViewSortedRenderPhases<Transparent3d>>().values().map(|phase| {
                let next = |&index: &usize| {
                    Some(index + phase.items.get_index(index)?.1.batch_range().len().max(1))
                };
                std::iter::successors(Some(0), next)
                    .take_while(|&index| index < phase.items.len())
                    .filter(|&index| !phase.items[index].batch_range().is_empty())
                    .count()
            });
        binned::<Opaque3d>(world) + binned::<AlphaMask3d>(world) + sorted.sum::<usize>()
    }
}

/// How many pixels a length in metres fills, in a view that is `height` metres high.
pub fn pixels(length: f32, height: f32) -> String {
    format!("{:.0} pixels", length / height * SIZE.y as f32)
}

fn share_changed(picture: &[[u8; 4]], other: impl IntoIterator<Item = [u8; 4]>) -> f32 {
    let differs = |(own, other): &(&[u8; 4], [u8; 4])| {
        own.iter().zip(other).any(|(own, other)| own.abs_diff(*other) > 12)
    };
    picture.iter().zip(other).filter(differs).count() as f32 / picture.len() as f32
}

/// The median timing of each rig, over frames that are run turn about. The first has the effect, and
/// the last shows what the picture is without it.
pub fn race<const N: usize>(mut rigs: [&mut Rig; N], frames: usize) -> [Timing; N] {
    rigs.iter_mut().for_each(|rig| rig.warm_up());
    // So that both sides are at the same moment of their motion.
    let latest = rigs.iter().map(|rig| rig.elapsed()).max().unwrap_or_default();
    for rig in rigs.iter_mut().filter(|rig| rig.get_sub_app(RenderApp).is_some()) {
        let behind = latest - rig.elapsed();
        rig.world_mut().resource_mut::<Time<Virtual>>().advance_by(behind);
    }
    let rounds: Vec<[Timing; N]> =
        (0..frames).map(|_| rigs.each_mut().map(|rig| rig.frame())).collect();
    let pictures = Vec::from_iter(rigs.iter_mut().filter_map(|rig| rig.picture()));
    let background = ClearColor::default().to_srgba().to_u8_array();
    for (index, picture) in pictures.iter().enumerate() {
        let covered = share_changed(picture, std::iter::repeat(background));
        assert!(covered > 0.03, "side {index} drew nothing, so its time means nothing");
    }
    if let ([own, .., other], [_, _, ..]) = (&mut rigs[..], &pictures[..]) {
        // A pulse may be between beats at any one moment.
        let shows = (0..8).any(|_| {
            let [own, other] = [&mut *own, &mut *other].map(|rig| {
                rig.insert_resource(TimeUpdateStrategy::ManualDuration(15 * STEP)).update();
                rig.insert_resource(TimeUpdateStrategy::ManualDuration(STEP));
                rig.picture().unwrap_or_default()
            });
            share_changed(&own, other) > LEAST_CHANGE
        });
        assert!(shows, "the effect cannot be seen");
    }
    std::array::from_fn(|rig| Timing {
        cpu: median(rounds.iter().map(|round| round[rig].cpu)),
        frame: median(rounds.iter().map(|round| round[rig].frame)),
    })
}
