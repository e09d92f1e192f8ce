//! The liquid as a closed mesh, for baking.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Mat2, Mat3, Quat, Vec2, Vec3};

use super::contour::surface_net;
use super::lattice::Lattice;
use super::{CLEARANCE, Vessel};
use crate::geometry::Plane;
use crate::mesh::{TriMesh, edge_within_budget, inset, refine, revolve};

const SIDES: u32 = 40;
const SLICES: u32 = 14;

impl Vessel {
    /// The liquid under the surface with this normal, as a stack of slices that each reach the wall.
    /// Its triangles are the same at every tilt and fill. The top has vertices of its own, so that its
    /// rim stays sharp.
    pub fn liquid_mesh(&self, normal: Vec3, fill: f32) -> TriMesh {
        let turn = Quat::from_rotation_arc(Vec3::Y, normal.normalize());
        // Rays are spread as the cavity is, or they would miss the ends of a bottle on its side.
        let (axes, covariance) = ([turn * Vec3::X, turn * Vec3::Z], self.solid().covariance);
        let spread = Mat2::from_cols_array_2d(&axes.map(|a| axes.map(|b| a.dot(covariance * b))));
        let root = spread + Mat2::IDENTITY * spread.determinant().max(0.0).sqrt();
        let slice = |index: u32| {
            let share = fill * (0.5 - 0.5 * (PI * index as f32 / SLICES as f32).cos()).max(0.004);
            let middle = self.level(normal, share).project(self.section(normal, share).centroid);
            let rim = (0..=SIDES).map(move |side| {
                let (sin, cos) = (TAU * (side % SIDES) as f32 / SIDES as f32).sin_cos();
                let way = (root * Vec2::new(-sin, -cos)).normalize_or_zero();
                if fill > 0.0 {
                    self.outermost(middle, axes[0] * way.x + axes[1] * way.y)
                } else {
                    middle
                }
            });
            (vec![middle; SIDES as usize + 1], rim.collect::<Vec<Vec3>>())
        };
        let slices: Vec<_> = (0..=SLICES).map(slice).collect();
        let (bottom, top) = (&slices[0], &slices[SLICES as usize]);
        let rows = [&bottom.0]
            .into_iter()
            .chain(slices.iter().map(|slice| &slice.1))
            .chain([&top.1, &top.0]);

        // A profile with the same rows gives the triangles.
        let sides = (0..=SLICES).chain([SLICES]).map(|row| Vec2::new(1.0, row as f32));
        let profile: Vec<Vec2> = [Vec2::ZERO].into_iter().chain(sides).chain([Vec2::Y]).collect();
        TriMesh { positions: rows.flatten().copied().collect(), ..revolve(&profile, SIDES) }
    }

    /// The cavity's own walls, up to `plane` and the waves on it. `linear` maps the vessel into the world's
    /// axes. Waves are a height at each point of those, with the spacing of their detail.
    pub fn liquid_under(
        &self,
        linear: Mat3,
        plane: Plane,
        waves: Option<(impl Fn(Vec3) -> f32, f32)>,
    ) -> TriMesh {
        let mut walls = self.closed.clone();
        inset(&mut walls, 0.2 * CLEARANCE * self.bounds.size());
        let Some((wave_at, spacing)) = waves else {
            let mut liquid = walls.below(plane);
            liquid.close_holes();
            return liquid.subset(liquid.triangles.iter().copied());
        };
        // In the world's axes, where waves are as long one way as another.
        let walls = walls.transformed(Affine3A::from_mat3(linear));
        let plane = Plane { normal: linear.inverse().transpose() * plane.normal, ..plane };
        let height = |point: Vec3| plane.height(point) - wave_at(point);
        let edge = edge_within_budget(&walls, 2.0 * spacing, 30_000);
        let mut liquid = refine(&walls, edge).apply(&walls).under(height);
        let first_on_top = liquid.positions.len();
        liquid.close_holes();
        let mut liquid = refine(&liquid, 1.001 * edge).apply(&liquid);
        for point in &mut liquid.positions[first_on_top..] {
            (0..4).for_each(|_| *point -= plane.normal * height(*point));
        }
        liquid
            .subset(liquid.triangles.iter().copied())
            .transformed(Affine3A::from_mat3(linear.inverse()))
    }

    /// The same for liquid that is thrown about, given the distance to it.
    pub fn thrown_liquid(
        &self,
        linear: Mat3,
        fill: f32,
        distance_at: impl Fn(Vec3) -> f32,
    ) -> TriMesh {
        let (lattice, scale) =
            (Lattice::around(self.bounds, 60_000), linear.determinant().abs().cbrt());
        let distances = |node: usize| {
            let point = lattice.point(node);
            let beyond = point.distance(point.clamp(self.bounds.min, self.bounds.max));
            let wall = self.field.sample(point).1.max(if beyond > 0.0 { beyond } else { f32::MIN });
            [wall, distance_at(linear * point) / scale]
        };
        let nodes: Vec<[f32; 2]> = (0..lattice.len()).map(distances).collect();
        let swollen = |by: f32| {
            surface_net(
                lattice,
                &Vec::from_iter(nodes.iter().map(|&[wall, own]| wall.max(own - by))),
            )
        };
        // Thin sheets fall between the nodes, and the rest makes up for them.
        let (mut low, mut high) = (-3.0 * lattice.cell, 3.0 * lattice.cell);
        for _ in 0..9 {
            let by = 0.5 * (low + high);
            *(if swollen(by).solid().volume < fill * self.capacity() {
                &mut low
            } else {
                &mut high
            }) = by;
        }
        swollen(high)
    }

    /// The last point inside the cavity along a ray. It is sought from outside, as the ray may start in a punt.
    fn outermost(&self, start: Vec3, direction: Vec3) -> Vec3 {
        let mut reach = self.bounds.extent().length();
        for _ in 0..160 {
            let point = start + direction * reach;
            let beyond = point.distance(point.clamp(self.bounds.min, self.bounds.max));
            let gap = self.field.sample(point).1.max(beyond);
            reach -= gap;
            if gap.abs() < 1e-3 * self.field.cell() || reach < 0.0 {
                break;
            }
        }
        start + direction * reach.max(0.0)
    }
}
