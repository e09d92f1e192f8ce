//! One of the user's materials, as a shader and its values. It is read once a frame, however many props have it.

use std::collections::HashMap;
use std::fmt::Write;

use godot::classes::{
    BaseMaterial3D, Material, Shader, ShaderMaterial, StandardMaterial3D, Texture, Texture2D,
};
use godot::prelude::*;
use wobble_runtime::glam::Vec3;
use wobble_runtime::optics::Surfacing;

use super::source::expanded;
use crate::convert::linear;

const STANDARD: &str = include_str!("standard.gdshaderinc");

/// The properties that are render modes, with the mode for each of their values.
const MODES: [(&str, &[&str]); 11] = [
    ("blend_mode", &["blend_mix", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"]),
    ("depth_draw_mode", &["depth_draw_opaque", "depth_draw_always", "depth_draw_never"]),
    ("cull_mode", &["cull_back", "cull_front", "cull_disabled"]),
    (
        "diffuse_mode",
        &["diffuse_burley", "diffuse_lambert", "diffuse_lambert_wrap", "diffuse_toon"],
    ),
    ("specular_mode", &["specular_schlick_ggx", "specular_toon", "specular_disabled"]),
    ("shading_mode", &["unshaded", "", "vertex_lighting"]),
    ("transparency", &["", "", "", "", "depth_prepass_alpha"]),
    ("no_depth_test", &["", "depth_test_disabled"]),
    ("disable_receive_shadows", &["", "shadows_disabled"]),
    ("disable_ambient_light", &["", "ambient_light_disabled"]),
    ("disable_fog", &["", "fog_disabled"]),
];
const FILTERS: [&str; 6] = [
    "nearest",
    "linear",
    "nearest_mipmap",
    "linear_mipmap",
    "nearest_mipmap_anisotropic",
    "linear_mipmap_anisotropic",
];
const SWITCHES: [&str; 15] = [
    "texture_filter",
    "texture_repeat",
    "vertex_color_use_as_albedo",
    "vertex_color_is_srgb",
    "grow",
    "normal_enabled",
    "emission_enabled",
    "emission_operator",
    "emission_on_uv2",
    "ao_enabled",
    "ao_on_uv2",
    "rim_enabled",
    "clearcoat_enabled",
    "backlight_enabled",
    "refraction_enabled",
];
/// What the shader that stands for it lacks.
const LOST: [&str; 9] = [
    "uv1_triplanar",
    "heightmap_enabled",
    "detail_enabled",
    "subsurf_scatter_enabled",
    "anisotropy_enabled",
    "billboard_mode",
    "proximity_fade_enabled",
    "distance_fade_mode",
    "stencil_mode",
];

pub struct Followed {
    pub material: Gd<Material>,
    /// With its includes in it, and no comments.
    pub code: String,
    /// Each uniform's name, the property that it is read from, and its value.
    pub uniforms: Vec<(StringName, StringName, Variant)>,
    /// The textures that its shader has of its own, as a `VisualShader` does, by their uniforms.
    defaults: HashMap<StringName, Variant>,
    /// They count the changes to its values, and to what decides its code and its vessel's plan.
    pub revision: u64,
    pub form: u64,
    /// The properties of that second kind.
    switches: Vec<(StringName, Variant)>,
}

impl Followed {
    /// With none, it is Godot's default.
    pub fn new(material: Option<&Gd<Material>>) -> Self {
        let material = material.cloned().unwrap_or_else(|| {
            let mut plain = StandardMaterial3D::new_gd();
            plain.set_albedo(Color::from_rgb(0.6, 0.6, 0.6).linear_to_srgb());
            plain.set_roughness(0.8);
            plain.upcast()
        });
        let names = MODES
            .iter()
            .map(|own| own.0)
            .chain(SWITCHES)
            .chain(LOST)
            .chain(["albedo_texture"])
            .filter(|_| material.is_class("BaseMaterial3D"));
        let switches = names
            .chain(["next_pass", "render_priority", "shader"])
            .map(|name| (name.into(), Variant::nil()))
            .collect();
        let mut own = Self {
            material,
            code: String::new(),
            uniforms: Vec::new(),
            defaults: HashMap::new(),
            revision: 0,
            form: 0,
            switches,
        };
        own.follow();
        own
    }

    pub fn follow(&mut self) {
        let mut is_new = self.form == 0;
        for (name, old) in &mut self.switches {
            let mut now = self.material.get(&*name);
            if let Some(shader) =
                now.try_to::<Gd<Shader>>().ok().filter(|_| crate::director::is_editor())
            {
                // It may be being edited.
                now = shader.get_code().to_variant();
            }
            is_new |= std::mem::replace(old, now) != *old;
        }
        if is_new {
            self.form += 1;
            self.read_code();
        }
        for (name, property, old) in &mut self.uniforms {
            let mut now = self.material.get(&*property);
            if now.is_nil() {
                now = self.defaults.get(name).cloned().unwrap_or_default();
            }
            let texture = now.try_to::<Option<Gd<Texture>>>();
            let now = texture
                .map_or(now, |own| own.map(|own| own.get_rid().to_variant()).unwrap_or_default());
            self.revision += u64::from(std::mem::replace(old, now) != *old);
        }
    }

    fn read_code(&mut self) {
        let shader = self
            .material
            .clone()
            .try_cast::<ShaderMaterial>()
            .ok()
            .and_then(|own| own.get_shader());
        let (code, names, prefix) = match shader {
            Some(shader) => {
                let code = expanded(&shader.get_code().to_string(), &shader.get_path(), 0);
                let declared = code
                    .split("uniform")
                    .filter_map(|own| own.split([':', ';', '[']).next()?.split_whitespace().last());
                let defaults = declared.filter_map(|name| {
                    Some((name.into(), shader.get_default_texture_parameter(name)?.to_variant()))
                });
                self.defaults = defaults.collect();
                // Godot leaves those out of its list.
                let uniforms = shader.get_shader_uniform_list();
                let names = uniforms.iter_shared().filter_map(|own| {
                    Some(own.try_to::<VarDictionary>().ok()?.get("name")?.to_string())
                });
                (
                    code,
                    Vec::from_iter(names.chain(self.defaults.keys().map(StringName::to_string))),
                    "shader_parameter/",
                )
            }
            None => {
                let names = STANDARD
                    .lines()
                    .filter_map(|line| line.strip_prefix("uniform ")?.split([' ', ';']).nth(1));
                (
                    expanded(&self.standard_code(), &GString::new(), 0),
                    names.map(String::from).collect(),
                    "",
                )
            }
        };
        self.code = code;
        self.uniforms = names
            .iter()
            .map(|name| (name.into(), (&format!("{prefix}{name}")).into(), Variant::nil()))
            .collect();
    }

    fn number(&self, property: &str) -> usize {
        self.material.get(property).try_to_relaxed::<i64>().unwrap_or(0) as usize
    }

    fn standard_code(&self) -> String {
        let modes = MODES.iter().filter_map(|(name, modes)| {
            modes.get(self.number(name)).copied().filter(|mode| !mode.is_empty())
        });
        let (filter, repeat) = (
            FILTERS[self.number("texture_filter").min(5)],
            ["disable", "enable"][self.number("texture_repeat").min(1)],
        );
        let mut code = format!(
            "shader_type spatial;\nrender_mode {};\n#define SAMPLING filter_{filter}, repeat_{repeat}\n",
            Vec::from_iter(modes).join(", ")
        );
        for name in
            SWITCHES.into_iter().chain(["transparency"]).filter(|name| self.number(name) > 0)
        {
            _ = writeln!(
                code,
                "#define {0}\n#define {0}_{1}",
                name.to_uppercase(),
                self.number(name)
            );
        }
        code + if self.material.is_class("ORMMaterial3D") { "#define ORM\n" } else { "" } + STANDARD
    }

    /// It differs when a prop needs other shaders or another plan.
    pub fn style(&self) -> (i64, u64) {
        // Those with no material share one.
        (self.material.instance_id().to_i64(), self.form)
    }

    /// Of what a deformed copy of it loses.
    pub fn warning(&self) -> Option<String> {
        let lost = Vec::from_iter(LOST.into_iter().filter(|name| self.number(name) > 0)).join(", ");
        (!lost.is_empty()).then(|| {
            format!(
                "its material is drawn without {lost}; to keep that, use Convert to ShaderMaterial"
            )
        })
    }

    fn standard(&self) -> Option<Gd<BaseMaterial3D>> {
        self.material.clone().try_cast().ok()
    }

    /// Whether nothing shows through it.
    pub fn is_solid(&self) -> bool {
        match self.standard() {
            Some(_) => {
                ![1, 4].contains(&self.number("transparency"))
                    && self.number("refraction_enabled") == 0
            }
            None => !self.code.contains("ALPHA") || self.code.contains("ALPHA_SCISSOR"),
        }
    }

    /// Whether a jelly of it is drawn by following rays.
    pub fn is_clear(&self) -> bool {
        self.number("refraction_enabled") > 0
    }

    pub fn shows_vertex_colors(&self) -> bool {
        self.number("vertex_color_use_as_albedo") > 0
    }

    pub fn map(&self) -> Option<Gd<Texture2D>> {
        self.material.get("albedo_texture").try_to().ok()
    }

    /// Of its UVs: the scale, and then the offset.
    pub fn tiling(&self) -> Vector4 {
        let (scale, offset) = self.standard().map_or((Vector3::ONE, Vector3::ZERO), |own| {
            (own.get_uv1_scale(), own.get_uv1_offset())
        });
        Vector4::new(scale.x, scale.y, offset.x, offset.y)
    }

    pub fn surfacing(&self) -> Surfacing {
        let mut surface = Surfacing::default();
        // Godot's materials have no index, and the runtime takes what is no number for glass's.
        (surface.color, surface.index) = (Vec3::ONE, f32::NAN);
        let Some(own) = self.standard() else { return surface };
        surface.color = linear(own.get_albedo());
        // A map scales the factor, which is then usually left at 1.
        surface.roughness = if self.material.get("roughness_texture").booleanize() {
            0.0
        } else {
            own.get_roughness()
        };
        surface.transmission = if self.is_clear() { 1.0 - own.get_albedo().a } else { 0.0 };
        if self.number("emission_enabled") > 0
            && !self.material.get("emission_texture").booleanize()
        {
            surface.emission = linear(own.get_emission()) * own.get_emission_energy_multiplier();
        }
        surface
    }
}
