//! Spilled liquid at rest. A puddle reaches out from its middle along spokes, each as far as its volume
//! takes it, or to a wall or an edge.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Vec2, Vec3};
use wobble_core::internal::{Bounds, approach, scatter};

use super::flight::LEVEL;
use super::scenery::{Ground, Move, Scenery, Solidity, SurfaceId};
use super::stream::{DRIP, Parcel, Source, Stage};
use crate::ingredients::Contents;

pub(super) const SPOKES: usize = 64;
/// The mean depth of a wide puddle of thin liquid, in metres. Surface tension lets it spread no thinner.
const DEPTH: f32 = 0.002;
/// It runs over an edge once it would have reached this many metres beyond.
const BRINK: f32 = 0.04;
/// Seconds in which foam falls to 1/e.
const FOAM_LIFE: f32 = 4.0;

#[derive(Clone, Copy)]
struct Spoke {
    /// Its length, over the puddle's radius, if nothing is in the way.
    lobe: f32,
    limit: f32,
    is_edge: bool,
}

pub(super) struct Puddle {
    pub serial: u64,
    /// Counts the changes to its look.
    pub revision: u64,
    pub source: Source,
    /// On the ground.
    pub center: Vec3,
    pub up: Vec3,
    /// The way that its first spoke points.
    east: Vec3,
    /// In m³.
    pub contents: Contents,
    pub foam: f32,
    /// Where it was last struck, and how many seconds ago.
    pub struck: (Vec3, f32),
    /// Of the rings that spread from there, in radians.
    pub phase: f32,
    pub carrier: Option<SurfaceId>,
    is_level: bool,
    radius: f32,
    spokes: [Spoke; SPOKES],
    /// The middle and the radius for which the spokes' limits were found.
    probed: (Vec3, f32),
    /// What is gathering into a drip.
    leaking: f64,
}

impl Puddle {
    pub fn new(
        serial: u64,
        source: Source,
        (parcel, contents): (&Parcel, &Contents),
        up: Vec3,
        ground: Ground,
        is_level: bool,
    ) -> Self {
        let spoke = |index: usize| {
            let wave = |(order, size): (u32, f32)| {
                let phase = TAU * scatter((serial as u32).wrapping_mul(31).wrapping_add(order));
                size * (TAU * (order * index as u32) as f32 / SPOKES as f32 + phase).sin()
            };
            let lobes = [(2, 0.1), (3, 0.085), (4, 0.05), (5, 0.045), (7, 0.03), (10, 0.012)];
            Spoke {
                lobe: 1.0 + lobes.map(wave).iter().sum::<f32>(),
                limit: f32::MAX,
                is_edge: false,
            }
        };
        Self {
            serial,
            revision: 0,
            source,
            center: parcel.position,
            up,
            east: up.any_orthonormal_vector(),
            contents: Contents::new(&contents.blend, 0.0),
            foam: 0.0,
            phase: 0.0,
            struck: (parcel.position, 0.0),
            carrier: if let Ground::Obstacle(id) = ground { Some(id) } else { None },
            is_level,
            radius: 0.0,
            spokes: std::array::from_fn(spoke),
            probed: (parcel.position, 0.0),
            leaking: 0.0,
        }
    }

    /// Takes up to this volume, of every layer alike.
    pub fn take(&mut self, volume: f64) -> Contents {
        let volume = volume.min(self.contents.amount);
        (self.contents.amount, self.revision) = (self.contents.amount - volume, self.revision + 1);
        Contents::new(&self.contents.blend, volume)
    }

    /// Moves and turns it with its ground.
    pub fn carry(&mut self, motion: Affine3A) {
        let east = motion.transform_vector3(self.east).reject_from_normalized(self.up);
        self.east = east.normalize_or(self.east);
        for point in [&mut self.center, &mut self.probed.0, &mut self.struck.0] {
            *point = motion.transform_point3(*point);
        }
        self.revision += 1;
    }

    /// The way that a spoke points.
    pub fn heading(&self, index: usize) -> Vec3 {
        let (turn, east) = (Vec2::from_angle(TAU * index as f32 / SPOKES as f32), self.east);
        east * turn.x + self.up.cross(east) * turn.y
    }

    fn lengths_at(&self, radius: f32) -> [f32; SPOKES] {
        // A drop is round; only a puddle has lobes.
        let ragged = (radius / 0.03).min(1.0);
        self.spokes.map(|spoke| (radius * (1.0 + (spoke.lobe - 1.0) * ragged)).min(spoke.limit))
    }

    pub fn lengths(&self) -> [f32; SPOKES] {
        self.lengths_at(self.radius)
    }

    fn area_at(&self, radius: f32) -> f32 {
        self.lengths_at(radius).iter().map(|length| length * length).sum::<f32>() * PI
            / SPOKES as f32
    }

    fn resting_depth(&self) -> f32 {
        let bead = 0.4 * (self.contents.amount as f32).cbrt();
        (DEPTH * (1.0 + 0.5 * self.contents.blend.whole.thickness.min(3.0))).min(bead).max(1e-6)
    }

    /// Its volume over its area. One that is hemmed in stands deeper.
    pub fn depth(&self) -> f32 {
        (self.contents.amount as f32 / self.area_at(self.radius).max(1e-12))
            .min(if self.is_level { 8.0 } else { 1.0 } * self.resting_depth())
    }

    pub fn bounds(&self) -> Bounds {
        let free = (self.contents.amount as f32 / (PI * self.resting_depth())).sqrt();
        Move::now(self.center, self.center).bounds().grown(2.0 * self.radius.max(free) + 0.02)
    }

    /// How far a point is outside it, or `None` if it lies on another level.
    pub fn gap_to(&self, point: Vec3) -> Option<f32> {
        let (offset, east) = (point - self.center, self.east);
        let flat = Vec2::new(offset.dot(east), offset.dot(self.up.cross(east)));
        let spoke =
            self.spokes[((flat.to_angle() / TAU + 1.0) * SPOKES as f32 + 0.5) as usize % SPOKES];
        let is_beside = offset.dot(self.up).abs() < 2.0 * DEPTH + 0.03 * flat.length().min(0.1);
        is_beside.then(|| flat.length() - (self.radius * spoke.lobe).min(spoke.limit))
    }

    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Takes in liquid that lay at `from`. Its middle is drawn that way.
    pub fn add(&mut self, contents: &Contents, from: Option<Vec3>) {
        self.contents.add(contents);
        let share = (contents.amount / self.contents.amount.max(1e-30)) as f32;
        self.center += from.map_or(Vec3::ZERO, |from| {
            (from - self.center).reject_from_normalized(self.up) * share
        });
        self.revision += 1;
    }

    pub fn strike(&mut self, parcel: &Parcel) {
        self.struck = (parcel.position, 0.0);
        let churned = (6.0 * parcel.volume / self.contents.amount.max(1e-30)).min(1.0) as f32;
        self.foam += (parcel.substance.foam - self.foam) * churned;
    }

    /// Spreads and dries it by `drying` metres a second. What runs off it is added to `drips`.
    pub fn step(&mut self, scenery: &mut Scenery, drying: f32, dt: f32, drips: &mut Vec<Parcel>) {
        let (near, before) = (scenery.near(self.bounds()), self.radius);
        let normal = self.ground_under(self.center, scenery, &near);
        if normal.is_none_or(|normal| self.is_level && normal.dot(self.up) < LEVEL - 1e-3) {
            return self.run_off(drips);
        }
        // One that is hemmed in dries as soon as if it had spread.
        self.contents.amount *= f64::from((-drying * dt / self.resting_depth()).exp());
        let wanted = self.contents.amount as f32 / self.resting_depth();
        let free = (wanted / PI).sqrt();
        let (mut low, mut high) = (0.5 * free, 1.8 * free);
        for _ in 0..10 {
            let radius = 0.5 * (low + high);
            *(if self.area_at(radius) < wanted { &mut low } else { &mut high }) = radius;
        }
        let spreading = (0.05 + 2.5 * free) * (1.0 + 3.0 * self.contents.blend.whole.thickness);
        self.radius =
            (self.radius + (low - self.radius) * approach(dt, spreading)).clamp(0.35 * free, high);
        let (center, radius) = self.probed;
        if !scenery.is_bare(&near)
            && (self.radius > radius || center.distance(self.center) > 0.03 * radius)
        {
            self.probed = (self.center, 1.12 * self.radius);
            (0..SPOKES).for_each(|index| self.probe(index, scenery, &near));
        }
        // What ran out of a hollow would only run back in.
        if self.is_level {
            self.leak(dt, drips);
        }
        self.foam *= 1.0 - approach(dt, FOAM_LIFE);
        self.struck.1 += dt;
        self.phase = (self.phase + 45.0 * dt) % TAU;
        // A slow change is drawn when it has come to a fifth of a millimetre.
        let is_seen = (before * 5e3) as u32 != (self.radius * 5e3) as u32
            || self.struck.1 < 1.0
            || self.foam > 0.01;
        self.revision += u64::from(is_seen);
    }

    /// The normal of the ground at a point, if there is any at the puddle's level.
    fn ground_under(&self, point: Vec3, scenery: &mut Scenery, near: &[usize]) -> Option<Vec3> {
        let reach = self.up * (2.0 * DEPTH + 0.05 * point.distance(self.center).min(0.1));
        let hit = scenery
            .cast(Move::now(point + self.up * DEPTH, point - reach), near, |_| Solidity::Whole)?;
        (hit.ground != Ground::Void).then_some(hit.normal)
    }

    fn probe(&mut self, index: usize, scenery: &mut Scenery, near: &[usize]) {
        let (heading, start) = (self.heading(index), self.center + self.up * DEPTH);
        let wanted = self.probed.1 * self.spokes[index].lobe.max(1.0);
        let wall =
            scenery.cast(Move::now(start, start + heading * wanted), near, |_| Solidity::Whole);
        let reach = wanted * wall.map_or(1.0, |wall| wall.share);
        let mut holds = |length: f32| {
            self.ground_under(self.center + heading * length, scenery, near).is_some()
        };
        let gap = (1..=4).map(|step| 0.249 * reach * step as f32).find(|&length| !holds(length));
        let edge = gap.map(|mut beyond| {
            let mut within = beyond - 0.249 * reach;
            for _ in 0..7 {
                let between = 0.5 * (within + beyond);
                *(if holds(between) { &mut within } else { &mut beyond }) = between;
            }
            within
        });
        let limit = edge.or(wall.map(|_| reach)).unwrap_or(f32::MAX);
        self.spokes[index] = Spoke { limit, is_edge: edge.is_some(), ..self.spokes[index] };
    }

    /// Drips from the places where it presses hardest on an edge.
    fn leak(&mut self, dt: f32, drips: &mut Vec<Parcel>) {
        let excess = |spoke: &Spoke| {
            f32::from(spoke.is_edge) * (self.radius * spoke.lobe - spoke.limit - BRINK).max(0.0)
        };
        let beyond: f32 =
            self.spokes.iter().map(excess).sum::<f32>() * TAU * self.radius / SPOKES as f32;
        let lost = beyond
            * self.resting_depth()
            * approach(dt, 0.15 * (1.0 + 5.0 * self.contents.blend.whole.thickness));
        self.leaking = (self.leaking + f64::from(lost)).min(self.contents.amount);
        let count = (self.leaking / DRIP).min(f64::from(300.0 * dt).ceil()) as u32;
        let most = self.spokes.iter().map(excess).fold(0.0, f32::max);
        // Drips keep to a few places.
        let mut places: Vec<usize> =
            (0..SPOKES).filter(|&at| excess(&self.spokes[at]) > 0.6 * most).collect();
        let every = places.len().div_ceil(5).max(1);
        places = places.into_iter().step_by(every).collect();
        for drip in 0..if places.is_empty() { 0 } else { count } {
            let seed = (self.revision as u32).wrapping_mul(97).wrapping_add(drip);
            let index = places[(scatter(seed) * places.len() as f32) as usize % places.len()];
            let (heading, volume) = (self.heading(index), self.leaking / f64::from(count - drip));
            (self.leaking, self.contents.amount) =
                (self.leaking - volume, self.contents.amount - volume);
            let position = self.center + heading * (self.spokes[index].limit + 0.003);
            let time_left = dt * scatter(!seed);
            drips.push(Parcel { time_left, ..self.drip(position, heading * 0.05, volume) });
            self.revision += 1;
        }
    }

    fn drip(&self, position: Vec3, velocity: Vec3, volume: f64) -> Parcel {
        Parcel {
            stage: Stage::Spilled,
            ..Parcel::drop(position, velocity, volume, self.contents.blend.whole)
        }
    }

    /// All of it is loose again, as its ground has tipped or gone.
    fn run_off(&mut self, drips: &mut Vec<Parcel>) {
        let (count, lengths) = (
            (self.contents.amount / (4.0 * DRIP)).clamp(1.0, 3.0 * SPOKES as f64) as usize,
            self.lengths(),
        );
        for index in 0..count {
            let (spoke, out) = (index * 27 % SPOKES, scatter(index as u32).sqrt());
            let position = self.center
                + self.heading(spoke) * lengths[spoke] * out
                + self.up * (DEPTH + 0.1 * lengths[spoke]);
            drips.push(self.drip(position, Vec3::ZERO, self.contents.amount / count as f64));
        }
        self.contents.amount = 0.0;
    }
}
