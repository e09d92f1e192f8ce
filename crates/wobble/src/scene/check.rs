//! Reads a scene file, and points at the line of whatever is wrong with it.

use std::ops::Range;
use std::path::Path;

use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::format::VERSION;
use super::{SCHEMA, Scene, cast};
use crate::error::{Outcome, failure, suggestion};

const MOST_OBJECTS: u64 = 200_000;
const MOST_FRAMES: f64 = 1e7;

const BACKSLASHES: &str = "between double quotes, a backslash starts an escape; write the path with / or in 'single quotes'";

struct Mistake {
    span: Range<usize>,
    message: String,
}

fn mistake<T>(span: Range<usize>, message: String) -> Result<T, Mistake> {
    Err(Mistake { span, message })
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self { span: error.span().unwrap_or_default(), message: error.message().trim().to_owned() }
    }
}

pub(super) fn read(text: &str, path: &Path) -> Outcome<Scene> {
    checked(text).map_err(|Mistake { span, message }| {
        let line = text.as_bytes().iter().take(span.start).filter(|&&byte| byte == b'\n').count();
        let source: String = text
            .lines()
            .nth(line)
            .unwrap_or_default()
            .trim()
            .chars()
            .take_while(|letter| *letter != '\r')
            .take(160)
            .collect();
        failure!("{}:{}: {message}\n  | {source}", path.display(), line + 1)
    })
}

fn checked(text: &str) -> Result<Scene, Mistake> {
    let root = DeTable::parse(text).map_err(|error| {
        let mut mistake = Mistake::from(error);
        if text.get(..mistake.span.start).is_some_and(|before| before.ends_with('\\')) {
            mistake.message = BACKSLASHES.into();
        }
        mistake
    })?;
    if let Some(version) = root
        .get_ref()
        .get("version")
        .filter(|version| number(version.get_ref()) > Some(VERSION.into()))
    {
        return mistake(
            version.span(),
            format!(
                "this Wobble reads scene files up to version {VERSION}; update Wobble to open this one"
            ),
        );
    }
    let object_spans: Vec<Range<usize>> =
        (root.get_ref().get("object").and_then(|objects| objects.get_ref().as_array()))
            .map(|objects| objects.iter().map(Spanned::span).collect())
            .unwrap_or_default();
    if let Some(span) = object_spans.get(MOST_OBJECTS as usize) {
        return mistake(
            span.clone(),
            format!("a scene can have at most {MOST_OBJECTS} objects; split it"),
        );
    }
    let duration_span = root.get_ref().get("duration").map(Spanned::span).unwrap_or_default();
    check_value("", &Spanned::new(root.span(), DeValue::Table(root.into_inner())), &SCHEMA)?;

    toml::from_str::<wobble_runtime::EffectsOnly>(text)?;
    let mut scene: Scene = toml::from_str(text)?;
    if scene.duration * scene.fps > MOST_FRAMES {
        return mistake(
            duration_span,
            format!("a scene can have at most {MOST_FRAMES} frames; lower `duration` or `fps`"),
        );
    }
    cast::name_objects(&mut scene.object);
    let mut copies = 0u64;
    let too_many = scene.object.iter().position(|object| {
        copies = copies.saturating_add(object.copies());
        copies > MOST_OBJECTS
    });
    let too_many = too_many
        .map(|at| (at, format!("makes more than {MOST_OBJECTS} objects; lower its `grid`")));
    if let Some((at, problem)) = too_many.or_else(|| cast::first_problem(&scene.object)) {
        let span = object_spans.get(at).cloned().unwrap_or_default();
        return mistake(span, format!("object `{}` {problem}", scene.object[at].name));
    }
    scene.object.iter_mut().for_each(|object| object.complete_keys());
    Ok(scene)
}

fn number(value: &DeValue) -> Option<f64> {
    match value {
        DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
            .ok()
            .map(|integer| integer as f64),
        DeValue::Float(float) => float.as_str().parse().ok(),
        _ => None,
    }
}

/// Checks what serde does not: ranges, and a guess at what an unknown word was meant to be.
fn check_value(key: &str, value: &Spanned<DeValue>, schema: &Json) -> Result<(), Mistake> {
    if let Some(target) = schema["$ref"].as_str().and_then(|target| SCHEMA.pointer(&target[1..])) {
        return check_value(key, value, target);
    }
    // An optional key's schema is its own, or else null.
    if schema["anyOf"].is_array() {
        return check_value(key, value, &schema["anyOf"][0]);
    }
    match (value.get_ref(), schema["properties"].as_object()) {
        (DeValue::Table(table), Some(known)) => {
            table.iter().try_for_each(|(name, value)| match known.get(name.get_ref().as_ref()) {
                Some(schema) => check_value(name.get_ref(), value, schema),
                None => mistake(
                    name.span(),
                    format!(
                        "unknown key `{}`; {}",
                        name.get_ref(),
                        suggestion(name.get_ref(), known.keys().map(String::as_str))
                    ),
                ),
            })
        }
        (DeValue::Table(table), None) if schema["additionalProperties"].is_object() => {
            table.iter().try_for_each(|(name, value)| {
                check_value(name.get_ref(), value, &schema["additionalProperties"])
            })
        }
        (DeValue::Table(_), None)
            if schema["type"] == "array" && schema["items"]["$ref"].is_string() =>
        {
            mistake(
                value.span(),
                format!(
                    "`{key}` is a list of tables; write its header with double brackets, [[...]]"
                ),
            )
        }
        (DeValue::Array(items), _) => {
            match schema["maxItems"].as_u64().filter(|&most| items.len() as u64 > most) {
                Some(most) => mistake(
                    value.span(),
                    format!("`{key}` has {} items, and can have {most}", items.len()),
                ),
                None => items.iter().try_for_each(|item| check_value(key, item, &schema["items"])),
            }
        }
        (DeValue::String(path), _)
            if ["model", "texture", "painted"].contains(&key)
                && path.contains(char::is_control) =>
        {
            mistake(value.span(), BACKSLASHES.into())
        }
        (other, _) => {
            let (least, most) = (
                schema["minimum"].as_f64().unwrap_or(-1e9),
                schema["maximum"].as_f64().unwrap_or(1e9),
            );
            match number(other).filter(|number| !(least..=most).contains(number)) {
                Some(number) => mistake(
                    value.span(),
                    format!("`{key}` is {number}, and must be from {least} to {most}"),
                ),
                None => Ok(()),
            }
        }
    }
}
