//! Tells Godot of the keys, for its inspector, its scripts and its help.

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use godot::sys;
use serde_json::Value;

use super::keys::{Facet, Keys, MIXTURE, MOST_ITEMS};
use super::rule::{Form, Rule};
use super::variants::{AUTO, is_texture};

/// Those of a table, but for the items of its lists.
fn paths(rule: Rule, start: &str) -> Vec<String> {
    let each = rule.keys().flat_map(|(key, own)| {
        let path = format!("{start}{key}");
        let inner = match own.form() {
            Form::Table => {
                [vec![format!("{path}/enabled")], paths(own, &format!("{path}/"))].concat()
            }
            Form::Tables => vec![format!("{path}/count")],
            _ => return vec![path],
        };
        // What is saved is each top key, whole.
        start.is_empty().then_some(path).into_iter().chain(inner).collect()
    });
    each.collect()
}

/// The one that was registered with this index.
pub fn property_path(kind: &str, index: i64) -> String {
    paths(Rule::named(kind), "").into_iter().nth(index as usize).unwrap_or_default()
}

fn info(kind: &str, property: &str) -> Option<PropertyInfo> {
    use {PropertyHint as Hint, VariantType as Type};
    let (rule, path, facet) = Keys::locate(kind, property)?;
    let plain = |kind: Type| (kind, Hint::NONE, String::new());
    let suffix =
        if rule.unit().is_empty() { String::new() } else { format!("suffix:{}", rule.unit()) };
    let (variant_type, hint, text) = match (facet, rule.form(), rule.limits()) {
        (Facet::Count, _, [_, most]) => {
            (Type::INT, Hint::RANGE, format!("0,{}", most.unwrap_or(MOST_ITEMS as f64)))
        }
        (Facet::Enabled, ..) | (_, Form::Switch, _) => plain(Type::BOOL),
        (_, Form::Number, [Some(least), Some(most)]) => {
            (Type::FLOAT, Hint::RANGE, format!("{least},{most},0.001,{suffix}"))
        }
        (_, Form::Number, [least, _]) => {
            let (start, open) = least.map_or((-1.0, "or_less,"), |least| (least, ""));
            (
                Type::FLOAT,
                Hint::RANGE,
                format!("{start},{},0.0001,{open}or_greater,hide_control,{suffix}", start + 2.0),
            )
        }
        (_, Form::Layers, _) => (Type::INT, Hint::LAYERS_3D_PHYSICS, String::new()),
        (_, Form::Color, _) => (Type::COLOR, Hint::COLOR_NO_ALPHA, String::new()),
        (_, Form::Word, _) => {
            let words = rule.usual().is_null().then_some(AUTO).into_iter().chain(rule.words());
            (Type::STRING, Hint::ENUM, Vec::from_iter(words).join(","))
        }
        (_, Form::Text, _) if is_texture(path) => {
            (Type::OBJECT, Hint::RESOURCE_TYPE, "Texture2D".into())
        }
        (_, Form::Text, _) if path.ends_with("/painted") => {
            (Type::STRING, Hint::FILE_PATH, "*.toml".into())
        }
        (_, Form::Text, _) => plain(Type::STRING),
        (_, Form::Vector, _) => (Type::VECTOR3, Hint::NONE, suffix),
        (_, Form::List, _) if rule.each().form() == Form::Vector => {
            plain(Type::PACKED_VECTOR3_ARRAY)
        }
        (_, Form::List, _) => plain(Type::PACKED_STRING_ARRAY),
        (_, Form::Tables, _) => plain(Type::ARRAY),
        (_, Form::Table | Form::Shares, _) => plain(Type::DICTIONARY),
    };
    let usage = match rule.form() {
        _ if property.contains('/') => PropertyUsageFlags::EDITOR,
        Form::Table | Form::Tables => PropertyUsageFlags::STORAGE,
        _ => PropertyUsageFlags::DEFAULT,
    };
    let hint_info = PropertyHintInfo { hint, hint_string: (&text).into() };
    Some(PropertyInfo {
        variant_type,
        class_name: StringName::default(),
        property_name: property.into(),
        hint_info,
        usage,
    })
}

/// Hides the keys of a table that is off, and gives a check box to those that Wobble works out unless they are given.
pub fn validate(keys: &Keys, property: &mut PropertyInfo) {
    let name = property.property_name.to_string();
    let Some((rule, path, facet)) = Keys::locate(keys.kind, &name) else {
        return;
    };
    if path.rsplit_once('/').is_some_and(|(outer, _)| keys.at(outer).is_null()) {
        property.usage = PropertyUsageFlags::NONE;
    } else if facet == Facet::Whole
        && rule.usual().is_null()
        && matches!(rule.form(), Form::Number | Form::Switch | Form::Color | Form::Vector)
    {
        property.usage |= PropertyUsageFlags::CHECKABLE;
        if !keys.at(path).is_null() {
            property.usage |= PropertyUsageFlags::CHECKED;
        }
    }
}

/// Those of the items that its lists have now, and of what pouring has made.
pub fn item_properties(keys: &Keys) -> Vec<PropertyInfo> {
    let mut all = paths(Rule::named(keys.kind), "");
    let (fixed, mut next) = (all.len(), 0);
    while let Some(property) = all.get(next).cloned() {
        if let Some((rule, path, Facet::Count)) = Keys::locate(keys.kind, &property) {
            let count = keys.at(path).as_array().map_or(0, Vec::<Value>::len);
            all.extend(
                (0..count).flat_map(|index| paths(rule.each(), &format!("{path}/{index}/"))),
            );
        }
        next += 1;
    }
    let mut items = Vec::from_iter(all[fixed..].iter().filter_map(|path| info(keys.kind, path)));
    items.iter_mut().for_each(|item| validate(keys, item));
    let mixture = || PropertyInfo {
        usage: PropertyUsageFlags::STORAGE,
        ..PropertyInfo::new_var::<GString>(MIXTURE)
    };
    items.extend((!keys.at(MIXTURE).is_null()).then(mixture));
    items
}

/// The `godot` crate registers only properties that are written out in Rust.
pub fn register_properties(kind: &str) {
    let [class, setter, getter] =
        [&format!("Wobble{kind}"), "_set_key", "_get_key"].map(StringName::from);
    for (index, path) in paths(Rule::named(kind), "").iter().enumerate() {
        let Some(info) = info(kind, path) else { continue };
        // SAFETY: The class is this library's, and all that is pointed to outlives the call, which copies it.
        unsafe {
            sys::interface_fn!(classdb_register_extension_class_property_indexed)(
                sys::get_library(),
                class.string_sys(),
                &info.property_sys(),
                setter.string_sys(),
                getter.string_sys(),
                index as i64,
            );
        }
    }
}

pub fn register_help(kind: &str) {
    let text = |rule: Rule| {
        let pieces = rule.about().split('`').enumerate().map(|(index, own)| {
            if index % 2 == 1 { format!("[code]{own}[/code]") } else { own.into() }
        });
        GString::from(&pieces.collect::<String>()).xml_escape()
    };
    let rule = Rule::named(kind);
    let members = paths(rule, "").into_iter().filter_map(|path| {
        Some(format!(
            r#"<member name="{path}" type="Variant" setter="" getter="">{}</member>"#,
            text(Keys::locate(kind, &path)?.0)
        ))
    });
    let xml = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><class name="Wobble{kind}" inherits="Node3D"><brief_description>{}</brief_description><members>{}</members></class>"#,
        text(rule),
        members.collect::<String>(),
    );
    // SAFETY: It is UTF-8 of that length, which Godot copies.
    unsafe {
        sys::interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(
            xml.as_ptr().cast(),
            xml.len() as i64,
        )
    }
}
