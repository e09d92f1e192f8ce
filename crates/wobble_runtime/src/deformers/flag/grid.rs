//! The Rust twin of `grid.wgsl`: a point of a mesh, carried by its cloth's grid.

use glam::{Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::deform::SurfacePoint;
use crate::record::{Record, unpack};

crate::record! {
    /// One cloth.
    pub(super) struct FlagPatch {
        /// Its first node, in texels from the first patch. The nodes have a border all round.
        pub(super) first: f32,
        /// Of cells.
        pub(super) columns: f32,
        pub(super) rows: f32,
        /// From 0 to 1, as the grid takes over from the formula.
        pub(super) nearness: f32,
        /// Two waves that are finer than the grid: radians to a column and to a row, and a phase.
        pub(super) ripples: Vec3,
        pub(super) wall_offset: f32,
        pub(super) pleats: Vec3,
        /// The unit normal of a wall behind it, or zero.
        pub(super) wall: Vec3,
    }
}

crate::record! {
    pub(super) struct FlagNode {
        /// Where the model and its skin have it.
        pub(super) rest: Vec3,
        /// The heights of the two fine waves.
        pub(super) pleat: f32,
        pub(super) now: Vec3,
        pub(super) ripple: f32,
    }
}

/// The weights of three nodes in a quadratic B-spline, and their slopes, at an offset from the middle one.
fn spline(offset: f32) -> (Vec3, Vec3) {
    let (before, after) = (0.5 - offset, 0.5 + offset);
    (
        Vec3::new(0.5 * before * before, 0.75 - offset * offset, 0.5 * after * after),
        Vec3::new(-before, -2.0 * offset, after),
    )
}

/// The point as the grid has it, and the grid's nearness. `numbers` are those that were baked for it.
pub(super) fn follow(
    annex: &[Vec4],
    point: SurfacePoint,
    numbers: Vec4,
) -> Option<(SurfacePoint, f32)> {
    let patch: FlagPatch = unpack(annex, numbers.z as usize * FlagPatch::LAYOUT.texels())?;
    let place = numbers.xy().clamp(Vec2::ZERO, Vec2::new(patch.columns, patch.rows));
    let middle = (place + 0.5).floor();
    let [(across, across_slopes), (up, up_slopes)] = (place - middle).to_array().map(spline);
    // Each holds a value, and its slopes across and up.
    let (mut rest, mut now, mut heights) = (Mat3::ZERO, Mat3::ZERO, Vec2::ZERO);
    for (row, column) in (0..9).map(|index| (index / 3, index % 3)) {
        let index =
            (middle.y as usize + row) * (patch.columns as usize + 3) + middle.x as usize + column;
        let node: FlagNode =
            unpack(annex, patch.first as usize + index * FlagNode::LAYOUT.texels())?;
        let weights = Vec3::new(
            across[column] * up[row],
            across_slopes[column] * up[row],
            across[column] * up_slopes[row],
        );
        let spread = |at: Vec3| Mat3::from_cols(at * weights.x, at * weights.y, at * weights.z);
        (rest, now) = (rest + spread(node.rest), now + spread(node.now));
        heights += Vec2::new(node.ripple, node.pleat) * weights.x;
    }
    let facing = rest.y_axis.cross(rest.z_axis);
    let area = facing.length().max(1e-20);
    let (rest_normal, normal) =
        (facing / area, now.y_axis.cross(now.z_axis).normalize_or(facing / area));
    let angles = [patch.ripples, patch.pleats].map(|wave| wave.dot(place.extend(1.0)));
    let height = heights.dot(angles.map(f32::sin).into());
    let slope = patch.ripples * (heights.x * angles[0].cos())
        + patch.pleats * (heights.y * angles[1].cos());
    let to_grid = Mat3::from_cols(
        rest.z_axis.cross(rest_normal) / area,
        rest_normal.cross(rest.y_axis) / area,
        rest_normal,
    )
    .transpose();
    let turn =
        Mat3::from_cols(now.y_axis + normal * slope.x, now.z_axis + normal * slope.y, normal)
            * to_grid;

    let moved = now.x_axis + normal * height + turn * (point.position - rest.x_axis);
    let moved = moved + patch.wall * (patch.wall_offset - patch.wall.dot(moved)).max(0.0);
    let position = point.position + (moved - point.position) * (2.0 * numbers.z.fract()).min(1.0);
    Some((SurfacePoint { position, du: turn * point.du, dv: turn * point.dv }, patch.nearness))
}
