//! Makes a mesh coarser by collapsing edges, which keeps its outline far better than merging cells does.

use glam::Vec3;
use parry3d::query::PointQuery;
use parry3d::shape::Triangle;

use super::{TriMesh, area_vector};

/// The shares of the tolerance that each round may use, so that the cheapest collapses come first.
const ROUNDS: [f32; 3] = [0.1, 0.4, 1.0];
/// The share of the tolerance by which the surface may move outward.
const OUTWARD: f32 = 0.2;
/// The least cosine between a triangle's normals before and after.
const STRAIGHTEST_TURN: f32 = 0.5;

struct Face {
    vertices: [u32; 3],
    /// The vertices that have gone, and are nearest to this.
    covers: Vec<Vec3>,
}

struct Collapsing<'a> {
    positions: &'a [Vec3],
    faces: Vec<Option<Face>>,
    /// The faces that each vertex has had.
    fans: Vec<Vec<usize>>,
}

/// Leaves out vertices of a welded mesh, such that each is within `tolerance` of what is left and hardly
/// under it. So a cavity does not poke through its wall. Gives what becomes of each triangle.
pub fn collapse_inward(
    mesh: &TriMesh,
    tolerance: f32,
    is_fixed: impl Fn(u32) -> bool,
) -> Vec<Option<[u32; 3]>> {
    let mut fans = vec![Vec::new(); mesh.positions.len()];
    for (face, vertices) in mesh.triangles.iter().enumerate() {
        vertices.iter().for_each(|&vertex| fans[vertex as usize].push(face));
    }
    let faces = mesh.triangles.iter().map(|&vertices| Some(Face { vertices, covers: Vec::new() }));
    let mut work = Collapsing { positions: &mesh.positions, faces: faces.collect(), fans };
    let mut left = Vec::from_iter((0..mesh.positions.len() as u32).filter(|&it| !is_fixed(it)));
    for share in ROUNDS {
        loop {
            // A vertex that has taken in another waits for the next pass, or a long chain of them would be slow.
            let (before, mut has_grown) = (left.len(), vec![false; mesh.positions.len()]);
            left.retain(|&vertex| {
                let mut others = work.neighbours(vertex);
                others.retain(|&other| !has_grown[vertex as usize] && !has_grown[other as usize]);
                let gap = |other: &u32| work.at(*other).distance_squared(work.at(vertex));
                others.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
                let fits = |&onto: &u32| {
                    work.collapse(vertex, onto, share * tolerance, tolerance).is_some()
                };
                let onto = others.into_iter().take(4).find(fits);
                onto.map(|onto| has_grown[onto as usize] = true).is_none()
            });
            if 10 * left.len() >= 9 * before {
                break;
            }
        }
    }
    work.faces.into_iter().map(|face| Some(face?.vertices)).collect()
}

impl Collapsing<'_> {
    fn at(&self, vertex: u32) -> Vec3 {
        self.positions[vertex as usize]
    }

    fn fan(&self, vertex: u32) -> impl Iterator<Item = (usize, &Face)> {
        self.fans[vertex as usize].iter().filter_map(|&at| Some((at, self.faces[at].as_ref()?)))
    }

    fn neighbours(&self, vertex: u32) -> Vec<u32> {
        let mut all = Vec::from_iter(self.fan(vertex).flat_map(|(_, face)| face.vertices));
        all.retain(|&other| other != vertex);
        all.sort_unstable();
        all.dedup();
        all
    }

    /// `None`, with nothing changed, if that would fold the mesh or move it by more than `limit`.
    fn collapse(&mut self, vertex: u32, onto: u32, limit: f32, tolerance: f32) -> Option<()> {
        let (mut kept, mut opposite) = (Vec::new(), Vec::new());
        for (index, face) in self.fan(vertex) {
            if face.vertices.contains(&onto) {
                opposite.extend(face.vertices);
                continue;
            }
            let vertices = face.vertices.map(|own| if own == vertex { onto } else { own });
            let [before, after] = [face.vertices, vertices].map(|it| it.map(|own| self.at(own)));
            let normal = area_vector(after).try_normalize()?;
            (normal.dot(area_vector(before).normalize_or(normal)) > STRAIGHTEST_TURN)
                .then_some(())?;
            kept.push((
                index,
                Face { vertices, covers: Vec::new() },
                Triangle::from(after),
                normal,
            ));
        }
        // A neighbour that the two share in any other way would pinch the mesh.
        let theirs = self.neighbours(onto);
        let mut shared = self.neighbours(vertex).into_iter().filter(|it| theirs.contains(it));
        shared.all(|it| opposite.contains(&it)).then_some(())?;
        let covered = self.fan(vertex).flat_map(|(_, face)| face.covers.iter().copied());
        for point in std::iter::once(self.at(vertex)).chain(covered) {
            let offsets = kept.iter_mut().map(|(_, face, triangle, normal)| {
                (point - triangle.project_local_point(point, true).point, face, *normal)
            });
            // Of a triangle that is there with both windings, the one that the point is over counts.
            let gap = |offset: Vec3, normal: Vec3| offset.length() - 1e-3 * offset.dot(normal);
            let (offset, face, normal) =
                offsets.min_by(|a, b| gap(a.0, a.2).total_cmp(&gap(b.0, b.2)))?;
            (offset.length() <= limit && offset.dot(normal) >= -OUTWARD * tolerance)
                .then_some(())?;
            face.covers.push(point);
        }
        for index in std::mem::take(&mut self.fans[vertex as usize]) {
            self.faces[index] = None;
        }
        for (index, face, ..) in kept {
            self.faces[index] = Some(face);
            self.fans[onto as usize].push(index);
        }
        Some(())
    }
}
