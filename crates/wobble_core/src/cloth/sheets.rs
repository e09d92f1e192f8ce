//! Picks out the thin, wide stretches of a mesh, even where they are one skin with a spar or a body.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::mesh::{Edges, Groups, TriMesh, area_vector, centroid, principal_axes};
use crate::rays::Collider;

/// An open piece with less of a rim than this, as its length squared over the area, is a solid that lacks a face.
const LEAST_RIM: f32 = 7.0;
/// As a share of its width. Nothing thicker is a plate.
pub(super) const THICKEST: f32 = 0.2;

/// Some triangles that may be cloth.
pub(super) struct Sheet {
    pub triangles: Vec<u32>,
    /// 0 for a single skin.
    pub thickness: f32,
    pub width: f32,
}

/// The members of each group, in the order of their first.
fn members(groups: &mut Groups, among: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
    let mut all = BTreeMap::<usize, Vec<u32>>::new();
    among.for_each(|member| all.entry(groups.root(member)).or_default().push(member));
    all.into_values().collect()
}

struct Faces<'a> {
    mesh: &'a TriMesh,
    normals: Vec<Vec3>,
    areas: Vec<f32>,
}

impl Faces<'_> {
    fn corners(&self, face: u32) -> [Vec3; 3] {
        self.mesh.corners(self.mesh.triangles[face as usize])
    }

    fn area(&self, faces: &[u32]) -> f32 {
        faces.iter().map(|&face| self.areas[face as usize]).sum()
    }

    /// The second longest side of the box that fits them.
    fn width(&self, faces: &[u32]) -> f32 {
        let middles = faces.iter().flat_map(|&face| {
            let [a, b, c] = self.corners(face);
            [a.midpoint(b), b.midpoint(c), c.midpoint(a)].map(|at| (at, self.areas[face as usize]))
        });
        (12.0 * principal_axes(middles).1.y).sqrt()
    }

    /// The value that half their area is under.
    fn median(&self, faces: &[u32], value: impl Fn(u32) -> f32) -> f32 {
        let mut sorted = faces.to_vec();
        sorted.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        let mut left = 0.5 * self.area(faces);
        let middle = sorted.into_iter().find(|&face| {
            left -= self.areas[face as usize];
            left <= 0.0
        });
        middle.map_or(0.0, value)
    }
}

/// `mesh` is welded, and `rays` was made from it.
pub(super) fn find_sheets(mesh: &TriMesh, rays: &Collider) -> Vec<Sheet> {
    let (normals, areas) =
        mesh.faces().map(|face| area_vector(face).normalize_and_length()).unzip();
    let (faces, edges, count) =
        (Faces { mesh, normals, areas }, Edges::new(mesh), mesh.triangles.len());
    let mut joints = Vec::new();
    let (mut pieces, mut rims, mut creases) =
        (Groups::new(count), vec![0.0; count], vec![0.0; count]);
    for uses in edges.iter() {
        let [from, to] = uses[0].ends.map(|end| mesh.positions[end as usize]);
        if let [a, b] = uses {
            let flip = if a.forward == b.forward { -1.0 } else { 1.0 };
            let cosine =
                flip * faces.normals[a.triangle as usize].dot(faces.normals[b.triangle as usize]);
            creases[a.triangle as usize] += from.distance(to) * f32::from(cosine.abs() < 0.1);
            pieces.join(a.triangle, b.triangle);
            joints.push((a.triangle, b.triangle, cosine));
        } else {
            uses.iter().for_each(|own| rims[own.triangle as usize] += from.distance(to));
        }
    }

    let (mut sheets, mut opposite) = (Vec::new(), vec![None; count]);
    let piece_of: Vec<usize> = (0..count as u32).map(|face| pieces.root(face)).collect();
    for piece in members(&mut pieces, 0..count as u32) {
        let sum = |lengths: &[f32]| piece.iter().map(|&face| lengths[face as usize]).sum::<f32>();
        let (rim, width) = (sum(&rims), faces.width(&piece));
        // Square corners all round are a box's, whose hidden faces were left out.
        if rim * rim > LEAST_RIM * faces.area(&piece) && sum(&creases) < 0.6 * rim {
            sheets.push(Sheet { triangles: piece, thickness: 0.0, width });
            continue;
        }
        let middle = faces.corners(piece[0])[0];
        let volume = piece
            .iter()
            .map(|&face| area_vector(faces.corners(face)).dot(faces.corners(face)[0] - middle));
        let (outward, reach) = (
            if volume.sum::<f32>() < -1e-4 * width.powi(3) { -1.0 } else { 1.0 },
            1.5 * THICKEST * width,
        );
        for &face in &piece {
            let (at, normal) = (centroid(faces.corners(face)), faces.normals[face as usize]);
            let is_back = |other: usize| {
                piece_of[other] == piece_of[face as usize]
                    && faces.normals[other].dot(normal) < -0.7
            };
            // From just outside, as two faces may lie back to back.
            let path = [at + normal * (0.02 * reach * outward), at - normal * (reach * outward)];
            opposite[face as usize] = rays
                .first_face(path, is_back)
                .map(|(other, share)| (other as u32, (1.02 * share - 0.02).max(0.0) * reach));
        }
    }
    sheets.extend(plates(&faces, &joints, &opposite));
    sheets
}

/// `opposite` has, for each face of a solid, the face behind it and how far that is.
fn plates(
    faces: &Faces,
    joints: &[(u32, u32, f32)],
    opposite: &[Option<(u32, f32)>],
) -> Vec<Sheet> {
    let count = opposite.len();
    let depth = |face: u32| opposite[face as usize].map_or(f32::MAX, |(_, depth)| depth);
    let backed = || (0..count as u32).filter(|&face| opposite[face as usize].is_some());
    let mut groups = Groups::new(count);
    for &(a, b, cosine) in joints.iter().filter(|(a, b, _)| depth(*a).max(depth(*b)) < f32::MAX) {
        let is_alike = depth(a).max(depth(b)) <= 2.0 * depth(a).min(depth(b));
        if cosine > if is_alike { 0.6 } else { 0.95 } {
            groups.join(a, b);
        }
    }
    let mut is_plate = vec![false; count];
    for side in members(&mut groups, backed()) {
        let facing: Vec3 = side.iter().map(|&face| area_vector(faces.corners(face))).sum();
        // A rod is as thick as it is wide, and a cup's wall faces every way.
        if faces.median(&side, depth) < THICKEST * faces.width(&side)
            && facing.length() > 0.4 * faces.area(&side)
        {
            side.into_iter().for_each(|face| is_plate[face as usize] = true);
        }
    }
    let backs = backed().filter_map(|face| Some((face, opposite[face as usize]?.0)));
    for (a, b) in backs.chain(joints.iter().map(|&(a, b, _)| (a, b))) {
        if is_plate[a as usize] && is_plate[b as usize] {
            groups.join(a, b);
        }
    }
    let plates = members(&mut groups, backed().filter(|&face| is_plate[face as usize]));
    let sheet = |triangles: Vec<u32>| Sheet {
        thickness: faces.median(&triangles, depth),
        width: faces.width(&triangles),
        triangles,
    };
    plates.into_iter().map(sheet).collect()
}
