//! The questions that the studio asks.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use bevy::prelude::World;
use bevy_egui::egui::{self, Key, Ui};

use super::Studio;
use super::files::Departure;
use super::storage::{absolute, stem};
use crate::paths::is_model;

const WIDTH: f32 = 520.0;

#[derive(Clone)]
pub(super) enum Purpose {
    Open,
    /// With what is to follow the save.
    Save(Option<Departure>),
    Bake,
}

#[derive(Clone)]
pub(super) enum Dialog {
    /// `fresh` is set until the path has been given the keyboard.
    Choose {
        purpose: Purpose,
        typed: String,
        fresh: bool,
    },
    Replace(PathBuf, Purpose),
    Unsaved(Departure),
}

impl Studio {
    pub(super) fn choose_file(&mut self, purpose: Purpose) {
        let own = absolute(&self.document.path).unwrap_or_default();
        let name = match purpose {
            Purpose::Open => String::new(),
            Purpose::Save(_) => own.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Purpose::Bake => format!("{}.baked.glb", stem(&own)),
        };
        let typed = own.with_file_name(name).display().to_string();
        self.dialog = Some(Dialog::Choose { purpose, typed, fresh: true });
    }

    pub(super) fn dialogs(&mut self, ui: &Ui, world: &mut World) {
        let Some(mut dialog) = self.dialog.take() else {
            return;
        };
        let modal = egui::Modal::new("dialog".into()).show(ui.ctx(), |ui| {
            ui.set_width(WIDTH);
            let (choices, entered): (&[&str], bool) = match &mut dialog {
                Dialog::Choose { purpose, typed, fresh } => {
                    (&["OK"], chooser(ui, purpose, typed, fresh))
                }
                Dialog::Replace(path, _) => {
                    ui.label(format!("{} exists, and holds something else.", path.display()));
                    (&["Replace"], false)
                }
                Dialog::Unsaved(_) => {
                    ui.label("This scene has changes that are not saved.");
                    (&["Save changes", "Discard changes"], false)
                }
            };
            ui.separator();
            ui.horizontal(|ui| {
                let clicked: Vec<bool> =
                    choices.iter().map(|&choice| ui.button(choice).clicked()).collect();
                if ui.button("Cancel").clicked() {
                    ui.close();
                }
                clicked.iter().position(|&clicked| clicked).or(entered.then_some(0))
            })
            .inner
        });
        match (modal.inner, dialog) {
            (None, dialog) => self.dialog = Some(dialog).filter(|_| !modal.should_close()),
            (Some(_), Dialog::Choose { purpose, typed, .. }) => {
                self.take_typed(purpose, &typed, world)
            }
            (Some(_), Dialog::Replace(path, purpose)) => self.use_file(&path, purpose, world),
            (Some(0), Dialog::Unsaved(departure)) => self.save(Some(departure), world),
            (Some(_), Dialog::Unsaved(departure)) => self.depart(departure, world),
        }
    }

    fn take_typed(&mut self, purpose: Purpose, typed: &str, world: &mut World) {
        // Windows puts quotes round a path that is copied.
        let mut path = self.document.folder().join(typed.trim().trim_matches('"'));
        if path.is_dir() {
            let typed = path.join("").display().to_string();
            self.dialog = Some(Dialog::Choose { purpose, typed, fresh: true });
            return;
        }
        match purpose {
            Purpose::Open => return self.use_file(&path, purpose, world),
            Purpose::Save(_) if !has_extension(&path, "toml") => {
                path.as_mut_os_string().push(".wobble.toml")
            }
            Purpose::Bake if !has_extension(&path, "glb") => path.as_mut_os_string().push(".glb"),
            _ => {}
        }
        if path.exists() {
            self.dialog = Some(Dialog::Replace(path, purpose));
        } else {
            self.use_file(&path, purpose, world);
        }
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// A path to type, over a list of its folder. Returns whether the path was confirmed.
fn chooser(ui: &mut Ui, purpose: &Purpose, typed: &mut String, fresh: &mut bool) -> bool {
    let (title, suits): (&str, fn(&Path) -> bool) = match purpose {
        Purpose::Open => {
            ("Open a model or a scene", |path| is_model(path) || has_extension(path, "toml"))
        }
        Purpose::Save(_) => ("Save the scene", |path| has_extension(path, "toml")),
        Purpose::Bake => ("Bake an animated GLB", |path| has_extension(path, "glb")),
    };
    ui.heading(title);
    let field = ui.add(egui::TextEdit::singleline(typed).desired_width(WIDTH));
    let mut confirmed = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    // A dialog's first frame only measures it, and takes no focus.
    *fresh &= !field.has_focus() && !confirmed;
    if *fresh {
        egui::text_edit::TextEditState::default().store(ui.ctx(), field.id);
        field.request_focus();
    }
    let (folder, name) =
        typed.split_at(typed.rfind(std::path::is_separator).map_or(0, |at| at + 1));
    let (folder, name) = (
        PathBuf::from(folder),
        if matches!(purpose, Purpose::Open) { "" } else { name }.to_owned(),
    );
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut rows: Vec<(bool, String, PathBuf)> = visible
        .map(|entry| {
            (!entry.path().is_dir(), entry.file_name().to_string_lossy().into_owned(), entry.path())
        })
        .filter(|(is_file, name, path)| !is_file || (suits(path) && !name.ends_with(".paint.toml")))
        .chain(folder.parent().map(|parent| (false, "..".into(), parent.to_owned())))
        .collect();
    rows.sort_by_cached_key(|(is_file, name, _)| (*is_file, name.to_lowercase()));
    egui::ScrollArea::vertical()
        .min_scrolled_height(280.0)
        .max_height(280.0)
        .auto_shrink(false)
        .show(ui, |ui| {
            for (is_file, label, path) in rows {
                let label = if is_file { label } else { format!("{label}{MAIN_SEPARATOR}") };
                let row = ui.selectable_label(Path::new(typed) == path, label);
                if row.clicked() {
                    *typed = if is_file { path } else { path.join(&name) }.display().to_string();
                }
                confirmed |= is_file && row.double_clicked();
            }
        });
    confirmed
}
