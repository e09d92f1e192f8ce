//! What a scene and its effects change in a model's materials, and the materials that they add.

use bevy::prelude::*;
use bevy_wobble::SourceMaterial;
use bevy_wobble::tools::export::Look;
use image::RgbaImage;
use serde_json::{Value, json};
use wobble_runtime::liquid::PlainLook;

use super::Bake;
use super::sample::Piece;
use crate::codec::encode_png;
use crate::glb::json::{numbers, take};
use crate::scene::Object;
use crate::show::Original;

/// The material that a mesh entity has, or had before an effect took it over.
pub(super) fn live_material(world: &World, entity: Entity) -> Option<AssetId<StandardMaterial>> {
    let plain = world.get::<MeshMaterial3d<StandardMaterial>>(entity).map(|material| material.id());
    plain.or(world.get::<SourceMaterial>(entity).map(|source| source.0.id()))
}

impl Bake<'_> {
    /// `given` is the primitive's material in the bake, and `width` its narrowest side.
    pub(super) fn dress(
        &mut self,
        given: Option<usize>,
        (object, piece): (&Object, &Piece),
        has_uvs: bool,
        width: f32,
    ) -> Option<usize> {
        let old = given.map_or(json!({}), |at| self.glb.root["materials"][at].clone());
        let mut material = old.clone();
        let live = live_material(self.world, piece.entity);
        let live = live.and_then(|id| self.world.resource::<Assets<StandardMaterial>>().get(id));
        let picture = live.and_then(|live| live.base_color_texture.as_ref()).filter(|_| has_uvs);
        let picture = || pixels(self.world.resource::<Assets<Image>>().get(picture?)?);
        let restyled =
            object.material.as_ref().filter(|_| self.world.get::<Original>(piece.entity).is_some());
        if let Some((style, live)) = restyled.zip(live) {
            restyle(&mut material, live, style);
            if let Some(picture) = style.texture.as_ref().and_then(|_| picture()) {
                material["pbrMetallicRoughness"]["baseColorTexture"]["index"] =
                    self.texture(&picture, None).into();
            }
        }
        match piece.look {
            Look::Core(glow) => {
                material = json!({ "name": "Core", "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0 } });
                set_glow(&mut material, glow);
            }
            Look::Glass(usual) => {
                let color = numbers(&material["pbrMetallicRoughness"]["baseColorFactor"]);
                let look = PlainLook::glass(color.map_or(Vec3::ONE, |it| Vec4::from(it).xyz()));
                take(&mut material["pbrMetallicRoughness"], "metallicRoughnessTexture");
                see_through(&mut material, look, width, None);
                if let Some((usual, picture)) = usual.and_then(|usual| Some((usual, picture()?))) {
                    self.keep_labels(&mut material, look, usual, picture);
                }
            }
            _ if piece.layout.is_some() && object.effects.deformers().any(|it| it.bends_sheets) => {
                material["doubleSided"] = true.into();
            }
            _ => {}
        }
        if material == old { given } else { Some(self.glb.share("materials", material)) }
    }

    /// For liquid, and for glass that Wobble has put round it. `scale` is the metres in one of `width`'s units.
    pub(super) fn plain_material(
        &mut self,
        name: &str,
        look: PlainLook,
        width: f32,
        scale: f32,
    ) -> usize {
        let mut material = json!({ "name": name });
        see_through(&mut material, look, width, Some(scale));
        set_glow(&mut material, look.glow);
        self.glb.share("materials", material)
    }

    /// Makes the parts of a vessel's texture that are not glass solid and matt.
    fn keep_labels(
        &mut self,
        material: &mut Value,
        look: PlainLook,
        usual: Vec3,
        mut picture: RgbaImage,
    ) {
        let byte = |share: f32| (share * 255.0).round() as u8;
        let mut surface = picture.clone();
        for (color, surface) in picture.pixels_mut().zip(surface.pixels_mut()) {
            let is_label = PlainLook::is_label(
                LinearRgba::from(Srgba::from_u8_array(color.0)).to_vec3(),
                usual,
            );
            // Transmission is read from red, and roughness from green.
            (color.0[3], surface.0) = match is_label {
                true => (255, [0, byte(0.6), 0, 255]),
                false => (byte(look.alpha), [255, byte(look.roughness), 0, 255]),
            };
        }
        let pbr = &mut material["pbrMetallicRoughness"];
        let mut slot = pbr["baseColorTexture"].clone();
        let sampler = self.glb.get("textures", &slot["index"]).get("sampler").cloned();
        pbr["baseColorTexture"]["index"] = self.texture(&picture, sampler.clone()).into();
        slot["index"] = self.texture(&surface, sampler).into();
        (pbr["baseColorFactor"][3], pbr["roughnessFactor"]) = (1.into(), 1.into());
        pbr["metallicRoughnessTexture"] = slot.clone();
        material["extensions"]["KHR_materials_transmission"]["transmissionTexture"] = slot;
    }

    fn texture(&mut self, picture: &RgbaImage, sampler: Option<Value>) -> usize {
        let bytes = encode_png(picture).unwrap_or_default();
        let mut texture = json!({ "source": self.glb.image(json!({}), &bytes, "image/png") });
        sampler.into_iter().for_each(|sampler| texture["sampler"] = sampler);
        self.glb.share("textures", texture)
    }
}

/// Its first level. Every colour texture on show has four bytes to a texel.
fn pixels(image: &Image) -> Option<RgbaImage> {
    let bytes = image.data.as_ref()?.get(..4 * (image.width() * image.height()) as usize)?;
    RgbaImage::from_raw(image.width(), image.height(), bytes.to_vec())
}

fn restyle(material: &mut Value, live: &StandardMaterial, style: &crate::scene::Material) {
    let pbr = &mut material["pbrMetallicRoughness"];
    pbr["baseColorFactor"] =
        json!(live.base_color.to_linear().to_vec4().clamp(Vec4::ZERO, Vec4::ONE));
    (pbr["metallicFactor"], pbr["roughnessFactor"]) =
        (live.metallic.into(), live.perceptual_roughness.into());
    // An engine that reads this would prefer it to the new colours.
    material.get_mut("extensions").map(|all| take(all, "KHR_materials_pbrSpecularGlossiness"));
    for (share, extension, key) in [
        (style.transmission, "KHR_materials_transmission", "transmissionFactor"),
        (style.translucency, "KHR_materials_diffuse_transmission", "diffuseTransmissionFactor"),
    ] {
        if let Some(share) =
            share.filter(|&it| it > 0.0 || material["extensions"][extension].is_object())
        {
            material["extensions"][extension][key] = share.into();
        }
    }
    if style.emissive.is_some() {
        material.get_mut("extensions").map(|all| take(all, "KHR_materials_emissive_strength"));
        set_glow(material, live.emissive.to_vec3());
    }
}

fn set_glow(material: &mut Value, glow: Vec3) {
    let strength = glow.max_element().max(1.0);
    material["emissiveFactor"] = json!(glow / strength);
    if strength > 1.0 {
        material["extensions"]["KHR_materials_emissive_strength"] =
            json!({ "emissiveStrength": strength });
    }
}

/// One material serves both kinds of engine: those that lack the extensions blend it. With a `scale`,
/// its colour also deepens with the way through it.
fn see_through(material: &mut Value, look: PlainLook, width: f32, scale: Option<f32>) {
    let color = look.color.clamp(Vec3::ZERO, Vec3::ONE);
    let pbr = &mut material["pbrMetallicRoughness"];
    pbr["baseColorFactor"] = json!(color.extend(if look.blends { look.alpha } else { 1.0 }));
    (pbr["metallicFactor"], pbr["roughnessFactor"]) = (0.into(), look.roughness.into());
    take(material, "alphaCutoff");
    material["alphaMode"] = if look.blends { "BLEND" } else { "OPAQUE" }.into();
    if look.transmission <= 0.0 {
        return;
    }
    let extensions = &mut material["extensions"];
    take(extensions, "KHR_materials_unlit");
    take(extensions, "KHR_materials_pbrSpecularGlossiness");
    extensions["KHR_materials_transmission"] = json!({ "transmissionFactor": look.transmission });
    let mut volume = json!({ "thicknessFactor": look.thickness * width });
    if let Some(scale) = scale.filter(|scale| (scale * width).is_normal()) {
        // The base colour tints it once already.
        (volume["attenuationColor"], volume["attenuationDistance"]) =
            (json!(color), (4.0 * width * scale).into());
    }
    // Glass that was modelled as glass keeps its own.
    for (name, own) in [
        ("KHR_materials_volume", volume),
        ("KHR_materials_ior", json!({ "ior": look.refractive_index })),
    ] {
        if extensions[name].is_null() {
            extensions[name] = own;
        }
    }
}
