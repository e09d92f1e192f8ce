//! Props among the rest of a game: its animation, layers and other components.

use bevy::camera::visibility::{RenderLayers, VisibilityRange};
use bevy::light::NotShadowCaster;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy_wobble::*;

use crate::game::*;

/// The meshes that Wobble has added.
fn helpers(game: &mut Game) -> Vec<Entity> {
    let world = game.world_mut();
    world.query_filtered::<Entity, (With<Mesh3d>, With<Pickable>)>().iter(world).collect()
}

#[test]
fn g1_liquid_goes_with_a_moving_part_or_joint_and_sloshes_as_a_moved_prop_does() {
    let slide = |time: f32| Vec3::X * 0.1 * (time * 4.0).min(1.0);
    for stretch in [Vec3::ONE, Vec3::new(1.0, 2.0, 1.0)] {
        for is_skinned in [false, true] {
            let mut game = Game::new();
            let rest = Transform::from_xyz(0.0, 1.0, 0.0)
                .with_rotation(Quat::from_rotation_z(0.2))
                .with_scale(stretch);
            let mut mesh = cup();
            let joint = game.world_mut().spawn(rest).id();
            let part = game.world_mut().spawn(rest).id();
            if is_skinned {
                let count = mesh.count_vertices();
                mesh.insert_attribute(
                    Mesh::ATTRIBUTE_JOINT_INDEX,
                    VertexAttributeValues::Uint16x4(vec![[0; 4]; count]),
                );
                mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; count]);
                let inverse_bindposes =
                    game.add(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY]));
                game.world_mut()
                    .entity_mut(part)
                    .insert(SkinnedMesh { inverse_bindposes, joints: vec![joint] });
            }
            let look = (
                Mesh3d(game.add(mesh)),
                MeshMaterial3d::<StandardMaterial>(game.add(Color::WHITE)),
            );
            game.world_mut().entity_mut(part).insert(look.clone());
            let liquid = Liquid::default().with_fill(0.3);
            let prop = game.world_mut().spawn(liquid.clone()).add_children(&[joint, part]).id();
            let twin = game.world_mut().spawn(liquid).with_child((look, rest)).id();
            game.prepare();
            game.play(0.3, 60.0, |game, time| {
                game.edit::<Transform>(if is_skinned { joint } else { part }).translation =
                    rest.translation + slide(time);
                game.edit::<Transform>(twin).translation = slide(time);
            });
            assert!(game.tilt(prop) > 2.0);
            assert_near(game.tilt(prop), game.tilt(twin), 0.05);
            assert!(
                game.liquid(prop)
                    .surface_point()
                    .abs_diff_eq(game.liquid(twin).surface_point(), 1e-4)
            );
            let drawn: Vec<_> = helpers(&mut game)
                .into_iter()
                .map(|it| game.get::<GlobalTransform>(it).affine())
                .collect();
            assert!(
                drawn.len() == 2
                    && drawn.iter().all(|pose| pose
                        .abs_diff_eq(bevy::math::Affine3A::from_translation(slide(0.3)), 1e-5)),
                "{drawn:?}"
            );
        }
    }
}

#[test]
fn g2_liquid_and_its_stream_follow_the_vessel_s_layers_range_and_shadow() {
    let mut game = Game::new();
    let tipped = Transform::from_rotation(Quat::from_rotation_z(1.3));
    let cup = game.prop(cup(), (Liquid::honey(), tipped, RenderLayers::layer(2)));
    game.wait(0.1);
    let added = helpers(&mut game);
    assert!(
        added.len() == 2
            && added.iter().all(|&it| *game.get::<RenderLayers>(it) == RenderLayers::layer(2))
    );
    let range = VisibilityRange::abrupt(0.0, 9.0);
    game.world_mut()
        .entity_mut(cup)
        .insert((NotShadowCaster, range.clone()))
        .remove::<RenderLayers>();
    game.frame(0.0);
    for helper in added.into_iter().map(|it| game.world().entity(it)) {
        assert!(helper.contains::<NotShadowCaster>() && !helper.contains::<RenderLayers>());
        assert!(helper.get() == Some(&range));
    }
}

#[test]
fn g9_a_sparse_disabling_component_stops_nothing() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Pooled;
    let mut app = App::new();
    app.world_mut().register_disabling_component::<Pooled>();
    let mut game = Game::in_app(app);
    let bottle = game.prop(bottle(), Liquid::default());
    game.edit::<Liquid>(bottle).fill = 0.25;
    game.frame(0.01);
    assert_eq!(game.liquid(bottle).fill(), 0.25);
}

#[test]
fn g9_a_float_in_a_vessel_that_rides_stays_on_its_top() {
    let mut game = Game::new();
    let wave = Wave::default().with_amplitude(0.05).with_frequency(0.3);
    let sea = game.prop(Plane3d::default(), wave);
    let cup = game
        .prop(cup(), (Liquid::default(), Rider, ChildOf(sea), Transform::from_xyz(0.3, 0.0, 0.3)));
    let duck = game.world_mut().spawn((Floating::default(), ChildOf(cup))).id();
    game.wait(1.0);
    let (liquid, duck) = (game.liquid(cup), game.get::<GlobalTransform>(duck).translation());
    assert!(game.get::<GlobalTransform>(cup).translation().y.abs() > 0.002);
    assert_near((duck - liquid.surface_point()).dot(liquid.surface_normal()), 0.0, 0.002);
}

#[test]
fn g10_layers_come_back_when_an_emptied_vessel_is_filled() {
    let mut game = Game::new();
    let mut liquid = Liquid::default();
    let layer = |share: f32, color: Color| {
        let mut layer = Layer::default();
        (layer.share, layer.color) = (share, Some(color));
        layer
    };
    liquid.layers = vec![layer(9.0, Color::BLACK), layer(1.0, Color::WHITE)];
    let cup = game.prop(cup(), liquid);
    for fill in [0.0, 0.9] {
        game.edit::<Liquid>(cup).fill = fill;
        game.frame(0.01);
    }
    // A tenth is white, so once a quarter has been poured off, black is on top.
    game.edit::<Transform>(cup).rotation = Quat::from_rotation_z(1.0);
    while game.liquid(cup).fill() > 0.67 {
        game.frame(0.005);
    }
    assert!(game.liquid(cup).fill() > 0.5 && game.liquid(cup).color().to_linear().red < 0.01);
}
