//! The scene that is being edited, with its history. The file's text is what is edited, so its
//! comments and order stay.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bevy_wobble::Painting;
use serde_json::Value as Json;
use toml_edit::DocumentMut;

use super::storage::Home;
use crate::error::{Outcome, failure};
use crate::scene::{Scene, edit, read_painting};

const MOST_UNDOS: usize = 500;

/// All that a save writes.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Draft {
    pub text: String,
    /// By the names of their files.
    pub paintings: BTreeMap<String, Painting>,
}

impl Draft {
    pub fn values(&self) -> Json {
        toml::from_str(&self.text).unwrap_or_default()
    }

    pub fn set(&mut self, pointer: &str, value: &Json) -> Outcome {
        let mut document: DocumentMut = self.text.parse().map_err(|error| failure!("{error}"))?;
        edit::set(&mut document, pointer, value);
        let windows = self.text.contains("\r\n");
        self.text = document.to_string();
        if windows {
            self.text = self.text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        Ok(())
    }

    /// The pointer and text of every value that has one of these keys.
    pub fn texts_of(&self, keys: &[&str]) -> Vec<(String, String)> {
        let (mut found, mut pending) = (Vec::new(), vec![(String::new(), self.values())]);
        while let Some((pointer, value)) = pending.pop() {
            match value {
                Json::Object(fields) => pending.extend(
                    fields.into_iter().map(|(key, field)| (format!("{pointer}/{key}"), field)),
                ),
                Json::Array(items) => pending.extend(
                    (0..).zip(items).map(|(index, item)| (format!("{pointer}/{index}"), item)),
                ),
                Json::String(text)
                    if pointer.rsplit('/').next().is_some_and(|key| keys.contains(&key)) =>
                {
                    found.push((pointer, text))
                }
                _ => {}
            }
        }
        found
    }

    /// Holds just the paintings that the text names, reading any that it lacks.
    pub fn gather_paintings(&mut self, folder: &Path) -> Outcome {
        let painting = |(_, name): (String, String)| {
            let known = self.paintings.get(&name).cloned();
            known.map_or_else(|| read_painting(folder, &name), Ok).map(|painting| (name, painting))
        };
        self.paintings =
            self.texts_of(&["painted"]).into_iter().map(painting).collect::<Outcome<_>>()?;
        Ok(())
    }
}

#[derive(Clone)]
pub(super) struct Document {
    /// Its file, or where a new scene's would be. Paths in it start from this one's folder.
    pub path: PathBuf,
    /// Once it is in a file.
    pub home: Option<Home>,
    pub draft: Draft,
    /// As it was opened or last saved.
    pub saved: Draft,
    pub past: Vec<Draft>,
    pub future: Vec<Draft>,
    /// What the draft says.
    pub scene: Scene,
    pub values: Json,
    /// Whether `scene` is newer than what is on show.
    pub changed: bool,
    /// The changes of one drag are one step of the history.
    in_gesture: bool,
}

impl Document {
    pub fn new(path: PathBuf, draft: Draft) -> Outcome<Self> {
        let mut document = Self {
            path,
            home: None,
            draft: Draft::default(),
            saved: draft.clone(),
            past: Vec::new(),
            future: Vec::new(),
            scene: Scene::default(),
            values: Json::Null,
            changed: false,
            in_gesture: false,
        };
        document.become_draft(draft)?;
        document.changed = false;
        Ok(document)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The object to start with: the first that has an effect.
    pub fn first_prop(&self) -> usize {
        self.scene
            .object
            .iter()
            .position(|object| object.effects.liquid.is_some() || object.deforms())
            .unwrap_or(0)
    }

    pub fn is_unsaved(&self) -> bool {
        self.draft != self.saved
    }

    /// Null where the file is silent.
    pub fn get(&self, pointer: &str) -> &Json {
        self.values.pointer(pointer).unwrap_or(&Json::Null)
    }

    /// As one step, so that what is valid only together can be changed together.
    pub fn set_all(&mut self, edits: &[(String, Json)]) -> Outcome {
        let mut draft = self.draft.clone();
        edits.iter().try_for_each(|(pointer, value)| draft.set(pointer, value))?;
        self.commit(draft)
    }

    /// Makes this the next step of the history, unless it is no valid scene.
    pub fn commit(&mut self, draft: Draft) -> Outcome {
        if draft == self.draft {
            return Ok(());
        }
        let old = self.become_draft(draft)?;
        if !std::mem::replace(&mut self.in_gesture, true) {
            self.past.push(old);
            self.past.drain(..self.past.len().saturating_sub(MOST_UNDOS));
        }
        self.future.clear();
        Ok(())
    }

    pub fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    pub fn undo(&mut self) {
        let undone = self.past.pop().and_then(|draft| self.become_draft(draft).ok());
        self.future.extend(undone);
    }

    pub fn redo(&mut self) {
        let redone = self.future.pop().and_then(|draft| self.become_draft(draft).ok());
        self.past.extend(redone);
    }

    /// Returns the draft that it replaces.
    pub fn become_draft(&mut self, mut draft: Draft) -> Outcome<Draft> {
        let scene = Scene::parse(&draft.text, &self.path)?;
        draft.gather_paintings(self.folder())?;
        self.scene = Scene { paintings: draft.paintings.clone(), ..scene };
        (self.values, self.changed) = (draft.values(), true);
        Ok(std::mem::replace(&mut self.draft, draft))
    }
}
