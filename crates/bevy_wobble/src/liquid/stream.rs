//! Draws each stream of poured liquid.

use std::collections::BTreeMap;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use crate::prop::Helper;
use crate::runtime::Runtime;

#[derive(Component)]
pub(super) struct StreamMesh;

pub(super) fn draw(
    runtime: Res<Runtime>,
    mut drawn: Query<(&Mesh3d, &mut Transform, &mut GlobalTransform), With<StreamMesh>>,
    mut entities: Local<BTreeMap<u64, Entity>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
    time: Res<Time>,
) {
    if time.delta_secs() <= 0.0 {
        return;
    }
    let mut ended = std::mem::take(&mut *entities);
    for stream in runtime.streams() {
        let tube = stream.tube();
        let place = Transform::from_translation(tube.origin);
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, tube.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, tube.normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, tube.colors)
            .with_inserted_indices(Indices::U32(tube.indices));
        let known = ended.remove(&stream.serial());
        let entity = match known.and_then(|entity| Some((entity, drawn.get_mut(entity).ok()?))) {
            Some((entity, (handle, mut transform, mut pose))) => {
                (*transform, *pose) = (place, place.into());
                if let Some(mut old) = meshes.get_mut(handle) {
                    *old = mesh;
                }
                entity
            }
            None => {
                let material = StandardMaterial {
                    emissive: LinearRgba::from_vec3(tube.glow),
                    perceptual_roughness: tube.roughness,
                    reflectance: tube.reflectance,
                    alpha_mode: AlphaMode::Premultiplied,
                    ..default()
                };
                let look = (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(material)));
                commands
                    .spawn((
                        StreamMesh,
                        Helper,
                        NoFrustumCulling,
                        look,
                        place,
                        GlobalTransform::from(place),
                    ))
                    .id()
            }
        };
        entities.insert(stream.serial(), entity);
    }
    ended.into_values().for_each(|entity| commands.entity(entity).try_despawn());
}
