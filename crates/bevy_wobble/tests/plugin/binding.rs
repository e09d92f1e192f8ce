use bevy::asset::RenderAssetUsages;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::mesh::MeshTag;
use bevy::prelude::*;
use bevy_wobble::*;

use crate::game::*;

fn count<A: Asset>(game: &Game) -> usize {
    game.world().resource::<Assets<A>>().len()
}

#[test]
fn d7_meshes_that_arrive_later_take_the_effect_and_a_part_picks_among_them() {
    let mut game = Game::new();
    let root = game
        .world_mut()
        .spawn(Pulse::default().with_phase(0.5).with_amplitude(0.1).on_part("Head"))
        .id();
    game.wait(0.1);
    assert_eq!(game.get::<EffectStatus>(root), &EffectStatus::Preparing);
    let look = (
        Mesh3d(game.add(Sphere::new(1.0))),
        MeshMaterial3d::<StandardMaterial>(game.add(Color::WHITE)),
    );
    let node = game
        .world_mut()
        .spawn((Name::new("Head"), Transform::from_scale(Vec3::splat(0.5)), ChildOf(root)))
        .id();
    let head = game.world_mut().spawn((look.clone(), ChildOf(node))).id();
    let hat = game.world_mut().spawn((look.clone(), Name::new("Hat"), ChildOf(root))).id();
    game.prepare();
    for (rest, now) in game.rest(head).into_iter().zip(game.surface(head).positions) {
        assert_near(now.length() - 0.5 * rest.length(), 0.1, 1e-3);
    }
    assert_eq!(game.get::<SourceMaterial>(head).0, look.1.0);
    assert_eq!(game.get::<Mesh3d>(hat), &look.0);
}

#[test]
fn d12_removing_an_effect_restores_the_entity_and_despawning_leaks_nothing() {
    let mut game = Game::new();
    let look = (
        Mesh3d(game.add(bottle())),
        MeshMaterial3d::<StandardMaterial>(game.add(Color::WHITE)),
        MeshTag(77),
    );
    let before = (count::<Mesh>(&game), count::<Image>(&game));
    let [shelled, filled, doomed] = [(); 3].map(|()| game.world_mut().spawn(look.clone()).id());
    game.world_mut().entity_mut(shelled).insert(Pulse::default().with_shell(Shell::default()));
    game.world_mut().entity_mut(filled).insert(Liquid::wine());
    game.world_mut().entity_mut(doomed).insert(Jelly::default());
    game.prepare();
    assert!(
        game.get::<Mesh3d>(shelled) != &look.0
            && game.world().get::<MeshMaterial3d<StandardMaterial>>(filled).is_none()
    );

    game.world_mut().entity_mut(shelled).remove::<Pulse>();
    game.world_mut().entity_mut(filled).remove::<Liquid>();
    game.world_mut().despawn(doomed);
    game.wait(0.2);
    for entity in [shelled, filled] {
        assert_eq!(
            (game.get(entity), game.get(entity), game.get(entity)),
            (&look.0, &look.1, &look.2)
        );
        let entity = game.world().entity(entity);
        assert!(
            !entity.contains::<Children>()
                && !entity.contains::<EffectStatus>()
                && !entity.contains::<ComputedLiquid>()
        );
    }
    assert_eq!((count::<Mesh>(&game), count::<Image>(&game)), before);
}

#[test]
fn d12_a_swapped_or_edited_mesh_and_a_new_material_are_followed() {
    let mut game = Game::new();
    let tank = game.prop(Cuboid::from_length(0.1), Liquid::water().with_wall(0.0));
    let ball = game.prop(Sphere::new(1.0), Pulse::default().with_amplitude(0.0));
    let (larger, red) = (
        game.add::<Mesh>(Cuboid::from_length(0.2)),
        game.add::<StandardMaterial>(Color::srgb(1.0, 0.0, 0.0)),
    );
    for entity in [tank, ball] {
        game.world_mut()
            .entity_mut(entity)
            .insert((Mesh3d(larger.clone()), MeshMaterial3d(red.clone())));
    }
    game.prepare();
    assert_near(game.liquid(tank).capacity(), 0.008, 1e-6);
    assert_eq!(game.get::<SourceMaterial>(ball).0, red);
    game.world_mut()
        .resource_mut::<Assets<Mesh>>()
        .get_mut(&larger)
        .unwrap()
        .scale_by(Vec3::splat(2.0));
    game.prepare();
    assert_near(game.liquid(tank).capacity(), 0.064, 1e-5);
    assert_near(
        game.surface(ball).positions.iter().map(|position| position.x).fold(0.0, f32::max),
        0.2,
        1e-6,
    );
}

#[test]
fn copies_share_one_shape_and_reuse_the_table() {
    let mut game = Game::new();
    let look = (Mesh3d(game.add(Cuboid::default())), Jelly::default());
    let mut highest_tags = Vec::new();
    for _ in 0..3 {
        let copies: Vec<Entity> = game.world_mut().spawn_batch(vec![look.clone(); 200]).collect();
        game.prepare();
        assert!(
            copies.iter().all(|&copy| game.get::<Mesh3d>(copy) == game.get::<Mesh3d>(copies[0]))
        );
        highest_tags.push(copies.iter().map(|&copy| game.get::<MeshTag>(copy).0).max());
        copies.into_iter().for_each(|copy| _ = game.world_mut().despawn(copy));
    }
    assert_eq!(highest_tags, [highest_tags[0]; 3]);
}

#[test]
fn a_prop_that_cannot_have_its_effect_says_why_and_is_left_as_it_was() {
    let mut game = Game::new();
    let mut on_gpu = Mesh::from(Cuboid::default());
    on_gpu.asset_usage = RenderAssetUsages::RENDER_WORLD;
    on_gpu.take_gpu_data().unwrap();
    let picture = game.add(Image::default());
    let cases = [
        (game.prop(Rectangle::default(), Liquid::water()), "flat"),
        (game.prop(on_gpu, Wave::default()), "RenderAssetUsages::all()"),
        (game.prop(Cuboid::default(), Flag::default().on_part("Sail")), "no part named \"Sail\""),
        (
            game.prop(cup(), Wave::default().with_mask(Mask::texture(picture, Channel::Red))),
            "no UVs",
        ),
        (game.prop(cup(), Pulse::default().with_mask(Mask::joint("chest"))), "joint \"chest\""),
        (game.prop(turned(&[]), Jelly::default()), "no triangles"),
    ];
    for (entity, cause) in cases {
        assert!(game.problem(entity).contains(cause), "{}", game.problem(entity));
        assert!(game.world().get::<MeshMaterial3d<StandardMaterial>>(entity).is_some());
    }
}

#[test]
fn a_marked_child_and_one_with_its_own_effect_are_left_alone() {
    let mut game = Game::new();
    let jelly = game.prop(Cuboid::default(), Jelly::default());
    let mesh = Mesh3d(game.add(Sphere::default()));
    let child = game.world_mut().spawn((mesh.clone(), ChildOf(jelly))).id();
    game.prepare();
    assert_eq!(game.get::<MeshTag>(child), game.get::<MeshTag>(jelly));
    game.world_mut().entity_mut(child).insert(Unaffected);
    game.prepare();
    assert_eq!(game.get::<Mesh3d>(child), &mesh);
    game.world_mut().entity_mut(child).remove::<Unaffected>().insert(Wave::default());
    game.prepare();
    assert_ne!(game.get::<MeshTag>(child), game.get::<MeshTag>(jelly));
}

#[test]
fn wobble_s_systems_have_a_definite_order() {
    let mut game = Game::new();
    game.frame(0.0);
    let schedule = game.world().resource::<Schedules>().get(PostUpdate.intern()).unwrap();
    let names: std::collections::HashMap<_, _> =
        schedule.systems().unwrap().map(|(key, system)| (key, system.name().to_string())).collect();
    let ours = |key| names[key].starts_with("bevy_wobble");
    let unordered: Vec<_> = (schedule.graph().conflicting_systems().iter())
        .filter(|(a, b, _)| ours(a) && ours(b))
        .map(|(a, b, _)| (&names[a], &names[b]))
        .collect();
    assert!(names.keys().any(ours) && unordered.is_empty(), "{unordered:#?}");
}
