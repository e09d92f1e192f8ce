//! The shape of the liquid's free surface, at any tilt and fill, in constant time.

use std::f32::consts::PI;

use glam::{Mat3, Mat3A, Vec3, Vec3A};

use super::directions::{DirectionGrid, bilinear};
use super::level::LevelTable;
use crate::mesh::{Solid, TriMesh};

const SIDE: usize = 7;
const FILLS: usize = 17;

/// Where a plane cuts a cavity.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Section {
    /// The area of the cut.
    pub area: f32,
    /// The centre of that area.
    pub centroid: Vec3,
    /// The covariance of its points.
    pub covariance: Mat3,
}

const NOTHING: Section = Section { area: 0.0, centroid: Vec3::ZERO, covariance: Mat3::ZERO };

#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct SectionTable {
    grid: DirectionGrid,
    rows: Vec<[Section; FILLS]>,
}

impl SectionTable {
    pub fn new(cavity: &TriMesh, solid: &Solid, levels: &LevelTable) -> Self {
        let grid = DirectionGrid::new(cavity, solid, SIDE);
        let row = |normal: Vec3| {
            let normal = normal.normalize();
            let heights = std::array::from_fn(|index| {
                let fill = 0.5 - 0.5 * (PI * index as f32 / (FILLS - 1) as f32).cos();
                -levels.plane(normal, fill.clamp(0.003, 0.997)).height(solid.centroid)
            });
            cut(cavity, solid.centroid, normal, heights)
        };
        Self { rows: grid.normals().map(row).collect(), grid }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.rows.as_slice())
    }

    pub fn at(&self, normal: Vec3, fill: f32) -> Section {
        let mut sum = NOTHING;
        self.blend(normal, fill, |section, weight| {
            sum.area += section.area * weight;
            sum.centroid += section.centroid * weight;
            sum.covariance += section.covariance * weight;
        });
        sum
    }

    pub fn centroid(&self, normal: Vec3, fill: f32) -> Vec3 {
        let mut sum = Vec3::ZERO;
        self.blend(normal, fill, |section, weight| sum += section.centroid * weight);
        sum
    }

    fn blend(&self, normal: Vec3, fill: f32, mut add: impl FnMut(&Section, f32)) {
        let corners = self.grid.corners(normal);
        let turned = (1.0 - 2.0 * fill.clamp(0.0, 1.0)) * corners.scale.signum();
        let at = turned.acos() / PI * (FILLS - 1) as f32;
        let index = (at as usize).min(FILLS - 2);
        let part = at - index as f32;
        for (node, weight) in corners.nodes.into_iter().zip(bilinear(corners.place).to_array()) {
            add(&self.rows[node][index], weight * (1.0 - part));
            add(&self.rows[node][index + 1], weight * part);
        }
    }
}

/// The sections at `heights` above `center`, summed as fans over the edges of each cut.
fn cut(cavity: &TriMesh, center: Vec3, normal: Vec3, heights: [f32; FILLS]) -> [Section; FILLS] {
    let square = |v: Vec3A| Mat3A::from_cols(v * v.x, v * v.y, v * v.z);
    // Each vertex in the plane of the cuts, its height, and the number of cuts below it.
    let vertices = Vec::from_iter(cavity.positions.iter().map(|&point| {
        let height = normal.dot(point - center);
        let below = heights.partition_point(|&cut| cut < height);
        (Vec3A::from(point - center - normal * height), height, below)
    }));
    let mut sums = [(0.0, Vec3A::ZERO, Mat3A::ZERO); FILLS];
    for &[a, b, c] in &cavity.triangles {
        let [a, b, c] = [&vertices[a as usize], &vertices[b as usize], &vertices[c as usize]];
        for index in a.2.min(b.2).min(c.2)..a.2.max(b.2).max(c.2) {
            let mut ends = [Vec3A::ZERO; 2];
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if (from.2 > index) != (to.2 > index) {
                    let along = (from.1 - heights[index]) / (from.1 - to.1);
                    ends[usize::from(to.2 > index)] = from.0 + (to.0 - from.0) * along;
                }
            }
            let ([a, b], sum) = (ends, &mut sums[index]);
            let area = Vec3A::from(normal).dot(a.cross(b)) * 0.5;
            sum.0 += area;
            sum.1 += (a + b) * (area / 3.0);
            sum.2 += (square(a) + square(b) + square(a + b)) * (area / 12.0);
        }
    }
    std::array::from_fn(|index| {
        let (area, centroid, covariance) = sums[index];
        let per_area = if area > 1e-30 { 1.0 / area } else { 0.0 };
        Section {
            area: area.max(0.0),
            centroid: center + normal * heights[index] + Vec3::from(centroid * per_area),
            covariance: (covariance * per_area - square(centroid * per_area)).into(),
        }
    })
}
