//! Materials within Bevy's limits: two sets of UVs, one transform for all textures, and 8-bit pictures.

use bevy::math::{Affine2, Vec2};
use image::ImageFormat;
use serde_json::{Value, json};

use super::Drawn;
use crate::codec::{decode, encode_png};
use crate::glb::json::{fields, index, number, numbers, pick, retain_slots};

/// The textures that Bevy draws, the most telling first.
const SLOTS: [&str; 5] = [
    "baseColorTexture",
    "emissiveTexture",
    "normalTexture",
    "metallicRoughnessTexture",
    "occlusionTexture",
];

/// How a texture lies on a mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mapping {
    pub set: usize,
    pub transform: Affine2,
}

/// What to put in place of each of a mesh's two sets of UVs.
pub(super) type UvPlan = [Option<Mapping>; 2];

impl Mapping {
    fn of(slot: &Value) -> Self {
        let given = &slot["extensions"]["KHR_texture_transform"];
        let transform = Affine2::from_scale_angle_translation(
            numbers(&given["scale"]).map_or(Vec2::ONE, Vec2::from),
            -number(&given["rotation"]).unwrap_or(0.0),
            numbers(&given["offset"]).map_or(Vec2::ZERO, Vec2::from),
        );
        Self { set: index(&given["texCoord"]).or(index(&slot["texCoord"])).unwrap_or(0), transform }
    }
}

impl Drawn<'_> {
    pub(super) fn material(&mut self, material: &Value) -> UvPlan {
        let owner = |name: &str| material["pbrMetallicRoughness"].get(name).or(material.get(name));
        let mut mappings: Vec<Mapping> = Vec::new();
        for mapping in SLOTS.into_iter().filter_map(owner).map(Mapping::of) {
            mappings.extend(Some(mapping).filter(|new| !mappings.contains(new)));
        }
        // Bevy moves every texture by the base colour's transform. Any other case needs new UVs.
        let shared = owner(SLOTS[0]).map_or(Affine2::IDENTITY, |slot| Mapping::of(slot).transform);
        let is_native = mappings.iter().all(|it| it.set < 2 && it.transform == shared);
        let mut plan = UvPlan::default();
        mappings.truncate(2);
        mappings.sort_by_key(|it| it.set > 1 || it.transform != Affine2::IDENTITY);
        for mapping in mappings.into_iter().filter(|_| !is_native) {
            // Masks read the first set, so that is the last to be changed.
            let stays = mapping.set < 2 && mapping.transform == Affine2::IDENTITY;
            let channel = if stays { mapping.set } else { usize::from(plan[1].is_none()) };
            plan[channel] = Some(mapping);
        }

        let mut copy = material.clone();
        retain_slots(&mut copy, &mut |name, slot| {
            let mapping = Mapping::of(slot);
            let channel = match is_native {
                true => Some(mapping.set),
                false => plan.iter().position(|planned| *planned == Some(mapping)),
            };
            let drawn = match channel {
                _ if name == "diffuseTexture" => return false,
                _ if !SLOTS.contains(&name) => Err("Bevy draws no such texture".into()),
                None => Err("its textures have more than two sets of UVs and transforms".into()),
                Some(channel) => {
                    self.texture(name, slot).map(|at| json!({ "index": at, "texCoord": channel }))
                }
            };
            let transform = pick(
                &slot["extensions"]["KHR_texture_transform"],
                &["offset", "rotation", "scale"],
            );
            match drawn {
                Ok(drawn) => *slot = drawn,
                Err(cause) => {
                    self.warnings.insert(format!(
                        "a material's {} is not drawn: {cause}",
                        name.escape_debug()
                    ));
                    return false;
                }
            }
            if is_native && name == SLOTS[0] {
                slot["extensions"]["KHR_texture_transform"] = transform;
            }
            true
        });
        self.glb.add("materials", copy);
        plan
    }

    fn texture(&mut self, slot_name: &str, slot: &Value) -> Result<usize, String> {
        let source = &self.document.glb;
        let texture = source.get("textures", &slot["index"]);
        let others = fields(&texture["extensions"]).map(|(_, other)| other);
        let picture = std::iter::once(texture).chain(others).find_map(|it| index(&it["source"]));
        // Bevy has no factor for these two, so it goes into the picture.
        let factor = match slot_name {
            "normalTexture" => number(&slot["scale"]),
            "occlusionTexture" => number(&slot["strength"]),
            _ => None,
        };
        let factor =
            factor.filter(|&factor| factor != 1.0).map(|it| (slot_name == "normalTexture", it));
        let key = (picture.unwrap_or(usize::MAX), factor.map(|(kind, it)| (kind, it.to_bits())));
        if !self.pictures.contains_key(&key) {
            let picture = self.picture(key.0, factor);
            self.pictures.insert(key, picture);
        }
        let mut copy = pick(texture, &["sampler"]);
        copy["source"] = self.pictures[&key].clone()?.into();
        // Bevy reads each texture as sRGB or as linear, and never as both.
        copy["name"] = if SLOTS[..2].contains(&slot_name) { "colour" } else { "data" }.into();
        Ok(self.glb.share("textures", copy))
    }

    /// `factor` is a normal map's scale, with `true`, or the strength of an occlusion map.
    fn picture(&mut self, at: usize, factor: Option<(bool, f32)>) -> Result<usize, String> {
        let source = &self.document.glb;
        let image = &source.root["images"][at];
        if image["mimeType"] == "image/ktx2" {
            return Err("it is KTX2 (KHR_texture_basisu); export it with PNG, JPEG or WebP".into());
        }
        let picture = decode(source.held_by(image))?;
        let formats = [ImageFormat::Png, ImageFormat::Jpeg];
        if formats.iter().any(|format| image["mimeType"] == format.to_mime_type())
            && picture.color().bytes_per_pixel() == picture.color().channel_count()
            && factor.is_none()
        {
            return Ok(at);
        }
        let mut picture = picture.into_rgba8();
        if let Some((is_normal, factor)) = factor {
            let (channels, pivot) = if is_normal { (2, 127.5) } else { (1, 255.0) };
            for value in picture.pixels_mut().flat_map(|pixel| &mut pixel.0[..channels]) {
                *value = (pivot + (f32::from(*value) - pivot) * factor).round() as u8;
            }
        }
        Ok(self.glb.image(json!({}), &encode_png(&picture)?, ImageFormat::Png.to_mime_type()))
    }
}
