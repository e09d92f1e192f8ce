//! Opening, saving, baking and closing, without losing work.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::Studio;
use super::dialogs::{Dialog, Purpose};
use super::staging::Staging;
use crate::bake::{self, Limits};
use crate::error::failure;
use crate::paths::is_model;
use crate::scene::{GalleryScene, Scene, Source};

/// A way of leaving the document.
#[derive(Clone)]
pub(super) enum Departure {
    Open(PathBuf),
    Gallery(&'static GalleryScene),
    Quit,
}

impl Studio {
    pub(super) fn watch_files(&mut self, ui: &Ui, world: &mut World) {
        if let Some(path) = ui.input(|input| input.raw.dropped_files.first()?.path.clone()) {
            self.ask_to(Departure::Open(path), world);
        }
        if let Some(news) = self.document.reload() {
            self.notice = Some(news);
        }
        if let Some(thread) = self.baking.take_if(|thread| thread.is_finished()) {
            self.notice = Some(
                thread.join().unwrap_or(Err(failure!("the bake crashed; please report this"))),
            );
        }
    }

    pub(super) fn ask_to(&mut self, departure: Departure, world: &mut World) {
        if self.document.is_unsaved() {
            self.dialog = Some(Dialog::Unsaved(departure));
        } else {
            self.depart(departure, world);
        }
    }

    pub(super) fn depart(&mut self, departure: Departure, world: &mut World) {
        let source = match &departure {
            Departure::Open(path) if is_model(path) => {
                Source::Model(Scene::of_model(path, None, None, None).into())
            }
            Departure::Open(path) => Source::File(path),
            Departure::Gallery(entry) => Source::Gallery(entry),
            Departure::Quit => {
                // A bake that is under way is worth the wait.
                let baked = self.baking.take().and_then(|thread| thread.join().ok());
                self.ending = Some(baked.transpose().map(drop));
                return;
            }
        };
        let opened = Staging::open(world, source, Some((&self.document, &self.staging)));
        if let Some(opened) = self.complain(opened) {
            (self.document, self.staging) = opened;
            (self.selected, self.notice, self.hands) =
                (self.document.first_prop(), None, default());
            (self.timeline, self.recording) = default();
            self.brush.put_away();
        }
    }

    /// Saves to the document's file, or asks for one.
    pub(super) fn save(&mut self, then: Option<Departure>, world: &mut World) {
        let path = self.document.path.clone();
        match &self.document.home {
            None => self.choose_file(Purpose::Save(then)),
            Some(home) if home.broken => {
                self.dialog = Some(Dialog::Replace(path, Purpose::Save(then)))
            }
            Some(_) => self.use_file(&path, Purpose::Save(then), world),
        }
    }

    pub(super) fn use_file(&mut self, path: &Path, purpose: Purpose, world: &mut World) {
        match purpose {
            Purpose::Open => self.ask_to(Departure::Open(path.to_owned()), world),
            Purpose::Save(then) => {
                let saved = self.document.save_as(path);
                if self.complain(saved).is_some() {
                    self.notice = Some(Ok(format!("Saved {}.", path.display())));
                    then.into_iter().for_each(|departure| self.depart(departure, world));
                }
            }
            Purpose::Bake => {
                let (scene, path) = (self.document.scene.clone(), path.to_owned());
                self.notice = Some(Ok(format!("Baking {}…", path.display())));
                self.baking = Some(std::thread::spawn(move || {
                    bake::to_file(scene, &path, None, Limits::default())
                }));
            }
        }
    }
}
