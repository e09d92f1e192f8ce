//! A scripted mouse and keyboard, which find the studio's controls by their text.

use std::path::PathBuf;

use bevy_egui::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, pos2};
use bevy_wobble::{DeformedSurfaces, EffectStatus};

use super::*;
use crate::scene::{GALLERY, Source};
use crate::show::{Actor, Phase, Show, mesh_entities};
use crate::studio::Studio;

/// The middle of the picture, beside the panel.
pub const MIDDLE: Pos2 = pos2(430.0, 500.0);

pub struct Artist {
    pub(super) easel: Easel,
    pub studio: Studio,
    pub size: egui::Vec2,
    context: egui::Context,
    pub texts: Vec<(String, Pos2)>,
    modifiers: Modifiers,
    folder: tempfile::TempDir,
}

impl Artist {
    pub(super) fn new() -> Self {
        let mut easel = Easel::new();
        let studio = Studio::new(easel.world(), Source::Gallery(&GALLERY[0])).unwrap();
        let context = egui::Context::default();
        context.all_styles_mut(|style| style.animation_time = 0.0);
        let mut artist = Self {
            easel,
            studio,
            size: egui::vec2(1200.0, 1000.0),
            context,
            texts: Vec::new(),
            modifiers: default(),
            folder: tempfile::tempdir().unwrap(),
        };
        artist.settle();
        artist
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(super) fn frame(&mut self, events: Vec<Event>, seconds: f64) {
        let screen_rect = Some(egui::Rect::from_min_size(Pos2::ZERO, self.size));
        let input = egui::RawInput { events, screen_rect, modifiers: self.modifiers, ..default() };
        let output = self.context.run_ui(input, |ui| self.studio.frame(ui, self.easel.world()));
        let mut shapes: Vec<egui::Shape> =
            output.shapes.into_iter().map(|clipped| clipped.shape).collect();
        self.texts.clear();
        while let Some(shape) = shapes.pop() {
            match shape {
                egui::Shape::Vec(inner) => shapes.extend(inner),
                egui::Shape::Text(text) => self
                    .texts
                    .push((text.galley.text().into(), text.visual_bounding_rect().center())),
                _ => {}
            }
        }
        self.easel.headless.update(Duration::from_secs_f64(seconds));
    }

    /// Time stands still until all is loaded, prepared and baked.
    pub(super) fn settle(&mut self) {
        let (start, mut calm) = (std::time::Instant::now(), 0);
        while calm < 4 {
            assert!(start.elapsed().as_secs() < 200, "the studio never settled: {:?}", self.texts);
            self.frame(Vec::new(), 0.0);
            let world = self.easel.world();
            let preparing = world
                .query::<&EffectStatus>()
                .iter(world)
                .any(|status| *status == EffectStatus::Preparing);
            let busy = preparing
                || world.resource::<Show>().phase != Phase::Playing
                || world.resource::<Show>().is_seeking()
                || self.sees("Baking");
            calm = if busy { 0 } else { calm + 1 };
        }
    }

    pub(super) fn sees(&self, words: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.contains(words))
    }

    /// The highest, if there are several.
    #[track_caller]
    pub(super) fn find(&self, label: &str) -> Pos2 {
        let found = self
            .texts
            .iter()
            .filter(|(text, _)| text == label)
            .min_by(|a, b| a.1.y.total_cmp(&b.1.y));
        found.unwrap_or_else(|| panic!("no {label:?} among {:?}", self.texts)).1
    }

    pub(super) fn drag(&mut self, path: &[Pos2]) {
        self.drag_slowly(path, 0.0);
    }

    /// Each move takes this many seconds.
    pub(super) fn drag_slowly(&mut self, path: &[Pos2], seconds: f64) {
        let button = |pos: Pos2, pressed: bool| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: default(),
        };
        self.frame(vec![Event::PointerMoved(path[0])], 0.0);
        self.frame(vec![button(path[0], true)], 0.0);
        path[1..].iter().for_each(|&at| self.frame(vec![Event::PointerMoved(at)], seconds));
        self.frame(vec![button(path[path.len() - 1], false)], 0.0);
        self.settle();
    }

    #[track_caller]
    pub(super) fn click(&mut self, label: &str) {
        self.drag(&[self.find(label)]);
    }

    pub(super) fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.modifiers = modifiers;
        self.frame(
            [true, false]
                .map(|pressed| Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                })
                .into(),
            0.0,
        );
        self.modifiers = default();
        self.settle();
    }

    pub(super) fn enter(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.frame(vec![Event::Text(text.into())], 0.0);
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub(super) fn choose(&mut self, button: &str, name: &str) {
        self.click(button);
        self.type_path(&self.path(name));
    }

    pub(super) fn type_path(&mut self, path: &Path) {
        self.click("🖊");
        self.enter(&path.display().to_string());
    }

    pub(super) fn open_text(&mut self, text: &str) {
        std::fs::write(self.path("scene.toml"), text).unwrap();
        self.choose("Open", "scene.toml");
    }

    pub(super) fn picture_a_second_in(&mut self) -> Picture {
        self.click("Restart");
        (0..10).for_each(|_| self.frame(Vec::new(), 0.1));
        self.easel.after(0.0)
    }

    pub(super) fn actor(&mut self) -> EntityWorldMut<'_> {
        let world = self.easel.world();
        let actor = world.query_filtered::<Entity, With<Actor>>().single(world).unwrap();
        world.entity_mut(actor)
    }

    pub(super) fn vertices(&mut self) -> Vec<Vec3> {
        let drawn = |In(actor): In<Entity>, world: &World, surfaces: DeformedSurfaces| {
            mesh_entities(world, actor)
                .into_iter()
                .flat_map(|mesh| surfaces.mesh(mesh).unwrap().positions)
                .collect::<Vec<_>>()
        };
        let actor = self.actor().id();
        self.easel.world().run_system_cached_with(drawn, actor).unwrap()
    }
}
