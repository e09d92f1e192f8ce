//! The settings' JSON Schema, and the plainer rules that follow from it.

use serde_json::{Map, Value, json};
use wobble_runtime::{Ingredient, SavedObject, Wind};

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// What it takes to check a value.
    Bare,
    /// With what it takes to make a control for it.
    Described,
}

/// `Settings`, which is an object's, and all that the world's are made of.
pub fn definitions() -> Value {
    let mut generator = schemars::SchemaGenerator::default();
    generator.subschema_for::<(SavedObject, Wind, Ingredient)>();
    let mut definitions = generator.take_definitions(true);
    let mut settings = definitions.shift_remove("SavedObject").unwrap_or_default();
    settings["description"] = "An object's effects, by their keys in a scene file.".into();
    definitions.insert("Settings".into(), settings);
    definitions.into()
}

/// A table of schemas, as rules.
pub fn rules(schemas: &Value, detail: Detail) -> Value {
    let each = schemas.as_object().into_iter().flatten();
    Map::from_iter(each.map(|(name, schema)| (name.clone(), rule(schema, detail)))).into()
}

fn rule(schema: &Value, detail: Detail) -> Value {
    let inner =
        |key: &str| Some(&schema[key]).filter(|it| it.is_object()).map(|it| rule(it, detail));
    let mut rule = match (referred(schema), words(schema)) {
        (Some(name), _) => json!({ "is": name }),
        (_, Some(words)) => json!({ "type": "string", "words": words }),
        _ => json!({
            "type": if schema["format"] == "color" { "color" } else { kind(schema) },
            "least": schema.get("minimum").or(schema.get("minItems")),
            "most": schema.get("maximum").or(schema.get("maxItems")),
            "keys": schema.get("properties").map(|keys| rules(keys, detail)),
            "each": inner("items").or(inner("additionalProperties")),
        }),
    };
    if detail == Detail::Described {
        (rule["about"], rule["unit"]) = (about(schema).into(), schema["x-unit"].clone());
        rule["usual"] = schema["default"].clone();
    }
    rule.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    rule
}

/// What follows the first paragraph of a description is for Rust.
pub fn about(schema: &Value) -> String {
    let words = schema["description"].as_str().and_then(|text| text.split("\n\n").next());
    words.unwrap_or_default().replace('\n', " ").replace(['[', ']'], "")
}

pub fn referred(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str().or(schema["anyOf"][0]["$ref"].as_str())?.rsplit('/').next()
}

pub fn words(schema: &Value) -> Option<Vec<&Value>> {
    Some(schema["oneOf"].as_array()?.iter().map(|option| &option["const"]).collect())
}

/// An optional key's type is its own, or else null.
pub fn kind(schema: &Value) -> &str {
    schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default()
}
