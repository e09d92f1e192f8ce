//! Numbered PNGs, which replace those of an earlier render once all are drawn.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use image::RgbaImage;

use super::{png, publishing, replace, unwritable};
use crate::error::{Outcome, failure};

/// In each frame's header. Only a file that has it is ever deleted.
const MARK: &str = "A frame of wobble render";

pub struct PendingFrames {
    folder: PathBuf,
    /// The frames so far, end to end in a file that has no name, and the length of each.
    spool: File,
    lengths: Vec<usize>,
    /// Where each frame will be.
    pub paths: Vec<PathBuf>,
    /// Frames of an earlier render that none of these will replace.
    pub stale: Vec<PathBuf>,
}

impl PendingFrames {
    pub fn new(folder: &Path, count: u32) -> Outcome<Self> {
        let digits = count.to_string().len().max(4);
        let path = |frame: u32| folder.join(format!("{frame:0digits$}.png"));
        if path(count).exists() && !is_frame(&path(count)) {
            return Err(failure!(
                "{} would be taken for this render's next frame; move it, or render to another folder",
                path(count).display()
            ));
        }
        let paths: Vec<PathBuf> = (0..count).map(path).collect();
        let new: HashSet<&PathBuf> = paths.iter().collect();
        let there = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let stale = there.filter(|path| !new.contains(path) && is_frame(path)).collect();

        let existing = folder.components().as_path().ancestors().find(|ancestor| ancestor.exists());
        let _held = publishing();
        let spool = tempfile::tempfile_in(existing.unwrap_or(Path::new(".")))
            .map_err(|error| unwritable(folder, error.kind()))?;
        Ok(Self { folder: folder.to_owned(), spool, lengths: Vec::new(), paths, stale })
    }

    pub fn push(&mut self, picture: RgbaImage) -> Outcome {
        let bytes = png(picture, Some(MARK))?;
        self.lengths.push(bytes.len());
        self.spool.write_all(&bytes).map_err(|error| unwritable(&self.folder, error))
    }

    pub fn finish(mut self) -> Outcome {
        let _held = publishing();
        let mut publish = || {
            std::fs::create_dir_all(&self.folder)?;
            self.spool.rewind()?;
            for (path, &length) in self.paths.iter().zip(&self.lengths) {
                let mut bytes = vec![0; length];
                self.spool.read_exact(&mut bytes)?;
                replace(path, &bytes)?;
            }
            self.stale.iter().try_for_each(std::fs::remove_file)
        };
        publish().map_err(|error| unwritable(&self.folder, error))
    }
}

/// A copy that the user has given another name is theirs.
fn is_frame(path: &Path) -> bool {
    let number = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".png"));
    let has_mark = || {
        let header =
            ::png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
        Some(header.info().uncompressed_latin1_text.iter().any(|chunk| chunk.text == MARK))
    };
    number.is_some_and(|it| it.len() >= 4 && it.bytes().all(|digit| digit.is_ascii_digit()))
        && path.symlink_metadata().is_ok_and(|file| file.is_file())
        && has_mark() == Some(true)
}
