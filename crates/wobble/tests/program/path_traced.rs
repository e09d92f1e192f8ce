//! Vessels of water beside a path tracer's pictures of them, which lie next to the public models.

use std::path::Path;

use image::RgbImage;

use crate::desk::*;
use crate::public_models::models;

fn blurred(path: &Path) -> RgbImage {
    image::imageops::blur(&image::open(path).unwrap().into_rgb8(), 1.5)
}

/// The difference from the path tracer inside the vessel's outline, as a share of that of drawing no vessel.
#[test]
#[ignore = "needs WOBBLE_MODELS"]
fn refraction_is_near_a_path_tracer_s_with_and_without_depth() {
    let (desk, folder) = (Desk::new(), models().join("../optics"));
    for name in ["tumbler", "flask", "empty"] {
        let file = |ending: &str| folder.join(format!("{name}.{ending}"));
        let (reference, outline) = (
            blurred(&file("reference.png")),
            image::open(file("outline.png")).unwrap().into_luma8(),
        );
        let error = |path: &Path| -> f32 {
            let picture = blurred(path);
            let inside = picture
                .pixels()
                .zip(reference.pixels())
                .zip(outline.pixels())
                .filter(|(_, mask)| mask[0] > 0);
            inside
                .flat_map(|((own, true_color), _)| {
                    (0..3).map(|at| f32::from(own[at].abs_diff(true_color[at])))
                })
                .sum()
        };
        for (limits, most) in [("functionality", 0.25), ("webgl2", 0.4)] {
            let scene = file("toml").display().to_string();
            let mut render = desk.command(&[
                "render", &scene, "--time", "0.1", "--size", "320x320", "-o", "own.png",
            ]);
            assert!(render.env("WGPU_SETTINGS_PRIO", limits).status().unwrap().success());
            let score = error(&desk.path("own.png")) / error(&folder.join("nothing.png"));
            println!("{name}, {limits}: {score:.2}");
            assert!(score <= most, "{name}, {limits}: {score}");
        }
    }
}
