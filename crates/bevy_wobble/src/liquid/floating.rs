use bevy::camera::primitives::Aabb;
use bevy::prelude::*;

use super::ComputedLiquid;
use crate::builders;
use crate::carry::{Carried, Carrier, set_down};
use crate::limits::within;
use crate::motion::{WobbleGravity, mean_scale};

/// The share of the surface's slope that a float slides down, and how fast it stops, per second.
const SLIDE: f32 = 0.25;
const DRAG: f32 = 3.0;

/// Makes a child of a [`Liquid`](super::Liquid) float on the surface and stay inside the walls.
///
/// Its origin is its waterline, and its `Transform` says where it starts. Wobble writes only its
/// `GlobalTransform`. Give the liquid [`Surface::Mesh`](super::Surface::Mesh), so that the top
/// covers the part that is under.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[require(Transform, Carried, Drift)]
#[component(on_remove = set_down)]
#[non_exhaustive]
pub struct Floating {
    /// How far its origin stays from the walls, in metres. Default: from its meshes' bounds.
    pub radius: Option<f32>,
}

impl Floating {
    builders! {
        /// Sets [`Self::radius`].
        with_radius(radius: f32) = Some(radius);
    }
}

#[derive(Component, Default)]
pub(super) struct Drift {
    /// In the vessel's space.
    position: Option<Vec3>,
    /// Relative to the vessel, in the world's axes.
    velocity: Vec3,
}

pub(super) fn float(
    mut floats: Query<(Entity, &Floating, &mut Drift, &ChildOf)>,
    vessels: Query<&ComputedLiquid>,
    bounds: Query<&Aabb>,
    children: Query<&Children>,
    mut carrier: Carrier,
    gravity: Res<WobbleGravity>,
    time: Res<Time>,
) {
    let dt = time.delta_secs().min(0.1);
    for (entity, floating, mut drift, child_of) in &mut floats {
        let (Ok(state), Some(own)) = (vessels.get(child_of.parent()), carrier.local(entity)) else {
            continue;
        };
        let (linear, normal) = (state.linear(), state.slosh.normal());
        let reach = |entity: Entity| {
            let (aabb, scale) = (bounds.get(entity).ok()?, carrier.global(entity)?.scale().abs());
            Some(((aabb.center.abs() + aabb.half_extents).xz() * scale.xz()).max_element())
        };
        let radius = within(floating.radius, 0.0..=1e6).unwrap_or_else(|| {
            std::iter::once(entity)
                .chain(children.iter_descendants(entity))
                .filter_map(reach)
                .fold(0.0, f32::max)
        });

        let start = drift.position.unwrap_or(own.translation);
        let downhill =
            -state.slosh.up().reject_from_normalized(normal) * gravity.get().length() * SLIDE;
        drift.velocity = (drift.velocity + downhill * dt) * (-DRAG * dt).exp();
        let swirled = Quat::from_scaled_axis(normal * state.slosh.swirl() * dt)
            * (linear * (start - state.middle));
        let free = state.middle + linear.inverse() * (swirled + drift.velocity * dt);
        let position = keep_inside(state, free, radius / mean_scale(linear));
        if position.is_finite() {
            drift.position = Some(position);
        }

        let pose = Transform {
            translation: state.pose.transform_point3(position),
            rotation: Quat::from_rotation_arc(Vec3::Y, normal) * own.rotation,
            scale: own.scale * mean_scale(linear),
        };
        carrier.place(entity, pose.into());
    }
}

/// The place on the surface near `point` that is `radius` from the walls. In a neck or a puddle
/// too small for that, the walls win, and it leaves the surface.
fn keep_inside(state: &ComputedLiquid, mut point: Vec3, radius: f32) -> Vec3 {
    let field = state.vessel().field();
    let radius = radius.min(9.0 * field.cell());
    for round in 0..12 {
        if round < 9 {
            point = state.surface.project(point);
        }
        let (outward, distance) = field.sample(point);
        if distance > field.cell() {
            point = point.midpoint(state.middle);
        } else {
            point -= outward * (distance + radius).max(0.0);
        }
    }
    point
}
