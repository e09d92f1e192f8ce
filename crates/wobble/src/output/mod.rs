//! Files that appear whole or not at all.

pub mod animation;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat, RgbaImage};
use tempfile::{Builder, NamedTempFile, TempDir};

use crate::error::{Failure, Outcome, failure};

fn unwritable(path: &Path, error: impl std::fmt::Display) -> Failure {
    failure!(
        "cannot write {}: {error}; choose a path in a folder that exists and that you can write to",
        path.display()
    )
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Made before the work starts, so that a bad path fails at once.
pub struct PendingFile {
    path: PathBuf,
    temporary: NamedTempFile,
}

impl PendingFile {
    pub fn new(path: &Path) -> Outcome<Self> {
        if path.is_dir() {
            return Err(unwritable(path, "it is a folder"));
        }
        // `File::create` gives the usual permissions, where a temporary file would be private.
        let create = |path: &Path| std::fs::File::create_new(path);
        let temporary = Builder::new()
            .prefix(".wobble")
            .make_in(folder_of(path), create)
            .map_err(|error| unwritable(path, error.kind()))?;
        Ok(Self { path: path.to_owned(), temporary })
    }

    pub fn finish(mut self, bytes: &[u8]) -> Outcome {
        self.temporary
            .write_all(bytes)
            .and_then(|()| self.temporary.as_file().sync_all())
            .map_err(|error| unwritable(&self.path, error))?;
        self.temporary
            .persist(&self.path)
            .map(drop)
            .map_err(|error| unwritable(&self.path, error.error))
    }
}

/// Numbered PNGs, which are moved into their folder once all are drawn.
pub struct PendingFrames {
    folder: PathBuf,
    temporary: TempDir,
    names: Vec<String>,
    digits: usize,
}

impl PendingFrames {
    pub fn new(folder: &Path, count: u32) -> Outcome<Self> {
        let existing = folder
            .components()
            .as_path()
            .ancestors()
            .find(|ancestor| ancestor.exists())
            .unwrap_or(Path::new("."));
        let temporary = Builder::new()
            .prefix(".wobble")
            .tempdir_in(existing)
            .map_err(|error| unwritable(folder, error.kind()))?;
        Ok(Self {
            folder: folder.to_owned(),
            temporary,
            names: Vec::new(),
            digits: count.to_string().len().max(4),
        })
    }

    fn name(&self, frame: usize) -> String {
        format!("{frame:0digits$}.png", digits = self.digits)
    }

    /// Where the frame with this number will be.
    pub fn path(&self, frame: usize) -> PathBuf {
        self.folder.join(self.name(frame))
    }

    pub fn push(&mut self, picture: RgbaImage) -> Outcome {
        let name = self.name(self.names.len());
        std::fs::write(self.temporary.path().join(&name), png(picture)?)
            .map_err(|error| unwritable(&self.folder, error))?;
        self.names.push(name);
        Ok(())
    }

    pub fn finish(self) -> Outcome {
        let move_in = |name: &String| {
            std::fs::rename(self.temporary.path().join(name), self.folder.join(name))
        };
        (std::fs::create_dir_all(&self.folder)
            .and_then(|()| self.names.iter().try_for_each(move_in)))
        .map_err(|error| unwritable(&self.folder, error))
    }
}

pub fn png(picture: RgbaImage) -> Outcome<Vec<u8>> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let encoded = DynamicImage::from(picture).into_rgb8().write_to(&mut bytes, ImageFormat::Png);
    encoded.map(|()| bytes.into_inner()).map_err(|error| failure!("cannot encode a PNG: {error}"))
}

/// Prints results. A reader that has seen enough and closed the pipe is no failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Outcome {
    let mut out = BufWriter::new(std::io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(failure!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}
