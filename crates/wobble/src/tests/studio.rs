//! The studio, worked by a scripted mouse and keyboard that find its controls by their text.

use std::path::PathBuf;

use bevy_egui::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, pos2};
use bevy_wobble::{ComputedLiquid, DeformedSurfaces, EffectStatus, Pulse, SavedEffects};

use super::*;
use crate::scene::{GALLERY, Source};
use crate::show::{Actor, Phase, Show, mesh_entities};
use crate::studio::Studio;

/// The middle of the picture, beside the panel.
const MIDDLE: Pos2 = pos2(430.0, 500.0);

struct Artist {
    easel: Easel,
    studio: Studio,
    context: egui::Context,
    texts: Vec<(String, Pos2)>,
    modifiers: Modifiers,
    folder: tempfile::TempDir,
}

impl Artist {
    fn new() -> Self {
        let mut easel = Easel::new();
        let studio = Studio::new(easel.world(), Source::Gallery(&GALLERY[0])).unwrap();
        let context = egui::Context::default();
        context.all_styles_mut(|style| style.animation_time = 0.0);
        let mut artist = Self {
            easel,
            studio,
            context,
            texts: Vec::new(),
            modifiers: default(),
            folder: tempfile::tempdir().unwrap(),
        };
        artist.settle();
        artist
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn frame(&mut self, events: Vec<Event>, seconds: f64) {
        let screen_rect = Some(egui::Rect::from_min_max(Pos2::ZERO, pos2(1200.0, 1000.0)));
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
    fn settle(&mut self) {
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
                || self.sees("Baking");
            calm = if busy { 0 } else { calm + 1 };
        }
    }

    fn sees(&self, words: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.contains(words))
    }

    /// The highest, if there are several.
    #[track_caller]
    fn find(&self, label: &str) -> Pos2 {
        let found = self
            .texts
            .iter()
            .filter(|(text, _)| text == label)
            .min_by(|a, b| a.1.y.total_cmp(&b.1.y));
        found.unwrap_or_else(|| panic!("no {label:?} among {:?}", self.texts)).1
    }

    fn drag(&mut self, path: &[Pos2]) {
        let button = |pos: Pos2, pressed: bool| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: default(),
        };
        self.frame(vec![Event::PointerMoved(path[0])], 0.0);
        self.frame(vec![button(path[0], true)], 0.0);
        path[1..].iter().for_each(|&at| self.frame(vec![Event::PointerMoved(at)], 0.0));
        self.frame(vec![button(path[path.len() - 1], false)], 0.0);
        self.settle();
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.drag(&[self.find(label)]);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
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

    fn enter(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.frame(vec![Event::Text(text.into())], 0.0);
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn choose(&mut self, button: &str, name: &str) {
        self.click(button);
        self.enter(&self.path(name).display().to_string());
    }

    fn open_text(&mut self, text: &str) {
        std::fs::write(self.path("scene.toml"), text).unwrap();
        self.choose("Open", "scene.toml");
    }

    fn picture_a_second_in(&mut self) -> Picture {
        self.click("Restart");
        (0..10).for_each(|_| self.frame(Vec::new(), 0.1));
        self.easel.after(0.0)
    }

    fn actor(&mut self) -> EntityWorldMut<'_> {
        let world = self.easel.world();
        let actor = world.query_filtered::<Entity, With<Actor>>().single(world).unwrap();
        world.entity_mut(actor)
    }

    fn vertices(&mut self) -> Vec<Vec3> {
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

/// From a model to a painted pulse that is saved, reopened, baked and put in a game.
fn walk(mut artist: Artist, model: &Path) {
    artist.click("Open");
    artist.enter(&model.display().to_string());
    let plain = artist.picture_a_second_in();
    artist.click("+ Pulse");
    artist.click("Paint mask");
    artist.click("Mirror");
    artist.drag(&[MIDDLE + egui::vec2(40.0, -40.0), MIDDLE + egui::vec2(70.0, -30.0)]);
    artist.press(Modifiers::NONE, Key::Escape);
    artist.click("Restart");
    let rest = artist.vertices();
    let painted = artist.picture_a_second_in();
    let moved =
        rest.iter().zip(artist.vertices()).filter(|(rest, now)| rest.distance(*now) > 1e-4).count();
    assert!(moved > 0 && moved < rest.len() / 3, "{moved} of {} vertices swell", rest.len());
    assert!(plain.difference(&painted) > 0.001);

    artist.choose("Save", "head");
    assert!(artist.read("head.wobble.toml").contains(".pulse.paint.toml"));
    artist.click("wave");
    artist.choose("Open", "head.wobble.toml");
    assert!(artist.picture_a_second_in() == painted);

    artist.choose("Bake", "baked.glb");
    assert!(artist.sees("1 morph target,"), "{:?}", artist.texts);
    let baked = gltf::Gltf::from_slice(&std::fs::read(artist.path("baked.glb")).unwrap()).unwrap();
    assert_eq!(baked.animations().count(), 1);

    let mut game = Easel::new();
    game.open(Scene::of_model(model, None, None, None)).unwrap();
    let saved = SavedEffects::new(
        game.world().resource::<AssetServer>().load(artist.path("head.wobble.toml")),
    );
    let name = model.file_stem().unwrap().to_string_lossy();
    let hero = game.world().query_filtered::<Entity, With<Actor>>().single(game.world()).unwrap();
    game.world().entity_mut(hero).insert(saved);
    let start = std::time::Instant::now();
    while game.world().get::<EffectStatus>(hero) != Some(&EffectStatus::Ready) {
        assert!(start.elapsed().as_secs() < 60, "{name} never took its saved effect");
        game.headless.update(Duration::ZERO);
    }
    assert!(game.at(1.0).difference(&painted) < 1e-4);
}

#[test]
fn a_model_gets_a_painted_pulse_that_is_saved_reopened_baked_and_put_in_a_game() {
    let artist = Artist::new();
    let (scene, model) = (
        Scene::parse("[[object]]\nshape = 'face'", Path::new("")).unwrap(),
        artist.path("face.glb"),
    );
    crate::bake::to_file(scene, &model, Some(0.0), default()).unwrap();
    walk(artist, &model);
}

#[test]
#[ignore = "needs the public models"]
fn so_does_suzanne() {
    let models = std::path::absolute(std::env::var_os("WOBBLE_MODELS").unwrap()).unwrap();
    walk(Artist::new(), &models.join("characters/Suzanne/Suzanne.gltf"));
}

#[test]
fn an_edit_acts_at_once_can_be_undone_and_is_saved_among_the_file_s_comments() {
    let text = "# Mine.\r\n[[object]]\r\nshape = 'cube' # A box.\r\n\r\n[object.pulse]\r\nperiod = 1.25  # Slow.\r\nsharpness = 3\r\n";
    let mut artist = Artist::new();
    artist.open_text(text);
    let period = |artist: &mut Artist| artist.actor().get::<Pulse>().unwrap().period;
    artist.click("1.25");
    artist.enter("0.4");
    assert_eq!(period(&mut artist), Some(0.4));
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(period(&mut artist), Some(1.25));
    artist.click("Redo");

    artist.click("wave");
    assert!(artist.sees("not saved"));
    artist.click("Cancel");
    assert_eq!(artist.read("scene.toml"), text);
    artist.click("wave");
    artist.click("Save changes");
    assert_eq!(artist.read("scene.toml"), text.replace("1.25", "0.4"));
}

#[test]
fn a_file_that_is_edited_elsewhere_reloads_and_a_broken_one_leaves_the_scene_up() {
    let mut artist = Artist::new();
    artist.open_text("[[object]]\nshape = 'vial'\nliquid = { fill = 0.5 }");
    let edit = |artist: &mut Artist, text: &str| {
        std::fs::write(artist.path("scene.toml"), text).unwrap();
        artist.settle();
        artist.actor().get::<ComputedLiquid>().unwrap().fill()
    };
    assert_eq!(edit(&mut artist, "[[object]]\nshape = 'vial'\nliquid = { fill = 0.25 }"), 0.25);
    assert_eq!(edit(&mut artist, "[[object]]\nshape = 'vial'\nliquid = { fil = 1 }"), 0.25);
    assert!(artist.sees("scene.toml:3"));
    artist.click("Save");
    assert!(artist.sees("holds something else"));
    artist.click("Cancel");
    assert_eq!(edit(&mut artist, "[[object]]\nmodel = 'gone.glb'"), 0.25);
    assert!(artist.sees("gone.glb"));
}

#[test]
fn dragging_a_vessel_sloshes_it_and_a_click_pokes_a_jelly() {
    let mut artist = Artist::new();
    artist.open_text("[[object]]\nshape = 'vial'\nliquid = {}");
    artist.drag(&[MIDDLE, MIDDLE + egui::vec2(20.0, 0.0), MIDDLE + egui::vec2(90.0, 0.0)]);
    (0..8).for_each(|_| artist.frame(Vec::new(), 0.02));
    assert!(artist.actor().get::<Transform>().unwrap().translation.x > 0.01);
    assert!(artist.actor().get::<ComputedLiquid>().unwrap().slosh() > 0.05);

    artist.open_text("[[object]]\nshape = 'gumdrop'\njelly = {}");
    let rest = artist.vertices();
    artist.drag(&[MIDDLE]);
    (0..8).for_each(|_| artist.frame(Vec::new(), 0.02));
    assert!(rest.iter().zip(artist.vertices()).any(|(rest, now)| rest.distance(now) > 0.002));
}

#[test]
fn a_scene_to_fall_back_on_is_tried_only_once() {
    let mut artist = Artist::new();
    std::fs::write(artist.path("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    artist.open_text("[[object]]\nmodel = 'a.obj'");
    std::fs::remove_file(artist.path("a.obj")).unwrap();
    std::fs::write(artist.path("scene.toml"), "[[object]]\nmodel = 'b.obj'").unwrap();
    (0..50).for_each(|_| artist.frame(Vec::new(), 0.0));
    assert!(matches!(&artist.studio.ending, Some(Err(failure)) if failure.0.contains("a.obj")));
}
