//! Pausing, stepping and slowing time, and what a frame costs.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_egui::egui::{self, Ui};

use super::Studio;
use crate::show::{Phase, Show};

pub(super) struct Playback {
    pub paused: bool,
    /// Whether to run for one frame.
    steps: bool,
    speed: f32,
    /// In seconds, smoothed: from frame to frame, and in the scene's own update.
    frame: f32,
    update: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self { paused: false, steps: false, speed: 1.0, frame: 0.0, update: 0.0 }
    }
}

impl Playback {
    pub fn set_clock(&mut self, world: &mut World) {
        let show = world.resource::<Show>();
        let is_ready = show.phase == Phase::Playing && !show.is_seeking();
        let steps = std::mem::take(&mut self.steps);
        let step =
            TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / show.scene.fps));
        world.insert_resource(if steps { step } else { TimeUpdateStrategy::Automatic });
        let mut clock = world.resource_mut::<Time<Virtual>>();
        clock.set_relative_speed(if steps { 1.0 } else { self.speed });
        if is_ready && (steps || !self.paused) { clock.unpause() } else { clock.pause() }
    }

    pub fn note_cost(&mut self, frame: Duration, update: Duration) {
        self.frame.smooth_nudge(&frame.as_secs_f32(), 3.0, frame.as_secs_f32());
        self.update.smooth_nudge(&update.as_secs_f32(), 3.0, frame.as_secs_f32());
    }
}

impl Studio {
    pub(super) fn playback_bar(&mut self, ui: &mut Ui, world: &mut World) {
        ui.add_space(4.0);
        self.timeline(ui, world);
        ui.horizontal_wrapped(|ui| {
            let button = |ui: &mut Ui, label: &str, hint: &str| ui.button(label).on_hover_text(hint).clicked();
            ui.toggle_value(&mut self.playback.paused, "Pause").on_hover_text("Space");
            if button(ui, "Step", "Pauses, and moves on by one frame") {
                (self.playback.paused, self.playback.steps) = (true, true);
            }
            if button(ui, "Restart", "Puts everything back, and refills it") {
                self.restart(world);
            }
            if button(ui, "Shake", "Shakes the selected object") {
                self.shake(world);
            }
            ui.separator();
            let hint = "Keeps the next drag or shake of an object as its keys";
            ui.toggle_value(&mut self.recording.is_armed, "Record").on_hover_text(hint);
            if button(ui, "Add key", "Keys the selected object where it is now") {
                self.add_key(world);
            }
            let delete = ui.add_enabled(self.timeline.chosen.is_some(), egui::Button::new("Delete"));
            if delete.on_hover_text("Deletes the chosen key or poke").clicked() {
                self.delete_chosen();
            }
            ui.separator();
            ui.checkbox(&mut self.shows_findings, "Findings").on_hover_text(
                "Shows the cavity (blue), the opening (yellow) and the pinned edge (red) that Wobble found",
            );
            let speed = egui::DragValue::new(&mut self.playback.speed).range(0.05..=2.0).speed(0.01);
            ui.add(speed.max_decimals(2).prefix("Speed ").suffix("×")).on_hover_text("The speed of time");
            let (Playback { frame, update, .. }, time) = (&self.playback, world.resource::<Show>().time());
            let costs = format!("{time:5.2} s   frame {:5.1} ms   update {:4.1} ms", frame * 1e3, update * 1e3);
            ui.add(egui::Label::new(egui::RichText::new(costs).monospace()).extend())
                .on_hover_text("`wobble bench` compares a frame with the same one without effects");
        });
        ui.add_space(1.0);
    }
}
