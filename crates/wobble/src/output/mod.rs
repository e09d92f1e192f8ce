//! Files that appear whole or not at all. None has a name until its work is done, so a command that
//! is stopped leaves nothing behind.

pub mod animation;
mod frames;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use image::{DynamicImage, RgbaImage};

use crate::error::{Failure, Outcome, failure};

pub use frames::PendingFrames;

/// Held while files are put in place.
fn publishing() -> MutexGuard<'static, ()> {
    static PUBLISHING: Mutex<()> = Mutex::new(());
    PUBLISHING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes Ctrl-C, or a request to end, wait for any files that are being put in place.
pub fn finish_before_interrupts() {
    #[cfg(not(target_family = "wasm"))]
    let _ = ctrlc::set_handler(|| {
        let _held = publishing();
        std::process::exit(130);
    });
}

fn unwritable(path: &Path, error: impl std::fmt::Display) -> Failure {
    failure!(
        "cannot write {}: {error}; choose a path in a folder that exists and that you can write to",
        path.display()
    )
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // `File::create` gives the usual permissions, where a temporary file would be private.
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".wobble").make_in(folder_of(path), create)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}

/// Made before the work starts, so that a bad path fails at once.
pub struct PendingFile(PathBuf);

impl PendingFile {
    pub fn new(path: &Path) -> Outcome<Self> {
        if path.is_dir() {
            return Err(unwritable(path, "it is a folder"));
        }
        let _held = publishing();
        tempfile::tempfile_in(folder_of(path)).map_err(|error| unwritable(path, error.kind()))?;
        Ok(Self(path.to_owned()))
    }

    pub fn finish(self, bytes: &[u8]) -> Outcome {
        let _held = publishing();
        replace(&self.0, bytes).map_err(|error| unwritable(&self.0, error))
    }
}

/// `comment` goes in the file's header.
pub fn png(picture: RgbaImage, comment: Option<&str>) -> Outcome<Vec<u8>> {
    let (picture, mut bytes) = (DynamicImage::from(picture).into_rgb8(), Vec::new());
    let mut encode = || {
        let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        comment
            .into_iter()
            .try_for_each(|text| encoder.add_text_chunk("Comment".into(), text.into()))?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&picture)?;
        writer.finish()
    };
    encode().map_err(|error| failure!("cannot encode a PNG: {error}"))?;
    Ok(bytes)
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
