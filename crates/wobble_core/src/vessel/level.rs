//! The share of a cavity that is below any plane, in constant time.
//!
//! The table holds share against offset and is inverted on each query. The inverse would be
//! quicker to read, but it jumps where a bottle narrows, and the share never does. It is finer, in
//! offsets and in directions, wherever a flat floor or shoulder makes the share turn sharply.

use std::collections::{HashMap, VecDeque};

use glam::{FloatExt, Vec2, Vec3, Vec4};

use super::directions::{DirectionGrid, bilinear};
use super::level_row::{FULL, GUESSES, Row};
use crate::geometry::Plane;
use crate::mesh::{Solid, TriMesh, area_vector};

const SIDE: usize = 17;
/// A cell is split in four, up to this many times, until its middle is within `CELL_ERROR`.
const MOST_SPLITS: u32 = 5;
const CELL_ERROR: f32 = 0.0018;
/// Splitting stops at this many rows, or when it has visited this many triangles.
const MOST_ROWS: usize = 12_000;
const MOST_WORK: usize = 100_000_000;
/// The directions between four rows.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
struct Cell {
    rows: [u16; 4],
    /// The first of the four cells that it is split into, or 0.
    parts: u16,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LevelTable {
    grid: DirectionGrid,
    center: Vec3,
    rows: Vec<Row>,
    /// Those of the grid come first, each at the index of its first row.
    cells: Vec<Cell>,
}

impl LevelTable {
    pub fn new(cavity: &TriMesh, solid: &Solid) -> Self {
        let grid = DirectionGrid::new(cavity, solid, SIDE);
        let areas: Vec<Vec3> = cavity.faces().map(area_vector).collect();
        let row = |normal: Vec3| Row::new(cavity, &areas, solid.centroid, normal);
        let rows: Vec<Row> = grid.normals().map(row).collect();
        let cell = |first: usize| Cell {
            rows: [0, 1, SIDE, SIDE + 1].map(|offset| (first + offset) as u16),
            parts: 0,
        };
        let cells = (0..rows.len()).map(cell).collect();
        let mut table = Self { grid, center: solid.centroid, rows, cells };
        let bends: Vec<f32> = (0..table.rows.len()).map(|node| table.bend_at(node)).collect();
        let mut pending: VecDeque<(usize, u32)> = (0..bends.len())
            .filter(|first| first % SIDE < SIDE - 1 && first / SIDE % SIDE < SIDE - 1)
            .filter(|&first| {
                cell(first).rows.iter().any(|&at| bends[at as usize] > 2.5 * CELL_ERROR)
            })
            .map(|first| (first, 0))
            .collect();
        let mut between = HashMap::new();
        let most = MOST_ROWS.min(bends.len() + MOST_WORK / areas.len().max(1));
        while let Some((cell, splits)) = pending.pop_front().filter(|_| table.rows.len() < most) {
            let parts = table.split(cell, &mut between, row).filter(|_| splits + 1 < MOST_SPLITS);
            pending.extend(
                parts.into_iter().flat_map(|first| (first..first + 4).map(|at| (at, splits + 1))),
            );
        }
        table
    }

    /// How far a node's row is from the blend of those on either side. Only the cells round a bent one can be far off.
    fn bend_at(&self, node: usize) -> f32 {
        let inner =
            [1, SIDE].into_iter().filter(|stride| (1..SIDE - 1).contains(&(node / stride % SIDE)));
        let bend = |stride: usize| {
            let [last, own, next] = [node - stride, node, node + stride].map(|at| &self.rows[at]);
            let share = last.normal.distance(own.normal) / last.normal.distance(next.normal);
            Blend::of([last, next, last, next], Vec2::new(share, 0.0)).error(own)
        };
        inner.map(bend).fold(0.0, f32::max)
    }

    /// Returns the first of the new cells, if the middle of this one was too far off. `between` has the
    /// rows that lie half way between two others.
    fn split(
        &mut self,
        cell: usize,
        between: &mut HashMap<[u16; 2], u16>,
        row: impl Fn(Vec3) -> Row,
    ) -> Option<usize> {
        let [a, b, c, d] = self.cells[cell].rows;
        let corners = [a, b, c, d].map(|at| &self.rows[at as usize]);
        let middle = row(corners.iter().map(|row| 0.25 * row.normal).sum());
        if Blend::of(corners, Vec2::splat(0.5)).error(&middle) < CELL_ERROR {
            return None;
        }
        let m = self.rows.len() as u16;
        self.rows.push(middle);
        let [ab, ac, bd, cd] = [[a, b], [a, c], [b, d], [c, d]].map(|ends| {
            *between.entry(ends).or_insert_with(|| {
                self.rows
                    .push(row(ends.iter().map(|&at| 0.5 * self.rows[at as usize].normal).sum()));
                self.rows.len() as u16 - 1
            })
        });
        let (first, parts) =
            (self.cells.len(), [[a, ab, ac, m], [ab, b, m, bd], [ac, m, c, cd], [m, bd, cd, d]]);
        self.cells[cell].parts = first as u16;
        self.cells.extend(parts.map(|rows| Cell { rows, parts: 0 }));
        Some(first)
    }

    pub fn bytes(&self) -> usize {
        let rows = self.rows.iter().map(|row| size_of::<Row>() + size_of_val(&*row.shares));
        rows.sum::<usize>() + size_of_val(self.cells.as_slice())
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
        let (mut cell, mut place) = (self.cells[corners.nodes[0]], corners.place);
        while cell.parts > 0 {
            let half = Vec2::select(place.cmpge(Vec2::splat(0.5)), Vec2::ONE, Vec2::ZERO);
            cell = self.cells[usize::from(cell.parts) + (half.x + 2.0 * half.y) as usize];
            place = 2.0 * place - half;
        }
        let row = |lane: usize| &self.rows[usize::from(cell.rows[lane])];
        (Blend::of([row(0), row(1), row(2), row(3)], place), corners.scale)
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
    steps: Vec4,
}

impl<'a> Blend<'a> {
    #[inline(always)]
    fn of(rows: [&'a Row; 4], place: Vec2) -> Self {
        Self {
            rows,
            weights: bilinear(place),
            lowest: lanes(|lane| rows[lane].lowest),
            steps_per_offset: lanes(|lane| rows[lane].steps_per_offset),
            steps: lanes(|lane| (rows[lane].shares.len() as i32 - 1) as f32),
        }
    }

    /// The most that it differs from the true row for its normal.
    fn error(&self, row: &Row) -> f32 {
        let error = |(step, &share): (usize, &u16)| {
            (self.read(row.lowest + step as f32 / row.steps_per_offset).0 - f32::from(share) / FULL)
                .abs()
        };
        row.shares.iter().enumerate().map(error).fold(0.0, f32::max)
    }

    /// The share at an offset, and its slope.
    #[inline(always)]
    fn read(&self, offset: f32) -> (f32, f32) {
        let at = ((offset - self.lowest) * self.steps_per_offset).max(Vec4::ZERO).min(self.steps);
        // Adding 2²³ rounds a float to a whole number, and leaves that number in its low bits.
        let rounded = (at - 0.499).max(Vec4::ZERO).min(self.steps - 1.0) + 8_388_608.0;
        let share = |lane: usize, next: usize| {
            f32::from(self.rows[lane].shares[(rounded[lane].to_bits() & 0xffff) as usize + next])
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
            (self.lowest.min_element(), (self.lowest + self.steps * step).max_element());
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
            if (next - offset).abs() < 0.1 * step.min_element() {
                return next;
            }
            *(if found < wanted { &mut low } else { &mut high }) = offset;
            offset = if low < next && next < high { next } else { (low + high) * 0.5 };
        }
        offset
    }
}
