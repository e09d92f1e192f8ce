//! The keys of a scene file. Their comments and ranges are also the JSON Schema's.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bevy::prelude::{Color, Srgba};
use bevy_wobble::{Ingredient, LiquidSource, Painting, Wind, WindSource};
use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wobble_runtime::{Effects, USUAL_DRYING};

use super::{Action, Shape};

/// The newest version of the format.
pub const VERSION: u32 = wobble_runtime::SavedScene::VERSION;

/// A Wobble scene. Lengths are metres, angles are degrees, and Y is up.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// The version of the format.
    #[schemars(range(min = 1))]
    pub version: u32,
    /// In seconds.
    #[schemars(range(min = 0, max = 86_400))]
    #[schemars(extend("x-unit" = "s"))]
    pub duration: f64,
    /// Frames a second.
    #[schemars(range(min = 0.1, max = 10_000))]
    pub fps: f64,
    /// Default: frames the objects.
    pub camera: Camera,
    /// The backdrop and floor.
    pub stage: Stage,
    /// What flags and foliage feel.
    pub wind: Wind,
    /// The liquids that `contents` and `source` name, each in a table of its own. One that is not described is like water.
    pub ingredient: BTreeMap<String, Ingredient>,
    /// The props.
    pub object: Vec<Object>,
    /// Scripted clicks.
    pub poke: Vec<ScriptedPoke>,
    #[serde(skip)]
    pub folder: PathBuf,
    /// The file that it was read from.
    #[serde(skip)]
    pub path: PathBuf,
    /// Painted masks that are newer than their files, by the files' names.
    #[serde(skip)]
    pub paintings: BTreeMap<String, Painting>,
    /// The key of the effect that is to be shown off once the one object's size is known.
    #[serde(skip)]
    pub showcase: Option<String>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: VERSION,
            duration: 4.0,
            fps: 60.0,
            camera: Camera::default(),
            stage: Stage::default(),
            wind: Wind::default(),
            ingredient: BTreeMap::new(),
            object: Vec::new(),
            poke: Vec::new(),
            folder: PathBuf::new(),
            path: PathBuf::new(),
            paintings: BTreeMap::new(),
            showcase: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Camera {
    /// Default: far enough to see every object.
    #[schemars(extend("x-unit" = "m"))]
    pub position: Option<[f32; 3]>,
    /// Default: the middle of the objects.
    #[schemars(extend("x-unit" = "m"))]
    pub look_at: Option<[f32; 3]>,
    /// The height of the view, which makes it orthographic.
    #[schemars(range(min = 1e-6))]
    #[schemars(extend("x-unit" = "m"))]
    pub ortho_height: Option<f32>,
    /// How steeply it looks down, when it has no `position`. Default: from the objects' shape.
    #[schemars(range(min = -89, max = 89))]
    #[schemars(extend("x-unit" = "°"))]
    pub pitch: Option<f32>,
    /// The vertical field of view.
    #[schemars(range(min = 1, max = 170))]
    #[schemars(extend("x-unit" = "°"))]
    pub fov: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: None, look_at: None, ortho_height: None, pitch: None, fov: 30.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Stage {
    /// A plain backdrop of exactly this colour, with no tone mapping. Default: a room, with a table, a wall and a window's light.
    pub background: Option<Hex>,
    /// The colour of the room's wall, or of a plain backdrop's floor.
    pub color: Option<Hex>,
    /// Whether there is a floor, and the room round it.
    pub floor: bool,
    /// Default: under the lowest object.
    #[schemars(extend("x-unit" = "m"))]
    pub floor_height: Option<f32>,
    /// The brightness of the lights.
    #[schemars(range(min = 0, max = 100))]
    pub light: f32,
    /// The depth that puddles lose in a second. They are about 2 mm deep, and with 0 they stay.
    #[schemars(range(min = 0, max = 10))]
    #[schemars(extend("x-unit" = "mm/s"))]
    pub drying: f32,
}

impl Default for Stage {
    fn default() -> Self {
        Self {
            background: None,
            color: None,
            floor: true,
            floor_height: None,
            light: 1.0,
            drying: USUAL_DRYING * 1000.0,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Object {
    /// Default: its model's or shape's.
    pub name: String,
    /// A .glb, .gltf or .obj file.
    pub model: Option<String>,
    /// The model's axis that points up.
    pub up: Up,
    /// The unit that the model was made in.
    pub units: Units,
    /// A built-in model.
    pub shape: Option<Shape>,
    /// The node, mesh or material that takes the effects and the material. Default: all of it.
    pub part: Option<String>,
    /// The model's animation clip to play, in a loop.
    pub animation: Option<String>,
    /// The object that its position, rotation and scale are relative to.
    pub parent: Option<String>,
    /// How it follows its parent.
    pub attach: Attach,
    /// For one that floats: how heavy it is, so that it lies as deep as that says or sinks, and raises the level. Water's is 1000. Default: its origin is its waterline.
    #[schemars(range(min = 1, max = 25_000))]
    #[schemars(extend("x-unit" = "kg/m³"))]
    pub density: Option<f32>,
    /// At time 0.
    #[schemars(extend("x-unit" = "m"))]
    pub position: [f32; 3],
    /// About X, then Y, then Z.
    #[schemars(extend("x-unit" = "°"))]
    pub rotation: [f32; 3],
    /// Along its own axes.
    pub scale: [f32; 3],
    /// Copies along each axis, centred on its position.
    #[schemars(inner(range(min = 1)))]
    pub grid: [u32; 3],
    /// The distance between copies.
    #[schemars(extend("x-unit" = "m"))]
    pub spacing: f32,
    /// Whether coarse triangles are split, so that they can bend.
    pub refine: bool,
    /// Whether it stops streams, cloth and jelly, it raises liquid that it is in, and foliage gives way to it.
    pub obstacle: bool,
    /// Liquid that it pours with no vessel behind it.
    pub source: Option<LiquidSource>,
    /// Wind that it adds, as a fan or a blast does.
    pub wind: Option<WindSource>,
    /// Changes to its material.
    pub material: Option<Material>,
    /// The material for a model that has none.
    #[serde(skip)]
    pub spare_material: Option<Material>,
    /// Its movement.
    pub key: Vec<Key>,
    /// What is done to its liquid or its wind, and when.
    pub action: Vec<Action>,
    /// A fall that another object's first poke sets off.
    pub on_first_poke: Option<Reaction>,
    #[serde(flatten)]
    pub effects: Effects,
}

impl Default for Object {
    fn default() -> Self {
        Self {
            name: String::new(),
            model: None,
            up: Up::Y,
            units: Units::M,
            shape: None,
            part: None,
            animation: None,
            parent: None,
            attach: Attach::Fixed,
            density: None,
            position: [0.0; 3],
            rotation: [0.0; 3],
            scale: [1.0; 3],
            grid: [1; 3],
            spacing: 1.0,
            refine: true,
            obstacle: false,
            source: None,
            wind: None,
            material: None,
            spare_material: None,
            key: Vec::new(),
            action: Vec::new(),
            on_first_poke: None,
            effects: Effects::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Up {
    /// As in glTF.
    #[serde(alias = "Y")]
    Y,
    /// As in Blender, 3ds Max and most CAD.
    #[serde(alias = "Z")]
    Z,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Units {
    /// Metres.
    M,
    /// Centimetres.
    Cm,
    /// Millimetres.
    Mm,
    /// Inches.
    In,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attach {
    /// Rigidly.
    Fixed,
    /// On its deformed surface.
    Ride,
    /// On its liquid.
    Float,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Material {
    /// Multiplies the texture.
    pub color: Option<Hex>,
    /// A PNG or JPEG file, or a built-in picture such as "builtin:banner".
    pub texture: Option<String>,
    /// From polished to matt.
    #[schemars(range(min = 0, max = 1))]
    pub roughness: Option<f32>,
    /// 1 for metal.
    #[schemars(range(min = 0, max = 1))]
    pub metallic: Option<f32>,
    /// The share of light that scatters through it, as through cloth or jelly.
    #[schemars(range(min = 0, max = 1))]
    pub translucency: Option<f32>,
    /// The share of light that refracts through it.
    #[schemars(range(min = 0, max = 1))]
    pub transmission: Option<f32>,
    /// The light that it gives off.
    pub emissive: Option<Hex>,
}

/// What a key leaves out keeps its last value.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Key {
    /// In seconds.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-unit" = "s"))]
    pub time: f64,
    /// Where it is then.
    #[schemars(extend("x-unit" = "m"))]
    pub position: Option<[f32; 3]>,
    /// How it is turned then; 720 is two turns.
    #[schemars(extend("x-unit" = "°"))]
    pub rotation: Option<[f32; 3]>,
    /// Its scale then.
    pub scale: Option<[f32; 3]>,
    /// Speeds up and slows down on the way here, in place of a steady speed.
    pub ease: bool,
    /// Holds still, and jumps here at this time.
    pub teleport: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reaction {
    /// The object whose first poke sets it off. Default: the parent.
    pub of: Option<String>,
    /// Where it ends up. Default: where it is.
    #[schemars(extend("x-unit" = "m"))]
    pub position: Option<[f32; 3]>,
    /// How it ends up turned.
    #[schemars(extend("x-unit" = "°"))]
    pub rotation: Option<[f32; 3]>,
    /// Seconds that it takes, with a small bounce.
    #[schemars(range(min = 0.001))]
    #[schemars(extend("x-unit" = "s"))]
    pub duration: f32,
}

impl Default for Reaction {
    fn default() -> Self {
        Self { of: None, position: None, rotation: None, duration: 0.8 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScriptedPoke {
    /// In seconds.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-unit" = "s"))]
    pub time: f64,
    /// Where its ray starts.
    #[schemars(extend("x-unit" = "m"))]
    pub from: [f32; 3],
    /// A point that its ray passes through.
    #[schemars(extend("x-unit" = "m"))]
    pub toward: [f32; 3],
    /// A multiple of the jelly's amplitude.
    #[schemars(range(min = -10, max = 10))]
    pub strength: f32,
    /// Seconds for which the finger stays there, and presses.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-unit" = "s"))]
    pub hold: f64,
    /// How far the finger moves that spot while it holds. Default: it presses toward the middle.
    #[schemars(extend("x-unit" = "m"))]
    pub pull: Option<[f32; 3]>,
    /// Whether it also plays in a window, where the user can click instead.
    pub in_window: bool,
}

impl Default for ScriptedPoke {
    fn default() -> Self {
        Self {
            time: 0.0,
            from: [0.0, 3.0, 0.0],
            toward: [0.0; 3],
            strength: 1.0,
            hold: 0.0,
            pull: None,
            in_window: true,
        }
    }
}

/// A colour, such as "#a01030".
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String", inline, extend("format" = "color"))]
pub struct Hex(pub Color);

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let color = Srgba::hex(text.trim())
            .map_err(|_| format!("{text:?} is not a colour; write one like \"#a01030\""))?;
        Ok(Self(color.into()))
    }
}

impl From<Hex> for String {
    fn from(hex: Hex) -> Self {
        hex.0.to_srgba().to_hex().to_lowercase()
    }
}
