//! The Rust twin of `flag.wgsl`: the shape of far cloth. A lone flag takes three bends in a row, each of which
//! keeps lengths. Any other drifts downwind.

use glam::{Vec2, Vec3, Vec4};
use wobble_core::internal::smoothstep;

use super::grid::{FlagNode, FlagPatch, follow};
use crate::deform::{SurfacePoint, Vertex};

crate::record! {
    /// Angles and phases are in radians.
    #[derive(Default)]
    pub struct FlagRecord {
        /// One end of the pinned edge.
        pub(super) corner: Vec3,
        /// From the pinned edge to the free one. 0 if it is no lone flag.
        pub(super) fly_length: f32,
        /// The unit direction of the pinned edge.
        pub(super) pin: Vec3,
        pub(super) pin_length: f32,
        /// The unit direction to the free edge, at rest.
        pub(super) fly: Vec3,
        /// How far the cloth has swung at the pin.
        pub(super) root_swing: f32,
        /// The cloth's unit normal, at rest.
        pub(super) side: Vec3,
        /// How much farther the free edge has swung.
        pub(super) tip_swing: f32,
        /// Of the hanging folds; negative if they hang from the far end of the pinned edge.
        pub(super) fold_angle: f32,
        /// Folds to a radian.
        pub(super) fold_count: f32,
        pub(super) fold_phase: f32,
        /// 1 if a wall stands behind the cloth.
        pub(super) wall: f32,
        /// Of the flutter, at the free edge.
        pub(super) flutter_slope: f32,
        pub(super) wavenumber: f32,
        /// Of the flutter's two waves.
        pub(super) first_phase: f32,
        pub(super) second_phase: f32,
        /// If it is no lone flag, how a point moves for each unit of its give.
        pub(super) drift: Vec3,
        /// One more than the address of its grids, or 0.
        pub(super) grid: f32,
        /// Empty, but they give the shader its readers for what is at that address.
        pub(super) patches: [FlagPatch; 0],
        pub(super) nodes: [FlagNode; 0],
    }
}

impl FlagRecord {
    pub(super) fn apply(
        &self,
        annex: &[Vec4],
        point: SurfacePoint,
        vertex: &Vertex,
    ) -> SurfacePoint {
        let far = self.far(point, vertex);
        let has_grid = self.grid > 0.0 && vertex.mask > 0.0;
        has_grid.then(|| follow(annex, point, vertex.numbers)).flatten().map_or(
            far,
            |(near, nearness)| {
                let share = nearness * (20.0 * vertex.mask).min(1.0);
                let position = far.position + (near.position - far.position) * share;
                SurfacePoint {
                    position,
                    du: far.du.lerp(near.du, share),
                    dv: far.dv.lerp(near.dv, share),
                }
            },
        )
    }

    fn far(&self, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        let give = vertex.baked[0].w;
        if self.fly_length <= 0.0 {
            let surge = 1.0 + 0.2 * (self.first_phase - self.wavenumber * give).sin();
            return SurfacePoint {
                position: point.position + self.drift * (give * surge * vertex.mask),
                ..point
            };
        }
        point.warp(vertex, self.fly_length * 1e-3, |position, mask| self.bend(position, mask, give))
    }

    pub(super) fn bend(&self, point: Vec3, mask: f32, thickness: f32) -> Vec3 {
        let offset = point - self.corner;
        let flat = Vec3::new(offset.dot(self.fly), offset.dot(self.pin), offset.dot(self.side));
        if flat.x <= 0.0 || mask <= 0.0 {
            return point;
        }
        let hung = self.hang(self.flutter(flat, mask), mask, thickness * self.fly_length);
        let bent = self.swing(hung, mask, flat.x);
        self.corner + self.fly * bent.x + self.pin * bent.y + self.side * bent.z
    }

    /// Two slanting waves that grow toward the free edge. The cloth draws in by what they take up.
    fn flutter(&self, flat: Vec3, mask: f32) -> Vec3 {
        let Self { flutter_slope, wavenumber, first_phase, second_phase, .. } = *self;
        let out = flat.x / self.fly_length;
        let slope = flutter_slope * mask * out / (out + 0.08).sqrt();
        let main = wavenumber * (flat.x - 0.4 * flat.y) - first_phase;
        let second = wavenumber * 1.7 * (flat.x + 0.5 * flat.y) - second_phase;
        let across = slope / wavenumber * (main.sin() + 0.26 * second.sin() + 1.26 * self.wall);
        // On the flank of a pleat, a wave slides along the cloth and takes up nothing.
        let flatness = 1.0 / (1.0 + (self.fold_angle * mask).powi(2));
        let taken =
            slope * slope * flatness * (0.18 * flat.x + 0.14 * (2.0 * main).sin() / wavenumber);
        // A shear, which costs no area, sends the wave along the upper and lower edges too.
        let shear = 0.38 * slope / wavenumber * main.cos();
        Vec3::new(flat.x - taken, flat.y + shear, flat.z + across)
    }

    /// Gathers the cloth into a pleated cone round its upper corner. The pleats swing to and fro by
    /// a sine, whose integral is a series of Bessel functions.
    fn hang(&self, flat: Vec3, mask: f32, thickness: f32) -> Vec3 {
        let (signed_angle, count, phase) = (self.fold_angle, self.fold_count, self.fold_phase);
        let from_far_end = |y: f32| if signed_angle < 0.0 { self.pin_length - y } else { y };
        let (down, angle) = (from_far_end(flat.y), signed_angle.abs() * mask);
        let q = angle * angle * 0.25;
        let j = Vec4::new(
            1.0 - q * (1.0 - q / 4.0 * (1.0 - q / 9.0)),
            angle * 0.5 * (1.0 - q / 2.0 * (1.0 - q / 6.0)),
            q / 2.0 * (1.0 - q / 3.0 * (1.0 - q / 8.0)),
            angle * q / 12.0 * (1.0 - q / 4.0),
        );
        let pleat = |at: f32| {
            Vec2::new(
                j.z * (2.0 * at).sin(),
                -2.0 * (j.y * at.cos() + j.w / 3.0 * (3.0 * at).cos()),
            )
        };
        let around = flat.x.atan2(down);
        let at = count * around + phase;
        let gathered = Vec2::new(j.x * around, 0.0) + (pleat(at) - pleat(phase)) / count;

        let ((sin, cos), (sin_across, cos_across)) = (gathered.x.sin_cos(), gathered.y.sin_cos());
        let (sin_lean, cos_lean) =
            (angle * at.sin() * smoothstep(0.0, 0.15 * self.fly_length, flat.x)).sin_cos();
        let hung = Vec3::new(sin * cos_across, cos * cos_across, sin_across) * flat.x.hypot(down)
            + Vec3::new(-cos * sin_lean, sin * sin_lean, cos_lean) * thickness;
        Vec3::new(hung.x, from_far_end(hung.y), hung.z + flat.z - thickness)
    }

    /// Turns the cloth about its pinned edge, along an arc.
    fn swing(&self, hung: Vec3, mask: f32, from_pin: f32) -> Vec3 {
        let (root, half_arc) =
            (self.root_swing * mask, 0.5 * self.tip_swing * mask * hung.x / self.fly_length);
        let chord = hung.x * (1.0 - half_arc * half_arc / 6.0);
        let turned = Vec2::from_angle(root + 2.0 * half_arc).perp();
        let normal = Vec2::Y.lerp(turned, smoothstep(0.0, 0.08 * self.fly_length, from_pin));
        let swung = Vec2::from_angle(root + half_arc) * chord + normal * hung.z;
        Vec3::new(swung.x, hung.y, swung.y)
    }
}
