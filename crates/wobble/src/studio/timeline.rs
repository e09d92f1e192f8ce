//! The scene's time as a bar: scrubbing it, and moving and deleting the keys and pokes on it.

use bevy::prelude::World;
use bevy_egui::egui::{
    self, Align2, Color32, FontId, Key, Pos2, Rect, Sense, Shape, Ui, pos2, vec2,
};
use serde_json::Value as Json;

use super::Studio;
use crate::show::{Phase, Show};

const HEIGHT: f32 = 44.0;
/// How far below the bar's top the ruler's numbers, the keys and the pokes are.
const LANES: [f32; 3] = [8.0, 23.0, 36.0];
const KEY: Color32 = Color32::from_rgb(255, 200, 70);
const POKE: Color32 = Color32::from_rgb(110, 220, 150);
const PLAYHEAD: Color32 = Color32::from_rgb(110, 180, 255);

#[derive(Default)]
pub(super) struct Timeline {
    /// A time that the show has yet to be sent to.
    pub wanted: Option<f64>,
    /// The pointer of a key or a poke.
    pub chosen: Option<String>,
    /// The time that the show is on its way to.
    heading_for: f64,
    was_seeking: bool,
}

/// Between seconds and the bar.
struct Ruler {
    rect: Rect,
    length: f64,
    fps: f64,
}

impl Ruler {
    fn at(&self, seconds: f64, lane: usize) -> Pos2 {
        pos2(
            self.rect.left() + self.rect.width() * (seconds / self.length).min(1.0) as f32,
            self.rect.top() + LANES[lane],
        )
    }

    /// The nearest frame.
    fn time(&self, pointer: Pos2) -> f64 {
        let share = ((pointer.x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0);
        (f64::from(share) * self.length * self.fps).round() / self.fps
    }

    fn draw(&self, ui: &Ui) {
        let least = self.length * 56.0 / f64::from(self.rect.width().max(56.0));
        let decade = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|it| it * decade).find(|it| *it >= least);
        let (step, visuals) = (step.unwrap_or(10.0 * decade), ui.visuals());
        for tick in
            (0..).map(|count| f64::from(count) * step).take_while(|it| *it <= self.length * 1.0001)
        {
            let (at, text) = (self.at(tick, 0), format!("{} s", (tick * 1e4).round() / 1e4));
            ui.painter().text(
                at,
                Align2::CENTER_CENTER,
                text,
                FontId::proportional(10.0),
                visuals.weak_text_color(),
            );
            ui.painter().vline(
                at.x,
                at.y + 7.0..=self.rect.bottom(),
                visuals.widgets.noninteractive.bg_stroke,
            );
        }
    }
}

impl Studio {
    pub(super) fn timeline(&mut self, ui: &mut Ui, world: &mut World) {
        let (whole, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
        let (scene, show) = (&self.document.scene, world.resource::<Show>());
        let length = scene.duration.max(1.0 / scene.fps);
        let ruler = Ruler { rect: whole.shrink2(vec2(16.0, 0.0)), length, fps: scene.fps };
        ui.painter().rect_filled(whole, 3.0, ui.visuals().extreme_bg_color);
        ruler.draw(ui);
        if let Some(pointer) = response.interact_pointer_pos() {
            (self.timeline.wanted, self.timeline.chosen) = (Some(ruler.time(pointer)), None);
            self.playback.paused = true;
        }
        let now = if show.is_seeking() { self.timeline.heading_for } else { show.time() };
        let playhead = ruler.at(self.timeline.wanted.unwrap_or(now), 0);
        ui.painter().vline(playhead.x, whole.y_range(), (2.0, PLAYHEAD));

        self.marks(ui, &ruler, &format!("/object/{}/key", self.selected), 1);
        self.marks(ui, &ruler, "/poke", 2);
        let is_typing = egui::Context::egui_wants_keyboard_input(ui.ctx()) || self.dialog.is_some();
        if !is_typing
            && ui.input(|it| it.key_pressed(Key::Delete) || it.key_pressed(Key::Backspace))
        {
            self.delete_chosen();
        }
    }

    fn marks(&mut self, ui: &Ui, ruler: &Ruler, list: &str, lane: usize) {
        let marks = self.document.get(list).as_array().into_iter().flatten();
        let times: Vec<f64> = marks.map(|mark| mark["time"].as_f64().unwrap_or(0.0)).collect();
        let (name, color) = if lane == 1 { ("A key", KEY) } else { ("A poke", POKE) };
        let mut is_any_chosen = false;
        for (index, time) in times.into_iter().enumerate() {
            let (pointer, at) = (format!("{list}/{index}"), ruler.at(time, lane));
            let response = ui.interact(
                Rect::from_center_size(at, vec2(12.0, 13.0)),
                ui.id().with(&pointer),
                Sense::click_and_drag(),
            );
            if response.is_pointer_button_down_on() {
                self.timeline.chosen = Some(pointer.clone());
            }
            // A slow frame may hold both the last move and the release.
            let is_dragged = response.dragged() || response.drag_stopped();
            if let Some(to) = response.interact_pointer_pos().filter(|_| is_dragged) {
                self.set(&format!("{pointer}/time"), ruler.time(to).into());
            }
            let is_chosen = self.timeline.chosen.as_ref() == Some(&pointer);
            is_any_chosen |= is_chosen;
            let fill = if is_chosen || response.hovered() { Color32::WHITE } else { color };
            let corners = [vec2(0.0, -6.0), vec2(5.0, 0.0), vec2(0.0, 6.0), vec2(-5.0, 0.0)];
            ui.painter().add(match lane {
                1 => Shape::convex_polygon(
                    corners.map(|corner| at + corner).into(),
                    fill,
                    (1.0, Color32::BLACK),
                ),
                _ => Shape::circle_filled(at, 4.5, fill),
            });
            response.on_hover_text(format!(
                "{name} at {time:.2} s. Drag it, or click it and press Delete"
            ));
        }
        // An undo, or the choice of another object, may have taken it off the bar.
        self.timeline.chosen.take_if(|it| !is_any_chosen && it.starts_with("/poke") == (lane == 2));
    }

    pub(super) fn delete_chosen(&mut self) {
        if let Some(pointer) = self.timeline.chosen.take() {
            self.set(&pointer, Json::Null);
        }
    }

    /// One time is reached and drawn before the next is started on, so that a quick scrub still shows pictures.
    pub(super) fn seek(&mut self, world: &mut World) {
        let show = world.resource::<Show>();
        let is_busy = show.is_seeking() || show.phase != Phase::Playing;
        let was_busy = std::mem::replace(&mut self.timeline.was_seeking, is_busy);
        if let Some(time) = self.timeline.wanted.take_if(|_| !is_busy && !was_busy) {
            self.timeline.heading_for = time;
            Show::seek(world, time);
        }
    }
}
