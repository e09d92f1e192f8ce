//! Gives a specular-glossiness material the metallic-roughness form that engines read now.

use bevy::math::Vec3;
use serde_json::{Value, json};

use crate::glb::json::{items_mut, number, numbers};

const EXTENSION: &str = "KHR_materials_pbrSpecularGlossiness";
/// What a surface that is not metal reflects head on.
const DIELECTRIC: f32 = 0.04;

pub(super) fn tidy(root: &mut Value) {
    for material in items_mut(root, "materials") {
        let old = &material["extensions"][EXTENSION];
        if old.is_object() && material["pbrMetallicRoughness"].is_null() {
            material["pbrMetallicRoughness"] = converted(old);
        }
    }
    if let Some(required) = root.get_mut("extensionsRequired").and_then(Value::as_array_mut) {
        required.retain(|name| name != EXTENSION);
    }
}

fn converted(old: &Value) -> Value {
    let [red, green, blue, alpha] = numbers(&old["diffuseFactor"]).unwrap_or([1.0; 4]);
    let diffuse = Vec3::new(red, green, blue);
    // A texture's factors are usually 1, which would make all of it polished metal.
    let (specular, gloss) = match old["specularGlossinessTexture"].is_null() {
        true => (
            numbers(&old["specularFactor"]).map_or(Vec3::ONE, Vec3::from),
            number(&old["glossinessFactor"]).unwrap_or(1.0),
        ),
        false => (Vec3::splat(DIELECTRIC), 0.5),
    };
    // The base colour and the metalness that scatter and reflect as much light.
    let (scattered, reflected) = (diffuse * (1.0 - specular.max_element()), specular.max_element());
    let linear = scattered.max_element() / (1.0 - DIELECTRIC) + reflected - 2.0 * DIELECTRIC;
    let root = (linear * linear + 4.0 * DIELECTRIC * (reflected - DIELECTRIC).max(0.0)).sqrt();
    let metallic = if reflected > DIELECTRIC { (root - linear) / (2.0 * DIELECTRIC) } else { 0.0 };
    let metallic = metallic.clamp(0.0, 1.0);
    let base =
        scattered / (1.0 - DIELECTRIC) + (specular - DIELECTRIC * (1.0 - metallic)).max(Vec3::ZERO);
    let mut new = json!({
        "baseColorFactor": base.clamp(Vec3::ZERO, Vec3::ONE).extend(alpha),
        "metallicFactor": metallic,
        "roughnessFactor": (1.0 - gloss).clamp(0.0, 1.0),
    });
    if old["diffuseTexture"].is_object() {
        new["baseColorTexture"] = old["diffuseTexture"].clone();
    }
    new
}
