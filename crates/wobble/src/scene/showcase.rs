//! The scene that `--effect` makes of a model: a shake, a wind or a poke that shows the effect at once.

use std::path::Path;

use bevy::prelude::*;
use bevy_wobble::{Liquid, Wind};
use wobble_runtime::{Bounds, Effects};

use super::format::{Hex, Key, Material, ScriptedPoke};
use super::{Object, Scene, Units, Up};

/// The keys of an object that are effects.
pub fn effect_keys() -> impl Iterator<Item = &'static str> + Clone {
    std::iter::once("liquid").chain(Effects::DEFORMERS.iter().copied())
}

impl Scene {
    /// A scene of one model, standing still.
    pub fn of_model(
        model: &Path,
        part: Option<String>,
        up: Option<Up>,
        units: Option<Units>,
    ) -> Self {
        let name = model.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let object = Object {
            name,
            model: Some(model.file_name().unwrap_or_default().to_string_lossy().into_owned()),
            part,
            up: up.unwrap_or(Up::Y),
            units: units.unwrap_or(Units::M),
            ..default()
        };
        let folder = model.parent().unwrap_or(Path::new("")).to_owned();
        Self { object: vec![object], folder, ..default() }
    }

    /// `effect` is one of [`effect_keys`].
    pub fn showing_off(mut self, effect: &str) -> Self {
        let object = &mut self.object[0];
        object.effects = Effects::showcase(effect);
        object.effects.liquid = (effect == "liquid").then(|| Liquid::default().with_fill(0.72));
        object.spare_material = spare_material(effect);
        Self {
            duration: 3.0,
            fps: 50.0,
            wind: Wind::new(Vec3::new(6.0, 0.0, 0.6)),
            showcase: Some(effect.into()),
            ..self
        }
    }

    /// Adds the movement that needs the model's size. `spots` are on its surface, where the camera sees them.
    pub fn direct_showcase(&mut self, bounds: Bounds, open: bool, spots: [Vec3; 2]) {
        match self.showcase.take().as_deref() {
            Some("liquid") => {
                self.object[0].key = shake(bounds, open);
                // An open vessel may be opaque.
                self.camera.pitch = open.then_some(38.0);
            }
            Some("jelly") => {
                let poke = |(time, spot): (f64, Vec3)| ScriptedPoke {
                    time,
                    from: (spot + Vec3::new(0.3, 0.7, 1.0) * bounds.size() * 2.0).into(),
                    toward: spot.into(),
                    in_window: false,
                    ..default()
                };
                self.poke = [0.2, 1.15].into_iter().zip(spots).map(poke).collect();
            }
            _ => {}
        }
    }
}

fn spare_material(effect: &str) -> Option<Material> {
    let (rgb, roughness, translucency, transmission) = match effect {
        "liquid" => return None,
        "pulse" => ([0x4c, 0x50, 0x58], 0.7, 0.0, 0.0),
        "jelly" => ([0x8c, 0xf0, 0x48], 0.14, 0.1, 0.45),
        "foliage" => ([0x58, 0x94, 0x34], 0.6, 0.2, 0.0),
        _ => ([0xe0, 0x4a, 0x2c], 0.5, 0.0, 0.0),
    };
    Some(Material {
        color: Some(Hex(Srgba::from_u8_array_no_alpha(rgb).into())),
        roughness: Some(roughness),
        translucency: Some(translucency),
        transmission: Some(transmission),
        ..default()
    })
}

/// A slide, a lift and tip, and back. Larger things move more slowly, so that all slosh alike.
fn shake(bounds: Bounds, open: bool) -> Vec<Key> {
    let (size, middle) = (bounds.size(), bounds.center());
    let beat = f64::from(0.36 * (size / 0.3).sqrt()).clamp(0.3, 0.65);
    let vigour = if open { 0.3 } else { 1.0 };
    let key = |time: f64, slide: f32, tilt: f32| {
        let turn = Quat::from_rotation_z(tilt.to_radians() * vigour);
        let lift = (bounds.extent().x * 0.5 * (tilt.to_radians() * vigour).sin().abs()) * Vec3::Y;
        let position = middle - turn * middle + lift + Vec3::X * slide * size * vigour;
        Key {
            time,
            position: Some(position.into()),
            rotation: Some([0.0, 0.0, tilt * vigour]),
            ease: true,
            ..default()
        }
    };
    vec![
        key(0.06, 0.0, 0.0),
        key(0.06 + beat, 0.2, 0.0),
        key(1.0, 0.2, 0.0),
        key(1.65, -0.08, 38.0),
        key(1.9, -0.08, 38.0),
        key(2.45, 0.0, 0.0),
    ]
}
