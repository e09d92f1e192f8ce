//! What is too large is refused before the work starts. A test that did the work would never end.

use crate::desk::*;

#[test]
fn f13_what_is_past_a_limit_is_refused() {
    let desk = Desk::new();
    desk.write("slow.toml", "[[object]]\nshape = 'gumdrop'\npulse = { period = 86400 }");
    desk.fails(&["bake", "slow.toml", "-o", "x.glb"], &["1000000 steps", "`period`"]);
    desk.write("quick.toml", "fps = 10000\n[[object]]\nshape = 'gumdrop'\nwave = {}");
    for (command, output) in [("bake", "x.glb"), ("render", "x.png")] {
        desk.fails(
            &[command, "quick.toml", "-o", output, "--time", "86400"],
            &["1000000 steps", "--time"],
        );
    }
    desk.write("many.toml", "[[object]]\nshape = 'plane'\n".repeat(200_001));
    desk.fails(&["trace", "many.toml"], &["many.toml:400001", "200000 objects"]);
    desk.write(
        "many.obj",
        format!("v 0 0 0\nv 1 0 0\nv 0 1 1\n{}", "o part\nf 1 2 3\n".repeat(100_001)),
    );
    desk.fails(&["inspect", "many.obj"], &["100000 nodes"]);
    desk.write(
        "field.toml",
        "duration = 10\n[[object]]\nshape = 'flag'\nflag = {}\ngrid = [20, 1, 20]",
    );
    desk.fails(&["bake", "field.toml", "-o", "x.glb"], &["40000000 vertices"]);
}

#[test]
fn f11_the_deepest_tree_that_is_allowed_plays() {
    let chain = |count: u32| -> String {
        let link = |at| {
            format!(
                "[[object]]\nname = '{at}'\nshape = 'plane'\nposition = [1, 0, 0]\nparent = '{}'\n",
                at - 1
            )
        };
        format!(
            "duration = 0\n[[object]]\nname = '0'\nshape = 'plane'\n{}",
            String::from_iter((1..=count).map(link))
        )
    };
    let desk = Desk::new();
    assert_eq!(desk.trace(chain(5000))[0]["objects"]["5000"]["world_from_object"][12], 5000.0);
    desk.write("deep.toml", chain(5001)).fails(&["trace", "deep.toml"], &["5000 ancestors"]);
}
