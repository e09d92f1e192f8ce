//! Finding one's way round a glTF's JSON.

use std::collections::BTreeSet;

use serde_json::{Value, json};

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn items_mut<'a>(owner: &'a mut Value, list: &str) -> &'a mut [Value] {
    owner.get_mut(list).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

pub fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

pub fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

pub fn indices(list: &Value) -> impl Iterator<Item = usize> {
    items(list).iter().filter_map(index)
}

pub fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32)
}

pub fn numbers<const N: usize>(list: &Value) -> Option<[f32; N]> {
    items(list).iter().map(number).collect::<Option<Vec<f32>>>()?.try_into().ok()
}

/// Appends to a list, which may be null so far, and returns the index.
pub fn push(list: &mut Value, item: impl Into<Value>) -> usize {
    if !list.is_array() {
        *list = json!([]);
    }
    list.as_array_mut().map_or(0, |items| {
        items.push(item.into());
        items.len() - 1
    })
}

/// Removes a field, and returns it or null.
pub fn take(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|fields| fields.shift_remove(key)).unwrap_or_default()
}

/// An object of those of these fields that `object` has.
pub fn pick(object: &Value, keys: &[&str]) -> Value {
    let kept = keys.iter().filter(|&&key| !object[key].is_null());
    Value::Object(kept.map(|&key| (key.to_owned(), object[key].clone())).collect())
}

/// Visits each texture slot of a material and of its extensions, and removes those that `keep` refuses.
/// Every slot has a name that ends in "Texture".
pub fn retain_slots(owner: &mut Value, keep: &mut impl FnMut(&str, &mut Value) -> bool) {
    if let Some(fields) = owner.as_object_mut() {
        fields.retain(|name, field| match name.ends_with("Texture") && field.is_object() {
            true => keep(name, field),
            false => {
                if name != "extras" {
                    retain_slots(field, keep);
                }
                true
            }
        });
    }
}

/// Adds the name of every extension that is used anywhere in `value`.
pub fn find_extensions(value: &Value, names: &mut BTreeSet<String>) {
    names.extend(fields(&value["extensions"]).map(|(name, _)| name.clone()));
    let inner = fields(value).filter(|(name, _)| *name != "extras").map(|(_, field)| field);
    inner.chain(items(value)).for_each(|inner| find_extensions(inner, names));
}
