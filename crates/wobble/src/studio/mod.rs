//! The studio: a scene that the mouse handles, beside a panel of its settings.

mod brush;
mod controls;
mod dialogs;
mod document;
mod files;
mod hands;
mod inspector;
mod overlays;
mod playback;
mod staging;
mod storage;
mod toolbar;
mod viewport;
mod window;

use std::thread::JoinHandle;

use bevy::prelude::*;
use bevy_egui::egui::{self, Panel, Ui};
use serde_json::Value as Json;

use crate::error::{Failure, Outcome};
use crate::scene::Source;
use crate::show::Actor;
use document::Document;

pub use window::{has_display, open};

#[derive(Resource)]
pub struct Studio {
    document: Document,
    staging: staging::Staging,
    playback: playback::Playback,
    hands: hands::Hands,
    brush: brush::Brush,
    dialog: Option<dialogs::Dialog>,
    /// The object whose settings are in the panel.
    selected: usize,
    shows_panel: bool,
    shows_findings: bool,
    /// The last thing that happened, good or bad.
    notice: Option<Outcome<String>>,
    baking: Option<JoinHandle<Outcome<String>>>,
    /// The picture of the scene, once a window has registered it.
    canvas: Option<egui::TextureId>,
    /// Set when the studio is to close.
    pub ending: Option<Outcome>,
}

impl Studio {
    pub fn new(world: &mut World, source: Source) -> Outcome<Self> {
        let (document, staging) = staging::Staging::open(world, source, None)?;
        Ok(Self {
            selected: document.first_prop(),
            document,
            staging,
            playback: default(),
            hands: default(),
            brush: default(),
            dialog: None,

            shows_panel: true,
            shows_findings: false,
            notice: None,
            baking: None,
            canvas: None,
            ending: None,
        })
    }

    /// Draws the interface, and does what the user asked of it.
    pub fn frame(&mut self, ui: &mut Ui, world: &mut World) {
        self.watch_files(ui, world);
        self.shortcuts(ui, world);
        Panel::top("toolbar").show_inside(ui, |ui| self.toolbar(ui, world));
        Panel::bottom("playback").show_inside(ui, |ui| self.playback_bar(ui, world));
        if self.shows_panel {
            Panel::right("inspector").resizable(false).exact_size(inspector::WIDTH).show_inside(
                ui,
                |ui| {
                    egui::ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| self.inspector(ui, world));
                },
            );
        }
        self.viewport(ui, world);
        self.dialogs(ui, world);
        if !ui.input(|input| input.pointer.any_down()) {
            self.document.end_gesture();
        }
        self.restage(world);
    }

    /// Sets the value at a JSON pointer into the scene file; null removes it.
    fn set(&mut self, pointer: &str, value: Json) {
        let outcome = self.document.set(pointer, &value);
        self.complain(outcome);
    }

    fn complain<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|failure: Failure| self.notice = Some(Err(failure))).ok()
    }

    /// The first copy of the selected object.
    fn selected_actor(&self, world: &mut World) -> Option<Entity> {
        let mut actors = world.query::<(Entity, &Actor)>();
        actors
            .iter(world)
            .find(|(_, actor)| actor.object == self.selected)
            .map(|(entity, _)| entity)
    }
}
