//! Cloth and held jelly, as they are drawn.

use bevy::camera::{NormalizedRenderTarget, RenderTarget};
use bevy::picking::pointer::{Location, PointerAction, PointerId, PointerInput, PointerLocation};
use bevy_egui::egui;
use bevy_wobble::Flag;

use super::artist::{Artist, MIDDLE};
use super::*;

#[test]
fn cloth_glows_against_the_light_but_not_in_the_shade() {
    let mut easel = Easel::new();
    let screen = "[[object]]\nshape = 'cube'\nposition = [-2, 0, -1]\nscale = [4, 4, 0.1]";
    for lamp in ["sun", "point", "spot"] {
        let [opaque, thin] = [0.0, 0.5].map(|share| {
            let sheet = format!("[[object]]\nshape = 'plane'\nmaterial.color = '#ff0000'\nflag = {{ pin = 'top', translucency = {share} }}");
            easel.show(&format!("{DARK}{FRONT}[wind]\nvelocity = [0, 0, 0]\n{sheet}\n{screen}"));
            let place = Transform::from_xyz(0.0, 0.5, -3.0).looking_to(Vec3::Z, Vec3::Y);
            let (mut entity, shadow_maps_enabled) = (easel.world().spawn((crate::stage::OnShow, place)), true);
            match lamp {
                "sun" => entity.insert(DirectionalLight { illuminance: 3000.0, shadow_maps_enabled, ..default() }),
                "point" => entity.insert(PointLight { intensity: 4e5, shadow_maps_enabled, ..default() }),
                _ => entity.insert(SpotLight { intensity: 4e5, shadow_maps_enabled, ..default() }),
            };
            let picture = easel.at(0.1);
            [0.15, -0.15].map(|x| picture.light(x, 0.0).x)
        });
        assert!(
            thin[0] > opaque[0] + 0.1 && thin[1] < opaque[1] + 0.02,
            "{lamp}: {opaque:?} {thin:?}"
        );
    }
}

#[test]
fn the_pointer_pulls_a_jelly_until_it_lets_go() {
    let mut easel = Easel::new();
    // Bevy casts no rays without one.
    easel.world().spawn(bevy::window::PrimaryWindow);
    easel
        .show(&format!(
            "{WHITE}{FRONT}[[object]]\nshape = 'sphere'\nmaterial.color = '#ff0000'\njelly = {{}}"
        ))
        .at(0.0);
    let RenderTarget::Image(image) = easel.camera().get::<RenderTarget>().unwrap().clone() else {
        unreachable!()
    };
    let at = |y: f32| Location {
        target: NormalizedRenderTarget::Image(image.clone()),
        position: Vec2::new(1.0, 1.0 - y) / PIXEL,
    };
    let id = PointerId::Custom(bevy::asset::uuid::Uuid::from_u128(1));
    easel.world().spawn((crate::stage::OnShow, id, PointerLocation::new(at(0.42))));
    easel.after(0.0);
    let mut top_after = |y: f32, action: PointerAction, seconds: f64| {
        easel.world().write_message(PointerInput::new(id, at(y), action));
        (0..20).for_each(|_| easel.headless.update(Duration::from_secs_f64(seconds / 20.0)));
        easel.after(0.0).top_of(0.0, is_red)
    };
    assert!(top_after(0.42, PointerAction::Press(PointerButton::Primary), 0.1) < 0.56);
    assert!(top_after(0.8, PointerAction::Move { delta: Vec2::ZERO }, 2.5) > 0.78);
    assert_near(
        top_after(0.8, PointerAction::Release(PointerButton::Primary), 6.0),
        0.5,
        2.0 * PIXEL,
    );
}

#[test]
fn a_click_in_the_studio_pins_cloth_or_rules_it_out() {
    let mut artist = Artist::new();
    artist.open_text("wind.velocity = [0, 0, 0]\n[[object]]\nshape = 'plane'\nflag.pin = 'top'");
    artist.click("Add pin");
    artist.drag(&[MIDDLE + egui::vec2(0.0, 5.0)]);
    artist.settle();
    let pins = artist.actor().get::<Flag>().unwrap().pin_points.clone();
    assert!(pins.len() == 1 && pins[0].z == 0.0 && pins[0].length() < 0.4, "{pins:?}");
    artist.click("Not cloth");
    artist.drag(&[MIDDLE]);
    artist.settle();
    assert_eq!(artist.actor().get::<Flag>().unwrap().rigid, ["Body"]);
}
