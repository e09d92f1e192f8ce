//! Changes one value of a scene file's text, and leaves its comments, order and layout as they are.

use serde_json::{Map, Value as Json};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

use super::{Kind, Parameter, Scene, parameters};

/// Sets the value at a JSON pointer such as `/object/0/pulse/period`; null removes it. An index one
/// past the end of a list appends.
pub fn set(document: &mut DocumentMut, pointer: &str, value: &Json) {
    let steps = Vec::from_iter(
        pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")),
    );
    set_in(document.as_item_mut(), &Vec::from_iter(steps.iter().map(String::as_str)), value, 0);
}

/// The pointer to the key `name`, which may be any text, of the table at `pointer`.
pub fn child(pointer: &str, name: &str) -> String {
    format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"))
}

fn set_in(owner: &mut Item, steps: &[&str], value: &Json, depth: usize) -> Option<()> {
    let (&step, rest) = steps.split_first()?;
    if let (Ok(index), false) = (step.parse::<usize>(), owner.is_table_like()) {
        return match (rest, owner.get_mut(index)) {
            ([_, ..], Some(item)) => set_in(item, rest, value, depth),
            _ => set_element(owner, index, value),
        };
    }
    // Objects, their effects and the top-level tables get headers; what is deeper is written inline.
    let headed = owner.is_table() && depth < 2;
    let table = owner.as_table_like_mut()?;
    if rest.is_empty() && value.is_null() {
        return table.remove(step).map(drop);
    }
    let new = match rest.first() {
        None => value.clone(),
        Some(next)
            if next.parse::<usize>().is_ok() && !["ingredient", "contents"].contains(&step) =>
        {
            Json::Array(Vec::new())
        }
        Some(_) => Json::Object(Default::default()),
    };
    if !table.contains_key(step) && !value.is_null() {
        let item = match new {
            Json::Object(_) if headed => Item::Table(headed_table(&new)),
            Json::Array(_) if depth == 0 && !rest.is_empty() => ArrayOfTables::new().into(),
            _ => inline(&new)?.into(),
        };
        table.insert(step, item);
    } else if rest.is_empty() {
        let (old, mut new) = (table.get_mut(step)?, inline(value)?);
        old.as_value().into_iter().for_each(|old| *new.decor_mut() = old.decor().clone());
        *old = new.into();
    }
    set_in(table.get_mut(step)?, rest, value, depth + 1)
}

fn set_element(list: &mut Item, index: usize, value: &Json) -> Option<()> {
    match (list, inline(value)) {
        (Item::ArrayOfTables(tables), None) if index < tables.len() => drop(tables.remove(index)),
        (Item::ArrayOfTables(tables), Some(_)) => tables.push(headed_table(value)),
        (Item::Value(Value::Array(items)), None) if index < items.len() => {
            drop(items.remove(index))
        }
        (Item::Value(Value::Array(items)), Some(new)) if index < items.len() => {
            drop(items.replace(index, new))
        }
        (Item::Value(Value::Array(items)), Some(new)) if new.is_inline_table() => {
            items.push_formatted(new.decorated("\n    ", ""));
            items.set_trailing("\n");
        }
        (Item::Value(Value::Array(items)), Some(new)) => items.push(new),
        _ => return None,
    }
    Some(())
}

fn headed_table(value: &Json) -> Table {
    inline(value)
        .and_then(|value| value.as_inline_table().cloned())
        .unwrap_or_default()
        .into_table()
}

fn inline(value: &Json) -> Option<Value> {
    Some(match value {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) if number.is_i64() => number.as_i64()?.into(),
        // Settings are 32-bit, and read best in the fewest digits that give those bits.
        Json::Number(number) => (number.as_f64()? as f32).to_string().parse::<f64>().ok()?.into(),
        Json::String(text) => text.into(),
        Json::Array(items) => {
            let mut array: toml_edit::Array = items.iter().filter_map(inline).collect();
            if items.iter().any(Json::is_object) {
                array.iter_mut().for_each(|table| table.decor_mut().set_prefix("\n    "));
                array.set_trailing("\n");
            }
            array.into()
        }
        Json::Object(fields) => {
            let fields = fields.iter().filter_map(|(key, field)| Some((key, inline(field)?)));
            fields.collect::<InlineTable>().into()
        }
    })
}

/// The text of a scene that no file gave, without the keys that have their defaults.
pub fn text_of(scene: &Scene) -> String {
    let mut document = DocumentMut::new();
    set(&mut document, "/version", &scene.version.into());
    for (key, value) in pruned(&serde_json::json!(scene), "Scene") {
        let Json::Array(tables) = value else {
            set(&mut document, &format!("/{key}"), &value);
            continue;
        };
        for (index, table) in tables.iter().enumerate() {
            set(&mut document, &format!("/{key}/{index}"), &Map::new().into());
            for (field, value) in table.as_object().into_iter().flatten() {
                set(&mut document, &format!("/{key}/{index}/{field}"), value);
            }
        }
    }
    document.to_string()
}

fn pruned(table: &Json, type_name: &str) -> Map<String, Json> {
    let differing = parameters(type_name).into_iter().filter(|own| table[own.key] != *own.default);
    let field = |Parameter { key, kind, .. }| match (kind, &table[key]) {
        (Kind::Table(name), value) => (key.to_owned(), pruned(value, name).into()),
        (Kind::List(name), Json::Array(items)) => {
            (key.to_owned(), items.iter().map(|item| pruned(item, name)).collect())
        }
        (Kind::Named(Some(name)), Json::Object(items)) => (
            key.to_owned(),
            items
                .iter()
                .map(|(own, item)| (own.clone(), Json::from(pruned(item, name))))
                .collect::<Map<_, _>>()
                .into(),
        ),
        (_, value) => (key.to_owned(), value.clone()),
    };
    differing.map(field).collect()
}
