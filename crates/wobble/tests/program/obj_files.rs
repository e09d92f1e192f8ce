use serde_json::json;

use crate::desk::*;
use crate::glb::{Baked, area};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn read(desk: &Desk, obj: &str) -> Baked {
    desk.write("a.obj", obj).still("[[object]]\nmodel = 'a.obj'", 0.0)
}

#[test]
fn a_face_has_its_area_and_its_side_however_it_is_written() {
    let comb =
        "v 0 2 0\nv 0 0 0\nv 3 0 0\nv 3 2 0\nv 2 2 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nf 1 2 3 4 5 6 7 8";
    let cases = [
        (comb.to_owned(), 5.0),
        (format!("{SQUARE}f 1 2 \\\r\n 3 4 # A square."), 1.0),
        (format!("{SQUARE}usemtl a\nf -4 -3 -2 -1").replace(' ', "\t").replace('\n', "\r"), 1.0),
        (format!("{SQUARE}vt 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\nf 1 3 4"), 1.0),
    ];
    let desk = Desk::new();
    for (obj, expected) in cases {
        let part = read(&desk, &obj).parts_at(0.0).remove(0);
        assert_near(area(&part.mesh), expected, 1e-5);
        assert!(part.mesh.faces().all(|[a, b, c]| (b - a).cross(c - a).z > 0.0), "{obj}");
        assert!(part.normals.iter().all(|normal| normal.z > 0.999), "{obj}");
    }
}

#[test]
fn f3_a_broken_line_is_named() {
    let desk = Desk::new();
    for (line, words) in [
        ("f 1 2 9", "vertex 9"),
        ("f 1 2 x", "\"x\""),
        ("f 0 1 2", "\"0\""),
        ("v 1 2", "needs 3"),
        ("v 1,5 0 0", "1,5"),
    ] {
        desk.write("a.obj", format!("{SQUARE}\n{line}\n"))
            .fails(&["inspect", "a.obj"], &["a.obj", "line 6", words]);
    }
}

#[test]
fn a_material_keeps_its_colour_gloss_glow_and_tiling() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("maps")).unwrap();
    image::RgbImage::new(2, 2).save(desk.path("maps/my wood.tga")).unwrap();
    let with = |mtl: &str| {
        desk.write("spare.mtl", "newmtl other").write("maps/b.mtl", format!("newmtl paint\n{mtl}"));
        read(
            &desk,
            &format!("mtllib spare.mtl maps/b.mtl\nusemtl paint\n{SQUARE}vt 0 0\nf 1/1 2/1 3/1"),
        )
        .material()
        .clone()
    };
    let plain = with("Kd 0.5\nTr 0.75\nNs 250\nKe 2 1 0");
    assert_eq!(
        plain["pbrMetallicRoughness"],
        json!({ "baseColorFactor": [0.5, 0.5, 0.5, 0.25], "metallicFactor": 0, "roughnessFactor": 0.5 })
    );
    assert_eq!(
        (&plain["alphaMode"], &plain["emissiveFactor"]),
        (&json!("BLEND"), &json!([1.0, 0.5, 0.0]))
    );
    let tiled = with("map_Kd -blendu off -s 2 4 1 -o 0.5 0 C:\\Art\\my wood.tga");
    let transform =
        &tiled["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"];
    assert_eq!(*transform, json!({ "scale": [2.0, 4.0], "offset": [0.5, -3.0] }));
}
