//! Between Bevy's meshes and the core's.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::morph::MorphAttributes;
use bevy::mesh::{
    Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues as Values,
};
use bevy::prelude::*;
use wobble_core::internal::mesh::{Blend, Remesh, TriMesh, creased_normals};

/// The triangles of a mesh whose data is on the CPU. Points and lines have none, and a triangle
/// with an index out of range is left out.
pub(crate) fn geometry(mesh: &Mesh) -> TriMesh {
    let positions: Vec<Vec3> =
        vectors(mesh, Mesh::ATTRIBUTE_POSITION).iter().map(|p| p.truncate()).collect();
    let count = mesh.count_vertices().min(positions.len()) as u32;
    let indices: Vec<u32> = match mesh.indices() {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..count).collect(),
    };
    let mut triangles: Vec<[u32; 3]> = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => (indices.windows(3).enumerate())
            .map(|(at, w)| if at % 2 == 0 { [w[0], w[1], w[2]] } else { [w[1], w[0], w[2]] })
            .collect(),
        _ => Vec::new(),
    };
    triangles.retain(|triangle| triangle.iter().all(|&index| index < count));
    TriMesh { positions, triangles }
}

/// An attribute of floats, padded with zeros; empty if the mesh lacks it.
pub(crate) fn vectors(mesh: &Mesh, attribute: MeshVertexAttribute) -> Vec<Vec4> {
    match mesh.attribute(attribute) {
        Some(Values::Float32(values)) => values.iter().map(|&x| Vec4::X * x).collect(),
        Some(Values::Float32x2(values)) => {
            values.iter().map(|&[x, y]| Vec4::new(x, y, 0.0, 0.0)).collect()
        }
        Some(Values::Float32x3(values)) => {
            values.iter().map(|&xyz| Vec3::from(xyz).extend(0.0)).collect()
        }
        Some(Values::Float32x4(values)) => values.iter().map(|&xyzw| xyzw.into()).collect(),
        _ => Vec::new(),
    }
}

/// The joints that move each vertex, with their weights; empty if the mesh has no skin.
pub(crate) fn skin(mesh: &Mesh) -> Vec<[(u16, f32); 4]> {
    let Some(Values::Uint16x4(joints)) = mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX) else {
        return Vec::new();
    };
    let weights = vectors(mesh, Mesh::ATTRIBUTE_JOINT_WEIGHT);
    joints
        .iter()
        .zip(weights)
        .map(|(joints, weights)| std::array::from_fn(|i| (joints[i], weights[i])))
        .collect()
}

/// A mesh of these triangles, with normals.
pub(crate) fn shaded(geometry: &TriMesh) -> Mesh {
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, geometry.positions.clone());
    with_normals(&mesh, geometry)
}

/// `mesh`, whose triangles are `geometry`, with normals worked out.
pub(crate) fn with_normals(mesh: &Mesh, geometry: &TriMesh) -> Mesh {
    let (remesh, normals) = creased_normals(geometry);
    rebuild(mesh, &remesh).with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
}

/// `mesh` over new triangles, with its float attributes, skin and morph targets carried across.
pub(crate) fn rebuild(mesh: &Mesh, remesh: &Remesh) -> Mesh {
    let mut rebuilt = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
        .with_inserted_indices(Indices::U32(remesh.triangles.as_flattened().to_vec()));
    for (&attribute, values) in mesh.attributes() {
        let source = vectors(mesh, attribute);
        let mixed = remesh
            .vertices
            .iter()
            .map(|blend| blend.mix(|at| source.get(at).copied().unwrap_or_default()));
        let mixed = match values {
            Values::Float32(_) => Values::Float32(mixed.map(|v| v.x).collect()),
            Values::Float32x2(_) => Values::Float32x2(mixed.map(|v| v.xy().into()).collect()),
            Values::Float32x3(_) => Values::Float32x3(mixed.map(|v| v.xyz().into()).collect()),
            Values::Float32x4(_) => Values::Float32x4(mixed.map(Into::into).collect()),
            _ => continue,
        };
        rebuilt.insert_attribute(attribute, mixed);
    }
    let skin = skin(mesh);
    if !skin.is_empty() {
        let mixed: Vec<[(u16, f32); 4]> =
            remesh.vertices.iter().map(|blend| mix_joints(&skin, blend)).collect();
        let joints = mixed.iter().map(|vertex| vertex.map(|(joint, _)| joint)).collect();
        let weights: Vec<[f32; 4]> =
            mixed.iter().map(|vertex| vertex.map(|(_, weight)| weight)).collect();
        rebuilt.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, Values::Uint16x4(joints));
        rebuilt.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights);
        // Without bounds Bevy keeps the rest pose's box, which is all that can be done.
        let _ = rebuilt.generate_skinned_mesh_bounds();
    }
    if let Some(targets) = mesh.morph_targets() {
        let mixed = targets.chunks_exact(mesh.count_vertices().max(1)).flat_map(|target| {
            remesh.vertices.iter().map(move |blend| {
                let mix = |field: fn(&MorphAttributes) -> Vec3| {
                    blend.mix(|at| target.get(at).map_or(Vec3::ZERO, field))
                };
                MorphAttributes::new(mix(|m| m.position), mix(|m| m.normal), mix(|m| m.tangent))
            })
        });
        rebuilt.set_morph_targets(mixed.collect());
    }
    rebuilt
}

/// The four joints that count most at a point between three vertices.
fn mix_joints(skin: &[[(u16, f32); 4]], blend: &Blend) -> [(u16, f32); 4] {
    let mut joints: Vec<(u16, f32)> = Vec::with_capacity(12);
    for (vertex, share) in blend.vertices.into_iter().zip(blend.weights.to_array()) {
        for &(joint, weight) in skin.get(vertex as usize).into_iter().flatten() {
            match joints.iter_mut().find(|known| known.0 == joint) {
                Some(known) => known.1 += weight * share,
                None => joints.push((joint, weight * share)),
            }
        }
    }
    joints.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    joints.resize(4, (0, 0.0));
    let total = joints.iter().map(|joint| joint.1).sum::<f32>().max(f32::MIN_POSITIVE);
    std::array::from_fn(|slot| (joints[slot].0, joints[slot].1 / total))
}
