//! Valid files with one thing changed are read, or refused with a cause, and never reach a panic.

use serde_json::{Value, json};
use wobble_core::internal::scatter;

use super::*;
use crate::headless::Headless;

fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
    let fields = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(at, it)| (at.to_string(), it));
    fields.chain(items).for_each(|(step, inner)| pointers(inner, format!("{pointer}/{step}"), all));
    all.push(pointer);
}

fn pick<T: Clone>(all: &[T], seed: u32) -> T {
    all[(scatter(seed) * all.len() as f32) as usize % all.len()].clone()
}

/// Each is its file's name, its text and what was changed. Returns how many were read.
fn open_all(files: impl Iterator<Item = (String, String, String)>) -> usize {
    let (folder, mut headless) = (tempfile::tempdir().unwrap(), Headless::without_renderer());
    let mut read = 0;
    for (name, text, change) in files {
        std::fs::write(folder.path().join(&name), text).unwrap();
        let scene = Scene::of_model(&folder.path().join(&name), None, None, None);
        // Printed only if the test fails.
        println!("{change}");
        match headless.open(scene.clone()) {
            Ok(()) => read += 1,
            Err(failure) => {
                assert!(failure.0.contains(&name) && !failure.0.contains("panic"), "{failure}");
                continue;
            }
        }
        if read % 12 == 0 {
            let baked = crate::bake::to_file(
                scene.showing_off("twist"),
                &folder.path().join("x.glb"),
                None,
                default(),
            );
            assert!(baked.as_ref().err().is_none_or(|it| !it.0.contains("panic")), "{baked:?}");
        }
    }
    read
}

#[test]
fn a_mutated_gltf_never_panics() {
    let (model, mut all) = (rigged::rigged(), Vec::new());
    pointers(&model, String::new(), &mut all);
    let values = json!([
        0,
        1,
        2,
        3,
        7,
        -1,
        5126,
        4_000_000_000u32,
        1e39,
        null,
        "",
        "VEC2",
        [],
        [[]],
        [0, 0],
        {}
    ]);
    let read = open_all((0..900).map(|seed: u32| {
        let (mut model, pointer) = (model.clone(), pick(&all, 2 * seed));
        let value = pick(values.as_array().unwrap(), 2 * seed + 1);
        let change = format!("{pointer} = {value}");
        *model.pointer_mut(&pointer).unwrap() = value;
        (format!("{seed}.gltf"), model.to_string(), change)
    }));
    assert!((100..800).contains(&read), "{read}");
}

#[test]
fn a_mutated_obj_never_panics() {
    let obj = "o a \n v 0 0 0 \n v 2 0 0 \n v 2 2 0 \n v 1 0.5 0 \n v 0 2 0 \n vt 0 1 \n vn 0 0 1 \n f 1/1/1 2/1/1 3//1 4 -1 \n g b \n f 1 2 5";
    let words: Vec<&str> = obj.split(' ').collect();
    let others = [
        "", "0", "-9", "9", "1e38", "nan", "1//", "/1", "1/1/1/1", "\\", "\n", "#", "f", "usemtl",
        "é",
    ];
    let read = open_all((0..200).map(|seed: u32| {
        let mut words = words.clone();
        let at = pick(&Vec::from_iter(0..words.len()), 2 * seed);
        words[at] = pick(&others, 2 * seed + 1);
        (format!("{seed}.obj"), words.join(" "), words.join(" "))
    }));
    assert!((20..180).contains(&read), "{read}");
}
