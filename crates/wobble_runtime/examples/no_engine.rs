//! With no engine at all: pours a bottle into a glass, pokes a jelly, and prints what happens.
//!
//! `cargo run -p wobble_runtime --example no_engine`

use std::f32::consts::TAU;

use wobble_runtime::deformers::Jelly;
use wobble_runtime::glam::{Affine3A, Quat, Vec3};
use wobble_runtime::{Effect, Error, Event, Liquid, Meshes, Part, PropId, World};

const NAMES: [&str; 3] = ["bottle", "glass", "jelly"];

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.set_floor(Some(0.0));
    let bottle =
        turned(&[[0.0, -0.3], [0.037, -0.3], [0.037, -0.11], [0.013, -0.08], [0.013, 0.0]]);
    let glass =
        turned(&[[0.0, 0.0], [0.045, 0.0], [0.045, 0.1], [0.04, 0.1], [0.04, 0.01], [0.0, 0.01]]);
    let pudding = turned(&[[0.0, 0.0], [0.1, 0.0], [0.07, 0.12], [0.0, 0.12]]);
    let (bottle, _) = add(&mut world, 0, bottle, &Liquid::wine().with_litres(0.55))?;
    let (glass, _) = add(&mut world, 1, glass, &Liquid::water().with_fill(0.0))?;
    let (jelly, Meshes::Deformed(drawn)) = add(&mut world, 2, pudding, &Jelly::default())? else {
        unreachable!("a jelly is a deformer");
    };
    let plate = Affine3A::from_translation(Vec3::X);
    world.place(jelly, plate);

    for frame in 0..=600 {
        // The bottle's origin is its mouth, which stays over the glass as it is tipped.
        let seconds = frame as f32 / 60.0;
        let tipped = Quat::from_rotation_z((0.9 + 0.3 * seconds).min(2.2));
        world.place(
            bottle,
            Affine3A::from_rotation_translation(tipped, Vec3::new(0.025, 0.13, 0.0)),
        );
        if frame == 100 {
            world.poke(jelly, Vec3::new(1.0, 0.12, 0.0), None, 1.0)?;
        }
        world.step(1.0 / 60.0);

        for event in world.take_events() {
            match event {
                Event::Poked { tag, first, .. } => {
                    println!("The {} is poked; first: {first}.", NAMES[tag as usize])
                }
                Event::Spilled { tag, .. } if frame % 60 == 0 => {
                    println!("The {} spills.", NAMES[tag as usize])
                }
                _ => {}
            }
        }
        if frame % 60 == 0 {
            let litres = |prop: PropId| world.liquid(prop).map_or(0.0, |liquid| liquid.litres());
            let (now, mut bulge) = (world.deformation(jelly, None).unwrap_or_default(), 0.0f32);
            for mesh in drawn.iter().flatten().map(|part| &part.skin) {
                let moves = now.points(mesh, &plate).into_iter().zip(&mesh.positions);
                bulge = moves
                    .map(|(now, &rest)| now.position.distance(plate.transform_point3(rest)))
                    .fold(bulge, f32::max);
            }
            println!(
                "{seconds:2} s: bottle {:.3} L, air {:.3} L, glass {:.3} L, floor {:.3} L; the jelly is {:.1} mm out of shape",
                litres(bottle),
                world.in_flight().abs() * 1000.0,
                litres(glass),
                world.spilled() * 1000.0,
                bulge * 1000.0,
            );
        }
    }
    Ok(())
}

fn add(
    world: &mut World,
    tag: u64,
    model: Part,
    effect: &impl Effect,
) -> Result<(PropId, Meshes), Error> {
    let prop = world.add(tag);
    world.set(prop, effect)?;
    let prepared = world.recipe(prop, 1.0)?.prepare(&[model])?;
    world.set_shape(prop, &prepared.shape)?;
    Ok((prop, prepared.meshes))
}

/// A profile of radii and heights, turned on a lathe.
fn turned(profile: &[[f32; 2]]) -> Part {
    const SIDES: u32 = 32;
    let ring = |&[radius, height]: &[f32; 2]| {
        (0..SIDES).map(move |side| {
            Quat::from_rotation_y(TAU * side as f32 / SIDES as f32) * Vec3::new(radius, height, 0.0)
        })
    };
    let quads =
        (0..SIDES * (profile.len() as u32 - 1)).map(|at| (at, at - at % SIDES + (at + 1) % SIDES));
    let triangles =
        quads.flat_map(|(at, next)| [[at, next, next + SIDES], [at, next + SIDES, at + SIDES]]);
    Part::new(profile.iter().flat_map(ring).collect(), triangles.collect())
}
