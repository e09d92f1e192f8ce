use bevy::camera::primitives::Aabb;
use bevy::math::Affine3A;
use bevy::prelude::*;
use wobble_runtime::liquid::{Buoy, Drift};
use wobble_runtime::portable::float_radius;
use wobble_runtime::{ObstacleShape, builders};

use crate::carry::{Carrier, set_down};
use crate::meshes::{bare_part, bounds_of};
use crate::prop::Helper;
use crate::runtime::{Link, Runtime};

/// Makes a child of a [`Liquid`](crate::Liquid) float on the surface and stay inside the walls.
///
/// With no density its origin is its waterline. Its `Transform` says where it starts. Wobble writes only its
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
    /// In kg/m³, where water's is 1000. With one, its meshes lie as deep as that says or sink, and raise the level.
    pub density: Option<f32>,
}

impl Floating {
    builders! {
        /// Sets [`Self::radius`].
        with_radius(radius: f32) = Some(radius);
        /// Sets [`Self::density`].
        with_density(density: f32) = Some(density);
    }
}

#[derive(Component, Default)]
pub(super) struct Drifting {
    drift: Drift,
    /// Its meshes as one, once they have loaded, if it has a density.
    shape: Option<ObstacleShape>,
}

/// A vessel that is itself carried is in place later in the frame than the rest.
pub(super) fn float<const IN_CARRIED: bool>(
    mut floats: Query<(Entity, &Floating, &mut Drifting, &ChildOf)>,
    vessels: Query<&Link>,
    bounds: Query<&Aabb>,
    children: Query<&Children>,
    mut carrier: Carrier,
    (shown, parents, meshes): (Query<&Mesh3d, Without<Helper>>, Query<&ChildOf>, Res<Assets<Mesh>>),
    mut runtime: ResMut<Runtime>,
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
            Some(float_radius(bounds_of(bounds.get(entity).ok()?), carrier.global(entity)?.scale()))
        };
        let radius = floating.radius.filter(|radius| radius.is_finite()).unwrap_or_else(|| {
            std::iter::once(entity)
                .chain(children.iter_descendants(entity))
                .filter_map(reach)
                .fold(0.0, f32::max)
        });
        if floating.density.is_some() && drift.shape.is_none() {
            let part = |node: Entity| {
                let mesh =
                    meshes.get(shown.get(node).ok()?).filter(|mesh| mesh.try_attributes().is_ok());
                let lineage = std::iter::once(node)
                    .chain(parents.iter_ancestors(node))
                    .take_while(|&it| it != entity);
                Some(mesh.map(bare_part).map(|mut part| {
                    part.prop_from_mesh = lineage
                        .filter_map(|it| carrier.local(it))
                        .fold(Affine3A::IDENTITY, |pose, own| own.compute_affine() * pose);
                    part
                }))
            };
            let parts: Option<Vec<_>> = std::iter::once(entity)
                .chain(children.iter_descendants(entity))
                .filter_map(part)
                .collect();
            drift.shape =
                parts.filter(|parts| !parts.is_empty()).map(|parts| ObstacleShape::joined(&parts));
        }
        let buoy = drift
            .shape
            .clone()
            .zip(floating.density)
            .map(|(shape, density)| Buoy::new(shape, density));
        if let Some(pose) =
            runtime.float(**vessel, &mut drift.drift, &own.compute_affine(), radius, buoy.as_ref())
        {
            carrier.place(entity, pose.into());
        }
    }
}
