//! A model, as an engine hands it over.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use wobble_core::internal::mesh::TriMesh;

/// One mesh of a prop. A list that the mesh lacks is empty.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Part {
    /// One for each vertex, in the mesh's own space.
    pub positions: Vec<Vec3>,
    /// Anticlockwise as seen from outside. One with a missing or non-finite corner is left out.
    pub triangles: Vec<[u32; 3]>,
    /// Unit normals.
    pub normals: Vec<Vec3>,
    /// The first set of texture coordinates.
    pub uvs: Vec<Vec2>,
    /// Linear vertex colours.
    pub colors: Vec<Vec4>,
    /// The joints that move each vertex, with their weights.
    pub skin: Vec<[(u16, f32); 4]>,
    /// The name of each joint.
    pub joint_names: Vec<String>,
    /// Every name that a setting's `part` may choose it by: its nodes', its mesh's and its material's.
    pub names: Vec<String>,
    /// Where it lies in the prop, at rest.
    pub prop_from_mesh: Affine3A,
}

impl Part {
    /// An unnamed mesh at the prop's origin.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, triangles, ..Self::default() }
    }

    /// Whether a setting's `part` chooses it. No name chooses every part.
    pub(crate) fn is_named(&self, wanted: Option<&str>) -> bool {
        wanted.is_none_or(|wanted| self.names.iter().any(|name| name == wanted))
    }

    /// Its sound triangles, in its own space.
    pub(crate) fn mesh(&self) -> TriMesh {
        // Beyond this, areas and volumes would overflow. No comparison with NaN holds.
        let is_near = |at: &Vec3| {
            self.prop_from_mesh.transform_point3(*at).abs().cmplt(Vec3::splat(1e10)).all()
        };
        let is_sound = |&vertex: &u32| self.positions.get(vertex as usize).is_some_and(is_near);
        let triangles = self.triangles.iter().filter(|triangle| triangle.iter().all(is_sound));
        TriMesh { positions: self.positions.clone(), triangles: triangles.copied().collect() }
    }

    /// Those triangles in the prop's space.
    pub(crate) fn geometry(&self) -> TriMesh {
        self.mesh().transformed(self.prop_from_mesh)
    }
}
