//! The bar of gallery scenes, and the hint under the scene.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, PrimaryEguiContext, egui};

use crate::scene::GALLERY;
use crate::show::Show;
use crate::stage::Focus;

/// The gallery scene that is on show, or `None` for the user's own.
#[derive(Resource)]
pub(super) struct Chosen(pub Option<usize>);

pub(super) fn attach_to_camera(cameras: Query<Entity, Added<Focus>>, mut commands: Commands) {
    for camera in &cameras {
        commands.entity(camera).insert(PrimaryEguiContext);
    }
}

pub(super) fn draw(
    mut contexts: EguiContexts,
    mut chosen: ResMut<Chosen>,
    show: Res<Show>,
    mut commands: Commands,
) -> Result {
    let context = contexts.ctx_mut()?;
    let mut scene = None;
    egui::Area::new("scenes".into()).anchor(egui::Align2::CENTER_TOP, [0.0, 10.0]).show(
        context,
        |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.horizontal(|ui| {
                    let label = |text: &str| egui::RichText::new(text).size(15.0);
                    for (index, entry) in GALLERY
                        .iter()
                        .enumerate()
                        .filter(|_| chosen.0.is_some())
                        .collect::<Vec<_>>()
                    {
                        if ui
                            .selectable_value(&mut chosen.0, Some(index), label(entry.name))
                            .clicked()
                        {
                            scene = entry.scene().ok();
                        }
                    }
                    if ui.button(label("Restart")).clicked() {
                        scene = Some(show.scene.clone());
                    }
                });
            });
        },
    );
    let mut hints = vec!["Drag the backdrop to orbit, scroll to zoom"];
    if show.scene.object.iter().any(|object| object.liquid.is_some()) {
        hints.push("Drag a vessel to move it, right-drag to turn it");
    }
    if show.scene.object.iter().any(|object| object.jelly.is_some()) {
        hints.push("Click the jelly");
    }
    egui::Area::new("hints".into())
        .anchor(egui::Align2::CENTER_BOTTOM, [0.0, -10.0])
        .interactable(false)
        .show(context, |ui| {
            egui::Frame::popup(ui.style())
                .show(ui, |ui| ui.add(egui::Label::new(hints.join("   |   ")).extend()));
        });
    if let Some(scene) = scene {
        commands.queue(move |world: &mut World| Show::open(world, scene, true));
    }
    Ok(())
}
