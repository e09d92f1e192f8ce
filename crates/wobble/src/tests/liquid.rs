use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::{RenderTarget, Viewport};
use bevy::render::view::Msaa;
use bevy_wobble::ComputedLiquid;

use super::*;

pub(super) const TIERS: [&str; 5] = [
    "surface = 'clip'",
    "surface = 'mesh'",
    "quality = 'cheap'",
    "quality = 'cheap', surface = 'mesh'",
    "preset = 'classic'",
];

/// A sphere of radius 0.8, with no glass.
fn ball(camera: &str, liquid: &str) -> String {
    format!(
        "{WHITE}{camera}[[object]]\nname = 'ball'\nshape = 'sphere'\nscale = [1.6, 1.6, 1.6]\nliquid = {{ wall = 0, vessel = 'hidden', {liquid} }}\n"
    )
}

pub(super) fn two_tone(tier: &str) -> String {
    format!("color = '#ff0000', top_color = '#0000ff', opacity = 1, {tier}")
}

fn looking_from(position: [f32; 3]) -> String {
    format!("[camera]\nposition = {position:?}\nlook_at = [0, 0, 0]\n")
}

#[test]
fn every_surface_method_draws_the_level_that_the_core_reports() {
    let mut easel = Easel::new();
    for tier in TIERS {
        for (fill, pose) in [
            (0.2, "rotation = [0, 0, 0]"),
            (0.45, "rotation = [20, 0, 70]"),
            (0.7, "rotation = [0, 30, 160]"),
        ] {
            let liquid =
                format!("liquid = {{ fill = {fill}, vessel = 'hidden', {} }}", two_tone(tier));
            let picture = easel.show(&format!("{WHITE}{FRONT}[[object]]\nname = 'drum'\nshape = 'cylinder'\nscale = [-1, 1.4, 1]\n{pose}\n{liquid}")).at(0.0);
            let level = easel.object("drum").get::<ComputedLiquid>().unwrap().surface_point();
            for x in [-0.2, 0.0, 0.2] {
                assert_near(
                    picture.top_of(level.x + x, |color| color.y < 0.6),
                    level.y,
                    1.2 * PIXEL,
                );
            }
        }
    }
}

#[test]
fn l12_an_empty_vessel_draws_nothing_and_a_full_one_has_no_gap_or_flicker() {
    let mut easel = Easel::new();
    for tier in TIERS {
        assert_eq!(
            easel
                .show(&ball(FRONT, &format!("fill = 0, {tier}")))
                .at(0.0)
                .share(|color| color == Vec3::ONE),
            1.0
        );
        let full = easel.show(&ball(FRONT, &format!("fill = 1, {}", two_tone(tier)))).at(0.0);
        assert_near(full.share(|color| color.y < 0.9), std::f32::consts::PI * 0.16, 0.015);
        assert!(full.share(is_blue) == 0.0 && full == easel.at(0.3), "{tier}");
    }
}

#[test]
fn l13_the_top_shows_from_above_and_meets_the_wall_and_the_body_shows_from_below() {
    let mut easel = Easel::new();
    let above = format!("{}ortho_height = 2\n", looking_from([0.0, 5.0, 0.0]));
    for tier in TIERS {
        // A cap of height h = r / 2 holds 5/32 of a sphere, and its top has 3/4 of the equator's area.
        let picture =
            easel.show(&ball(&above, &format!("fill = 0.15625, {}", two_tone(tier)))).at(0.0);
        assert_near(
            picture.share(|color| color.z > color.x + 0.1),
            0.75 * std::f32::consts::PI * 0.16,
            0.015,
        );
        assert!(picture.share(is_red) < 0.003, "{tier}");

        let below = easel.show(&ball(&looking_from([0.0, -4.0, 0.0]), &two_tone(tier))).at(0.0);
        assert!(below.share(is_red) > 0.35 && below.share(is_blue) == 0.0, "{tier}");
    }
}

#[test]
fn l13_it_is_sound_without_msaa_with_taa_in_fog_close_up_and_with_two_cameras() {
    let mut easel = Easel::new();
    for tier in [TIERS[0], TIERS[3]] {
        let scene = ball(&looking_from([0.0, 2.0, 3.5]), &two_tone(tier));
        let usual = easel.show(&scene).at(0.0);
        assert!(usual.share(is_red) > 0.05 && usual.share(is_blue) > 0.08);
        easel.camera().insert(Msaa::Off);
        assert!(easel.after(0.0).difference(&usual) < 0.04);
        easel.camera().insert(TemporalAntiAliasing::default());
        assert!((0..4).map(|_| easel.after(0.0)).last().unwrap().difference(&usual) < 0.05);

        easel.show(&scene).camera().insert(DistanceFog {
            color: Color::WHITE,
            falloff: FogFalloff::Linear { start: 0.0, end: 2.0 },
            ..default()
        });
        assert!(easel.at(0.0).share(|color| color.min_element() > 0.97) > 0.999, "fog hides it");

        let first = easel.show(&scene).camera().id();
        let half = |x| {
            Some(Viewport {
                physical_position: UVec2::new(x, SIDE / 4),
                physical_size: UVec2::splat(SIDE / 2),
                ..default()
            })
        };
        let (target, pose) = (
            easel.camera().get::<RenderTarget>().unwrap().clone(),
            Transform::from_xyz(0.0, -3.0, 0.1).looking_at(Vec3::ZERO, Vec3::Y),
        );
        easel.world().get_mut::<Camera>(first).unwrap().viewport = half(0);
        let second = Camera {
            viewport: half(SIDE / 2),
            order: 1,
            clear_color: ClearColorConfig::None,
            ..default()
        };
        easel.world().spawn((
            crate::stage::OnShow,
            Camera3d::default(),
            bevy::camera::Hdr,
            bevy::core_pipeline::tonemapping::Tonemapping::None,
            second,
            target,
            pose,
        ));
        let both = easel.at(0.0);
        assert!(
            is_blue(both.at(-0.5, 0.05)) && both.at(0.5, 0.0).x > both.at(0.5, 0.0).z + 0.05,
            "{tier}"
        );

        let inside = easel
            .show(&ball(
                "[camera]\nposition = [0, -0.3, 0.3]\nlook_at = [0, -0.5, -1]\n",
                &two_tone(tier),
            ))
            .at(0.0);
        assert!(inside.share(is_red) > 0.95, "{tier}");
    }
}

#[test]
fn a_meshed_top_hides_what_is_under_it_and_not_what_stands_above() {
    let rod = "[[object]]\nshape = 'cylinder'\nscale = [0.1, 1, 0.1]\nmaterial = { color = '#00ff00', emissive = '#00ff00' }\n";
    let camera = format!("{}ortho_height = 2\n", looking_from([0.0, 3.0, 3.0]));
    let picture = Easel::new().show(&(ball(&camera, &two_tone(TIERS[1])) + rod)).at(0.0);
    // Seen from 45°, the rod's near side enters the surface 0.035 under the middle.
    assert!(
        picture.at(0.0, -0.01).y > 0.8
            && is_blue(picture.at(0.0, -0.06))
            && is_blue(picture.at(0.0, -0.25))
    );
}

#[test]
fn colour_deepens_with_the_path_and_opacity_hides_the_background() {
    let mut easel = Easel::new();
    let wine = easel.show(&ball(FRONT, "preset = 'wine', fill = 1")).at(0.0);
    assert!(wine.at(0.0, -0.76).x > wine.at(0.0, 0.0).x + 0.1);
    for tier in TIERS {
        let [clear, solid] = [0.1, 1.0].map(|opacity| {
            let scene =
                ball(FRONT, &format!("color = '#c0c0c0', fill = 1, opacity = {opacity}, {tier}"));
            let [on_white, on_black] = [scene.clone(), scene.replace("#ffffff", "#000000")]
                .map(|scene| easel.show(&scene).at(0.0).at(0.0, 0.0).y);
            on_white - on_black
        });
        assert!(clear > 0.25 && solid < 0.02, "{tier}: {clear} and {solid}");
    }
}

#[test]
fn l14_no_liquid_vanishes_among_twenty_bottles_as_the_camera_circles() {
    let mut easel = Easel::new();
    for quality in ["full", "cheap"] {
        let bottles = |vessel: &str| {
            let liquid = |fill| {
                format!(
                    "shape = 'vial'\nspacing = 0.16\nliquid = {{ fill = {fill}, color = '#ff0000', opacity = 0.8, quality = '{quality}', vessel = '{vessel}' }}\n"
                )
            };
            format!(
                "{WHITE}[[object]]\ngrid = [5, 1, 2]\n{}[[object]]\ngrid = [5, 1, 2]\nposition = [0.08, 0, 0.08]\n{}",
                liquid(0.7),
                liquid(0.0)
            )
        };
        let [glazed, bare] = ["glass", "hidden"].map(|vessel| {
            easel.show(&bottles(vessel));
            let circling = (0..5).map(|step| {
                let place = Quat::from_rotation_y(step as f32 * 1.15) * Vec3::new(0.0, 0.25, 1.3);
                easel
                    .camera()
                    .insert(Transform::from_translation(place).looking_at(Vec3::Y * 0.12, Vec3::Y));
                easel.after(0.0).share(|color| color.x > color.y + 0.06)
            });
            circling.collect::<Vec<f32>>()
        });
        // Glass that refracts makes its liquid look as wide as its outer wall.
        let most = if quality == "full" { 1.2 } else { 1.06 };
        assert!(
            glazed
                .iter()
                .zip(&bare)
                .all(|(glazed, bare)| *bare > 0.05 && (0.94..most).contains(&(glazed / bare))),
            "{glazed:?} {bare:?}"
        );
    }
}

#[test]
fn l15_clear_water_in_clear_glass_reads_as_filled_and_bends_what_is_behind() {
    let mut easel = Easel::new();
    let scene = |fill| {
        format!(
            "{WHITE}{FRONT}[[object]]\nshape = 'cylinder'\nscale = [1.2, 1.6, 1.2]\nliquid = {{ preset = 'water', fill = {fill} }}\n\
        [[object]]\nshape = 'cube'\nposition = [0.15, 0, -1]\nscale = [0.06, 2, 0.06]\nmaterial = {{ color = '#ff0000' }}\n"
        )
    };
    let (empty, half) = (easel.show(&scene(0.0)).at(0.0), easel.show(&scene(0.5)).at(0.0));
    assert!(is_red(empty.at(0.15, -0.4)) && is_red(half.at(0.15, 0.4)));
    assert!(
        !is_red(half.at(0.15, -0.4)) && (-45..45).any(|x| is_red(half.at(x as f32 * PIXEL, -0.4)))
    );
    let meniscus = half.at(-0.2, 0.5 * PIXEL).x;
    assert!([-0.05, 0.05].iter().all(|&y| meniscus < half.at(-0.2, y).x - 0.06), "a waterline");
    assert!(half.at(-0.55, -0.4).x < empty.at(-0.55, -0.4).x - 0.06, "an edge");
}

#[test]
fn l17_layers_stack_by_volume_and_an_empty_one_leaves_no_trace() {
    let mut easel = Easel::new();
    let mut layered = |middle: &str| {
        let layers = format!(
            "[{{ color = '#ff0000', share = 5 }}, {middle} {{ color = '#0000ff', share = 11 }}]"
        );
        easel.show(&ball(FRONT, &format!("opacity = 1, layers = {layers}"))).at(0.0)
    };
    let picture = layered("");
    assert!(picture == layered("{ color = '#00ff00', share = 0 },"));
    assert!(is_red(picture.at(0.0, -0.47)) && is_blue(picture.at(0.0, -0.33)));
}

#[test]
fn the_shadow_is_that_of_the_liquid_s_present_shape() {
    let mut easel = Easel::new();
    let [none, low, high] = [0.0, 0.15625, 1.0].map(|fill| {
        let scene = ball("[camera]\nposition = [1.4, -1.2, -1.25]\nlook_at = [1.4, -2, -1.25]\northo_height = 3\n", &format!("preset = 'milk', fill = {fill}"));
        easel.show(&scene.replace("floor = false", "floor_height = -2")).at(0.0).share(|color| color.x < 0.93)
    });
    // The light is 47° above the horizon, so a whole sphere shades π·0.8² / sin 47° of the 9 m² in view.
    assert_eq!(none, 0.0);
    assert_near(high, 0.305, 0.02);
    assert!((0.1..0.2).contains(&low), "{low}");
}

#[test]
fn bubbles_rise_and_a_shake_raises_foam_that_fades() {
    let mut easel = Easel::new();
    let fizzy =
        easel.show(&ball(FRONT, "color = '#802000', opacity = 0, fizz = 1, fill = 0.9")).at(0.0);
    assert!(fizzy.difference(&easel.at(0.2)) > 0.003);
    let keys: String = (1..=12)
        .map(|key| {
            format!(
                "[[object.key]]\ntime = {}\nposition = [0, {}, 0]\n",
                0.1 * f64::from(key),
                0.3 * f64::from(key % 2)
            )
        })
        .collect();
    easel.show(
        &(ball(FRONT, "color = '#200000', opacity = 1, foam = 1") + &keys)
            .replace("#ffffff", "#000000"),
    );
    let [before, shaken, settled] =
        [0.0, 2.5, 40.0].map(|time| easel.at(time).share(|color| color.y > 0.35));
    assert!(before < 0.01 && shaken > 0.06 && settled < 0.01, "{before} {shaken} {settled}");
}
