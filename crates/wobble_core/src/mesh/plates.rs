//! Breaks a surface into the plates of a cracked shell.

use std::collections::HashMap;

use glam::{IVec3, Vec3};

use super::{Blend, Edges, Groups, Remesh, TriMesh, area_vector, centroid, clip_polygon, fan};
use crate::geometry::scatter;

/// Faces whose normals agree this well are one facet.
const SAME_FACET: f32 = 0.995;

/// How a shell breaks.
#[derive(Clone, Debug)]
pub enum Plates {
    /// Along the flat facets of a coarse mesh. Holds the facet's centre for each triangle.
    Facets(Vec<Vec3>),
    /// Into the cells round scattered seeds, about this far apart.
    Cells(f32),
}

impl Plates {
    /// Facets if they are about as large as `size` or larger, and cells of that size otherwise.
    pub fn choose(mesh: &TriMesh, size: f32) -> Self {
        let welded = super::Weld::new(&mesh.positions).join(&mesh.triangles);
        let areas: Vec<Vec3> = mesh.faces().map(area_vector).collect();
        let mut facets = Groups::new(areas.len());
        for uses in Edges::new(&welded).iter() {
            if let [a, b] = uses {
                // Whole facets are compared, or one would creep all round a smooth curve.
                let [first, second] =
                    [a, b].map(|u| areas[facets.root(u.triangle)].normalize_or_zero());
                if first.dot(second) > SAME_FACET {
                    facets.join(a.triangle, b.triangle);
                }
            }
        }
        let mut sums = vec![(Vec3::ZERO, f32::MIN_POSITIVE); areas.len()];
        for ((triangle, face), area) in (0..).zip(mesh.faces()).zip(&areas) {
            let sum = &mut sums[facets.root(triangle)];
            *sum = (sum.0 + centroid(face) * area.length(), sum.1 + area.length());
        }
        // Two triangles to a quad: a dense mesh is not coarse, however flat it is.
        let typical_facet = (2.0 * mesh.area() / areas.len() as f32).sqrt();
        if typical_facet < 0.55 * size {
            return Self::Cells(size);
        }
        let centers = (0..areas.len() as u32).map(|triangle| sums[facets.root(triangle)]);
        Self::Facets(centers.map(|(moment, area)| moment / area).collect())
    }
}

/// Cuts `mesh` apart along the edges of `plates`, and gives each new vertex its plate's centre.
///
/// `mesh` may be a refinement of the one that `plates` was chosen for, or of part of it:
/// `parents` names the triangle there that each of its own lies in.
pub fn crack(mesh: &TriMesh, parents: &[u32], plates: &Plates) -> (Remesh, Vec<Vec3>) {
    let mut remesh = Remesh::default();
    let mut centers = Vec::new();
    let mut shared = HashMap::new();
    for (parent, &vertices) in (0..).zip(&mesh.triangles) {
        let pieces = match plates {
            Plates::Facets(of) => {
                vec![(of[parents[parent as usize] as usize], Vec3::AXES.to_vec())]
            }
            Plates::Cells(size) => cut_into_cells(mesh.corners(vertices), *size),
        };
        for (center, polygon) in pieces {
            let mut add = |weights: Vec3| {
                remesh.vertices.push(Blend { vertices, weights });
                centers.push(center);
                centers.len() as u32 - 1
            };
            let corners: Vec<u32> = (polygon.into_iter())
                .map(|weights| match Vec3::AXES.iter().position(|&axis| axis == weights) {
                    Some(corner) => *shared
                        .entry((vertices[corner], center.to_array().map(f32::to_bits)))
                        .or_insert_with(|| add(weights)),
                    None => add(weights),
                })
                .collect();
            remesh.triangles.extend(fan(&corners));
            remesh.parents.resize(remesh.triangles.len(), parent);
        }
    }
    (remesh, centers)
}

/// The pieces of a triangle that are nearest to each seed, as polygons of corner weights.
fn cut_into_cells(face: [Vec3; 3], size: f32) -> Vec<(Vec3, Vec<Vec3>)> {
    let middle = centroid(face);
    let radius = face.map(|corner| corner.distance(middle)).into_iter().fold(0.0, f32::max);
    let home = (middle / size).floor().as_ivec3();
    let reach = 1 + ((radius / size).ceil() as i32).min(3);
    let span = || -reach..=reach;
    let mut seeds: Vec<Vec3> = span()
        .flat_map(|x| span().flat_map(move |y| span().map(move |z| IVec3::new(x, y, z))))
        .map(|step| seed_in(home.wrapping_add(step)) * size)
        .collect();
    let nearest = seeds.iter().map(|seed| seed.distance(middle)).fold(f32::MAX, f32::min);
    seeds.retain(|seed| seed.distance(middle) <= nearest + 2.0 * radius);

    let point = |weights: Vec3| face[0] * weights.x + face[1] * weights.y + face[2] * weights.z;
    let piece = |&seed: &Vec3| {
        let mut polygon = Vec3::AXES.to_vec();
        for &rival in seeds.iter().filter(|&&rival| rival != seed) {
            polygon =
                clip_polygon(&polygon, |w| (point(w) - seed.midpoint(rival)).dot(rival - seed));
        }
        (polygon.len() > 2).then_some((seed, polygon))
    };
    seeds.iter().filter_map(piece).collect()
}

fn seed_in(cell: IVec3) -> Vec3 {
    let [x, y, z] = cell.as_uvec3().to_array();
    let key = x.wrapping_mul(73_856_093) ^ y.wrapping_mul(19_349_663) ^ z.wrapping_mul(83_492_791);
    let jitter = Vec3::from_array([0, 1, 2].map(|axis| scatter(key.wrapping_add(axis))));
    cell.as_vec3() + 0.1 + jitter * 0.8
}
