//! The work that is done once for each vessel's shape.

use std::sync::Arc;

use bevy::math::Affine3A;
use bevy::prelude::*;
use wobble_core::internal::Bounds;
use wobble_core::internal::mesh::{TriMesh, is_two_faced};
use wobble_core::internal::vessel::{Vessel, VesselHints};

use super::material::{self, LiquidMaterial};
use super::{Cavity, ComputedLiquid, Liquid, LiquidPreset, glass};
use crate::limits::within;
use crate::meshes::shaded;
use crate::prop::{Effect, Outfit, Part, PartData, Upload};

/// A mesh that lines this share of the cavity is the vessel's wall, and not a cork or a label.
const WALL_SHARE: f32 = 0.25;
/// The glass round a modelled liquid, as a share of its narrowest side, unless one is given.
const USUAL_SHELL: f32 = 0.03;

/// Lengths are in the prop's own units.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LiquidRecipe {
    part: Option<String>,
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

pub(crate) struct LiquidShape {
    pub(super) vessel: Vessel,
    /// For each part, its role and UVs spread evenly over it.
    pub(super) parts: Vec<(Role, Vec<Vec2>)>,
    /// The cavity's walls, without and with the grid of a meshed top.
    pub(super) bodies: [Handle<Mesh>; 2],
    pub(super) shell: Option<Handle<Mesh>>,
    /// What each tier's material starts from.
    pub(super) material: LiquidMaterial,
    /// Whether the walls are one closed skin, so that every ray into the liquid meets one of their front faces first.
    pub(super) is_sealed: bool,
}

impl Effect for LiquidRecipe {
    type Shape = LiquidShape;
    type State = ComputedLiquid;

    fn of(entity: EntityRef, scale: f32) -> Option<Self> {
        let liquid = entity.get::<Liquid>()?;
        // Rounded, so that rotation's small errors in the scale do not make a new shape.
        let local = |metres: Option<f32>| {
            within(metres, 0.0..=1e6).map(|m| (((m / scale).ln() * 256.0).round() / 256.0).exp())
        };
        let is_liquid = liquid.cavity == Cavity::Mesh;
        Some(Self {
            part: liquid.part.clone(),
            is_liquid,
            wall: local(liquid.wall).filter(|_| !is_liquid),
            shell: local(liquid.shell).filter(|_| is_liquid),
        })
    }

    fn part_names(&self) -> Vec<&str> {
        self.part.as_deref().into_iter().collect()
    }

    fn prepare(
        self,
        parts: Vec<PartData>,
        _: Vec<(AssetId<Image>, Image)>,
    ) -> Result<Upload<LiquidShape>, String> {
        let geometries: Vec<TriMesh> = parts.iter().map(PartData::geometry).collect();
        let chosen: Vec<bool> = parts.iter().map(|data| data.part.is_named(&self.part)).collect();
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
        .map(|distance| shaded(&vessel.shell(distance)));
        let is_sealed = vessel.is_single_skin()
            && !(vessel.is_open() || self.is_liquid)
            && roles
                .iter()
                .zip(&geometries)
                .all(|(role, wall)| *role != Role::Wall || !is_two_faced(wall));
        let parts = roles
            .into_iter()
            .zip(&parts)
            .map(|(role, data)| (role, glass::probes(&data.mesh)))
            .collect();
        let walls = shaded(vessel.walls());
        let bodies = [walls.clone(), material::with_grid(&walls, vessel.bounds())];
        Ok(Box::new(move |world| {
            let mut meshes = world.resource_mut::<Assets<Mesh>>();
            let (bodies, shell) =
                (bodies.map(|mesh| meshes.add(mesh)), shell.map(|mesh| meshes.add(mesh)));
            LiquidShape {
                material: LiquidMaterial::new(world, vessel.field()),
                is_sealed,
                vessel,
                parts,
                bodies,
                shell,
            }
        }))
    }

    fn style(entity: EntityRef) -> String {
        let style = |liquid: &Liquid| {
            (liquid.surface, liquid.vessel, liquid.quality, liquid.preset == LiquidPreset::Classic)
        };
        format!("{:?}", entity.get::<Liquid>().map(style))
    }

    fn dress(
        world: &mut World,
        prop: Entity,
        parts: &[Part],
        shape: Arc<LiquidShape>,
        outfit: &mut Outfit,
    ) -> Option<()> {
        super::dress::dress(world, prop, parts, shape, outfit)
    }
}

impl LiquidRecipe {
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
