//! The shape of a liquid's surface, as a picture of what it covers.

use glam::{Mat3, UVec2, Vec2, Vec3};

use crate::vessel::Vessel;

/// Cells along each side of the picture.
pub(super) const CELLS: usize = 64;
/// The same for the small copy that outlines are compared by.
const COARSE: usize = 8;

/// A rectangle on a surface, in the world's axes and from the vessel's origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Patch {
    /// Its middle.
    pub center: Vec3,
    /// Unit vectors along its sides.
    pub axes: [Vec3; 2],
    /// In metres.
    pub size: Vec2,
}

impl Patch {
    /// A vector's parts along the sides.
    pub fn along(&self, vector: Vec3) -> Vec2 {
        Vec2::from_array(self.axes.map(|axis| axis.dot(vector)))
    }

    /// Where a point lies over it, from 0 to 1 along each side.
    pub fn place_of(&self, point: Vec3) -> Vec2 {
        self.along(point - self.center) / self.size + 0.5
    }
}

/// A surface, in the smallest rectangle round it.
pub(super) struct Outline {
    pub patch: Patch,
    /// The share of each cell that it covers, in rows along the patch's first side.
    pub cover: Vec<f32>,
}

/// Enough of an outline to tell whether its modes would serve another.
#[derive(Clone)]
pub(super) struct Likeness {
    cover: [f32; COARSE * COARSE],
    log_aspect: f32,
}

impl Likeness {
    /// Whether a place of the rectangle is mostly within the outline.
    pub fn covers(&self, place: Vec2) -> bool {
        let cell = (place * COARSE as f32).as_uvec2().min(UVec2::splat(COARSE as u32 - 1));
        self.cover[cell.y as usize * COARSE + cell.x as usize] > 0.6
    }

    /// Under 1 for outlines that have the same modes, once those are stretched to fit.
    pub fn distance(&self, other: &Self) -> f32 {
        let apart: f32 = self.cover.iter().zip(&other.cover).map(|(a, b)| (a - b).abs()).sum();
        apart / (0.03 * self.cover.len() as f32) + (self.log_aspect - other.log_aspect).abs() / 0.25
    }
}

impl Outline {
    /// For a vessel that `linear` maps into the world. The first side stays near `last_axis`, so that
    /// waves keep their places. `None` if there is no surface.
    pub fn of(vessel: &Vessel, linear: Mat3, up: Vec3, fill: f32, last_axis: Vec3) -> Option<Self> {
        let plane = vessel.level(linear.transpose() * up, fill.clamp(0.005, 0.995));
        let first = last_axis.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        let second = up.cross(first);
        let flat = |point: Vec3| Vec2::new(first.dot(linear * point), second.dot(linear * point));
        let mut edges: Vec<[Vec2; 2]> =
            vessel.waterline(plane).map(|edge| edge.map(flat)).collect();

        // A rectangle with corners lies along one of its longest edges.
        edges.sort_by(|a, b| b[0].distance_squared(b[1]).total_cmp(&a[0].distance_squared(a[1])));
        let box_along = |axis: Vec2| {
            let turned = edges.iter().map(|edge| Vec2::new(axis.x, -axis.y).rotate(edge[0]));
            turned.fold([Vec2::MAX, Vec2::MIN], |[low, high], at| [low.min(at), high.max(at)])
        };
        let area = |axis: Vec2| (box_along(axis)[1] - box_along(axis)[0]).element_product();
        let ways = edges.iter().take(6).filter_map(|edge| (edge[1] - edge[0]).try_normalize());
        let nearest_turn = |way: Vec2| if way.x.abs() < way.y.abs() { way.perp() } else { way };
        let best = ways.map(nearest_turn).min_by(|a, b| area(*a).total_cmp(&area(*b)))?;
        let axis = if area(best) < 0.99 * area(Vec2::X) { best * best.x.signum() } else { Vec2::X };
        let [low, high] = box_along(axis);
        let size = high - low;
        if !(size.is_finite() && size.min_element() > 1e-3 * size.max_element()) {
            return None;
        }

        let in_cells =
            |at: Vec2| (Vec2::new(axis.x, -axis.y).rotate(at) - low) / size * CELLS as f32;
        let axes = [axis, axis.perp()].map(|way| first * way.x + second * way.y);
        let middle = low.midpoint(high);
        let center = axes[0] * middle.x + axes[1] * middle.y + up * plane.offset;
        let cover = rasterise(edges.iter().map(|edge| edge.map(in_cells)));
        cover.contains(&1.0).then_some(Self { patch: Patch { center, axes, size }, cover })
    }

    pub fn likeness(&self) -> Likeness {
        const STRIDE: usize = CELLS / COARSE;
        let mut cover = [0.0; COARSE * COARSE];
        for (cell, share) in self.cover.iter().enumerate() {
            cover[cell / CELLS / STRIDE * COARSE + cell % CELLS / STRIDE] +=
                share / (STRIDE * STRIDE) as f32;
        }
        Likeness { cover, log_aspect: (self.patch.size.x / self.patch.size.y).ln() }
    }
}

/// Each edge notes where it crosses a row, and a running sum along the row fills what lies between.
fn rasterise(edges: impl Iterator<Item = [Vec2; 2]>) -> Vec<f32> {
    let mut changes = vec![[0.0f32; CELLS + 2]; CELLS];
    for [from, to] in edges {
        let [first, last] = [from.y.min(to.y), from.y.max(to.y)].map(|y| (y + 0.5) as usize);
        for (row, changes) in changes.iter_mut().enumerate().take(last).skip(first) {
            let x = from.x + (to.x - from.x) * (row as f32 + 0.5 - from.y) / (to.y - from.y);
            let (x, sign) = (x.clamp(0.0, CELLS as f32), (to.y - from.y).signum());
            changes[x as usize] += sign * (1.0 - x.fract());
            changes[x as usize + 1] += sign * x.fract();
        }
    }
    let rows = changes.iter().flat_map(|row| {
        row[..CELLS].iter().scan(0.0, |sum: &mut f32, change| {
            *sum += change;
            Some((sum.abs() * 1.0001).min(1.0))
        })
    });
    rows.collect()
}
