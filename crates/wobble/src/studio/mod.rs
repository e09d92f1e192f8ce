//! The studio: a scene that the mouse handles, beside a panel of its settings.

mod auto;
mod brush;
mod chooser;
mod controls;
mod dialogs;
mod document;
mod files;
mod hands;
mod inspector;
mod named;
mod overlays;
mod playback;
mod recording;
mod staging;
mod storage;
mod timeline;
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

/// A web page can open and save none.
const HAS_FILES: bool = !cfg!(target_family = "wasm");

#[derive(Resource)]
pub struct Studio {
    document: Document,
    staging: staging::Staging,
    playback: playback::Playback,
    timeline: timeline::Timeline,
    recording: recording::Recording,
    hands: hands::Hands,
    brush: brush::Brush,
    dialog: Option<dialogs::Dialog>,
    /// The object whose settings are in the panel.
    selected: usize,
    /// Until the user says, it shows where there is room beside the scene.
    shows_panel: Option<bool>,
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
            timeline: default(),
            recording: default(),
            hands: default(),
            brush: default(),
            dialog: None,
            shows_panel: None,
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
        let is_narrow = ui.available_width() < 2.0 * inspector::WIDTH;
        Panel::top("toolbar").show_inside(ui, |ui| self.toolbar(ui, is_narrow, world));
        Panel::bottom("playback").show_inside(ui, |ui| self.playback_bar(ui, world));
        if self.shows_panel.unwrap_or(!is_narrow) {
            let panel = match is_narrow {
                true => Panel::bottom("sheet").exact_size(0.5 * ui.available_height()),
                false => Panel::right("inspector").exact_size(inspector::WIDTH),
            };
            panel.resizable(false).show_inside(ui, |ui| {
                egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.inspector(ui, world));
            });
        }
        self.viewport(ui, world);
        self.dialogs(ui, world);
        let is_dragging = ui.input(|input| input.pointer.any_down());
        self.record(is_dragging, world);
        if !is_dragging {
            self.document.end_gesture();
        }
        self.restage(world);
        self.seek(world);
        self.playback.set_clock(world);
    }

    /// Sets the value at a JSON pointer into the scene file; null removes it.
    fn set(&mut self, pointer: &str, value: Json) {
        // An object has a model or a shape, and its part and its clip were the other's.
        let (owner, key) = pointer.rsplit_once('/').unwrap_or_default();
        let outdated: &[&str] = match key {
            "model" if self.document.get(owner)["shape"].is_string() => &["shape", "part"],
            "shape" if self.document.get(owner)["model"].is_string() => {
                &["model", "part", "animation"]
            }
            _ => &[],
        };
        let cleared = outdated.iter().map(|key| (format!("{owner}/{key}"), Json::Null));
        let edits: Vec<_> = cleared.chain([(pointer.to_owned(), value)]).collect();
        let outcome = self.document.set_all(&edits);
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
