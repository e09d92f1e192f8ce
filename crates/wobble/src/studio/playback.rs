//! Pausing, stepping and slowing time, and what a frame costs.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_egui::egui::{self, Ui};

use super::Studio;
use crate::show::{Phase, Show};

pub(super) struct Playback {
    pub paused: bool,
    speed: f32,
    /// In seconds, smoothed: from frame to frame, and in the scene's own update.
    frame: f32,
    update: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self { paused: false, speed: 1.0, frame: 0.0, update: 0.0 }
    }
}

impl Playback {
    pub fn note_cost(&mut self, frame: Duration, update: Duration) {
        self.frame.smooth_nudge(&frame.as_secs_f32(), 3.0, frame.as_secs_f32());
        self.update.smooth_nudge(&update.as_secs_f32(), 3.0, frame.as_secs_f32());
    }
}

impl Studio {
    pub(super) fn playback_bar(&mut self, ui: &mut Ui, world: &mut World) {
        let show = world.resource::<Show>();
        let (playing, time, fps) = (show.phase == Phase::Playing, show.time(), show.scene.fps);
        ui.add_space(3.0);
        let steps = ui.horizontal(|ui| {
            ui.toggle_value(&mut self.playback.paused, "Pause").on_hover_text("Space");
            let steps = ui.button("Step").on_hover_text("Pauses, and moves on by one frame").clicked();
            if ui.button("Restart").on_hover_text("Puts everything back, and refills it").clicked() {
                self.restart(world);
            }
            if ui.button("Shake").on_hover_text("Shakes the selected object").clicked() {
                self.shake(world);
            }
            let speed = egui::Slider::new(&mut self.playback.speed, 0.05..=2.0).logarithmic(true).max_decimals(2);
            ui.add(speed.suffix("×")).on_hover_text("The speed of time");
            ui.separator();
            ui.checkbox(&mut self.shows_findings, "Findings").on_hover_text("Shows the cavity (blue), the opening (yellow) and the pinned edge (red) that Wobble found");
            ui.separator();
            let Playback { frame, update, .. } = self.playback;
            ui.monospace(format!("{time:5.2} s   frame {:5.1} ms   update {:4.1} ms", frame * 1e3, update * 1e3))
                .on_hover_text("`wobble bench` compares a frame with the same one without effects");
            steps
        }).inner;
        ui.add_space(1.0);

        self.playback.paused |= steps;
        let step = TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / fps));
        world.insert_resource(if steps { step } else { TimeUpdateStrategy::Automatic });
        let runs = playing
            && world.resource::<Show>().phase == Phase::Playing
            && (steps || !self.playback.paused);
        let mut clock = world.resource_mut::<Time<Virtual>>();
        clock.set_relative_speed(if steps { 1.0 } else { self.playback.speed });
        if runs { clock.unpause() } else { clock.pause() }
    }
}
