//! A document's files: reading them, writing them, and noticing when something else has.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::document::{Document, Draft};
use crate::error::{Outcome, failure};
use crate::output::PendingFile;
use crate::paths::resolve;
use crate::scene::{Scene, read_text};

/// What was last seen of a document's files.
#[derive(Clone, PartialEq)]
pub(super) struct Home {
    stamps: Vec<Option<(SystemTime, u64)>>,
    /// The file has edits that could not be read, which a save would destroy.
    pub broken: bool,
}

pub(super) fn absolute(path: &Path) -> Outcome<PathBuf> {
    std::path::absolute(path)
        .map_err(|error| failure!("cannot find {}: {error}; check the path", path.display()))
}

fn read(path: &Path) -> Outcome<Draft> {
    let mut draft = Draft { text: read_text(path)?, ..Draft::default() };
    draft.gather_paintings(&Scene::parse(&draft.text, path)?.folder)?;
    Ok(draft)
}

/// A scene file's name, without ".wobble.toml" or ".toml".
pub(super) fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.trim_end_matches(".wobble").to_owned()
}

/// A name for the painting of the mask at `pointer`, which no other painting of the draft has.
pub(super) fn painting_name(draft: &Draft, scene: &Scene, path: &Path, pointer: &str) -> String {
    let mut steps = pointer.split('/').skip(2);
    let object = steps.next().and_then(|index| scene.object.get(index.parse::<usize>().ok()?));
    let object = object.map_or("object".into(), |object| {
        object.name.replace(|letter: char| !letter.is_alphanumeric(), "-")
    });
    let base = format!("{}.{object}.{}", stem(path), steps.next().unwrap_or_default());
    let numbered = (2..).map(|count| format!("{base}-{count}"));
    let mut names = std::iter::once(base.clone()).chain(numbered).map(|name| name + ".paint.toml");
    names.find(|name| !draft.paintings.contains_key(name)).unwrap_or_default()
}

impl Document {
    pub fn open(path: &Path) -> Outcome<Self> {
        let mut document = Self::new(absolute(path)?, read(path)?)?;
        document.note_files(false);
        Ok(document)
    }

    fn stamps(&self) -> Vec<Option<(SystemTime, u64)>> {
        let paintings = self.saved.paintings.keys().map(|name| resolve(self.folder(), name));
        let stamp = |path: PathBuf| {
            path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
        };
        paintings.chain([self.path.clone()]).map(stamp).collect()
    }

    fn note_files(&mut self, broken: bool) {
        self.home = Some(Home { stamps: self.stamps(), broken });
    }

    /// Reads the files again if they have changed, as a step that can be undone.
    pub fn reload(&mut self) -> Option<Outcome<String>> {
        if self.home.as_ref()?.stamps == self.stamps() {
            return None;
        }
        let lost_work = self.is_unsaved();
        let outcome = read(&self.path).and_then(|draft| {
            // A file that was only touched must not take unsaved work off the screen.
            if std::mem::replace(&mut self.saved, draft.clone()) == draft {
                return Ok("The file is as it was.".into());
            }
            self.end_gesture();
            self.commit(draft)?;
            self.end_gesture();
            let hint = if lost_work { " Undo brings back your unsaved version." } else { "" };
            Ok(format!("Reloaded, as the file changed.{hint}"))
        });
        self.note_files(outcome.is_err() && self.path.exists());
        Some(outcome)
    }

    /// Nothing changes, here or in the scene's file, unless all of it can be written.
    pub fn save_as(&mut self, path: &Path) -> Outcome {
        let mut moved = self.clone();
        moved.move_to(absolute(path)?)?;
        // Through a link, it is the file that it points at that is meant.
        let pending = |path: PathBuf, text: String| {
            Ok((PendingFile::new(&path.canonicalize().unwrap_or(path))?, text))
        };
        let paintings =
            moved.draft.paintings.iter().map(|(name, painting)| {
                pending(resolve(moved.folder(), name), painting.to_string())
            });
        let files = paintings.chain([pending(moved.path.clone(), moved.draft.text.clone())]);
        let files = files.collect::<Outcome<Vec<(PendingFile, String)>>>()?;
        files.into_iter().try_for_each(|(file, text)| file.finish(text.as_bytes()))?;
        moved.saved = moved.draft.clone();
        moved.note_files(false);
        *self = moved;
        Ok(())
    }

    /// Rewrites the paths in every step of the history, so that they lead from a new file.
    fn move_to(&mut self, path: PathBuf) -> Outcome {
        if path == self.path {
            return Ok(());
        }
        // ".." leads out of the real folder, not out of a link to it.
        let real = |folder: &Path| folder.canonicalize().unwrap_or(folder.to_owned());
        let (from, to) = (real(self.folder()), real(path.parent().unwrap_or(&path)));
        let scene = &self.scene;
        let rebased = |old: &Draft| {
            let mut new = Draft { text: old.text.clone(), ..Draft::default() };
            let files = old.texts_of(&["model", "texture"]).into_iter();
            for (pointer, name) in files.filter(|(_, name)| {
                from != to && !name.starts_with("builtin:") && Path::new(name).is_relative()
            }) {
                let file = resolve(&from, &name);
                let file =
                    real(file.parent().unwrap_or(&file)).join(file.file_name().unwrap_or_default());
                let relative = pathdiff::diff_paths(&file, &to).unwrap_or(file);
                new.set(&pointer, &relative.to_string_lossy().replace('\\', "/").into())?;
            }
            for (pointer, name) in old.texts_of(&["painted"]) {
                let own = painting_name(&new, scene, &path, &pointer);
                new.set(&pointer, &own.as_str().into())?;
                new.paintings.insert(own, old.paintings.get(&name).cloned().unwrap_or_default());
            }
            Ok(new)
        };
        let draft = rebased(&self.draft)?;
        let past = self.past.iter().map(rebased).collect::<Outcome<_>>()?;
        let future = self.future.iter().map(rebased).collect::<Outcome<_>>()?;
        (self.past, self.future, self.path) = (past, future, path);
        self.become_draft(draft).map(drop)
    }
}
