//! Reads a scene file, and points at the line of whatever is wrong with it.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::format::VERSION;
use super::{Attach, Object, SCHEMA, Scene};
use crate::error::{Outcome, failure, suggestion};

const MOST_OBJECTS: u64 = 200_000;
const MOST_FRAMES: f64 = 1e7;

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
    let root = DeTable::parse(text)?;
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
    name_objects(&mut scene.object);
    let mut copies = 0u64;
    for (index, span) in object_spans.into_iter().enumerate() {
        let object = &scene.object[index];
        copies = copies.saturating_add(
            object.grid.iter().fold(1, |all, &count| u64::saturating_mul(all, count.into())),
        );
        let problem = (copies > MOST_OBJECTS)
            .then(|| format!("makes more than {MOST_OBJECTS} objects; lower its `grid`"));
        if let Some(problem) = problem.or_else(|| problem_with(object, index, &scene.object)) {
            return mistake(span, format!("object `{}` {problem}", object.name));
        }
        scene.object[index].key.sort_by(|a, b| a.time.total_cmp(&b.time));
    }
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

fn name_objects(objects: &mut [Object]) {
    let mut taken: HashSet<String> = objects.iter().map(|object| object.name.clone()).collect();
    for object in objects.iter_mut().filter(|object| object.name.is_empty()) {
        let stem = object.model.as_ref().and_then(|model| {
            Some(Path::new(&model.replace('\\', "/")).file_stem()?.to_string_lossy().into_owned())
        });
        let base = stem
            .or(object.shape.map(|shape| format!("{shape:?}").to_lowercase()))
            .unwrap_or("object".into());
        let mut names =
            std::iter::once(base.clone()).chain((2..).map(|count| format!("{base} {count}")));
        object.name = names.find(|name| taken.insert(name.clone())).unwrap_or(base);
    }
}

fn problem_with(object: &Object, index: usize, all: &[Object]) -> Option<String> {
    let find = |name: &String| all.iter().find(|other| other.name == *name);
    let trigger = object
        .on_first_poke
        .as_ref()
        .map(|reaction| reaction.of.as_ref().or(object.parent.as_ref()));
    if let Some(unknown) =
        object.parent.iter().chain(trigger.flatten()).find(|name| find(name).is_none())
    {
        return Some(format!(
            "names `{unknown}`, which is no object; {}",
            suggestion(unknown, all.iter().map(|other| other.name.as_str()))
        ));
    }
    let parent = object.parent.as_ref().and_then(find);

    let ancestors = std::iter::successors(parent, |object| object.parent.as_ref().and_then(find));
    let problems = [
        (
            object.model.is_some() == object.shape.is_some(),
            "needs either `model` or `shape`; give it one of them",
        ),
        (
            all[..index].iter().any(|other| other.name == object.name),
            "has the name of an earlier one; rename one of them",
        ),
        (
            ancestors.take(all.len() + 1).count() > all.len(),
            "is its own ancestor; change a `parent`",
        ),
        (
            parent.is_some_and(|parent| parent.grid != [1; 3]),
            "has a grid as its `parent`; give it a single object",
        ),
        (trigger == Some(None), "reacts to no object; give `on_first_poke` an `of`"),
        (
            object.attach == Attach::Float
                && parent.is_none_or(|parent| parent.effects.liquid.is_none()),
            "floats, so it needs a `parent` with liquid",
        ),
        (
            object.attach == Attach::Ride && !parent.is_some_and(Object::deforms),
            "rides, so it needs a `parent` with a deformer, such as a wave or a jelly",
        ),
        (
            object.effects.liquid.is_some() && object.deforms(),
            "has liquid and a deformer, which do not stack; make them two objects",
        ),
        (
            object.animation.is_some() && object.model.is_none(),
            "plays an `animation`, which only a glTF `model` has",
        ),
    ];
    problems.into_iter().find(|(applies, _)| *applies).map(|(_, problem)| problem.to_owned())
}
