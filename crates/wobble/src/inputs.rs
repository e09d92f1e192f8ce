//! The files that a scene was read from, which no output may replace.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::Resource;

use crate::error::{Outcome, failure};

/// Clones share one list. Every reader of a scene's files goes through it.
#[derive(Resource, Clone, Default)]
pub struct Inputs(Arc<Mutex<Vec<PathBuf>>>);

impl Inputs {
    pub fn note(&self, path: &Path) {
        let mut paths = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !paths.iter().any(|known| known == path) {
            paths.push(path.to_owned());
        }
    }

    pub fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.note(path);
        std::fs::read(path)
    }

    /// Compares the files themselves, so no link or other spelling of a path gets past.
    pub fn refuse_to_replace(&self, output: &Path) -> Outcome {
        let paths = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Opening a pipe to identify it would block.
        let mut files = paths.iter().filter(|input| output.is_file() && input.is_file());
        match files.find(|input| same_file::is_same_file(input, output).unwrap_or(false)) {
            Some(input) => Err(failure!(
                "writing {} would replace {}, which the scene reads; give the output another name",
                output.display(),
                input.display()
            )),
            None => Ok(()),
        }
    }
}
