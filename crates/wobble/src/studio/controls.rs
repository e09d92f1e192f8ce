//! A control for each key of a scene file, made from the schema.

use bevy::color::{ColorToPacked, Srgba};
use bevy_egui::egui::{self, CollapsingHeader, ComboBox, DragValue, Slider, SliderClamping, Ui};
use serde_json::{Value as Json, json};

use super::document::Document;
use crate::scene::{Kind, Parameter, parameters};

const LABEL_WIDTH: f32 = 84.0;
/// Wider ranges are there to refuse nonsense, and would make a useless slider.
const WIDEST_SLIDER: f64 = 200.0;

pub(super) struct Form<'a> {
    pub document: &'a Document,
    /// What Wobble has found for the keys that have no default, laid out as the file is.
    pub worked_out: Json,
    /// Of the selected object.
    pub parts: Vec<String>,
    pub size: f64,
    /// JSON pointers and their new values.
    pub edits: Vec<(String, Json)>,
}

/// "top_color" as "Top color".
pub(super) fn title(key: &str) -> String {
    let (first, rest) = key.split_at(1);
    first.to_uppercase() + &rest.replace('_', " ")
}

impl Form<'_> {
    /// The controls of the table at `pointer` whose keys are `wanted`.
    pub fn table(
        &mut self,
        ui: &mut Ui,
        pointer: &str,
        type_name: &str,
        wanted: impl Fn(&str) -> bool,
    ) {
        for parameter in parameters(type_name).iter().filter(|parameter| wanted(parameter.key)) {
            let pointer = format!("{pointer}/{}", parameter.key);
            ui.push_id(&pointer, |ui| match parameter.kind {
                Kind::Table(name) => self.inner_table(ui, &pointer, parameter, name),
                Kind::List(name) => self.list(ui, &pointer, parameter, name),
                Kind::Several(ref item) => self.several(ui, &pointer, parameter, item),
                Kind::Named(name) => self.named(ui, &pointer, parameter, name),
                _ => _ = ui.horizontal(|ui| self.row(ui, &pointer, parameter)),
            });
        }
    }

    fn inner_table(&mut self, ui: &mut Ui, pointer: &str, parameter: &Parameter, type_name: &str) {
        let mut present = !self.document.get(pointer).is_null();
        if ui
            .checkbox(&mut present, title(parameter.key))
            .on_hover_text(parameter.description)
            .changed()
        {
            self.edits.push((pointer.into(), if present { json!({}) } else { Json::Null }));
        } else if present {
            ui.indent("keys", |ui| self.table(ui, pointer, type_name, |_| true));
        }
    }

    fn list(&mut self, ui: &mut Ui, pointer: &str, parameter: &Parameter, type_name: &str) {
        let count = self.document.get(pointer).as_array().map_or(0, Vec::len);
        let header =
            CollapsingHeader::new(format!("{} ({count})", title(parameter.key))).id_salt("list");
        let shown = header.show(ui, |ui| {
            for index in 0..count {
                let item = format!("{pointer}/{index}");
                CollapsingHeader::new(format!("{}", index + 1)).default_open(count < 3).show(
                    ui,
                    |ui| {
                        self.table(ui, &item, type_name, |_| true);
                        if ui.button("Remove").clicked() {
                            self.edits.push((item, Json::Null));
                        }
                    },
                );
            }
            if ui.button("Add").clicked() {
                self.edits.push((format!("{pointer}/{count}"), json!({})));
            }
        });
        shown.header_response.on_hover_text(parameter.description);
    }

    /// A click on an item takes it out. Points are added by clicking the model.
    fn several(&mut self, ui: &mut Ui, pointer: &str, parameter: &Parameter, item: &Kind) {
        let given = self.document.get(pointer).as_array().cloned().unwrap_or_default();
        let mut items = given.clone();
        ui.horizontal_wrapped(|ui| {
            ui.label(title(parameter.key)).on_hover_text(parameter.description);
            items.retain(|own| {
                let numbers = || {
                    Vec::from_iter((0..3).map(|axis| rounded(own[axis].as_f64().unwrap_or(0.0))))
                };
                let label = own.as_str().map_or_else(|| format!("{:?}", numbers()), str::to_owned);
                !ui.small_button(format!("{label} ×")).on_hover_text("Takes it out").clicked()
            });
            let added = match item {
                Kind::Choice(options) => choice(ui, &"add".into(), options.iter().copied()),
                Kind::Text => {
                    choice(ui, &"add".into(), self.parts.iter().map(|name| (name.as_str(), "")))
                }
                _ => None,
            };
            items.extend(added.filter(|new| !given.contains(new)));
        });
        if items != given {
            self.edits
                .push((pointer.into(), if items.is_empty() { Json::Null } else { items.into() }));
        }
    }

    fn row(&mut self, ui: &mut Ui, pointer: &str, parameter: &Parameter) {
        let given = self.document.get(pointer);
        let value = if given.is_null() { parameter.default } else { given };
        let auto =
            self.worked_out.pointer(pointer).filter(|it| value.is_null() && !it.is_null()).cloned();
        let value = auto.as_ref().unwrap_or(value);
        let size = egui::vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_size(size);
            let label = egui::RichText::new(title(parameter.key));
            ui.label(if given.is_null() { label } else { label.strong() })
                .on_hover_text(tooltip(parameter));
        });
        ui.spacing_mut().slider_width = 84.0;
        let control = ui.scope(|ui| match &parameter.kind {
            Kind::Number => self.number(ui, parameter, value),
            Kind::Vector => self.vector(ui, parameter, value),
            Kind::Color => color(ui, value),
            Kind::Choice(options) => choice(ui, value, options.iter().copied()),
            Kind::Text if parameter.key == "part" => {
                choice(ui, value, self.parts.iter().map(|name| (name.as_str(), "")))
            }
            Kind::Switch => switch(ui, value),
            _ => text(ui, value),
        });
        control.response.on_hover_text(tooltip(parameter));
        if auto.is_some() {
            ui.weak("auto").on_hover_text("Wobble works this out, until you change it");
        }
        let resets =
            !given.is_null() && ui.small_button("⟲").on_hover_text("Back to the default").clicked();
        self.edits.extend(
            control.inner.or(resets.then_some(Json::Null)).map(|value| (pointer.to_owned(), value)),
        );
    }

    /// The size of a usual value, which a drag starts from and moves by.
    fn scale(&self, parameter: &Parameter) -> f64 {
        match (parameter.key, parameter.unit) {
            ("wall" | "shell" | "gap", _) => 0.005 * self.size,
            ("amplitude" | "plate", _) => 0.05 * self.size,
            ("diameter", _) => 0.05 * self.size,
            ("density", _) => 1000.0,
            ("sip" | "rate", _) => 0.05,
            ("opening" | "position" | "center" | "size" | "radius" | "from" | "to", _)
            | (_, "m") => 0.4 * self.size,
            (_, "°") => 30.0,
            ("velocity", _) => 5.0,
            _ => parameter.most.map_or(1.0, |most| (0.5 * most).min(1.0)),
        }
    }

    fn number(&self, ui: &mut Ui, parameter: &Parameter, value: &Json) -> Option<Json> {
        let (least, most) = (parameter.least.unwrap_or(-1e9), parameter.most.unwrap_or(1e9));
        let shown = rounded(value.as_f64().unwrap_or(self.scale(parameter)));
        let mut number = shown;
        let label = |number: f64, _| {
            if value.is_null() && number == shown {
                "auto".into()
            } else {
                rounded(number).to_string()
            }
        };
        let suffix = if value.is_null() { String::new() } else { suffix(parameter) };
        let control = if most - least <= WIDEST_SLIDER {
            let slider = Slider::new(&mut number, least..=most).clamping(SliderClamping::Edits);
            let slider = slider.logarithmic(least >= 0.0 && most >= 10.0).smallest_positive(0.01);
            ui.add(slider.custom_formatter(label).suffix(suffix))
        } else {
            let speed = 0.01 * shown.abs().max(0.2 * self.scale(parameter));
            let drag = DragValue::new(&mut number)
                .speed(speed)
                .range(least..=most)
                .clamp_existing_to_range(false);
            ui.add(drag.custom_formatter(label).suffix(suffix))
        };
        (control.changed() && number != shown).then(|| rounded(number).clamp(least, most).into())
    }

    fn vector(&self, ui: &mut Ui, parameter: &Parameter, value: &Json) -> Option<Json> {
        let whole = parameter.default[0].is_u64();
        let mut numbers = [0, 1, 2].map(|axis| value[axis].as_f64().unwrap_or(0.0));
        let mut changed = false;
        ui.spacing_mut().item_spacing.x = 3.0;
        for number in &mut numbers {
            let label = |number: f64, _| {
                if value.is_null() && number == 0.0 {
                    "auto".into()
                } else {
                    format!("{}", (number * 1e3).round() / 1e3)
                }
            };
            let drag = DragValue::new(number).custom_formatter(label);
            changed |= ui
                .add(if whole {
                    drag.speed(0.05).range(1..=1000)
                } else {
                    drag.speed(0.01 * self.scale(parameter))
                })
                .changed();
        }
        ui.weak(parameter.unit);
        changed.then(|| {
            if whole {
                json!(numbers.map(|number| number.round() as u32))
            } else {
                json!(numbers.map(rounded))
            }
        })
    }
}

/// To four significant digits.
fn rounded(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

fn suffix(parameter: &Parameter) -> String {
    match parameter.unit {
        "" | "°" => parameter.unit.into(),
        unit => format!(" {unit}"),
    }
}

fn tooltip(parameter: &Parameter) -> String {
    match parameter.range() {
        range if range.is_empty() => parameter.description.into(),
        range => format!("{}\nRange: {range}{}", parameter.description, suffix(parameter)),
    }
}

fn switch(ui: &mut Ui, value: &Json) -> Option<Json> {
    let mut on = value.as_bool().unwrap_or(false);
    let checkbox = egui::Checkbox::new(&mut on, if value.is_null() { "auto" } else { "" });
    ui.add(checkbox.indeterminate(value.is_null())).changed().then(|| on.into())
}

fn color(ui: &mut Ui, value: &Json) -> Option<Json> {
    let given = value.as_str().and_then(|hex| Srgba::hex(hex.trim()).ok());
    let mut rgb = given.map_or([128; 3], Srgba::to_u8_array_no_alpha);
    let picked = ui.color_edit_button_srgb(&mut rgb).changed();
    let typed = text(ui, value);
    picked.then(|| Srgba::from_u8_array_no_alpha(rgb).to_hex().to_lowercase().into()).or(typed)
}

fn choice<'a>(
    ui: &mut Ui,
    value: &Json,
    options: impl Iterator<Item = (&'a str, &'a str)>,
) -> Option<Json> {
    let mut chosen = None;
    ComboBox::from_id_salt("choice")
        .width(140.0)
        .truncate()
        .selected_text(value.as_str().unwrap_or("auto"))
        .show_ui(ui, |ui| {
            for (word, meaning) in options {
                let option = ui.selectable_label(value == word, word);
                if if meaning.is_empty() { option } else { option.on_hover_text(meaning) }.clicked()
                {
                    chosen = Some(word.into());
                }
            }
        });
    chosen
}

/// Half a path or a name means nothing, so text counts once the field is left.
fn text(ui: &mut Ui, value: &Json) -> Option<Json> {
    let (id, given) = (ui.id().with("typed"), value.as_str().unwrap_or_default());
    let mut typed: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(given.into());
    let width = (ui.available_width() - 48.0).clamp(40.0, 132.0);
    let field =
        ui.add(egui::TextEdit::singleline(&mut typed).hint_text("auto").desired_width(width));
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    (field.lost_focus() && typed != given)
        .then(|| json!(Some(typed).filter(|typed| !typed.is_empty())))
}
