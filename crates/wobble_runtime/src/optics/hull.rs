//! The surface that is drawn for a refracting body: the one that the eye's rays meet first.

use glam::{Vec3, Vec4Swizzles};
use wobble_core::internal::mesh::{TriMesh, area_vector, centroid};
use wobble_core::internal::vessel::{Glass, Opening, WallFields};

/// Triangles with a normal at each vertex.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShadedMesh {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// Likewise.
    pub normals: Vec<Vec3>,
    /// Anticlockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl ShadedMesh {
    pub(crate) fn creased(mesh: &TriMesh) -> Self {
        let Glass { mesh, normals } = Glass::creased(mesh);
        Self { positions: mesh.positions, normals, triangles: mesh.triangles }
    }
}

/// The glass with every triangle facing the air, and a lid over each mouth, whose normals have a length of 2.
/// What is surely outermost comes first, so that the depth test spares the rest its shading.
pub(super) fn hull(glass: &Glass, openings: &[Opening], fields: &WallFields) -> ShadedMesh {
    let (mut positions, mut normals) = (glass.mesh.positions.clone(), glass.normals.clone());
    let (mut first, mut rest) = (Vec::new(), Vec::new());
    for (mouth, face) in openings
        .iter()
        .filter(|it| it.is_modelled())
        .flat_map(|it| it.triangles.iter().map(move |face| (it, face)))
    {
        first.push([0, 1, 2].map(|corner| positions.len() as u32 + corner));
        positions.extend(face);
        normals.extend([2.0 * mouth.plane.normal; 3]);
    }
    for &[a, b, c] in &glass.mesh.triangles {
        let face = glass.mesh.corners([a, b, c]).map(|it| fields.from_model.transform_point3(it));
        let (middle, wall) = (centroid(face), fields.outer_at(centroid(face)));
        let agreement = area_vector(face).normalize_or_zero().dot(wall.xyz());
        // The field cannot tell the sides of something that is thinner than its cells.
        let is_thin = fields.outer_at(middle - wall.xyz() * (wall.w + 0.7)).w > -0.2;
        match agreement {
            0.5.. if !is_thin => first.push([a, b, c]),
            ..-0.5 if !is_thin => rest.push([a, c, b]),
            _ => rest.extend([[a, b, c], [a, c, b]]),
        }
    }
    ShadedMesh { positions, normals, triangles: [first, rest].concat() }
}
