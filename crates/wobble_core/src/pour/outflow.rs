use std::f32::consts::PI;

use glam::{Mat3, Vec3};

use crate::geometry::Plane;
use crate::mesh::{area_vector, centroid, clip_polygon, fan};
use crate::vessel::{Opening, Vessel};

/// The discharge coefficient of a sharp-edged weir.
const DISCHARGE: f32 = 0.62;
/// Differences of fill below this are within the level table's error, and spill nothing.
const LEVEL_ERROR: f32 = 0.003;
/// A weir never quite finishes, so the last `DREGS` of the capacity run off in `FINISH` seconds.
const DREGS: f32 = 0.06;
const FINISH: f32 = 2.0;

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
    /// Glugs a second, if the neck is flooded and air must come in the same way.
    pub glug: Option<f32>,
}

/// The flow over the lip, for a vessel that `linear` maps into the world, where the surface has
/// the unit normal `up`. `surface` is `vessel.level(linear.transpose() * up, fill)`, so that heights
/// above it are metres in the world. A fill above 1 always overflows.
pub fn outflow(
    vessel: &Vessel,
    linear: Mat3,
    up: Vec3,
    surface: Plane,
    fill: f32,
    gravity: f32,
) -> Option<Outflow> {
    let opening = vessel.opening().filter(|_| fill > 0.0)?;
    let lean = surface.normal.cross(opening.plane.normal).length();
    let clear = surface.height(opening.center) - opening.radius * lean;
    if (LEVEL_ERROR..=1.0).contains(&fill) && clear > 0.0 {
        return None;
    }
    let rim = || opening.triangles.iter().flat_map(|face| [face[0], face[1]]);
    let lip = rim().min_by(|a, b| surface.height(*a).total_cmp(&surface.height(*b)))?;
    let kept = match vessel.fill_below(Plane::through(lip, surface.normal)) {
        kept if kept < LEVEL_ERROR => 0.0,
        kept if kept > 1.0 - LEVEL_ERROR => 1.0,
        kept => kept,
    };
    if fill <= kept {
        return None;
    }

    let outward = (linear.inverse().transpose() * opening.plane.normal).normalize();
    let wet = wet_part(opening, linear, outward, surface, gravity);
    let flooded = rim().all(|point| surface.height(point) < 0.0) && outward.dot(up) < 0.5;
    let diameter = (4.0 * wet.area / PI).sqrt();
    let choked = if flooded { PI / 12.0 * gravity.sqrt() * diameter.powf(2.5) } else { f32::MAX };
    let capacity = vessel.solid().volume * linear.determinant().abs();
    let least = if fill - kept < DREGS { DREGS / FINISH * capacity } else { 0.0 };
    let rate = wet.rate.max(least).min(choked);

    // Out of a tipped mouth the flow runs along its axis; over a level one it runs off the side.
    let level = outward.dot(up).max(0.0);
    let sideways = (linear * (lip - opening.center)).reject_from_normalized(up).normalize_or_zero();
    let crest = (rate * gravity * gravity).powf(0.2);
    let speed = if wet.area > 0.0 { (rate / (DISCHARGE * wet.area)).min(crest) } else { 0.0 };
    Some(Outflow {
        rate,
        kept,
        point: wet.center.map_or(lip, |center| center.lerp(lip, level)),
        velocity: (outward - up * level + sideways * level).normalize_or(outward)
            * speed.max(0.4 * crest),
        glug: flooded.then(|| 0.25 * (gravity / diameter).sqrt()),
    })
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
