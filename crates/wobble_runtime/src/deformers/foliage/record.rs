//! The Rust twin of `foliage.wgsl`.
//!
//! The way from a stem's root to a vertex is split in two. The `rod` bends into an arc of the same
//! length, and the `offset` from the rod's end turns rigidly with it. A "bend" is a level vector
//! toward where a stem leans: one of length 1 takes it to 71% of the most that it can bend.

use std::f32::consts::TAU;

use glam::{Mat3, Vec3, Vec4};
use wobble_core::internal::smoothstep;

use crate::deform::{SurfacePoint, Vertex};

/// Obstacles that one prop gives way to at once.
pub(super) const MAX_PUSHES: usize = 3;
/// In radians a metre: gusts' fronts, the slow swell over them, and their waviness across the wind.
pub(super) const GUST_WAVENUMBERS: Vec3 = Vec3::new(TAU / 4.2, TAU / 11.3, TAU / 7.0);

crate::record! {
    /// Phases are in radians.
    #[derive(Default)]
    pub struct FoliageRecord {
        /// The plant's own unit Y axis.
        pub(super) up: Vec3,
        /// The length of its longest stem.
        pub(super) height: f32,
        /// Its own unit X axis.
        pub(super) across: Vec3,
        /// The angle through which that stem's tip can turn.
        pub(super) most_bend: f32,
        /// The bend that all its stems share.
        pub(super) lean: Vec3,
        pub(super) push_count: f32,
        /// The bend that the mean wind gives, which gusts add to and take from.
        pub(super) blown: Vec3,
        pub(super) gust_depth: f32,
        /// The level unit direction that gusts travel in.
        pub(super) downwind: Vec3,
        /// The angle through which leaves flap.
        pub(super) flutter: f32,
        /// At the prop's origin, for each of the gusts' wavenumbers.
        pub(super) gust_phases: Vec3,
        /// Of each stem's own swing along the wind, and across it.
        pub(super) nod_phase: f32,
        pub(super) flutter_phases: Vec3,
        pub(super) shake_phase: f32,
        /// Its own unit Z axis.
        pub(super) forward: Vec3,
        pub(super) pushes: [FoliagePush; MAX_PUSHES],
    }
}

crate::record! {
    /// An obstacle, as a plant feels it.
    #[derive(Default)]
    pub(super) struct FoliagePush {
        pub(super) center: Vec3,
        /// The level distance from the centre within which stems give way.
        pub(super) range: f32,
        /// The level way to where the obstacle was a moment ago.
        pub(super) wake: Vec3,
        /// The bend at its middle.
        pub(super) strength: f32,
    }
}

impl FoliagePush {
    /// The bend that it gives a stem: aside, and onward too where it treads right on it.
    pub(super) fn bend_at(&self, root: Vec3, up: Vec3) -> Vec3 {
        let (offset, trail) = ((root - self.center).reject_from_normalized(up), self.wake.length());
        let behind = (offset.dot(self.wake) / (trail * trail + 0.01 * self.range * self.range))
            .clamp(0.0, 1.0);
        let aside = (offset - self.wake * behind) / self.range;
        let nearness = 1.0 - smoothstep(0.15, 1.0, aside.length());
        let fading = 1.0 - behind * smoothstep(0.0, 2.0 * self.range, trail);
        let way = aside - self.wake * (0.2 / (trail + 0.3 * self.range));
        way * (self.strength * nearness * fading / (way.length_squared() + 0.01).sqrt())
    }
}

/// A turn by a rotation vector of up to about 1.5 radians, as a series that needs no division.
pub(super) struct Turn {
    vector: Vec3,
    /// sin φ / φ, (1 − cos φ) / φ² and (φ − sin φ) / φ³.
    terms: Vec3,
}

impl Turn {
    pub fn new(vector: Vec3) -> Self {
        let q = vector.length_squared();
        let last = (1.0 - q / 20.0 * (1.0 - q / 42.0)) / 6.0;
        let middle = 0.5 * (1.0 - q / 12.0 * (1.0 - q / 30.0 * (1.0 - q / 56.0)));
        Self { vector, terms: Vec3::new(1.0 - q * last, middle, last) }
    }

    /// How far the end of a rigid arm moves.
    fn swing(&self, arm: Vec3) -> Vec3 {
        let onward = self.vector.cross(arm);
        onward * self.terms.x + self.vector.cross(onward) * self.terms.y
    }

    /// How far a vertex moves, when its rod is bent evenly until its end has made the whole turn.
    pub fn shift(&self, rod: Vec3, offset: Vec3) -> Vec3 {
        let onward = self.vector.cross(rod);
        onward * self.terms.y + self.vector.cross(onward) * self.terms.z + self.swing(offset)
    }
}

/// A whole number whose octal digits are the x, y and z of the way that a leaf points, and then its
/// `variety`, from 0 to 1, so that leaves which point alike do not flap together.
pub(super) fn leaf_code(heading: Vec3, variety: f32) -> f32 {
    let heading = heading.normalize_or(Vec3::Y);
    let digits = (heading * (3.0 / heading.abs().max_element()) + 3.0).round();
    digits.extend((variety * 7.99).floor()).dot(Vec4::new(1.0, 8.0, 64.0, 512.0))
}

/// The unit direction that the leaf with this code points in, in the plant's own axes.
pub(super) fn leaf_heading(code: f32) -> Vec3 {
    ((code / Vec3::new(1.0, 8.0, 64.0)).floor() % 8.0 - 3.0).normalize()
}

/// The rotation vector of the leaf with this code, for a flutter of 1.
pub(super) fn flap(phases: Vec3, code: f32) -> Vec3 {
    let own = (Vec3::new(0.382, 0.653, 0.843) * code).fract() * TAU;
    (phases + own).map(f32::sin) * Vec3::new(0.8, 0.45, 0.8)
}

/// How far a flap moves the tip of a leaf of length 1. It draws in as it curls, and so keeps its length.
pub(super) fn flap_shift(flap: Vec3, heading: Vec3) -> Vec3 {
    let onward = flap.cross(heading);
    onward + flap.cross(onward) * 0.5
}

impl FoliageRecord {
    /// How much harder than on average the wind blows at a point, from about −0.9 to 1.9.
    fn gust_at(&self, root: Vec3) -> f32 {
        let (along, across) = (root.dot(self.downwind), root.dot(self.up.cross(self.downwind)));
        let phases =
            self.gust_phases + GUST_WAVENUMBERS * Vec3::new(along, along + 0.6 * across, across);
        let (front, swell) = (0.5 + 0.5 * (phases.x + 0.7 * phases.z.sin()).sin(), phases.y.sin());
        (2.0 * front * front - 0.75) * (0.85 + 0.35 * swell) + 0.35 * swell
    }

    fn bend_at(&self, root: Vec3) -> Vec3 {
        let gust = (self.gust_depth * self.gust_at(root)).max(-0.9);
        // In the plant's own axes, so that a stem keeps its character as the prop turns.
        let character = root.dot(self.across * 37.0 - self.forward * 23.0) / self.height;
        let nod = self.blown * (self.nod_phase + character).sin();
        let shake = self.up.cross(self.blown) * (self.shake_phase + 1.7 * character).sin();
        let own = self.blown * (gust + 0.15 * (1.3 * character).sin())
            + (nod * 0.16 + shake * 0.12) * (1.0 + gust);
        let pushes = self.pushes.iter().take(self.push_count as usize);
        self.lean + own + pushes.map(|push| push.bend_at(root, self.up)).sum::<Vec3>()
    }

    pub(super) fn apply(&self, point: SurfacePoint, vertex: &Vertex) -> SurfacePoint {
        let ([rod, offset], rest) = (vertex.baked.map(Vec4::truncate), vertex.rest);
        let (along_stem, leaf) = (vertex.baked[0].w, vertex.baked[1].w);
        let bend = self.bend_at(rest.position - rod - offset);
        let whole = self.up.cross(bend)
            * (self.most_bend * along_stem / (1.0 + bend.length_squared()).sqrt());
        let turn = Turn::new(whole * vertex.mask);
        let flap = flap(self.flutter_phases, leaf.floor()) * (self.flutter * vertex.mask);
        // What earlier deformers did, and the flutter, are carried along like a leaf on the stem.
        let heading =
            Mat3::from_cols(self.across, self.up, self.forward) * leaf_heading(leaf.floor());
        let fluttered = point.position + flap_shift(flap, heading) * (leaf.fract() * self.height);
        let carried = offset + fluttered - rest.position;
        // Where the mask rises, a neighbour is bent farther.
        let farther = whole.cross(rod * 0.5 + carried);
        let follow = |tangent: Vec3, at_rest: Vec3| {
            let flapped = tangent + flap.cross(tangent) * (leaf.fract() * 14.0).min(2.0);
            let sheared = flapped + farther * vertex.mask_slope.dot(at_rest);
            sheared + turn.swing(sheared)
        };
        SurfacePoint {
            position: fluttered + turn.shift(rod, carried),
            du: follow(point.du, rest.du),
            dv: follow(point.dv, rest.dv),
        }
    }
}
