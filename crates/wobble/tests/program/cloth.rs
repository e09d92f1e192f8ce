//! Cloth on whole models, as bakes and `inspect` have it.

use bevy::math::Vec3;
use wobble_core::internal::mesh::TriMesh;
use wobble_core::internal::rays::Collider;

use crate::desk::*;
use crate::glb::{Baked, farthest_apart};
use crate::public_models::models;

/// The parts that lie otherwise in two winds.
fn moved(object: &str, winds: [[f32; 3]; 2], names: &[&str]) -> Vec<f32> {
    let [first, second] = winds.map(|wind| {
        Desk::new()
            .still(&format!("wind.velocity = {wind:?}\n[[object]]\n{object}\nflag = {{}}"), 1.0)
    });
    names
        .iter()
        .map(|name| farthest_apart(&first.named_at(&[name], 0.0), &second.named_at(&[name], 0.0)))
        .collect()
}

#[test]
fn a_ship_s_canvas_moves_and_inspect_lists_it() {
    let moves = moved(
        "shape = 'ship'",
        [[8.0, 0.0, 2.0], [0.0; 3]],
        &["Hull", "Trim", "Spars", "Sails", "Stripes", "Pennants"],
    );
    assert!(moves[..3] == [0.0; 3] && moves[3..].iter().all(|&metres| metres > 0.1), "{moves:?}");
    let desk = Desk::new();
    desk.still("[[object]]\nshape = 'ship'", 0.0);
    let report = desk.json(&["inspect", "out.glb", "--json"]);
    let holds = Vec::from_iter(
        report["cloths"].as_array().unwrap().iter().map(|it| it["held"].as_str().unwrap()),
    );
    assert_eq!(holds, [&["several sides"; 4][..], &["left"; 2]].concat());
    assert!(desk.ok(&["inspect", "out.glb"]).contains("held by its left edge"));
}

#[test]
fn pins_do_not_make_cloth_of_a_hull_once_its_canvas_is_called_rigid() {
    let flag = "flag = { rigid = ['Sails', 'Stripes', 'Pennants'], pin_points = [[0, 3, 0]] }";
    let [with, without] = [flag, ""]
        .map(|flag| Desk::new().still(&format!("[[object]]\nshape = 'ship'\n{flag}"), 1.0));
    assert_eq!(farthest_apart(&with.whole_at(0.0), &without.whole_at(0.0)), 0.0);
}

#[test]
fn d16_a_flag_on_a_model_with_no_cloth_warns_and_moves_nothing() {
    let desk = Desk::new();
    let output = desk.write("scene.toml", "[[object]]\nshape = 'face'\nflag = {}").run(&[
        "bake",
        "scene.toml",
        "-o",
        "out.glb",
        "--time",
        "1",
    ]);
    assert!(
        output.status.success() && text(&output.stderr).contains("`part`"),
        "{}",
        text(&output.stderr)
    );
    let baked = Baked::new(&desk.read("out.glb")).whole_at(0.0);
    assert_eq!(
        farthest_apart(&baked, &desk.still("[[object]]\nshape = 'face'", 1.0).whole_at(0.0)),
        0.0
    );
}

#[test]
fn a_moving_bake_of_a_skinned_cape_follows_the_stills() {
    let (desk, scene) = (
        Desk::new(),
        "duration = 1\nfps = 30\nwind.velocity = [0, 0, -4]\n[[object]]\nshape = 'runner'\nanimation = 'Run'\nflag = {}",
    );
    let mut film = desk.bake(scene, &[]).0;
    film.2 = Some("Run");
    for time in [0.3, 0.6] {
        let still = desk.still(scene, time).named_at(&["Cape"], 0.0);
        assert!(still.bounds().min.z < -0.7);
        assert_near(farthest_apart(&film.named_at(&["Cape"], time), &still), 0.0, 0.02);
    }
}

fn model(name: &str) -> String {
    format!("model = '{}'", models().join(name).display())
}

#[test]
#[ignore = "needs the public models"]
fn d15_the_real_boats_sails_fill_and_their_wood_stays_still() {
    for (name, wind, sail) in
        [("viking_boat", [0.0, 0.0, 8.0], 0.05), ("sailboat", [8.0, 0.0, 0.0], 0.02)]
    {
        let object = model(&format!("awkward/quaternius_{name}.glb"));
        let [calm, blown] = [[0.0; 3], wind].map(|wind| {
            Desk::new()
                .still(&format!("wind.velocity = {wind:?}\n[[object]]\n{object}\nflag = {{}}"), 1.0)
                .parts_at(0.0)
        });
        let moves = Vec::from_iter(
            calm.iter().zip(&blown).map(|(calm, blown)| farthest_apart(&calm.mesh, &blown.mesh)),
        );
        let count = |is: &dyn Fn(f32) -> bool| moves.iter().filter(|&&metres| is(metres)).count();
        assert!(
            count(&|it| it > sail) >= 1
                && count(&|it| it > sail) + count(&|it| it == 0.0) == moves.len()
                && count(&|it| it == 0.0) >= 3,
            "{name}: {moves:?}"
        );
    }
}

/// The farthest that any point lies inside a mesh.
fn deepest(points: &[Vec3], body: &TriMesh) -> f32 {
    let body = Collider::new(body);
    points
        .iter()
        .filter_map(|&point| Some(-body.tangent(point, 0.3, true)?.height(point)))
        .fold(0.0, f32::max)
}

#[test]
#[ignore = "needs the public models"]
fn d14_the_barbarian_s_cape_trails_and_stays_outside_him() {
    let object = model("characters/kaykit_barbarian.glb");
    let scene = |effect: &str| {
        format!(
            "wind.velocity = [0, 0, 0]\n[[object]]\n{object}\nanimation = 'Running_A'\nkey = [{{ time = 3, position = [0, 0, 12] }}]\n{effect}"
        )
    };
    for time in [1.0, 1.2, 1.4, 1.6] {
        let [rigid, live] = ["", "flag = {}"].map(|effect| Desk::new().still(&scene(effect), time));
        for name in
            ["Barbarian_Body", "Barbarian_Hat", "Barbarian_Round_Shield", "1H_Axe", "2H_Axe"]
        {
            assert_near(
                farthest_apart(&rigid.named_at(&[name], 0.0), &live.named_at(&[name], 0.0)),
                0.0,
                1e-5,
            );
        }
        let cape = live.named_at(&["Barbarian_Cape"], 0.0);
        assert!(cape.bounds().min.z < 4.0 * time - 0.75, "{:?}", cape.bounds());
        // Its collar was modelled in his back.
        let loose = Vec::from_iter(
            cape.positions.iter().copied().filter(|at| at.z < 4.0 * time - 0.3 || at.y < 0.9),
        );
        for name in ["Barbarian_Body", "Barbarian_LegLeft", "Barbarian_LegRight"] {
            assert_near(deepest(&loose, &live.named_at(&[name], 0.0)), 0.0, 0.01);
        }
    }
}

#[test]
#[ignore = "needs the public models"]
fn no_other_real_model_has_cloth() {
    let rows = crate::public_models::table(&models().join("MANIFEST.tsv"));
    // Petals are as thin and loose as any cloth.
    let rows = Vec::from_iter(rows.into_iter().filter(|row| !row["path"].contains("Flowers")));
    for row in rows
        .iter()
        .filter(|row| ["containers", "characters", "jellies"].contains(&row["kind"].as_str()))
    {
        let report =
            Desk::new().json(&["inspect", models().join(&row["path"]).to_str().unwrap(), "--json"]);
        let expected = usize::from(row["path"].contains("barbarian"));
        assert_eq!(report["cloths"].as_array().unwrap().len(), expected, "{}", row["path"]);
    }
}
