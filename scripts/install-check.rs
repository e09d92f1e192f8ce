//! A stranger's game, with no assets: it shoves a bottle, and checks that the liquid is drawn tilted.

use std::time::Duration;

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::{app::ScheduleRunnerPlugin, window::ExitCondition, winit::WinitPlugin};
use bevy_wobble::{ComputedLiquid, Liquid, WobblePlugin};

const SIDE: u32 = 128;

fn main() -> AppExit {
    let windows =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    // Screenshots that are still on their way at the end have nowhere to go.
    let filter = "bevy_render::view::window::screenshot=off".into();
    let logs = bevy::log::LogPlugin { level: bevy::log::Level::ERROR, filter, ..default() };
    let engine = DefaultPlugins.set(windows).set(logs).disable::<WinitPlugin>();
    App::new()
        .add_plugins((engine, ScheduleRunnerPlugin::default(), WobblePlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
        .add_systems(Startup, spawn)
        .add_systems(Update, shove)
        .run()
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>, mut images: ResMut<Assets<Image>>) {
    let target =
        images.add(Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None));
    commands.spawn((
        Mesh3d(assets.add(Capsule3d::new(0.3, 0.6).into())),
        MeshMaterial3d(assets.add(StandardMaterial::default())),
        Liquid::classic(),
        children![(
            Camera3d::default(),
            RenderTarget::from(target),
            Transform::from_xyz(0.0, 0.0, 2.0)
        )],
    ));
}

fn shove(
    mut bottle: Single<&mut Transform, With<ComputedLiquid>>,
    target: Single<&RenderTarget>,
    time: Res<Time>,
    mut commands: Commands,
) {
    assert!(time.elapsed_secs() < 600.0, "no slosh was drawn");
    bottle.translation.x = 0.1 * (5.0 * time.elapsed_secs()).sin();
    commands.spawn(Screenshot(target.clone())).observe(
        |shot: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
            let is_red = |x: u32, y: u32| {
                shot.image
                    .get_color_at(x, y)
                    .map(Srgba::from)
                    .is_ok_and(|color| color.red > 2.0 * color.green)
            };
            let [left, right] =
                [SIDE / 2 - 14, SIDE / 2 + 14].map(|x| (0..SIDE).filter(|&y| is_red(x, y)).count());
            if left.min(right) > 20 && left.abs_diff(right) > 5 {
                exit.write(AppExit::Success);
            }
        },
    );
}
