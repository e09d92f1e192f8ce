//! The distance to the cavity's wall, on a small grid that a shader can sample.

use glam::{UVec3, Vec3, Vec4};

use super::lattice::Lattice;
use crate::mesh::{TriMesh, area_vector};

const NODES: usize = 36_000;

/// A signed distance field of a cavity, negative inside.
#[derive(Clone, Debug)]
pub struct DistanceField {
    lattice: Lattice,
    texels: Vec<[u8; 4]>,
}

impl DistanceField {
    /// The distances, in cells, that 0 and 255 stand for.
    pub const RANGE: [f32; 2] = [-10.0, 2.0];

    /// Distances are to `walls`, and `closed` says what is inside.
    pub(super) fn new(walls: &TriMesh, closed: &TriMesh) -> Self {
        let lattice = Lattice::around(closed.bounds(), NODES);
        let distances = signed_distances(lattice, walls, closed);
        let [deepest, farthest] = Self::RANGE;
        let texel = |at: UVec3| {
            let slope = UVec3::AXES.map(|step| {
                let (before, after) = (at.saturating_sub(step), (at + step).min(lattice.dims - 1));
                distances[lattice.node(after)] - distances[lattice.node(before)]
            });
            let outward = Vec3::from_array(slope).normalize_or_zero() * 0.5 + 0.5;
            let distance = (distances[lattice.node(at)] - deepest) / (farthest - deepest);
            outward.extend(distance).to_array().map(|unit| (unit * 255.0).round() as u8)
        };
        let texels = lattice.within(Vec3::ZERO, lattice.dims.as_vec3()).map(texel).collect();
        Self { lattice, texels }
    }

    /// The outward direction in the first three bytes and the distance in the last, X fastest.
    pub fn texels(&self) -> &[[u8; 4]] {
        &self.texels
    }

    /// The number of texels along each axis.
    pub fn dims(&self) -> UVec3 {
        self.lattice.dims
    }

    /// The position of the first texel's centre.
    pub fn origin(&self) -> Vec3 {
        self.lattice.origin
    }

    /// The distance between texels.
    pub fn cell(&self) -> f32 {
        self.lattice.cell
    }

    /// The outward direction, and the distance, which is limited to [`Self::RANGE`].
    pub fn sample(&self, point: Vec3) -> (Vec3, f32) {
        let last = (self.lattice.dims - 1).as_vec3();
        let at = self.lattice.coordinates(point).max(Vec3::ZERO).min(last);
        let low = at.floor().min(last - 1.0);
        let mut sum = Vec4::ZERO;
        for corner in self.lattice.within(low, low + 1.0) {
            let weight = (1.0 - (corner.as_vec3() - at).abs()).element_product();
            sum += Vec4::from_array(self.texels[self.lattice.node(corner)].map(f32::from)) * weight;
        }
        let [deepest, farthest] = Self::RANGE;
        let cells = deepest + (farthest - deepest) * sum.w / 255.0;
        ((sum.truncate() - 127.5).normalize_or_zero(), cells * self.lattice.cell)
    }
}

/// In cells, to `walls`, and negative inside `closed`.
pub(super) fn signed_distances(lattice: Lattice, walls: &TriMesh, closed: &TriMesh) -> Vec<f32> {
    let mut distances = unsigned_distances(lattice, walls);
    let mut entered = vec![0; lattice.len()];
    for crossing in lattice.crossings(closed, 0) {
        entered[crossing.node + 1] += if crossing.faces_next { -1 } else { 1 };
    }
    let row = lattice.dims.x as usize;
    for (distances, entered) in distances.chunks_mut(row).zip(entered.chunks(row)) {
        let mut winding = 0;
        for (distance, entered) in distances.iter_mut().zip(entered) {
            winding += entered;
            *distance *= if winding > 0 { -1.0 } else { 1.0 };
        }
    }
    distances
}

/// In cells. Exact beside the walls; farther out, each node takes its neighbours' nearest point.
fn unsigned_distances(lattice: Lattice, walls: &TriMesh) -> Vec<f32> {
    const BAND: f32 = 1.3;
    let mut to_wall = vec![Vec3::splat(1e4); lattice.len()];
    for face in walls.faces() {
        let face = face.map(|corner| lattice.coordinates(corner));
        let normal = area_vector(face).normalize_or_zero();
        let (low, high) = (face[0].min(face[1]).min(face[2]), face[0].max(face[1]).max(face[2]));
        for at in lattice.within(low - BAND, high + BAND) {
            let best = &mut to_wall[lattice.node(at)];
            let height = normal.dot(at.as_vec3() - face[0]);
            if height * height < best.length_squared().min(BAND * BAND) {
                let offset = nearest_to_origin(face.map(|corner| corner - at.as_vec3()), normal);
                if offset.length_squared() < best.length_squared() {
                    *best = offset;
                }
            }
        }
    }
    let nodes: Vec<UVec3> = lattice.within(Vec3::ZERO, lattice.dims.as_vec3()).collect();
    for backward in [false, true, false, true] {
        for index in 0..nodes.len() {
            let node = if backward { nodes.len() - 1 - index } else { index };
            for (axis, layer) in nodes[node].to_array().into_iter().enumerate() {
                let stride = lattice.stride(axis);
                let offset = match backward {
                    false if layer > 0 => to_wall[node - stride] - Vec3::AXES[axis],
                    true if layer + 1 < lattice.dims[axis] => {
                        to_wall[node + stride] + Vec3::AXES[axis]
                    }
                    _ => continue,
                };
                if offset.length_squared() < to_wall[node].length_squared() {
                    to_wall[node] = offset;
                }
            }
        }
    }
    to_wall.into_iter().map(Vec3::length).collect()
}

fn nearest_to_origin([a, b, c]: [Vec3; 3], normal: Vec3) -> Vec3 {
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
        return normal * normal.dot(a);
    }
    let on_edge = |(from, to): (Vec3, Vec3)| {
        let along = to - from;
        from + along * (-from.dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0)
    };
    let nearer = |a: Vec3, b: Vec3| if a.length_squared() < b.length_squared() { a } else { b };
    edges.map(on_edge).into_iter().fold(a, nearer)
}
