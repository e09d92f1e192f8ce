//! The liquid that has left one vessel, and has not come to rest.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Vec3;
use wobble_core::internal::pour::Substance;
use wobble_core::internal::scatter;

use crate::event::PropId;
use crate::ingredients::{Blend, Contents};

/// The surface tension of water over its density, in m³/s².
pub(super) const TENSION: f32 = 7.3e-5;
/// Of a drip, in m³.
pub(super) const DRIP: f64 = 6e-8;
/// Droplets that a thread's splashes may have in the air. A sheet may have a few times as many.
const MOST_SPRAY: usize = 60;

/// The way that liquid left its prop. Each has a stream of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Port {
    Opening(usize),
    Outlet(usize),
    /// Of a source.
    Nozzle,
    /// It drips from a vessel that was dipped, or was let go by one that burst.
    Outside,
}

/// The vessel that liquid came from, which may be gone by now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub id: PropId,
    pub port: Port,
    pub tag: u64,
    /// In metres. The liquid's colour is that of so much of it.
    pub width: f32,
}

pub(super) struct Stream {
    pub serial: u64,
    pub source: Source,
    /// Those that still run from the rim are last.
    pub strands: Vec<Strand>,
    /// Thrown out, or dripped from a puddle.
    pub drops: Vec<Parcel>,
    /// Only seen.
    pub spray: Vec<Droplet>,
    /// What has left the vessel, and hangs at the lip until there is enough to fall.
    pub hanging: Option<Parcel>,
    pub glug_phase: f64,
    /// Counts the drops that have been thrown.
    pub thrown: u32,
    /// What its parcels are made of, and the number of the first.
    batches: (u32, VecDeque<Arc<Blend>>),
    /// Counts the random numbers that it has used.
    seed: u32,
}

/// A thread, or one strip of a sheet.
#[derive(Default)]
pub(super) struct Strand {
    /// Along the rim.
    pub index: usize,
    /// Oldest first.
    pub parcels: Vec<Parcel>,
    /// Where it leaves the vessel now, for as long as it does.
    pub spout: Option<Parcel>,
    /// For a strip, how each side meets the next one.
    pub seams: Option<[Seam; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct Seam {
    /// The way that the sheet runs across there.
    pub tangent: Vec3,
    /// Its thickness there, over the strip's mean.
    pub thickness: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// In the air, or on the outside of a vessel.
    Loose,
    /// Through a vessel's mouth.
    Inside(PropId),
    /// It has touched an obstacle or the floor, and is only seen from then on.
    Spilled,
    /// At rest. It stays as the foot of its strand.
    Landed,
}

/// A little of a stream. Everything is in the world.
#[derive(Clone, Copy)]
pub(super) struct Parcel {
    pub position: Vec3,
    pub velocity: Vec3,
    /// From its middle to its side as it left, and how fast that changes.
    pub span: Vec3,
    pub spread: Vec3,
    /// In m³.
    pub volume: f64,
    pub substance: Substance,
    /// Its stream's number for what it is made of.
    pub batch: u32,
    /// The seconds of flow that it stands for. A drop has none.
    pub duration: f32,
    /// The world's clock as it left, wrapped.
    pub born: f32,
    pub age: f32,
    /// How much of this frame it has still to fly.
    pub time_left: f32,
    pub stage: Stage,
    /// The normal of what it runs along, or zero.
    pub contact: Vec3,
    /// Seconds for which it has touched anything, and for which it has hardly moved.
    pub touched: f32,
    pub stuck: f32,
    /// The age before which it takes no notice of its own vessel.
    pub leaving: f32,
    /// Whether it ran over the lip, and was not thrown.
    pub is_overflow: bool,
}

impl Parcel {
    pub fn drop(position: Vec3, velocity: Vec3, volume: f64, substance: Substance) -> Self {
        Self {
            position,
            velocity,
            span: Vec3::ZERO,
            spread: Vec3::ZERO,
            volume,
            substance,
            batch: 0,
            duration: 0.0,
            born: 0.0,
            age: 0.0,
            time_left: 0.0,
            stage: Stage::Loose,
            contact: Vec3::ZERO,
            touched: 0.0,
            stuck: 0.0,
            leaving: 0.0,
            is_overflow: false,
        }
    }

    /// Whether its volume still counts as in flight.
    pub fn is_in_flight(&self) -> bool {
        matches!(self.stage, Stage::Loose | Stage::Inside(_))
    }

    /// In m³/s.
    pub fn flow(&self) -> f32 {
        self.volume as f32 / self.duration
    }

    /// Of a round thread with its flow and speed, or of its drop. The same flow through a faster section is thinner.
    pub fn radius(&self) -> f32 {
        if self.duration == 0.0 {
            return (0.2387 * self.volume as f32).cbrt();
        }
        // Near the lip it is deep and slow, and no slower than the wave on a weir.
        let slowest = 0.6 * (96.0 * self.flow()).powf(0.2);
        (self.flow() / (std::f32::consts::PI * self.velocity.length().max(slowest).max(1e-6)))
            .sqrt()
    }
}

/// A bit of a splash. It has no volume, and meets nothing.
#[derive(Clone, Copy)]
pub(super) struct Droplet {
    pub position: Vec3,
    pub velocity: Vec3,
    pub radius: f32,
    /// Seconds until it is back at the height that it left.
    pub life: f32,
    pub substance: Substance,
    pub is_inside: bool,
}

/// Where a parcel has struck something.
pub(super) struct Splash {
    pub parcel: Parcel,
    pub normal: Vec3,
    /// Into the surface, in m/s.
    pub speed: f32,
    /// How far a droplet may go, inside a vessel.
    pub room: Option<f32>,
}

impl Stream {
    pub fn new(serial: u64, source: Source) -> Self {
        let (strands, drops, spray) = (Vec::new(), Vec::new(), Vec::new());
        let seed = (serial as u32).wrapping_mul(7919);
        Self {
            serial,
            source,
            strands,
            drops,
            spray,
            hanging: None,
            glug_phase: 0.0,
            thrown: 0,
            batches: Default::default(),
            seed,
        }
    }

    /// `parcel`, made of these contents.
    pub fn filled(&mut self, parcel: Parcel, contents: &Contents) -> Parcel {
        let (first, blends) = &mut self.batches;
        if blends.back().is_none_or(|last| !Arc::ptr_eq(last, &contents.blend)) {
            blends.push_back(contents.blend.clone());
        }
        let batch = *first + blends.len() as u32 - 1;
        Parcel { batch, volume: contents.amount, substance: contents.blend.whole, ..parcel }
    }

    /// What one of its parcels is made of, if that has any volume.
    pub fn contents_of(&self, parcel: &Parcel) -> Option<Contents> {
        let blend = self.batches.1.get(parcel.batch.checked_sub(self.batches.0)? as usize)?;
        (parcel.volume > 0.0).then(|| Contents::new(blend, parcel.volume))
    }

    /// Adds to what hangs, which is then as `place` is, and has hung for `seconds` more.
    pub fn hang(&mut self, contents: &Contents, place: Parcel, seconds: f32) -> Parcel {
        let mut all = self.hanging.and_then(|hanging| self.contents_of(&hanging));
        contents.add_to(&mut all);
        let duration = self.hanging.map_or(0.0, |hanging| hanging.duration) + seconds;
        let hanging = self.filled(Parcel { duration, ..place }, all.as_ref().unwrap_or(contents));
        *self.hanging.insert(hanging)
    }

    pub fn parcels(&self) -> impl Iterator<Item = &Parcel> {
        self.strands.iter().flat_map(|strand| &strand.parcels).chain(&self.drops)
    }

    pub fn parcels_mut(&mut self) -> impl Iterator<Item = &mut Parcel> {
        self.strands.iter_mut().flat_map(|strand| &mut strand.parcels).chain(&mut self.drops)
    }

    pub fn is_over(&self) -> bool {
        self.strands.is_empty()
            && self.drops.is_empty()
            && self.spray.is_empty()
            && self.hanging.is_none()
    }

    /// From 0 to 1.
    pub fn random(&mut self) -> f32 {
        self.seed = self.seed.wrapping_add(1);
        scatter(self.seed)
    }

    /// In a ball of radius 1.
    pub fn random_offset(&mut self) -> Vec3 {
        let in_cube = Vec3::new(self.random(), self.random(), self.random()) * 2.0 - 1.0;
        in_cube.normalize_or_zero() * in_cube.abs().max_element()
    }

    /// Drops what has landed, but for the foot of each run that is still falling.
    pub fn prune(&mut self) {
        self.drops.retain(|drop| drop.stage != Stage::Landed);
        for Strand { parcels, spout, .. } in &mut self.strands {
            let mut next_falls = spout.is_some();
            for parcel in parcels.iter_mut().rev() {
                let falls = parcel.stage != Stage::Landed;
                if !(falls || std::mem::replace(&mut next_falls, false)) {
                    parcel.volume = -1.0;
                }
                next_falls = falls;
            }
            parcels.retain(|parcel| parcel.volume >= 0.0);
        }
        self.strands.retain(|strand| strand.spout.is_some() || !strand.parcels.is_empty());
        if self.batches.1.len() > 1 {
            let live = self
                .parcels()
                .chain(&self.hanging)
                .filter(|it| it.volume > 0.0 && it.stage != Stage::Landed);
            let unused = live
                .map(|parcel| parcel.batch - self.batches.0)
                .min()
                .unwrap_or(self.batches.1.len() as u32);
            self.batches.1.drain(..unused as usize);
            self.batches.0 += unused;
        }
    }

    pub fn move_spray(&mut self, gravity: Vec3, dt: f32) {
        self.spray.retain_mut(|droplet| {
            droplet.position += (droplet.velocity + gravity * (0.5 * dt)) * dt;
            (droplet.velocity, droplet.life) = (droplet.velocity + gravity * dt, droplet.life - dt);
            droplet.life > 0.0
        });
    }

    /// Throws up droplets, as many as the blow is harder than surface tension: by its Weber number.
    pub fn splash(&mut self, Splash { parcel, normal, speed, room }: Splash, gravity: Vec3) {
        let radius = parcel.radius();
        let weber =
            speed * speed * radius / TENSION / (1.0 + 40.0 * parcel.substance.thickness.powi(2));
        let count = (weber / 40.0 - 0.6).clamp(0.0, 3.0)
            * if parcel.duration > 0.0 { 90.0 * parcel.duration } else { 0.7 };
        for _ in 0..(count.min(8.0) + self.random()) as usize {
            let rise = speed * (0.16 + 0.3 * self.random().powi(2));
            let life = (2.0 * rise / gravity.length().max(1.0)).min(0.5);
            let aside = self.random_offset().reject_from_normalized(normal);
            let start = aside.normalize_or_zero() * radius;
            let outward =
                (0.35 * speed).min(room.map_or(f32::MAX, |room| (room - radius).max(0.0) / life));
            let velocity = normal * rise + aside * outward;
            let size = (0.0006 + 0.4 * radius * self.random().powi(2)).min(0.6 * radius).min(0.012);
            // It has flown for what was left of the frame.
            let flown = parcel.time_left;
            if flown < life && self.spray.len() < MOST_SPRAY * self.strands.len().clamp(1, 6) {
                self.spray.push(Droplet {
                    position: parcel.position
                        + start
                        + (velocity + gravity * (0.5 * flown)) * flown,
                    velocity: velocity + gravity * flown,
                    radius: size,
                    life: life - flown,
                    substance: parcel.substance,
                    is_inside: room.is_some(),
                });
            }
        }
    }
}
