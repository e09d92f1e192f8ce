//! The share of a cavity that is below any plane, in constant time.
//!
//! The table holds share against offset and is inverted on each query. The inverse would be
//! quicker to read, but it jumps where a bottle narrows, and the share never does.

use glam::{DVec4, Vec3};

use super::directions::{Corners, DirectionGrid};
use crate::Plane;
use crate::mesh::{Solid, TriMesh, area_vector};

const SIDE: usize = 17;
const STEPS: usize = 128;
const FULL: f32 = u16::MAX as f32;

#[derive(Clone, Debug)]
struct Row {
    lowest: f32,
    steps_per_offset: f32,
    shares: [u16; STEPS + 1],
}

#[derive(Clone, Debug)]
pub(super) struct LevelTable {
    grid: DirectionGrid,
    center: Vec3,
    rows: Vec<Row>,
}

impl LevelTable {
    pub fn new(cavity: &TriMesh, solid: &Solid) -> Self {
        let grid = DirectionGrid::new(cavity, solid, SIDE);
        let areas: Vec<Vec3> = cavity.faces().map(area_vector).collect();
        let rows =
            grid.normals().map(|normal| Row::new(cavity, &areas, solid.centroid, normal)).collect();
        Self { grid, center: solid.centroid, rows }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.rows.as_slice())
    }

    pub fn share_below(&self, plane: Plane) -> f32 {
        let corners = self.grid.corners(plane.normal);
        let share = self.read(&corners, -plane.height(self.center) / corners.scale).0;
        (if corners.scale > 0.0 { share } else { 1.0 - share }).clamp(0.0, 1.0)
    }

    /// The plane with this normal that has `share` of the cavity below it.
    pub fn plane(&self, normal: Vec3, share: f32) -> Plane {
        let corners = self.grid.corners(normal);
        let wanted = if corners.scale > 0.0 { share } else { 1.0 - share };
        let (mut low, mut high) = (f32::MAX, f32::MIN);
        for row in corners.nodes.map(|node| &self.rows[node]) {
            low = low.min(row.lowest);
            high = high.max(row.lowest + STEPS as f32 / row.steps_per_offset);
        }
        // Newton's method, which bisects whenever it would leave the bracket.
        let mut offset = low + (high - low) * wanted;
        for _ in 0..24 {
            let (found, slope) = self.read(&corners, offset);
            if (found - wanted).abs() < 1e-5 {
                break;
            }
            *(if found < wanted { &mut low } else { &mut high }) = offset;
            let next = offset + (wanted - found) / slope;
            offset = if low < next && next < high { next } else { (low + high) * 0.5 };
        }
        Plane { normal, offset: normal.dot(self.center) + offset * corners.scale }
    }

    /// The share at an offset, and its slope.
    fn read(&self, corners: &Corners, offset: f32) -> (f32, f32) {
        let (mut share, mut slope) = (0.0, 0.0);
        for (node, weight) in corners.nodes.into_iter().zip(corners.weights) {
            let row = &self.rows[node];
            let at = ((offset - row.lowest) * row.steps_per_offset).clamp(0.0, STEPS as f32);
            let step = (at as usize).min(STEPS - 1);
            let (low, high) = (f32::from(row.shares[step]), f32::from(row.shares[step + 1]));
            share += weight * (low + (high - low) * (at - step as f32));
            slope += weight * (high - low) * row.steps_per_offset;
        }
        (share / FULL, slope / FULL)
    }
}

impl Row {
    /// The volume below a level is the sum, over triangles, of projected area times mean depth.
    /// That is a cubic between a triangle's corners, so each triangle only notes where cubics
    /// start and stop, and one running sum gives every level.
    fn new(cavity: &TriMesh, areas: &[Vec3], center: Vec3, normal: Vec3) -> Self {
        let mut heights: Vec<f32> =
            cavity.positions.iter().map(|&p| normal.dot(p - center)).collect();
        let lowest = heights.iter().copied().fold(f32::MAX, f32::min);
        let steps_per_offset =
            STEPS as f32 / (heights.iter().copied().fold(f32::MIN, f32::max) - lowest);
        heights.iter_mut().for_each(|height| *height = (*height - lowest) * steps_per_offset);

        let mut changes = [DVec4::ZERO; STEPS + 2];
        let after = |height: f64| (height as usize).min(STEPS) + 1;
        let cubic =
            |root: f64| DVec4::new(-root * root * root, 3.0 * root * root, -3.0 * root, 1.0);
        for (triangle, area) in cavity.triangles.iter().zip(areas) {
            let [a, b, c] = triangle.map(|vertex| f64::from(heights[vertex as usize]));
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            let middle = a.min(b).max(a.max(b).min(c));
            let weight = -f64::from(area.dot(normal));
            changes[after(middle)] += DVec4::new(-(a + b + c) / 3.0, 1.0, 0.0, 0.0) * weight;
            for (from, to, root, sign) in [(low, middle, low, 1.0), (middle, high, high, -1.0)] {
                if after(from) < after(to) && to - from > 1e-3 {
                    let piece = cubic(root) * (sign * weight / (3.0 * (to - from) * (high - low)));
                    changes[after(from)] += piece;
                    changes[after(to)] -= piece;
                }
            }
        }
        let mut sum = DVec4::ZERO;
        let volumes: [f64; STEPS + 1] = std::array::from_fn(|step| {
            sum += changes[step];
            let level = step as f64;
            sum.x + level * (sum.y + level * (sum.z + level * sum.w))
        });
        let mut most = 0;
        let shares = volumes.map(|volume| {
            most = most.max((volume / volumes[STEPS] * f64::from(FULL)).round() as u16);
            most
        });
        Self { lowest, steps_per_offset, shares }
    }
}
