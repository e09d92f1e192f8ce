//! What glass and liquid are made of, and many vessels together.

use bevy::core_pipeline::core_3d::Transparent3d;
use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::post_process::motion_blur::MotionBlur;
use bevy::render::RenderApp;
use bevy::render::render_phase::ViewSortedRenderPhases;
use bevy::render::view::Msaa;
use bevy_wobble::Liquid;

use super::*;

/// A closed cylinder, 1.2 m across and 1.6 m tall.
fn drum(keys: &str) -> String {
    format!("[[object]]\nname = 'drum'\nshape = 'cylinder'\nscale = [1.2, 1.6, 1.2]\n{keys}\n")
}

#[test]
fn glass_is_frosted_by_a_chosen_roughness_and_not_by_a_model_s_default() {
    let mut easel = Easel::new();
    let edge = glowing("plane", "#ffffff", [2.0, 0.0, -1.5], [4.0; 3])
        + &glowing("plane", "#000000", [0.0, 0.0, -1.51], [9.0; 3]);
    let [usual, polished, rough, set] =
        ["", "material.roughness = 0", "material.roughness = 0.5", "liquid.frost = 0.5"].map(
            |keys| {
                let picture = easel
                    .show(&format!(
                        "{DARK}{FRONT}{edge}{}",
                        drum(&format!("liquid.fill = 0\n{keys}"))
                    ))
                    .at(0.0);
                (-32..32)
                    .filter(|&x| (0.1..0.55).contains(&picture.light(x as f32 * PIXEL, 0.0).y))
                    .count()
            },
        );
    assert!(
        usual <= 2 && polished <= 2 && rough > 15 && set == rough,
        "{usual} {polished} {rough} {set}"
    );
}

#[test]
fn the_back_of_a_label_shows_through_the_liquid() {
    let mut easel = Easel::new();
    // From above the shoulder, the far half of the label is seen over the near half.
    let stage = "stage = { background = '#000000', floor = false }\ncamera = { position = [0, 0.5, 0.5], look_at = [0, 0.1, 0], ortho_height = 0.12 }\n";
    let [labelled, bare] = ["wine_bottle", "bottle"].map(|shape| {
        let bottle = format!("[[object]]\nshape = '{shape}'\npart = 'Glass'\nmaterial.color = '#ffffff'\nliquid = {{ color = '#ffffff', opacity = 0, fill = 0.9 }}");
        easel.show(&format!("{stage}{bottle}")).at(0.0).light(0.0, -0.2).y
    });
    assert!(labelled > bare + 0.12, "{labelled} {bare}");
}

#[test]
fn milk_glows_at_its_thin_edges_against_the_light() {
    let mut easel = Easel::new();
    let stage = "stage = { background = '#000000', floor = false }\n";
    easel.show(&format!(
        "{stage}{FRONT}{}",
        drum("liquid = { preset = 'milk', fill = 0.9, vessel = 'hidden' }")
    ));
    easel.camera().remove::<EnvironmentMapLight>();
    let world = easel.world();
    *world.query_filtered::<&mut Transform, With<DirectionalLight>>().single_mut(world).unwrap() =
        Transform::default().looking_to(Vec3::Z, Vec3::Y);
    let picture = easel.at(0.0);
    let (edge, middle) = (picture.light(0.54, -0.2), picture.light(0.0, -0.2));
    assert!(edge.x > 1.6 * middle.x && edge.x > 1.15 * edge.z, "{edge} {middle}");
}

#[test]
fn a_potion_lights_the_floor_as_a_glowing_ball_would_until_it_is_gone() {
    let mut easel = Easel::new();
    let stage = "stage = { background = '#000000', color = '#ffffff', light = 0, floor_height = -0.4 }\n\
        camera = { position = [0, 3, 0], look_at = [0, 0, 0], ortho_height = 2 }\n";
    let ball = "[[object]]\nname = 'it'\nshape = 'sphere'\nscale = [0.4, 0.4, 0.4]\nliquid = { color = '#0000ff', glow = 1, fill = 1, wall = 0 }";
    let picture = easel.show(&format!("{stage}{ball}")).at(0.0);
    // A ball of radius r and radiance 1 lights white to (r / d)² · cos θ.
    let distance = Vec2::new(0.4, 0.4).length();
    assert_near(picture.light(0.4, 0.0).z, (0.2 / distance).powi(2) * 0.4 / distance, 0.015);
    assert!(picture.light(0.4, 0.0).x < 0.005);
    easel.object("it").get_mut::<Liquid>().unwrap().fill = 0.0;
    easel.after(0.0);
    assert_eq!(easel.after(0.0).light(0.4, 0.0), Vec3::ZERO);
}

#[test]
fn a_film_is_left_on_the_wall_and_drains_in_legs_and_foam_leaves_a_ring() {
    let mut easel = Easel::new();
    let mut lower = |stage: &str, liquid: &str| {
        easel
            .show(&format!(
                "{stage}{FRONT}{}",
                drum(&format!("material.color = '#ffffff'\nliquid = {{ fill = 0.85, {liquid} }}"))
            ))
            .at(0.1);
        easel.object("drum").get_mut::<Liquid>().unwrap().fill = 0.2;
        [0.15, 1.2, 20.0].map(|time| easel.at(time))
    };
    let stained = |picture: &Picture, y: f32| {
        (-30..30)
            .filter(|&x| {
                picture.at(x as f32 * PIXEL, y).x > picture.at(x as f32 * PIXEL, y).y + 0.09
            })
            .count()
    };
    let [fresh, draining, dry] = lower(WHITE, "preset = 'wine', foam = 0");
    let counts = [stained(&fresh, 0.0), stained(&draining, -0.1), stained(&dry, -0.1)];
    assert!(counts[0] > 50 && (5..45).contains(&counts[1]) && counts[2] == 0, "{counts:?}");

    let [.., left] =
        lower("stage = { background = '#000000', floor = false }\n", "preset = 'beer'");
    assert!(
        left.at(0.1, 0.53).y > left.at(0.1, 0.2).y + 0.25,
        "{} {}",
        left.at(0.1, 0.53),
        left.at(0.1, 0.2)
    );
}

#[test]
fn l14_a_vessel_shows_through_another_of_either_quality() {
    let mut easel = Easel::new();
    for [near, far] in [["full", "full"], ["full", "cheap"], ["cheap", "full"]] {
        let ball = |z: f32, liquid: String| {
            format!(
                "[[object]]\nshape = 'sphere'\nposition = [0, 0, {z}]\nliquid = {{ fill = 1, surface = 'mesh', {liquid} }}\n"
            )
        };
        let water = ball(0.0, format!("preset = 'water', quality = '{near}'"));
        let wine = ball(-1.2, format!("color = '#ff0000', opacity = 1, quality = '{far}'"));
        let picture = easel.show(&format!("{WHITE}{FRONT}{water}{wine}")).at(0.0);
        assert!(is_red(picture.at(0.05, -0.1)), "{far} behind {near}");
    }
}

#[test]
fn nothing_pops_as_the_camera_circles_a_shelf() {
    let mut easel = Easel::new();
    easel.show(&format!("{WHITE}[[object]]\nshape = 'vial'\ngrid = [3, 1, 3]\nspacing = 0.17\nliquid = {{ color = '#ff6060', opacity = 0.05, fill = 0.7 }}"));
    let mut last: Option<Picture> = None;
    let mut changes = Vec::new();
    // The bottles in each row change their order at 0.
    for step in -4..=4 {
        let place = Quat::from_rotation_y(0.004 * step as f32 + 0.002) * Vec3::new(0.0, 0.25, 1.1);
        easel
            .camera()
            .insert(Transform::from_translation(place).looking_at(Vec3::Y * 0.12, Vec3::Y));
        let picture = easel.after(0.0);
        changes
            .extend(last.replace(picture).map(|before| before.difference(last.as_ref().unwrap())));
    }
    let (least, most) =
        (changes.iter().copied().fold(1.0, f32::min), changes.iter().copied().fold(0.0, f32::max));
    assert!(most < 1.4 * least, "{changes:?}");
}

#[test]
fn fifty_bottles_side_by_side_are_one_batch() {
    let mut easel = Easel::new();
    let picture = easel.show(&format!("{WHITE}{FRONT}[[object]]\nshape = 'cube'\nscale = [0.17, 0.17, 0.17]\ngrid = [10, 5, 1]\nspacing = 0.2\nliquid.fill = 1")).at(0.0);
    assert!(picture.share(is_red) > 0.25);
    let phases = easel
        .headless
        .app
        .sub_app(RenderApp)
        .world()
        .resource::<ViewSortedRenderPhases<Transparent3d>>();
    let longest = phases
        .values()
        .flat_map(|phase| phase.items.values())
        .map(|item| item.batch_range.len())
        .max();
    assert_eq!(longest, Some(50));
}

#[test]
fn moving_liquid_writes_motion_vectors() {
    let mut easel = Easel::new();
    for quality in ["quality = 'full'", "quality = 'cheap'", "quality = 'cheap', surface = 'mesh'"]
    {
        let [sharp, blurred] = [0.0, 1.0].map(|shutter_angle| {
            let keys = "position = [0, -0.6, 0]\nkey = [{ time = 0.4, position = [0, 0.6, 0] }]";
            easel.show(&format!(
                "{WHITE}{FRONT}{}",
                drum(&format!("{keys}\nliquid = {{ fill = 1, opacity = 1, layers = [{{ color = '#ff0000' }}, {{ color = '#0000ff' }}], {quality} }}"))
            ));
            easel.camera().insert((
                Msaa::Off,
                MotionVectorPrepass,
                MotionBlur { shutter_angle, samples: 4 },
            ));
            easel.after(0.05);
            easel.after(0.05);
            easel.after(0.1)
        });
        assert!(sharp.difference(&blurred) > 0.01, "{quality}: {}", sharp.difference(&blurred));
    }
}

#[test]
fn the_look_has_no_step_as_a_vessel_shrinks_on_the_screen() {
    let mut easel = Easel::new();
    for quality in ["cheap", "full"] {
        easel.show(&format!("{WHITE}{FRONT}[[object]]\nname = 'it'\nshape = 'sphere'\nliquid = {{ preset = 'honey', fill = 1, quality = '{quality}' }}"));
        let colors: Vec<Vec3> = (8..30)
            .map(|pixels| {
                let scaling_mode = bevy::camera::ScalingMode::FixedVertical {
                    viewport_height: SIDE as f32 / pixels as f32,
                };
                easel.camera().insert(Projection::from(OrthographicProjection {
                    scaling_mode,
                    ..OrthographicProjection::default_3d()
                }));
                let picture = easel.after(0.0);
                [[0, 0], [0, 1], [1, 0], [1, 1]]
                    .map(|[x, y]| picture.pixel(SIDE / 2 - x, SIDE / 2 - y))
                    .into_iter()
                    .sum::<Vec3>()
                    / 4.0
            })
            .collect();
        assert!(
            colors.windows(2).all(|pair| pair[0].abs_diff_eq(pair[1], 0.045)),
            "{quality}: {colors:?}"
        );
    }
}
