//! Cuts a face into triangles.

use bevy::math::{DVec3, Vec3};

/// Wound as the polygon is, by the places of their corners in it.
pub(super) fn triangulate(corners: &[Vec3]) -> Vec<[usize; 3]> {
    let fan = || (2..corners.len()).map(|corner| [0, corner - 1, corner]);
    let points: Vec<DVec3> =
        corners.iter().map(|it| it.as_dvec3() - corners[0].as_dvec3()).collect();
    let area = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
    let normal = fan().map(area).sum::<DVec3>().normalize_or_zero();
    if fan().all(|triangle| area(triangle).dot(normal) >= 0.0) {
        return fan().collect();
    }
    let (across, up) = normal.any_orthonormal_pair();
    let mut indices: Vec<usize> = Vec::new();
    let flat = points.iter().map(|point| [point.dot(across), point.dot(up)]);
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    let wound = |&[a, b, c]: &[usize; 3]| {
        if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks().0.iter().map(wound).collect()
}
