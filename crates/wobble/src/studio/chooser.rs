//! The dialog that picks a file. A web page has none.

use std::path::{Path, PathBuf};

use bevy_egui::egui::Context;

/// What a file is picked for.
#[cfg_attr(target_family = "wasm", expect(dead_code))]
pub(super) struct Wanted<'a> {
    pub title: &'a str,
    pub extensions: &'a [&'static str],
    pub folder: &'a Path,
    /// The name to offer, if it is to be written.
    pub name: Option<String>,
}

#[cfg(not(target_family = "wasm"))]
pub(super) struct Chooser(Box<egui_file_dialog::FileDialog>);

#[cfg(not(target_family = "wasm"))]
impl Chooser {
    pub fn new(wanted: Wanted) -> Option<Self> {
        let kinds = wanted.extensions.join(", ");
        let mut dialog = egui_file_dialog::FileDialog::new()
            .title(wanted.title)
            .anchor(bevy_egui::egui::Align2::CENTER_CENTER, [0.0; 2])
            .initial_directory(wanted.folder.to_owned())
            .default_file_name(wanted.name.as_deref().unwrap_or_default())
            .add_file_filter_extensions(&kinds, wanted.extensions.to_vec())
            .default_file_filter(&kinds)
            .allow_path_edit_to_save_file_without_extension(true);
        if wanted.name.is_some() {
            dialog.save_file()
        } else {
            dialog.pick_file()
        }
        Some(Self(dialog.into()))
    }

    /// `None` while it is open, and then the file, unless it was cancelled.
    pub fn show(&mut self, context: &Context) -> Option<Option<PathBuf>> {
        let is_open = *self.0.update(context).state() == egui_file_dialog::DialogState::Open;
        (!is_open).then(|| self.0.take_picked())
    }
}

#[cfg(target_family = "wasm")]
pub(super) enum Chooser {}

#[cfg(target_family = "wasm")]
impl Chooser {
    pub fn new(_: Wanted) -> Option<Self> {
        None
    }

    pub fn show(&mut self, _: &Context) -> Option<Option<PathBuf>> {
        match *self {}
    }
}
