//! Writes the runtime's shaders and schema as modules of wobble-three.
//!
//! `wobble_generate FOLDER` writes those. `wobble_generate FOLDER SCHEMA` writes the playground's rules for whole scene
//! files, from what `wobble schema` has printed.

mod types;

use std::error::Error;
use std::path::PathBuf;

use serde_json::{Value, json};
use wobble_runtime::portable::{MOST_INSTANCED_TRIANGLES, PROGRAMS};
use wobble_runtime::{Effects, Painting, SavedScene, Table};

use wobble_translate::schema::{self, Detail};
use wobble_translate::shaders::Library;

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let folder = paths.next().ok_or("name the folder to write into")?;
    std::fs::create_dir_all(&folder)?;
    let write = |name: &str, text: String| std::fs::write(folder.join(name), text);
    if let Some(path) = paths.next() {
        let scene: Value = serde_json::from_slice(&std::fs::read(path)?)?;
        let mut definitions = scene["$defs"].clone();
        definitions["Scene"] = scene;
        return Ok(write(
            "rules.json",
            schema::rules(&definitions, Detail::Described).to_string(),
        )?);
    }

    let module = |items: Value| format!("export default {items:#} as Record<string, string>;\n");
    let library = Library::default();
    write("wgsl.ts", module(library.wgsl().into()))?;
    write("glsl.ts", module(library.glsl()?.into()))?;

    let definitions = schema::definitions();
    write("settings.ts", types::types(&definitions))?;
    let facts = json!({
        "definitions": schema::rules(&definitions, Detail::Bare),
        "deformers": Effects::DEFORMERS,
        "programs": PROGRAMS,
        "mostInstancedTriangles": MOST_INSTANCED_TRIANGLES,
        "tableWidth": Table::WIDTH,
        "sceneVersion": SavedScene::VERSION,
        "paintingVersion": Painting::VERSION,
    });
    let facts = facts.as_object().into_iter().flatten();
    Ok(write(
        "facts.ts",
        facts.map(|(name, value)| format!("export const {name} = {value};\n")).collect(),
    )?)
}
