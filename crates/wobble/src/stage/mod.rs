//! The camera, lights and backdrop that a scene is shown in.

mod backdrop;
mod camera;
mod environment;
mod surfaces;

use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::prelude::*;
use wobble_core::internal::Bounds;

use crate::scene::{Scene, Stage};
use crate::screen::Screen;

pub use camera::{Focus, Framing, bloom_height};

/// Toward the light before a plain background.
const KEY: Vec3 = Vec3::new(-0.55, 0.8, 0.5);
/// Toward the light in the room. It is to the side, so that shadows are not hidden by what casts them.
const SUN: Vec3 = Vec3::new(-0.74, 0.6, 0.3);

/// Goes when the scene does.
#[derive(Component, Default)]
pub struct OnShow;

#[derive(Clone, Copy)]
pub struct Layout {
    /// Round everywhere that the objects go.
    bounds: Bounds,
    size: f32,
    pub floor: f32,
}

impl Layout {
    pub fn new(stage: &Stage, visited: Bounds, at_start: Bounds) -> Self {
        let size = Some(visited.size()).filter(|size| size.is_normal()).unwrap_or(1.0);
        // A sheet that lies flat needs room to move, and to cast a shadow.
        let clearance = if is_flat(at_start) { 0.22 * size } else { 0.001 * size };
        Self {
            bounds: visited,
            size,
            floor: stage.floor_height.unwrap_or(at_start.min.y - clearance),
        }
    }
}

fn is_flat(bounds: Bounds) -> bool {
    bounds.extent().y < 0.2 * bounds.extent().xz().min_element()
}

pub fn build(world: &mut World, scene: &Scene, layout: Layout) {
    let Some(screen) = world.get_resource::<Screen>().cloned() else {
        return;
    };
    let eye = camera::spawn(world, scene, layout, screen);
    let (toward, illuminance) =
        if scene.stage.background.is_some() { (KEY, 1900.0) } else { (SUN, 3700.0) };
    backdrop::spawn(world, &scene.stage, layout, eye, toward);

    // A coarse shadow map, blurred, gives the soft shadow of a large lamp.
    world.insert_resource(DirectionalLightShadowMap { size: 1024 });
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 1,
        minimum_distance: 0.0,
        maximum_distance: eye.distance(layout.bounds.center()) + 2.2 * layout.size,
        ..default()
    };
    let light = DirectionalLight {
        color: Color::srgb(1.0, 0.96, 0.9),
        illuminance: illuminance * scene.stage.light,
        shadow_maps_enabled: true,
        shadow_depth_bias: 0.01 * layout.size,
        shadow_normal_bias: 3.2,
        ..default()
    };
    world.spawn((
        OnShow,
        light,
        cascades.build(),
        Transform::default().looking_to(-toward, Vec3::Y),
    ));
}
