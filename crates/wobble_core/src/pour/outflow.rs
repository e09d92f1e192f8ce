use std::f32::consts::PI;

use glam::{Mat3, Vec3};

use crate::geometry::Plane;
use crate::mesh::{area_vector, centroid, clip_polygon, fan};
use crate::vessel::{Opening, Vessel};
use crate::waves::HeightField;

/// The discharge coefficient of a sharp-edged weir or hole.
pub const DISCHARGE: f32 = 0.62;
/// Differences of fill below this are within the level table's error, and spill nothing.
const LEVEL_ERROR: f32 = 0.003;
/// A weir never quite finishes, so the last `DREGS` of the capacity dwindle to drips, and are gone
/// in `FINISH` seconds.
const DREGS: f32 = 0.06;
const FINISH: f32 = 2.2;
/// In metres: surface tension holds back a wave that tops the lip by less.
const MENISCUS: f32 = 0.0035;
/// In m/s²: it holds back everything under less gravity than this.
const WEIGHTLESS: f32 = 0.1;

/// An open vessel, as its lip sees it.
#[derive(Clone, Copy)]
pub struct Weir<'a> {
    /// Its cavity.
    pub vessel: &'a Vessel,
    /// The one that the lip is of.
    pub opening: &'a Opening,
    /// Whether air comes in some other way, so that a flooded neck does not glug.
    pub is_vented: bool,
    /// Whether what is over a fill of 1 leaves by this one, wherever the surface is.
    pub overflows: bool,
    /// From the vessel's space to the world's axes.
    pub linear: Mat3,
    /// The surface's unit normal, in the world.
    pub up: Vec3,
    /// `vessel.level(linear.transpose() * up, fill)`, so that heights above it are metres in the world.
    pub surface: Plane,
    /// What is added to that.
    pub waves: Option<&'a HeightField>,
    /// With whatever is in the liquid.
    pub fill: f32,
    /// The strength of the gravity that it feels.
    pub gravity: f32,
}

/// Liquid leaving a vessel.
#[derive(Clone, Copy, Debug)]
pub struct Outflow {
    /// In cubic metres a second.
    pub rate: f32,
    /// The fill at which the flow stops, at this tilt.
    pub kept: f32,
    /// The middle of the flow, in the vessel's space.
    pub point: Vec3,
    /// Relative to the vessel, in the world's axes.
    pub velocity: Vec3,
    /// Whether all of the mouth is under the liquid.
    pub is_flooded: bool,
    /// Glugs a second, if the neck is flooded and air must come in the same way.
    pub glug: Option<f32>,
}

impl Weir<'_> {
    /// How far a point of the rim is above the liquid.
    pub(super) fn freeboard(&self, point: Vec3) -> f32 {
        let wave = self.waves.map_or(0.0, |waves| waves.at(self.linear * point));
        self.surface.height(point) - (wave - wave.clamp(0.0, MENISCUS))
    }

    /// The mouth's unit normal in the world.
    pub fn outward(&self) -> Vec3 {
        (self.linear.inverse().transpose() * self.opening.plane.normal).normalize()
    }

    /// No part of the rim is less than this far above the mean surface.
    pub fn clearance(&self) -> f32 {
        let Self { opening, surface, .. } = self;
        let lean = surface.normal.cross(opening.plane.normal).length();
        surface.height(opening.center) - opening.radius * lean
    }

    /// Whether any liquid leaves, which is far quicker to find than how much.
    pub fn runs_over(&self) -> bool {
        self.lowest_lip().is_some()
    }

    /// The point of the rim that is deepest under the liquid, the plane of the liquid there, and the fill
    /// that would just reach it.
    fn lowest_lip(&self) -> Option<(Vec3, Plane, f32)> {
        let Self { vessel, opening, surface, fill, .. } = *self;
        let is_clear = self.clearance() > 0.0 && self.waves.is_none();
        let is_overfull = fill > 1.0 && self.overflows;
        if fill <= 0.0
            || (!is_overfull && ((fill >= LEVEL_ERROR && is_clear) || self.gravity < WEIGHTLESS))
        {
            return None;
        }
        let corners = opening.triangles.iter().map(|face| face[0]);
        let rim = corners.chain(opening.rim.iter().map(|point| point.inner));
        let (freeboard, lip) =
            rim.map(|point| (self.freeboard(point), point)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let kept = match vessel.fill_below(Plane { offset: surface.offset + freeboard, ..surface })
        {
            kept if kept < LEVEL_ERROR => 0.0,
            kept if kept > 1.0 - LEVEL_ERROR => {
                if self.overflows {
                    1.0
                } else {
                    return None;
                }
            }
            kept => kept,
        };
        let offset = surface.normal.dot(lip) - freeboard;
        (fill > kept + 1e-6 || (fill > 0.0 && kept == 0.0)).then_some((
            lip,
            Plane { offset, ..surface },
            kept,
        ))
    }

    /// The point of the rim that is lowest.
    pub fn lowest_point(&self) -> Vec3 {
        let rim = self.opening.rim.iter().map(|point| point.inner);
        rim.min_by(|a, b| self.surface.height(*a).total_cmp(&self.surface.height(*b)))
            .unwrap_or(self.opening.center)
    }

    /// The flow through the mouth, in m³/s, between its own surface and another that is outside it.
    pub fn flow_against(&self, outside: Plane) -> f32 {
        let rate = |surface: Plane| {
            wet_part(self.opening, self.linear, self.outward(), surface, self.gravity).rate
        };
        (rate(outside).powi(2) - rate(self.surface).powi(2)).abs().sqrt()
    }

    /// The flow over the lip.
    pub fn outflow(&self) -> Option<Outflow> {
        let Self { vessel, opening, linear, up, fill, .. } = *self;
        let (lip, surface, kept) = self.lowest_lip()?;
        let (outward, gravity) = (self.outward(), self.gravity.max(WEIGHTLESS));
        let wet = wet_part(opening, linear, outward, surface, gravity);
        // The last of it still leaves by the middle of a mouth that points straight down.
        let is_upturned = outward.dot(up) < -0.99;
        let flooded = is_upturned
            || (opening.rim.iter().all(|point| surface.height(point.inner) < 0.0)
                && outward.dot(up) < 0.5);
        let area =
            (linear.inverse().transpose() * opening.area()).length() * linear.determinant().abs();
        let diameter = (4.0 * area / PI).sqrt();
        let glugs = flooded && !self.is_vented;
        let choked = if glugs { PI / 12.0 * gravity.sqrt() * diameter.powf(2.5) } else { f32::MAX };
        let capacity = vessel.capacity() * linear.determinant().abs();
        // The three-quarter power of what is left runs out in a finite time, ever more slowly.
        let dregs = ((fill - kept) / DREGS).clamp(1e-7, 1.0).powf(0.75);
        let least = if fill - kept < DREGS { 4.0 * DREGS / FINISH * dregs * capacity } else { 0.0 };
        let rate = wet.rate.max(least).min(choked);

        // Out of a tipped mouth the flow runs along its axis; over a level one it runs off the side.
        let level = outward.dot(up).max(0.0);
        let sideways =
            (linear * (lip - opening.center)).reject_from_normalized(up).normalize_or_zero();
        let crest = (rate * gravity * gravity).powf(0.2);
        let fastest =
            if flooded && !glugs { (wet.rate / (DISCHARGE * area)).max(crest) } else { crest };
        let speed = if wet.area > 0.0 { (rate / (DISCHARGE * wet.area)).min(fastest) } else { 0.0 };
        Some(Outflow {
            rate,
            kept,
            point: if is_upturned {
                opening.center
            } else {
                wet.center.map_or(lip, |it| it.lerp(lip, level))
            },
            velocity: (outward - up * level + sideways * level).normalize_or(outward)
                * speed.max(0.4 * crest),
            is_flooded: flooded,
            glug: glugs.then(|| 0.25 * (gravity / diameter).sqrt()),
        })
    }
}

struct WetPart {
    area: f32,
    rate: f32,
    center: Option<Vec3>,
}

/// Q = 0.62 ∫ √(2·g·depth) dA over the part of the mouth that is under the surface.
fn wet_part(
    opening: &Opening,
    linear: Mat3,
    outward: Vec3,
    surface: Plane,
    gravity: f32,
) -> WetPart {
    let (mut area, mut rate, mut moment) = (0.0, 0.0, Vec3::ZERO);
    for face in &opening.triangles {
        for piece in fan(&clip_polygon(face, |point| surface.height(point))) {
            let part =
                area_vector(piece.map(|p| linear * p)).dot(outward) * linear.determinant().signum();
            area += part;
            for probe in piece.map(|corner| corner.midpoint(centroid(piece))) {
                let flow = DISCHARGE * part / 3.0
                    * (2.0 * gravity * -surface.height(probe).min(0.0)).sqrt();
                rate += flow;
                moment += (probe - opening.center) * flow;
            }
        }
    }
    WetPart { area, rate, center: (rate > 0.0).then(|| opening.center + moment / rate) }
}
