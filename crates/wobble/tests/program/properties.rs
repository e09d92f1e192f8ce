//! Whatever is in a file, the program gives finite results or a message.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::desk::*;
use crate::model_files::triangle;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Default::default()
    }
}

fn check(desk: &Desk, arguments: &[&str]) -> Result<(), TestCaseError> {
    let output = desk.run(arguments);
    let (results, message) = (text(&output.stdout), text(&output.stderr));
    prop_assert!(!message.contains("panicked"), "{message}");
    match output.status.code() {
        // JSON writes a number that is not finite as null.
        Some(0) => prop_assert!(arguments[0] != "trace" || !results.contains("null"), "{results}"),
        Some(1) => prop_assert!(message.contains("error: "), "{message}"),
        other => prop_assert!(false, "status {other:?}: {message}"),
    }
    Ok(())
}

fn numbers() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![6 => 0.0..1.0, 1 => Just(0.0), 1 => -3.0..3.0, 1 => Just(1e-9), 1 => Just(1e8)]
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn any_scene(
        shape in prop::sample::select(&["cube", "plane", "vial", "pennant", "tumbler"]),
        (effect, keys) in prop::sample::select(&[
            ("liquid", ["fill", "wall"]), ("liquid", ["litres", "damping"]), ("wave", ["amplitude", "wavelength"]),
            ("flag", ["weight", "flutter"]), ("pulse", ["amplitude", "period"]), ("jelly", ["speed", "wavelength"]),
        ]),
        values in prop::array::uniform2(numbers()),
        [scale, position, rotation] in prop::array::uniform3(prop::array::uniform3(numbers())),
    ) {
        let desk = Desk::new();
        desk.write("any.toml", format!(
            "duration = 0.3\nfps = 20\n[[poke]]\n[[object]]\nshape = '{shape}'\nscale = {scale:?}\n\
             key = [{{ time = 0.2, position = {position:?}, rotation = {rotation:?} }}]\n[object.{effect}]\n{} = {:?}\n{} = {:?}",
            keys[0], values[0], keys[1], values[1],
        ));
        check(&desk, &["trace", "any.toml"])?;
        check(&desk, &["bake", "any.toml", "-o", "any.glb"])?;
    }

    #[test]
    fn any_heap_of_triangles(
        points in prop::collection::vec(prop::array::uniform3(prop_oneof![30 => numbers(), 1 => Just(f64::NAN)]), 3..9),
        faces in prop::collection::vec(prop::array::uniform3(0..64usize), 0..20),
        effect in prop::sample::select(&["liquid", "wave", "flag", "pulse", "jelly"]),
    ) {
        let vertices = points.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
        let faces = faces.iter().map(|face| face.map(|index| index % points.len() + 1)).map(|[a, b, c]| format!("f {a} {b} {c}\n"));
        let desk = Desk::new();
        desk.write("any.obj", vertices.chain(faces).collect::<String>());
        check(&desk, &["bake", "any.obj", "--effect", effect, "-o", "any.glb", "--time", "0.25"])?;
    }

    #[test]
    fn any_wrong_number_in_a_gltf(
        pointer in prop::sample::select(&[
            "/scenes/0/nodes/0", "/nodes/0/mesh", "/meshes/0/primitives/0/indices", "/meshes/0/primitives/0/attributes/POSITION",
            "/accessors/0/count", "/accessors/0/componentType", "/accessors/0/bufferView", "/accessors/1/count",
            "/accessors/1/componentType", "/bufferViews/0/byteLength", "/bufferViews/1/byteOffset", "/buffers/0/byteLength",
        ]),
        value in prop::sample::select(&[0i64, 1, 2, 5, -1, 5121, 5126, 4_000_000_000]),
    ) {
        let mut model = triangle([0, 1, 2]);
        *model.pointer_mut(pointer).unwrap() = json!(value);
        check(Desk::new().write("any.gltf", model.to_string()), &["inspect", "any.gltf"])?;
    }
}
