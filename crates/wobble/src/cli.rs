use std::path::{Path, PathBuf};

use bevy::math::UVec2;
use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};

use crate::bake::Limits;
use crate::error::{Outcome, failure};
use crate::paths::is_model;
use crate::scene::{GALLERY, Scene, Source, Units, Up, effect_keys, read_text};

/// Makes game props look alive. With no command, opens the gallery.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Opens a scene or a model in the studio
    View(Input),
    /// Draws a scene to a PNG, a GIF or numbered PNGs, with no window
    Render {
        #[command(flatten)]
        input: Input,
        /// x.png, x.gif, or a folder ending in /
        #[arg(short, long)]
        output: PathBuf,
        /// The moment of a PNG, in seconds [default: 0.7, or the end of a shorter scene]
        #[arg(long, allow_negative_numbers = true)]
        time: Option<f64>,
        /// In pixels
        #[arg(long, value_name = "WxH", default_value = "640x480", value_parser = size)]
        size: UVec2,
    },
    /// Prints the state of every object, a line of JSON for each frame
    Trace(Input),
    /// Lists a model's parts and size, and what it would hold
    Inspect {
        /// A .glb, .gltf or .obj file
        model: PathBuf,
        /// The node, mesh or material that is the vessel
        #[arg(long)]
        part: Option<String>,
        #[command(flatten)]
        axes: Axes,
        /// Prints JSON
        #[arg(long)]
        json: bool,
    },
    /// Writes an animated GLB that plays in any engine, with no custom shader
    Bake {
        #[command(flatten)]
        input: Input,
        /// x.glb
        #[arg(short, long)]
        output: PathBuf,
        /// Writes the still geometry at this moment, in seconds
        #[arg(long, allow_negative_numbers = true)]
        time: Option<f64>,
        /// The error allowed, in percent of the motion's size
        #[arg(long, default_value_t = Limits::default().error * 100.0, allow_negative_numbers = true)]
        error: f32,
        /// The most morph targets that a mesh may have
        #[arg(long, default_value_t = Limits::default().targets)]
        targets: usize,
        /// Writes each morph target as two, with weights that may be negative, so that Godot shades it rightly
        #[arg(long)]
        godot: bool,
    },
    /// Measures a frame of a scene with and without its effects, and what would make it cheaper
    Bench {
        #[command(flatten)]
        input: Input,
        /// Leaves out the trials of what would make it cheaper
        #[arg(long)]
        totals: bool,
        /// In pixels
        #[arg(long, value_name = "WxH", default_value = "640x480", value_parser = size)]
        size: UVec2,
        /// Prints JSON
        #[arg(long)]
        json: bool,
    },
    /// Prints the JSON Schema of scene files
    Schema,
}

#[derive(Args)]
pub struct Input {
    /// A scene file, a gallery scene's name, or a .glb, .gltf or .obj file with --effect
    pub input: PathBuf,
    /// The effect to give a model
    #[arg(long, value_parser = PossibleValuesParser::new(effect_keys()))]
    pub effect: Option<String>,
    /// The node, mesh or material that takes the effect
    #[arg(long)]
    pub part: Option<String>,
    #[command(flatten)]
    pub axes: Axes,
}

#[derive(Args, Clone, Copy)]
pub struct Axes {
    /// The model's axis that points up [default: y]
    #[arg(long, ignore_case = true)]
    pub up: Option<Up>,
    /// The unit that the model was made in [default: m]
    #[arg(long, ignore_case = true)]
    pub units: Option<Units>,
}

impl Input {
    /// A file wins over a gallery scene of the same name.
    pub fn source(&self) -> Outcome<Source<'_>> {
        let path = &self.input;
        if is_model(path) {
            let scene = Scene::of_model(path, self.part.clone(), self.axes.up, self.axes.units);
            return Ok(Source::Model(
                self.effect.as_deref().into_iter().fold(scene, Scene::showing_off).into(),
            ));
        }
        let given = [
            ("--effect", self.effect.is_some()),
            ("--part", self.part.is_some()),
            ("--up", self.axes.up.is_some()),
            ("--units", self.axes.units.is_some()),
        ];
        if let Some((option, _)) = given.into_iter().find(|(_, given)| *given) {
            return Err(failure!(
                "{option} is for .glb, .gltf and .obj files, and {} is none of those",
                path.display()
            ));
        }
        let entry = GALLERY.iter().find(|entry| Path::new(entry.name) == path && !path.is_file());
        Ok(entry.map_or(Source::File(path), Source::Gallery))
    }

    pub fn scene(&self) -> Outcome<Scene> {
        match self.source()? {
            Source::Model(_) if self.effect.is_none() => Err(failure!(
                "{} is a model; add --effect with one of: {}",
                self.input.display(),
                effect_keys().collect::<Vec<_>>().join(", ")
            )),
            Source::Model(scene) => Ok(*scene),
            Source::Gallery(entry) => entry.scene(),
            Source::File(path) => Scene::parse(&read_text(path)?, path),
        }
    }
}

fn size(text: &str) -> Result<UVec2, String> {
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| {
        Some(UVec2::new(width.trim().parse().ok()?, height.trim().parse().ok()?))
    });
    size.ok_or_else(|| "write it as WIDTHxHEIGHT, such as 960x540".into())
}
