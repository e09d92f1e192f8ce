//! Between Bevy's meshes and the runtime's.

use bevy::camera::primitives::Aabb;
use bevy::mesh::{
    Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues as Values,
};
use bevy::prelude::*;
use wobble_runtime::Bounds;
use wobble_runtime::optics::ShadedMesh;

/// The triangles of a mesh whose data is on the CPU. Points and lines have none, and a triangle
/// with an index out of range is left out.
pub(crate) fn triangles(mesh: &Mesh) -> Vec<[u32; 3]> {
    let count =
        mesh.attribute(Mesh::ATTRIBUTE_POSITION).map_or(0, |_| mesh.count_vertices()) as u32;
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
    triangles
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

pub(crate) fn shaded(mesh: ShadedMesh) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, mesh.positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, mesh.normals)
        .with_inserted_indices(Indices::U32(mesh.triangles.into_flattened()))
}

pub(crate) fn bounds_of(aabb: &Aabb) -> Bounds {
    Bounds { min: aabb.min().into(), max: aabb.max().into() }
}

/// Only its positions and triangles.
pub(crate) fn bare_part(mesh: &Mesh) -> wobble_runtime::Part {
    let positions = vectors(mesh, Mesh::ATTRIBUTE_POSITION).into_iter().map(Vec4::truncate);
    wobble_runtime::Part::new(positions.collect(), triangles(mesh))
}
