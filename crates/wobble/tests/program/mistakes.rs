use crate::desk::*;

#[test]
fn a_mistake_in_a_scene_is_pointed_at_by_its_line() {
    let desk = Desk::new();
    let cases: [(&str, &[&str]); 12] = [
        ("[object.liquid]\nfil = 0.5", &["bad.toml:4", "did you mean `fill`"]),
        ("[object.liquid]\nfill = 60", &["bad.toml:4", "from 0 to 1"]),
        ("[object.liquid]\nfill = nan", &["bad.toml:4", "NaN"]),
        ("[object.liquid]\ncolor = 'reddish'", &["bad.toml:4", "#a01030"]),
        ("[object.liquid]\npreset = 'win'", &["bad.toml:4", "`wine`"]),
        ("position = [0, inf, 0]", &["bad.toml:3", "inf"]),
        ("position = [0, 1]", &["bad.toml:3", "3"]),
        ("grid = [1000, 1000, 1000]", &["bad.toml:1", "200000 objects"]),
        ("parent = 'flask'", &["bad.toml:1", "own ancestor"]),
        ("part = 'Glas'\nliquid = {}", &["did you mean `Glass`"]),
        ("[object.wave]\nmask = { texture = 'gone.png' }", &["gone.png", "check the path"]),
        ("[object.pulse]\nmask = { painted = 'gone.paint.toml' }", &["gone.paint.toml"]),
    ];
    for (lines, words) in cases {
        desk.write("bad.toml", format!("[[object]]\nshape = 'flask'\n{lines}\n"))
            .fails(&["trace", "bad.toml"], words);
    }
    desk.write("bad.toml", "fps = 0").fails(&["trace", "bad.toml"], &["bad.toml:1", "`fps` is 0"]);
    desk.write("bad.toml", "novelty = 1\nversion = 2")
        .fails(&["trace", "bad.toml"], &["bad.toml:2", "update Wobble"]);
    desk.write("bad.toml", [0xff, 0xfe, b'a', 0]).fails(&["trace", "bad.toml"], &["UTF-8"]);
}

#[test]
fn a_wrong_input_names_its_fix() {
    let desk = Desk::new();
    desk.write("cube.obj", CUBE_OBJ);
    desk.fails(&["trace", "gone.toml"], &["gone.toml", "check the path"]);
    desk.fails(&["trace", "poton"], &["did you mean `potion`"]);
    desk.fails(&["trace", "cube.obj"], &["--effect"]);
    desk.fails(&["trace", "potion", "--effect", "wave"], &["--effect is for"]);
    desk.fails(&["inspect", "gone.glb"], &["gone.glb", "check the path"]);
    desk.fails(&["view", "potion"], &["no display"]);
    desk.fails(&["render", "potion", "-o", "x.png", "--size", "99999x10"], &["--size"]);
    desk.fails(&["render", "potion", "-o", "x.jpg"], &[".png, .gif"]);
    desk.fails(&["bake", "potion", "-o", "x.glb", "--time", "-1"], &["--time"]);
    for usage in [&["render", "potion"][..], &["dance"], &["trace", "cube.obj", "--effect", "fire"]]
    {
        assert_eq!(desk.run(usage).status.code(), Some(2));
    }
}

#[test]
fn with_no_driver_a_render_says_what_to_install() {
    let output = Desk::new()
        .command(&["render", "potion", "-o", "x.png"])
        .env("WGPU_BACKEND", "none")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("mesa-vulkan-drivers"));
}

#[test]
fn a_failure_leaves_an_older_output_as_it_was_and_nothing_beside_it() {
    let desk = Desk::new();
    desk.write("bad.toml", "[[object]]\nmodel = 'gone.glb'");
    for (command, output) in [("render", "old.png"), ("render", "old.gif"), ("bake", "old.glb")] {
        desk.write(output, "older").fails(&[command, "bad.toml", "-o", output], &["gone.glb"]);
        assert_eq!(desk.read(output), b"older");
        desk.fails(&[command, "potion", "-o", &format!("nowhere/{output}")], &["cannot write"]);
    }
    assert_eq!(desk.path("").read_dir().unwrap().count(), 4);
}

#[test]
fn f4_no_output_replaces_a_file_that_the_scene_reads_however_its_path_is_spelt() {
    let desk = Desk::new();
    desk.write("sub/cube.obj", format!("mtllib cube.mtl\nusemtl skin\n{CUBE_OBJ}"));
    desk.ok(&["bake", "sub/cube.obj", "--effect", "wave", "--time", "0", "-o", "cube.glb"]);
    let (model, absolute) = (desk.read("cube.glb"), desk.path("cube.glb"));
    std::fs::hard_link(&absolute, desk.path("twin.glb")).unwrap();
    let mut spellings =
        vec!["cube.glb", "./cube.glb", "sub/../cube.glb", absolute.to_str().unwrap(), "twin.glb"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(desk.path(""), desk.path("here")).unwrap();
        std::os::unix::fs::symlink(&absolute, desk.path("link.glb")).unwrap();
        spellings.extend(["here/cube.glb", "link.glb"]);
    }
    for output in spellings {
        desk.fails(&["bake", "cube.glb", "--effect", "wave", "-o", output], &["would replace"]);
    }
    desk.write("sub/both.toml", "[[object]]\nshape = 'cube'\n[[object]]\nmodel = '../cube.glb'");
    desk.fails(&["bake", "sub/both.toml", "-o", "cube.glb"], &["another name"]);
    assert_eq!(desk.read("cube.glb"), model);

    // A picture that only the model's material names, as a still and as one of a folder's frames.
    desk.write("sub/cube.mtl", "newmtl skin\nmap_Kd 0001.png");
    image::RgbImage::new(2, 2).save(desk.path("sub/0001.png")).unwrap();
    let picture = desk.read("sub/0001.png");
    for output in ["sub/0001.png", "sub/"] {
        desk.fails(&["render", "sub/cube.obj", "--effect", "wave", "-o", output], &["0001.png"]);
    }
    assert_eq!(desk.read("sub/0001.png"), picture);
}
