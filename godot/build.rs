//! Writes the runtime's shaders as GLSL, and the rules for each node's properties.

use std::error::Error;
use std::path::PathBuf;

use serde_json::{Value, json};
use wobble_runtime::{Effects, USUAL_DRYING};
use wobble_translate::schema::{self, Detail};
use wobble_translate::shaders::Library;

fn main() -> Result<(), Box<dyn Error>> {
    let mut rules = schema::rules(&schema::definitions(), Detail::Described);
    let mut refine = rules["Settings"]["keys"]["refine"].clone();
    refine["usual"] = true.into();
    for key in Effects::DEFORMERS {
        let name = rules["Settings"]["keys"][key]["is"].as_str().unwrap_or_default().to_owned();
        rules[name]["keys"]["refine"] = refine.clone();
    }
    // The node's own stands for it.
    rules["LiquidSource"]["keys"].as_object_mut().and_then(|keys| keys.shift_remove("position"));
    rules["Obstacle"] = json!({ "keys": {}, "about": "Its parent's meshes stop liquid, cloth and jelly, and foliage gives way to them." });
    rules["Carrier"] = json!({
        "about": "Its children float on its parent's liquid, or ride its parent's deformed surface.",
        "keys": {
            "density": { "type": "number", "least": 1, "unit": "kg/m³", "about": "They lie as deep as this says, or sink; water's is 1000. Default: the first one's origin is their waterline." },
        },
    });
    rules["World"] = json!({
        "about": "Where spilled liquid lands, and how long it stays.",
        "keys": {
            "floor": { "type": "number", "unit": "m", "about": "The height of a floor that has no collision shape. Default: liquid vanishes a metre under the lowest open vessel." },
            "drying": { "type": "number", "least": 0, "unit": "mm/s", "usual": 1000.0 * USUAL_DRYING, "about": "The depth that puddles lose in a second. With 0 they stay." },
            "collision_mask": { "type": "layers", "usual": u32::MAX, "about": "The physics layers that streams and drops land on." },
        },
    });

    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(folder.join("rules.json"), rules.to_string())?;
    std::fs::write(folder.join("glsl.json"), Value::from(Library::default().glsl()?).to_string())?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
