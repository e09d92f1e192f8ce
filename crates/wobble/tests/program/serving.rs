//! Ingredients, outlets and openings, as scene files and commands give them.

use serde_json::Value;

use crate::desk::*;
use crate::public_models::models;

fn litres(line: &Value, name: &str) -> f32 {
    1000.0 * number(&line["objects"][name]["liquid"]["volume"])
}

fn events<'a>(lines: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    let all = lines.iter().flat_map(|line| line["events"].as_array().unwrap());
    all.filter(move |event| event["kind"] == kind)
}

#[test]
fn a_trace_follows_each_ingredient_from_an_outlet_into_a_mug() {
    let lines = Desk::new().trace(
        "duration = 2\n[ingredient.rum]\ncolor = '#a05010'\n\
        [[object]]\nname = 'keg'\nshape = 'cube'\nposition = [0, 0.8, 0]\n\
        liquid = { contents = { rum = 1, lime = 3 }, fill = 0.5, wall = 0, outlet = [{ position = [0, -0.5, 0], diameter = 0.008 }] }\n\
        [[object]]\nname = 'mug'\nshape = 'tumbler'\nliquid = { fill = 0 }",
    );
    let last = lines.last().unwrap();
    let torricelli = 0.62 * std::f32::consts::PI * 0.004f32.powi(2) * (2.0 * 9.81 * 0.5f32).sqrt();
    assert_near((500.0 - litres(last, "keg")) / (2000.0 * torricelli), 1.0, 0.02);
    let contents = &last["objects"]["mug"]["liquid"]["contents"];
    assert_near(number(&contents["lime"]) / number(&contents["rum"]), 3.0, 1e-3);
    assert!(events(&lines, "poured").all(|it| it["object"] == "keg" && it["into"] == "mug"));
    let poured: f32 = events(&lines, "poured").map(|it| number(&it["volume"])).sum();
    assert!(poured > 1e-4);
    assert_near(1000.0 * poured / litres(last, "mug"), 1.0, 1e-3);
}

#[test]
fn all_that_goes_through_a_funnel_reaches_the_glass_that_it_stands_in() {
    let lines = Desk::new().trace(
        "duration = 4\n[[object]]\nshape = 'cube'\nscale = [0.01, 0.01, 0.01]\nposition = [0.012, 0.3, 0]\n\
        source = { rate = 0.03 }\naction = [{ time = 2, do = 'turn_off' }]\n\
        [[object]]\nshape = 'funnel'\nposition = [0, 0.12, 0]\nliquid = { fill = 0 }\n\
        [[object]]\nname = 'glass'\nshape = 'tumbler'\nscale = [1, 1.25, 1]\nliquid = { fill = 0 }",
    );
    let last = lines.last().unwrap();
    assert_near(litres(last, "glass"), 1000.0 * number(&last["added"]), 1e-4);
    assert_near(litres(last, "glass"), 0.06, 0.001);
}

fn openings(path: &str) -> (f32, Vec<(String, bool)>) {
    let path = models().join(path).display().to_string();
    let vessel = &Desk::new().json(&["inspect", &path, "--json"])["vessel"];
    let kind = |it: &Value| (it["kind"].as_str().unwrap().to_owned(), it["open"] == true);
    let kinds = vessel["openings"].as_array().unwrap().iter().map(kind);
    (1000.0 * number(&vessel["capacity"]), kinds.collect())
}

#[test]
#[ignore = "needs the public models"]
fn l26_to_l31_each_awkward_vessel_has_the_openings_that_it_shows() {
    for (path, open) in [
        ("awkward/basemesh_ladle.glb", 1),
        ("../cases/tray.obj", 1),
        ("awkward/basemesh_milk_jug.glb", 1),
        ("awkward/basemesh_conical_flask.glb", 1),
        ("awkward/quaternius_bathtub.glb", 1),
        ("awkward/basemesh_teapot.glb", 1),
        ("awkward/basemesh_funnel.glb", 2),
        ("../cases/jtube.obj", 2),
        ("awkward/basemesh_capped_bottle.glb", 0),
        ("awkward/tinytreats_kettle/kettle.gltf", 0),
    ] {
        let (_, found) = openings(path);
        assert_eq!(found.iter().filter(|it| it.1).count(), open, "{path}: {found:?}");
    }
    assert_near(openings("../cases/one_missing_triangle.obj").0, 0.98, 0.01);
    assert!(openings("awkward/tinytreats_kettle/kettle.gltf").1.iter().any(|it| it.0 == "spout"));
    for case in ["teapot", "jtube"] {
        let path = models().join(format!("../cases/{case}.toml")).display().to_string();
        let lines = Desk::new().ok(&["trace", &path]);
        let [first, last] = [lines.lines().next(), lines.lines().last()]
            .map(|line| litres(&serde_json::from_str(line.unwrap()).unwrap(), "v"));
        assert!(last < 0.95 * first, "{case} kept {last} of {first}");
    }
}
