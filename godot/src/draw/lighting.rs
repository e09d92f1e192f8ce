//! The scene's lights, sky and fog, for the shaders that do their own lighting.

use godot::classes::environment::{BgMode, FogMode};
use godot::classes::light_3d::Param;
use godot::classes::{Camera3D, Engine, Environment, ImageTexture, Light3D, Time, World3D};
use godot::prelude::*;
use wobble_runtime::glam::{Vec3, Vec4};

use super::server::{Buffer, server};
use crate::convert::{linear, vec3};

/// The suns, and then the lamps that are nearest to the camera.
const MOST_LIGHTS: usize = 16;
/// In milliseconds. Reading the sky back from the GPU stalls it.
const SKY_DELAY: u64 = 1000;

#[derive(Default)]
pub struct Lighting {
    /// Ambient light and the count of lights; the fog's colour; its near, far and densities; and four vectors for each light.
    pub lights: Buffer,
    pub sky: Gd<ImageTexture>,
    written: Vec<Vec4>,
    /// What the sky was last read for, and when.
    baked: (String, u64),
    has_sky: bool,
    /// A count of frames. A sky can be read only once it has been drawn.
    stale_since: Option<i32>,
}

impl Lighting {
    pub fn follow(
        &mut self,
        space: &Gd<World3D>,
        camera: Option<&Gd<Camera3D>>,
        lights: &[InstanceId],
    ) {
        let eye = camera.map_or(Vec3::ZERO, |own| vec3(own.get_global_position()));
        let lights = lights.iter().filter_map(|&id| Gd::<Light3D>::try_from_instance_id(id).ok());
        let lights = lights.filter(|own| {
            own.is_inside_tree()
                && own.is_visible_in_tree()
                && !own.is_negative()
                && own.get_world_3d().as_ref() == Some(space)
        });
        let mut lights = Vec::from_iter(lights.map(|own| described(&own)));
        let gap = |[place, ..]: &[Vec4; 4]| {
            if place.w == 0.0 { f32::MIN } else { place.truncate().distance(eye) - place.w }
        };
        lights.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        lights.truncate(MOST_LIGHTS);

        let environment = camera
            .and_then(|own| own.get_environment())
            .or_else(|| space.get_environment())
            .or_else(|| space.get_fallback_environment());
        self.bake_sky(environment.as_ref(), lights.first().filter(|own| own[0].w == 0.0));
        let ambient = if self.has_sky {
            Vec3::ZERO
        } else {
            environment.as_ref().map_or(linear(server().get_default_clear_color()), plain_ambient)
        };
        let fog = environment.filter(|own| own.is_fog_enabled());
        let color = fog.as_ref().map_or(Vec3::ZERO, |own| {
            linear(own.get_fog_light_color()) * own.get_fog_light_energy()
        });
        let reach = match fog {
            Some(own) if own.get_fog_mode() == FogMode::DEPTH => {
                Vec4::new(own.get_fog_depth_begin(), own.get_fog_depth_end(), 0.0, 0.0)
            }
            own => Vec4::new(1e30, 2e30, 0.0, own.map_or(0.0, |own| own.get_fog_density())),
        };
        let mut all = [
            &[ambient.extend(lights.len() as f32), color.extend(0.0), reach],
            lights.as_flattened(),
        ]
        .concat();
        all.resize(3 + 4 * MOST_LIGHTS, Vec4::ZERO);
        if all != self.written {
            self.lights.write(&all);
            self.written = all;
        }
    }

    fn bake_sky(&mut self, environment: Option<&Gd<Environment>>, sun: Option<&[Vec4; 4]>) {
        let environment = environment.filter(|own| own.get_sky().is_some());
        let keys = [
            "sky",
            "background_mode",
            "background_energy_multiplier",
            "ambient_light_source",
            "ambient_light_color",
            "ambient_light_energy",
            "ambient_light_sky_contribution",
        ];
        let values = environment.map(|own| keys.map(|key| own.get(key)));
        let key = format!(
            "{values:?}{:?}",
            sun.map(|own| [own[1], own[2]].map(|own| (own * 10.0).as_ivec4()))
        );
        let now = Time::singleton().get_ticks_msec();
        let drawn = Engine::singleton().get_frames_drawn();
        self.stale_since = (key != self.baked.0).then(|| self.stale_since.unwrap_or(drawn));
        if self.stale_since.is_none_or(|then| drawn == then)
            || (self.baked.1 > 0 && now < self.baked.1 + SKY_DELAY)
        {
            return;
        }
        self.baked = (key, now);
        let image = environment.and_then(|own| {
            server().environment_bake_panorama(own.get_rid(), false, Vector2i::new(256, 128))
        });
        self.has_sky = image.is_some();
        let mut image = image.unwrap_or_else(|| {
            super::server::image([1, 1].into(), godot::classes::image::Format::RGBAF, &[0; 16])
        });
        // Few phones can filter 32-bit floats.
        image.convert(godot::classes::image::Format::RGBAH);
        image.generate_mipmaps();
        self.sky.set_image(&image);
    }
}

/// Of an environment with no sky.
fn plain_ambient(environment: &Gd<Environment>) -> Vec3 {
    use godot::classes::environment::AmbientSource as Source;
    match (environment.get_ambient_source(), environment.get_background()) {
        (Source::COLOR, _) => {
            linear(environment.get_ambient_light_color()) * environment.get_ambient_light_energy()
        }
        (Source::BG, BgMode::COLOR) => {
            linear(environment.get_bg_color()) * environment.get_bg_energy_multiplier()
        }
        (Source::BG, BgMode::CLEAR_COLOR) => linear(server().get_default_clear_color()),
        _ => Vec3::ZERO,
    }
}

/// As `wobble_light` reads one.
fn described(light: &Gd<Light3D>) -> [Vec4; 4] {
    let (pose, number) = (light.get_global_transform(), |param| light.get_param(param));
    let range =
        if light.is_class("DirectionalLight3D") { 0.0 } else { number(Param::RANGE).max(1e-3) };
    let cone = if light.is_class("SpotLight3D") {
        number(Param::SPOT_ANGLE).to_radians().cos().min(0.99999)
    } else {
        -2.0
    };
    [
        vec3(pose.origin).extend(range),
        (linear(light.get_color()) * number(Param::ENERGY) * std::f32::consts::PI)
            .extend(number(Param::ATTENUATION)),
        vec3(pose.basis.col_c()).normalize_or_zero().extend(cone),
        Vec4::X / number(Param::SPOT_ATTENUATION).max(1e-3),
    ]
}
