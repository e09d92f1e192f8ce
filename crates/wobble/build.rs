//! Lists the scenes in `gallery/`, so that a new one needs only its file.

use std::path::PathBuf;

/// These open the gallery, and the rest follow by name.
const FIRST: [&str; 20] = [
    "potion", "table", "globe", "shelf", "pour", "shake", "trough", "tower", "tea", "taps",
    "mixing", "smash", "wave", "flag", "ship", "cape", "curtain", "pulse", "jelly", "squeeze",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=gallery");
    let mut names = Vec::new();
    for entry in std::fs::read_dir("gallery")? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".toml").map(str::to_owned));
    }
    names.sort_by_key(|name| {
        (FIRST.iter().position(|first| first == name).unwrap_or(FIRST.len()), name.clone())
    });
    let list = PathBuf::from(std::env::var("OUT_DIR")?).join("gallery.rs");
    Ok(std::fs::write(list, format!("gallery!{names:?}"))?)
}
