//! A small game: fill the tankard as each guest asks, and serve it. This file is its controls and its panel.
//! All that it does with liquid is in `tavern/rounds.rs`.

#[path = "tavern/hands.rs"]
pub(crate) mod hands;
#[path = "tavern/room.rs"]
pub(crate) mod room;
#[path = "tavern/rounds.rs"]
pub(crate) mod rounds;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};
use bevy_wobble::{ComputedLiquid, WobblePlugin};

use hands::Hands;
use room::Tankard;
use rounds::{Deed, Tavern};

const HELP: &str = "The mouse slides the tankard. Hold 1 for ale, 3 for rum, and S to shake. 2 ladles broth.\n\
    Enter serves, W wipes up round the tankard, B smashes the bottle, F5 saves, and F9 loads.";

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, EguiPlugin::default(), WobblePlugin, game))
        .add_systems(Startup, room::light)
        .add_systems(PreUpdate, control.after(bevy::input::InputSystems))
        .add_systems(EguiPrimaryContextPass, panel)
        .run();
}

/// All of the game that needs no window.
pub(crate) fn game(app: &mut App) {
    app.add_plugins((room::plugin, hands::plugin, rounds::plugin));
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut hands: ResMut<Hands>,
    mut deeds: MessageWriter<Deed>,
) {
    let ray = window.cursor_position().and_then(|at| camera.0.viewport_to_world(camera.1, at).ok());
    let point =
        ray.and_then(|ray| ray.plane_intersection_point(Vec3::ZERO, InfinitePlane3d::new(Vec3::Z)));
    hands.place = point.map_or(hands.place, |point| point.x.clamp(room::TAP, 0.6));
    [hands.draws_ale, hands.pours_rum, hands.shakes] =
        [KeyCode::Digit1, KeyCode::Digit3, KeyCode::KeyS].map(|key| keys.pressed(key));
    if keys.just_pressed(KeyCode::Digit2) {
        hands.ladling.get_or_insert(0.0);
    }
    hands.has_thrown |= keys.just_pressed(KeyCode::KeyB);
    let bound = [
        (KeyCode::Enter, Deed::Serve),
        (KeyCode::KeyW, Deed::Wipe),
        (KeyCode::F5, Deed::Save),
        (KeyCode::F9, Deed::Load),
    ];
    deeds.write_batch(
        bound.into_iter().filter(|(key, _)| keys.just_pressed(*key)).map(|(_, deed)| deed),
    );
}

fn panel(
    mut contexts: EguiContexts,
    tavern: Res<Tavern>,
    tankard: Single<&ComputedLiquid, With<Tankard>>,
) -> Result {
    egui::Area::new("panel".into()).fixed_pos([12.0, 12.0]).show(contexts.ctx_mut()?, |ui| {
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            ui.heading(format!("{} coins. \"{}\"", tavern.coins, tavern.order().words));
            let held = Vec::from_iter(
                tankard
                    .contents()
                    .iter()
                    .map(|(name, litres)| format!("{:.0} mL {name}", 1000.0 * litres)),
            );
            ui.label(format!(
                "The tankard is {:.0}% full. {}",
                100.0 * tankard.fill(),
                held.join(", ")
            ));
            ui.strong(&tavern.news);
            ui.weak(HELP);
        });
    });
    Ok(())
}
