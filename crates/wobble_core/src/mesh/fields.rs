//! Values for each vertex of a welded mesh.

use glam::{Mat3, Vec3};

use super::{TriMesh, Weld, area_vector};

/// Calls `visit` with each corner's vertex, its triangle's normal and its angle.
fn for_each_corner(mesh: &TriMesh, mut visit: impl FnMut(usize, Vec3, f32)) {
    for &triangle in &mesh.triangles {
        let face = mesh.corners(triangle);
        let Some(normal) = area_vector(face).try_normalize() else {
            continue;
        };
        for corner in 0..3 {
            let [next, last] = [1, 2].map(|step| face[(corner + step) % 3] - face[corner]);
            let angle = next.cross(last).length().atan2(next.dot(last));
            visit(triangle[corner] as usize, normal, angle);
        }
    }
}

/// The outward unit direction at each vertex: face normals weighted by angle, which does not
/// depend on how the faces were cut into triangles.
pub fn directions(mesh: &TriMesh) -> Vec<Vec3> {
    let mut sums = vec![(Vec3::ZERO, Vec3::Y); mesh.positions.len()];
    for_each_corner(mesh, |vertex, normal, angle| {
        sums[vertex] = (sums[vertex].0 + normal * angle, normal);
    });
    // The two faces of a sheet with no thickness cancel; either will do there.
    sums.into_iter()
        .map(|(sum, any)| if sum.length() > 1e-3 { sum.normalize() } else { any })
        .collect()
}

/// Whether a mesh, which need not be welded, has sheets with a face on each side and no thickness.
pub fn is_two_faced(mesh: &TriMesh) -> bool {
    let joined = Weld::new(&mesh.positions).join(&mesh.triangles);
    let mut sums = vec![(Vec3::ZERO, 0.0); joined.positions.len()];
    for_each_corner(&joined, |vertex, normal, angle| {
        sums[vertex] = (sums[vertex].0 + normal * angle, sums[vertex].1 + angle)
    });
    let cancelled = sums.iter().filter(|(sum, angle)| sum.length() < 0.02 * angle).count();
    cancelled * 10 > sums.len()
}

/// Moves every face inward by `distance`, or outward if that is negative.
pub(crate) fn inset(mesh: &mut TriMesh, distance: f32) {
    const LONGEST_MITRE: f32 = 2.5;
    let outward = directions(mesh);
    let mut leans = vec![(0.0, f32::MIN_POSITIVE); outward.len()];
    for_each_corner(mesh, |vertex, normal, angle| {
        leans[vertex].0 += normal.dot(outward[vertex]) * angle;
        leans[vertex].1 += angle;
    });
    for ((position, outward), (lean, angle)) in mesh.positions.iter_mut().zip(outward).zip(leans) {
        *position -= outward * distance / (lean / angle).max(1.0 / LONGEST_MITRE);
    }
}

/// The gradient of `values` at each vertex, fitted to its edges by least squares. A linear field
/// comes out right on both faces of a hard edge.
pub fn gradients(mesh: &TriMesh, values: &[f32]) -> Vec<Vec3> {
    // The fit says nothing across a flat sheet; this pulls that direction to zero.
    const PULL: f32 = 0.02;
    let mut fits = vec![(Mat3::IDENTITY * PULL, Vec3::ZERO); values.len()];
    for &[a, b, c] in &mesh.triangles {
        for [from, to] in [[a, b], [b, c], [c, a]].map(|edge| edge.map(|end| end as usize)) {
            let (along, length) =
                (mesh.positions[to] - mesh.positions[from]).normalize_and_length();
            if length > 0.0 {
                for end in [from, to] {
                    fits[end].0 +=
                        Mat3::from_cols(along * along.x, along * along.y, along * along.z);
                    fits[end].1 += along * (values[to] - values[from]) / length;
                }
            }
        }
    }
    // A second pass, which pulls toward the first one's answer, gives back what the pull took along the surface.
    let solve = |inverse: Mat3, slopes: Vec3| inverse * (slopes + inverse * slopes * PULL);
    fits.into_iter().map(|(spread, slopes)| solve(spread.inverse(), slopes)).collect()
}
