//! No command harms a file that is not its output, or leaves one half written.

use crate::desk::*;

fn listing(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = desk.path(folder).read_dir().unwrap();
    let mut names: Vec<String> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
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

#[test]
fn f5_a_shorter_render_replaces_the_old_frames_and_nothing_else() {
    let desk = Desk::new();
    let render = |frames: u32| {
        desk.write("a.toml", format!("duration = {frames}\nfps = 1\n[[object]]\nshape = 'cube'"));
        ["render", "a.toml", "-o", "out/", "--size", "8x8"]
    };
    desk.ok(&render(4));
    desk.write("out/best.png", desk.read("out/0003.png")).write("out/notes.txt", "mine");
    image::RgbImage::new(2, 2).save(desk.path("out/2024.png")).unwrap();
    desk.ok(&render(2));
    assert_eq!(
        listing(&desk, "out"),
        ["0000.png", "0001.png", "2024.png", "best.png", "notes.txt"]
    );
    desk.write("out/0002.png", desk.read("out/2024.png"))
        .fails(&render(2), &["0002.png", "next frame"]);
}

#[test]
#[cfg(unix)]
fn f5_an_interrupted_command_leaves_nothing() {
    use std::io::{BufRead, BufReader};

    let desk = Desk::new();
    // The poke's warning says that the work is under way.
    desk.write(
        "long.toml",
        "duration = 1500\n[[object]]\nshape = 'gumdrop'\nliquid = {}\n[[poke]]\ntime = 0.03",
    );
    for line in [&["bake", "-o", "x.glb"][..], &["render", "-o", "out/", "--size", "8x8"]] {
        let mut command = desk.command(&[line, &["long.toml"]].concat());
        let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
        let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(messages.any(|message| message.unwrap().contains("hits no jelly")));
        let interrupt = format!("kill -INT {}", child.id());
        std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(listing(&desk, ""), ["long.toml"]);
    }
}
