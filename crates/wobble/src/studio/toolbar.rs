//! The bar of commands and gallery scenes, and their keys.

use bevy::prelude::World;
use bevy_egui::egui::{self, Button, Key, Modifiers, Ui};

use super::dialogs::Purpose;
use super::files::Departure;
use super::storage::stem;
use super::{HAS_FILES, Studio};
use crate::scene::GALLERY;

impl Studio {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, is_narrow: bool, world: &mut World) {
        ui.add_space(3.0);
        ui.horizontal_wrapped(|ui| {
            if HAS_FILES {
                self.file_buttons(ui, world);
                ui.separator();
            }
            if ui
                .add_enabled(!self.document.past.is_empty(), Button::new("Undo"))
                .on_hover_text("Ctrl+Z")
                .clicked()
            {
                self.document.undo();
            }
            if ui
                .add_enabled(!self.document.future.is_empty(), Button::new("Redo"))
                .on_hover_text("Ctrl+Y")
                .clicked()
            {
                self.document.redo();
            }
            ui.separator();
            ui.weak("Gallery");
            for entry in GALLERY {
                let is_open =
                    self.document.home.is_none() && stem(&self.document.path) == entry.name;
                if ui.selectable_label(is_open, entry.name).clicked() {
                    self.ask_to(Departure::Gallery(entry), world);
                }
            }
            ui.separator();
            let is_shown = self.shows_panel.unwrap_or(!is_narrow);
            if ui.selectable_label(is_shown, "Settings").clicked() {
                self.shows_panel = Some(!is_shown);
            }
        });
        ui.add_space(1.0);
    }

    fn file_buttons(&mut self, ui: &mut Ui, world: &mut World) {
        if ui
            .button("Open")
            .on_hover_text("A model or a scene. Ctrl+O, or drop a file on the window")
            .clicked()
        {
            self.choose_file(Purpose::Open);
        }
        if ui.button("Save").on_hover_text("Ctrl+S").clicked() {
            self.save(None, world);
        }
        if ui.button("Save as").on_hover_text("Ctrl+Shift+S").clicked() {
            self.choose_file(Purpose::Save(None));
        }
        let bake = ui.add_enabled(self.baking.is_none(), Button::new("Bake"));
        if bake.on_hover_text("Writes an animated GLB that plays in any engine").clicked() {
            self.choose_file(Purpose::Bake);
        }
    }

    pub(super) fn shortcuts(&mut self, ui: &Ui, world: &mut World) {
        if self.dialog.is_some() {
            return;
        }
        let pressed = |modifiers: Modifiers, key: Key| {
            ui.input_mut(|input| input.consume_key(modifiers, key))
        };
        let (command, shifted) = (Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT);
        if pressed(shifted, Key::S) {
            self.choose_file(Purpose::Save(None));
        } else if pressed(command, Key::S) {
            self.save(None, world);
        } else if pressed(command, Key::O) {
            self.choose_file(Purpose::Open);
        }
        if egui::Context::egui_wants_keyboard_input(ui.ctx()) {
            return;
        }
        if pressed(shifted, Key::Z) || pressed(command, Key::Y) {
            self.document.redo();
        } else if pressed(command, Key::Z) {
            self.document.undo();
        } else if pressed(Modifiers::NONE, Key::Space) {
            self.playback.paused ^= true;
        } else if pressed(Modifiers::NONE, Key::Escape) {
            self.brush.put_away();
        }
    }
}
