//! What a model can hold, and where the surface lies for any fill and tilt.
//!
//! Everything here is in the model's own space. An affine map keeps shares of volume, so one
//! [`Vessel`] serves every scale, mirror and pivot.

mod brim;
mod bulk;
mod cavity;
mod contour;
mod directions;
mod field;
mod holes;
mod hollow;
mod lattice;
mod level;
mod level_row;
mod limbs;
mod links;
mod nearest;
mod opening;
mod openings;
mod pools;
mod section;
mod skin;
mod turned;
mod wall_fields;
mod wetted;

use glam::{Affine3A, Mat3, Vec3, Vec4};

use crate::geometry::{Bounds, Plane, spread_evenly};
use crate::mesh::{Solid, TriMesh, centroid, inset, simplify_inward};
use crate::rays::Collider;
use cavity::Cavity;
use level::LevelTable;
use section::SectionTable;

pub use field::DistanceField;
pub use opening::{Opening, Origin, RimPoint};
pub use section::Section;
pub use wall_fields::{Glass, WallFields};

/// A dense cavity is drawn and queried with about this many triangles.
const TRIANGLE_BUDGET: usize = 6_000;
/// The same for the outside, which streams strike.
const OUTSIDE_BUDGET: usize = 3_000;
/// The wall of a closed skin, as a share of its narrowest side, unless one is given.
const USUAL_WALL: f32 = 0.025;
/// The drawn liquid stands off the wall by this share of its size, so that they do not z-fight.
const CLEARANCE: f32 = 0.0015;
/// Points in the cavity, which measure the volume under a surface that is no plane.
const SAMPLES: usize = 1536;

/// Why a model holds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VesselError {
    /// There is nothing to measure.
    #[error("it has no triangles with a finite size; give it a triangle mesh")]
    NoSurface,
    /// All of it lies in one plane.
    #[error("it is flat; use a closed or cup-shaped mesh")]
    Flat,
    /// Nothing is shut in, and water runs out of it whichever way up it is.
    #[error("it is neither closed nor cup-shaped; close its holes, or set cavity to \"mesh\"")]
    Leaks,
    /// The wall leaves no room.
    #[error("its wall is so thick that no room is left inside; make `wall` smaller")]
    WallTooThick,
    /// A triangle names a vertex that there is not.
    #[error("a triangle's index is past the last position; count indices from 0")]
    IndexOutOfRange,
}

/// What the user knows about a model.
#[derive(Clone, Copy, Debug, Default)]
pub struct VesselHints {
    /// The model is the liquid itself, not a container.
    pub is_liquid: bool,
    /// How far inside a single skin the liquid stays, in the model's units.
    pub wall: Option<f32>,
}

/// A cavity with its tables. Build it once for each shape.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Vessel {
    solid: Solid,
    bounds: Bounds,
    closed: TriMesh,
    openings: Vec<Opening>,
    /// The share of the cavity that it holds upright, which is a fill of 1.
    brimful: f32,
    single_skin: bool,
    /// Whether that skin is the outside of a solid.
    is_solid: bool,
    wall: f32,
    levels: LevelTable,
    sections: SectionTable,
    field: DistanceField,
    walls: TriMesh,
    /// The vertices of `walls` with no clearance. Pushing those back out would fold thin triangles.
    on_walls: Vec<Vec3>,
    samples: Vec<Vec3>,
    outside: Collider,
}

impl Vessel {
    /// Finds the cavity of `model`, which may be unwelded, seamed, flipped or doubled. `others` is
    /// the rest of the prop, which holds nothing but may cork the opening.
    pub fn new(model: &TriMesh, others: &TriMesh, hints: VesselHints) -> Result<Self, VesselError> {
        let (Cavity { mut mesh, borders, brims, holes, is_solid, single_skin, ragged }, spout) =
            cavity::find(model, hints.is_liquid)?;
        let skin = mesh.bounds();
        let usual = if hints.is_liquid || !is_solid { 0.0 } else { USUAL_WALL };
        let wall = hints.wall.unwrap_or(usual * skin.extent().min_element());
        let wall = if single_skin { wall } else { 0.0 };
        if wall >= skin.extent().min_element() * 0.5 {
            return Err(VesselError::WallTooThick);
        }
        let mended = (ragged && brims.is_empty())
            .then(|| contour::contour(&bordering(&mesh, &borders), &mesh, wall))
            .filter(|mended| !mended.triangles.is_empty());
        if let Some(mended) = mended.as_ref().filter(|_| wall > 0.0) {
            mesh = mended.clone();
        } else if wall > 0.0 {
            inset_walls(&mut mesh, &borders, wall);
            for (brim, cap) in &brims {
                for &vertex in mesh.triangles[cap.clone()].as_flattened() {
                    mesh.positions[vertex as usize] = brim.project(mesh.positions[vertex as usize]);
                }
            }
        }
        let solid = mesh.solid();
        if !(solid.volume > skin.size().powi(3) * 1e-7 && solid.covariance.is_finite()) {
            return Err(if wall > 0.0 { VesselError::WallTooThick } else { VesselError::Leaks });
        }

        let (levels, mut whole) = (LevelTable::new(&mesh, &solid), model.clone());
        whole.append(others, Affine3A::IDENTITY);
        let mut openings = [openings::of_caps(&mesh, &brims), holes].concat();
        for opening in openings.iter_mut().filter(|opening| opening.is_stopped_by(&whole, skin)) {
            opening.origin = Origin::Stopped;
        }
        if openings.is_empty() {
            openings.extend(openings::top_of(&mesh, &levels));
        }
        if openings.iter().all(|opening| opening.origin != Origin::Gap) {
            openings.extend(spout.map(|spout| Opening { origin: Origin::Spout, ..spout }));
        }
        openings.iter_mut().for_each(|opening| opening.find_outer_rim(&whole, skin.size()));

        let [closed, mut walls] = match mended {
            Some(mended) => [mended.clone(), mended],
            None => [&mesh, &bordering(&mesh, &borders)]
                .map(|mesh| simplify_inward(mesh, TRIANGLE_BUDGET)),
        };
        let on_walls = walls.positions.clone();
        inset(&mut walls, skin.size() * CLEARANCE);
        let (field, bounds) = (DistanceField::new(&walls, &closed), mesh.bounds());
        let scattered =
            (0..40 * SAMPLES as u32).map(|at| bounds.min + spread_evenly(at) * bounds.extent());
        let outside = Collider::new(&simplify_inward(&whole, OUTSIDE_BUDGET));
        Ok(Self {
            sections: SectionTable::new(&closed, &solid, &levels),
            samples: scattered.filter(|&at| field.sample(at).1 < 0.0).take(SAMPLES).collect(),
            field,
            bounds,
            outside,
            // One that was modelled on its side holds what it would if it stood.
            brimful: match brims.first().is_none_or(|(brim, _)| brim.normal.y.abs() > 0.5) {
                true => openings::brimful(&openings, &levels),
                false => 1.0,
            },
            openings,
            solid,
            closed,
            single_skin,
            is_solid,
            wall,
            levels,
            walls,
            on_walls,
        })
    }

    /// The cavity's volume, centre and spread.
    pub fn solid(&self) -> &Solid {
        &self.solid
    }

    /// What it holds upright. Fills are shares of this. The cavity is larger if it goes on above its lowest lip.
    pub fn capacity(&self) -> f32 {
        self.solid.volume * self.brimful
    }

    /// The box round the cavity.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether the model is open, with no cork or lid.
    pub fn is_open(&self) -> bool {
        self.openings.iter().any(|opening| opening.origin == Origin::Gap)
    }

    /// The wall that a single skin was given, in the model's units.
    pub fn wall(&self) -> f32 {
        self.wall
    }

    /// Whether the model is one surface, with no inner wall.
    pub fn is_single_skin(&self) -> bool {
        self.single_skin
    }

    /// The closed surface that a container's liquid fills, with no wall. A [`Vessel`] is built from
    /// this, but keeps only a simplified copy.
    pub fn cavity_of(model: &TriMesh) -> Result<TriMesh, VesselError> {
        Ok(cavity::find(model, false)?.0.mesh)
    }

    /// The surface to draw the liquid with: welded, and facing outward.
    pub fn walls(&self) -> &TriMesh {
        &self.walls
    }

    /// [`Self::walls`] pushed outward by `distance`, as glass round a modelled liquid.
    pub fn shell(&self, distance: f32) -> TriMesh {
        let mut shell =
            TriMesh { positions: self.on_walls.clone(), triangles: self.walls.triangles.clone() };
        inset(&mut shell, -distance);
        shell
    }

    /// The distance to the walls.
    pub fn field(&self) -> &DistanceField {
        &self.field
    }

    /// Every surface of the prop, which a stream can strike.
    pub fn outside(&self) -> &Collider {
        &self.outside
    }

    /// Points that are spread evenly through the cavity.
    pub fn samples(&self) -> &[Vec3] {
        &self.samples
    }

    /// In metres. Each sample stands for a ball of liquid, so that a small wave still moves a little.
    pub(crate) fn sample_radius(&self, linear: Mat3) -> f32 {
        0.8 * (self.solid.volume * linear.determinant().abs() / self.samples.len().max(1) as f32)
            .cbrt()
    }

    /// The edges in which `plane` cuts the cavity, which all run the same way round.
    pub(crate) fn waterline(&self, plane: Plane) -> impl Iterator<Item = [Vec3; 2]> + '_ {
        self.closed.faces().filter_map(move |face| {
            let (heights, mut ends) = (face.map(|corner| plane.height(corner)), [None; 2]);
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                if (heights[from] < 0.0) != (heights[to] < 0.0) {
                    let along = heights[from] / (heights[from] - heights[to]);
                    ends[usize::from(heights[to] < 0.0)] = Some(face[from].lerp(face[to], along));
                }
            }
            Some([ends[0]?, ends[1]?])
        })
    }

    /// The plane with this normal that has `fill` below it.
    pub fn level(&self, normal: Vec3, fill: f32) -> Plane {
        self.levels.plane(normal, (fill * self.brimful).clamp(0.0, 1.0))
    }

    /// The fill that is below `plane`.
    pub fn fill_below(&self, plane: Plane) -> f32 {
        self.levels.share_below(plane) / self.brimful
    }

    /// The free surface at this tilt and fill.
    pub fn section(&self, normal: Vec3, fill: f32) -> Section {
        self.sections.at(normal, fill * self.brimful)
    }

    /// That surface's centre alone.
    pub fn section_center(&self, normal: Vec3, fill: f32) -> Vec3 {
        self.sections.centroid(normal, fill * self.brimful)
    }

    /// The centre of the liquid below `plane`. Unlike the other queries, it visits every triangle.
    pub fn center_of_mass(&self, plane: Plane) -> Vec3 {
        self.closed.solid_below(plane).centroid
    }

    /// Roughly, the centre of the part of the cavity where `height` is negative. Heights are metres, and
    /// `linear` maps the vessel into the world.
    pub fn center_under(&self, linear: Mat3, height: impl Fn(Vec3) -> f32) -> Vec3 {
        let blur = self.sample_radius(linear);
        let weighed = |&at: &Vec3| at.extend(1.0) * (0.5 - 0.5 * height(at) / blur).clamp(0.0, 1.0);
        let sum: Vec4 = self.samples.iter().map(weighed).sum();
        sum.truncate() / sum.w
    }

    /// The memory that this keeps.
    pub fn bytes(&self) -> usize {
        let mesh = |mesh: &TriMesh| 12 * (mesh.positions.len() + mesh.triangles.len());
        let mouth: usize =
            self.openings.iter().map(|it| size_of_val(it.triangles.as_slice())).sum();
        self.levels.bytes()
            + self.sections.bytes()
            + size_of_val(self.field.texels())
            + mesh(&self.closed)
            + mesh(&self.walls)
            + size_of_val(self.on_walls.as_slice())
            + size_of_val(self.samples.as_slice())
            + self.outside.bytes()
            + mouth
    }

    /// The share of the cavity's wall that `part` of the model forms or closely follows.
    pub fn share_lined_by(&self, part: &TriMesh) -> f32 {
        let reach = self.field.cell() * 1.9;
        let near = part.triangles.iter().filter(|&&triangle| {
            self.field.sample(centroid(part.corners(triangle))).1.abs() < reach
        });
        part.subset(near.copied()).area() / self.walls.area()
    }
}

fn bordering(mesh: &TriMesh, borders: &[bool]) -> TriMesh {
    mesh.subset(mesh.triangles.iter().zip(borders).filter(|(_, keep)| **keep).map(|(t, _)| *t))
}

/// Caps inside the liquid are left out, or they would pull the two sides of a seam apart.
fn inset_walls(mesh: &mut TriMesh, borders: &[bool], wall: f32) {
    let all = mesh.triangles.clone();
    let mut keep = borders.iter();
    mesh.triangles.retain(|_| keep.next() == Some(&true));
    inset(mesh, wall);
    mesh.triangles = all;
}
