//! The share of a cavity that is below any plane, in constant time.
//!
//! The table holds share against offset and is inverted on each query. The inverse would be
//! quicker to read, but it jumps where a bottle narrows, and the share never does.

use glam::{DVec4, FloatExt, Vec3, Vec4};

use super::directions::DirectionGrid;
use crate::geometry::Plane;
use crate::mesh::{Solid, TriMesh, area_vector};

const SIDE: usize = 17;
const STEPS: usize = 128;
const GUESSES: usize = 24;
const FULL: f32 = u16::MAX as f32;

#[derive(Clone, Debug)]
struct Row {
    lowest: f32,
    steps_per_offset: f32,
    /// The offsets of evenly spaced shares.
    guesses: [f32; GUESSES + 1],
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
        let (blend, scale) = self.blend(plane.normal);
        let share = blend.read(-plane.height(self.center) / scale).0;
        (if scale > 0.0 { share } else { 1.0 - share }).clamp(0.0, 1.0)
    }

    /// The plane with this normal that has `share` of the cavity below it.
    pub fn plane(&self, normal: Vec3, share: f32) -> Plane {
        let (blend, scale) = self.blend(normal);
        let offset = blend.solve(if scale > 0.0 { share } else { 1.0 - share });
        Plane { normal, offset: normal.dot(self.center) + offset * scale }
    }

    #[inline(always)]
    fn blend(&self, normal: Vec3) -> (Blend<'_>, f32) {
        let corners = self.grid.corners(normal);
        let row = |lane: usize| &self.rows[corners.nodes[lane]];
        let rows = [row(0), row(1), row(2), row(3)];
        let blend = Blend {
            rows,
            weights: corners.weights.into(),
            lowest: lanes(|lane| rows[lane].lowest),
            steps_per_offset: lanes(|lane| rows[lane].steps_per_offset),
        };
        (blend, corners.scale)
    }
}

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Vec4 {
    Vec4::new(value(0), value(1), value(2), value(3))
}

/// The four rows round a normal, one in each lane.
struct Blend<'a> {
    rows: [&'a Row; 4],
    weights: Vec4,
    lowest: Vec4,
    steps_per_offset: Vec4,
}

impl Blend<'_> {
    /// The share at an offset, and its slope.
    #[inline(always)]
    fn read(&self, offset: f32) -> (f32, f32) {
        let at = ((offset - self.lowest) * self.steps_per_offset)
            .max(Vec4::ZERO)
            .min(Vec4::splat(STEPS as f32));
        // Adding 2²³ rounds a float to a whole number, and leaves that number in its low bits.
        let rounded = (at - 0.499).clamp(Vec4::ZERO, Vec4::splat(STEPS as f32 - 1.0)) + 8_388_608.0;
        let share = |lane: usize, next: usize| {
            f32::from(self.rows[lane].shares[rounded[lane].to_bits() as usize % STEPS + next])
        };
        let low = lanes(|lane| share(lane, 0));
        let rise = lanes(|lane| share(lane, 1)) - low;
        let shares = low + rise * (at - (rounded - 8_388_608.0));
        let weights = self.weights * (1.0 / FULL);
        (weights.dot(shares), weights.dot(rise * self.steps_per_offset))
    }

    /// Newton's method from a rough inverse. It bisects whenever it would leave the bracket.
    #[inline]
    fn solve(&self, wanted: f32) -> f32 {
        let step = self.steps_per_offset.recip();
        let (mut low, mut high) =
            (self.lowest.min_element(), (self.lowest + STEPS as f32 * step).max_element());
        if !(wanted > 0.0 && wanted < 1.0) {
            return if wanted > 0.0 { high } else { low };
        }
        let at = wanted * GUESSES as f32;
        let index = usize::from(at as u8).min(GUESSES - 1);
        let guesses = |index: usize| self.weights.dot(lanes(|lane| self.rows[lane].guesses[index]));
        let mut offset = guesses(index).lerp(guesses(index + 1), at - index as f32);
        for _ in 0..24 {
            let (found, slope) = self.read(offset);
            let next = offset + (wanted - found) / slope;
            // The share is all but straight over so short a way.
            if (next - offset).abs() < 0.1 * step.x {
                return next;
            }
            *(if found < wanted { &mut low } else { &mut high }) = offset;
            offset = if low < next && next < high { next } else { (low + high) * 0.5 };
        }
        offset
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
        let guesses = std::array::from_fn(|index| {
            let wanted = FULL * index as f32 / GUESSES as f32;
            let step = shares.partition_point(|&share| f32::from(share) < wanted).clamp(1, STEPS);
            let (low, high) = (f32::from(shares[step - 1]), f32::from(shares[step]));
            lowest + (step as f32 - (high - wanted) / (high - low).max(1.0)) / steps_per_offset
        });
        Self { lowest, steps_per_offset, guesses, shares }
    }
}
