//! Lays a cloth out flat, so that each of its points has a place across it and up it.

use std::f32::consts::{PI, TAU};

use glam::{Mat2, Mat3, UVec2, Vec2, Vec3};

use crate::geometry::Bounds;
use crate::mesh::{TriMesh, area_vector, principal_axes, refine};

/// A cloth's place in a plane, or round a cylinder if it wraps as a cape does. Its x runs across the
/// cloth, y up it and z through it, and x and y start at 0.
#[derive(Clone, Debug)]
pub(super) struct Chart {
    axes: Mat3,
    origin: Vec3,
    roll: Option<Roll>,
    start: Vec2,
    pub size: Vec2,
    /// Points all over the cloth, each in the model and on the chart.
    pub samples: Vec<(Vec3, Vec3)>,
    /// The side of a tile, and for each tile that has cloth, its lowest and highest z.
    tile: f32,
    tiles: UVec2,
    depths: Vec<Option<Vec2>>,
}

/// The circle that one of the chart's two axes bends round, in the plane of that axis and z.
#[derive(Clone, Copy, Debug)]
struct Roll {
    axis: usize,
    center: Vec2,
    /// Negative if the centre is in front.
    radius: f32,
}

impl Roll {
    /// Kåsa's fit. `None` if a plane does as well.
    fn fit(points: &[Vec3], axis: usize) -> Option<(Self, f32)> {
        let flat = Vec::from_iter(points.iter().map(|point| Vec2::new(point[axis], point.z)));
        let (count, mean) = (flat.len() as f32, flat.iter().sum::<Vec2>() / flat.len() as f32);
        let (mut spread, mut pull) = (Mat2::ZERO, Vec2::ZERO);
        for at in flat.iter().map(|point| *point - mean) {
            spread += Mat2::from_cols(at * at.x, at * at.y);
            pull += at * (0.5 * at.length_squared());
        }
        let center = mean + spread.inverse() * pull;
        let radius = flat.iter().map(|point| point.distance(center)).sum::<f32>() / count;
        let error = flat.iter().map(|point| (point.distance(center) - radius).powi(2)).sum::<f32>();
        let roll = Self { axis, center, radius: radius.copysign(mean.y - center.y) };
        let turn =
            Bounds::of(points.iter().map(|&point| roll.unrolled(point))).extent()[axis] / radius;
        (turn > 1.5 && error < 0.45 * spread.y_axis.y).then_some((roll, error))
    }

    fn unrolled(&self, mut point: Vec3) -> Vec3 {
        let (at, sign) = (Vec2::new(point[self.axis], point.z) - self.center, self.radius.signum());
        (point[self.axis], point.z) =
            (at.x.atan2(sign * at.y) * self.radius.abs(), sign * at.length() - self.radius);
        point
    }

    fn rolled(&self, mut point: Vec3) -> Vec3 {
        let ((sin, cos), out) =
            ((point[self.axis] / self.radius.abs()).sin_cos(), point.z + self.radius);
        (point[self.axis], point.z) =
            (self.center.x + sin * out * self.radius.signum(), self.center.y + cos * out);
        point
    }
}

/// Across, up and through. Across is toward +X, or +Z for cloth that faces along X. Up is toward −Z for cloth that lies flat.
fn axes(mesh: &TriMesh, points: &[Vec3]) -> Mat3 {
    let faces = mesh.faces().map(|face| area_vector(face).normalize_and_length());
    let facing = principal_axes(faces.flat_map(|(normal, area)| [(normal, area), (-normal, area)]));
    let spread = principal_axes(points.iter().map(|&point| (point, 1.0)));
    // Normals that fan out, as a tent's or a pleated curtain's do, have no one direction.
    let normal = if facing.1.x > 0.8 { facing.0.x_axis } else { spread.0.z_axis };
    // Modelled ripples skew the fit, so an axis that is near is the likelier answer.
    let snapped = Vec3::AXES[normal.abs().max_position()];
    let normal = if normal.dot(snapped).abs() > 0.985 { snapped } else { normal };
    let across =
        if normal.y.abs() > 0.95 { Vec3::X.reject_from(normal) } else { Vec3::Y.cross(normal) }
            .normalize_or(Vec3::X);
    let across =
        across * if across.x.abs() >= across.z.abs() { across.x } else { across.z }.signum();
    let up = normal.cross(across);
    let up = up * if normal.y.abs() > 0.95 { -up.z } else { up.y }.signum();
    let upright = Mat3::from_cols(across, up, across.cross(up));

    // Cloth on a slanting pole has rows that follow the pole.
    let area = |axes: &Mat3| {
        Bounds::of(points.iter().map(|&point| axes.transpose() * point))
            .extent()
            .truncate()
            .element_product()
    };
    let turns = (-30..30).map(|step| upright * Mat3::from_rotation_z(step as f32 * PI / 120.0));
    let tightest = turns.map(|axes| (area(&axes), axes)).min_by(|a, b| a.0.total_cmp(&b.0));
    tightest.filter(|(own, _)| *own < 0.8 * area(&upright)).map_or(upright, |(_, axes)| axes)
}

impl Chart {
    /// `None` if it has no breadth.
    pub fn of(mesh: &TriMesh) -> Option<Self> {
        let size = Some(mesh.bounds().size()).filter(|size| size.is_normal())?;
        let tile = (mesh.area().sqrt() / 30.0).clamp(size / 100.0, size / 16.0);
        let points = refine(mesh, 0.8 * tile).apply(mesh).positions;
        let few = Vec::from_iter(points.iter().copied().step_by(points.len().div_ceil(1500)));
        let (axes, origin) = (axes(mesh, &few), mesh.bounds().center());
        let local = Vec::from_iter(few.iter().map(|&point| axes.transpose() * (point - origin)));
        let rolls = (0..2).filter_map(|axis| Roll::fit(&local, axis));
        let roll = rolls.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(roll, _)| roll);
        let (start, tiles, samples, depths) = Default::default();
        let mut chart =
            Self { axes, origin, roll, start, size: Vec2::ZERO, samples, tile, tiles, depths };
        let bounds = Bounds::of(points.iter().map(|&point| chart.flat(point)));
        (chart.start, chart.size) = (bounds.min.truncate(), bounds.extent().truncate());
        Some(()).filter(|()| chart.size.min_element() > 1e-3 * size)?;
        chart.samples = points.into_iter().map(|point| (point, chart.flat(point))).collect();
        chart.tiles = (chart.size / tile).as_uvec2().max(UVec2::ONE);
        chart.depths = vec![None; chart.tiles.element_product() as usize];
        for index in 0..chart.samples.len() {
            let at = chart.samples[index].1;
            let tile = chart.index(chart.tile_of(at.truncate()));
            let known = chart.depths[tile].unwrap_or(Vec2::splat(at.z));
            chart.depths[tile] = Some(Vec2::new(known.x.min(at.z), known.y.max(at.z)));
        }
        Some(chart)
    }

    pub fn flat(&self, point: Vec3) -> Vec3 {
        let local = self.axes.transpose() * (point - self.origin);
        self.roll.map_or(local, |roll| roll.unrolled(local)) - self.start.extend(0.0)
    }

    fn placed(&self, flat: Vec3) -> Vec3 {
        let local = flat + self.start.extend(0.0);
        self.origin + self.axes * self.roll.map_or(local, |roll| roll.rolled(local))
    }

    pub fn normal(&self) -> Vec3 {
        self.axes.z_axis
    }

    pub fn is_rolled(&self) -> bool {
        self.roll.is_some()
    }

    /// Whether it goes all the way round.
    pub fn is_tube(&self) -> bool {
        self.roll.is_some_and(|roll| self.size[roll.axis] > 0.94 * TAU * roll.radius.abs())
    }

    fn tile_of(&self, at: Vec2) -> UVec2 {
        (at / self.size * self.tiles.as_vec2()).as_uvec2().min(self.tiles - 1)
    }

    fn index(&self, tile: UVec2) -> usize {
        (tile.y * self.tiles.x + tile.x) as usize
    }

    /// The middle of each tile that has cloth, half way through the cloth.
    fn middles(&self) -> impl Iterator<Item = Vec3> {
        (0..).zip(&self.depths).filter_map(|(index, depths): (u32, _)| {
            let tile = UVec2::new(index % self.tiles.x, index / self.tiles.x).as_vec2();
            Some(
                ((tile + 0.5) / self.tiles.as_vec2() * self.size)
                    .extend(0.5 * depths.as_ref()?.element_sum()),
            )
        })
    }

    /// The area that the cloth covers.
    pub fn area(&self) -> f32 {
        self.size.element_product() * self.middles().count() as f32 / self.depths.len() as f32
    }

    /// Twice its area over the length of its outline, which is a strip's width.
    pub fn breadth(&self) -> f32 {
        let step = (self.size / self.tiles.as_vec2()).element_product().sqrt();
        2.4 * self.area() / (self.outline().len() as f32 * step)
    }

    /// How far its middle surface strays from flat.
    pub fn depth(&self) -> f32 {
        Bounds::of(self.middles().map(|at| self.axes.transpose() * self.placed(at))).extent().z
    }

    /// The mean distance between its nearest and its farthest layer.
    pub fn roughness(&self) -> f32 {
        self.depths.iter().flatten().map(|it| it.y - it.x).sum::<f32>()
            / self.middles().count() as f32
    }

    pub fn covers(&self, at: Vec2) -> bool {
        let slack = 1e-3 * self.tile;
        at.cmpgt(Vec2::splat(-slack)).all()
            && at.cmplt(self.size + slack).all()
            && self.depths[self.index(self.tile_of(at))].is_some()
    }

    /// Samples that lie along the cloth's outline, one for each tile's side there.
    pub fn outline(&self) -> Vec<(Vec3, Vec3)> {
        let (ways, step) =
            ([Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y], self.size / self.tiles.as_vec2());
        let mut farthest: Vec<[Option<(Vec3, Vec3)>; 4]> = vec![[None; 4]; self.depths.len()];
        for &(point, at) in &self.samples {
            let tile = self.tile_of(at.truncate());
            for (known, way) in farthest[self.index(tile)].iter_mut().zip(ways) {
                let is_farther = known.is_none_or(|(_, old)| (at - old).truncate().dot(way) > 0.0);
                if is_farther && !self.covers((tile.as_vec2() + 0.5 + way) * step) {
                    *known = Some((point, at));
                }
            }
        }
        farthest.into_iter().flatten().flatten().collect()
    }

    /// The point of the model that is half way through the cloth there, smoothed over `spacing`. It goes on past the outline.
    pub fn surface(&self, at: Vec2, spacing: f32) -> Vec3 {
        let nearest =
            self.middles().map(|own| own.truncate().distance(at)).fold(f32::MAX, f32::min);
        let reach = (0.3 * spacing).max(self.tile) + 0.7 * nearest;
        let (mut moments, mut pull) = (Mat3::ZERO, Vec3::ZERO);
        for middle in self.middles() {
            let terms = ((middle.truncate() - at) / reach).extend(1.0);
            let weighted = terms * (-terms.truncate().length_squared()).exp();
            moments += Mat3::from_cols(weighted * terms.x, weighted * terms.y, weighted * terms.z);
            pull += weighted * middle.z;
        }
        // A little stiffness keeps the slope level where too few tiles give it.
        let steadied = moments + Mat3::from_diagonal(Vec3::new(0.01, 0.01, 0.0) * moments.z_axis.z);
        self.placed(at.extend((steadied.inverse() * pull).z))
    }
}
