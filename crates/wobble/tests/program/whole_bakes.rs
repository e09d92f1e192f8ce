//! A bake keeps the model whole, and plays as the scene is drawn.

use bevy::math::{Quat, Vec3};
use serde_json::json;

use crate::desk::*;
use crate::glb::{Baked, farthest_apart, volume_below};
use crate::rigged::{jpeg, rigged};

fn with_rigged() -> Desk {
    let desk = Desk::new();
    desk.write("rigged.gltf", rigged().to_string());
    desk
}

#[test]
fn f9_a_bake_keeps_all_that_the_file_had_and_adds_one_clip() {
    let (baked, report) = with_rigged().bake("[[object]]\nmodel = 'rigged.gltf'\npulse = {}", &[]);
    let (source, root) = (rigged(), &baked.1);
    let clips: Vec<_> = baked.0.animations().map(|clip| clip.name().unwrap()).collect();
    assert_eq!(clips, ["Bend", "Widen", "Wobble"]);
    assert_eq!(baked.parts_at(0.0)[0].names, ["rigged", "Rig", "Sheet"]);
    let joints: Vec<_> = baked
        .0
        .skins()
        .flat_map(|skin| skin.joints())
        .map(|it| it.name().unwrap().to_owned())
        .collect();
    assert_eq!(joints, ["Hip", "Neck"]);
    for kept in [
        "/asset/copyright",
        "/scenes/0/name",
        "/scenes/0/extras",
        "/cameras",
        "/samplers",
        "/extensions",
        "/materials",
        "/meshes/0/primitives/0/extras",
    ] {
        assert_eq!(root.pointer(kept), source.pointer(kept), "{kept}");
    }
    assert_eq!(root["nodes"][1]["extras"], source["nodes"][0]["extras"]);
    assert_eq!(root["meshes"][0]["extras"]["targetNames"], json!(["Wide", "Wobble 1"]));
    assert!(baked.blob().unwrap().windows(jpeg().len()).any(|bytes| bytes == jpeg()));
    assert!(report.contains("Not baked: of rigged, its ACME_lod"), "{report}");

    let primitive = baked.0.meshes().next().unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| baked.blob());
    assert!(
        reader
            .read_tangents()
            .unwrap()
            .all(|it| bevy::math::Vec4::from(it).abs_diff_eq([0.0, 1.0, 0.0, -1.0].into(), 1e-3))
    );
    let heat = primitive.get(&gltf::Semantic::Extras("HEAT".into())).unwrap();
    let heat = gltf::accessor::Iter::<f32>::new(heat, |_| baked.blob()).unwrap();
    assert!(heat.len() > 100);
    heat.zip(reader.read_positions().unwrap())
        .for_each(|(heat, at)| assert_near(heat, 8.0 * at[1], 1e-4));
}

#[test]
fn an_effect_plays_together_with_the_skeleton_and_with_the_model_s_own_morphs() {
    let desk = with_rigged();
    for clip in ["Bend", "Widen"] {
        let scene = format!(
            "duration = 1\n[[object]]\nmodel = 'rigged.gltf'\nanimation = '{clip}'\nunits = 'in'\nscale = [40, 40, 40]\npulse = {{ amplitude = 0.1, period = 0.5, sharpness = 1 }}"
        );
        let (baked, report) = desk.bake(&scene, &[]);
        let baked = Baked(baked.0, baked.1, Some(clip));
        assert!(report.contains(&format!("play its own clip `{clip}`")));
        let rest = desk.still(&scene, 0.0).whole_at(0.0);
        for time in [0.3, 0.8] {
            let truth = desk.still(&scene, time).whole_at(0.0);
            assert!(farthest_apart(&truth, &rest) > 0.3);
            assert_near(farthest_apart(&baked.whole_at(time), &truth), 0.0, 0.002);
        }
    }
}

#[test]
fn glass_and_liquid_refract_and_also_blend() {
    let (baked, _) =
        Desk::new().bake("[[object]]\nshape = 'tumbler'\nliquid = { preset = 'water' }", &[]);
    let used =
        baked.0.meshes().map(|mesh| mesh.primitives().next().unwrap().material().index().unwrap());
    let materials: Vec<_> = used.map(|at| &baked.1["materials"][at]).collect();
    assert_eq!(materials.len(), 2);
    for (material, ior) in materials.into_iter().zip([1.5, 1.33]) {
        let extension = |name: &str, key: &str| {
            number(&material["extensions"][format!("KHR_materials_{name}")][key])
        };
        assert_near(extension("ior", "ior"), ior, 1e-6);
        assert!(
            extension("transmission", "transmissionFactor") > 0.9
                && extension("volume", "thicknessFactor") > 0.0
        );
        assert!(
            material["alphaMode"] == "BLEND"
                && number(&material["pbrMetallicRoughness"]["baseColorFactor"][3]) < 0.6
        );
    }
}

#[test]
fn f7_mirrored_and_growing_objects_end_as_their_plain_twins() {
    let object = |name: &str, keys: &str| format!("[[object]]\nname = '{name}'\n{keys}\n");
    let grows = "scale = [0, 0, 0]\nkey = [{ time = 0.2, scale = [0, 0, 0] }, { time = 0.5, scale = [1, 1, 1], ease = true }]";
    let (vial, heart) =
        ("shape = 'vial'\nliquid = { move_gain = 0 }", "shape = 'gumdrop'\npulse = { period = 1 }");
    let scene = [
        object("vial", vial),
        object("mirrored", &format!("{vial}\nscale = [-1, 1, 1]")),
        object("grown vial", &format!("{vial}\n{grows}")),
        object("heart", heart),
        object("grown heart", &format!("{heart}\n{grows}")),
    ];
    let (desk, scene) = (Desk::new(), format!("duration = 2\n{}", scene.concat()));
    let (baked, _) = desk.bake(&scene, &[]);
    let volume =
        |name: &str| volume_below(&baked.named_at(&[name, "liquid"], 1.5), Vec3::Y, Vec3::Y);
    assert!(volume("vial") > 5e-4);
    assert_near(volume("mirrored") / volume("vial"), 1.0, 1e-3);
    // A pulse waits while it is scaled to nothing, so it beats later than its twin.
    for (name, wait) in [("vial", 0.0), ("heart", 0.2)] {
        let grown = baked.named_at(&[&format!("grown {name}")], 1.5);
        assert_near(farthest_apart(&grown, &baked.named_at(&[name], 1.5 - wait)), 0.0, 1e-4);
    }
}

#[test]
fn f8_a_fast_spin_keeps_its_way_and_a_jump_does_not_slide() {
    let scene = "duration = 30\n[[object]]\nshape = 'cube'\nname = 'top'\nkey = [{ time = 30, rotation = [0, 129600, 0] }]\n\
        [[object]]\nshape = 'cube'\nname = 'jump'\nkey = [{ time = 2.02, position = [10, 0, 0], teleport = true }]";
    let (baked, _) = Desk::new().bake(scene, &[]);
    let corner = baked.named_at(&["top"], 0.0).positions[0];
    for time in [0.01, 2.019, 2.021, 17.777] {
        let turned =
            Quat::from_rotation_y((f64::from(time) * 4320.0 % 360.0).to_radians() as f32) * corner;
        assert_near(baked.named_at(&["top"], time).positions[0].distance(turned), 0.0, 0.002);
        assert_near(
            baked.named_at(&["jump"], time).bounds().center().x,
            if time < 2.02 { 0.0 } else { 10.0 },
            1e-4,
        );
    }
}

#[test]
fn f8_each_object_loops_by_its_own_period_even_beside_a_simulated_one() {
    let scene = "duration = 3\n[[object]]\nname = 'sheet'\nshape = 'plane'\nwave = { frequency = 0.7 }\n\
        [[object]]\nname = 'heart'\nshape = 'gumdrop'\npulse = { period = 0.83 }\n[[object]]\nshape = 'vial'\nliquid = {}";
    let desk = Desk::new();
    let (baked, _) = desk.bake(scene, &[]);
    let late = desk.still(scene, 7.1);
    for (clip, (name, period)) in baked.0.animations().zip([("sheet", 1.0 / 0.7), ("heart", 0.83)])
    {
        let cycles = baked.length_of(&clip) / period;
        assert_eq!(clip.name().unwrap(), format!("Wobble {name}"));
        assert_near(cycles, cycles.round(), 1e-4);
        assert_near(
            farthest_apart(&baked.named_at(&[name], 7.1), &late.named_at(&[name], 0.0)),
            0.0,
            2e-4,
        );
    }
    assert_eq!(baked.0.animations().count(), 2);
}

#[test]
fn a_rider_and_a_float_play_where_their_stills_show_them() {
    let scene = "duration = 1\n[[object]]\nname = 'tank'\nshape = 'cube'\nscale = [2, 1, 1]\nliquid = {}\nkey = [{ time = 0.4, position = [0.3, 0, 0], ease = true }]\n\
        [[object]]\nname = 'duck'\nshape = 'gumdrop'\nparent = 'tank'\nattach = 'float'\n\
        [[object]]\nname = 'sheet'\nshape = 'plane'\nwave = {}\n[[object]]\nname = 'bug'\nshape = 'gumdrop'\nparent = 'sheet'\nattach = 'ride'\nposition = [0.4, 0, 0]";
    let desk = Desk::new();
    let ((baked, _), still) = (desk.bake(scene, &[]), desk.still(scene, 0.7));
    let trace = desk.trace(scene);
    for name in ["duck", "bug"] {
        let played = baked.named_at(&[name], 0.7);
        assert!(farthest_apart(&played, &baked.named_at(&[name], 0.0)) > 0.01);
        assert_near(farthest_apart(&played, &still.named_at(&[name], 0.0)), 0.0, 0.002);
        // A gumdrop's first vertex is its origin.
        let pose = &trace[42]["objects"][name]["world_from_object"];
        assert_near(
            played.positions[0].distance([12, 13, 14].map(|at| number(&pose[at])).into()),
            0.0,
            0.002,
        );
    }
}

#[test]
fn f12_copies_and_like_objects_share_a_mesh() {
    let heart = "[[object]]\nshape = 'gumdrop'\npulse = {}\n";
    let (baked, report) =
        Desk::new().bake(&format!("duration = 1\n{heart}grid = [20, 1, 20]\n{heart}"), &[]);
    assert_eq!((baked.0.meshes().count(), baked.parts_at(0.0).len()), (1, 401));
    assert_eq!(report.matches("morph target").count(), 1);
}

#[test]
fn colours_of_split_triangles_stay_in_range_and_a_corked_flask_reports_no_stream() {
    let scene = "duration = 0.2\n[[object]]\nshape = 'face'\npulse.shell = {}\n\
        [[object]]\nshape = 'flask'\npart = 'Glass'\nliquid = {}\nkey = [{ time = 0.2, position = [0.1, 0, 0] }]";
    let (baked, report) = Desk::new().bake(scene, &[]);
    let primitives = baked.0.meshes().flat_map(|mesh| mesh.primitives());
    let colors = primitives.filter_map(|it| it.reader(|_| baked.blob()).read_colors(0));
    let numbers: Vec<f32> = colors.flat_map(|all| all.into_rgba_f32().flatten()).collect();
    assert!(!numbers.is_empty() && numbers.iter().all(|it| (0.0..=1.0).contains(it)));
    assert!(!report.contains("streams"), "{report}");
}
