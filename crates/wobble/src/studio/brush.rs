//! Painting a mask on the model.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Painter, Response, Ui};
use bevy_wobble::Painting;
use bevy_wobble::tools::Findings;

use super::Studio;
use super::hands::press_position;
use super::storage::painting_name;
use super::viewport::{Hit, View};
use crate::error::Outcome;
use crate::show::Show;

/// Dabs along a stroke are this share of the radius apart.
const SPACING: f32 = 0.3;

/// One effect of one object.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Masked {
    pub object: usize,
    pub key: &'static str,
}

impl Masked {
    fn pointer(self) -> String {
        format!("/object/{}/{}/mask", self.object, self.key)
    }
}

pub(super) struct Brush {
    /// The mask that is shown over the model, and whether the brush is out to paint it.
    pub shown: Option<(Masked, bool)>,
    /// In percent of the model's size.
    radius: f32,
    softness: f32,
    erases: bool,
    mirrors: bool,
    pub stroke: Option<Stroke>,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            shown: None,
            radius: 6.0,
            softness: 0.6,
            erases: false,
            mirrors: false,
            stroke: None,
        }
    }
}

/// A stroke is shown as it is made, and given to the effect when it ends.
pub(super) struct Stroke {
    /// With the earlier strokes, and alone.
    whole: Painting,
    pub own: Painting,
    /// What it is painted on, where the effect had no mask of its own.
    pub blank: Option<f32>,
    value: f32,
    last: Option<(Vec3, egui::Pos2)>,
}

impl Brush {
    pub fn is_out(&self) -> bool {
        self.shown.is_some_and(|(_, paints)| paints)
    }

    pub fn put_away(&mut self) {
        (self.shown, self.stroke) = (None, None);
    }

    pub fn controls(&mut self, ui: &mut Ui, masked: Masked) {
        for (paints, label, hint) in [
            (true, "Paint mask", "Paints where the effect acts. It needs no UVs"),
            (false, "Show mask", "Orange is 1, and blue is 0"),
        ] {
            let is_on = self.shown == Some((masked, paints));
            if ui.add(egui::Button::new(label).selected(is_on)).on_hover_text(hint).clicked() {
                self.shown = (!is_on).then_some((masked, paints));
            }
        }
    }

    pub fn settings(&mut self, ui: &mut Ui) {
        let size = egui::Slider::new(&mut self.radius, 0.5..=50.0).logarithmic(true).suffix("%");
        ui.add(size.text("Brush size")).on_hover_text("The radius, as a share of the model's size");
        ui.add(egui::Slider::new(&mut self.softness, 0.0..=1.0).text("Softness"))
            .on_hover_text("The outer share of the brush over which it fades");
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.erases, "Erase").on_hover_text("Or hold Ctrl");
            ui.checkbox(&mut self.mirrors, "Mirror")
                .on_hover_text("Also paints the other side of the model's X axis");
        });
    }
}

/// Where a hit is on the model at rest, which is where a mask is read.
fn rest_point(In((hit, effect)): In<(Hit, &'static str)>, findings: Findings) -> Option<Vec3> {
    let vertices = findings.mask_of(hit.actor, hit.mesh, effect);
    hit.corners.into_iter().map(|(vertex, share)| Some(vertices.get(vertex)?.0 * share)).sum()
}

impl Studio {
    /// Returns whether the brush has the pointer.
    pub(super) fn paint(
        &mut self,
        response: &Response,
        painter: &Painter,
        view: &View,
        world: &mut World,
    ) -> bool {
        let Some((masked, true)) = self.brush.shown else {
            return false;
        };
        let radius = self.brush.radius / 100.0 * world.resource::<Show>().size_of(masked.object);
        let hit_at = |world: &mut World, at: egui::Pos2| {
            view.hit(world, at).filter(|hit| hit.object == masked.object)
        };
        let (pointer, modifiers) =
            response.ctx.input(|input| (input.pointer.clone(), input.modifiers));
        let start = press_position(response)
            .filter(|&at| pointer.primary_pressed() && hit_at(world, at).is_some());
        if start.is_some() {
            self.brush.stroke =
                Some(self.new_stroke(masked, self.brush.erases != modifiers.command));
        }
        let now =
            pointer.latest_pos().filter(|_| response.hovered() || self.brush.stroke.is_some());
        let mut screen_radius = 10.0;
        if let Some((at, hit)) = now.and_then(|at| Some((at, hit_at(world, at)?))) {
            let scale = world
                .get::<GlobalTransform>(hit.actor)
                .map_or(1.0, |pose| pose.scale().abs().max_element());
            screen_radius = view
                .project(hit.point + view.pose.right() * radius * scale)
                .map_or(screen_radius, |edge| edge.distance(at));
            painter.circle_stroke(at, screen_radius, (1.5, Color32::WHITE));
            painter.circle_stroke(
                at,
                screen_radius * (1.0 - self.brush.softness),
                (1.0, Color32::from_white_alpha(120)),
            );
        }
        let Brush { stroke: Some(stroke), softness, mirrors, .. } = &mut self.brush else {
            return false;
        };
        // A quick hand covers a long way in a frame, and the stroke follows the surface all of it.
        let from = stroke.last.map(|(_, at)| at).or(start);
        for at in from
            .zip(now)
            .into_iter()
            .flat_map(|(from, to)| between(from, to, SPACING * screen_radius))
        {
            let rest = hit_at(world, at).and_then(|hit| {
                world.run_system_cached_with(rest_point, (hit, masked.key)).ok()?
            });
            if let Some(rest) = rest.filter(|rest| {
                stroke.last.is_none_or(|(last, _)| last.distance(*rest) > 0.8 * SPACING * radius)
            }) {
                stroke.last = Some((rest, at));
                for center in
                    [rest, rest.with_x(-rest.x)].into_iter().take(1 + usize::from(*mirrors))
                {
                    stroke.whole.dab(center, radius, *softness, stroke.value);
                    stroke.own.dab(center, radius, *softness, stroke.value);
                }
            }
        }
        if let Some(stroke) = self
            .brush
            .stroke
            .take_if(|_| !pointer.primary_down())
            .filter(|stroke| stroke.last.is_some())
        {
            let kept = self.keep_stroke(masked, stroke);
            self.complain(kept);
        }
        true
    }

    fn new_stroke(&self, masked: Masked, erases: bool) -> Stroke {
        let mask = self.document.get(&masked.pointer());
        let earlier =
            mask["painted"].as_str().and_then(|name| self.document.draft.paintings.get(name));
        Stroke {
            whole: earlier.cloned().unwrap_or_default(),
            own: default(),
            blank: mask
                .as_object()
                .is_none_or(serde_json::Map::is_empty)
                .then_some(f32::from(erases)),
            value: f32::from(!erases),
            last: None,
        }
    }

    fn keep_stroke(&mut self, masked: Masked, stroke: Stroke) -> Outcome {
        let (document, pointer) = (&mut self.document, masked.pointer());
        let mut draft = document.draft.clone();
        let name = document.get(&pointer)["painted"].as_str().map(str::to_owned);
        let name = name
            .unwrap_or_else(|| painting_name(&draft, &document.scene, &document.path, &pointer));
        draft.set(&format!("{pointer}/painted"), &name.as_str().into())?;
        if stroke.blank == Some(1.0) {
            draft.set(&format!("{pointer}/invert"), &true.into())?;
        }
        draft.paintings.insert(name, stroke.whole);
        document.commit(draft)
    }
}

/// Points from one place to another, about `step` apart.
fn between(from: egui::Pos2, to: egui::Pos2, step: f32) -> impl Iterator<Item = egui::Pos2> {
    let count = (from.distance(to) / step.max(1.0)).ceil().clamp(1.0, 32.0);
    (0..=count as u32).map(move |index| from.lerp(to, index as f32 / count))
}
