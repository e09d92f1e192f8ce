//! Bevy's materials and textures, as glTF's.

use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler};
use bevy::math::Affine2;
use bevy::mesh::UvChannel;
use bevy::prelude::*;
use bevy_wobble::tools::Snapshot;
use serde_json::{Value, json};

use crate::glb::Glb;

pub(super) fn add(glb: &mut Glb, world: &World, snapshot: &Snapshot, two_sided: bool) -> usize {
    let material = &snapshot.material;
    let strength = material.emissive.to_vec3().max_element().max(1.0);
    let mut json = json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": material.base_color.to_linear().to_vec4().clamp(Vec4::ZERO, Vec4::ONE),
            "metallicFactor": material.metallic,
            "roughnessFactor": material.perceptual_roughness,
        },
        "emissiveFactor": material.emissive.to_vec3() / strength,
        "doubleSided": two_sided,
    });
    match material.alpha_mode {
        AlphaMode::Opaque => {}
        AlphaMode::Mask(cutoff) => {
            (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), cutoff.into())
        }
        _ => json["alphaMode"] = "BLEND".into(),
    }
    let extensions = [
        (
            strength > 1.0,
            "KHR_materials_emissive_strength",
            json!({ "emissiveStrength": strength }),
        ),
        (
            material.specular_transmission > 0.0,
            "KHR_materials_transmission",
            json!({ "transmissionFactor": material.specular_transmission }),
        ),
        (material.unlit, "KHR_materials_unlit", json!({})),
    ];
    for (_, name, settings) in extensions.into_iter().filter(|(applies, ..)| *applies) {
        extend(glb, &mut json, name, settings);
    }

    let slots = [
        (true, "baseColorTexture", &material.base_color_texture, &material.base_color_channel),
        (
            true,
            "metallicRoughnessTexture",
            &material.metallic_roughness_texture,
            &material.metallic_roughness_channel,
        ),
        (false, "normalTexture", &material.normal_map_texture, &material.normal_map_channel),
        (false, "occlusionTexture", &material.occlusion_texture, &material.occlusion_channel),
        (false, "emissiveTexture", &material.emissive_texture, &material.emissive_channel),
    ];
    for (is_pbr, name, image, channel) in slots {
        let set = usize::from(*channel == UvChannel::Uv1);
        let has_uvs = snapshot.uvs[..=set].iter().all(|uvs| !uvs.is_empty());
        if let Some(index) =
            image.as_ref().filter(|_| has_uvs).and_then(|image| texture(glb, world, image))
        {
            let mut slot = json!({ "index": index, "texCoord": set });
            if material.uv_transform != Affine2::IDENTITY {
                let (scale, angle, offset) = material.uv_transform.to_scale_angle_translation();
                extend(
                    glb,
                    &mut slot,
                    "KHR_texture_transform",
                    json!({ "offset": offset, "rotation": -angle, "scale": scale }),
                );
            }
            (if is_pbr { &mut json["pbrMetallicRoughness"] } else { &mut json })[name] = slot;
        }
    }
    glb.share("materials", json)
}

fn extend(glb: &mut Glb, owner: &mut Value, extension: &str, settings: Value) {
    glb.share("extensionsUsed", extension.into());
    owner["extensions"][extension] = settings;
}

fn texture(glb: &mut Glb, world: &World, handle: &Handle<Image>) -> Option<usize> {
    if let Some(&known) = glb.textures.get(&handle.id()) {
        return known;
    }
    let image = world.resource::<Assets<Image>>().get(handle)?;
    let index = png(image).map(|bytes| {
        let view = glb.view(&bytes, None);
        let (source, sampler) = (
            glb.add("images", json!({ "bufferView": view, "mimeType": "image/png" })),
            glb.share("samplers", sampler(image)),
        );
        glb.add("textures", json!({ "source": source, "sampler": sampler }))
    });
    glb.textures.insert(handle.id(), index);
    index
}

fn png(image: &Image) -> Option<Vec<u8>> {
    let texel = |x: u32, y: u32| match image.get_color_at(x, y) {
        Ok(Color::Srgba(color)) => color.to_u8_array(),
        other => other.unwrap_or_default().to_linear().to_u8_array(),
    };
    image.get_color_at(0, 0).ok()?;
    let mut bytes = std::io::Cursor::new(Vec::new());
    let picture =
        image::RgbaImage::from_fn(image.width(), image.height(), |x, y| texel(x, y).into());
    picture.write_to(&mut bytes, image::ImageFormat::Png).ok()?;
    Some(bytes.into_inner())
}

fn sampler(image: &Image) -> Value {
    let ImageSampler::Descriptor(sampler) = &image.sampler else {
        return json!({});
    };
    let wrap = |mode: ImageAddressMode| match mode {
        ImageAddressMode::Repeat => 10497,
        ImageAddressMode::MirrorRepeat => 33648,
        _ => 33071,
    };
    let filter = if sampler.mag_filter == ImageFilterMode::Nearest { 9728 } else { 9729 };
    json!({ "wrapS": wrap(sampler.address_mode_u), "wrapT": wrap(sampler.address_mode_v), "magFilter": filter })
}
