//! A glowing liquid lights what is near it, with a light of its own.

use godot::classes::rendering_server::LightParam;
use godot::prelude::*;
use wobble_runtime::liquid::Glow;

use super::server::{Owned, server};
use crate::convert::vector3;

pub struct Lamp {
    instance: Owned,
    light: Owned,
}

impl Lamp {
    pub fn new(scenario: Rid) -> Self {
        let light = Owned(server().omni_light_create());
        // By the square of the distance.
        server().light_set_param(light.0, LightParam::ATTENUATION, 2.0);
        Self { instance: Owned(server().instance_create2(light.0, scenario)), light }
    }

    pub fn follow(&self, glow: &Glow) {
        let (mut server, energy) = (server(), glow.intensity.max_element().max(1e-9));
        let [red, green, blue] = (glow.intensity / energy).to_array();
        server.light_set_color(self.light.0, Color::from_rgb(red, green, blue).linear_to_srgb());
        server.light_set_param(self.light.0, LightParam::ENERGY, energy / std::f32::consts::PI);
        server.light_set_param(self.light.0, LightParam::RANGE, glow.range);
        server.instance_set_transform(
            self.instance.0,
            Transform3D::IDENTITY.translated(vector3(glow.position)),
        );
    }
}
