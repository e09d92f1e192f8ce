//! The lines of an OBJ or an MTL file. No library says which line of one is wrong.

use std::path::{Path, PathBuf};

use crate::paths::resolve;

pub(super) struct Statement {
    /// Of its first line, from 1.
    pub line: usize,
    text: String,
}

pub(super) fn statements(bytes: &[u8]) -> impl Iterator<Item = Statement> + use<> {
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut start, mut line) = (0, 0);
    std::iter::from_fn(move || {
        let mut statement = Statement { line: line + 1, text: String::new() };
        loop {
            let own = text.get(start..)?.split('\n').next()?;
            (start, line) = (start + own.len() + 1, line + 1);
            match own
                .trim_end()
                .strip_suffix('\\')
                .filter(|_| !own.starts_with('#') && start < text.len())
            {
                Some(continued) => statement.text += &format!("{continued} "),
                None => break Some(Statement { text: statement.text + own, ..statement }),
            }
        }
    })
}

impl Statement {
    pub fn keyword(&self) -> &str {
        self.text.split_whitespace().next().unwrap_or_default()
    }

    /// All that follows the keyword, which in a name may have spaces and `#`.
    pub fn rest(&self) -> &str {
        self.text.trim()[self.keyword().len()..].trim()
    }

    /// The words of that, up to any comment.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.rest().split('#').next().unwrap_or_default().split_whitespace()
    }

    pub fn numbers(&self, least: usize) -> Result<Vec<f32>, String> {
        let number = |word: &str| {
            let number = word.parse().ok().filter(|number: &f32| number.is_finite());
            number.ok_or_else(|| self.wrong(&format!("has {word:?}, which is not a finite number")))
        };
        let numbers = self.words().map(number).collect::<Result<Vec<f32>, String>>()?;
        match numbers.len() < least {
            true => Err(self.wrong(&format!("has {} numbers, and needs {least}", numbers.len()))),
            false => Ok(numbers),
        }
    }

    /// Exporters write NaN for the normals and UVs of a face that has no area.
    pub fn numbers_or_zeros(&self, least: usize) -> Result<Vec<f32>, String> {
        let has_nan = || self.words().any(|word| word.to_lowercase().contains("nan"));
        self.numbers(least)
            .or_else(|cause| if has_nan() { Ok(vec![0.0; least]) } else { Err(cause) })
    }

    pub fn wrong(&self, how: &str) -> String {
        format!("line {}: `{}` {how}; mend it, or export the file again", self.line, self.keyword())
    }
}

/// The file that ends a statement, which may be followed by a comment. Exporters often write the
/// path that it had on their own machine, so it is also looked for by its name alone.
pub(super) fn find_file(folder: &Path, written: &str) -> PathBuf {
    let bare = written.split(" #").next().unwrap_or_default().trim().trim_matches('"');
    let name = bare.rsplit(['/', '\\']).next().unwrap_or_default();
    let mut paths = [written, bare, name].into_iter().map(|name| resolve(folder, name));
    paths.find(|path| path.is_file()).unwrap_or_else(|| resolve(folder, bare))
}
