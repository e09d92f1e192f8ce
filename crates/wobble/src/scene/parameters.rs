//! The keys of a table of a scene file, read from the schema, for the studio's panel and the docs.

use std::sync::LazyLock;

use serde_json::Value as Json;

use super::Scene;

pub static SCHEMA: LazyLock<Json> = LazyLock::new(|| schemars::schema_for!(Scene).to_value());

pub struct Parameter {
    pub key: &'static str,
    pub description: &'static str,
    pub unit: &'static str,
    pub least: Option<f64>,
    pub most: Option<f64>,
    /// Null where Wobble works the value out.
    pub default: &'static Json,
    pub kind: Kind,
}

impl Parameter {
    /// In words; empty where any value will do.
    pub fn range(&self) -> String {
        match (self.least, self.most) {
            (Some(least), Some(most)) => format!("{least} to {most}"),
            (Some(least), None) if least > 0.0 && least < 1e-4 => "above 0".into(),
            (Some(least), None) => format!("{least} or more"),
            _ => String::new(),
        }
    }
}

pub enum Kind {
    Number,
    Switch,
    Text,
    Color,
    Vector,
    /// Each word, and what it means.
    Choice(Vec<(&'static str, &'static str)>),
    /// The name of the table's type.
    Table(&'static str),
    List(&'static str),
    /// A list of words, texts or vectors.
    Several(Box<Kind>),
    /// A table whose keys are the user's names. Each value is a table of this type, or else a number.
    Named(Option<&'static str>),
}

/// The keys of the type with this name, in the order that they are defined.
pub fn parameters(table: &str) -> Vec<Parameter> {
    let schema = if table == "Scene" { &*SCHEMA } else { &SCHEMA["$defs"][table] };
    let keys = schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    let parameter = |key: &'static str| {
        let own = &schema["properties"][key];
        Parameter {
            key,
            description: own["description"].as_str().unwrap_or_default(),
            unit: own["x-unit"].as_str().unwrap_or_default(),
            least: own["minimum"].as_f64(),
            most: own["maximum"].as_f64(),
            default: &own["default"],
            kind: kind(own),
        }
    };
    keys.map(parameter).collect()
}

fn referred(schema: &'static Json) -> Option<&'static str> {
    schema["$ref"].as_str().or(schema["anyOf"][0]["$ref"].as_str())?.rsplit('/').next()
}

fn kind(schema: &'static Json) -> Kind {
    if let Some(name) = referred(schema) {
        let word = |option: &'static Json| {
            Some((option["const"].as_str()?, option["description"].as_str()?))
        };
        return match SCHEMA["$defs"][name]["oneOf"].as_array() {
            Some(options) => Kind::Choice(options.iter().filter_map(word).collect()),
            None => Kind::Table(name),
        };
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        _ if schema["format"] == "color" => Kind::Color,
        Some("boolean") => Kind::Switch,
        Some("string") => Kind::Text,
        Some("object") => Kind::Named(referred(&schema["additionalProperties"])),
        Some("array") => match kind(&schema["items"]) {
            Kind::Number => Kind::Vector,
            Kind::Table(name) => Kind::List(name),
            item => Kind::Several(item.into()),
        },
        _ => Kind::Number,
    }
}
