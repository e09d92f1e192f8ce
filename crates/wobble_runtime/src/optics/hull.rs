//! The surface that is drawn for a refracting body: the one that the eye's rays meet first.

use glam::{Vec3, Vec4Swizzles};
use wobble_core::internal::mesh::{TriMesh, Weld, area_vector, centroid, collapse_inward};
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

    /// With fewer triangles, within `tolerance` of these. Its normals and its mouths are as they were.
    pub(crate) fn coarser(&self, tolerance: f32) -> Self {
        let weld = Weld::new(&self.positions);
        let mut vertices_at = vec![Vec::new(); weld.points.len()];
        for (vertex, &point) in weld.point_of.iter().enumerate() {
            vertices_at[point as usize].push(vertex);
        }
        let is_mouth = |&vertex: &usize| self.normals[vertex].length_squared() > 2.0;
        let joined = self.triangles.iter().map(|face| face.map(|at| weld.point_of[at as usize]));
        let joined = TriMesh { triangles: joined.collect(), positions: weld.points };
        let faces = collapse_inward(&joined, tolerance, |point| {
            vertices_at[point as usize].iter().any(is_mouth)
        });
        let mut coarse = Self { positions: Vec::new(), normals: Vec::new(), triangles: Vec::new() };
        let mut numbers = vec![None; self.positions.len()];
        for (old, new) in
            self.triangles.iter().zip(faces).filter_map(|(old, new)| Some((old, new?)))
        {
            let face = [0, 1, 2].map(|corner| {
                // At a hard edge there are several, and the one on this side of it is wanted.
                let turn = |vertex: usize| {
                    self.normals[vertex].distance(self.normals[old[corner] as usize])
                };
                let choices = vertices_at[new[corner] as usize].iter().copied();
                let vertex = choices.min_by(|&a, &b| turn(a).total_cmp(&turn(b))).unwrap_or(0);
                *numbers[vertex].get_or_insert_with(|| {
                    coarse.positions.push(self.positions[vertex]);
                    coarse.normals.push(self.normals[vertex]);
                    coarse.positions.len() as u32 - 1
                })
            });
            coarse.triangles.push(face);
        }
        coarse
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
