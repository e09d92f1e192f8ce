//! How a parcel looks. A sheet tears into threads, and a thread wavers, beads and breaks into drops.
//! None of that moves the parcel.

use glam::{Vec3, Vec4};
use wobble_core::internal::smoothstep;

use super::mesh::Look;
use super::stream::{Parcel, Stage, Strand, TENSION};

/// A thread breaks after this many of its capillary times, √(r³/tension): Rayleigh's instability.
const BREAKUP: f32 = 13.0;
/// Ripples across a strip.
pub(super) const LANE: f32 = 2.0;
/// Liquid that is thicker than this never breaks, and coils where it lands.
pub(super) const ROPY: f32 = 0.6;

/// A cut across a strand.
#[derive(Clone, Copy)]
pub(super) struct Section {
    pub parcel: Parcel,
    pub radius: f32,
    /// From 0 as it leaves to 1 where it breaks into drops.
    pub decay: f32,
    /// From 0 for a strip of a sheet to 1 for a thread.
    pub torn: f32,
    /// Its strand's place in the pattern of ripples, across the flow.
    pub lane: f32,
}

/// Smooth, from −1 to 1.
pub(super) fn noise(x: f32) -> f32 {
    0.55 * x.sin() + 0.3 * (2.31 * x + 1.0).sin() + 0.15 * (4.7 * x + 2.0).sin()
}

impl Section {
    pub fn new(parcel: Parcel, strand: &Strand) -> Self {
        let (radius, slowness) = (parcel.radius(), 1.0 + 60.0 * parcel.substance.thickness.powi(3));
        let chance = 1.0 + 0.3 * noise(9.0 * parcel.born + 2.4 * strand.index as f32);
        let (torn, whole_for) = strand.seams.map_or((1.0, 0.0), |_| {
            let half_width = (parcel.span + parcel.spread * parcel.age).length().max(radius);
            let lasts = (0.02 + 110.0 * radius * radius / half_width) * slowness * chance;
            (
                smoothstep(
                    lasts,
                    lasts + 0.07,
                    parcel.age + 5.0 * parcel.touched * parcel.contact.length(),
                ),
                lasts,
            )
        });
        let lasts =
            whole_for + (0.04 + BREAKUP * (radius.powi(3) / TENSION).sqrt()) * slowness * chance;
        let is_held = parcel.contact != Vec3::ZERO || parcel.substance.thickness > ROPY;
        let decay = if is_held { 0.0 } else { parcel.age / lasts };
        Self { parcel, radius, decay, torn, lane: LANE * strand.index as f32 }
    }

    pub fn look(&self, thickness: f32, width: f32) -> Look {
        let Parcel { substance, born, age, stage, .. } = self.parcel;
        let runniness = 1.0 / (1.0 + 30.0 * substance.thickness.powi(2));
        let slope = (0.12 + 1.3 * age).min(0.4) * runniness;
        // A thick, fast fall drags air in, and turns white.
        let weber = self.parcel.velocity.length_squared() * self.radius / TENSION;
        let white =
            0.6 * smoothstep(600.0, 6000.0, weber) * smoothstep(0.05, 0.45, age) * runniness;
        let along = born * 75.0 * (0.08 / width).min(1.0).sqrt();
        let is_inside = matches!(stage, Stage::Inside(_));
        Look {
            substance,
            widths: thickness / width,
            foam: substance.foam * (0.15 + 0.5 * age).min(0.4) + white,
            ripples: Vec4::new(along, self.lane, slope, f32::from(is_inside)),
        }
    }

    /// How far a point of it has strayed. Strips agree on it where they meet.
    pub fn waver(&self, point: Vec3) -> Vec3 {
        let Parcel { born, age, substance, contact, .. } = self.parcel;
        let along = born * 17.0 + (point.x + point.z) * 14.0 * (1.0 - self.torn);
        let reach = 0.012 * age.min(0.5) / (1.0 + 4.0 * substance.thickness);
        Vec3::new(noise(along), 0.0, noise(1.3 * along + 4.0))
            * reach
            * f32::from(contact == Vec3::ZERO)
    }
}
