use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use wobble_runtime::builders;
use wobble_runtime::liquid::Drift;

use crate::carry::{Carrier, set_down};
use crate::runtime::{Link, Runtime};

/// Makes a child of a [`Liquid`](crate::Liquid) float on the surface and stay inside the walls.
///
/// Its origin is its waterline, and its `Transform` says where it starts. Wobble writes only its
/// `GlobalTransform`. Give the liquid [`Surface::Mesh`](crate::Surface::Mesh), so that the top
/// covers the part that is under.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[require(Transform)]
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
pub(super) struct Drifting(Drift);

/// A vessel that is itself carried is in place later in the frame than the rest.
pub(super) fn float<const IN_CARRIED: bool>(
    mut floats: Query<(Entity, &Floating, &mut Drifting, &ChildOf)>,
    vessels: Query<&Link>,
    bounds: Query<&Aabb>,
    children: Query<&Children>,
    mut carrier: Carrier,
    runtime: Res<Runtime>,
) {
    for (entity, floating, mut drift, child_of) in &mut floats {
        let (Ok(vessel), Some(own)) = (vessels.get(child_of.parent()), carrier.local(entity))
        else {
            continue;
        };
        if runtime.is_carried(**vessel) != IN_CARRIED {
            continue;
        }
        let reach = |entity: Entity| {
            let (aabb, scale) = (bounds.get(entity).ok()?, carrier.global(entity)?.scale().abs());
            Some(((aabb.center.abs() + aabb.half_extents).xz() * scale.xz()).max_element())
        };
        let radius = floating.radius.filter(|radius| radius.is_finite()).unwrap_or_else(|| {
            std::iter::once(entity)
                .chain(children.iter_descendants(entity))
                .filter_map(reach)
                .fold(0.0, f32::max)
        });
        if let Some(pose) = runtime.float(**vessel, &mut drift.0, &own.compute_affine(), radius) {
            carrier.place(entity, pose.into());
        }
    }
}
