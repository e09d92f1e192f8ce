use std::f32::consts::{PI, TAU};

use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_wobble::*;

use crate::game::*;

fn sine() -> Wave {
    Wave::default()
        .with_amplitude(0.1)
        .with_wavelength(0.8)
        .with_frequency(1.5)
        .with_travel(Vec3::X)
        .with_displace(Vec3::Z)
}

fn swollen() -> Pulse {
    Pulse::default().with_amplitude(0.1).with_phase(0.5)
}

/// Checks how far each vertex of a square, swollen to the full, has risen.
#[track_caller]
fn assert_mask(game: &mut Game, square: Entity, tolerance: f32, expected: impl Fn(Vec3) -> f32) {
    for (rest, now) in game.rest(square).into_iter().zip(game.surface(square).positions) {
        assert_near(now.z / 0.1, expected(rest), tolerance);
    }
}

#[test]
fn a_wave_follows_its_formula_in_metres_and_the_object_s_axes() {
    let mut game = Game::new();
    let pose = Transform::from_xyz(5.0, 0.0, 0.0)
        .with_rotation(Quat::from_rotation_y(1.0))
        .with_scale(Vec3::splat(2.0));
    let sheet = game.prop(Rectangle::default(), (sine(), pose));
    game.wait(0.5);
    let height = |x: f32| 0.1 * (x / 2.0 + 0.5) * (TAU * (x / 0.8 - 1.5 * 0.5)).sin();
    let surface = game.surface(sheet);
    assert!(surface.positions.len() > 500);
    for ((rest, position), normal) in
        game.rest(sheet).into_iter().zip(surface.positions).zip(surface.normals)
    {
        let x = 2.0 * rest.x;
        assert!(position.abs_diff_eq(pose * rest + pose.rotation * Vec3::Z * height(x), 1e-5));
        let slope = (height(x + 1e-3) - height(x - 1e-3)) / 2e-3;
        assert!(
            normal.angle_between(pose.rotation * Vec3::new(-slope, 0.0, 1.0)).to_degrees() < 2.0
        );
    }
}

#[test]
fn a_pulse_follows_its_formula_and_stacks_with_a_wave() {
    let mut game = Game::new();
    let pulse = Pulse::default().with_amplitude(0.05).with_period(2.0).with_sharpness(8.0);
    let sheet = game
        .prop(Rectangle::default(), (pulse, sine().with_mask(Mask::default()), Refinement::OFF));
    game.wait(0.8);
    assert_eq!(game.rest(sheet).len(), 4);
    assert_mask(&mut game, sheet, 1e-4, |p| {
        0.5 * (PI * 0.4).sin().powi(8) + (TAU * (p.x / 0.8 - 1.2)).sin()
    });
}

#[test]
fn each_kind_of_mask_gives_its_values() {
    let mut game = Game::new();
    let size = Extent3d { width: 2, height: 1, depth_or_array_layers: 1 };
    let picture = game.add(Image::new(
        size,
        TextureDimension::D2,
        vec![0, 0, 0, 0, 0, 128, 0, 0],
        TextureFormat::Rgba8UnormSrgb,
        default(),
    ));
    let ramp = || Mask::gradient(Vec3::X * -0.5, Vec3::X * 0.5);
    let cases: [(Mask, fn(Vec3) -> f32); 6] = [
        (Mask::texture(picture, Channel::Green), |p| {
            (2.0 * p.x + 0.5).clamp(0.0, 1.0) * 128.0 / 255.0
        }),
        (ramp().inverted(), |p| 0.5 - p.x),
        (ramp().or(ramp().inverted()), |p| 0.5 + p.x.abs()),
        (ramp().and(ramp()), |p| (0.5 + p.x).powi(2)),
        (Mask::sphere(Vec3::ZERO, 0.3).with_softness(0.0), |p| f32::from(p.length() < 0.3)),
        (Mask::cuboid(Vec3::X * 0.5, Vec3::new(0.61, 2.0, 1.0)).with_softness(0.0), |p| {
            f32::from(p.x > 0.195)
        }),
    ];
    for (mask, expected) in cases {
        let square = game.prop(Rectangle::default(), swollen().with_mask(mask));
        assert_mask(&mut game, square, 1e-4, expected);
    }
}

#[test]
fn d9_a_bare_mesh_with_a_mask_in_its_colours_works_and_is_not_tinted() {
    let mut game = Game::new();
    let bare = Mesh::new(PrimitiveTopology::TriangleStrip, default())
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y],
        )
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_COLOR,
            vec![Vec4::W, Vec4::ONE, Vec4::W, Vec4::ONE],
        );
    let square = game.prop(bare, swollen().with_mask(Mask::vertex_color(Channel::Red)));
    assert_mask(&mut game, square, 1e-4, |p| p.x);
    let drawn = game.world().resource::<Assets<Mesh>>().get(game.get::<Mesh3d>(square)).unwrap();
    assert!(
        !drawn.contains_attribute(Mesh::ATTRIBUTE_COLOR)
            && drawn.contains_attribute(Mesh::ATTRIBUTE_NORMAL)
    );
}

#[test]
fn d2_nothing_tears_and_hard_edges_stay_hard_and_smooth_ones_smooth() {
    let mut game = Game::new();
    let unshared = Sphere::new(0.5).mesh().ico(1).unwrap().with_duplicated_vertices();
    for (mesh, hard) in [(Mesh::from(Cuboid::default()), true), (unshared, false)] {
        let body = game.prop(mesh, (Jelly::default(), swollen(), Refinement::within(1500)));
        game.world_mut().trigger(Poke::new(body, Vec3::new(0.4, 0.5, 0.4)));
        game.wait(0.25);
        let (rest, now) = (game.rest(body), game.surface(body));
        let pairs = (0..rest.len())
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .filter(|&(a, b)| rest[a].abs_diff_eq(rest[b], 1e-6));
        let angles: Vec<f32> = pairs
            .inspect(|&(a, b)| assert!(now.positions[a].abs_diff_eq(now.positions[b], 1e-6)))
            .map(|(a, b)| now.normals[a].angle_between(now.normals[b]).to_degrees())
            .collect();
        assert!(
            angles.len() > 50
                && angles.iter().all(|&angle| if hard { angle > 30.0 } else { angle < 0.5 })
        );
    }
}

#[test]
fn d5_after_thirty_days_and_a_change_of_speed_nothing_jumps() {
    let mut game = Game::new();
    game.world_mut().resource_mut::<Time<Fixed>>().set_timestep_seconds(1e7);
    let sheets =
        [game.prop(Rectangle::default(), sine()), game.prop(Rectangle::default(), Flag::default())];
    game.frame(30.0 * 86_400.0);
    let mut last = sheets.map(|sheet| game.surface(sheet).positions);
    for frame in 0..20 {
        game.edit::<Wave>(sheets[0]).frequency = if frame < 10 { 1.5 } else { 2.0 };
        game.frame(0.001);
        let now = sheets.map(|sheet| game.surface(sheet).positions);
        let step = |sheet: usize| {
            last[sheet].iter().zip(&now[sheet]).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
        };
        let fastest = 0.1 * TAU * game.get::<Wave>(sheets[0]).frequency * 0.001;
        assert!((0.5 * fastest..1.01 * fastest).contains(&step(0)), "{}", step(0));
        assert!((1e-4..5e-3).contains(&step(1)), "{}", step(1));
        last = now;
    }
}

#[test]
fn d8_the_effect_follows_skin_and_morphs_and_a_joint_can_be_its_mask() {
    let mut game = Game::new();
    let root = game.world_mut().spawn(swollen().with_mask(Mask::joint("arm"))).id();
    let joints = ["body", "arm"].map(|name| {
        game.world_mut().spawn((Name::new(name), Transform::default(), ChildOf(root))).id()
    });
    // A rectangle's corners run anticlockwise from the upper right.
    let mesh = Mesh::from(Rectangle::default())
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4([1, 0, 0, 1].map(|joint| [joint, 0, 0, 0]).to_vec()),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 4])
        .with_morph_targets(vec![MorphAttributes::new(Vec3::Y, Vec3::ZERO, Vec3::ZERO); 4]);
    let skin = SkinnedMesh {
        inverse_bindposes: game.add(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY; 2])),
        joints: joints.to_vec(),
    };
    let square =
        game.prop(mesh, (skin, MeshMorphWeights::Value { weights: vec![0.5] }, ChildOf(root)));
    let turn = Quat::from_rotation_x(1.0);
    joints.into_iter().for_each(|joint| game.edit::<Transform>(joint).rotation = turn);
    game.frame(0.0);
    for (rest, now) in game.rest(square).into_iter().zip(game.surface(square).positions) {
        assert!(now.abs_diff_eq(turn * (rest + Vec3::new(0.0, 0.5, 0.1 * (rest.x + 0.5))), 1e-5));
    }
}

#[test]
fn d11_a_ripple_is_the_same_wherever_the_pivot_and_the_jelly_are() {
    let mut game = Game::new();
    for shape in [Mesh::from(Cuboid::default()), Mesh::from(Torus::new(0.25, 0.5))] {
        let offsets = [
            (Vec3::ZERO, Vec3::ZERO),
            (Vec3::new(2.0, 0.5, 0.0), Vec3::ZERO),
            (Vec3::ZERO, Vec3::X * 10_000.0),
        ]
        .map(|(pivot, place)| {
            let jelly = game.prop(
                shape.clone().translated_by(pivot),
                (Jelly::default(), Transform::from_translation(place), Refinement::OFF),
            );
            game.world_mut()
                .trigger(Poke::new(jelly, place + pivot + Vec3::new(0.375, 0.125, 0.25)));
            game.wait(0.6);
            game.rest(jelly)
                .into_iter()
                .zip(game.surface(jelly).positions)
                .map(|(rest, now)| now - place - rest)
                .collect::<Vec<_>>()
        });
        assert!(offsets[0].iter().any(|offset| offset.length() > 0.004));
        for (other, rounding) in offsets[1..].iter().zip([1e-5, 1e-3]) {
            assert!(offsets[0].iter().zip(other).all(|(a, b)| a.abs_diff_eq(*b, rounding)));
        }
    }
}

#[test]
fn a_poke_says_whether_it_is_the_first_and_scales_with_its_strength() {
    #[derive(Resource, Default)]
    struct Firsts(Vec<bool>);
    let mut game = Game::new();
    game.init_resource::<Firsts>()
        .add_observer(|poked: On<Poked>, mut firsts: ResMut<Firsts>| firsts.0.push(poked.first));
    let jelly = game.prop(Cuboid::default(), Jelly::slime());
    let dents = [1.0, 2.0].map(|strength| {
        game.world_mut().trigger(Poke::new(jelly, Vec3::Y * 0.5).with_strength(strength));
        game.wait(0.1);
        let dent = game
            .rest(jelly)
            .into_iter()
            .zip(game.surface(jelly).positions)
            .map(|(rest, now)| rest.y - now.y)
            .fold(0.0, f32::max);
        game.wait(2.2);
        assert_eq!(game.surface(jelly).positions, game.rest(jelly));
        dent
    });
    assert_near(dents[1] / dents[0], 2.0, 0.01);
    assert_eq!(game.world().resource::<Firsts>().0, [true, false]);
}

#[test]
fn a_rider_follows_the_surface_and_its_slope_and_carries_its_children() {
    let mut game = Game::new();
    let sheet = game.prop(Rectangle::default(), sine().with_mask(Mask::default()));
    let rider =
        game.world_mut().spawn((Rider, Transform::from_xyz(0.13, 0.2, 0.0), ChildOf(sheet))).id();
    let mast = game.world_mut().spawn((Transform::from_xyz(0.0, 0.0, 1.0), ChildOf(rider))).id();
    game.wait(0.5);
    let angle = TAU * (0.13 / 0.8 - 0.75);
    let (foot, normal) = (
        Vec3::new(0.13, 0.2, 0.1 * angle.sin()),
        Vec3::new(-0.1 * TAU / 0.8 * angle.cos(), 0.0, 1.0).normalize(),
    );
    assert!(game.get::<GlobalTransform>(rider).translation().abs_diff_eq(foot, 1e-4));
    assert!(game.get::<GlobalTransform>(mast).translation().abs_diff_eq(foot + normal, 1e-3));
    game.world_mut().entity_mut(rider).remove::<Rider>();
    game.frame(0.0);
    assert_eq!(game.get::<GlobalTransform>(rider).translation().z, 0.0);
}

#[test]
fn a_flag_that_is_carried_through_still_air_streams_behind() {
    let mut game = Game::new();
    game.insert_resource(Wind::new(Vec3::ZERO));
    let flag = game
        .prop(Mesh::from(Rectangle::new(1.0, 0.6)).translated_by(Vec3::X * 0.5), Flag::default());
    game.play(3.0, 60.0, |game, t| game.edit::<Transform>(flag).translation.z = 8.0 * t);
    assert!(game.surface(flag).positions.iter().any(|position| position.z < 24.0 - 0.7));
}
