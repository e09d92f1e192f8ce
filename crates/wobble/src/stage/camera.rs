use bevy::camera::{Hdr, ScalingMode, ShadowLodOrigin};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::math::Affine3A;
use bevy::post_process::bloom::{Bloom, BloomCompositeMode, BloomPrefilter};
use bevy::prelude::*;

use super::OnShow;
use super::{Layout, Screen, backdrop, environment, is_flat};
use crate::scene::Scene;

/// The view is this much wider than the objects.
const MARGIN: f32 = 1.05;

/// The point that the camera looks at and orbits.
#[derive(Component)]
pub struct Focus(pub Vec3);

/// Half of what the camera has to see across and up: in metres if it is orthographic, and else as slopes.
#[derive(Component)]
pub struct Framing(Vec2);

impl Framing {
    /// Widens the view where a picture of this shape would crop the objects' sides.
    pub fn fit(&self, mut projection: Mut<Projection>, aspect: f32) {
        let half = self.0.y.max(self.0.x / aspect);
        match &mut *projection {
            Projection::Perspective(own) => own.fov = 2.0 * half.atan(),
            Projection::Orthographic(own) => {
                own.scaling_mode = ScalingMode::FixedVertical { viewport_height: 2.0 * half };
            }
            Projection::Custom(_) => {}
        }
    }
}

/// Bevy scales a picture to this height to bloom it, which can make a low one wider than a texture may be.
/// `None` for one that is too low to bloom at all.
pub fn bloom_height(picture: UVec2) -> Option<u32> {
    /// The most that every device allows.
    const WIDEST: u32 = 2048;
    let usual = if picture.y < 256 { 128 } else { 256 };
    // Under 8, Bevy's bloom has one level, and turns the picture black.
    Some((WIDEST * picture.y / picture.x).min(usual)).filter(|&height| height >= 8)
}

/// Returns where the camera is.
pub(super) fn spawn(world: &mut World, scene: &Scene, layout: Layout, screen: Screen) -> Vec3 {
    let settings = &scene.camera;
    let focus = settings.look_at.map_or(layout.bounds.center(), Vec3::from);
    let half_height = (settings.fov.to_radians() * 0.5).tan();
    let half_view =
        Vec2::new(half_height * screen.size.x as f32 / screen.size.y as f32, half_height);
    let position = settings
        .position
        .map_or_else(|| framing(layout, focus, half_view, settings.pitch), Vec3::from);
    let distance = position.distance(layout.bounds.center());
    let far = 40.0 * (distance + layout.size);
    let projection = match settings.ortho_height {
        Some(viewport_height) => Projection::Orthographic(OrthographicProjection {
            scaling_mode: ScalingMode::FixedVertical { viewport_height },
            far,
            ..OrthographicProjection::default_3d()
        }),
        None => {
            let near = 0.01 * position.distance(focus).min(layout.size).max(1e-6);
            let near_clip_plane = Vec4::new(0.0, 0.0, -1.0, -near);
            Projection::Perspective(PerspectiveProjection {
                fov: settings.fov.to_radians(),
                near,
                far,
                near_clip_plane,
                ..default()
            })
        }
    };
    let straight_down = (position - focus).xz().length() < 1e-4 * position.distance(focus);
    // Only what is brighter than white blooms, so a plain background keeps its colour.
    let bloom = bloom_height(screen.size).map(|max_mip_dimension| Bloom {
        intensity: 0.14,
        prefilter: BloomPrefilter { threshold: 1.05, threshold_softness: 0.0 },
        composite_mode: BloomCompositeMode::Additive,
        max_mip_dimension,
        ..Bloom::NATURAL
    });
    let (tonemapping, dither) = match scene.stage.background {
        Some(_) => (Tonemapping::None, DebandDither::Disabled),
        None => (Tonemapping::KhronosPbrNeutral, DebandDither::Enabled),
    };
    let place = Transform::from_translation(position)
        .looking_at(focus, if straight_down { Vec3::NEG_Z } else { Vec3::Y });
    let half_height = settings.ortho_height.map_or(half_height, |height| 0.5 * height);
    let aside = |corner: Vec3| {
        corner.x.abs() / settings.ortho_height.map_or((-corner.z).max(1e-6), |_| 1.0)
    };
    let widest = layout.bounds.corners(place.compute_affine().inverse()).map(aside);
    // What a render of the usual shape would crop was meant to be out of it.
    let half_width = widest.into_iter().fold(0.0, f32::max).min(half_height * 4.0 / 3.0);
    let environment =
        environment::light(world, scene.stage.background.is_none(), scene.stage.light);
    let mut camera = world.spawn((
        (OnShow, Camera3d::default(), screen.target, projection, Focus(focus)),
        Camera {
            is_active: screen.active,
            clear_color: backdrop::clear_color(&scene.stage).into(),
            ..default()
        },
        (place, ShadowLodOrigin, Framing(Vec2::new(half_width, half_height))),
        (Hdr, tonemapping, dither, environment, AmbientLight { brightness: 0.0, ..default() }),
    ));
    bloom.into_iter().for_each(|bloom| _ = camera.insert(bloom));
    position
}

/// A place in front and a little above, from which every corner of the objects' box is in view.
fn framing(layout: Layout, focus: Vec3, half_view: Vec2, pitch: Option<f32>) -> Vec3 {
    let extent = layout.bounds.extent();
    let yaw: f32 = if extent.x < 0.35 * extent.z { 65.0 } else { 20.0 };
    let usual_pitch: f32 = if is_flat(layout.bounds) {
        30.0
    } else if extent.y < 1.15 * extent.x.min(extent.z) {
        24.0
    } else {
        16.0
    };
    let turn = Quat::from_euler(
        EulerRot::YXZ,
        yaw.to_radians(),
        -pitch.unwrap_or(usual_pitch).to_radians(),
        0.0,
    );
    let corners = layout.bounds.corners(Affine3A::from_rotation_translation(turn, focus).inverse());
    let needed =
        corners.map(|corner| corner.z + (corner.xy().abs() * MARGIN / half_view).max_element());
    focus + turn * Vec3::Z * needed.into_iter().fold(layout.size, f32::max)
}
