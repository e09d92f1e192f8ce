//! Reads the studio's scene files, for the add-on's script that makes scenes of them.

use godot::prelude::*;
use serde_json::{Value, json};
use wobble_runtime::SavedScene;

use crate::convert::dictionary;

#[derive(GodotClass)]
#[class(no_init)]
struct WobbleSceneFile;

#[godot_api]
impl WobbleSceneFile {
    /// The file's tables, with its effects as the runtime has read them; or else only an `error`.
    #[func]
    fn parse(bytes: PackedByteArray) -> Variant {
        variant(&read(bytes.as_slice()).unwrap_or_else(|error| json!({ "error": error })))
    }
}

pub fn text(bytes: &[u8]) -> Result<&str, String> {
    std::str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text; save it as UTF-8".into())
}

fn read(bytes: &[u8]) -> Result<Value, String> {
    let scene = SavedScene::parse(text(bytes)?).map_err(|error| error.to_string())?;
    let mut table: Value = toml::from_str(text(bytes)?).map_err(|error| error.to_string())?;
    for (index, object) in scene.objects.iter().enumerate() {
        let mut effects = json!(object.effects);
        (effects["source"], effects["wind"]) = (json!(object.source), json!(object.wind));
        table["object"][index]["effects"] = effects;
    }
    table["ingredient"] = json!(scene.ingredients);
    Ok(table)
}

fn variant(value: &Value) -> Variant {
    match value {
        Value::Null => Variant::nil(),
        Value::Bool(own) => own.to_variant(),
        Value::Number(own) => own.as_f64().unwrap_or_default().to_variant(),
        Value::String(own) => own.to_variant(),
        Value::Array(items) => items.iter().map(variant).collect::<VarArray>().to_variant(),
        Value::Object(table) => dictionary(
            table
                .iter()
                .filter(|own| !own.1.is_null())
                .map(|(key, own)| (key.as_str(), variant(own))),
        )
        .to_variant(),
    }
}
