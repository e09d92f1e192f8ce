//! The world: its ids, its threads, and what it tells its host.

use std::f32::consts::PI;

use proptest::prelude::*;
use wobble_runtime::deform::{Body, Deformer, Frame, SurfacePoint, Vertex, Viewer};
use wobble_runtime::deformers::{Flag, Jelly, Pulse, Wave};
use wobble_runtime::glam::{Affine3A, Mat4, Vec3, Vec4};
use wobble_runtime::liquid::Drift;
use wobble_runtime::liquid::{Buoy, Outlet};
use wobble_runtime::{
    Bounds, Channel, Effect, Error, Event, Liquid, Mask, Part, Picture, Placement, PropId, Shape,
    Wind, World,
};
use wobble_runtime::{Ingredient, Ingredients, LiquidSource, ObstacleShape};

use crate::rig::*;

/// Inside, 4 cm in radius, from 1 cm to 10 cm up.
fn cup() -> Part {
    part(&turned(
        &[[0.0, 0.0], [0.045, 0.0], [0.045, 0.1], [0.04, 0.1], [0.04, 0.01], [0.0, 0.01]],
        24,
    ))
}

fn shape_of(model: Part, effect: &impl Effect) -> Shape {
    let mut world = World::new();
    let prop = world.add(0);
    world.set(prop, effect).unwrap();
    world.recipe(prop, 1.0).unwrap().prepare(&[model]).unwrap().shape
}

fn add(world: &mut World, tag: u64, shape: &Shape, effect: &impl Effect) -> PropId {
    let prop = world.add(tag);
    world.set(prop, effect).unwrap();
    world.set_shape(prop, shape).unwrap();
    prop
}

fn changed_texels(world: &World) -> Vec<Vec4> {
    let mut all = Vec::new();
    world.table().take_changed_rows(|_, texels| all.extend(texels));
    all
}

#[test]
fn a_stale_id_is_an_error_or_is_ignored_and_never_names_a_newer_prop() {
    let (mut world, shape) = (World::new(), shape_of(cup(), &Liquid::water()));
    let old = add(&mut world, 1, &shape, &Liquid::water());
    world.remove(old);
    let new = add(&mut world, 2, &shape, &Liquid::water().with_fill(0.3));
    world.remove(old);
    world.place(old, Affine3A::from_scale(Vec3::splat(2.0)));
    world.teleport(old);
    world.set_seen(old, false);
    world.clear_shape(old);
    assert_eq!(world.set(old, &Liquid::wine().with_fill(0.9)), Err(Error::NoSuchProp));
    assert_eq!(world.set_shape(old, &shape), Err(Error::NoSuchProp));
    assert_eq!(world.poke(old, Vec3::ZERO, None, 1.0), Err(Error::NoSuchProp));
    assert_eq!(world.poke(new, Vec3::ZERO, None, 1.0), Err(Error::NoEffect));
    world.step(0.1);
    assert!(
        world.recipe(old, 1.0).is_err()
            && world.liquid(old).is_none()
            && world.deformation(old, None).is_none()
    );
    assert_within(world.liquid(new).unwrap().volume(), 0.3 * PI * 0.04 * 0.04 * 0.09, 0.02);
}

#[test]
fn pouring_keeps_the_volume_reports_spills_and_tells_the_host_of_new_fills() {
    let (mut world, shape) = (World::new(), shape_of(cup(), &Liquid::water()));
    world.set_floor(Some(0.0));
    let settings = Liquid::wine().with_fill(0.8);
    let (upper, lower) =
        (add(&mut world, 1, &shape, &settings), add(&mut world, 2, &shape, &settings));
    world.place(upper, Affine3A::from_translation(Vec3::Y * 0.3) * Affine3A::from_rotation_z(PI));
    let (total, mut reported) = (1.6 * world.liquid(lower).unwrap().capacity(), 0.0);
    for _ in 0..300 {
        // A host that gives its first settings again does not refill the cup.
        world.set(upper, &settings).unwrap();
        world.step(1.0 / 60.0);
        let held: f32 = [upper, lower].map(|cup| world.liquid(cup).unwrap().volume()).iter().sum();
        assert_within(held + (world.in_flight() + world.spilled()) as f32, total, 1e-5);
        for event in world.take_events() {
            let Event::Spilled { volume, position, .. } = event else { continue };
            assert!(position.y.abs() < 1e-4);
            reported += volume;
        }
    }
    assert_eq!(world.liquid(upper).unwrap().fill(), 0.0);
    assert_within(reported, world.spilled() as f32, 1e-4);

    world.set(lower, &settings.with_litres(0.1)).unwrap();
    world.step(0.0);
    let mut fills = Vec::new();
    world.take_updates(|tag, update| {
        let mut own = Liquid::default();
        update.apply(&mut own);
        fills.push((tag, own.fill));
    });
    assert_eq!((fills.len(), fills[0].0), (1, 2));
    assert_within(fills[0].1 * world.liquid(lower).unwrap().capacity(), 1e-4, 1e-6);
}

#[test]
fn a_crowd_steps_alike_on_any_threads() {
    let (vessel, cloth) =
        (shape_of(cup(), &Liquid::beer()), shape_of(part(&cube()), &Flag::default()));
    let hosts: [wobble_runtime::Threads; 3] = [
        |work| work(),
        |_| {},
        |work| std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work))),
    ];
    let tables = hosts.map(|threads| {
        let mut world = World::new();
        world.set_threads(threads);
        let props: Vec<PropId> = (0..1200)
            .map(|tag| match tag % 2 {
                0 => add(&mut world, tag, &vessel, &Liquid::beer().with_fill(0.98)),
                _ => add(&mut world, tag, &cloth, &Flag::default()),
            })
            .collect();
        for frame in 0..20 {
            for (index, &prop) in props.iter().enumerate() {
                let sway = 0.01 * (0.3 * frame as f32 + index as f32).sin();
                world.place(prop, Affine3A::from_translation(Vec3::new(sway, 0.0, index as f32)));
            }
            world.step(1.0 / 60.0);
        }
        assert!(world.in_flight() > 0.0);
        (changed_texels(&world), world.in_flight())
    });
    assert!(tables[0] == tables[1] && tables[0] == tables[2]);
}

#[test]
fn what_has_settled_or_is_unseen_writes_no_record_until_it_is_disturbed_or_seen() {
    let mut rig = Rig::new(&cube(), &Jelly::default(), Vec3::ZERO);
    let writes = |rig: &mut Rig| {
        changed_texels(&rig.world);
        !changed_texels(&rig.play(0.0).world).is_empty()
    };
    assert!(!writes(rig.play(0.2)));
    rig.world.poke(rig.prop, Vec3::Y * 0.5, None, 1.0).unwrap();
    assert!(writes(&mut rig));
    rig.world.set_seen(rig.prop, false);
    assert!(!writes(&mut rig));
    rig.world.set_seen(rig.prop, true);
    assert!(!changed_texels(&rig.world).is_empty());
}

#[test]
fn a_crowd_that_is_out_of_sight_or_tiny_takes_turns_unless_it_can_spill_and_is_up_to_date_when_seen()
 {
    // With anything in it, it would be among the few that have waves.
    let (wave, corked) = (Wave::default(), Liquid::water().with_fill(0.0).with_open(false));
    let shapes = [
        shape_of(part(&cube()), &wave),
        shape_of(cup(), &corked),
        shape_of(cup(), &Liquid::water()),
    ];
    let play = |is_seen: bool, screen: Option<f32>| {
        let mut world = World::new();
        world.set_viewers(screen.map(|height| Viewer::new(Vec3::Z, &Mat4::IDENTITY, height)));
        let waves = Vec::from_iter((0..1200).map(|tag| add(&mut world, tag, &shapes[0], &wave)));
        let vessels = [(&shapes[1], &corked), (&shapes[2], &Liquid::water())]
            .map(|(shape, settings)| add(&mut world, 0, shape, settings));
        waves.iter().chain(&vessels).for_each(|&prop| world.set_seen(prop, is_seen));
        let (mut steps, mut copy) = ([0; 2], world.liquid(vessels[0]).unwrap());
        for frame in 0..100 {
            for (vessel, steps) in vessels.into_iter().zip(&mut steps) {
                *steps += u32::from(frame >= 36 && world.refresh_liquid(vessel, &mut copy));
                world.place(vessel, Affine3A::from_translation(Vec3::X * 0.01 * frame as f32));
            }
            world.step(0.01 + 0.002 * f64::from(frame % 3));
        }
        waves.iter().for_each(|&prop| world.set_seen(prop, true));
        (steps, changed_texels(&world)[..2048].to_vec())
    };
    let [watched, dozed, on_server] =
        [play(true, Some(1e4)), play(false, Some(1e4)), play(false, None)];
    assert_eq!(play(true, Some(1.0)).0, [8, 64], "specks take turns too");
    assert_eq!([watched.0, dozed.0, on_server.0], [[64, 64], [4, 64], [64, 64]]);
    assert!(watched.1.iter().zip(&dozed.1).all(|(own, other)| own.abs_diff_eq(*other, 1e-4)));
}

#[test]
fn only_an_edit_that_needs_another_shape_makes_a_prop_stale() {
    let mut world = World::new();
    let prop = world.add(7);
    let mut is_stale_after = |pulse: Pulse| {
        let mut tags = Vec::new();
        world.set(prop, &pulse).unwrap();
        world.take_stale(|tag| tags.push(tag));
        tags == [7]
    };
    assert!(is_stale_after(Pulse::default()));
    assert!(!is_stale_after(Pulse::heartbeat().with_amplitude(0.3)));
    assert!(is_stale_after(Pulse::heartbeat().with_mask(Mask::default())));
}

#[test]
fn a_picture_in_memory_is_a_mask() {
    let ramp = Picture::new(2, 1, |x, _| Vec4::Y * x as f32);
    let mut model = part(&sheet([0.0; 2], [1.0; 2], 0.0));
    model.uvs = model.positions.iter().map(|position| position.truncate()).collect();
    let pulse = Pulse::default()
        .with_amplitude(1.0)
        .with_phase(0.5)
        .with_mask(Mask::picture(ramp, Channel::Green));
    let rig = &mut Rig::of_part(model, Vec3::ZERO, |world, prop| world.set(prop, &pulse).unwrap());
    for point in rig.play(0.0).now().positions {
        assert!((point.z - (2.0 * point.x - 0.5).clamp(0.0, 1.0)).abs() < 1e-5);
    }
}

#[test]
fn a_deformer_cannot_take_a_name_that_is_in_use() {
    #[derive(Clone, Debug, PartialEq)]
    struct Impostor;
    impl Deformer for Impostor {
        const NAME: &str = Wave::NAME;
        const WGSL: &str = "";
        type Shape = ();
        type State = ();
        type Record = f32;
        fn step(&self, _: &mut (), _: &Body<()>, _: &Frame) {}
        fn reach(&self, _: &(), _: &Body<()>) -> f32 {
            0.0
        }
        fn record(&self, _: &(), _: &Body<()>) -> f32 {
            0.0
        }
        fn apply(_: &f32, point: SurfacePoint, _: &Vertex) -> SurfacePoint {
            point
        }
    }
    let mut world = World::new();
    let prop = world.add(0);
    assert_eq!(world.set(prop, &Impostor), Err(Error::BadName("wave")));
}

fn awkward() -> impl Strategy<Value = f32> {
    let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, f32::MAX, f32::MIN, 1e-40, 1e12];
    prop_oneof![-2.0..2f32, prop::sample::select(odd.to_vec())]
}

#[test]
fn no_numbers_make_a_world_panic_or_reach_its_table() {
    let vessel = shape_of(cup(), &Liquid::water());
    let mut all = World::new();
    let stacked = all.add(0);
    wobble_runtime::each_deformer!(D => all.set(stacked, &D::default()).unwrap());
    let soft = all.recipe(stacked, 1.0).unwrap().prepare(&[cup()]).unwrap().shape;
    let calls = prop::collection::vec((0..19, 0..3usize, [awkward(), awkward(), awkward()]), 60);
    proptest!(seeded(200), |(calls in calls)| {
        let mut world = World::new();
        let props = [0, 1].map(|tag| add(&mut world, tag, &vessel, &Liquid::water().with_fill(0.9)));
        let props = [props[0], props[1], add(&mut world, 2, &soft, &Jelly::default())];
        wobble_runtime::each_deformer!(D => world.set(props[2], &D::default()).unwrap());
        let (obstacle, mut drift) = (world.add_obstacle(u64::MAX), Drift::default());
        for (call, prop, [a, b, c]) in calls {
            let (prop, vector, mut placement) = (props[prop], Vec3::new(a, b, c), Placement::default());
            match call {
                0 => world.place(prop, Affine3A::from_translation(vector) * Affine3A::from_rotation_z(2.0)),
                1 => world.place(prop, Affine3A::from_scale(vector)),
                2 => {
                    placement.velocity = Some(vector);
                    world.place(prop, placement);
                }
                3 => world.set_gravity(vector),
                4 => world.set_wind(&Wind::new(vector).with_gusts(a)),
                5 => _ = world.poke(prop, vector, Some(vector), a),
                6 => world.set(props[0], &Liquid::beer().with_fill(a).with_litres(b).with_damping(c)).unwrap(),
                7 => world.place_obstacle(obstacle, &Affine3A::from_translation(vector), Bounds { min: -vector, max: vector }),
                8 => _ = world.float(prop, &mut drift, &Affine3A::from_translation(vector), a, Some(&Buoy::new(ObstacleShape::new(&cup()), b))),
                10 => _ = (world.add_liquid(prop, "wine", a), world.transfer(props[0], prop, b), world.take_liquid(prop, None, c)),
                11 => _ = (world.burst(prop), world.wipe(vector, a)),
                12 => world.set(props[1], &Liquid::water().with_contents([("oil", a), ("milk", b)]).with_sip(c)).unwrap(),
                13 => world.set(props[0], &Liquid::wine().with_outlet(Outlet::new(vector, a).with_direction(vector))).unwrap(),
                14 => world.set(prop, &LiquidSource::new("oil", a).with_position(vector).with_speed(b).with_direction(vector)).unwrap(),
                15 => world.set_ingredients(&Ingredients::default().with("oil", Ingredient::default().with_density(a).with_thickness(b).with_mixes(false))),
                16 => world.set_aiming(prop, true),
                9 => world.step(a.into()),
                _ => world.step(0.02),
            }
            world.poured().for_each(|poured| drop(poured.mesh()));
            world.draw_tops(|_| true, drop);
            _ = world.liquid(prop).map(|liquid| (liquid.center_of_mass(), liquid.depth_at(vector)));
        }
        prop_assert!(changed_texels(&world).iter().all(|texel| texel.is_finite()));
        prop_assert!((world.in_flight() + world.spilled()).is_finite());
        prop_assert!(props[..2].iter().all(|&prop| world.liquid(prop).unwrap().fill().is_finite()));
    });
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_mesh_makes_preparing_panic(
        points in prop::collection::vec((awkward(), -1.0..1f32, -1.0..1f32), 0..12),
        triangles in prop::collection::vec([0..14u32, 0..12u32, 0..12u32], 0..16),
        extras in 0..12usize,
    ) {
        let mut model = Part::new(points.into_iter().map(Vec3::from).collect(), triangles);
        (model.normals, model.uvs) = (vec![Vec3::Y; extras], vec![Default::default(); extras]);
        let mut world = World::new();
        let prop = world.add(0);
        world.set(prop, &wobble_runtime::deform::Refinement::within(200)).unwrap();
        wobble_runtime::each_deformer!(D => world.set(prop, &D::default().showcase()).unwrap());
        for _ in 0..2 {
            match world.recipe(prop, 1.0).unwrap().prepare(std::slice::from_ref(&model)) {
                Ok(prepared) => _ = world.set_shape(prop, &prepared.shape).unwrap(),
                Err(error) => prop_assert!(error.to_string().contains("; "), "it names no fix: {error}"),
            }
            world.step(0.02);
            world.set(prop, &Liquid::water()).unwrap();
        }
    }
}
