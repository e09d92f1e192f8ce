//! The questions that the studio asks.

use std::path::{Path, PathBuf};

use bevy::prelude::World;
use bevy_egui::egui::{self, Ui};

use super::chooser::{Chooser, Wanted};
use super::files::Departure;
use super::storage::{absolute, stem};
use super::{HAS_FILES, Studio};
use crate::error::failure;
use crate::paths::extension;

const WIDTH: f32 = 420.0;

#[derive(Clone)]
pub(super) enum Purpose {
    Open,
    /// With what is to follow the save.
    Save(Option<Departure>),
    Bake,
}

pub(super) enum Dialog {
    Choose(Chooser, Purpose),
    Replace(PathBuf, Purpose),
    Unsaved(Departure),
}

impl Studio {
    pub(super) fn choose_file(&mut self, purpose: Purpose) {
        let own = absolute(&self.document.path).unwrap_or_default();
        let (title, extensions, name): (_, &[&str], _) = match purpose {
            Purpose::Open => ("Open a model or a scene", &["glb", "gltf", "obj", "toml"], None),
            Purpose::Save(_) => {
                ("Save the scene", &["toml"], own.file_name().map(|it| it.to_string_lossy().into()))
            }
            Purpose::Bake => {
                ("Bake an animated GLB", &["glb"], Some(format!("{}.baked.glb", stem(&own))))
            }
        };
        match Chooser::new(Wanted {
            title,
            extensions,
            folder: own.parent().unwrap_or(Path::new(".")),
            name,
        }) {
            Some(chooser) => self.dialog = Some(Dialog::Choose(chooser, purpose)),
            None => {
                self.notice = Some(Err(failure!(
                    "This page cannot open or save files; the desktop program can."
                )))
            }
        }
    }

    pub(super) fn dialogs(&mut self, ui: &Ui, world: &mut World) {
        match self.dialog.take() {
            None => {}
            Some(Dialog::Choose(mut chooser, purpose)) => match chooser.show(ui.ctx()) {
                None => self.dialog = Some(Dialog::Choose(chooser, purpose)),
                Some(path) => {
                    path.into_iter().for_each(|path| self.take_chosen(purpose.clone(), path, world))
                }
            },
            Some(Dialog::Replace(path, purpose)) => {
                match ask(
                    ui,
                    &format!("{} exists, and holds something else.", path.display()),
                    &["Replace"],
                ) {
                    None => self.dialog = Some(Dialog::Replace(path, purpose)),
                    Some("Replace") => self.use_file(&path, purpose, world),
                    Some(_) => {}
                }
            }
            Some(Dialog::Unsaved(departure)) => {
                let choices = &["Save changes", "Discard changes"][usize::from(!HAS_FILES)..];
                match ask(ui, "This scene has changes that are not saved.", choices) {
                    None => self.dialog = Some(Dialog::Unsaved(departure)),
                    Some("Save changes") => self.save(Some(departure), world),
                    Some("Discard changes") => self.depart(departure, world),
                    Some(_) => {}
                }
            }
        }
    }

    fn take_chosen(&mut self, purpose: Purpose, mut path: PathBuf, world: &mut World) {
        let ending = match (&purpose, extension(&path).as_str()) {
            (Purpose::Open, _) | (Purpose::Save(_), "toml") | (Purpose::Bake, "glb") => "",
            (Purpose::Save(_), _) => ".wobble.toml",
            (Purpose::Bake, _) => ".glb",
        };
        path.as_mut_os_string().push(ending);
        // The chooser has asked only about the name as it was typed.
        match path.exists() && !ending.is_empty() {
            true => self.dialog = Some(Dialog::Replace(path, purpose)),
            false => self.use_file(&path, purpose, world),
        }
    }
}

/// The answer, once there is one.
fn ask(ui: &Ui, question: &str, choices: &[&'static str]) -> Option<&'static str> {
    let modal = egui::Modal::new("dialog".into()).show(ui.ctx(), |ui| {
        ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 40.0));
        ui.label(question);
        ui.separator();
        let buttons = choices.iter().copied().chain(["Cancel"]);
        ui.horizontal(|ui| {
            buttons.fold(None, |answer, it| ui.button(it).clicked().then_some(it).or(answer))
        })
        .inner
    });
    modal.inner.or(modal.should_close().then_some("Cancel"))
}
