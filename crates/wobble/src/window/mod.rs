//! The window: a scene that the mouse orbits, handles and pokes.

mod bar;
mod hands;

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass};

use crate::app::{base_plugins, require_adapter};
use crate::error::{Outcome, failure};
use crate::scene::{GALLERY, Scene};
use crate::show::{Phase, Show};
use crate::stage::Screen;

const SIZE: UVec2 = UVec2::new(1100, 700);

pub fn has_display() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Shows `scene`, or else the gallery.
pub fn open(scene: Option<Scene>) -> Outcome {
    if !has_display() {
        return Err(failure!(
            "there is no display to open a window on; set DISPLAY, or use `wobble render`"
        ));
    }
    require_adapter()?;
    let mut app = App::new();
    let window = Window { title: "Wobble".into(), resolution: SIZE.into(), ..default() };
    let (failures, failed) = std::sync::mpsc::channel();
    app.add_plugins((
        base_plugins().set(WindowPlugin { primary_window: Some(window), ..default() }),
        MeshPickingPlugin,
        EguiPlugin::default(),
    ))
    .add_plugins(hands::plugin)
    .insert_resource(Screen { target: RenderTarget::default(), size: SIZE, active: true })
    .insert_resource(bar::Chosen(scene.is_none().then_some(0)))
    .add_systems(PostUpdate, bar::attach_to_camera)
    .add_systems(EguiPrimaryContextPass, bar::draw)
    .add_systems(Last, move |show: Res<Show>, mut exit: MessageWriter<AppExit>| {
        if let Phase::Failed(failure) = &show.phase {
            let _ = failures.send(failure.clone());
            exit.write(AppExit::error());
        }
    });
    app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
    Show::open(app.world_mut(), scene.map_or_else(|| GALLERY[0].scene(), Ok)?, true);
    match (app.run(), failed.try_recv()) {
        (_, Ok(failure)) => Err(failure),
        (AppExit::Success, _) => Ok(()),
        (AppExit::Error(_), _) => {
            Err(failure!("the window closed on a graphics error, which the log above describes"))
        }
    }
}
