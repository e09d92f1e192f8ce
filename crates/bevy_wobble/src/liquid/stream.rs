//! Draws each stream of poured liquid.

use std::collections::BTreeMap;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use crate::prop::{Helper, Prop, imitate};
use crate::runtime::Runtime;

#[derive(Component)]
pub(super) struct StreamMesh;

pub(super) fn draw(
    runtime: Res<Runtime>,
    mut drawn: Query<(&Mesh3d, &mut Transform, &mut GlobalTransform), With<StreamMesh>>,
    vessels: Query<&Prop>,
    mut entities: Local<BTreeMap<u64, Entity>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
    time: Res<Time>,
) {
    let mut ended = std::mem::take(&mut *entities);
    for stream in runtime.streams() {
        let known = ended.remove(&stream.serial());
        let source =
            vessels.get(Entity::from_bits(stream.source())).ok().and_then(|prop| prop.wall);
        if let Some(entity) = known.filter(|_| time.delta_secs() <= 0.0) {
            follow(&mut commands, entity, source);
            entities.insert(stream.serial(), entity);
            continue;
        }
        let tube = stream.tube();
        let place = Transform::from_translation(tube.origin);
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, tube.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, tube.normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, tube.colors)
            .with_inserted_indices(Indices::U32(tube.indices));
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
                    // This draws it before the vessels, so that it shows through their glass.
                    specular_transmission: tube.transmission,
                    thickness: tube.thickness,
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
        follow(&mut commands, entity, source);
        entities.insert(stream.serial(), entity);
    }
    ended.into_values().for_each(|entity| commands.entity(entity).try_despawn());
}

/// A stream lies in the world, so it is no child of the wall that it is to be seen with.
fn follow(commands: &mut Commands, stream: Entity, wall: Option<Entity>) {
    let Some(wall) = wall else {
        return;
    };
    commands.entity(stream).queue_silenced(move |mut stream: EntityWorldMut| {
        imitate(&mut stream, wall);
        let is_shown = stream.world().get::<InheritedVisibility>(wall).is_none_or(|it| it.get());
        if let Some(mut visibility) = stream.get_mut::<Visibility>() {
            visibility.set_if_neq(if is_shown {
                Visibility::Inherited
            } else {
                Visibility::Hidden
            });
        }
    });
}
