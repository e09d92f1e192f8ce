//! The studio, from opening a model to baking it.

use bevy_egui::egui::{self, Key, Modifiers};
use bevy_wobble::{ComputedLiquid, EffectStatus, Pulse, SavedEffects};

use super::artist::{Artist, MIDDLE};
use super::*;
use crate::show::{Actor, Show};

/// From a model to a painted pulse that is saved, reopened, baked and put in a game.
fn walk(mut artist: Artist, model: &Path) {
    artist.click("Open");
    artist.type_path(model);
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

#[test]
fn a_control_on_auto_shows_what_was_worked_out_and_starts_from_it() {
    let mut artist = Artist::new();
    artist.open_text("[[object]]\nshape = 'cube'\nscale = [3, 3, 3]\npulse = {}");
    // A pulse swells by 2.5% of its model's size.
    let amplitude = artist.find("0.075");
    artist.drag(&[amplitude, amplitude + egui::vec2(8.0, 0.0), amplitude + egui::vec2(12.0, 0.0)]);
    let dragged = artist.actor().get::<Pulse>().unwrap().amplitude.unwrap();
    assert!(dragged > 0.075 && dragged < 0.09, "{dragged}");
}

#[test]
fn s3_a_model_takes_the_place_of_a_shape() {
    let mut artist = Artist::new();
    std::fs::write(artist.path("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    artist.open_text("[[object]]\nshape = 'flask'\npart = 'Glass'");
    artist.click("Object");
    artist.drag(&[artist.find("Model") + egui::vec2(120.0, 0.0)]);
    artist.enter("a.obj");
    let object = &artist.easel.world().resource::<Show>().scene.object[0];
    assert_eq!((object.model.as_deref(), object.shape), (Some("a.obj"), None));
}

#[test]
fn s2_a_narrow_window_has_every_button_in_it_and_a_pinch_zooms() {
    let mut artist = Artist::new();
    artist.size = egui::vec2(390.0, 800.0);
    artist.settle();
    assert!(!artist.sees("Pick part"));
    for label in ["Settings", "crowd", "Restart", "Record", "Findings"] {
        assert!(artist.find(label).x < 370.0, "{label}");
    }
    let distance = |artist: &mut Artist| {
        let camera = artist.easel.camera();
        camera.get::<Transform>().unwrap().translation.distance(camera.get::<Focus>().unwrap().0)
    };
    let before = distance(&mut artist);
    artist.frame(vec![egui::Event::PointerMoved(egui::pos2(200.0, 300.0))], 0.0);
    artist.frame(vec![egui::Event::Zoom(2.0)], 0.0);
    assert_near(distance(&mut artist) / before, 0.5, 1e-3);
}

#[test]
fn s1_a_picture_that_is_very_low_or_very_narrow_is_drawn() {
    for size in [UVec2::new(2048, 4), UVec2::new(2048, 8), UVec2::new(4, 2048)] {
        let scene = format!("{WHITE}{FRONT}[[object]]\nshape = 'cube'\nmaterial.color = '#ff0000'");
        let mut easel = Easel(Capture::new(size).unwrap());
        assert!(is_red(easel.show(&scene).at(0.0).pixel(size.x / 2, size.y / 2)), "{size}");
    }
}
