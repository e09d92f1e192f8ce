//! A key's value, between JSON and Godot.

use std::collections::HashMap;

use godot::classes::Texture2D;
use godot::prelude::*;
use serde_json::{Map, Value, json};

use super::rule::{Form, Rule};
use crate::convert::dictionary;

/// What stands for no word, where Wobble then works it out.
pub const AUTO: &str = "auto";

/// The textures that masks have been given, by the names that stand for them in JSON.
pub type Textures = HashMap<String, Gd<Texture2D>>;

pub fn is_texture(path: &str) -> bool {
    path.ends_with("/texture")
}

/// A null is its default.
pub fn to_variant(rule: Rule, path: &str, value: &Value, textures: &Textures) -> Variant {
    let value = if value.is_null() { rule.usual() } else { value };
    let (text, items) =
        (value.as_str().unwrap_or_default(), value.as_array().into_iter().flatten());
    let vector = |own: &Value| {
        Vector3::from_array([0, 1, 2].map(|axis| own[axis].as_f64().unwrap_or_default() as f32))
    };
    match rule.form() {
        Form::Text if is_texture(path) => textures.get(text).cloned().to_variant(),
        Form::Text => text.to_variant(),
        Form::Word => value.as_str().unwrap_or(AUTO).to_variant(),
        _ if value.is_null() => Variant::nil(),
        Form::Number => value.as_f64().unwrap_or_default().to_variant(),
        Form::Layers => value.as_i64().unwrap_or_default().to_variant(),
        Form::Switch => (value == true).to_variant(),
        Form::Color => Color::from_html(text).unwrap_or_default().to_variant(),
        Form::Vector => vector(value).to_variant(),
        Form::List if rule.each().form() == Form::Vector => {
            items.map(vector).collect::<PackedVector3Array>().to_variant()
        }
        Form::List => items
            .filter_map(Value::as_str)
            .map(GString::from)
            .collect::<PackedStringArray>()
            .to_variant(),
        Form::Tables => items
            .map(|item| to_variant(rule.each(), path, item, textures))
            .collect::<VarArray>()
            .to_variant(),
        Form::Table | Form::Shares => {
            let entries = value.as_object().into_iter().flatten().map(|(key, own)| {
                (
                    key.as_str(),
                    to_variant(
                        rule.key(key).unwrap_or(rule.each()),
                        &format!("{path}/{key}"),
                        own,
                        textures,
                    ),
                )
            });
            dictionary(entries).to_variant()
        }
    }
}

/// It is null for a default.
pub fn from_variant(
    rule: Rule,
    path: &str,
    given: &Variant,
    textures: &mut Textures,
) -> Result<Value, String> {
    let wrong = |wanted: &str| format!("`{path}` is {given}, and must be {wanted}");
    let text = given.try_to_relaxed::<GString>().ok().map(|text| text.to_string());
    let value = match rule.form() {
        _ if given.is_nil() => Value::Null,
        Form::Number => {
            let [least, most] = rule.limits();
            let (least, most) = (least.unwrap_or(-1e9), most.unwrap_or(1e9));
            let number = number(given).ok_or_else(|| wrong("a number"))?;
            // Godot's own floats may have rounded a limit.
            if !(least as f32..=most as f32).contains(&(number as f32)) {
                return Err(wrong(&format!("from {least} to {most}")));
            }
            number.into()
        }
        Form::Layers => given.try_to::<u32>().map_err(|_| wrong("a mask of layers"))?.into(),
        Form::Switch => given.try_to::<bool>().map_err(|_| wrong("true or false"))?.into(),
        Form::Color => {
            let color = given.try_to().ok().or_else(|| Color::from_string(text?.trim()));
            let color: Color = color.ok_or_else(|| wrong("a Color"))?;
            format!("#{}", color.to_html_without_alpha()).into()
        }
        Form::Word => match text.as_deref() {
            Some(word) if rule.words().contains(&word) => word.into(),
            Some(AUTO) => Value::Null,
            _ => return Err(wrong(&format!("one of {}", rule.words().join(", ")))),
        },
        Form::Text if is_texture(path) => {
            let texture = given.try_to::<Option<Gd<Texture2D>>>().or_else(|_| {
                text.and_then(|path| try_load(&path).ok())
                    .map(Some)
                    .ok_or_else(|| wrong("a Texture2D"))
            })?;
            texture.map_or(Value::Null, |texture| {
                let name = texture.instance_id().to_string();
                textures.insert(name.clone(), texture);
                name.into()
            })
        }
        Form::Text => {
            Some(text.ok_or_else(|| wrong("text"))?).filter(|text| !text.is_empty()).into()
        }
        Form::Vector => {
            let listed =
                || items(given)?.iter().map(number).collect::<Option<Vec<f64>>>()?.try_into().ok();
            let own =
                given.try_to_relaxed::<Vector3>().ok().map(|own| own.to_array().map(f64::from));
            let numbers =
                own.or_else(listed).filter(|own| own.iter().all(|number| number.is_finite()));
            json!(numbers.ok_or_else(|| wrong("a Vector3"))?)
        }
        Form::List | Form::Tables => {
            let items = items(given).ok_or_else(|| wrong("an Array"))?;
            if let Some(most) = rule.limits()[1].filter(|&most| items.len() > most as usize) {
                return Err(format!("`{path}` has {} items, and can have {most}", items.len()));
            }
            let each = items.iter().enumerate().map(|(index, item)| {
                from_variant(rule.each(), &format!("{path}/{index}"), item, textures)
            });
            each.filter(|item| item != &Ok(Value::Null)).collect::<Result<_, _>>()?
        }
        Form::Table | Form::Shares => {
            let mut table = Map::new();
            for (key, own) in
                given.try_to::<AnyDictionary>().map_err(|_| wrong("a Dictionary"))?.iter_shared()
            {
                let (key, each) =
                    (key.to_string(), (rule.form() == Form::Shares).then(|| rule.each()));
                let inner = rule.key(&key).or(each).ok_or_else(|| {
                    format!(
                        "`{path}` has no key `{key}`; use {}",
                        Vec::from_iter(rule.keys().map(|own| own.0)).join(", ")
                    )
                })?;
                let value = from_variant(inner, &format!("{path}/{key}"), &own, textures)?;
                table.extend((!value.is_null()).then_some((key, value)));
            }
            table.into()
        }
    };
    Ok(if &value == rule.usual() { Value::Null } else { value })
}

fn number(given: &Variant) -> Option<f64> {
    given.try_to().ok().or_else(|| given.try_to::<i64>().ok().map(|whole| whole as f64))
}

/// Of any kind of array.
fn items(given: &Variant) -> Option<Vec<Variant>> {
    Some(given.try_to_relaxed::<AnyArray>().ok()?.iter_shared().collect())
}
