//! All the ways out of a vessel: those that its model has, and those that it is given.

use std::ops::Range;

use glam::Vec3;

use super::level::LevelTable;
use super::{Opening, Origin, Vessel};
use crate::geometry::Plane;
use crate::mesh::{TriMesh, area_vector};

/// More than these are the holes of a sieve, and the largest stand for the rest.
const MOST_OPENINGS: usize = 12;

/// One for each cap that faces out of the cavity, largest first. One that faces in is an island in another.
pub(super) fn of_caps(cavity: &TriMesh, caps: &[(Plane, Range<usize>)]) -> Vec<Opening> {
    let faces = |brim: &Plane, cap: &Range<usize>| {
        Vec::from_iter(
            cavity.triangles[cap.clone()]
                .iter()
                .map(|&it| cavity.corners(it).map(|at| brim.project(at))),
        )
    };
    let with_islands = |(brim, cap): &(Plane, Range<usize>)| {
        let whole = Opening::new(brim.normal, faces(brim, cap))?;
        let islands =
            caps.iter().filter(|(other, _)| other == brim).map(|(_, cap)| faces(brim, cap)).filter(
                |island| {
                    island.iter().map(|&face| area_vector(face).dot(brim.normal)).sum::<f32>() < 0.0
                        && whole.contains(island[0][0])
                },
            );
        Opening::new(brim.normal, [faces(brim, cap)].into_iter().chain(islands).flatten().collect())
    };
    let mut all = Vec::from_iter(caps.iter().filter_map(with_islands));
    all.sort_by(|a, b| b.area().length().total_cmp(&a.area().length()));
    let least = all.first().map_or(0.0, |largest| 1e-3 * largest.area().length());
    all.retain(|opening| opening.area().length() > least);
    all.truncate(MOST_OPENINGS);
    all
}

/// A bottle modelled shut is uncorked by cutting off its very top.
pub(super) fn top_of(cavity: &TriMesh, levels: &LevelTable) -> Option<Opening> {
    let bounds = cavity.bounds();
    let offset = (bounds.max.y - bounds.extent().y * 0.01).min(levels.plane(Vec3::Y, 0.999).offset);
    let mut body = cavity.below(Plane { normal: Vec3::Y, offset });
    let first_cap = body.triangles.len();
    body.close_holes();
    Some(Opening {
        origin: Origin::Top,
        ..Opening::new(Vec3::Y, body.faces().skip(first_cap).collect())?
    })
}

/// The share of the cavity that it holds upright. A hole that is low down is a leak, and does not count.
pub(super) fn brimful(openings: &[Opening], levels: &LevelTable) -> f32 {
    let held = |opening: &Opening| {
        let lip = opening.rim.iter().map(|point| point.inner.y).fold(f32::MAX, f32::min);
        levels.share_below(Plane { normal: Vec3::Y, offset: lip })
    };
    let shares = openings.iter().filter(|it| it.is_modelled()).map(held);
    shares.filter(|share| (0.5..0.995).contains(share)).fold(1.0, f32::min)
}

impl Vessel {
    /// Every way out that it has, or would have if it were told to be open.
    pub fn openings(&self) -> &[Opening] {
        &self.openings
    }

    /// The highest gap in the model's own rim, corked or not. Nothing of the cavity is above it.
    pub fn mouth(&self) -> Option<&Opening> {
        let slack = 0.01 * self.bounds.size();
        let is_last =
            |it: &&Opening| self.closed.positions.iter().all(|&at| it.plane.height(at) < slack);
        self.openings
            .iter()
            .filter(|it| it.is_modelled())
            .filter(is_last)
            .min_by(|a, b| b.plane.normal.y.total_cmp(&a.plane.normal.y))
    }

    /// A cork ends the cavity short of the lip. This moves the opening at its top up to the end of the `walls`.
    pub fn raise_top(&mut self, walls: &TriMesh) {
        for opening in
            self.openings.iter_mut().filter(|it| it.origin == Origin::Top && !self.single_skin)
        {
            let round = walls.faces().flatten().filter(|&at| {
                opening.plane.project(at).distance(opening.center) < 2.0 * opening.radius
            });
            let neck = round.map(|at| opening.plane.height(at)).fold(0.0, f32::max);
            if let Some(raised) = opening.raised(neck).filter(|_| neck < 0.3 * self.bounds.size()) {
                *opening = raised;
                opening.find_outer_rim(walls, self.bounds.size());
            }
        }
    }

    /// Adds an opening at this point. If one was found there, it is a copy of that.
    pub fn place_opening(&mut self, point: Vec3) {
        let nearest = self
            .openings
            .iter()
            .min_by(|a, b| a.center.distance(point).total_cmp(&b.center.distance(point)));
        let slack = 0.04 * self.bounds.size();
        let placed = match nearest.filter(|it| {
            it.center.distance(point) < 1.5 * it.radius + slack
                && it.plane.height(point).abs() < slack + 0.3 * it.radius
        }) {
            Some(known) => known.clone(),
            None => {
                let (outward, beyond) = self.field.sample(point);
                let away = (point - self.solid.centroid).normalize_or(Vec3::Y);
                let normal = if beyond.abs() < 1.9 * self.field.cell() {
                    outward.normalize_or(away)
                } else {
                    away
                };
                Opening::round(point, normal, 0.06 * self.solid.volume.cbrt())
            }
        };
        self.openings.push(Opening { origin: Origin::Placed, ..placed });
    }
}
