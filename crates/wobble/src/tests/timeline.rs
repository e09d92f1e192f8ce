//! The studio's timeline.

use bevy_egui::egui::{Key, Modifiers, Pos2, vec2};
use bevy_wobble::ComputedLiquid;

use super::artist::{Artist, MIDDLE};
use super::*;
use crate::show::Show;

impl Artist {
    /// A place on the ruler, or in the lane of keys or of pokes under it.
    fn on_timeline(&self, seconds: f32, lane: usize) -> Pos2 {
        self.find("0 s").lerp(self.find("1 s"), seconds) + vec2(0.0, [0.0, 15.0, 28.0][lane])
    }

    fn scene(&mut self) -> Scene {
        self.easel.world().resource::<Show>().scene.clone()
    }
}

#[test]
fn scrubbing_either_way_shows_what_a_render_of_that_time_does() {
    let scene = "duration = 2\nfps = 20\nwind = { velocity = [5, 0, 1] }\n\
        [[object]]\nshape = 'pennant'\nflag = {}\nposition = [-0.4, 0, 0]\n\
        [[object]]\nshape = 'tumbler'\nliquid = { preset = 'wine', fill = 0.9 }\nposition = [0.3, 0.3, 0]\nkey = [{ time = 2, rotation = [0, 0, 110] }]\n\
        [[object]]\nshape = 'gumdrop'\njelly = { amplitude = 0.03 }\n[[poke]]\ntime = 0.3\nin_window = false";
    let (mut artist, mut render) = (Artist::new(), Easel::new());
    artist.open_text(scene);
    (0..7).for_each(|_| artist.frame(Vec::new(), 0.037));
    let mut pictures = Vec::new();
    for time in [0.5, 1.2, 0.4] {
        artist.drag(&[artist.on_timeline(time, 0)]);
        let (scrubbed, rendered) = (artist.easel.after(0.0), render.show(scene).at(time.into()));
        assert!(
            scrubbed.difference(&rendered) < 1e-4,
            "{time}: {}",
            scrubbed.difference(&rendered)
        );
        pictures.push(scrubbed);
    }
    assert!(pictures[0].difference(&pictures[2]) > 0.005);
}

#[test]
fn keys_and_pokes_are_moved_and_deleted_among_the_file_s_comments() {
    let text = "duration = 2\nfps = 10\n[[object]]\nshape = 'gumdrop'\njelly = {}\n\n[[object.key]] # Up.\ntime = 1.5\nposition = [0, 1, 0]\n\n[[poke]]\ntime = 0.5\n";
    let mut artist = Artist::new();
    artist.open_text(text);
    artist.drag(&[1.5, 1.2, 0.8].map(|time| artist.on_timeline(time, 1)));
    artist.drag(&[artist.on_timeline(0.5, 2)]);
    artist.press(Modifiers::NONE, Key::Delete);
    artist.click("Save");
    assert_eq!(
        artist.read("scene.toml"),
        text.replace("1.5", "0.8").replace("\n[[poke]]\ntime = 0.5\n", "")
    );
    artist.click("Undo");
    assert_eq!((artist.scene().poke.len(), artist.scene().object[0].key[0].time), (1, 0.8));
}

#[test]
fn a_bottle_that_is_shaken_by_hand_replays_and_bakes_that() {
    let mut artist = Artist::new();
    artist.open_text("duration = 1\nfps = 50\n[[object]]\nshape = 'vial'\nliquid = {}");
    artist.click("Record");
    let shake =
        Vec::from_iter((0..50).map(|step| MIDDLE + vec2(90.0 * (step as f32 * 0.35).sin(), 0.0)));
    artist.drag_slowly(&shake, 0.02);
    let scene = artist.scene();
    assert!((8..50).contains(&scene.object[0].key.len()) && scene.duration >= 1.9, "{scene:?}");
    let places = scene.object[0].key.iter().map(|key| key.position.unwrap()[0]);
    assert!(places.clone().fold(0.0, f32::max) > 0.01 && places.fold(0.0, f32::min) < -0.01);

    artist.drag(&[artist.on_timeline(0.9, 0)]);
    assert!(artist.actor().get::<ComputedLiquid>().unwrap().slosh() > 0.2);
    artist.choose("Bake", "shaken.glb");
    assert!(artist.sees("/ liquid: "), "{:?}", artist.texts);
}
