use super::*;
use crate::scene::GALLERY;

#[test]
fn every_gallery_scene_moves_and_its_shaders_are_valid() {
    let mut easel = Easel::new();
    for entry in GALLERY {
        let start = easel.show(entry.text).at(0.0);
        assert!(start.difference(&easel.at(0.75)) > 0.01, "{} stands still", entry.name);
    }
    composed::assert_valid(&easel);
}

#[test]
fn a_first_frame_is_complete_and_a_scene_draws_the_same_twice() {
    let pour = GALLERY.iter().find(|entry| entry.name == "pour").unwrap().text;
    let mut easel = Easel::new();
    let first = easel.show(pour).at(1.5);
    assert!(first.share(is_red) > 0.003);
    assert!(first == easel.after(0.0));
    assert!(first == Easel::new().show(pour).at(1.5));
}

#[test]
fn the_little_flag_topples_at_the_first_poke() {
    let mut easel = Easel::new();
    easel.show(GALLERY.iter().find(|entry| entry.name == "jelly").unwrap().text);
    let uprightness =
        |easel: &mut Easel| easel.object("flag").get::<GlobalTransform>().unwrap().up().y;
    let standing = easel.at(0.2);
    assert_near(uprightness(&mut easel), 1.0, 1e-4);
    let fallen = easel.at(4.0);
    assert!(uprightness(&mut easel) < 0.3 && standing.difference(&fallen) > 0.005);
}
