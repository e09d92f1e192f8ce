//! Tells the runtime of gravity, wind and obstacles.

use bevy::camera::primitives::Aabb;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use wobble_runtime::{Bounds, EARTH_GRAVITY, ObstacleId, Wind, builders};

use crate::meshes::bounds_of;
use crate::runtime::Runtime;
use crate::schedule::StepSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<WobbleGravity>()
        .init_resource::<Wind>()
        .register_type::<Obstacle>()
        .add_systems(PostUpdate, surround.in_set(StepSystems::Surround));
}

/// The gravity that liquids and flags feel, in m/s².
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Resource, Default)]
pub struct WobbleGravity(pub Vec3);

impl Default for WobbleGravity {
    fn default() -> Self {
        Self(EARTH_GRAVITY)
    }
}

/// Makes foliage give way to this entity, as to a character who walks through it. It acts as an
/// upright cylinder of about the size of its meshes and its descendants'.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_wobble"]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
pub struct Obstacle {
    /// The sides of a box to use in place of its meshes, centred on it and before its scale.
    pub size: Option<Vec3>,
}

impl Obstacle {
    builders! {
        /// Sets [`Self::size`].
        with_size(size: Vec3) = Some(size);
    }
}

fn surround(
    mut runtime: ResMut<Runtime>,
    gravity: Res<WobbleGravity>,
    wind: Res<Wind>,
    obstacles: Query<(Entity, &Obstacle, &GlobalTransform)>,
    children: Query<&Children>,
    meshes: Query<(&Aabb, &GlobalTransform)>,
    mut known: Local<EntityHashMap<ObstacleId>>,
) {
    runtime.set_gravity(gravity.0);
    runtime.set_wind(&wind);
    known
        .extract_if(|&entity, _| !obstacles.contains(entity))
        .for_each(|(_, id)| runtime.remove_obstacle(id));
    for (entity, obstacle, pose) in &obstacles {
        let of_meshes = || {
            let to_own = pose.affine().inverse();
            let meshes =
                meshes.iter_many(std::iter::once(entity).chain(children.iter_descendants(entity)));
            Bounds::of(
                meshes.flat_map(|(aabb, mesh)| bounds_of(aabb).corners(to_own * mesh.affine())),
            )
        };
        let bounds =
            obstacle.size.map_or_else(of_meshes, |size| Bounds::of([size * -0.5, size * 0.5]));
        let id = *known.entry(entity).or_insert_with(|| runtime.add_obstacle());
        runtime.place_obstacle(id, &pose.affine(), bounds);
    }
}
