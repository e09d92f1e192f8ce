use std::f32::consts::PI;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::reflect::serde::{TypedReflectDeserializer, TypedReflectSerializer};
use bevy::world_serialization::DynamicWorldBuilder;
use bevy_wobble::*;
use serde::de::DeserializeSeed;

use crate::game::*;

fn serve<T: 'static>(
    game: &mut Game,
    act: impl Fn(&mut Liquids) -> T + Send + Sync + 'static,
) -> T {
    game.world_mut().run_system_once(move |mut liquids: Liquids| act(&mut liquids)).unwrap()
}

fn heard<M: Message>(game: &mut Game) -> Vec<M> {
    game.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

#[test]
fn g4_a_mixture_is_kept_by_a_clone_a_dynamic_world_reflection_and_an_edit() {
    let mut game = Game::new();
    let mug =
        game.prop(cup(), Liquid::water().with_color(Color::srgb(1.0, 1.0, 0.0)).with_fill(0.3));
    let jug = game.prop(
        cup(),
        (Liquid::milk().with_color(Color::srgb(0.0, 0.0, 1.0)), Transform::from_xyz(1.0, 0.0, 0.0)),
    );
    serve(&mut game, move |liquids| liquids.transfer(jug, mug, 0.12)).unwrap();
    game.wait(0.1);
    let (contents, color) =
        (game.liquid(mug).contents(), game.liquid(mug).color().to_linear().to_vec3());
    assert!(color.y > 2.0 * color.x.max(color.z) && contents.litres_of("milk") > 0.119);

    let (own, registry) =
        (game.get::<Liquid>(mug).clone(), game.world().resource::<AppTypeRegistry>().clone());
    let types = registry.read();
    let text = serde_json::to_string(&TypedReflectSerializer::new(&own, &types)).unwrap();
    let read = TypedReflectDeserializer::of::<Liquid>(&types)
        .deserialize(&mut serde_json::Deserializer::from_str(&text));
    let reflected = Liquid::from_reflect(read.unwrap().as_ref()).unwrap();
    let saved = DynamicWorldBuilder::from_world(game.world(), &types)
        .deny_all()
        .allow_component::<Liquid>()
        .extract_entity(mug)
        .build();
    drop(types);
    let [cloned, reflected, loaded] =
        [own, reflected, Liquid::beer()].map(|liquid| game.prop(cup(), liquid));
    saved.write_to_world(game.world_mut(), &mut [(mug, loaded)].into_iter().collect()).unwrap();
    game.edit::<Liquid>(mug).fizz = Some(0.7);
    game.edit::<Liquid>(mug).quality = Quality::Cheap;
    game.prepare();
    game.wait(0.1);
    for vessel in [mug, cloned, reflected, loaded] {
        contents.iter().for_each(|(name, litres)| {
            assert_near(game.liquid(vessel).contents().litres_of(name), litres, 1e-6)
        });
        assert!(game.liquid(vessel).color().to_linear().to_vec3().abs_diff_eq(color, 1e-4));
    }
}

#[test]
fn a_source_fills_a_mug_that_it_is_aimed_at_and_the_game_hears_of_it() {
    let mut game = Game::new();
    let table = game
        .world_mut()
        .spawn((Obstacle::default().with_size(Vec3::ONE), Transform::from_xyz(0.0, -0.5, 0.0)))
        .id();
    let mug = game.prop(cup(), Liquid::water().with_fill(0.8));
    let pipe = (LiquidSource::new("wine", 0.1), Aim::default(), Transform::from_xyz(0.0, 0.4, 0.0));
    let pipe = game.world_mut().spawn(pipe).id();
    let (mut litres, mut spills, mut counts) = (0.0, 0, [0; 2]);
    game.play(3.0, 60.0, |game, _| {
        litres += heard::<Poured>(game)
            .iter()
            .filter(|it| (it.source, it.into) == (pipe, mug))
            .map(|it| it.contents.litres_of("wine"))
            .sum::<f32>();
        spills += heard::<Spilled>(game).iter().filter(|it| it.on == Some(table)).count();
        counts =
            [counts[0] + heard::<Filled>(game).len(), counts[1] + heard::<Overflowed>(game).len()];
    });
    let landing = game.get::<Aim>(pipe).landing().unwrap();
    assert!(
        landing.into == Some(mug) && spills > 0 && counts == [1, 1],
        "{landing:?} {spills} {counts:?}"
    );
    assert_near(litres, 0.1 * (3.0 - landing.seconds), 0.003);
    assert_near(game.world().resource::<Pouring>().added() as f32, 3e-4, 1e-8);
}

#[test]
fn l30_a_cork_that_is_moved_or_hidden_opens_its_flask_and_one_that_is_told_to_open_is_not_drawn() {
    let mut game = Game::new();
    let upturned = Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(PI));
    let flask = game.prop(
        turned(&[
            [0.0, 0.0],
            [0.05, 0.0],
            [0.05, 0.1],
            [0.01, 0.12],
            [0.01, 0.16],
            [0.008, 0.16],
            [0.008, 0.119],
            [0.048, 0.099],
            [0.048, 0.003],
            [0.0, 0.003],
        ]),
        upturned,
    );
    let cork = game
        .prop(Cylinder::new(0.009, 0.02), (ChildOf(flask), Transform::from_xyz(0.0, 0.16, 0.0)));
    game.world_mut().entity_mut(flask).insert(Liquid::wine().with_fill(0.9));
    game.prepare();
    let mut pours = |edit: &dyn Fn(&mut Game)| {
        edit(&mut game);
        game.wait(0.1);
        let before = game.liquid(flask).fill();
        game.wait(0.3);
        (
            game.liquid(flask).fill() < before,
            game.world().entity(cork).contains::<MeshMaterial3d<StandardMaterial>>(),
        )
    };
    assert_eq!(pours(&|_| {}), (false, true));
    assert_eq!(pours(&|game| game.edit::<Transform>(cork).translation.x = 0.1), (true, true));
    assert_eq!(pours(&|game| game.edit::<Transform>(cork).translation.x = 0.0), (false, true));
    assert_eq!(
        pours(&|game| _ = game.world_mut().entity_mut(cork).insert(Visibility::Hidden)),
        (true, true)
    );
    assert_eq!(
        pours(&|game| *game.edit::<Visibility>(cork) = Visibility::Inherited),
        (false, true)
    );
    assert_eq!(pours(&|game| game.edit::<Liquid>(flask).open = Some(true)), (true, false));
    assert_eq!(pours(&|game| game.edit::<Liquid>(flask).open = None), (false, true));
}

#[test]
fn a_shot_makes_a_hole_and_mistakes_and_despawns_lose_nothing() {
    let mut game = Game::new();
    let keg = game.prop(
        Cuboid::default(),
        (
            Liquid::beer().with_wall(0.0),
            Transform::from_xyz(3.0, 0.0, 0.0).with_scale(Vec3::splat(0.2)),
        ),
    );
    let hole = game.liquid(keg).outlet_at(Vec3::new(3.0, -0.05, 0.1), 0.02);
    game.edit::<Liquid>(keg).outlets.push(hole);
    game.wait(1.0);
    assert!(
        heard::<Spilled>(&mut game)
            .iter()
            .all(|it| it.position.z > 0.3 && (it.position.x - 3.0).abs() < 0.02)
    );
    assert_near(
        game.liquid(keg).outflow(),
        620.0 * PI * 1e-4 * (2.0 * 9.81 * (game.liquid(keg).surface_point().y + 0.05)).sqrt(),
        0.005,
    );
    let error = serve(&mut game, move |liquids| liquids.add(keg, "gin", 1.0)).unwrap_err();
    assert!(error.to_string().contains("\"gin\", which is not described"));
    game.world_mut().despawn(keg);
    assert!(serve(&mut game, move |liquids| liquids.take(keg, 1.0)).is_err());
    game.wait(0.1);
    let pouring = game.world().resource::<Pouring>();
    assert_near((pouring.in_flight() + pouring.spilled() + pouring.taken()) as f32, 0.004, 1e-7);
}

#[test]
fn a_float_with_a_density_sinks_and_raises_the_level() {
    let mut game = Game::new();
    let mug = game.prop(cup(), Liquid::water());
    let level = game.liquid(mug).surface_point().y;
    let die = (
        Floating::default().with_density(3000.0),
        ChildOf(mug),
        Transform::from_xyz(0.0, 0.12, 0.0),
    );
    let die = game.prop(Cuboid::from_length(0.03), die);
    game.wait(5.0);
    assert_near(game.get::<GlobalTransform>(die).translation().y, 0.025, 1.5e-3);
    assert_near(game.liquid(mug).surface_point().y - level, 27e-6 / (PI * 0.04 * 0.04), 2e-4);
}
