//! The window that the studio runs in.

use std::sync::mpsc::Sender;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::RenderLayers;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::window::WindowCloseRequested;
use bevy_egui::egui::{self, LayerId, Ui, UiBuilder};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass,
    EguiTextureHandle, EguiUserTextures, PrimaryEguiContext,
};

use bevy_wobble::WobbleSystems;

use super::Studio;
use super::files::Departure;
use crate::app::{base_plugins, require_adapter};
use crate::error::{Outcome, failure};
use crate::scene::Source;
use crate::screen::Screen;
use crate::show::FastForward;

const SIZE: UVec2 = UVec2::new(1200, 720);

pub fn has_display() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

#[derive(Resource)]
struct Ending(Sender<Outcome>);

#[derive(Resource)]
struct FrameStart(Instant);

pub fn open(source: Source) -> Outcome {
    if !has_display() {
        return Err(failure!(
            "there is no display to open a window on; set DISPLAY, or use `wobble render`"
        ));
    }
    if !cfg!(target_family = "wasm") {
        require_adapter()?;
    }
    let window = Window {
        title: "Wobble".into(),
        resolution: SIZE.into(),
        fit_canvas_to_parent: true,
        ..default()
    };
    let windows =
        WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() };
    let (ending, ended) = std::sync::mpsc::channel();
    let mut app = App::new();
    app.add_plugins((base_plugins().set(windows), EguiPlugin::default()))
        .insert_resource(Ending(ending))
        .insert_resource(FrameStart(Instant::now()))
        .add_systems(First, |mut start: ResMut<FrameStart>| start.0 = Instant::now())
        .configure_sets(PostUpdate, EguiPostUpdateSet::EndPass.before(WobbleSystems::Bind))
        .configure_sets(
            PostUpdate,
            (
                EguiPostUpdateSet::EndPass,
                EguiPostUpdateSet::ProcessOutput,
                EguiPostUpdateSet::PostProcessOutput,
            )
                .run_if(not(resource_exists::<FastForward>)),
        )
        .add_systems(EguiPrimaryContextPass, draw)
        .add_systems(PostUpdate, show_mask.after(WobbleSystems::Step).before(AssetEventSystems))
        .add_systems(Last, (note_cost, show_title));

    // The scene is drawn to a picture, which the interface shows.
    let world = app.world_mut();
    let picture = Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None);
    let picture = world.resource_mut::<Assets<Image>>().add(picture);
    world.insert_resource(Screen { target: picture.clone().into(), size: SIZE, active: true });
    world.resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
    let camera = Camera { order: 1, ..default() };
    world.spawn((Camera2d, camera, Msaa::Off, RenderLayers::none(), PrimaryEguiContext));
    let canvas =
        world.resource_mut::<EguiUserTextures>().add_image(EguiTextureHandle::Strong(picture));
    let studio = Studio { canvas: Some(canvas), ..Studio::new(world, source)? };
    app.insert_resource(studio);

    match (app.run(), ended.try_recv()) {
        (_, Ok(outcome)) => outcome,
        (AppExit::Success, _) => Ok(()),
        (AppExit::Error(_), _) => {
            Err(failure!("the window closed on a graphics error, which the log above describes"))
        }
    }
}

fn draw(world: &mut World) -> Result {
    let context = world
        .query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>()
        .single_mut(world)?
        .get_mut()
        .clone();
    if context.cumulative_frame_nr() == 0 {
        context.set_theme(egui::Theme::Dark);
        // On a slow machine, even a quick click lasts a long frame.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        context.all_styles_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(196);
            style.visuals.slider_trailing_fill = true;
        });
    }
    mend_quick_shortcut(&context, world.resource());
    let whole = UiBuilder::new().layer_id(LayerId::background()).max_rect(context.viewport_rect());
    let mut ui = Ui::new(context, "studio".into(), whole);
    world.resource_scope(|world, mut studio: Mut<Studio>| {
        if world.resource_mut::<Messages<WindowCloseRequested>>().drain().count() > 0 {
            studio.ask_to(Departure::Quit, world);
        }
        studio.frame(&mut ui, world);
        if let Some(outcome) = studio.ending.take() {
            let _ = world.resource::<Ending>().0.send(outcome);
            world.write_message(AppExit::Success);
        }
    });
    Ok(())
}

/// bevy_egui reads the modifiers once a frame, so a shortcut that is over within one slow frame
/// comes without its Ctrl.
fn mend_quick_shortcut(context: &egui::Context, keys: &ButtonInput<KeyCode>) {
    if !keys.any_just_released([KeyCode::ControlLeft, KeyCode::ControlRight]) {
        return;
    }
    context.input_mut(|input| {
        let mut presses = input.events.iter_mut().filter_map(|event| match event {
            egui::Event::Key { pressed: true, modifiers, .. } => Some(modifiers),
            _ => None,
        });
        if let (Some(modifiers), None) = (presses.next(), presses.next()) {
            *modifiers |= egui::Modifiers::CTRL | egui::Modifiers::COMMAND;
            modifiers.shift |= keys.any_just_released([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
            input.events.retain(|event| !matches!(event, egui::Event::Text(_)));
        }
    });
}

/// After the effects have moved, so that it lies on this frame's surface.
fn show_mask(world: &mut World) {
    world.resource_scope(|world, mut studio: Mut<Studio>| studio.show_mask(world));
}

fn note_cost(mut studio: ResMut<Studio>, start: Res<FrameStart>, time: Res<Time<Real>>) {
    studio.playback.note_cost(time.delta(), start.0.elapsed());
}

fn show_title(studio: Res<Studio>, window: Single<&mut Window>) {
    let name = studio.document.path.file_name().unwrap_or_default().to_string_lossy();
    let title = format!("{}{name} - Wobble", if studio.document.is_unsaved() { "*" } else { "" });
    window.into_inner().map_unchanged(|window| &mut window.title).set_if_neq(title);
}
