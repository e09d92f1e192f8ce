//! Coloured shadows and caustics, on a floor whose material knows nothing of Wobble.

use bevy::light::NotShadowCaster;

use super::*;

/// Looks down on 2 m of a white floor, from under the vessel. The lamp is straight above, and is the only light.
fn lit_from_above(easel: &mut Easel, floor: f32, vessel: &str) {
    let camera = format!(
        "camera = {{ position = [0, {}, 0], look_at = [0, -9, 0], ortho_height = 2 }}",
        floor + 0.003
    );
    easel.show(&format!("stage = {{ background = '#000000', color = '#c0c0c0', floor_height = {floor} }}\n{camera}\n[[object]]\nname = 'it'\n{vessel}"));
    easel.camera().remove::<(EnvironmentMapLight, bevy::post_process::bloom::Bloom)>();
    let world = easel.world();
    *world.query_filtered::<&mut Transform, With<DirectionalLight>>().single_mut(world).unwrap() =
        Transform::default().looking_to(Vec3::NEG_Y, Vec3::Z);
}

/// The light at a point of the floor, beside that of its corner.
fn share(picture: &Picture, x: f32) -> Vec3 {
    picture.light(x, 0.0) / picture.light(0.95, 0.95)
}

#[test]
fn a_ball_of_water_gathers_its_light_as_a_lens_does() {
    let mut easel = Easel::new();
    lit_from_above(
        &mut easel,
        -0.51,
        "shape = 'sphere'\nliquid = { color = '#ffffff', opacity = 0, fill = 1, wall = 0, vessel = 'hidden' }",
    );
    let picture = easel.at(0.0);
    // Near the axis, rays leave a ball at (2 − n) / n of the height that they came at: half, for water.
    assert!(share(&picture, 0.0).y > 2.2, "{}", share(&picture, 0.0));
    assert!(
        share(&picture, 0.42).y < 0.15 && (share(&picture, 0.6).y - 1.0).abs() < 0.02,
        "{}",
        share(&picture, 0.42)
    );
}

#[test]
fn wine_throws_a_red_shadow_with_a_bright_core_that_moves_with_the_slosh() {
    let mut easel = Easel::new();
    let keys = "position = [-0.4, 0, 0]\nkey = [{ time = 0.1 }, { time = 0.5, position = [0, 0, 0], ease = true }]";
    lit_from_above(
        &mut easel,
        -0.51,
        &format!(
            "shape = 'sphere'\n{keys}\nliquid = {{ color = '#e03040', opacity = 0, fill = 0.6 }}"
        ),
    );
    let [sloshing, settled] = [0.7, 30.0].map(|time| easel.at(time));
    let (core, rim) = (share(&settled, 0.0), share(&settled, 0.4));
    assert!(core.x > 3.0 * core.y && rim.x > 1.5 * rim.y && core.x > 2.0 * rim.x, "{core} {rim}");
    assert!(sloshing.difference(&settled) > 0.02);
}

#[test]
fn empty_glass_throws_a_faint_shadow_with_a_dark_edge_from_the_sun_or_a_bulb_unless_told_not_to() {
    let mut easel = Easel::new();
    lit_from_above(
        &mut easel,
        -0.51,
        "shape = 'sphere'\nmaterial.color = '#ffffff'\nliquid = { fill = 0, wall = 0.04 }",
    );
    let picture = easel.at(0.0);
    assert!(
        (0.7..0.97).contains(&share(&picture, 0.0).y) && share(&picture, 0.46).y < 0.55,
        "{} {}",
        share(&picture, 0.0),
        share(&picture, 0.46)
    );

    // From 1.5 m above the ball's middle, its edge is at 2.01 · tan(asin(1 / 3)).
    let world = easel.world();
    world.query::<&mut DirectionalLight>().single_mut(world).unwrap().illuminance = 0.0;
    let bulb = PointLight { intensity: 1e5, shadow_maps_enabled: true, ..default() };
    world.spawn((crate::stage::OnShow, bulb, Transform::from_xyz(0.0, 1.5, 0.0)));
    easel.after(0.0);
    let shaded = easel.after(0.0);
    let world = easel.world();
    let wall =
        world.query_filtered::<Entity, With<bevy_wobble::SourceMaterial>>().single(world).unwrap();
    world.entity_mut(wall).insert(NotShadowCaster);
    let unshaded = easel.after(0.0);
    let passed = [0.0, 0.66, 0.8].map(|x| shaded.light(x, 0.0).y / unshaded.light(x, 0.0).y);
    assert!(passed[0] > 0.6 && passed[1] < 0.55 && passed[2] > 0.97, "{passed:?}");
}
