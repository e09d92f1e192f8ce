use glam::{DMat3, DVec3, Mat3, Vec3};

use super::{TriMesh, clip_polygon, fan};
use crate::geometry::Plane;

/// The volume that a closed mesh bounds, and how it is spread.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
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

/// The right-handed axes along which weighted points are spread, widest first, and the variance along each.
pub fn principal_axes(points: impl Iterator<Item = (Vec3, f32)>) -> (Mat3, Vec3) {
    let square = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let (mut total, mut first, mut second) = (f64::MIN_POSITIVE, DVec3::ZERO, DMat3::ZERO);
    for (point, weight) in points.map(|(point, weight)| (point.as_dvec3(), f64::from(weight))) {
        (total, first, second) =
            (total + weight, first + point * weight, second + square(point) * weight);
    }
    let covariance = nalgebra::Matrix3::from_column_slice(
        &(second / total - square(first / total)).to_cols_array(),
    );
    let Some(eigen) =
        covariance.try_symmetric_eigen(1e-14, 60).filter(|it| it.eigenvalues.sum().is_finite())
    else {
        return (Mat3::IDENTITY, Vec3::ZERO);
    };
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let [x, y, _] =
        order.map(|at| DVec3::from_slice(eigen.eigenvectors.column(at).as_slice()).as_vec3());
    (
        Mat3::from_cols(x, y, x.cross(y)),
        order.map(|at| eigen.eigenvalues[at].max(0.0) as f32).into(),
    )
}
