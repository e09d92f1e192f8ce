//! Refracting bodies, against Snell's, Fresnel's and Beer's laws.

use super::*;

const WATER: f32 = 1.33;
const GLASS: f32 = 1.5;
const CLEAR: &str = "color = '#ffffff', opacity = 0";

/// Snell's law: the angle inside.
fn refracted(angle: f32, index: f32) -> f32 {
    (angle.sin() / index).asin()
}

/// Fresnel's law, in its form with angles.
fn reflected(angle: f32, index: f32) -> f32 {
    let (angle, inside) = (angle.max(1e-3), refracted(angle.max(1e-3), index));
    let (gap, sum) = (angle - inside, angle + inside);
    0.5 * ((gap.sin() / sum.sin()).powi(2) + (gap.tan() / sum.tan()).powi(2))
}

/// How far sideways a slab moves a ray.
fn shift(thickness: f32, angle: f32, index: f32) -> f32 {
    thickness * (angle - refracted(angle, index)).sin() / refracted(angle, index).cos()
}

fn bar(x: f32, z: f32) -> String {
    glowing("plane", "#ffffff", [x, 0.0, z], [0.1, 4.0, 1.0])
}

#[test]
fn a_slab_moves_what_is_behind_it_by_each_wall_and_by_its_liquid_at_any_scale_or_mirror() {
    let (mut easel, angle) = (Easel::new(), 25f32.to_radians());
    for (scale, liquid, glass, water) in [
        ([2.0, 1.5, 0.8], "wall = 0, vessel = 'hidden', fill = 1", 0.0, 0.8),
        ([1.6, 1.6, 1.6], "wall = 0.25, fill = 0", 0.5, 0.0),
        ([-1.2, 1.2, 1.2], "wall = 0.15, fill = 1", 0.3, 0.9),
    ] {
        let expected = shift(glass, angle, GLASS) + shift(water, angle, WATER);
        // The ray that is bent onto the bar crosses the middle of the slab.
        let tank = format!(
            "[[object]]\nshape = 'cube'\nscale = {scale:?}\nrotation = [0, 25, 0]\nmaterial.color = '#ffffff'\nliquid = {{ {CLEAR}, {liquid} }}\n"
        );
        let picture =
            easel.show(&format!("{DARK}{FRONT}{tank}{}", bar(-0.5 * expected, -2.0))).at(0.0);
        assert_near(
            picture.middle_of_light(0.0, [0.5 * expected - 0.12, 0.5 * expected + 0.12]),
            0.5 * expected,
            0.6 * PIXEL,
        );
    }
}

#[test]
fn a_cylinder_of_water_shows_a_thing_where_its_rays_really_meet_it() {
    let (mut easel, radius, offset) = (Easel::new(), 0.7, 0.25f32);
    let angle = (offset / radius).asin();
    let bend = 2.0 * (angle - refracted(angle, WATER));
    let exit = radius * Vec2::new((angle - bend).sin(), -(angle - bend).cos());
    for z in [-0.9, -2.6] {
        let x = exit.x + (z - exit.y) * bend.tan();
        let drum = format!(
            "[[object]]\nshape = 'cylinder'\nscale = [1.4, 1.4, 1.4]\nliquid = {{ {CLEAR}, wall = 0, vessel = 'hidden', fill = 1 }}\n"
        );
        let wall = glowing("plane", "#000000", [0.0, 0.0, z - 0.002], [9.0; 3]);
        let half = glowing("plane", "#ffffff", [x + 2.0 * x.signum(), 0.0, z], [4.0; 3]);
        let picture = easel.show(&format!("{DARK}{FRONT}{drum}{wall}{half}")).at(0.0);
        let edge =
            (0..40).find(|&column| picture.light((column as f32 + 0.5) * PIXEL, 0.0).x > 0.45);
        assert_near(edge.unwrap() as f32 * PIXEL, offset, 1.5 * PIXEL);
    }
}

#[test]
fn colour_is_beer_s_law_over_the_true_path_in_liquid_and_in_tinted_glass_and_jelly() {
    let mut easel = Easel::new();
    let color = Color::srgb_u8(0xe0, 0xb0, 0x80).to_linear().to_vec3();
    let clear_stuff = "material = { color = '#e0b080', transmission = 1, roughness = 0 }";
    let liquid =
        "liquid = { color = '#e0b080', opacity = 0, wall = 0, vessel = 'hidden', fill = 1 }";
    let glass = format!("{clear_stuff}\nliquid = {{ fill = 0, wall = 0.1 }}");
    let jelly = format!("{clear_stuff}\njelly = {{}}");
    // A colour is given for the body's width, or for both of its walls.
    for (stuff, index, surfaces, scale, degrees, widths) in [
        (liquid, WATER, 2, [1.0, 1.0, 1.0], 0.0f32, 1.0),
        (liquid, WATER, 2, [1.0, 1.0, 2.5], 0.0, 2.5),
        (liquid, WATER, 2, [1.0, 1.0, 1.0], 35.0, 1.0),
        (&glass, GLASS, 4, [1.5, 1.5, 1.5], 0.0, 1.0),
        (&glass, GLASS, 4, [1.5, 1.5, 1.5], 35.0, 1.0),
        (&jelly, GLASS, 2, [1.0, 1.0, 1.0], 0.0, 1.0),
        (&jelly, GLASS, 2, [1.0, 1.0, 1.0], 40.0, 1.0),
    ] {
        let body = format!(
            "[[object]]\nshape = 'cube'\nscale = {scale:?}\nrotation = [0, {degrees}, 0]\n{stuff}\n"
        );
        let found =
            easel.show(&format!("{DARK}{FRONT}{body}{}", white_wall())).at(0.0).light(0.06, 0.0);
        let angle = degrees.to_radians();
        let expected = color.powf(widths / refracted(angle, index).cos())
            * (1.0 - reflected(angle, index)).powi(surfaces);
        assert!(
            (found / expected - 1.0).abs().max_element() < 0.05 + 0.003 / expected.z,
            "{stuff} at {degrees}°: {found} for {expected}"
        );
    }
}

#[test]
fn the_top_mirrors_by_fresnel_s_law_from_above_and_wholly_from_below() {
    let mut easel = Easel::new();
    let pool = |liquid: &str| {
        format!(
            "[[object]]\nshape = 'cube'\nscale = [2, 2, 2]\nliquid = {{ wall = 0, vessel = 'hidden', opacity = 0, {liquid} }}\n"
        )
    };
    let camera = |degrees: f32| {
        let eye = Vec3::new(0.0, degrees.to_radians().sin(), degrees.to_radians().cos()) * 6.0;
        format!(
            "[camera]\nposition = {:?}\nlook_at = [0, 0, 0]\northo_height = 6\n",
            eye.to_array()
        )
    };
    for degrees in [8.0f32, 15.0] {
        let picture = easel
            .show(&format!(
                "{DARK}{}{}{}",
                camera(degrees),
                pool("color = '#000000'"),
                white_wall()
            ))
            .at(0.0);
        let expected = reflected((90.0 - degrees).to_radians(), WATER);
        assert_near(picture.light(0.0, 0.0).y, expected, 0.06 * expected);
    }
    // From below, the top hides a red wall above its level, and shows the blue one under it.
    let walls = glowing("plane", "#ff0000", [0.0, 10.0, -1.2], [20.0; 3])
        + &glowing("plane", "#0000ff", [0.0, -10.0, -1.2], [20.0; 3]);
    let picture =
        easel.show(&format!("{DARK}{}{}{walls}", camera(-20.0), pool("color = '#ffffff'"))).at(0.0);
    let mirrored = picture.light(0.0, 0.05);
    assert!(mirrored.z > 0.9 && mirrored.x < 0.02, "{mirrored}");
}

#[test]
fn a_rod_that_stands_in_liquid_or_hangs_in_jelly_is_seen_where_snell_s_law_puts_it() {
    let (mut easel, angle) = (Easel::new(), 40f32.to_radians());
    let rod = glowing("cylinder", "#ffffff", [0.0; 3], [0.07, 1.2, 0.07]);
    let liquid = format!("liquid = {{ {CLEAR}, wall = 0, vessel = 'hidden' }}");
    let jelly = "material = { color = '#ffffff', transmission = 1, roughness = 0 }\njelly = {}";
    for (stuff, index) in [(liquid.as_str(), WATER), (jelly, GLASS)] {
        let tank = format!(
            "[[object]]\nshape = 'cube'\nscale = [1.4, 1.4, 1.4]\nrotation = [0, 40, 0]\n{stuff}\n"
        );
        let picture = easel.show(&format!("{DARK}{FRONT}{tank}{rod}")).at(0.0);
        assert_near(
            picture.middle_of_light(-0.3, [0.0, 0.5]),
            shift(0.7, angle, index),
            1.5 * PIXEL,
        );
        if index == WATER {
            assert_near(picture.middle_of_light(0.3, [-0.5, 0.5]), 0.0, PIXEL);
        }
    }
}
