//! Waves, thrown liquid, streams and puddles, as they are drawn.

use bevy_wobble::ComputedLiquid;

use super::liquid::{TIERS, two_tone};
use super::*;

/// Those tiers, and cheap liquid with a mesh of its own.
fn tiers() -> impl Iterator<Item = String> {
    TIERS.into_iter().chain(["quality = 'cheap', open = true"]).map(two_tone)
}

fn is_liquid(color: Vec3) -> bool {
    color.y < 0.6
}

#[test]
fn l22_every_tier_draws_the_waves_that_are_reported() {
    let mut easel = Easel::new();
    for liquid in tiers() {
        let picture = easel.show(&format!(
            "{WHITE}{FRONT}[[object]]\nname = 'it'\nshape = 'cube'\nscale = [1.6, 1.2, 0.3]\nposition = [-0.1, 0, 0]\n\
            liquid = {{ fill = 0.25, wall = 0, vessel = 'hidden', {liquid} }}\n\
            key = [{{ time = 0.1 }}, {{ time = 0.5, position = [0.1, 0, 0], ease = true }}]"
        )).at(0.8);
        let object = easel.object("it");
        let (liquid, mut tallest) = (object.get::<ComputedLiquid>().unwrap(), 0.0f32);
        for x in [-0.55, -0.3, -0.1, 0.1, 0.3, 0.5, 0.75] {
            let top = Vec3::new(x, picture.top_of(x, is_liquid), 0.0);
            assert_near(liquid.height_above(top), 0.0, 1.5 * PIXEL);
            tallest =
                tallest.max((top - liquid.surface_point()).dot(liquid.surface_normal()).abs());
        }
        assert!(tallest > 2.5 * PIXEL, "a plane would have passed");
    }
}

#[test]
fn l21_every_tier_draws_thrown_liquid_clear_of_the_floor_and_the_lid() {
    let mut easel = Easel::new();
    for liquid in tiers() {
        let picture = easel.show(&format!(
            "{WHITE}{FRONT}[[object]]\nshape = 'cylinder'\nscale = [0.8, 1.8, 0.8]\nposition = [0, -1, 0]\n\
            liquid = {{ fill = 0.25, wall = 0, vessel = 'hidden', {liquid} }}\nkey = [{{ time = 0.2, position = [0, 0, 0] }}]"
        )).at(0.4);
        // It leaves at 5 m/s, and has risen 80 cm: its middle is at 12 cm.
        assert!(is_liquid(picture.at(0.0, 0.05)), "{liquid}");
        assert!(!is_liquid(picture.at(0.0, -0.7)) && !is_liquid(picture.at(0.0, 0.75)), "{liquid}");
    }
}

/// A red stream down the middle of the picture, at this depth.
fn stream(z: f32) -> String {
    format!(
        "[[object]]\nshape = 'bottle'\nscale = [6, 6, 6]\nrotation = [0, 0, 180]\nposition = [0, 2.9, {z}]\n\
        liquid = {{ color = '#ff0000', opacity = 0.1, fill = 0.9, open = true }}\n"
    )
}

#[test]
fn l33_a_stream_shows_before_in_and_behind_a_glass_and_ends_in_it() {
    let mut easel = Easel::new();
    for quality in ["full", "cheap"] {
        let glass = format!(
            "[[object]]\nshape = 'tumbler'\nscale = [9, 9, 9]\nposition = [0, -0.6, 0]\nliquid = {{ fill = 0, quality = '{quality}' }}\n"
        );
        for z in [0.8, 0.0, -0.8] {
            let picture =
                easel.show(&format!("fps = 2\n{WHITE}{FRONT}{glass}{}", stream(z))).at(1.0);
            let shows = |y: f32| (-8..8).any(|x| is_red(picture.at(x as f32 * PIXEL, y)));
            assert!(shows(0.85) && shows(0.3), "{quality} at {z}");
            assert_eq!(shows(-0.8), z != 0.0, "{quality} at {z}");
        }
    }
}

#[test]
fn a_stream_is_lit_by_the_lamps_and_a_glowing_one_by_itself() {
    let mut easel = Easel::new();
    let scene = format!("{DARK}{FRONT}{}", stream(0.0));
    let [dark, lit, glowing] = [
        scene.clone(),
        scene.replace("light = 0", "light = 1"),
        scene.replace("fill =", "glow = 2, fill ="),
    ]
    .map(|scene| easel.show(&scene).at(1.0).share(is_red));
    assert!(dark == 0.0 && lit > 0.01 && glowing > 0.01, "{dark} {lit} {glowing}");
}

#[test]
fn a_puddle_colours_as_much_of_a_table_as_its_volume_covers_and_dries() {
    let mut easel = Easel::new();
    easel.show(
        "fps = 20\nstage = { background = '#ffffff', floor = false, drying = 0.02 }\n\
        camera = { position = [0, 0.3, 0.001], look_at = [0, 0, 0], ortho_height = 1 }\n\
        [[object]]\nshape = 'cube'\nposition = [0, -0.5, 0]\nobstacle = true\nmaterial = { color = '#ffffff' }\n\
        [[object]]\nshape = 'bottle'\nrotation = [0, 0, 180]\nposition = [0, 0.7, 0]\nliquid = { preset = 'wine', litres = 0.5, open = true }",
    );
    let [wet, drier] = [12.0, 62.0].map(|time| easel.at(time).share(is_red));
    // Half a litre lies 2 mm deep, and loses a hundredth of that in a second.
    assert_near(wet, 0.25 * (-0.08f32).exp(), 0.02);
    assert_near(drier / wet, (-0.5f32).exp(), 0.04);
}
