use glam::{DMat3, DVec3, Mat3, Vec3};

use super::{TriMesh, clip_polygon, fan};
use crate::geometry::Plane;

/// The volume that a closed mesh bounds, and how it is spread.
#[derive(Clone, Copy, Debug)]
pub struct Solid {
    /// Negative if the mesh is inside out.
    pub volume: f32,
    /// The centre of the volume.
    pub centroid: Vec3,
    /// The covariance of the points inside.
    pub covariance: Mat3,
}

impl TriMesh {
    /// Measures a closed mesh.
    pub fn solid(&self) -> Solid {
        sum_tetrahedra(self.bounds().center(), self.faces())
    }

    /// Measures the part of a closed mesh that is below `plane`, exactly.
    pub fn solid_below(&self, plane: Plane) -> Solid {
        // With the apex on the plane, the missing cap would add only flat tetrahedra.
        let apex = plane.project(self.bounds().center());
        let pieces = self.faces().flat_map(|face| {
            fan(&clip_polygon(&face, |corner| plane.height(corner))).collect::<Vec<_>>()
        });
        sum_tetrahedra(apex, pieces)
    }
}

fn sum_tetrahedra(apex: Vec3, faces: impl Iterator<Item = [Vec3; 3]>) -> Solid {
    let square = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
    for face in faces {
        let [a, b, c] = face.map(|corner| corner.as_dvec3() - apex.as_dvec3());
        let part = a.dot(b.cross(c)) / 6.0;
        volume += part;
        first += (a + b + c) * (part / 4.0);
        second += (square(a) + square(b) + square(c) + square(a + b + c)) * (part / 20.0);
    }
    let per_volume = if volume == 0.0 { 0.0 } else { 1.0 / volume };
    let mean = first * per_volume;
    Solid {
        volume: volume as f32,
        centroid: apex + mean.as_vec3(),
        covariance: (second * per_volume - square(mean)).as_mat3(),
    }
}
