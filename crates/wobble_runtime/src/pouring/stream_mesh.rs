//! The mesh of a stream: its strands, its drops and its spray.

use glam::{Vec3, Vec4};
use wobble_core::internal::scatter;

use super::mesh::{Look, PouredMesh};
use super::section::Section;
use super::strand_mesh::{beads, tube};
use super::stream::{Parcel, Stage, Stream};

/// In metres.
const LARGEST_DROP: f32 = 0.0022;

impl Stream {
    pub(super) fn mesh(&self, up: Vec3, seconds: f32) -> PouredMesh {
        let first = self.parcels().next().map(|parcel| parcel.position);
        let (mut mesh, width) = (PouredMesh::at(first.unwrap_or_default()), self.source.width);
        for strand in &self.strands {
            let mut run: Vec<Section> = Vec::new();
            let all: Vec<Parcel> = strand.parcels.iter().copied().chain(strand.spout).collect();
            for (at, &parcel) in all.iter().enumerate() {
                // One that only ends a strand has the flow of the one before.
                let volume =
                    if parcel.volume > 0.0 { parcel.volume } else { all[at.max(1) - 1].volume };
                let section = Section::new(Parcel { volume, ..parcel }, strand);
                let is_joined = run.last().is_none_or(|last| is_joined(&last.parcel, &parcel));
                if !is_joined || section.decay >= 1.0 || section.radius <= 0.0 {
                    tube(&mut mesh, &mut run, strand, (width, up, seconds));
                }
                if section.decay < 1.0 && section.radius > 0.0 {
                    run.push(section);
                } else if parcel.stage != Stage::Landed && parcel.volume > 0.0 {
                    beads(&mut mesh, &section, width);
                }
            }
            tube(&mut mesh, &mut run, strand, (width, up, seconds));
        }
        let swelling = self.hanging.iter().filter(|drip| drip.duration > 0.04);
        for drop in self.drops.iter().chain(swelling).filter(|drop| drop.stage != Stage::Landed) {
            let parcel = Parcel { duration: 0.0, ..*drop };
            let section =
                Section { parcel, radius: parcel.radius(), decay: 1.0, torn: 1.0, lane: 0.0 };
            cluster(&mut mesh, &section, width);
        }
        for droplet in &self.spray {
            let ripples = Vec4::W * f32::from(droplet.is_inside);
            let (substance, widths) = (droplet.substance, 2.0 * droplet.radius / width);
            let look = Look { substance, widths, foam: 0.3 * substance.foam, ripples };
            mesh.ball(
                droplet.position,
                droplet.radius,
                droplet.velocity.clamp_length_max(1.0),
                look,
            );
        }
        mesh.finished()
    }
}

/// Whether two parcels that left one after the other are still one run.
fn is_joined(older: &Parcel, newer: &Parcel) -> bool {
    let apart = (newer.born - older.born).abs().max(older.duration);
    let speed = older.velocity.length().max(newer.velocity.length());
    newer.stage != Stage::Landed
        && (apart < 2.5 * older.duration.max(newer.duration) || older.stage == Stage::Landed)
        && older.position.distance(newer.position)
            < 0.01 + 3.0 * older.span.length() + 2.5 * speed * older.duration.max(newer.duration)
}

/// A drop that is too large to hold together is drawn as a few, which drift apart.
fn cluster(mesh: &mut PouredMesh, section: &Section, width: f32) {
    let Section { parcel, radius, .. } = *section;
    let count = (radius / LARGEST_DROP).powi(3).clamp(1.0, 4.0) as u32;
    let seed = parcel.born.to_bits() ^ (parcel.volume as f32).to_bits();
    for index in 0..count {
        let [size, x, y, z] =
            [0, 1, 2, 3].map(|part| scatter(seed.wrapping_add(4 * index + part)) - 0.5);
        let own = radius * ((1.0 + 1.9 * size) / count as f32).cbrt();
        let apart = (Vec3::new(x, y, z) * (1.5 * radius + 0.08 * parcel.age.min(0.4))
            + parcel.velocity * (0.015 * y))
            * f32::from(count > 1 && parcel.contact == Vec3::ZERO);
        // It rings between long and round, and one that runs is long.
        let ringing = 0.4 + 0.35 * (40.0 * parcel.age + 50.0 * x).sin();
        let stretch =
            parcel.velocity.clamp_length_max(1.0) * (ringing + 1.5 * parcel.contact.length());
        mesh.ball(parcel.position + apart, own, stretch, section.look(2.0 * own, width));
    }
}
