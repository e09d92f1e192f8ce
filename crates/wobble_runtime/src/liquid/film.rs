//! What liquid leaves on its vessel's wall: a film that drains in legs, and a ring of foam.

use std::f32::consts::TAU;

use glam::{Mat3, Vec2, Vec3};
use wobble_core::internal::approach;

/// Round the vessel.
const SECTORS: usize = 8;
/// Seconds in which the unbroken sheet, and then the legs, sink most of the way to the liquid.
const DRAIN_TIMES: [f32; 2] = [0.7, 3.0];
/// The last of it sinks by this share of the vessel's width in a second.
const LAST_DRAIN: f32 = 0.025;

crate::record! {
    /// Follows the `Fluid` of refracting liquid. Heights are metres along `axis` from the vessel's origin.
    pub(super) struct Wetting {
        /// The way that the vessel stands.
        axis: Vec3,
        /// Of the ring of foam.
        ring_height: f32,
        /// Toward the first sector.
        east: Vec3,
        /// How thick that ring is, from 0 to 1.
        ring: f32,
        /// A point on the axis.
        center: Vec3,
        /// 0 if there is neither film nor ring.
        any_wet: f32,
        /// Where a glow's lamp is, which must not light its own liquid.
        heart: Vec3,
        /// For each sector, the top of the unbroken film.
        sheets: [f32; SECTORS],
        /// The top of its legs.
        marks: [f32; SECTORS],
    }
}

/// A vessel and its liquid now, in the world's axes and from the vessel's origin.
pub(super) struct Tide {
    pub linear: Mat3,
    /// Of the cavity.
    pub center: Vec3,
    /// Of the surface.
    pub middle: Vec3,
    pub normal: Vec3,
    pub radius: f32,
    pub wave_height: f32,
    /// Whether it is thrown about, and so wets all of the wall.
    pub is_thrown: bool,
    pub foam_depth: f32,
    /// Of the cavity.
    pub width: f32,
    /// From the cavity's middle to either end.
    pub half_height: f32,
}

/// Heights are measured from the cavity's middle, in its widths, so that they hold at any scale.
pub(super) struct Film {
    /// In the vessel's space.
    axis: Vec3,
    /// The top of the sheet and of the legs, in each sector.
    tops: [[f32; SECTORS]; 2],
    ring_height: f32,
    ring: f32,
    is_draining: bool,
}

impl Film {
    pub fn new(axis: Vec3) -> Self {
        Self {
            axis,
            tops: [[f32::MIN; SECTORS]; 2],
            ring_height: f32::MIN,
            ring: 0.0,
            is_draining: false,
        }
    }

    pub fn is_calm(&self) -> bool {
        !self.is_draining
    }

    fn axes(&self, linear: Mat3) -> (Vec3, Vec3) {
        let axis = (linear * self.axis).normalize();
        (
            axis,
            (linear * self.axis.any_orthonormal_vector()).reject_from_normalized(axis).normalize(),
        )
    }

    /// Thick liquid, whose `runniness` is near 0, clings for longer.
    pub fn step(&mut self, tide: &Tide, runniness: f32, dt: f32) {
        let (axis, east) = self.axes(tide.linear);
        let (uprightness, end) = (tide.normal.dot(axis), tide.half_height / tide.width);
        let level = axis.dot(tide.middle - tide.center) / tide.width;
        if !(level + end + uprightness + tide.radius + tide.wave_height).is_finite() {
            return;
        }
        let dt = dt * runniness.sqrt().max(0.3);
        self.is_draining = tide.is_thrown;
        for sector in 0..SECTORS {
            let turn = Vec2::from_angle(TAU * sector as f32 / SECTORS as f32);
            let outward = east * turn.x + axis.cross(east) * turn.y;
            let climb =
                tide.wave_height - tide.radius * tide.normal.dot(outward) / uprightness.max(0.1);
            // Upside down, it lies in the neck, and will run back over all of the wall.
            let wet = if uprightness < -0.2 || tide.is_thrown {
                end
            } else {
                (level + climb / tide.width).clamp(-end, end)
            };
            for (tops, seconds) in self.tops.iter_mut().zip(DRAIN_TIMES) {
                let above = (tops[sector] - wet).max(0.0);
                tops[sector] =
                    wet + (above * (1.0 - approach(dt, seconds)) - LAST_DRAIN * dt).max(0.0);
                self.is_draining |= tops[sector] > wet + 1e-3;
            }
        }
        // A ring stays where the foam stood highest, until the liquid rises over it.
        let foam = (tide.foam_depth / (0.1 * tide.width)).min(1.0);
        if tide.is_thrown {
            (self.ring_height, self.ring) = (f32::MIN, 0.0);
        } else if uprightness > 0.97 && level > self.ring_height - 0.02 {
            let washed = ((level - self.ring_height) / 0.05).clamp(0.0, 1.0);
            (self.ring_height, self.ring) =
                (level.max(self.ring_height), foam.max(self.ring * (1.0 - washed)));
        }
    }

    pub fn record(&self, tide: &Tide, heart: Vec3) -> Wetting {
        let (axis, east) = self.axes(tide.linear);
        let height = |widths: f32| axis.dot(tide.center) + widths.max(-1e3) * tide.width;
        Wetting {
            axis,
            ring_height: height(self.ring_height),
            east,
            ring: self.ring,
            center: tide.center,
            any_wet: f32::from(self.is_draining || self.ring > 0.0),
            heart,
            sheets: self.tops[0].map(height),
            marks: self.tops[1].map(height),
        }
    }
}
