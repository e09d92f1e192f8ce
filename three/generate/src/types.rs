//! The settings' TypeScript types.

use serde_json::Value;
use wobble_translate::schema::{about, kind, referred, words};

pub fn types(definitions: &Value) -> String {
    let mut text = String::from("import type { Color, Texture, Vector3 } from \"three\";\n");
    for (name, own) in definitions.as_object().into_iter().flatten() {
        text += &format!("\n{}", comment(own, ""));
        text += &match words(own) {
            Some(words) => {
                let words = Vec::from_iter(words.iter().map(ToString::to_string));
                format!("export type {name} = {};\n", words.join(" | "))
            }
            None => {
                let keys = own["properties"].as_object().into_iter().flatten().map(|(key, own)| {
                    let kind =
                        if key == "texture" { "string | Texture".into() } else { type_of(own) };
                    format!("{}  {key}?: {kind} | null;\n", comment(own, "  "))
                });
                format!("export interface {name} {{\n{}}}\n", keys.collect::<String>())
            }
        };
    }
    text
}

fn type_of(schema: &Value) -> String {
    match (referred(schema), kind(schema)) {
        (Some(name), _) => name.into(),
        _ if schema["format"] == "color" => "string | number | Color".into(),
        (_, "array") if schema["minItems"] == 3 => {
            "readonly [number, number, number] | Vector3".into()
        }
        (_, "array") => format!("readonly ({})[]", type_of(&schema["items"])),
        (_, "object") => format!("Record<string, {}>", type_of(&schema["additionalProperties"])),
        (_, "integer") => "number".into(),
        (_, kind) => kind.into(),
    }
}

fn comment(schema: &Value, indent: &str) -> String {
    let unit = schema["x-unit"].as_str().map(|unit| format!(" Unit: {unit}.")).unwrap_or_default();
    let is_plain = |value: &&Value| value.is_number() || value.is_boolean() || value.is_string();
    // The numbers were 32-bit.
    let shown =
        |value: &Value| value.as_f64().map_or(value.to_string(), |it| (it as f32).to_string());
    let default =
        schema.get("default").filter(is_plain).map(|it| format!(" Default: {}.", shown(it)));
    format!("{indent}/** {}{unit}{} */\n", about(schema), default.unwrap_or_default())
}
