//! Draws each stream as a tube through its parcels.

use std::f32::consts::{PI, TAU};

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use wobble_core::internal::pour::Substance;

use super::pour::{Pouring, Stream};
use crate::prop::Helper;

const SIDES: u32 = 14;

#[derive(Component)]
pub(super) struct StreamMesh;

pub(super) fn draw(
    mut pouring: ResMut<Pouring>,
    mut drawn: Query<(&Mesh3d, &mut Transform, &mut GlobalTransform), With<StreamMesh>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
    time: Res<Time>,
) {
    if time.delta_secs() <= 0.0 {
        return;
    }
    pouring.streams.retain_mut(|stream| {
        let Some(newest) = stream.drops.last().map(|drop| drop.parcel) else {
            stream.drawn_by.into_iter().for_each(|entity| commands.entity(entity).try_despawn());
            return false;
        };
        let (place, tube) = (
            Transform::from_translation(newest.position),
            tube(stream, newest.position, time.elapsed_secs_wrapped()),
        );
        if let Some((mesh, mut transform, mut pose)) =
            stream.drawn_by.and_then(|entity| drawn.get_mut(entity).ok())
        {
            (*transform, *pose) = (place, place.into());
            if let Some(mut mesh) = meshes.get_mut(mesh) {
                *mesh = tube;
            }
        } else {
            let look = (
                Mesh3d(meshes.add(tube)),
                MeshMaterial3d(materials.add(material(newest.substance))),
            );
            let bundle =
                (StreamMesh, Helper, NoFrustumCulling, look, place, GlobalTransform::from(place));
            stream.drawn_by = Some(commands.spawn(bundle).id());
        }
        true
    });
}

fn material(substance: Substance) -> StandardMaterial {
    StandardMaterial {
        emissive: LinearRgba::from_vec3(substance.glow * 0.5),
        perceptual_roughness: 0.3,
        reflectance: 0.45,
        alpha_mode: AlphaMode::Premultiplied,
        ..default()
    }
}

/// The same flow through a faster section is thinner, so the tube narrows as it falls.
fn tube(stream: &Stream, origin: Vec3, now: f32) -> Mesh {
    let falling =
        stream.drops.iter().map(|drop| (drop.parcel.position, drop.parcel.velocity, drop));
    let spout =
        stream.spout.zip(stream.drops.last()).map(|((at, velocity), drop)| (at, velocity, drop));
    let rings: Vec<_> = falling.chain(spout).collect();

    let (mut positions, mut normals, mut colors, mut indices) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut side = Vec3::Z;
    for (ring, &(center, velocity, drop)) in rings.iter().enumerate().rev() {
        let (heading, speed) = velocity.normalize_and_length();
        side = side.reject_from_normalized(heading).normalize_or(heading.any_orthonormal_vector());
        let loose_end =
            (ring == 0 && drop.parcel.volume > 0.0) || (ring + 1 == rings.len() && spout.is_none());
        let slowest = (drop.rate * 96.0).powf(0.2) * 0.6;
        let radius = (drop.rate / (PI * speed.max(slowest).max(1e-6))).sqrt()
            * if loose_end { 0.15 } else { 1.0 };
        // The stream's section is an ellipse that twists and beads as it falls, which makes it glint.
        let wobble = (drop.age * 14.0).min(1.0);
        let (bead, bead_slope) = ((now - drop.age) * 75.0).sin_cos();
        let look = drop.parcel.substance;
        let alpha = (1.0 - (1.0 - look.opacity) * look.color.min_element().powf(0.3) * 0.8)
            .min(0.9 + 0.1 * look.opacity);
        let first = positions.len() as u32;
        for around in 0..SIDES {
            let angle = TAU * around as f32 / SIDES as f32;
            let outward = side * angle.cos() + heading.cross(side) * angle.sin();
            let twist = 2.0 * angle + drop.age * 38.0;
            positions.push(
                center - origin
                    + outward * radius * (1.0 + wobble * (0.14 * twist.sin() + 0.07 * bead)),
            );
            normals.push((outward + heading * 0.1 * wobble * bead_slope).normalize_or(Vec3::Y));
            colors.push(
                (look.color.powf(0.8)
                    * alpha
                    * (0.45 + 0.55 * look.opacity.max(1.0 - look.color.min_element())))
                .extend(alpha),
            );
            if ring > 0 {
                let (here, next) = (first + around, first + (around + 1) % SIDES);
                indices.extend([here, next, next + SIDES, here, next + SIDES, here + SIDES]);
            }
        }
    }
    // A lone parcel still needs a triangle, as a mesh cannot be empty.
    indices.extend([0, 0, 0]);
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U32(indices))
}
