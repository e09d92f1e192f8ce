//! Tells the runtime of gravity, wind and obstacles.

use std::collections::HashMap;

use bevy::camera::primitives::Aabb;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;
use wobble_runtime::deformers::{Flag, Jelly};
use wobble_runtime::{
    Bounds, EARTH_GRAVITY, Liquid, LiquidSource, ObstacleId, ObstacleShape, Wind, builders,
};

use crate::meshes::{bare_part, bounds_of};
use crate::prop::Helper;
use crate::runtime::Runtime;
use crate::schedule::{StepSystems, Stepping};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<WobbleGravity>()
        .init_resource::<Wind>()
        .register_type::<Obstacle>()
        .add_systems(Stepping, surround.in_set(StepSystems::Surround));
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

/// Makes this entity stop streams, drops, cloth and jelly, and part foliage as a character who walks through it does.
///
/// They meet its meshes and its descendants', as they are at rest, and it raises the level of liquid that
/// it is put in. To plants it is an upright cylinder
/// of about their size.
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

/// The meshes that stop liquid, cloth and jelly. Each is converted once, and none until there is any of those.
#[derive(SystemParam)]
struct Surfaces<'w, 's> {
    tree: Query<
        'w,
        's,
        (
            Option<(&'static Mesh3d, &'static GlobalTransform)>,
            Option<&'static Aabb>,
            Option<&'static Children>,
        ),
        (Without<Liquid>, Without<Helper>),
    >,
    stopped: Query<'w, 's, (), Or<(With<Liquid>, With<LiquidSource>, With<Flag>, With<Jelly>)>>,
    cloths: Query<'w, 's, (), With<Flag>>,
    meshes: Res<'w, Assets<Mesh>>,
    changes: MessageReader<'w, 's, AssetEvent<Mesh>>,
    shapes: Local<'s, HashMap<AssetId<Mesh>, ObstacleShape>>,
    unit_box: Local<'s, Option<ObstacleShape>>,
}

impl Surfaces<'_, '_> {
    fn forget_changed(&mut self) {
        for change in self.changes.read() {
            if let AssetEvent::Modified { id } | AssetEvent::Unused { id } = change {
                self.shapes.remove(id);
            }
        }
    }

    fn boxed(&mut self, bounds: Bounds, pose: Affine3A) -> (ObstacleShape, Affine3A) {
        let unit = self
            .unit_box
            .get_or_insert_with(|| ObstacleShape::cuboid(Bounds::of([Vec3::ZERO, Vec3::ONE])));
        let sides = bounds.extent().max(Vec3::splat(1e-4 * bounds.size()));
        (
            unit.clone(),
            pose * Affine3A::from_scale_rotation_translation(sides, Quat::IDENTITY, bounds.min),
        )
    }

    /// Leaves out any vessel that stands under `root`, as that stops streams by itself, and any cloth, which would stop itself.
    fn under(&mut self, root: Entity) -> Vec<(ObstacleShape, Affine3A)> {
        let (mut found, mut pending) = (Vec::new(), vec![root]);
        while let Some(entity) = pending.pop() {
            let is_apart = entity != root && self.cloths.contains(entity);
            let (Ok((drawn, aabb, children)), false) = (self.tree.get(entity), is_apart) else {
                continue;
            };
            pending.extend(children.into_iter().flatten());
            let (Some((id, pose)), bounds) =
                (drawn.map(|(mesh, pose)| (mesh.id(), pose.affine())), aabb.map(bounds_of))
            else {
                continue;
            };
            let readable = self
                .meshes
                .get(id)
                .filter(|mesh| mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).is_ok());
            match readable {
                Some(mesh) => {
                    let shape = self
                        .shapes
                        .entry(id)
                        .or_insert_with(|| ObstacleShape::new(&bare_part(mesh)));
                    found.push((shape.clone(), pose));
                }
                // Its triangles have gone to the renderer.
                None => found.extend(bounds.map(|bounds| self.boxed(bounds, pose))),
            }
        }
        found
    }
}

fn surround(
    mut runtime: ResMut<Runtime>,
    gravity: Res<WobbleGravity>,
    wind: Res<Wind>,
    obstacles: Query<(Entity, &Obstacle, &GlobalTransform)>,
    children: Query<&Children>,
    meshes: Query<(&Aabb, &GlobalTransform)>,
    mut surfaces: Surfaces,
    mut known: Local<EntityHashMap<ObstacleId>>,
) {
    runtime.set_gravity(gravity.0);
    runtime.set_wind(&wind);
    surfaces.forget_changed();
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
        let id = *known.entry(entity).or_insert_with(|| runtime.add_obstacle(entity.to_bits()));
        runtime.place_obstacle(id, &pose.affine(), bounds);
        match obstacle.size {
            _ if surfaces.stopped.is_empty() => {}
            Some(_) => runtime.place_obstacle_surfaces(id, [surfaces.boxed(bounds, pose.affine())]),
            None => runtime.place_obstacle_surfaces(id, surfaces.under(entity)),
        }
    }
}
