//! Paths as files and users write them.

use std::path::{Path, PathBuf};

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_model(path: &Path) -> bool {
    matches!(extension(path).as_str(), "glb" | "gltf" | "obj")
}

/// A path as a file gives it, perhaps with Windows' separators, from the folder of that file.
pub fn resolve(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.replace('\\', "/"))
}
