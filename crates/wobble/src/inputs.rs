//! The files that a scene was read from, which no output may replace.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::Resource;

use crate::error::{Outcome, failure};

/// Clones share one list. Every reader of a scene's files goes through it.
#[derive(Resource, Clone, Default)]
pub struct Inputs(Arc<Mutex<BTreeSet<PathBuf>>>);

impl Inputs {
    pub fn note(&self, path: &Path) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
    }

    pub fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.note(path);
        std::fs::read(path)
    }

    /// Compares the files themselves, so no link or other spelling of a path gets past.
    pub fn refuse_to_replace(&self, outputs: &[PathBuf]) -> Outcome {
        // Opening a pipe to identify it would block, and one file has one length.
        let length = |path: &Path| Some(path.metadata().ok().filter(|it| it.is_file())?.len());
        let paths = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut by_length: HashMap<u64, Vec<&PathBuf>> = HashMap::new();
        for (length, input) in paths.iter().filter_map(|input| Some((length(input)?, input))) {
            by_length.entry(length).or_default().push(input);
        }
        for output in outputs {
            let mut alike = length(output).and_then(|it| by_length.get(&it)).into_iter().flatten();
            if let Some(input) =
                alike.find(|it| same_file::is_same_file(it, output).unwrap_or(false))
            {
                return Err(failure!(
                    "writing {} would replace {}, which the scene reads; give the output another name",
                    output.display(),
                    input.display()
                ));
            }
        }
        Ok(())
    }
}
