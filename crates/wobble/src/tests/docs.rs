//! Keeps the manual's tables of keys, and its scene files, true.

use std::fmt::Write;
use std::path::Path;

use serde_json::Value as Json;
use wobble_runtime::Effects;

use crate::scene::{Kind, Parameter, Scene, parameters};

const START: &str = "<!-- keys of ";
const END: &str = "<!-- end -->";

fn shown(value: &Json) -> String {
    match value {
        Json::Number(number) => (number.as_f64().unwrap() as f32).to_string(),
        Json::Array(items) => {
            format!("[{}]", items.iter().map(shown).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn table(type_name: &str) -> String {
    let mut table = "| Key | Values | Default | Meaning |\n|---|---|---|---|\n".to_owned();
    // Each deformer has a page of its own, so a new one changes no other.
    let is_listed =
        |own: &Parameter| type_name != "Object" || !Effects::DEFORMERS.contains(&own.key);
    for parameter in parameters(type_name).into_iter().filter(is_listed) {
        let Parameter { key, description, unit, default, kind, .. } = &parameter;
        let (meaning, usual) = description.split_once("Default: ").unwrap_or((description, ""));
        let mut meaning = meaning.trim().replace('|', "\\|").replace('\n', " ");
        let values = match kind {
            Kind::Number if parameter.range().is_empty() => "number".into(),
            Kind::Number => parameter.range(),
            Kind::Switch => "true, false".into(),
            Kind::Text => "text".into(),
            Kind::Color => "colour".into(),
            Kind::Vector => "[x, y, z]".into(),
            Kind::Table(_) | Kind::Named(_) => "table".into(),
            Kind::List(_) => "list of tables".into(),
            Kind::Several(item) => match **item {
                Kind::Vector => "list of [x, y, z]".into(),
                Kind::Text => "list of texts".into(),
                _ => "list of words".into(),
            },
            Kind::Choice(options) => {
                options
                    .iter()
                    .for_each(|(word, own)| write!(meaning, "<br>`{word}`: {own}").unwrap());
                "word".into()
            }
        };
        let unit = if unit.is_empty() { String::new() } else { format!(" ({unit})") };
        let default = match (default, kind) {
            (_, Kind::Table(_) | Kind::List(_) | Kind::Several(_) | Kind::Named(_))
            | (Json::Null, _) => usual.trim_end_matches('.').into(),
            _ if !usual.is_empty() => usual.trim_end_matches('.').into(),
            _ => format!("`{}`", shown(default)),
        };
        writeln!(table, "| `{key}` | {values}{unit} | {default} | {meaning} |").unwrap();
    }
    table
}

#[test]
fn the_manual_s_tables_are_the_schema_s_and_its_scenes_can_be_read() {
    let pages = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").read_dir().unwrap();
    let mut tables = 0;
    for path in pages.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let mut pieces = text.split(START);
        let mut fresh = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (type_name, rest) =
                (piece.split(' ').next().unwrap(), piece.split_once(END).unwrap().1);
            write!(fresh, "{START}{type_name} -->\n{}{END}{rest}", table(type_name)).unwrap();
            tables += 1;
        }
        if std::env::var_os("WOBBLE_UPDATE_DOCS").is_some() {
            std::fs::write(&path, &fresh).unwrap();
        } else {
            assert!(fresh == text, "{} is out of date; run ./dev pictures tables", path.display());
        }
        let blocks =
            text.split("```toml\n").skip(1).map(|block| block.split("```").next().unwrap());
        blocks
            .filter(|block| block.contains("[[object]]"))
            .for_each(|block| _ = Scene::parse(block, &path).unwrap());
    }
    assert!(tables >= 10);
}
