//! An OBJ's materials, as glTF's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use image::ImageFormat;
use serde_json::{Value, json};

use super::statements::{Statement, find_file, statements};
use crate::codec::{decode, encode_png};
use crate::glb::{Document, Glb};
use crate::inputs::Inputs;

const CLAMP_TO_EDGE: u32 = 33071;

/// A material's file, and its statements by their keywords in lower case.
struct Definition(PathBuf, HashMap<String, Statement>);

pub(super) struct Materials<'a> {
    model: &'a Path,
    inputs: &'a Inputs,
    defined: HashMap<String, Definition>,
    added: HashMap<Option<String>, usize>,
    lacks_library: bool,
}

impl<'a> Materials<'a> {
    pub fn read(libraries: &[String], model: &'a Path, inputs: &'a Inputs) -> Self {
        let folder = model.parent().unwrap_or(Path::new(""));
        // A line names one file that has spaces in its name, or several files.
        let files = libraries.iter().flat_map(|line| match find_file(folder, line) {
            whole if whole.is_file() || !line.to_lowercase().contains(".mtl ") => vec![whole],
            _ => line
                .split_whitespace()
                .take_while(|it| !it.starts_with('#'))
                .map(|it| find_file(folder, it))
                .collect(),
        });
        let (mut defined, mut lacks_library) = (HashMap::new(), libraries.is_empty());
        for path in files {
            let bytes = inputs.read(&path).inspect_err(|error| {
                warn!("cannot read {}: {error}; a plain material is used", path.display());
                lacks_library = true;
            });
            let mut found: Vec<(String, Definition)> = Vec::new();
            for statement in statements(&bytes.unwrap_or_default()) {
                match (statement.keyword().to_lowercase(), found.last_mut()) {
                    (keyword, _) if keyword == "newmtl" => {
                        found.push((
                            statement.rest().into(),
                            Definition(path.clone(), HashMap::new()),
                        ));
                    }
                    (keyword, Some((_, own))) => _ = own.1.insert(keyword, statement),
                    (_, None) => {}
                }
            }
            // The first library that has a name wins.
            found.into_iter().for_each(|(name, own)| _ = defined.entry(name).or_insert(own));
        }
        Self { model, inputs, defined, added: HashMap::new(), lacks_library }
    }

    /// The index of the material with this name, or of a plain one.
    pub fn add(&mut self, document: &mut Document, name: Option<&str>) -> usize {
        if let Some(&known) = self.added.get(&name.map(str::to_owned)) {
            return known;
        }
        let mut material = json!({ "pbrMetallicRoughness": {
            "baseColorFactor": [0.62, 0.62, 0.62, 1], "metallicFactor": 0, "roughnessFactor": 0.35,
        } });
        match name.map(|name| (name, self.defined.get(name))) {
            Some((name, Some(definition))) => {
                (material["name"], document.is_bare) = (name.into(), false);
                definition.apply(&mut material, document, self.inputs);
            }
            Some((name, None)) if !self.lacks_library => {
                warn!(
                    "{}: no MTL file has its material {name:?}; a plain one is used",
                    self.model.display()
                );
            }
            _ => {}
        }
        let at = document.glb.add("materials", material);
        self.added.insert(name.map(str::to_owned), at);
        at
    }
}

impl Definition {
    fn numbers(&self, keyword: &str) -> Option<Vec<f32>> {
        let numbers = self.1.get(keyword)?.numbers(1);
        numbers.inspect_err(|cause| warn!("{}, {cause}", self.0.display())).ok()
    }

    /// One number is a grey.
    fn color(&self, keyword: &str) -> Option<Vec3> {
        let numbers = self.numbers(keyword)?;
        Some(numbers.get(..3).map_or(Vec3::splat(numbers[0]), Vec3::from_slice).max(Vec3::ZERO))
    }

    fn apply(&self, material: &mut Value, document: &mut Document, inputs: &Inputs) {
        let number = |keyword: &str| Some(self.numbers(keyword)?[0]);
        let mut leave_out = |keyword: &str, cause: &str| {
            warn!("{}: its {keyword} is left out: {cause}", self.0.display());
            document.left_out.push(format!("a material's {keyword}"));
        };
        let mut map = |keyword: &str| {
            let slot = self.slot(self.1.get(keyword)?, &mut document.glb, inputs);
            slot.inspect_err(|cause| leave_out(keyword, cause)).ok()
        };
        let (diffuse, emissive, normal) = (map("map_kd"), map("map_ke"), map("norm"));
        let file = |keyword: &str| self.1.get(keyword).map(|it| it.rest().rsplit(' ').next());
        let has_alpha = diffuse.is_some() && file("map_d") == file("map_kd");
        let others = ["bump", "disp", "map_bump", "map_d", "map_ks", "map_ns", "map_pm", "map_pr"];
        for keyword in others
            .into_iter()
            .filter(|&it| self.1.contains_key(it) && !(it == "map_d" && has_alpha))
        {
            leave_out(keyword, "glTF has no such map; export the model as glTF to keep it");
        }

        // Exporters write a grey beside a texture, and do not mean it to darken that.
        let color = if diffuse.is_some() { Some(Vec3::ONE) } else { self.color("kd") };
        let alpha =
            number("d").or(number("tr").map(|clear| 1.0 - clear)).unwrap_or(1.0).clamp(0.0, 1.0);
        // Blender's measure of how a Phong exponent looks.
        let roughness = number("pr").or(number("ns").map(|ns| 1.0 - (ns.max(0.0) / 1000.0).sqrt()));
        let pbr = &mut material["pbrMetallicRoughness"];
        pbr["baseColorFactor"] =
            json!(color.unwrap_or(Vec3::splat(0.62)).min(Vec3::ONE).extend(alpha));
        for (key, value) in [("roughnessFactor", roughness), ("metallicFactor", number("pm"))] {
            value.into_iter().for_each(|value| pbr[key] = value.clamp(0.0, 1.0).into());
        }
        diffuse.into_iter().for_each(|slot| pbr["baseColorTexture"] = slot);
        if alpha < 1.0 || has_alpha {
            material["alphaMode"] = if alpha < 1.0 { "BLEND" } else { "MASK" }.into();
        }
        let glow = self
            .color("ke")
            .filter(|glow| *glow != Vec3::ZERO)
            .or(emissive.as_ref().map(|_| Vec3::ONE));
        if let Some(glow) = glow {
            let strength = glow.max_element().max(1.0);
            material["emissiveFactor"] = json!(glow / strength);
            if strength > 1.0 {
                material["extensions"]["KHR_materials_emissive_strength"] =
                    json!({ "emissiveStrength": strength });
            }
        }
        for (key, slot) in [("emissiveTexture", emissive), ("normalTexture", normal)] {
            slot.into_iter().for_each(|slot| material[key] = slot);
        }
    }

    fn slot(&self, map: &Statement, glb: &mut Glb, inputs: &Inputs) -> Result<Value, String> {
        let (mut rest, mut texture) = (map.rest(), json!({}));
        let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
        let split = |text| {
            str::split_once(text, char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
        };
        while let Some((option, after)) = split(rest).filter(|(word, _)| word.starts_with('-')) {
            // An option has up to three numbers, or else one word.
            let mut numbers = Vec::new();
            rest = after;
            while let Some((number, after)) =
                split(rest).and_then(|(word, after)| Some((word.parse::<f32>().ok()?, after)))
            {
                numbers.push(if number.is_finite() { number } else { 0.0 });
                rest = after;
            }
            match (option, numbers.as_slice()) {
                ("-s", [u, v @ ..]) => scale = Vec2::new(*u, v.first().copied().unwrap_or(1.0)),
                ("-o", [u, v @ ..]) => offset = Vec2::new(*u, v.first().copied().unwrap_or(0.0)),
                (_, []) => {
                    let (word, after) = split(rest).unwrap_or(("", rest));
                    if (option, word) == ("-clamp", "on") {
                        let sampler = json!({ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE });
                        texture["sampler"] = glb.share("samplers", sampler).into();
                    }
                    rest = after;
                }
                _ => {}
            }
        }
        let path = find_file(self.0.parent().unwrap_or(Path::new("")), rest);
        let unreadable = |cause: String| format!("cannot read {}: {cause}", path.display());
        let bytes =
            inputs.read(&path).map_err(|error| unreadable(format!("{error}; check the path")))?;
        let (bytes, format) = match image::guess_format(&bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => (bytes, format),
            _ => (encode_png(&decode(&bytes).map_err(unreadable)?.into_rgba8())?, ImageFormat::Png),
        };
        texture["source"] = glb.image(json!({}), &bytes, format.to_mime_type()).into();
        let mut slot = json!({ "index": glb.share("textures", texture) });
        if (scale, offset) != (Vec2::ONE, Vec2::ZERO) {
            // OBJ's V runs up, and glTF's down.
            let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
            slot["extensions"]["KHR_texture_transform"] =
                json!({ "scale": scale, "offset": offset });
        }
        Ok(slot)
    }
}
