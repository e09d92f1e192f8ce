//! An unbroken run of liquid, and the tube that is drawn through its parcels.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec4};
use wobble_core::internal::pour::Parcel;

use crate::event::PropId;

const SIDES: u32 = 14;

/// An unbroken run of liquid from one vessel.
pub struct Stream {
    pub(super) serial: u64,
    pub(super) source: PropId,
    /// The source's, which outlasts it.
    pub(super) tag: u64,
    /// Oldest first. One that has landed has no volume, and stays a frame as the stream's foot.
    pub(super) drops: Vec<Falling>,
    /// Where it leaves the vessel and how fast, for as long as it does.
    pub(super) spout: Option<(Vec3, Vec3)>,
    pub(super) glug_phase: f64,
    /// The world's clock, wrapped, which places the beads along it.
    pub(super) seconds: f32,
}

pub(super) struct Falling {
    pub parcel: Parcel,
    /// The flow that it was part of, in m³/s.
    pub rate: f32,
    pub age: f32,
    /// How much of this frame it has still to fly.
    pub time_left: f32,
    /// The vessel whose mouth it has gone through.
    pub caught_by: Option<PropId>,
}

/// A stream as a mesh, for a lit material that transmits light.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tube {
    /// In the world.
    pub origin: Vec3,
    /// Measured from there.
    pub positions: Vec<Vec3>,
    /// One for each position.
    pub normals: Vec<Vec3>,
    /// Likewise, and linear.
    pub colors: Vec<Vec4>,
    /// Three for each triangle. There is always one.
    pub indices: Vec<u32>,
    /// The linear colour of the light that it gives off.
    pub glow: Vec3,
    /// From 0 for polished to 1 for matt.
    pub roughness: f32,
    /// Its shine, where 0.5 mirrors 4% of the light that meets it head on.
    pub reflectance: f32,
    /// The share of light that refracts through it.
    pub transmission: f32,
    /// How far that light goes in it, in metres.
    pub thickness: f32,
}

impl Stream {
    /// Tells it from every other stream that its world has had.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// The tag of the prop that it left, which may have been removed since.
    pub fn source(&self) -> u64 {
        self.tag
    }

    /// The same flow through a faster section is thinner, so the tube narrows as it falls.
    pub fn tube(&self) -> Tube {
        let Some(newest) = self.drops.last().map(|drop| drop.parcel) else {
            return Tube::default();
        };
        let (origin, now) = (newest.position, self.seconds);
        let falling =
            self.drops.iter().map(|drop| (drop.parcel.position, drop.parcel.velocity, drop));
        let spout =
            self.spout.zip(self.drops.last()).map(|((at, velocity), drop)| (at, velocity, drop));
        let rings: Vec<_> = falling.chain(spout).collect();

        let (mut positions, mut normals, mut colors, mut indices) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut side, mut thickness) = (Vec3::Z, 0.0f32);
        for (ring, &(center, velocity, drop)) in rings.iter().enumerate().rev() {
            let (heading, speed) = velocity.normalize_and_length();
            side =
                side.reject_from_normalized(heading).normalize_or(heading.any_orthonormal_vector());
            let loose_end = (ring == 0 && drop.parcel.volume > 0.0)
                || (ring + 1 == rings.len() && spout.is_none());
            let slowest = (drop.rate * 96.0).powf(0.2) * 0.6;
            let radius = (drop.rate / (PI * speed.max(slowest).max(1e-6))).sqrt()
                * if loose_end { 0.15 } else { 1.0 };
            // The stream's section is an ellipse that twists and beads as it falls, which makes it glint.
            let wobble = (drop.age * 14.0).min(1.0);
            let (bead, bead_slope) = ((now - drop.age) * 75.0).sin_cos();
            let look = drop.parcel.substance;
            thickness = thickness.max(2.0 * radius);
            let first = positions.len() as u32;
            for around in 0..SIDES {
                let angle = TAU * around as f32 / SIDES as f32;
                let outward = side * angle.cos() + heading.cross(side) * angle.sin();
                let twist = 2.0 * angle + drop.age * 38.0;
                positions.push(
                    center - origin
                        + outward * radius * (1.0 + wobble * (0.14 * twist.sin() + 0.07 * bead)),
                );
                normals.push((outward + heading * 0.1 * wobble * bead_slope).normalize_or(Vec3::Y));
                colors.push(look.color.powf(0.7 + 0.3 * look.opacity).extend(1.0));
                if ring > 0 {
                    let (here, next) = (first + around, first + (around + 1) % SIDES);
                    indices.extend([here, next, next + SIDES, here, next + SIDES, here + SIDES]);
                }
            }
        }
        // A lone parcel still needs a triangle, as a mesh cannot be empty.
        indices.extend([0, 0, 0]);
        let glow = newest.substance.glow * 0.5;
        Tube {
            origin,
            positions,
            normals,
            colors,
            indices,
            glow,
            roughness: 0.15,
            reflectance: 0.45,
            transmission: 0.85 * (1.0 - newest.substance.opacity),
            thickness,
        }
    }
}
