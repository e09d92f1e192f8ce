//! What a key may be, from the runtime's schema.

use std::sync::LazyLock;

use serde_json::Value;

static RULES: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/rules.json"))).unwrap_or_default()
});

#[derive(Clone, Copy)]
pub struct Rule {
    /// With its description, its unit and its default.
    key: &'static Value,
    /// With the rest.
    kind: &'static Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Number,
    Switch,
    Layers,
    Color,
    Word,
    Text,
    Vector,
    /// Of text or of vectors.
    List,
    /// Of tables.
    Tables,
    Table,
    /// A table whose keys are the user's own.
    Shares,
}

impl Rule {
    pub fn named(name: &str) -> Self {
        Self::new(&RULES[name])
    }

    fn new(key: &'static Value) -> Self {
        Self { key, kind: key["is"].as_str().map_or(key, |name| &RULES[name]) }
    }

    pub fn form(self) -> Form {
        match self.kind["type"].as_str().unwrap_or_default() {
            "number" => Form::Number,
            "boolean" => Form::Switch,
            "layers" => Form::Layers,
            "color" => Form::Color,
            "string" if self.words().is_empty() => Form::Text,
            "string" => Form::Word,
            "array" if self.kind["least"] == 3 => Form::Vector,
            "array" if self.each().form() == Form::Table => Form::Tables,
            "array" => Form::List,
            _ if self.kind["each"].is_object() => Form::Shares,
            _ => Form::Table,
        }
    }

    pub fn keys(self) -> impl Iterator<Item = (&'static str, Self)> {
        self.kind["keys"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, own)| (key.as_str(), Self::new(own)))
    }

    pub fn key(self, key: &str) -> Option<Self> {
        self.kind["keys"].get(key).map(Self::new)
    }

    pub fn each(self) -> Self {
        Self::new(&self.kind["each"])
    }

    pub fn words(self) -> Vec<&'static str> {
        self.kind["words"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// Of a number, or of the length of a list.
    pub fn limits(self) -> [Option<f64>; 2] {
        ["least", "most"].map(|end| self.kind[end].as_f64())
    }

    /// Null where Wobble works it out.
    pub fn usual(self) -> &'static Value {
        &self.key["usual"]
    }

    pub fn unit(self) -> &'static str {
        self.key["unit"].as_str().unwrap_or_default()
    }

    pub fn about(self) -> &'static str {
        self.key["about"].as_str().unwrap_or_default()
    }
}
