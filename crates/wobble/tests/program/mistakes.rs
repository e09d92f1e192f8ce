use crate::desk::*;

#[test]
fn a_mistake_in_a_scene_is_pointed_at_by_its_line() {
    let desk = Desk::new();
    let cases: [(&str, &[&str]); 15] = [
        ("[object.liquid]\nfil = 0.5", &["bad.toml:4", "did you mean `fill`"]),
        ("[object.liquid]\nfill = 60", &["bad.toml:4", "from 0 to 1"]),
        ("[object.liquid]\nfill = nan", &["bad.toml:4", "NaN"]),
        ("[object.liquid]\ncolor = 'reddish'", &["bad.toml:4", "#a01030"]),
        ("[object.liquid]\npreset = 'win'", &["bad.toml:4", "`wine`"]),
        ("position = [0, inf, 0]", &["bad.toml:3", "inf"]),
        ("position = [0, 1]", &["bad.toml:3", "3"]),
        ("grid = [1000, 1000, 1000]", &["bad.toml:1", "200000 objects"]),
        (
            "grid = [2, 1, 1]\n[[object]]\nshape = 'cube'\nname = 'flask[1]'",
            &["bad.toml:4", "`flask[1]`"],
        ),
        (r#"material.texture = "maps\bark.png""#, &["bad.toml:3", "backslash"]),
        (r#"material.texture = "maps\oak.png""#, &["bad.toml:3", "backslash"]),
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
