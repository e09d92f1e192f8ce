//! The work that is done once for each vessel's shape.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use wobble_core::internal::mesh::{TriMesh, is_two_faced};
use wobble_core::internal::vessel::{Glass, Opening, Origin, Vessel, VesselHints};
use wobble_core::internal::{Bounds, Plane};

use super::{Cavity, Liquid, Tier, VesselMeshes, glass};
use crate::limits::within;
use crate::optics::{Lens, LensParts, ShadedMesh, glass_of, is_rigid};
use crate::part::Part;

/// A mesh that lines this share of the cavity is the vessel's wall, and not a cork or a label.
const WALL_SHARE: f32 = 0.25;
/// The glass round a modelled liquid, as a share of its narrowest side, unless one is given.
const USUAL_SHELL: f32 = 0.03;
/// Walls whose box is this many times the cavity's are a set of things, too large for one field.
const LARGEST_HULL: f32 = 14.0;

/// Lengths are in the prop's own units.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LiquidRecipe {
    pub part: Option<String>,
    is_liquid: bool,
    wall: Option<f32>,
    shell: Option<f32>,
    opening: Option<Vec3>,
    refracts: bool,
}

/// What one mesh of the model is to the liquid.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Role {
    Wall,
    /// Liquid that the artist modelled, which ours replaces.
    Contents,
    Other,
}

/// The glass that rays can be followed through.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Hull {
    None,
    Walls,
    Shell,
}

#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct VesselPart {
    pub role: Role,
    /// UVs that are spread evenly over it.
    pub probes: Vec<Vec2>,
    /// The mean of its vertices'.
    pub color: Vec3,
    /// Whether each of its walls has an inner face and an outer one.
    pub is_thick: bool,
}

#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct VesselShape {
    pub vessel: Vessel,
    pub(super) parts: Vec<VesselPart>,
    /// For each opening, a bit for each part that is its cork or its lid.
    pub(super) stoppers: Vec<u64>,
    pub(super) hull: Hull,
    /// The way that it stands, if it was prepared to refract. Only then does it have a film.
    pub(super) axis: Option<Vec3>,
    /// Whether the walls are one closed skin, so that every ray into the liquid meets one of their front faces first.
    pub(super) is_sealed: bool,
}

impl VesselShape {
    pub(super) fn middle(&self, surface: Plane, fill: f32) -> Vec3 {
        surface.project(self.vessel.section_center(surface.normal, fill))
    }

    /// About the middle of the liquid: that of the section which has half of it below.
    pub(super) fn heart(&self, normal: Vec3, fill: f32) -> Vec3 {
        self.middle(self.vessel.level(normal, 0.5 * fill), 0.5 * fill)
    }
}

impl LiquidRecipe {
    pub fn new(liquid: &Liquid, scale: f32) -> Self {
        // Rounded, so that rotation's small errors in the scale do not make a new shape.
        let local = |metres: Option<f32>| {
            within(metres, 0.0..=1e6).map(|m| (((m / scale).ln() * 256.0).round() / 256.0).exp())
        };
        let is_liquid = liquid.cavity == Cavity::Mesh;
        Self {
            part: liquid.part.clone(),
            is_liquid,
            wall: local(liquid.wall).filter(|_| !is_liquid),
            shell: local(liquid.shell).filter(|_| is_liquid),
            opening: liquid.opening.filter(|point| point.abs().cmplt(Vec3::splat(1e9)).all()),
            refracts: Tier::of(liquid).refracts,
        }
    }

    pub fn prepare(&self, parts: &[Part]) -> Result<VesselMeshes, String> {
        let geometries: Vec<TriMesh> = parts.iter().map(Part::geometry).collect();
        let chosen: Vec<bool> =
            parts.iter().map(|part| part.is_named(self.part.as_deref())).collect();
        let mut vessel = self.vessel(&geometries, &chosen)?;
        let roles = self.roles(&vessel, &geometries, &chosen);
        // Liquid that came with the model lies on the wall, and would be taken for part of it.
        let emptied: Vec<bool> = chosen
            .iter()
            .zip(&roles)
            .map(|(&chosen, &role)| chosen && role != Role::Contents)
            .collect();
        if !self.is_liquid && emptied != chosen {
            vessel = self.vessel(&geometries, &emptied)?;
        }
        let with_role = |wanted: Role| {
            geometries
                .iter()
                .enumerate()
                .zip(&roles)
                .filter(move |(_, role)| **role == wanted)
                .map(|(it, _)| it)
        };
        vessel.raise_top(&TriMesh::joined(with_role(Role::Wall).map(|(_, wall)| wall.clone())));
        self.opening.into_iter().for_each(|point| vessel.place_opening(point));
        let stoppers_of = |opening: &Opening| {
            let others = with_role(Role::Other)
                .filter(|_| !matches!(opening.origin, Origin::Gap | Origin::Spout));
            let over = others.filter(|(index, other)| {
                *index < 64 && opening.is_stopped_by(other, vessel.bounds())
            });
            over.fold(0, |bits, (index, _)| bits | 1 << index)
        };
        let stoppers = vessel.openings().iter().map(stoppers_of).collect();
        let usual_shell = USUAL_SHELL * vessel.bounds().extent().min_element();
        let shell = (self
            .shell
            .or((self.is_liquid && !roles.contains(&Role::Wall)).then_some(usual_shell)))
        .filter(|&distance| distance > 0.0)
        .map(|distance| vessel.shell(distance));
        let is_sealed = vessel.is_single_skin()
            && !(vessel.is_open() || self.is_liquid)
            && roles
                .iter()
                .zip(&geometries)
                .all(|(role, wall)| *role != Role::Wall || !is_two_faced(wall));
        let (hull, lens) =
            self.refracts.then(|| lens(&vessel, parts, &roles, shell.as_ref())).unzip();
        let has_two_faces = !(vessel.is_single_skin() || self.is_liquid);
        let known = |(role, part): (Role, &Part)| {
            let colors =
                part.colors.iter().map(|color| color.truncate() / part.colors.len() as f32);
            VesselPart {
                role,
                probes: glass::probes(part),
                color: colors.reduce(|a, b| a + b).unwrap_or(Vec3::ONE),
                is_thick: role == Role::Wall && has_two_faces && part.mesh().is_watertight(),
            }
        };
        let shape = VesselShape {
            vessel,
            parts: roles.into_iter().zip(parts).map(known).collect(),
            stoppers,
            hull: hull.unwrap_or(Hull::None),
            axis: lens.as_ref().map(|parts| parts.lens.axis()),
            is_sealed,
        };
        Ok(VesselMeshes::new(Arc::new(shape), shell.as_ref().map(ShadedMesh::creased), lens))
    }

    fn vessel(&self, geometries: &[TriMesh], chosen: &[bool]) -> Result<Vessel, String> {
        let (mut model, mut others) = (TriMesh::default(), TriMesh::default());
        for (geometry, &chosen) in geometries.iter().zip(chosen) {
            (if chosen { &mut model } else { &mut others }).append(geometry, Affine3A::IDENTITY);
        }
        let hints = VesselHints { is_liquid: self.is_liquid, wall: self.wall };
        Vessel::new(&model, &others, hints)
            .map_err(|why| format!("it can hold no liquid, as {why}"))
    }

    fn roles(&self, vessel: &Vessel, geometries: &[TriMesh], chosen: &[bool]) -> Vec<Role> {
        let slack = vessel.field().cell();
        let holds = |outer: Bounds, inner: Bounds| {
            (outer.min - slack).cmple(inner.min).all() && (outer.max + slack).cmpge(inner.max).all()
        };
        let shares: Vec<f32> =
            geometries.iter().map(|geometry| vessel.share_lined_by(geometry)).collect();
        let most = shares
            .iter()
            .zip(chosen)
            .filter(|(_, chosen)| **chosen)
            .map(|(share, _)| *share)
            .fold(0.0, f32::max);
        let role = |((geometry, &chosen), &share): ((&TriMesh, &bool), &f32)| {
            let surrounds = holds(geometry.bounds(), vessel.bounds());
            if self.is_liquid {
                return if chosen {
                    Role::Contents
                } else if surrounds {
                    Role::Wall
                } else {
                    Role::Other
                };
            }
            let within =
                !vessel.is_single_skin() && !surrounds && holds(vessel.bounds(), geometry.bounds());
            if within && share > WALL_SHARE && share < most {
                Role::Contents
            } else if chosen && (self.part.is_some() || share >= most.min(WALL_SHARE)) {
                Role::Wall
            } else {
                Role::Other
            }
        };
        geometries.iter().zip(chosen).zip(&shares).map(role).collect()
    }
}

fn lens(
    vessel: &Vessel,
    parts: &[Part],
    roles: &[Role],
    shell: Option<&TriMesh>,
) -> (Hull, LensParts) {
    let mut walls = Glass::default();
    let mut all_rigid = true;
    for (part, _) in parts.iter().zip(roles).filter(|(_, role)| **role == Role::Wall) {
        walls.append(&glass_of(part), part.prop_from_mesh);
        all_rigid &= is_rigid(part);
    }
    let room =
        walls.mesh.bounds().extent().element_product() / vessel.bounds().extent().element_product();
    let (hull, glass) = match shell {
        Some(shell) => (Hull::Shell, Glass::creased(shell)),
        None if all_rigid && room > 0.0 && room < LARGEST_HULL => (Hull::Walls, walls),
        None => (Hull::None, Glass::default()),
    };
    let parts: Vec<_> =
        parts.iter().zip(roles).map(|(part, role)| (part, *role != Role::Other)).collect();
    (hull, Lens::of_vessel(&glass, vessel, &parts))
}
