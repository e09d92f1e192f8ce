//! A glowing liquid lights what is near it, with a point light of its own.

use bevy::camera::Exposure;
use bevy::prelude::*;
use wobble_runtime::liquid::ComputedLiquid;

use crate::prop::{Helper, imitate};

/// Bevy's clustering on the GPU loses every light if none reaches farther than 5 m from the camera,
/// so the lamp that is nearest to it reaches this far.
const LEAST_RANGE: f32 = 12.0;

/// On the hull of a prop's refracting liquid. Its lamp is its child, for as long as it glows.
#[derive(Component)]
pub(super) struct GlowOf {
    pub prop: Entity,
    pub lamp: Option<Entity>,
}

pub(super) fn light(
    mut hulls: Query<(Entity, &mut GlowOf, &GlobalTransform)>,
    mut lamps: Query<(&mut PointLight, &mut Transform, &mut GlobalTransform), Without<GlowOf>>,
    liquids: Query<&ComputedLiquid>,
    cameras: Query<(&Exposure, &GlobalTransform), (With<Camera3d>, Without<PointLight>)>,
    mut commands: Commands,
) {
    // A glow is as bright as it is shown, whatever the exposure.
    let (exposure, eye) = cameras
        .iter()
        .next()
        .map(|(exposure, pose)| (*exposure, pose.translation()))
        .unwrap_or_default();
    let glow_of = |own: &GlowOf| liquids.get(own.prop).ok().and_then(ComputedLiquid::glow);
    let distances = hulls
        .iter()
        .filter_map(|(hull, own, _)| Some((hull, glow_of(own)?.position.distance(eye))));
    let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(hull, _)| hull);
    for (hull, mut own, pose) in &mut hulls {
        let Some(glow) = glow_of(&own) else {
            if let Some(lamp) = own.bypass_change_detection().lamp.take() {
                commands.entity(lamp).try_despawn();
            }
            continue;
        };
        let brightest = glow.intensity.max_element();
        let light = PointLight {
            color: LinearRgba::from_vec3(glow.intensity / brightest).into(),
            intensity: 4.0 * std::f32::consts::PI * brightest / exposure.exposure(),
            radius: glow.radius,
            range: if nearest == Some(hull) { glow.range.max(LEAST_RANGE) } else { glow.range },
            ..default()
        };
        let place =
            Transform::from_translation(pose.affine().inverse().transform_point3(glow.position));
        let lamp = (light, place, GlobalTransform::from_translation(glow.position));
        match own.lamp.and_then(|lamp| lamps.get_mut(lamp).ok()) {
            _ if !place.is_finite() => {}
            Some((mut light, mut place, mut pose)) => (*light, *place, *pose) = lamp,
            None => {
                let mut spawned = commands.spawn((Helper, ChildOf(hull), lamp));
                own.lamp = Some(
                    spawned
                        .queue_silenced(move |mut lamp: EntityWorldMut| imitate(&mut lamp, hull))
                        .id(),
                );
            }
        }
    }
}
