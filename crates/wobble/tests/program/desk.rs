use std::path::PathBuf;
use std::process::{Command, Output};

use bevy::math::Vec3;
use serde_json::Value;

use crate::glb::Baked;

pub const CUBE_OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n\
    f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

/// A folder to run the program in.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wobble"));
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    /// With no graphics driver, unless the command draws.
    pub fn run(&self, arguments: &[&str]) -> Output {
        let mut command = self.command(arguments);
        if !matches!(arguments[0], "render" | "bench") {
            command.env("WGPU_BACKEND", "none");
        }
        command.output().unwrap()
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments:?}: {}", text(&output.stderr));
        text(&output.stdout)
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(arguments)).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, arguments: &[&str], words: &[&str]) {
        let output = self.run(arguments);
        let message = text(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{arguments:?}: {message}");
        assert!(
            words.iter().all(|word| message.contains(word)),
            "{message:?} lacks one of {words:?}"
        );
        assert!(!message.contains("panicked") && output.stdout.is_empty(), "{message}");
    }

    #[track_caller]
    pub fn trace(&self, scene: impl AsRef<[u8]>) -> Vec<Value> {
        let lines = self.write("scene.toml", scene).ok(&["trace", "scene.toml"]);
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// With the report.
    #[track_caller]
    pub fn bake(&self, scene: &str, options: &[&str]) -> (Baked, String) {
        let report = self.write("scene.toml", scene).ok(&[
            &["bake", "scene.toml", "-o", "out.glb"],
            options,
        ]
        .concat());
        (Baked::new(&self.read("out.glb")), report)
    }

    #[track_caller]
    pub fn still(&self, scene: &str, time: f32) -> Baked {
        self.bake(scene, &["--time", &time.to_string()]).0
    }

    pub fn picture(&self, name: &str) -> image::RgbImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgb8()
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

pub fn vector(value: &Value) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| number(&value[axis])))
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
