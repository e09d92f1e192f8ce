//! The panel: the selected object's effects and settings, and the scene's.

use bevy::prelude::*;
use bevy_egui::egui::{self, Button, CollapsingHeader, Color32, ComboBox, Ui};
use bevy_wobble::{ComputedLiquid, EffectStatus};
use serde_json::{Value as Json, json};

use super::brush::{Brush, Masked};
use super::controls::{Form, title};
use super::hands::{Hands, Pick};
use super::{Studio, auto};
use crate::scene::{Kind, effect_keys, parameters};
use crate::show::{Show, mesh_entities, part_names};
use crate::stage::Focus;

pub(super) const WIDTH: f32 = 340.0;
/// The speed at the rim of the wind's dial, in m/s.
const GALE: f32 = 20.0;

/// Each name, once for every mesh that it selects.
pub(super) fn all_part_names(world: &World, actor: Entity) -> Vec<String> {
    let own =
        |mesh: &Entity| world.get::<Pickable>(*mesh).is_none_or(|pickable| pickable.is_hoverable);
    mesh_entities(world, actor)
        .into_iter()
        .filter(own)
        .flat_map(|mesh| part_names(world, mesh))
        .collect()
}

impl Studio {
    pub(super) fn inspector(&mut self, ui: &mut Ui, world: &mut World) {
        let objects = &self.document.scene.object;
        self.selected = self.selected.min(objects.len().saturating_sub(1));
        let actor = self.selected_actor(world);
        let mut parts = actor.map(|actor| all_part_names(world, actor)).unwrap_or_default();
        parts.sort();
        parts.dedup();
        let size = world.resource::<Show>().size_of(self.selected).into();
        let selected = actor.filter(|_| !objects.is_empty()).map(|actor| (self.selected, actor));
        let worked_out = auto::worked_out(world, &self.document, selected);
        let mut form =
            Form { document: &self.document, worked_out, parts, size, edits: Vec::new() };
        ui.add_space(6.0);
        if !objects.is_empty() {
            ui.horizontal(|ui| {
                let names = ComboBox::from_id_salt("object").width(200.0).truncate();
                names.show_index(ui, &mut self.selected, objects.len(), |index| {
                    objects[index].name.clone()
                });
                self.hands.pick_button(ui, Pick::Part);
            });
            let pointer = format!("/object/{}", self.selected);
            form.table(ui, &pointer, "Object", |key| key == "part");
            actor.into_iter().for_each(|actor| status(ui, world.entity(actor)));
            ui.separator();
            effects(ui, &mut form, self.selected, &mut self.brush, &mut self.hands);
            CollapsingHeader::new("Object").show(ui, |ui| {
                form.table(ui, &pointer, "Object", |key| {
                    key != "part" && effect_keys().all(|effect| effect != key)
                });
            });
        }
        scene_settings(ui, &mut form, world);
        for (pointer, value) in form.edits {
            self.set(&pointer, value);
        }
    }
}

fn status(ui: &mut Ui, actor: EntityRef) {
    match (actor.get::<EffectStatus>(), actor.get::<ComputedLiquid>()) {
        (Some(EffectStatus::Failed(problem)), _) => {
            _ = ui.colored_label(Color32::from_rgb(255, 140, 120), format!("No effect: {problem}."))
        }
        (_, Some(liquid)) => {
            let kind = if liquid.is_open() { "Open" } else { "Closed" };
            ui.weak(format!(
                "{kind}; {:.3} of {:.3} L; sloshes at {:.1} Hz",
                liquid.litres(),
                liquid.capacity() * 1000.0,
                liquid.frequency()
            ));
            let contents = liquid.contents();
            ui.weak(
                Vec::from_iter(
                    contents.iter().map(|(name, litres)| format!("{name} {litres:.3} L")),
                )
                .join(", "),
            );
        }
        _ => {}
    }
}

fn effects(ui: &mut Ui, form: &mut Form, object: usize, brush: &mut Brush, hands: &mut Hands) {
    let document = form.document;
    let pointer = |key: &str| format!("/object/{object}/{key}");
    let has = |key: &str| document.get(&pointer(key)).is_object();
    ui.horizontal_wrapped(|ui| {
        ui.label("Add");
        for key in effect_keys().filter(|key| !has(key)) {
            let stacks =
                effect_keys().all(|other| !has(other) || (key != "liquid" && other != "liquid"));
            let button = ui.add_enabled(stacks, Button::new(format!("+ {}", title(key))).small());
            if button
                .on_disabled_hover_text("Liquid does not stack with the other effects")
                .clicked()
            {
                form.edits.push((pointer(key), json!({})));
            }
        }
    });
    let tables = parameters("Object").into_iter().filter_map(|own| match own.kind {
        Kind::Table(table) if has(own.key) && effect_keys().any(|key| key == own.key) => {
            Some((own.key, table))
        }
        _ => None,
    });
    for (key, table) in tables {
        CollapsingHeader::new(egui::RichText::new(title(key)).strong()).default_open(true).show(
            ui,
            |ui| {
                let masked = (key != "liquid").then_some(Masked { object, key });
                ui.horizontal_wrapped(|ui| {
                    masked.into_iter().for_each(|masked| brush.controls(ui, masked));
                    let picks: &[Pick] = match key {
                        "liquid" => &[Pick::Opening, Pick::Outlet],
                        "flag" => &[Pick::Pin, Pick::Rigid],
                        _ => &[],
                    };
                    picks.iter().for_each(|&pick| hands.pick_button(ui, pick));
                    if ui.button("Remove effect").clicked() {
                        form.edits.push((pointer(key), Json::Null));
                    }
                });
                if masked.is_some_and(|masked| brush.shown == Some((masked, true))) {
                    egui::Frame::group(ui.style()).show(ui, |ui| brush.settings(ui));
                }
                let scripts = key == "jelly"
                    && ui
                        .add_enabled(
                            hands.last_poke.is_some(),
                            Button::new("Script the last click"),
                        )
                        .on_hover_text("Adds it to the scene, so that renders and bakes have it")
                        .clicked();
                let next_poke = format!("/poke/{}", document.scene.poke.len());
                form.edits
                    .extend(hands.last_poke.take_if(|_| scripts).map(|poke| (next_poke, poke)));
                // An effect's own part is for the rare object whose effects differ in it.
                let has_part = !document.get(&pointer(key))["part"].is_null();
                form.table(ui, &pointer(key), table, |own| own != "part" || has_part);
            },
        );
    }
}

fn scene_settings(ui: &mut Ui, form: &mut Form, world: &mut World) {
    let scene = &form.document.scene;
    let is_windy =
        scene.object.iter().any(|object| object.effects.deformers().any(|it| it.feels_wind));
    let camera = world.query::<(&Transform, &Focus)>().single(world).ok();
    let velocity = scene.wind.velocity;
    CollapsingHeader::new("Wind").id_salt(("wind", is_windy)).default_open(is_windy).show(
        ui,
        |ui| {
            let right =
                camera.map_or(Vec2::X, |(place, _)| place.right().xz().normalize_or(Vec2::X));
            form.edits.extend(
                wind_dial(ui, velocity, right)
                    .map(|velocity| ("/wind/velocity".into(), json!(velocity))),
            );
            form.table(ui, "/wind", "Wind", |_| true);
        },
    );
    form.table(ui, "", "Scene", |key| key == "ingredient");
    CollapsingHeader::new("Camera").show(ui, |ui| {
        if let (true, Some((place, focus))) = (ui.button("Keep this view").clicked(), camera) {
            form.edits.extend([
                ("/camera/position".into(), json!(place.translation)),
                ("/camera/look_at".into(), json!(focus.0)),
            ]);
        }
        form.table(ui, "/camera", "Camera", |_| true);
    });
    CollapsingHeader::new("Stage").show(ui, |ui| form.table(ui, "/stage", "Stage", |_| true));
    CollapsingHeader::new("Script").show(ui, |ui| {
        form.table(ui, "", "Scene", |key| matches!(key, "duration" | "fps" | "poke"))
    });
}

/// The wind from above, turned as the camera is. Returns the velocity that it was dragged to.
fn wind_dial(ui: &mut Ui, velocity: Vec3, right: Vec2) -> Option<Vec3> {
    const RADIUS: f32 = 48.0;
    let (response, painter) =
        ui.allocate_painter(egui::Vec2::splat(2.0 * RADIUS + 8.0), egui::Sense::click_and_drag());
    let (middle, visuals) = (response.rect.center(), ui.visuals());
    painter.circle(
        middle,
        RADIUS,
        visuals.extreme_bg_color,
        visuals.widgets.noninteractive.bg_stroke,
    );
    // A square root gives a breeze as much of the dial as a gale.
    let seen = Vec2::new(right.x, -right.y).rotate(velocity.xz()) / GALE;
    let arrow = seen.normalize_or_zero() * seen.length().min(1.0).sqrt() * RADIUS;
    painter.arrow(middle, egui::vec2(arrow.x, arrow.y), (2.0, visuals.hyperlink_color));
    let offset = (response.on_hover_text("Drag to steer the wind").interact_pointer_pos()?
        - middle)
        / RADIUS;
    let offset = Vec2::new(offset.x, offset.y).clamp_length_max(1.0);
    let level = (right.rotate(offset * offset.length() * GALE) * 10.0).round() / 10.0;
    Some(Vec3::new(level.x, velocity.y, level.y))
}
