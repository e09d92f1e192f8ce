//! What is drawn for each deformer in the list, and so for a new one with no test of its own.

use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::ecs::system::RunSystemOnce;
use bevy::post_process::motion_blur::MotionBlur;
use bevy::render::view::Msaa;
use bevy_wobble::DeformedSurfaces;
use wobble_runtime::Effects;

use super::*;
use crate::scene::GALLERY;

/// A red slab 1.4 m tall, with these deformers set to show themselves, in a wind and poked.
fn slab(staging: &str, names: &[&str]) -> Scene {
    let text = format!(
        "{staging}[wind]\nvelocity = [9, 0, 4]\n[[poke]]\nfrom = [0, 0.4, 2]\ntoward = [0, 0.4, 0]\nstrength = 3\n\
        [[object]]\nname = 'it'\nshape = 'cube'\nscale = [0.5, 1.4, 0.08]\nrotation = [0, 40, 0]\nmaterial.color = '#ff0000'"
    );
    let mut scene = Scene::parse(&text, Path::new("")).unwrap();
    let mut effects = serde_json::json!({});
    for name in names {
        effects[name] = serde_json::json!(Effects::showcase(name))[name].take();
    }
    // Left in, a colour that is null would not parse.
    effects
        .pointer_mut("/pulse/shell")
        .into_iter()
        .for_each(|shell| *shell = serde_json::Value::Null);
    scene.object[0].effects = serde_json::from_value(effects).unwrap();
    scene.poke.retain(|_| names.contains(&"jelly"));
    scene
}

#[test]
fn a_ray_hits_each_deformer_and_all_of_them_stacked_exactly_where_they_are_drawn() {
    let mut easel = Easel::new();
    for names in Effects::DEFORMERS.chunks(1).chain([Effects::DEFORMERS]) {
        easel.open(slab(&format!("{WHITE}{FRONT}"), names)).unwrap();
        let picture = easel.at(0.6);
        let is_drawn = |x: f32, y: f32| picture.at(x, y).y < 0.9;
        let places: Vec<Vec2> = (0..400)
            .map(|at| Vec2::new((at % 20) as f32, (at / 20) as f32) * 0.09 - 0.85)
            .collect();
        let hits = easel.world().run_system_once_with(
            |In(places): In<Vec<Vec2>>, surfaces: DeformedSurfaces| {
                places
                    .iter()
                    .map(|place| {
                        surfaces.cast_ray(Ray3d::new(place.extend(5.0), Dir3::NEG_Z)).is_some()
                    })
                    .collect::<Vec<bool>>()
            },
            places.clone(),
        );
        let hits = hits.unwrap();
        assert!(hits.iter().filter(|hit| **hit).count() > 15, "{names:?}");
        for (place, is_hit) in places.into_iter().zip(hits) {
            let around = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
                .map(|step| place + step * PIXEL);
            assert!(around.iter().any(|at| is_drawn(at.x, at.y) == is_hit), "{names:?} at {place}");
        }
    }
}

#[test]
fn each_deformer_moves_its_shadow_and_writes_motion_vectors() {
    let floor_only = "[stage]\nbackground = '#ffffff'\n[camera]\nposition = [0.7, -0.69, -0.6]\nlook_at = [0.7, -1, -0.6]\northo_height = 1.4\n";
    let mut easel = Easel::new();
    for names in Effects::DEFORMERS.chunks(1) {
        let [still, moved] = [&[], names].map(|names| {
            easel.open(slab(floor_only, names)).unwrap();
            easel.at(0.6)
        });
        assert!(still.difference(&moved) > 0.002, "{names:?}: {}", still.difference(&moved));
        let [sharp, blurred] = [0.0, 1.0].map(|shutter_angle| {
            easel.open(slab(&format!("{WHITE}{FRONT}"), names)).unwrap();
            easel.camera().insert((
                Msaa::Off,
                MotionVectorPrepass,
                MotionBlur { shutter_angle, samples: 4 },
            ));
            easel.after(0.3);
            easel.after(0.4)
        });
        assert!(sharp.difference(&blurred) > 0.002, "{names:?}: {}", sharp.difference(&blurred));
    }
}

#[test]
fn each_deformer_has_a_gallery_scene_and_a_page() {
    for name in Effects::DEFORMERS {
        let page = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../docs/{name}.md"));
        assert!(
            std::fs::read_to_string(page).is_ok_and(|page| page.contains("<!-- keys of ")),
            "docs/{name}.md"
        );
        assert!(GALLERY.iter().any(|entry| entry.name == *name), "gallery/{name}.toml");
    }
}

/// Bevy would give one pipeline to meshes that differ only in what their attributes mean.
#[test]
fn each_deformer_is_drawn_the_same_whichever_was_drawn_first() {
    let draw = |names: &mut dyn Iterator<Item = &[&str]>| {
        let mut easel = Easel::new();
        Vec::from_iter(names.map(|names| {
            easel.open(slab(&format!("{WHITE}{FRONT}"), names)).unwrap();
            easel.at(0.3)
        }))
    };
    let forward = draw(&mut Effects::DEFORMERS.chunks(1));
    let backward = draw(&mut Effects::DEFORMERS.chunks(1).rev());
    for ((name, own), other) in Effects::DEFORMERS.iter().zip(forward).zip(backward.iter().rev()) {
        assert!(own.difference(other) < 1e-3, "{name}");
    }
}
