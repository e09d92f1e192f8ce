//! The liquid as a closed mesh whose triangles are the same at every tilt and fill, for baking.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};

use super::Vessel;
use crate::mesh::{TriMesh, revolve};

const SIDES: u32 = 32;
const SLICES: u32 = 14;

impl Vessel {
    /// The liquid under the surface with this normal, as a stack of slices that each reach the wall.
    /// The top has vertices of its own, so that its rim stays sharp.
    pub fn liquid_mesh(&self, normal: Vec3, fill: f32) -> TriMesh {
        let turn = Quat::from_rotation_arc(Vec3::Y, normal.normalize());
        let slice = |index: u32| {
            let share = fill * (0.5 - 0.5 * (PI * index as f32 / SLICES as f32).cos()).max(0.004);
            let middle = self.level(normal, share).project(self.section(normal, share).centroid);
            let rim = (0..=SIDES).map(move |side| {
                let (sin, cos) = (TAU * (side % SIDES) as f32 / SIDES as f32).sin_cos();
                if fill > 0.0 {
                    self.outermost(middle, turn * Vec3::new(-sin, 0.0, -cos))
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
