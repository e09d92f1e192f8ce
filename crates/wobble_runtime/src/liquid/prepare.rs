//! The work that is done once for each vessel's shape.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use wobble_core::internal::mesh::{TriMesh, is_two_faced};
use wobble_core::internal::vessel::{Vessel, VesselHints};
use wobble_core::internal::{Bounds, Plane};

use super::{Cavity, Liquid, ShadedMesh, VesselMeshes, glass};
use crate::limits::within;
use crate::part::Part;

/// A mesh that lines this share of the cavity is the vessel's wall, and not a cork or a label.
const WALL_SHARE: f32 = 0.25;
/// The glass round a modelled liquid, as a share of its narrowest side, unless one is given.
const USUAL_SHELL: f32 = 0.03;

/// Lengths are in the prop's own units.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LiquidRecipe {
    pub part: Option<String>,
    is_liquid: bool,
    wall: Option<f32>,
    shell: Option<f32>,
}

/// What one mesh of the model is to the liquid.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Wall,
    /// Liquid that the artist modelled, which ours replaces.
    Contents,
    Other,
}

pub(crate) struct VesselShape {
    pub vessel: Vessel,
    /// For each part, its role and UVs spread evenly over it.
    pub(super) parts: Vec<(Role, Vec<Vec2>)>,
    /// Whether the walls are one closed skin, so that every ray into the liquid meets one of their front faces first.
    pub(super) is_sealed: bool,
}

impl VesselShape {
    pub(super) fn middle(&self, surface: Plane, fill: f32) -> Vec3 {
        surface.project(self.vessel.section_center(surface.normal, fill))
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
        let usual_shell = USUAL_SHELL * vessel.bounds().extent().min_element();
        let shell = (self
            .shell
            .or((self.is_liquid && !roles.contains(&Role::Wall)).then_some(usual_shell)))
        .filter(|&distance| distance > 0.0)
        .map(|distance| ShadedMesh::creased(&vessel.shell(distance)));
        let is_sealed = vessel.is_single_skin()
            && !(vessel.is_open() || self.is_liquid)
            && roles
                .iter()
                .zip(&geometries)
                .all(|(role, wall)| *role != Role::Wall || !is_two_faced(wall));
        let parts = roles.into_iter().zip(parts.iter().map(glass::probes)).collect();
        Ok(VesselMeshes::new(Arc::new(VesselShape { vessel, parts, is_sealed }), shell))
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
