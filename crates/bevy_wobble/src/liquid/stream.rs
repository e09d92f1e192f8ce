//! Gives each stream and each puddle an entity, and keeps its mesh up to date.

use std::collections::{BTreeMap, HashMap};

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use wobble_runtime::PouredMesh;

use super::stream_material::{GLOW, Pass, RIPPLES, StreamMaterial};
use crate::prop::{Helper, Prop, Shadowless, imitate};
use crate::runtime::Runtime;

#[derive(Component)]
pub(super) struct StreamMesh;

/// One stream or puddle.
pub(super) struct Drawn {
    /// One for each pass.
    entities: Vec<Entity>,
    mesh: Handle<Mesh>,
    revision: Option<u64>,
}

fn converted(own: PouredMesh) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, own.positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, own.normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, own.colors)
        .with_inserted_attribute(GLOW, own.glows)
        .with_inserted_attribute(RIPPLES, own.ripples)
        .with_inserted_indices(Indices::U32(own.indices))
}

pub(super) fn draw(
    runtime: Res<Runtime>,
    mut places: Query<(&mut Transform, &mut GlobalTransform), With<StreamMesh>>,
    vessels: Query<&Prop>,
    mut all: Local<BTreeMap<u64, Drawn>>,
    mut looks: Local<HashMap<Pass, Handle<StreamMaterial>>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StreamMaterial>>,
    renderer: Option<Res<RenderDevice>>,
    mut commands: Commands,
) {
    let mut ended = std::mem::take(&mut *all);
    for poured in runtime.poured() {
        let is_whole = |drawn: &Drawn| drawn.entities.iter().all(|&entity| places.contains(entity));
        let known = ended
            .get(&poured.serial())
            .is_some_and(is_whole)
            .then(|| ended.remove(&poured.serial()));
        let mut drawn = known.flatten().unwrap_or_else(|| Drawn {
            entities: Vec::new(),
            mesh: meshes.reserve_handle(),
            revision: None,
        });
        // With nothing to draw it, its first shape will do.
        let revision = Some(poured.revision() * u64::from(renderer.is_some()));
        if std::mem::replace(&mut drawn.revision, revision) != revision {
            let mesh = poured.mesh();
            let place = Transform::from_translation(mesh.origin);
            // Inserting fails only for a stale index, and the handle is held.
            let _ = meshes.insert(&drawn.mesh, converted(mesh));
            for &entity in &drawn.entities {
                places
                    .get_mut(entity)
                    .into_iter()
                    .for_each(|(mut own, mut pose)| (*own, *pose) = (place, place.into()));
            }
            let passes: &[Pass] = match poured.is_puddle() {
                _ if !drawn.entities.is_empty() => &[],
                true => &[Pass::Gloss, Pass::Tint],
                false => &[Pass::Before, Pass::Inside, Pass::Behind],
            };
            for &pass in passes.iter().take(if renderer.is_some() { passes.len() } else { 1 }) {
                let look =
                    looks.entry(pass).or_insert_with(|| materials.add(StreamMaterial { pass }));
                let parts = (
                    Mesh3d(drawn.mesh.clone()),
                    MeshMaterial3d(look.clone()),
                    place,
                    GlobalTransform::from(place),
                );
                let mut entity = commands.spawn((
                    StreamMesh,
                    Helper,
                    NoFrustumCulling,
                    InheritedVisibility::VISIBLE,
                    parts,
                ));
                drawn.entities.push(entity.insert_if(Shadowless, || pass != Pass::Before).id());
            }
        }
        let wall = vessels.get(Entity::from_bits(poured.source())).ok().and_then(|prop| prop.wall);
        drawn
            .entities
            .iter()
            .zip(wall.iter().cycle())
            .for_each(|(&own, &wall)| follow(&mut commands, own, wall, poured.hides_with_source()));
        all.insert(poured.serial(), drawn);
    }
    let entities = ended.into_values().flat_map(|drawn| drawn.entities);
    entities.for_each(|entity| commands.entity(entity).try_despawn());
}

/// Loose liquid lies in the world, so it is no child of the wall that it is to be seen with.
fn follow(commands: &mut Commands, entity: Entity, wall: Entity, hides: bool) {
    commands.entity(entity).queue_silenced(move |mut own: EntityWorldMut| {
        imitate(&mut own, wall);
        let is_shown =
            !hides || own.world().get::<InheritedVisibility>(wall).is_none_or(|it| it.get());
        if let Some(mut visibility) = own.get_mut::<Visibility>() {
            visibility.set_if_neq(if is_shown {
                Visibility::Inherited
            } else {
                Visibility::Hidden
            });
        }
    });
}
