//! The controls of a table whose keys are the user's own names: ingredients, and a vessel's shares of them.

use bevy_egui::egui::{self, CollapsingHeader, DragValue, Ui};
use serde_json::{Value as Json, json};

use super::controls::{Form, title};
use crate::scene::Parameter;
use crate::scene::edit::child;

impl Form<'_> {
    /// Each value is a table of `type_name`, or else a number.
    pub(super) fn named(
        &mut self,
        ui: &mut Ui,
        pointer: &str,
        parameter: &Parameter,
        type_name: Option<&str>,
    ) {
        let document = self.document;
        let given = Vec::from_iter(document.get(pointer).as_object().into_iter().flatten());
        let header = CollapsingHeader::new(format!("{} ({})", title(parameter.key), given.len()));
        let shown = header.id_salt("named").show(ui, |ui| {
            for (name, value) in &given {
                let item = child(pointer, name);
                match type_name {
                    Some(type_name) => {
                        CollapsingHeader::new(*name).show(ui, |ui| {
                            self.table(ui, &item, type_name, |_| true);
                            self.edits.extend(
                                ui.button("Remove").clicked().then_some((item, Json::Null)),
                            );
                        });
                    }
                    None => _ = ui.horizontal(|ui| self.share(ui, item, name, value)),
                }
            }
            let unused = document
                .scene
                .ingredient
                .keys()
                .filter(|name| type_name.is_none() && given.iter().all(|(own, _)| own != name));
            let added = ui.horizontal_wrapped(|ui| {
                let chosen =
                    unused.filter(|name| ui.small_button(format!("+ {name}")).clicked()).last();
                chosen.cloned().or(typed_name(ui))
            });
            if let Some(name) = added.inner.filter(|name| given.iter().all(|(own, _)| *own != name))
            {
                self.edits.push((child(pointer, &name), type_name.map_or(json!(1), |_| json!({}))));
            }
        });
        shown.header_response.on_hover_text(parameter.description);
    }

    fn share(&mut self, ui: &mut Ui, item: String, name: &str, value: &Json) {
        let mut share = value.as_f64().unwrap_or(1.0);
        if ui.add(DragValue::new(&mut share).speed(0.02).range(0.0..=1e6).max_decimals(3)).changed()
        {
            self.edits.push((item.clone(), share.into()));
        }
        ui.label(name);
        self.edits.extend(ui.small_button("Remove").clicked().then_some((item, Json::Null)));
    }
}

/// A name counts once its field is left.
fn typed_name(ui: &mut Ui) -> Option<String> {
    let id = ui.id().with("new");
    let mut typed: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    let field =
        ui.add(egui::TextEdit::singleline(&mut typed).hint_text("Add a name").desired_width(110.0));
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    Some(typed.trim().to_owned()).filter(|name| field.lost_focus() && !name.is_empty())
}
