//! The triangles of one run of a strand: its rings, its ends, its foot and its beads.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Vec2, Vec3};
use wobble_core::internal::scatter;

use super::mesh::PouredMesh;
use super::section::{LANE, ROPY, Section, noise};
use super::stream::{Parcel, Seam, Stage, Strand, TENSION};

/// Half of these lie across each face of a strip.
const SIDES: u32 = 10;

/// The drops that a parcel of thread has broken into.
pub(super) fn beads(mesh: &mut PouredMesh, section: &Section, width: f32) {
    let Section { parcel, radius, decay, .. } = *section;
    let count =
        (parcel.volume as f32 / (4.19 * (1.8 * radius).min(0.003).powi(3))).round().clamp(1.0, 4.0);
    let seed = parcel.born.to_bits() ^ parcel.span.x.to_bits();
    for bead in 0..count as u32 {
        let [size, x, y, z] =
            [0, 1, 2, 3].map(|part| scatter(seed.wrapping_add(4 * bead + part)) - 0.5);
        let along =
            parcel.velocity * parcel.duration * ((bead as f32 + 0.5 + 0.6 * y) / count - 0.5);
        let strayed = Vec3::new(x, y, z) * 0.06 * parcel.age * (1.0 - 1.0 / decay);
        let own = (0.2387 * parcel.volume as f32 * (1.0 + 1.7 * size) / count).cbrt();
        let stretch = parcel.velocity.normalize_or_zero()
            * (0.3 + 0.25 * (60.0 * parcel.age + 9.0 * x).sin());
        let center = parcel.position + along + strayed + section.waver(parcel.position);
        mesh.ball(center, own, stretch, section.look(2.0 * own, width));
    }
}

/// Spreads the foot of a thread over what it lands on.
fn flare(run: &mut Vec<Section>) {
    let (foot, above) = (run[0], run[1].parcel.position - run[0].parcel.position);
    let reach = (3.0 * foot.radius / above.length()).min(0.9);
    let skirt =
        [(0.0, 2.6), (0.25, 1.6), (0.55, 1.2), (1.0, 1.0)].map(|(height, girth): (f32, f32)| {
            let position = foot.parcel.position + above * (height * reach);
            Section {
                parcel: Parcel { position, ..foot.parcel },
                radius: foot.radius * girth,
                ..foot
            }
        });
    run.splice(..1, skirt);
}

/// Replaces the foot of a rope with the coil that it lays.
fn coil(run: &mut Vec<Section>, up: Vec3, seconds: f32) {
    let (foot, east) = (run[0], up.any_orthonormal_vector());
    let (radius, stage) = (1.15 * foot.radius, run[1].parcel.stage);
    let height = |section: &Section| (section.parcel.position - foot.parcel.position).dot(up);
    let top = 16.0 * radius;
    let Some(kept) = run.iter().position(|section| height(section) > top + 2.0 * radius) else {
        return;
    };
    let (above, turns) = (run[kept].parcel.position, 36);
    let winding = (0..turns).map(|step| {
        let along = step as f32 / turns as f32;
        // Two and a half turns lie in a heap, and the rope swings in above them.
        let (rise, reach) = match along {
            ..0.8 => (radius * (6.0 * along - 1.0), 2.6 - 0.9 * along),
            _ => (
                3.8 * radius + (top - 3.8 * radius) * (5.0 * along - 4.0).powf(1.6),
                1.9 * (5.0 - 5.0 * along).powf(1.5),
            ),
        };
        let turn = Vec2::from_angle(TAU * (3.1 * along + 3.0 * seconds)) * reach * radius;
        let axis = foot.parcel.position
            + (above - foot.parcel.position) * (rise / (above - foot.parcel.position).dot(up));
        let position = axis + east * turn.x + up.cross(east) * turn.y;
        Section {
            parcel: Parcel { position, stage, ..foot.parcel },
            radius: radius * (1.3 - 0.4 * along),
            ..foot
        }
    });
    run.splice(..kept, winding.collect::<Vec<Section>>());
}

/// Draws a run of sections, oldest first, and empties it.
pub(super) fn tube(
    mesh: &mut PouredMesh,
    run: &mut Vec<Section>,
    strand: &Strand,
    (width, up, seconds): (f32, Vec3, f32),
) {
    if let [only] = run[..] {
        if only.parcel.stage != Stage::Landed && only.parcel.age > 0.0 {
            beads(mesh, &Section { decay: 1.0, ..only }, width);
        }
        run.clear();
    }
    let Some(&[foot, next]) = run.first_chunk() else {
        return;
    };
    let has_landed = foot.parcel.stage == Stage::Landed;
    if has_landed {
        run[0].parcel.stage = next.parcel.stage;
        if foot.parcel.substance.thickness > ROPY && foot.torn == 1.0 && foot.parcel.touched < 0.02
        {
            coil(run, up, seconds);
        } else if foot.torn == 1.0 && next.parcel.contact == Vec3::ZERO {
            flare(run);
        }
    }
    let mut side = Vec3::X;
    for (at, section) in run.iter().enumerate().rev() {
        let (older, newer) = (run[at.max(1) - 1].parcel, run[(at + 1).min(run.len() - 1)].parcel);
        let heading = (older.position - newer.position).normalize_or(-up);
        let parcel = section.parcel;
        let widening = run[at.max(1) - 1].radius - run[(at + 1).min(run.len() - 1)].radius;
        let lean = heading
            * -(widening / older.position.distance(newer.position).max(1e-6)).clamp(-2.0, 2.0);
        let across = match parcel.contact.cross(heading) {
            Vec3::ZERO if strand.seams.is_some() || at + 1 == run.len() => {
                parcel.span + parcel.spread * parcel.age
            }
            Vec3::ZERO => side,
            flat => flat * flat.dot(side).signum(),
        };
        side =
            across.reject_from_normalized(heading).normalize_or(heading.any_orthonormal_vector());
        let is_free = [at == 0 && !has_landed, at + 1 == run.len() && parcel.age > 0.0];
        // A free end is rounded off, so a sheet ends in fingers.
        let finger =
            (1.0 - section.torn) * parcel.span.length() * (1.2 + noise(2.4 * section.lane));
        let end = |out: f32, girth: f32| {
            let position = parcel.position + heading * out * (1.5 * section.radius + finger);
            let (radius, torn) = (
                section.radius * girth * (0.5 + 0.5 * section.torn),
                section.torn.max(1.2 * out.abs()).min(1.0),
            );
            Section { parcel: Parcel { position, ..parcel }, radius, torn, ..*section }
        };
        let cap = [(1.0, 0.0), (0.9, 0.5), (0.55, 0.85)];
        let tail = cap.iter().filter(|_| is_free[1]).map(|&(out, girth)| end(-out, girth));
        let head = cap.iter().rev().filter(|_| is_free[0]).map(|&(out, girth)| end(out, girth));
        for (index, own) in tail.chain([*section]).chain(head).enumerate() {
            ring(mesh, &own, strand.seams, [side, heading.cross(side), heading, lean], width);
            if at + 1 < run.len() || index > 0 {
                mesh.join_rings(SIDES);
            }
        }
    }
    run.clear();
}

fn ring(
    mesh: &mut PouredMesh,
    section: &Section,
    seams: Option<[Seam; 2]>,
    axes: [Vec3; 4],
    width: f32,
) {
    let (Section { parcel, radius, decay, torn, .. }, [side, face, heading, lean]) =
        (*section, axes);
    // A thread leaves a lip flat, and then rings between flat one way and flat the other, as a chain.
    let pace = (6.0 * TENSION / radius.max(1e-4).powi(3)).sqrt().min(70.0)
        / (1.0 + 3.0 * parcel.substance.thickness);
    let flat =
        (parcel.span.length() / radius.max(1e-6)).clamp(1.0, 3.0).ln() * f32::from(seams.is_none());
    let ringing = (pace * parcel.age).cos() * (-0.3 * pace * parcel.age).exp();
    let oval = if parcel.contact == Vec3::ZERO { (flat * ringing).exp() } else { 1.8 };
    let (bead, bead_slope) = (parcel.born * TAU * 31.0).sin_cos();
    let swell = 0.06 * parcel.age.min(0.3) / 0.3 + 0.6 * decay.powi(3);
    let swell = swell / (1.0 + 30.0 * parcel.substance.thickness.powi(2));
    let girth = radius * (1.0 + swell * bead);

    let span = parcel.span + parcel.spread * parcel.age;
    let sheet = 0.5 * PI * radius * radius / span.length().max(radius).max(1e-9);
    let (first, thread) = (mesh.next() as usize, 2.0 * girth.max(0.5 * parcel.radius()));
    for index in 0..SIDES {
        let round = Vec2::from_angle(TAU * (index as f32 + 0.5) / SIDES as f32);
        let mut offset = (side * round.x * oval + face * round.y / oval) * girth;
        let mut normal = (side * round.x / oval + face * round.y * oval).normalize()
            + heading * (0.6 * swell * bead_slope)
            + lean;
        let mut thickness = None;
        if let Some([left, right]) = seams.filter(|_| torn < 1.0) {
            let x = across(index);
            let seam = if x < 0.0 { left } else { right };
            // A free side curls into a rim.
            let (rim, edge) = if seam.thickness == 0.0 {
                (side * x.powi(5), 1.0)
            } else {
                (Vec3::ZERO, seam.thickness)
            };
            let flat = heading.cross(side.lerp(seam.tangent, x.abs())).normalize_or(face)
                * round.y.signum();
            (offset, normal) = ((span * x).lerp(offset, torn), (flat + rim).lerp(normal, torn));
            thickness = Some((sheet * 1.0.lerp(edge, x.abs())).lerp(thread, torn));
        }
        let point = parcel.position + offset;
        mesh.vertex(point + section.waver(point), normal.normalize_or(face));
        thickness.into_iter().for_each(|thickness| mesh.paint(section.look(thickness, width)));
    }
    mesh.paint(section.look(thread, width));
    for (index, ripples) in mesh.ripples[first..].iter_mut().enumerate() {
        ripples.y += 0.5 * LANE * across(index as u32);
    }
}

/// Where a ring's vertex lies across its strand, from −1 to 1.
fn across(index: u32) -> f32 {
    (TAU * (index as f32 + 0.5) / SIDES as f32).cos() / (PI / SIDES as f32).cos()
}
