//! One node's settings.
//!
//! A property is a path of keys, such as `mask/sphere/radius`. A table also has `enabled`, and a list of tables `count`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use godot::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wobble_runtime::Mixture;

use super::rule::{Form, Rule};
use super::variants::{Textures, from_variant, to_variant};

/// No vessel has more taps, nor a mask more pieces.
pub const MOST_ITEMS: usize = 64;

/// What pouring has made of a liquid, beyond its `contents`. It is in no schema, and is saved as JSON.
pub const MIXTURE: &str = "mixture";

pub type SharedKeys = Rc<RefCell<Keys>>;

pub struct Keys {
    /// The name of its type in the runtime's schema.
    pub kind: &'static str,
    /// Only those that have been given.
    pub table: Value,
    pub textures: Textures,
    /// Why its effect cannot work, as it was last told.
    pub problems: Vec<String>,
    /// What was switched off or cut from a list, by its path, so that an undo brings it back.
    shelved: HashMap<String, Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Facet {
    Whole,
    Enabled,
    Count,
}

impl Keys {
    pub fn new(kind: &'static str) -> SharedKeys {
        Rc::new(RefCell::new(Self {
            kind,
            table: json!({}),
            textures: Textures::new(),
            problems: Vec::new(),
            shelved: HashMap::new(),
        }))
    }

    /// The rule of what a property is about, and the path to that.
    pub(super) fn locate<'a>(kind: &str, property: &'a str) -> Option<(Rule, &'a str, Facet)> {
        let (mut rule, mut steps) = (Rule::named(kind), property.split('/').peekable());
        while let Some(step) = steps.next() {
            let outer = property.rsplit_once('/').filter(|_| steps.peek().is_none());
            rule = match (rule.form(), step, outer) {
                (Form::Table, "enabled", Some((path, _))) => {
                    return Some((rule, path, Facet::Enabled));
                }
                (Form::Tables, "count", Some((path, _))) => {
                    return Some((rule, path, Facet::Count));
                }
                (Form::Tables, ..) => step
                    .parse::<usize>()
                    .ok()
                    .filter(|&index| index < MOST_ITEMS)
                    .map(|_| rule.each())?,
                _ => rule.key(step)?,
            };
        }
        Some((rule, property, Facet::Whole))
    }

    pub(super) fn at(&self, path: &str) -> &Value {
        self.table.pointer(&format!("/{path}")).unwrap_or(&Value::Null)
    }

    pub fn get(&self, property: &str) -> Option<Variant> {
        if (self.kind, property) == ("Liquid", MIXTURE) {
            return Some(self.at(MIXTURE).to_string().to_variant());
        }
        let (rule, path, facet) = Self::locate(self.kind, property)?;
        let value = self.at(path);
        Some(match facet {
            Facet::Whole => to_variant(rule, path, value, &self.textures),
            Facet::Enabled => value.is_object().to_variant(),
            Facet::Count => (value.as_array().map_or(0, Vec::len) as i64).to_variant(),
        })
    }

    /// `None` if it has no such property. It says whether other properties have come or gone, and a wrong value changes nothing.
    pub fn set(&mut self, property: &str, given: &Variant) -> Option<Result<bool, String>> {
        if (self.kind, property) == ("Liquid", MIXTURE) {
            let read = serde_json::from_str::<Option<Mixture>>(&given.to_string());
            let read = read.map_err(|_| {
                "its saved `mixture` is damaged, and left out; delete that line".into()
            });
            return Some(read.map(|own| self.update(MIXTURE, &json!(own))).map(|()| false));
        }
        let (rule, path, facet) = Self::locate(self.kind, property)?;
        let old = self.at(path).clone();
        let mut unshelve = |path: String| self.shelved.remove(&path).unwrap_or(json!({}));
        let value = match facet {
            Facet::Whole => match from_variant(rule, path, given, &mut self.textures) {
                Ok(value) => value,
                Err(problem) => return Some(Err(problem)),
            },
            Facet::Enabled if given.booleanize() == old.is_object() => return Some(Ok(false)),
            Facet::Enabled if given.booleanize() => unshelve(path.into()),
            Facet::Enabled => {
                self.shelved.insert(path.into(), old.clone());
                Value::Null
            }
            Facet::Count => {
                let most = rule.limits()[1].map_or(MOST_ITEMS, |most| most as usize);
                let count = (given.try_to_relaxed::<i64>().unwrap_or(0).max(0) as usize).min(most);
                let mut items = old.as_array().cloned().unwrap_or_default();
                items.extend((items.len()..count).map(|index| unshelve(format!("{path}/{index}"))));
                self.shelved.extend(
                    items
                        .drain(count..)
                        .zip(count..)
                        .map(|(item, index)| (format!("{path}/{index}"), item)),
                );
                items.into()
            }
        };
        let is_reshaped = matches!(rule.form(), Form::Table | Form::Tables)
            || (rule.usual().is_null() && old.is_null() != value.is_null());
        if value != old {
            put(&mut self.table, path, value);
        }
        // The one stands in for the other.
        if path == "fill" {
            put(&mut self.table, "litres", Value::Null);
        }
        Some(Ok(is_reshaped))
    }

    /// As one of the runtime's types.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, String> {
        let mut table = self.table.clone();
        put(&mut table, "refine", Value::Null);
        serde_json::from_value(table).map_err(|error| error.to_string())
    }

    /// For a key that is the adapter's own.
    pub fn number(kind: &str, keys: Option<&Self>, key: &str) -> Option<f64> {
        keys.and_then(|keys| keys.at(key).as_f64())
            .or_else(|| Rule::named(kind).key(key)?.usual().as_f64())
    }

    /// Writes one top key, as the runtime has changed it.
    pub fn update(&mut self, key: &str, value: &Value) {
        put(&mut self.table, key, value.clone());
    }
}

/// It makes the tables and the items on the way. A null takes a key away.
fn put(outer: &mut Value, path: &str, value: Value) {
    let (step, rest) = path.split_once('/').map_or((path, None), |(step, rest)| (step, Some(rest)));
    let slot = match step.parse::<usize>() {
        Ok(index) => {
            let mut items = outer.as_array_mut().map(std::mem::take).unwrap_or_default();
            items.resize(items.len().max(index + 1), json!({}));
            *outer = items.into();
            &mut outer[index]
        }
        Err(_) if rest.is_none() && value.is_null() => {
            return drop(outer.as_object_mut().map(|table| table.shift_remove(step)));
        }
        Err(_) => &mut outer[step],
    };
    match rest {
        Some(rest) => put(slot, rest, value),
        None => *slot = if value.is_null() { json!({}) } else { value },
    }
}
